// SPDX-License-Identifier: GPL-2.0-only
/* Makes one profile of several files, with the stacks that are asked for. */
#include <regex.h>

#include "base/log.h"
#include "base/sized.h"
#include "profile/folded.h"

static int add_file(struct kstrobe_profile *profile, const char *path)
{
	bool is_input = !strcmp(path, "-");
	FILE *file = is_input ? stdin : fopen(path, "re");
	int error = file ? kstrobe_folded_read(profile, file) :
			   kstrobe_fail(kstrobe_errno(), "%s", strerror(errno));

	if (file && !is_input)
		fclose(file);
	return error ? kstrobe_fail(error, "%s: %s", is_input ? "standard input" : path,
				    kstrobe_last_error()) : 0;
}

static bool is_match(const struct kstrobe_profile *profile, const regex_t *regex, uint32_t string)
{
	return !regexec(regex, kstrobe_profile_text(profile, string), 0, NULL, 0);
}

/* A stack comes after its callers', so one pass finds all that have a matching frame. */
static void mark_stacks(const struct kstrobe_profile *profile, const regex_t *regex, bool *marks)
{
	uint32_t stack;

	for (stack = KSTROBE_EMPTY_STACK + 1; stack < profile->stacks.nr; stack++) {
		const struct kstrobe_named_frame *leaf =
			kstrobe_profile_get_frame(profile, kstrobe_profile_leaf(profile, stack));

		marks[stack] = marks[kstrobe_profile_callers(profile, stack)] ||
			       is_match(profile, regex, leaf->name);
	}
}

static int filter_buckets(struct kstrobe_profile *profile, const regex_t *regex, bool wanted)
{
	bool *marks = calloc(profile->stacks.nr, sizeof(*marks));
	struct kstrobe_buckets kept = { 0 };
	int error = 0;
	size_t i;

	if (!marks)
		return kstrobe_no_memory();
	mark_stacks(profile, regex, marks);
	for (i = 0; i < profile->buckets.keys.nr && !error; i++) {
		struct kstrobe_bucket bucket;
		struct kstrobe_amount amount = kstrobe_buckets_get(&profile->buckets, i, &bucket);

		if ((marks[bucket.stack] || is_match(profile, regex, bucket.comm)) == wanted)
			error = kstrobe_buckets_add(&kept, &bucket, amount);
	}
	kstrobe_buckets_deinit(&profile->buckets);
	profile->buckets = kept;
	free(marks);
	return error;
}

/* @pattern may be NULL. */
static int filter(struct kstrobe_profile *profile, const char *pattern, bool wanted)
{
	char reason[128];
	regex_t regex;
	int error;

	if (!pattern)
		return 0;
	error = regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB);
	if (error) {
		regerror(error, &regex, reason, sizeof(reason));
		return kstrobe_fail(-EINVAL, "'%s' is no regular expression: %s", pattern, reason);
	}
	error = filter_buckets(profile, &regex, wanted);
	regfree(&regex);
	return error;
}

static int fill(struct kstrobe_profile *profile, const char *const *paths, size_t nr,
		const struct kstrobe_load_opts *opts)
{
	int title = kstrobe_profile_string(profile, nr == 1 ? paths[0] : NULL);
	int error = MIN(title, 0);
	size_t i;

	profile->title = title;
	for (i = 0; i < nr && !error; i++)
		error = add_file(profile, paths[i]);
	return error ?: filter(profile, opts->match, true) ?: filter(profile, opts->exclude, false);
}

int kstrobe_profile_load(const char *const *paths, size_t nr,
			 const struct kstrobe_load_opts *their_opts,
			 struct kstrobe_profile **result)
{
	struct kstrobe_profile *profile;
	struct kstrobe_load_opts opts;
	int error = kstrobe_sized_import(&opts, sizeof(opts), their_opts);

	if (error)
		return error;
	profile = kstrobe_profile_create();
	error = profile ? fill(profile, paths, nr, &opts) : kstrobe_no_memory();
	if (error)
		kstrobe_profile_destroy(profile);
	else
		*result = profile;
	return error;
}
