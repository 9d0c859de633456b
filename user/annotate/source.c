// SPDX-License-Identifier: GPL-2.0-only
/* Finds and reads the source files that a program's DWARF names. */
#include <unistd.h>

#include "annotate/source.h"
#include "base/text.h"
#include "elf/debuginfod.h"
#include "os/files.h"

#define MAX_SOURCE_SIZE	(64 << 20)
#define MAX_SHOWN	400
#define TAB_WIDTH	8
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

void kstrobe_sources_init(struct kstrobe_sources *sources, const struct kstrobe_annotate_opts *opts, uint64_t recorded)
{
	*sources = (struct kstrobe_sources) { .opts = opts, .recorded = recorded };
}

void kstrobe_sources_deinit(struct kstrobe_sources *sources)
{
	size_t i;

	for (i = 0; i < sources->all.nr; i++) {
		free(sources->all.at[i].text);
		free(sources->all.at[i].lines.at);
	}
	free(sources->all.at);
	kstrobe_strings_deinit(&sources->paths);
	kstrobe_pairs_deinit(&sources->keys);
}

/* A line ends in LF, CRLF or CR, as it does for a compiler. */
static int split_lines(struct kstrobe_source *source, size_t size)
{
	char *at = source->text, *end = at + size;

	if (kstrobe_starts_with(at, BYTE_ORDER_MARK))
		at += strlen(BYTE_ORDER_MARK);
	while (at < end) {
		if (kstrobe_array_push(&source->lines, at))
			return -ENOMEM;
		while (at < end && *at != '\n' && *at != '\r')
			at++;
		if (at[0] == '\r' && at[1] == '\n')
			*at++ = '\0';
		*at++ = '\0';
	}
	return 0;
}

static uint64_t modified(const struct stat *status)
{
	return status->st_mtim.tv_sec * NSEC_PER_SEC + status->st_mtim.tv_nsec;
}

/*
 * Takes the file at @directory@path, unless the source has its text already, or the file was changed
 * after the time @latest. Returns 0 or -ENOMEM.
 */
static int try_file(struct kstrobe_source *source, const char *directory, const char *path, uint64_t latest)
{
	char whole[PATH_MAX];
	struct stat status;
	ssize_t size = -1;
	int fd;

	if (source->text || snprintf(whole, sizeof(whole), "%s%s%s", directory, *directory && *path != '/' ? "/" : "", path) >= PATH_MAX)
		return 0;
	fd = kstrobe_open_regular(whole);
	if (fd < 0)
		return 0;
	if (!fstat(fd, &status) && status.st_size <= MAX_SOURCE_SIZE) {
		source->is_newer = modified(&status) > latest;
		source->text = source->is_newer ? NULL : calloc(status.st_size + 1, 1);
		if (source->text)
			size = read(fd, source->text, status.st_size);
	}
	close(fd);
	if (size >= 0 && size == status.st_size)
		return split_lines(source, size);
	free(source->text);
	source->text = NULL;
	return 0;
}

/* The tree may have been built elsewhere, so each tail of the path is tried. */
static int try_directory(struct kstrobe_source *source, const char *directory)
{
	const char *tail;

	for (tail = source->path; tail; tail = strchr(tail + 1, '/')) {
		if (try_file(source, directory, tail, UINT64_MAX))
			return -ENOMEM;
	}
	return 0;
}

/* Returns the last time at which the source can have been changed, if the samples' lines are to fit it. */
static uint64_t time_of_build(const struct kstrobe_sources *sources, const struct kstrobe_code_file *file)
{
	struct stat status;

	if (file->image && file->image->fd >= 0 && !fstat(file->image->fd, &status))
		return modified(&status);
	return sources->recorded;
}

/* A file that the user has pointed at is trusted. The one at the recorded path may have been edited since. */
static int find_text(const struct kstrobe_sources *sources, struct kstrobe_source *source)
{
	const struct kstrobe_annotate_opts *opts = sources->opts;
	const char *const *directory;
	char *download;
	int error;

	for (directory = opts->source_dirs; directory && *directory; directory++) {
		if (try_directory(source, *directory))
			return -ENOMEM;
	}
	if (opts->symfs && try_file(source, opts->symfs, source->path, UINT64_MAX))
		return -ENOMEM;
	error = try_file(source, "", source->path, time_of_build(sources, source->file));
	if (error || source->text || *source->path != '/')
		return error;

	download = kstrobe_debuginfod_fetch(KSTROBE_ARTIFACT_SOURCE, source->file->build, source->path);
	error = download ? try_file(source, "", download, UINT64_MAX) : 0;
	free(download);
	return error;
}

int kstrobe_sources_get(struct kstrobe_sources *sources, const struct kstrobe_code_file *file, uint64_t address,
			const char *name)
{
	struct kstrobe_lines *lines = *name == '/' ? NULL : kstrobe_code_file_lines(file);
	const char *directory = lines ? kstrobe_lines_directory(lines, address) : NULL;
	char whole[PATH_MAX];
	int path, number;

	if (directory && *directory == '/' && snprintf(whole, sizeof(whole), "%s/%s", directory, name) < PATH_MAX)
		name = whole;
	path = kstrobe_strings_add(&sources->paths, name);
	if (path < 0 || kstrobe_array_reserve(&sources->all, sources->all.nr + 1))
		return -ENOMEM;
	number = kstrobe_pairs_intern(&sources->keys, (uintptr_t)file, path);
	if (number < 0 || (size_t)number < sources->all.nr)
		return number;
	sources->all.at[sources->all.nr++] = (struct kstrobe_source) {
		.file = file, .path = kstrobe_strings_get(&sources->paths, path),
	};
	return find_text(sources, &sources->all.at[number]) ? -ENOMEM : number;
}

void kstrobe_source_write_line(const struct kstrobe_source *source, uint32_t line, bool drops_indent, FILE *to)
{
	char shown[MAX_SHOWN + TAB_WIDTH + 1];
	size_t length = 0;
	const char *text;

	if (!line || line > source->lines.nr)
		return;
	text = source->lines.at[line - 1];
	if (drops_indent)
		text += strspn(text, " \t");
	for (; *text && length < MAX_SHOWN; text++) {
		size_t padding = TAB_WIDTH - length % TAB_WIDTH;

		if (*text == '\t') {
			memset(shown + length, ' ', padding);
			length += padding;
		} else {
			shown[length++] = *text;
		}
	}
	shown[length] = '\0';
	kstrobe_text_write(shown, to);
	fputs(*text ? "..." : "", to);
}
