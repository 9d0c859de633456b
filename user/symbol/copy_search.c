// SPDX-License-Identifier: GPL-2.0-only
/* Looks for a copy of a recorded file. */
#include <stdarg.h>
#include <stdio.h>

#include "elf/debuginfod.h"
#include "symbol/copy_search.h"

#define MAX_ROWS	16000000
#define DEBUG_DIR	"/usr/lib/debug"

/* A directory that is being searched. */
struct place {
	struct kstrobe_copy_search *search;
	const char *directory;
	const char *debug_dir;		/* where that directory has its debug files */
	bool is_download;		/* the file is in debuginfod's cache */
};

void kstrobe_copy_search_init(struct kstrobe_copy_search *search, const char *path, const char *build, unsigned int flags)
{
	*search = (struct kstrobe_copy_search) { .path = path, .build = build, .flags = flags };
}

void kstrobe_copy_search_deinit(struct kstrobe_copy_search *search)
{
	kstrobe_object_destroy(search->best);
	kstrobe_image_close(search->code);
	free(search->refusal);
}

static bool is_over(const struct kstrobe_copy_search *search)
{
	return search->best_worth == INT_MAX;
}

/* Returns NULL unless the file is of the recorded build. */
static struct kstrobe_image *open_right_build(struct kstrobe_copy_search *search, const char *path)
{
	char build[KSTROBE_BUILD_SIZE];
	struct kstrobe_image *image;

	if (kstrobe_image_open(path, &image))
		return NULL;
	kstrobe_image_identify(image, build);
	if (!strcmp(build, search->build))
		return image;
	if (!search->refusal &&
	    asprintf(&search->refusal, "%s is not used: its build id is %s, but that of %s was %s",
		     path, *build ? build : "unknown", search->path, search->build) < 0)
		search->refusal = NULL;
	kstrobe_image_close(image);
	return NULL;
}

/* DWARF is worth more than any number of symbols. An object may close its file, so the code gets its own. */
static int appraise(struct kstrobe_copy_search *search, struct kstrobe_object *object, const char *path)
{
	if (search->flags & KSTROBE_COPY_WITH_CODE) {
		search->code = open_right_build(search, path);
		return search->code ? INT_MAX : 0;
	}
	return kstrobe_object_has_lines(object) ? INT_MAX : (int)object->symbols.nr;
}

/* Keeps the file at @path if it is the best copy so far. @inner is its path from the directory. */
static void consider(const struct place *place, const char *path, const char *inner)
{
	struct kstrobe_object_opts opts = { .max_rows = MAX_ROWS };
	struct kstrobe_copy_search *search = place->search;
	struct kstrobe_image *image = open_right_build(search, path);
	struct kstrobe_object *object;
	int worth;

	if (!image)
		return;
	if (kstrobe_image_assume_code(image) && search->flags & KSTROBE_COPY_WITH_CODE) {
		kstrobe_image_close(image);
		return;
	}
	if (!image->lacks_code && !(search->flags & KSTROBE_COPY_NO_TABLE))
		opts.machine = kstrobe_image_machine(image);
	if (asprintf(&image->debug_dir, "%s%s", place->directory, place->debug_dir) < 0)
		image->debug_dir = NULL;
	image->root = strdup(place->directory);
	image->is_download = place->is_download;

	object = kstrobe_object_create(image);
	if (!object)
		return;
	kstrobe_object_read(object, &opts, inner, place->directory);
	worth = appraise(search, object, path);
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
static void try_file(const struct place *place, const char *format, ...)
{
	char inner[PATH_MAX], path[PATH_MAX];
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(inner, sizeof(inner), format, arguments);
	va_end(arguments);
	if (!is_over(place->search) && length < PATH_MAX &&
	    snprintf(path, sizeof(path), "%s%s", place->directory, inner) < PATH_MAX)
		consider(place, path, inner);
}

/* Tries the file @prefix@path, and the places where a split-off part of it may lie. */
static void try_path(const struct place *place, const char *prefix, const char *path)
{
	static const char *const endings[] = { "", ".debug" };
	const char *name = kstrobe_basename(path);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(endings); i++) {
		try_file(place, "%s%s%s", prefix, path, endings[i]);
		try_file(place, "%s%.*s.debug/%s%s", prefix, (int)(name - path), path, name, endings[i]);
		try_file(place, DEBUG_DIR "%s%s%s", prefix, path, endings[i]);
	}
}

/* A program that ran in a chroot has that directory before its path, so each tail is tried. */
static void try_directory(const struct place *place, const char *path)
{
	const char *tail, *build = place->search->build;

	if (strlen(build) > 2) {
		try_file(place, DEBUG_DIR "/.build-id/%.2s/%s.debug", build, build + 2);
		try_file(place, "/.build-id/%.2s/%s.debug", build, build + 2);
	}
	if (*path != '/')
		try_path(place, "/", path);
	for (tail = strchr(path, '/'); tail; tail = strchr(tail + 1, '/')) {
		try_path(place, "", tail);
		/* /lib may be a link on one side only. */
		try_path(place, "/usr", tail);
	}
}

void kstrobe_copy_search_file(struct kstrobe_copy_search *search, const char *path)
{
	try_file(&(struct place) { .search = search, .directory = "", .debug_dir = DEBUG_DIR }, "%s", path);
}

void kstrobe_copy_search_root(struct kstrobe_copy_search *search, const char *root, const char *path)
{
	try_directory(&(struct place) { .search = search, .directory = root, .debug_dir = DEBUG_DIR }, path);
}

void kstrobe_copy_search_directories(struct kstrobe_copy_search *search, const char *symfs, const char *const *debug_dirs,
				     const char *path)
{
	if (symfs)
		kstrobe_copy_search_root(search, symfs, path);
	for (; debug_dirs && *debug_dirs; debug_dirs++)
		try_directory(&(struct place) { .search = search, .directory = *debug_dirs, .debug_dir = "" }, path);
}

static void try_download(struct kstrobe_copy_search *search, enum kstrobe_artifact artifact)
{
	const struct place cache = { .search = search, .directory = "", .debug_dir = DEBUG_DIR, .is_download = true };
	char *path = is_over(search) ? NULL : kstrobe_debuginfod_fetch(artifact, search->build, search->path);

	if (path)
		try_file(&cache, "%s", path);
	free(path);
}

/* A distribution's vmlinux has the code, but a server may know it only as a debug file. */
void kstrobe_copy_search_debuginfod(struct kstrobe_copy_search *search)
{
	if (search->flags & KSTROBE_COPY_WITH_CODE)
		try_download(search, KSTROBE_ARTIFACT_EXECUTABLE);
	try_download(search, KSTROBE_ARTIFACT_DEBUGINFO);
}
