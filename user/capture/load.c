// SPDX-License-Identifier: GPL-2.0-only
/* Makes one profile of several files. */
#include <inttypes.h>

#include "base/log.h"
#include "capture/folded.h"
#include "capture/load.h"
#include "capture/pprof.h"
#include "capture/reader.h"
#include "capture/survey.h"

struct input {
	const char *path;
	struct kstrobe_origin origin;	/* Its wall clock is zero for a stream. */
	bool may_go_on;			/* Further captures may follow the first. */
};

/*
 * A pprof file is usually compressed. If not, it begins with an empty string, or with a message whose first field is the
 * number 1. Neither is text.
 */
static bool is_pprof(FILE *file)
{
	uint8_t start[3] = { 0 };
	size_t size = fread(start, 1, sizeof(start), file), i;

	for (i = size; i; i--)
		ungetc(start[i - 1], file);
	return size == sizeof(start) && (!memcmp(start, "\x1f\x8b", 2) || !memcmp(start, "\x32\0", 2) || start[2] == 0x08);
}

static int add_stream(struct kstrobe_importer *importer, FILE *file, const char *name)
{
	if (kstrobe_is_capture(file))
		return kstrobe_capture_read(importer, file, name);
	if (feof(file)) {
		kstrobe_warn("%s is empty", name);
		return 0;
	}
	if (is_pprof(file))
		return kstrobe_pprof_read(importer, file);
	return kstrobe_folded_read(importer, file);
}

static int add_file(struct kstrobe_importer *importer, const char *path)
{
	bool is_input = !strcmp(path, "-");
	const char *name = is_input ? "standard input" : path;
	FILE *file = is_input ? stdin : fopen(path, "re");
	int error = file ? add_stream(importer, file, name) :
			   kstrobe_fail(kstrobe_errno(), "%s", strerror(errno));

	if (file && !is_input)
		fclose(file);
	return error ? kstrobe_fail(error, "%s: %s", name, kstrobe_last_error()) : 0;
}

/* A pipe cannot be read twice, so it is taken to be the earliest. */
static struct input survey(struct kstrobe_importer *importer, const char *path)
{
	struct input input = { .path = path, .may_go_on = true };
	struct stat status;
	FILE *file;

	if (!strcmp(path, "-") || stat(path, &status) || !S_ISREG(status.st_mode))
		return input;
	file = fopen(path, "re");
	if (file) {
		if (!kstrobe_capture_origin(file, &input.origin))
			input.origin.wall = UINT64_MAX;
		input.may_go_on = kstrobe_capture_survey(path).goes_on;
		importer->bytes_in_all += status.st_size;
		fclose(file);
	}
	return input;
}

static int by_beginning(const void *a, const void *b)
{
	const struct input *left = a, *right = b;

	if (left->origin.wall != right->origin.wall)
		return COMPARE(left->origin.wall, right->origin.wall);
	return strcmp(left->path, right->path);
}

/* Returns when the next capture of the same boot begins, as kstrobe_overlap_begin() takes it. */
static uint64_t find_next_start(const struct input *input, const struct input *end)
{
	const struct input *next;

	if (input->may_go_on)
		return 0;
	for (next = input + 1; next < end && next->origin.wall != UINT64_MAX; next++) {
		if (!strcmp(next->origin.boot_id, input->origin.boot_id))
			return MAX(next->origin.monotonic, 1);
	}
	return UINT64_MAX;
}

int kstrobe_import_files(struct kstrobe_importer *importer, const char *const *paths, size_t nr)
{
	struct input *inputs = calloc(nr + 1, sizeof(*inputs));
	struct kstrobe_profile *profile = importer->profile;
	int result = 0;
	size_t i;

	if (!inputs)
		return kstrobe_no_memory();
	for (i = 0; i < nr; i++)
		inputs[i] = survey(importer, paths[i]);
	qsort(inputs, nr, sizeof(*inputs), by_beginning);
	for (i = 0; i < nr && !result; i++) {
		importer->next_start = find_next_start(&inputs[i], inputs + nr);
		result = add_file(importer, inputs[i].path);
	}
	free(inputs);
	if (result)
		return result;

	if (importer->folded_scale > 1)
		kstrobe_warn("some counts are fractions, so all are shown multiplied by %" PRIu64,
			     importer->folded_scale);
	if (nr == 1 && !profile->title) {
		result = kstrobe_profile_string(profile, paths[0]);
		if (result < 0)
			return result;
		profile->title = result;
	}
	return 0;
}

/* The options that choose tasks and times also choose among the calls. The others choose only what is shown of them. */
static int find_slow_calls(const char *const *paths, size_t nr, struct kstrobe_load_opts opts, struct kstrobe_slow_calls *slow)
{
	struct kstrobe_profile *profile = NULL;
	struct kstrobe_importer importer;
	struct stat status;
	int error;
	size_t i;

	for (i = 0; i < nr; i++) {
		if (!strcmp(paths[i], "-") || (!stat(paths[i], &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)))
			return kstrobe_fail(-ESPIPE, "finding slow calls takes two readings, so save the stream to a file first");
	}
	opts = (struct kstrobe_load_opts) {
		.size = sizeof(opts), .flags = opts.flags & KSTROBE_LOAD_TIMESTAMPS, .comms = opts.comms, .cgroups = opts.cgroups,
		.pids = opts.pids, .tids = opts.tids, .from = opts.from, .until = opts.until,
	};
	error = kstrobe_importer_init(&importer, &opts);
	importer.finds_slow_calls = slow;
	if (!error)
		error = kstrobe_import_files(&importer, paths, nr);
	error = kstrobe_importer_finish(&importer, error, &profile);
	if (!error && !profile->events.nr)
		error = kstrobe_fail(-ENOENT, "no call was timed; record with a return probe, as in -e uretprobe:FUNCTION");
	kstrobe_profile_destroy(profile);
	kstrobe_slow_calls_finish(slow);
	return error;
}

int kstrobe_profile_load(const char *const *paths, size_t nr, const struct kstrobe_load_opts *opts,
			 struct kstrobe_profile **profile)
{
	struct kstrobe_importer importer;
	int error = kstrobe_importer_init(&importer, opts);
	struct kstrobe_slow_calls slow = { .least = importer.opts.slow, .most = importer.opts.slowest };

	if (!error && (slow.least || slow.most)) {
		error = find_slow_calls(paths, nr, importer.opts, &slow);
		importer.slow_calls = &slow;
	}
	kstrobe_copies_allow_debuginfod(&importer.copies);
	if (!error)
		error = kstrobe_import_files(&importer, paths, nr);
	error = kstrobe_importer_finish(&importer, error, profile);
	free(slow.calls.at);
	return error;
}
