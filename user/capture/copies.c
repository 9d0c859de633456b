// SPDX-License-Identifier: GPL-2.0-only
/* Names recorded frames anew, from unstripped copies of their files. */
#include <stdarg.h>

#include "base/log.h"
#include "capture/copies.h"

#define MAX_ROWS	16000000
#define DEBUG_DIR	"/usr/lib/debug"

struct search {
	const char *path, *build;
	const char *directory;		/* the one that is being searched */
	const char *debug_dir;		/* where that directory has its debug files */
	struct kstrobe_object *best;
	int best_worth;			/* INT_MAX for DWARF, or else the number of symbols */
	char *refusal;			/* why the first file of a wrong build was not used */
};

static int check_directory(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return kstrobe_fail(kstrobe_errno(), "%s: %s", path, strerror(errno));
	if (!S_ISDIR(status.st_mode))
		return kstrobe_fail(-ENOTDIR, "%s is not a directory", path);
	return 0;
}

static int check_directories(const struct kstrobe_copies *copies)
{
	const char *const *directory = copies->debug_dirs;
	int error = copies->symfs ? check_directory(copies->symfs) : 0;

	for (; directory && *directory && !error; directory++)
		error = check_directory(*directory);
	return error;
}

int kstrobe_copies_init(struct kstrobe_copies *copies, struct kstrobe_profile *profile,
			const char *symfs, const char *const *debug_dirs)
{
	*copies = (struct kstrobe_copies) {
		.profile = profile,
		.symfs = symfs,
		.debug_dirs = debug_dirs,
	};
	return check_directories(copies);
}

void kstrobe_copies_count(const struct kstrobe_copies *copies)
{
	struct kstrobe_profile *profile = copies->profile;
	size_t i;

	for (i = 0; i < copies->objects.nr; i++) {
		/* The vDSO is no file, and counts only if it has a copy. */
		profile->nr_files += copies->objects.at[i] ||
				     *kstrobe_profile_text(profile, copies->files.at[i].a) != '[';
		profile->nr_copies += !!copies->objects.at[i];
	}
}

void kstrobe_copies_deinit(struct kstrobe_copies *copies)
{
	size_t i;

	for (i = 0; i < copies->objects.nr; i++)
		kstrobe_object_destroy(copies->objects.at[i]);
	free(copies->objects.at);
	kstrobe_tally_deinit(&copies->strings);
	kstrobe_pairs_deinit(&copies->files);
}

static bool is_right_build(struct search *search, const struct kstrobe_image *image,
			   const char *path)
{
	char build[KSTROBE_BUILD_SIZE];

	kstrobe_image_identify(image, build);
	if (!strcmp(build, search->build))
		return true;
	if (!search->refusal &&
	    asprintf(&search->refusal, "%s is not used: its build id is %s, but that of %s was %s",
		     path, *build ? build : "unknown", search->path, search->build) < 0)
		search->refusal = NULL;
	return false;
}

/* Keeps the file if it is the best copy so far. DWARF is worth more than any number of symbols. */
static void consider(struct search *search, struct kstrobe_image *image, const char *root,
		     const char *path)
{
	struct kstrobe_object_opts opts = { .max_rows = MAX_ROWS };
	struct kstrobe_object *object;
	int worth;

	if (!kstrobe_image_assume_code(image))
		opts.machine = kstrobe_image_machine(image);
	object = kstrobe_object_create(image);
	if (!object)
		return;
	kstrobe_object_read(object, &opts, path, root);
	worth = kstrobe_object_has_lines(object) ? INT_MAX : (int)object->symbols.nr;
	if (worth <= search->best_worth) {
		kstrobe_object_destroy(object);
		return;
	}
	kstrobe_object_destroy(search->best);
	search->best = object;
	search->best_worth = worth;
}

/* Tries a file below the directory that is being searched. The format gives its path from there. */
__printf(2, 3)
static void try_file(struct search *search, const char *format, ...)
{
	char inner[PATH_MAX], path[PATH_MAX];
	struct kstrobe_image *image;
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(inner, sizeof(inner), format, arguments);
	va_end(arguments);
	if (search->best_worth == INT_MAX || length >= PATH_MAX ||
	    snprintf(path, sizeof(path), "%s%s", search->directory, inner) >= PATH_MAX ||
	    kstrobe_image_open(path, &image))
		return;
	if (!is_right_build(search, image, path)) {
		kstrobe_image_close(image);
		return;
	}
	if (asprintf(&image->debug_dir, "%s%s", search->directory, search->debug_dir) < 0)
		image->debug_dir = NULL;
	image->root = strdup(search->directory);
	consider(search, image, search->directory, inner);
}

