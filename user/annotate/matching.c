// SPDX-License-Identifier: GPL-2.0-only
/* Finds the frames that the user means by a function's name. */
#include "annotate/matching.h"
#include "event/pattern.h"
#include "output/labels.h"

/* Cuts a suffix such as "_[k]" off @name. Returns its kind, or KSTROBE_NR_CODE_KINDS if there is none. */
static unsigned int take_suffix(char *name)
{
	unsigned int kind;

	for (kind = 0; kind < KSTROBE_NR_CODE_KINDS; kind++) {
		const char *suffix = kstrobe_code_suffix(kind);

		if (*suffix && kstrobe_ends_with(name, suffix)) {
			name[strlen(name) - strlen(suffix)] = '\0';
			break;
		}
	}
	return kind;
}

/* Folded code is named for each of its functions, with bars between. */
static bool is_variant(const struct kstrobe_profile *profile, const struct kstrobe_named_frame *frame, const char *wanted)
{
	const char *name = kstrobe_profile_text(profile, frame->name), *found;
	size_t length = strlen(wanted);

	if (kstrobe_plain_length(name) == length && kstrobe_starts_with(name, wanted))
		return true;
	for (found = strstr(name, wanted); length && found; found = strstr(found + 1, wanted)) {
		if ((found == name || found[-1] == '|') && (!found[length] || found[length] == '|'))
			return true;
	}
	return false;
}

typedef bool (*match_fn)(const struct kstrobe_profile *profile, const struct kstrobe_named_frame *frame, const char *name);

static int add_matches(struct kstrobe_numbers *frames, const struct kstrobe_profile *profile, const char *name,
		       unsigned int kind, match_fn matches)
{
	size_t i;

	for (i = 0; i < profile->frames.copies.nr; i++) {
		const struct kstrobe_named_frame *frame = kstrobe_profile_get_frame(profile, i);

		if ((kind == KSTROBE_NR_CODE_KINDS || frame->kind == kind) && matches(profile, frame, name) &&
		    kstrobe_array_push(frames, i))
			return -ENOMEM;
	}
	return 0;
}

static int refuse(const struct kstrobe_profile *profile, const char *function, const char *name)
{
	struct kstrobe_nearest nearest;
	size_t i;

	kstrobe_nearest_init(&nearest, name);
	for (i = 0; i < profile->frames.copies.nr; i++)
		kstrobe_nearest_offer(&nearest, kstrobe_profile_text(profile, kstrobe_profile_get_frame(profile, i)->name));
	return kstrobe_fail(-ENOENT, "no sample passed through a function named '%s'%s", function, kstrobe_nearest_hint(&nearest));
}

int kstrobe_match_frames(struct kstrobe_numbers *frames, const struct kstrobe_profile *profile, const char *function)
{
	char *name = strdup(function);
	unsigned int kind;
	int error;

	if (!name)
		return kstrobe_no_memory();
	kind = take_suffix(name);
	error = add_matches(frames, profile, name, kind, kstrobe_frame_is_called);
	if (!error && !frames->nr)
		error = add_matches(frames, profile, name, kind, is_variant);
	if (!error && !frames->nr)
		error = refuse(profile, function, name);
	free(name);
	return error;
}
