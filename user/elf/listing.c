// SPDX-License-Identifier: GPL-2.0-only
/* Runs one of the C library's tools that list libraries. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "elf/listing.h"

#define ARROW	" => "
#define ADDRESS	" (0x"

/* A line is a tab and "NAME => PATH" or just "PATH", and then perhaps an address. */
static int add_line(struct kstrobe_strings *paths, char *line)
{
	char *path = strstr(line, ARROW), *address;

	if (*line != '\t')
		return 0;
	path = path ? path + strlen(ARROW) : line + 1;
	*strchrnul(path, '\n') = '\0';
	address = strrchr(path, ' ');
	if (address && kstrobe_starts_with(address, ADDRESS))
		*address = '\0';
	return strchr(path, '/') && kstrobe_strings_add(paths, path) < 0 ? -ENOMEM : 0;
}

__attribute__((noreturn)) static void run_tool(const char *const *argv, kstrobe_become_fn become,
					       int output)
{
	int null;

	dup2(output, STDOUT_FILENO);
	null = open("/dev/null", O_RDWR | O_CLOEXEC);
	dup2(null, STDIN_FILENO);
	dup2(null, STDERR_FILENO);
	if (!become || !become())
		execv(argv[0], (char *const *)argv);
	_exit(EXIT_FAILURE);
}

/* Closes @fd, the pipe from which the tool's output comes. */
static int read_output(int fd, struct kstrobe_strings *paths)
{
	FILE *output = fdopen(fd, "r");
	char *line = NULL;
	size_t size = 0;
	int error = 0;

	if (!output) {
		close(fd);
		return kstrobe_no_memory();
	}
	while (!error && getline(&line, &size, output) > 0)
		error = add_line(paths, line);
	free(line);
	fclose(output);
	return error;
}

int kstrobe_list_libraries(const char *const *argv, kstrobe_become_fn become,
			   struct kstrobe_strings *paths)
{
	int ends[2], error;
	pid_t tool;

	if (pipe2(ends, O_CLOEXEC))
		return kstrobe_fail(kstrobe_errno(), "cannot make a pipe: %s", strerror(errno));
	tool = fork();
	if (tool < 0) {
		error = kstrobe_fail(kstrobe_errno(), "cannot run %s: %s", argv[0],
				     strerror(errno));
		close(ends[0]);
		close(ends[1]);
		return error;
	}
	if (!tool)
		run_tool(argv, become, ends[1]);

	close(ends[1]);
	error = read_output(ends[0], paths);
	TEMP_FAILURE_RETRY(waitpid(tool, NULL, 0));
	return error;
}
