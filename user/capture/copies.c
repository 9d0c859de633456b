// SPDX-License-Identifier: GPL-2.0-only
/* Names recorded frames anew, from unstripped copies of their files. */
#include "base/log.h"
#include "capture/copies.h"
#include "elf/debuginfod.h"
#include "symbol/copy_search.h"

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

void kstrobe_copies_allow_debuginfod(struct kstrobe_copies *copies)
{
	copies->asks_debuginfod = kstrobe_debuginfod_is_set();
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

/* A file whose frames have lines had its DWARF when it was recorded, so no server hears of it. */
static struct kstrobe_object *find_copy(const struct kstrobe_copies *copies,
					const struct kstrobe_named_frame *frame)
{
	const char *path = kstrobe_profile_text(copies->profile, frame->file);
	struct kstrobe_copy_search search;
	struct kstrobe_object *best;

	kstrobe_copy_search_init(&search, path, kstrobe_profile_text(copies->profile, frame->build), 0);
	kstrobe_copy_search_directories(&search, copies->symfs, copies->debug_dirs, path);
	if (copies->asks_debuginfod && !frame->source)
		kstrobe_copy_search_debuginfod(&search);
	if (search.refusal && !search.best)
		kstrobe_warn("%s", search.refusal);
	best = search.best;
	search.best = NULL;
	kstrobe_copy_search_deinit(&search);
	return best;
}

/* A kernel frame has no address by which a copy could name it. */
static bool may_have_copy(const struct kstrobe_copies *copies, const struct kstrobe_named_frame *frame)
{
	return (copies->symfs || copies->debug_dirs || copies->asks_debuginfod) && frame->build &&
	       frame->language != KSTROBE_LANGUAGE_KERNEL;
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

	if (may_have_copy(copies, frame) && get_copy(copies, frame, &copy))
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
