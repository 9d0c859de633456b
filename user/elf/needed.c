// SPDX-License-Identifier: GPL-2.0-only
/* Finds a program, and asks its loader which files it will map when it starts. */
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "elf/image.h"
#include "elf/needed.h"
#include "os/files.h"

#define MAX_SCRIPTS	5
#define BLANKS		" \t\r\n"

struct search {
	const struct kstrobe_needed_opts *opts;
	struct kstrobe_strings *paths;
	int error;
};

/* Adds a file to the result. Returns its real path, or NULL if there is no such file. */
static const char *add_file(struct search *search, const char *path)
{
	char real[PATH_MAX];
	int number;

	if (!realpath(path, real))
		return NULL;
	number = kstrobe_strings_add(search->paths, real);
	if (number < 0)
		search->error = number;
	return number >= 0 ? kstrobe_strings_get(search->paths, number) : NULL;
}

/* Only the loader knows all of its own rules: its cache, glibc-hwcaps, RPATH and the rest. */
static void add_libraries(struct search *search, const char *loader, const char *path)
{
	const char *const argv[] = { loader, "--list", path, NULL };
	struct kstrobe_strings listed = { 0 };
	int error = kstrobe_list_libraries(argv, search->opts->become, &listed);
	size_t i;

	if (error)
		search->error = error;
	for (i = 0; i < listed.copies.nr; i++)
		add_file(search, kstrobe_strings_get(&listed, i));
	kstrobe_strings_deinit(&listed);
}

/* Adds the file @name from the first of the launcher's directories that has it. @path is the launcher's. */
static const char *add_beside(struct search *search, const struct kstrobe_launcher *launcher, const char *path,
			      const char *name)
{
	int length = (int)(kstrobe_basename(path) - path);
	const char *const *directory, *added = NULL;
	char near[PATH_MAX];

	for (directory = launcher->directories; *directory && !added; directory++) {
		if (snprintf(near, sizeof(near), "%.*s%s/%s", length, path, *directory, name) < PATH_MAX)
			added = add_file(search, near);
	}
	return added;
}

static void add_launched(struct search *search, const char *loader, const char *library)
{
	const struct kstrobe_launcher *launcher = search->opts->find_launcher(library);
	const char *runtime, *const *name;

	if (!launcher)
		return;
	runtime = add_beside(search, launcher, library, launcher->runtime);
	if (runtime)
		add_libraries(search, loader, runtime);
	for (name = launcher->others; *name; name++)
		add_beside(search, launcher, library, *name);
}

static bool may_run_loader(const struct search *search, const char *loader)
{
	return search->opts->will_run || kstrobe_starts_with(loader, "/lib") ||
	       kstrobe_starts_with(loader, "/usr/lib");
}

static void add_linked(struct search *search, struct kstrobe_image *image, const char *path)
{
	const GElf_Phdr *segment = kstrobe_image_segment(image, PT_INTERP);
	size_t i, first = search->paths->copies.nr;
	struct kstrobe_bytes name;
	const char *loader, *real;

	if (!segment)
		return;
	name = kstrobe_image_bytes(image, segment->p_offset, segment->p_filesz);
	loader = kstrobe_read_string(&name);
	real = add_file(search, loader);
	if (!real || !may_run_loader(search, real))
		return;
	/* musl's loader acts by the name that it is run under. */
	add_libraries(search, loader, path);
	for (i = first; search->opts->find_launcher && i < search->paths->copies.nr; i++)
		add_launched(search, loader, kstrobe_strings_get(search->paths, i));
}

/* Returns the program that a script's first line runs, or NULL. The caller frees it. */
static char *find_interpreter(const char *script)
{
	char line[256] = "", *name, *argument, *rest, *path = NULL;
	int fd = kstrobe_open_regular(script);
	bool is_script = fd >= 0 && read(fd, line, sizeof(line) - 1) > 2 &&
			 kstrobe_starts_with(line, "#!");

	if (fd >= 0)
		close(fd);
	*strchrnul(line, '\n') = '\0';
	name = is_script ? strtok_r(line + 2, BLANKS, &rest) : NULL;
	if (!name)
		return NULL;
	argument = strtok_r(NULL, BLANKS, &rest);
	if (argument && !strcmp(kstrobe_basename(name), "env") &&
	    !kstrobe_find_program(argument, &path))
		return path;
	free(path);
	return strdup(name);
}

int kstrobe_needed_files(const char *program, const struct kstrobe_needed_opts *opts,
			 struct kstrobe_strings *paths)
{
	struct search search = { .opts = opts, .paths = paths };
	const char *path = add_file(&search, program);
	struct kstrobe_image *image;
	int depth;

	for (depth = 0; path && depth < MAX_SCRIPTS; depth++) {
		char *interpreter;

		if (!kstrobe_image_open(path, &image)) {
			add_linked(&search, image, path);
			kstrobe_image_close(image);
			break;
		}
		interpreter = find_interpreter(path);
		path = interpreter ? add_file(&search, interpreter) : NULL;
		free(interpreter);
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
