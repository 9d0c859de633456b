// SPDX-License-Identifier: GPL-2.0-only
/* Guesses which runtime a command will start. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/files.h"
#include "runtime/foresee.h"
#include "runtime/runtime.h"

#define MAX_TEXT	(64 << 10)
#define SEPARATORS	" \t\r\n;&|()=`"

/* What the words have said of one launcher */
struct mentions {
	const struct kstrobe_launcher *launcher;
	bool has_program, has_home;
	char *path;		/* the first that was written in full, and exists */
};

static char *find_program(const char *name)
{
	char *path;

	if (!kstrobe_find_program(name, &path))
		return path;
	free(path);
	return NULL;
}

static bool is_directory(const char *word)
{
	struct stat status;

	return strchr(word, '/') && !stat(word, &status) && S_ISDIR(status.st_mode);
}

/* This overwrites @text. A shell joins what is quoted to what is beside it, so quotes are dropped. */
static void read_words(struct mentions *mentions, char *text)
{
	char *from, *to = text, *word, *rest;

	for (from = text; *from; from++) {
		if (*from != '"' && *from != '\'')
			*to++ = *from;
	}
	*to = '\0';
	for (word = strtok_r(text, SEPARATORS, &rest); word; word = strtok_r(NULL, SEPARATORS, &rest)) {
		mentions->has_home |= mentions->launcher->home && strstr(word, mentions->launcher->home);
		if (strcmp(kstrobe_basename(word), mentions->launcher->program) != 0 || is_directory(word))
			continue;
		mentions->has_program = true;
		if (!mentions->path && strchr(word, '/'))
			mentions->path = find_program(word);
	}
}

/* Reads the start of a file into @text, which is left empty if that fails. */
static char *read_start(const char *path, char text[MAX_TEXT])
{
	int fd = kstrobe_open_regular(path);
	ssize_t size = fd < 0 ? 0 : read(fd, text, MAX_TEXT - 1);

	if (fd >= 0)
		close(fd);
	text[MAX(size, 0)] = '\0';
	return text;
}

/* No other program's arguments are opened, since they may be its data. */
static bool is_shell(const char *path)
{
	static const char *const shells[] = { "sh", "ash", "bash", "dash", "ksh", "zsh" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(shells); i++) {
		if (!strcmp(kstrobe_basename(path), shells[i]))
			return true;
	}
	return false;
}

static void read_command(struct mentions *mentions, const char *path, char *const argv[])
{
	char text[MAX_TEXT];
	size_t i;

	for (i = 1; argv[i]; i++) {
		snprintf(text, sizeof(text), "%s", argv[i]);
		read_words(mentions, text);
	}
	if (is_shell(path) && argv[1])
		read_words(mentions, read_start(argv[1], text));
	else if (kstrobe_starts_with(read_start(path, text), "#!"))
		read_words(mentions, text);
}

static char *choose(const struct mentions *mentions)
{
	const char *home = mentions->has_home ? getenv(mentions->launcher->home) : NULL;
	char at_home[PATH_MAX], *path = mentions->path;

	if (!path && mentions->has_program && home) {
		snprintf(at_home, sizeof(at_home), "%s/bin/%s", home, mentions->launcher->program);
		path = find_program(at_home);
	}
	return !path && mentions->has_program ? find_program(mentions->launcher->program) : path;
}

char *kstrobe_foresee_launcher(const char *path, char *const argv[])
{
	char *launcher = NULL;
	size_t i;

	for (i = 0; i < KSTROBE_NR_RUNTIMES && !launcher; i++) {
		struct mentions mentions = { .launcher = kstrobe_runtimes[i]->launcher };

		if (!mentions.launcher)
			continue;
		read_command(&mentions, path, argv);
		launcher = choose(&mentions);
	}
	return launcher;
}
