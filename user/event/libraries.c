// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a library by its short name, for a target that has yet to load it.
 *
 * Which copy dlopen() will choose cannot be known in advance. A probe in a file that nobody maps
 * costs nothing, so this finds every copy in the places where the loader could look.
 */
#include <dirent.h>
#include <glob.h>

#include "elf/dynamic.h"
#include "elf/listing.h"
#include "event/libraries.h"

#define SYSTEM_DIRECTORIES \
	"{/usr/local/lib,/usr/lib/*-linux-*,/lib/*-linux-*,/usr/lib64,/lib64,/usr/lib,/lib}"
#define HWCAPS "glibc-hwcaps"

struct search {
	const char *name;
	struct kstrobe_strings *paths;
	struct kstrobe_strings directories;
	int error;
};

bool kstrobe_file_goes_by(const char *path, const char *name)
{
	const char *base = kstrobe_basename(path);

	if (!kstrobe_starts_with(base, name) && kstrobe_starts_with(base, "lib"))
		base += strlen("lib");
	if (!kstrobe_starts_with(base, name))
		return false;
	base += strlen(name);
	return !*base || *base == '.' || !strcmp(base, " (deleted)") ||
	       (*base == '-' && strspn(base + 1, "0123456789"));
}

static void add_real_path(struct search *search, struct kstrobe_strings *to, const char *path)
{
	char real[PATH_MAX];

	if (realpath(path, real) && kstrobe_strings_add(to, real) < 0)
		search->error = -ENOMEM;
}

#if defined(__x86_64__) || defined(__i386__)
#define TAKES_UPROBES(machine) ((machine) == EM_X86_64 || (machine) == EM_386)
#else
#define TAKES_UPROBES(machine) ((machine) == EM_AARCH64)
#endif

/* Beside a library lie linker scripts, archives, and copies for other architectures. */
static bool is_native_library(const char *path)
{
	struct kstrobe_image *image;
	bool is_native;

	if (kstrobe_image_open(path, &image))
		return false;
	is_native = image->header.e_type == ET_DYN && kstrobe_image_machine(image) && TAKES_UPROBES(image->header.e_machine);
	kstrobe_image_close(image);
	return is_native;
}

static void consider(struct search *search, const char *path)
{
	if (kstrobe_file_goes_by(path, search->name) && !kstrobe_ends_with(path, ".debug") &&
	    is_native_library(path))
		add_real_path(search, search->paths, path);
}

/* @list has colons between directories, in which $ORIGIN is the directory of @origin. */
static void add_directories(struct search *search, const char *list, const char *origin)
{
	while (list && *list) {
		int length = (int)strcspn(list, ":"), skip = 0;
		char path[PATH_MAX];

		if (kstrobe_starts_with(list, "$ORIGIN"))
			skip = strlen("$ORIGIN");
		else if (kstrobe_starts_with(list, "${ORIGIN}"))
			skip = strlen("${ORIGIN}");
		if (snprintf(path, sizeof(path), "%.*s%.*s",
			     skip ? (int)(kstrobe_basename(origin) - origin) : 0, origin,
			     length - skip, list + skip) < PATH_MAX)
			add_real_path(search, &search->directories, path);
		list += length + !!list[length];
	}
}

static void add_own_directories(struct search *search, const struct kstrobe_mapped_file *file)
{
	struct kstrobe_dynamic dynamic;
	struct kstrobe_image *image;
	const char *list;

	add_directories(search, "$ORIGIN", file->path);
	if (kstrobe_image_open(file->open_as, &image))
		return;
	kstrobe_dynamic_init(&dynamic, image);
	list = kstrobe_dynamic_string(&dynamic, DT_RUNPATH);
	if (!list)
		list = kstrobe_dynamic_string(&dynamic, DT_RPATH);
	add_directories(search, list, file->path);
	kstrobe_image_close(image);
}

static void add_system_directories(struct search *search)
{
	glob_t found;
	size_t i;

	if (glob(SYSTEM_DIRECTORIES, GLOB_BRACE, NULL, &found))
		return;
	for (i = 0; i < found.gl_pathc; i++)
		add_real_path(search, &search->directories, found.gl_pathv[i]);
	globfree(&found);
}

/* The subdirectories for newer CPUs join the list, to be searched in their turn. */
static void search_directory(struct search *search, const char *path)
{
	bool is_hwcaps = !strcmp(kstrobe_basename(path), HWCAPS);
	DIR *directory = opendir(path);
	const struct dirent *entry;
	char inner[PATH_MAX];

	while (directory && (entry = readdir(directory))) {
		if (*entry->d_name == '.' ||
		    snprintf(inner, sizeof(inner), "%s/%s", path, entry->d_name) >= PATH_MAX)
			continue;
		if (is_hwcaps || !strcmp(entry->d_name, HWCAPS))
			add_real_path(search, &search->directories, inner);
		else
			consider(search, inner);
	}
	if (directory)
		closedir(directory);
}

static int search_cache(struct search *search)
{
	static const char *const argv[] = { "/sbin/ldconfig", "-p", NULL };
	struct kstrobe_strings cached = { 0 };
	int error = kstrobe_list_libraries(argv, NULL, &cached);
	size_t i;

	for (i = 0; i < cached.copies.nr; i++)
		consider(search, kstrobe_strings_get(&cached, i));
	kstrobe_strings_deinit(&cached);
	return error;
}

int kstrobe_libraries_find(const struct kstrobe_finder *finder, const char *name,
			   struct kstrobe_strings *paths)
{
	struct search search = { .name = name, .paths = paths };
	int error = search_cache(&search);
	size_t i;

	for (i = 0; i < finder->files.nr; i++)
		add_own_directories(&search, &finder->files.at[i]);
	add_directories(&search, getenv("LD_LIBRARY_PATH"), "");
	add_system_directories(&search);
	for (i = 0; i < search.directories.copies.nr; i++)
		search_directory(&search, kstrobe_strings_get(&search.directories, i));
	kstrobe_strings_deinit(&search.directories);
	if (error)
		return error;
	return search.error;
}
