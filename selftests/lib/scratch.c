// SPDX-License-Identifier: GPL-2.0-only
/* A directory to work in, shell commands to run there, and small helpers. */
#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <regex.h>
#include <sched.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/scratch.h"
#include "os/files.h"

static char *directory;
static pid_t owner;

static void scratch_destroy(void)
{
	if (getpid() == owner && !chdir("/"))
		shell("rm -rf %s", directory);
}

bool kernel_has_symbol(const char *pattern)
{
	return !shell("grep -q ' %s$' /proc/kallsyms", pattern);
}

void scratch_create(void)
{
	char *program = realpath("/proc/self/exe", NULL);

	directory = text_of("/tmp/kstrobe-test-XXXXXX");
	if (!program || !mkdtemp(directory) || chmod(directory, 0777) || chdir(directory))
		err(1, "cannot make a scratch directory");
	setenv("TESTS", dirname(dirname(program)), 1);
	setenv("W", text_of("%s/workloads", getenv("TESTS")), 1);
	free(program);
	owner = getpid();
	atexit(scratch_destroy);
}

/* The list keeps the leak checker quiet about memory that is meant to stay. */
static void *keep(void *memory)
{
	static struct kept {
		struct kept *next;
		void *memory;
	} *list;
	struct kept *kept = malloc(sizeof(*kept));

	if (!kept || !memory)
		errx(1, "out of memory");
	*kept = (struct kept) { list, memory };
	list = kept;
	return memory;
}

__printf(1, 0) static char *format_text(const char *format, va_list arguments)
{
	char *text;

	return keep(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_of(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = format_text(format, arguments);
	va_end(arguments);
	return text;
}

char *read_file(const char *path, size_t *size)
{
	char *data = NULL;
	ssize_t length = kstrobe_read_whole(path, &data);

	if (length < 0)
		errx(1, "%s: %s", path, strerror((int)-length));
	if (size)
		*size = length;
	return keep(data);
}

void write_file(const char *path, const void *data, size_t size)
{
	FILE *to = fopen(path, "we");

	if (!to || fwrite(data, 1, size, to) != size || fclose(to))
		err(1, "%s", path);
}

int shell(const char *format, ...)
{
	va_list arguments;
	char *command;
	int status;
	pid_t pid;

	va_start(arguments, format);
	command = format_text(format, arguments);
	va_end(arguments);

	pid = fork();
	if (!pid) {
		execlp("bash", "bash", "-c", command, NULL);
		_exit(127);
	}
	if (pid < 0 || waitpid(pid, &status, 0) != pid)
		err(1, "cannot run bash");
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

pid_t start_workload(const char *name, const char *argument)
{
	char *path = text_of("%s/%s", getenv("W"), name);
	pid_t pid;

	errno = posix_spawn(&pid, path, NULL, NULL, (char *[]) { path, (char *)argument, NULL }, environ);
	if (errno)
		err(1, "%s", path);
	return pid;
}

bool has_workload(const char *name)
{
	return !access(text_of("%s/%s", getenv("W"), name), F_OK);
}

bool matches(const char *text, const char *pattern)
{
	static const char *last_pattern;
	static regex_t regex;

	if (!last_pattern || strcmp(last_pattern, pattern) != 0) {
		if (last_pattern)
			regfree(&regex);
		if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
			errx(1, "bad pattern: %s", pattern);
		last_pattern = text_of("%s", pattern);
	}
	return !regexec(&regex, text, 0, NULL, 0);
}

size_t count_lines(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == '\n';
	return count;
}

void pin_to_cpu(int cpu)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	sched_setaffinity(0, sizeof(one), &one);
}

uint64_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state >> 33 ^ *state >> 11;
}
