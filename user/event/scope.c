// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the files in which a uprobe's function is looked for. */
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "elf/needed.h"
#include "event/libraries.h"
#include "event/scope.h"

static int add_known(struct kstrobe_finder *finder, const struct kstrobe_mapped_file *file)
{
	struct stat status, other;
	size_t i;

	if (!file->path || !file->open_as)
		return -ENOMEM;
	if (stat(file->open_as, &status))
		return 0;
	for (i = 0; i < finder->files.nr; i++) {
		if (finder->files.at[i].path == file->path &&
		    !stat(finder->files.at[i].open_as, &other) && other.st_dev == status.st_dev &&
		    other.st_ino == status.st_ino)
			return 0;
	}
	return kstrobe_array_push(&finder->files, *file);
}

int kstrobe_finder_add_file(struct kstrobe_finder *finder, const char *path)
{
	path = kstrobe_finder_keep(finder, "%s", path);
	return add_known(finder, &(struct kstrobe_mapped_file) { .path = path, .open_as = path });
}

/* The process's mappings are read later, and only if a uprobe needs them. */
int kstrobe_finder_add_process(struct kstrobe_finder *finder, uint32_t pid)
{
	return kstrobe_array_push(&finder->unread_processes, pid);
}

/* map_files has the very file that is mapped, even a deleted one, but only root may use it. */
static int add_mapping(struct kstrobe_finder *finder, uint32_t pid, char *line)
{
	char *path = strchr(line, '/'), *rest;
	uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
	struct kstrobe_mapped_file file = { .pid = pid };

	if (!path || strlen(rest) < 4 || rest[3] != 'x')
		return 0;
	*strchrnul(path, '\n') = '\0';
	file.path = kstrobe_finder_keep(finder, "%s", path);
	file.open_as = kstrobe_finder_keep(finder,
					   "/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64,
					   pid, start, end);
	if (file.open_as && access(file.open_as, R_OK))
		file.open_as = kstrobe_finder_keep(finder, "/proc/%" PRIu32 "/root%s", pid, path);
	return add_known(finder, &file);
}

static int read_process(struct kstrobe_finder *finder, uint32_t pid)
{
	char path[64], *line = NULL;
	size_t room = 0;
	int error = 0;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/maps", pid);
	maps = fopen(path, "re");
	if (!maps)
		return kstrobe_fail(kstrobe_errno(), "cannot read %s: %s", path, strerror(errno));
	while (!error && getline(&line, &room, maps) > 0)
		error = add_mapping(finder, pid, line);
	free(line);
	fclose(maps);
	return error;
}

static int choose_path(struct kstrobe_finder *finder, const char *path,
		       struct kstrobe_mapped_files *files)
{
	char real[PATH_MAX];

	path = kstrobe_finder_keep(finder, "%s", realpath(path, real) ?: path);
	if (!path)
		return -ENOMEM;
	return kstrobe_array_push(files,
				  (struct kstrobe_mapped_file) { .path = path, .open_as = path });
}

/* Finds a library that the target will load later, or one for a system-wide recording. */
static int choose_library(struct kstrobe_finder *finder, const char *name,
			  struct kstrobe_mapped_files *files)
{
	struct kstrobe_strings paths = { 0 };
	int error = kstrobe_libraries_find(finder, name, &paths);
	size_t i;

	for (i = 0; i < paths.copies.nr && !error; i++)
		error = choose_path(finder, kstrobe_strings_get(&paths, i), files);
	kstrobe_strings_deinit(&paths);
	return error;
}

static int choose_elsewhere(struct kstrobe_finder *finder, const char *name,
			    struct kstrobe_mapped_files *files)
{
	struct stat status;
	char *path = NULL;
	int error;

	if (!stat(name, &status) && S_ISREG(status.st_mode))
		error = choose_path(finder, name, files);
	else if (!kstrobe_find_program(name, &path))
		error = choose_path(finder, path, files);
	else
		error = choose_library(finder, name, files);
	free(path);
	if (!error && !files->nr)
		return kstrobe_fail(-ENOENT, "cannot find a program or library named %s; %s", name,
				    "give its path");
	return error;
}

int kstrobe_scope_files(struct kstrobe_finder *finder, const char *name,
			struct kstrobe_mapped_files *files)
{
	int error = 0;
	size_t i;

	/* Among many processes, some may well have exited. */
	for (i = 0; i < finder->unread_processes.nr && !error; i++) {
		error = read_process(finder, finder->unread_processes.at[i]);
		if (error == -ENOENT && finder->unread_processes.nr > 1)
			error = 0;
	}
	finder->unread_processes.nr = 0;

	for (i = 0; i < finder->files.nr && !error; i++) {
		const char *path = finder->files.at[i].path;

		/* A path that a target has mapped means its own file, in a container too. */
		if (!name || !strcmp(path, name) || kstrobe_file_goes_by(path, name))
			error = kstrobe_array_push(files, finder->files.at[i]);
	}
	if (error || files->nr)
		return error;
	if (name && strchr(name, '/'))
		return choose_path(finder, name, files);
	if (name)
		return choose_elsewhere(finder, name, files);
	return kstrobe_fail(-EINVAL, "with no command or process to look in, %s",
			    "a uprobe needs its file, as in uprobe:libc:malloc or usdt:FILE:PROVIDER:NAME");
}

int kstrobe_mapped_file_open(const struct kstrobe_mapped_file *file, struct kstrobe_object **result)
{
	struct kstrobe_object *object;
	struct kstrobe_image *image;
	char root[32];
	int error = kstrobe_image_open(file->open_as, &image);

	if (error)
		return kstrobe_fail(error, "%s: %s", file->path, kstrobe_last_error());
	object = kstrobe_object_create(image);
	if (!object)
		return kstrobe_no_memory();

	snprintf(root, sizeof(root), "/proc/%" PRIu32 "/root", file->pid);
	error = kstrobe_object_read_for_probes(object, file->path, file->pid ? root : NULL);
	if (error) {
		kstrobe_object_destroy(object);
		return error;
	}
	*result = object;
	return 0;
}
