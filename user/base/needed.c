// SPDX-License-Identifier: GPL-2.0-only
/* Finds a program, and foresees which files it will map when it starts. */
#include <stdio.h>
#include <unistd.h>

#include "base/dynamic.h"
#include "base/files.h"
#include "base/log.h"
#include "base/needed.h"

#define MAX_FILES	512
#define SYSTEM_PATH	"/usr/local/lib:/lib64:/usr/lib64:/lib:/usr/lib"

struct search {
	struct kstrobe_strings *paths;
	const char *loader;	/* the system's libraries lie beside it */
	int error;
};

static const char *add_file(struct search *search, const char *path)
{
	char real[PATH_MAX];
	int number;

	if (!realpath(path, real))
		return NULL;
	number = kstrobe_strings_add(search->paths, real);
	search->error = MIN(search->error, number);
	return number >= 0 ? kstrobe_strings_get(search->paths, number) : NULL;
}

/* @directories is a list with colons, in which $ORIGIN is the directory of @origin. */
static bool add_from(struct search *search, const char *directories, const char *origin,
		     const char *name)
{
	while (directories && *directories) {
		int length = (int)strcspn(directories, ":"), skip = 0, prefix = 0;
		char path[PATH_MAX];

		if (kstrobe_starts_with(directories, "$ORIGIN"))
			skip = strlen("$ORIGIN");
		else if (kstrobe_starts_with(directories, "${ORIGIN}"))
			skip = strlen("${ORIGIN}");
		if (skip)
			prefix = (int)(kstrobe_basename(origin) - origin);
		if (snprintf(path, sizeof(path), "%.*s%.*s/%s", prefix, origin, length - skip,
			     directories + skip, name) < PATH_MAX && add_file(search, path))
			return true;
		directories += length + !!directories[length];
	}
	return false;
}

static void add_libraries(struct search *search, struct kstrobe_image *image, const char *path)
{
	struct kstrobe_dynamic dynamic;
	struct kstrobe_bytes entries;
	const char *own;
	uint64_t offset;

	kstrobe_dynamic_init(&dynamic, image);
	own = kstrobe_dynamic_string(&dynamic, kstrobe_dynamic_value(&dynamic, DT_RUNPATH) ?:
					       kstrobe_dynamic_value(&dynamic, DT_RPATH));
	for (entries = dynamic.entries; kstrobe_dynamic_next(&entries, DT_NEEDED, &offset);) {
		const char *name = kstrobe_dynamic_string(&dynamic, offset);

		if (strchr(name, '/'))
			add_file(search, name);
		else if (!add_from(search, getenv("LD_LIBRARY_PATH"), path, name) &&
			 !add_from(search, own, path, name) &&
			 !add_from(search, "$ORIGIN", search->loader, name))
			add_from(search, SYSTEM_PATH, path, name);
	}
}

/* Java's launchers share a library that loads the JVM, and that loads these. */
static void add_jvm(struct search *search, const char *path)
{
	static const char *const names[] = {
		"server/libjvm.so", "libjava.so", "libjimage.so", "libnet.so", "libnio.so",
		"libverify.so", "libzip.so",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names) && !strcmp(kstrobe_basename(path), "libjli.so"); i++)
		add_from(search, "$ORIGIN:$ORIGIN/..", path, names[i]);
}

static void add_loader(struct search *search, struct kstrobe_image *image)
{
	const GElf_Phdr *segment = kstrobe_image_segment(image, PT_INTERP);
	struct kstrobe_bytes name;

	if (!segment || *search->loader)
		return;
	name = kstrobe_image_bytes(image, segment->p_offset, segment->p_filesz);
	search->loader = add_file(search, kstrobe_read_string(&name)) ?: "";
}

static void add_script_interpreter(struct search *search, const char *path)
{
	int fd = kstrobe_open_regular(path);
	char line[256] = "", *name;

	if (fd < 0)
		return;
	if (read(fd, line, sizeof(line) - 1) > 2 && kstrobe_starts_with(line, "#!")) {
		name = line + 2 + strspn(line + 2, " \t");
		name[strcspn(name, " \t\n")] = '\0';
		add_file(search, name);
	}
	close(fd);
}

int kstrobe_needed_files(const char *program, struct kstrobe_strings *paths)
{
	struct search search = { paths, "" };
	size_t i = paths->copies.nr;

	add_file(&search, program);
	for (; i < MIN(paths->copies.nr, MAX_FILES); i++) {
		const char *path = kstrobe_strings_get(paths, i);
		struct kstrobe_image *image;

		if (kstrobe_image_open(path, &image)) {
			add_script_interpreter(&search, path);
			continue;
		}
		add_loader(&search, image);
		add_libraries(&search, image, path);
		add_jvm(&search, path);
		kstrobe_image_close(image);
	}
	return search.error;
}

static int check_program(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return -errno;
	if (S_ISDIR(status.st_mode))
		return -EISDIR;
	return access(path, X_OK) ? -errno : 0;
}

int kstrobe_find_program(const char *name, char **path)
{
	const char *directory = getenv("PATH") ?: "/usr/bin:/bin";
	int error = -ENOENT;

	if (strchr(name, '/')) {
		*path = strdup(name);
		return *path ? check_program(name) : -ENOMEM;
	}
	do {
		int length = (int)strcspn(directory, ":"), result;

		if (asprintf(path, "%.*s%s/%s", length, directory, length ? "" : ".", name) < 0)
			break;
		result = check_program(*path);
		if (!result)
			return 0;
		if (result == -EACCES && !access(*path, F_OK))
			error = result;
		free(*path);
		directory += length;
	} while (*directory++);
	*path = NULL;
	return error;
}