/* Tries the file @prefix@path, and the places where a split-off part of it may lie. */
static void try_path(struct search *search, const char *prefix, const char *path)
{
	static const char *const endings[] = { "", ".debug" };
	const char *name = kstrobe_basename(path);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(endings); i++) {
		try_file(search, "%s%s%s", prefix, path, endings[i]);
		try_file(search, "%s%.*s.debug/%s%s", prefix, (int)(name - path), path, name,
			 endings[i]);
		try_file(search, DEBUG_DIR "%s%s%s", prefix, path, endings[i]);
	}
}

/* A program that ran in a chroot has that directory before its path, so each tail is tried. */
static void try_directory(struct search *search, const char *directory, bool is_root)
{
	const char *tail;

	search->directory = directory;
	search->debug_dir = is_root ? DEBUG_DIR : "";
	if (strlen(search->build) > 2) {
		try_file(search, DEBUG_DIR "/.build-id/%.2s/%s.debug", search->build,
			 search->build + 2);
		try_file(search, "/.build-id/%.2s/%s.debug", search->build, search->build + 2);
	}
	if (*search->path != '/')
		try_path(search, "/", search->path);
	for (tail = strchr(search->path, '/'); tail; tail = strchr(tail + 1, '/')) {
		try_path(search, "", tail);
		/* /lib may be a link on one side only. */
		try_path(search, "/usr", tail);
	}
}

static struct kstrobe_object *find_copy(const struct kstrobe_copies *copies,
					const struct kstrobe_named_frame *frame)
{
	const char *const *directory = copies->debug_dirs;
	struct search search = {
		.path = kstrobe_profile_text(copies->profile, frame->file),
		.build = kstrobe_profile_text(copies->profile, frame->build),
	};

	if (copies->symfs)
		try_directory(&search, copies->symfs, true);
	for (; directory && *directory; directory++)
		try_directory(&search, *directory, false);
	if (search.refusal && !search.best)
		kstrobe_warn("%s", search.refusal);
	free(search.refusal);
	return search.best;
}

static int get_copy(struct kstrobe_copies *copies, const struct kstrobe_named_frame *frame,
		    struct kstrobe_object **object)
{
	int index;

	if (kstrobe_array_reserve(&copies->objects, copies->objects.nr + 1))
		return -ENOMEM;
	index = kstrobe_pairs_intern(&copies->files, frame->file, frame->build);
	if (index < 0)
		return index;
	if ((size_t)index == copies->objects.nr)
		copies->objects.at[copies->objects.nr++] = find_copy(copies, frame);
	*object = copies->objects.at[index];
	return 0;
}

/* What was found while recording stays, unless the copy knows at least as much. */
static bool knows_as_much(struct kstrobe_object *copy, const struct kstrobe_named_frame *frame,
			  uint64_t *offset)
{
	if (!kstrobe_segments_to_offset(&copy->segments, frame->address, PF_X, offset) ||
	    *offset > UINT32_MAX || !kstrobe_symbols_at(&copy->symbols, *offset))
		return false;
	return kstrobe_object_has_lines(copy) ||
	       (!frame->source && frame->kind == KSTROBE_CODE_NATIVE);
}

int kstrobe_copies_name(struct kstrobe_copies *copies, const struct kstrobe_named_frame *frame,
			uint32_t frames[KSTROBE_MAX_SCOPES])
{
	struct kstrobe_profile *profile = copies->profile;
	struct kstrobe_object *copy = NULL;
	struct kstrobe_naming naming;
	uint64_t offset;

	if ((copies->symfs || copies->debug_dirs) && frame->build && get_copy(copies, frame, &copy))
		return -ENOMEM;
	if (!copy || !knows_as_much(copy, frame, &offset)) {
		int kept = kstrobe_profile_intern_frame(profile, frame);

		if (kept < 0)
			return kept;
		frames[0] = kept;
		return 1;
	}

	if (frame->kind == KSTROBE_CODE_INLINED)
		return 0;
	kstrobe_naming_init(&naming, copy, kstrobe_profile_text(profile, frame->file), profile,
			    &copies->strings);
	naming.language = frame->language;
	return kstrobe_object_name(&naming, offset, frames);
}
