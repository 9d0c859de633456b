// SPDX-License-Identifier: GPL-2.0-only
/* Names recorded frames anew, from unstripped copies of their files. */
#include "base/log.h"
#include "object/copies.h"

#define MAX_ROWS 16000000

struct search {
	const char *path, *build;
	struct kstrobe_object *best;
	int best_worth;
	char *refusal;
};

static int check_directory(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return kstrobe_fail(kstrobe_errno(), "%s: %s", path, strerror(errno));
	return S_ISDIR(status.st_mode) ? 0 : kstrobe_fail(-ENOTDIR, "%s is no directory", path);
}

int kstrobe_copies_check(const struct kstrobe_copies *copies)
{
	const char *const *directory = copies->debug_dirs;
	int error = copies->symfs ? check_directory(copies->symfs) : 0;

	for (; directory && *directory && !error; directory++)
		error = check_directory(*directory);
	return error;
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

/* DWARF is worth more than any number of symbols. */
static void consider(struct search *search, struct kstrobe_image *image, const char *root)
{
	struct kstrobe_object_opts opts = { .max_rows = MAX_ROWS };
	struct kstrobe_object *object;
	int worth;

	if (!kstrobe_image_assume_code(image))
		opts.machine = kstrobe_machine_find(image->header.e_machine);
	object = kstrobe_object_create(image);
	if (!object)
		return;
	kstrobe_object_read(object, &opts, search->path, root);
	worth = kstrobe_object_has_lines(object) ? INT_MAX : (int)object->symbols.nr;
	if (worth <= search->best_worth) {
		kstrobe_object_destroy(object);
		return;
	}
	kstrobe_object_destroy(search->best);
	search->best = object;
	search->best_worth = worth;
}

/* Tries the file @directory/@start@middle@end. @directory is a root if @is_root. */
static void try_file(struct search *search, const char *directory, bool is_root, const char *start,
		     const char *middle, const char *end)
{
	struct kstrobe_image *image;
	char path[PATH_MAX];

	if (search->best_worth == INT_MAX ||
	    snprintf(path, sizeof(path), "%s/%s%s%s", directory, start, middle, end) >= PATH_MAX ||
	    kstrobe_image_open(path, &image))
		return;
	if (!is_right_build(search, image, path)) {
		kstrobe_image_close(image);
		return;
	}
	if (asprintf(&image->debug_dir, "%s%s", directory, is_root ? "/usr/lib/debug" : "") < 0)
		image->debug_dir = NULL;
	consider(search, image, is_root ? directory : NULL);
}

static void try_directory(struct search *search, const char *directory, bool is_root)
{
	const char *path = search->path + strspn(search->path, "/");
	const char *name = kstrobe_basename(path);
	char by_id[64];

	try_file(search, directory, is_root, "", path, "");
	snprintf(by_id, sizeof(by_id), "%s.build-id/%.2s/", is_root ? "usr/lib/debug/" : "",
		 search->build);
	if (strlen(search->build) > 2)
		try_file(search, directory, is_root, by_id, search->build + 2, ".debug");
	try_file(search, directory, is_root, "", path, ".debug");
	/* /lib may be a link on one side only. */
	if (kstrobe_starts_with(path, "usr/"))
		try_file(search, directory, is_root, "", path + strlen("usr/"), "");
	else
		try_file(search, directory, is_root, "usr/", path, "");
	if (name != path) {
		try_file(search, directory, is_root, "", name, "");
		try_file(search, directory, is_root, "", name, ".debug");
	}
}

static struct kstrobe_object *find_copy(const struct kstrobe_copies *copies,
					const struct kstrobe_named_frame *frame)
{
	const char *const *directory = copies->debug_dirs;
	struct search search = {
		kstrobe_profile_text(copies->profile, frame->file),
		kstrobe_profile_text(copies->profile, frame->build),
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

/* What was found while recording stays, unless the copy knows as much. */
int kstrobe_copies_name(struct kstrobe_copies *copies, const struct kstrobe_named_frame *frame,
			uint32_t frames[KSTROBE_MAX_SCOPES])
{
	struct kstrobe_profile *profile = copies->profile;
	struct kstrobe_object *object = NULL;
	uint32_t offset;
	int kept;

	if ((copies->symfs || copies->debug_dirs) && frame->build &&
	    get_copy(copies, frame, &object))
		return -ENOMEM;
	if (object && kstrobe_object_offset(object, frame->address, &offset) &&
	    kstrobe_symbols_at(&object->symbols, offset) &&
	    (kstrobe_object_has_lines(object) ||
	     (!frame->source && frame->kind == KSTROBE_CODE_NATIVE)))
		return frame->kind == KSTROBE_CODE_INLINED ? 0 :
		       kstrobe_object_name(&(struct kstrobe_naming) {
				object, kstrobe_profile_text(profile, frame->file), profile,
				&copies->strings }, offset, frames);

	kept = kstrobe_profile_intern_frame(profile, frame);
	frames[0] = kept;
	return kept < 0 ? kept : 1;
}
