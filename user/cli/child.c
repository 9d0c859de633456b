// SPDX-License-Identifier: GPL-2.0-only
/* Runs the user's command, but not before the recording is ready for it. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/caller.h"
#include "cli/child.h"
#include "cli/cli.h"
#include "elf/needed.h"

/* These are the statuses that a shell gives. */
#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127

#define TERM_GRACE_MS	3000
#define POLL_MS		10

static int cannot_run(const char *name, int error)
{
	if (error == -ENOENT && !strchr(name, '/') && !access(name, F_OK))
		say("%s: command not found; for the one in this directory, give ./%s", name, name);
	else if (error == -ENOENT && (!strchr(name, '/') || access(name, F_OK)))
		say("%s: command not found; check its name and PATH", name);
	else if (error == -ENOENT)
		say("%s: its interpreter or loader is missing; check its first line, or its architecture",
		    name);
	else
		say("%s: cannot run it: %s; give a program that can be executed", name,
		    strerror(-error));
	return error == -ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int set_up(unsigned int flags)
{
	int fd, null = flags & CHILD_NO_TERMINAL ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;

	for (fd = STDIN_FILENO; null >= 0 && fd <= STDERR_FILENO; fd++) {
		if (isatty(fd))
			dup2(null, fd);
	}
	if (flags & CHILD_OUTPUT_TO_STDERR)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	return flags & CHILD_KEEP_ROOT ? 0 : caller_become();
}

/* If kstrobe dies first, the channel closes, and the command never runs. */
__attribute__((noreturn)) static void wait_and_exec(int channel, const char *path, char **argv,
						    unsigned int flags)
{
	int error = set_up(flags);
	char go;

	if (read(channel, &go, 1) == 1) {
		if (!error && execvp(path, argv))
			error = -errno;
		send(channel, &error, sizeof(error), MSG_NOSIGNAL);
	}
	_exit(EXIT_CANNOT_RUN);
}

/* A user's own FUSE mount turns root away, and so may NFS. Only the exec can then tell. */
static bool is_hidden_from_root(const char *path)
{
	return path && access(path, F_OK) && errno == EACCES;
}

int child_create(struct child *child, char **argv, unsigned int flags)
{
	int ends[2], error = kstrobe_find_program(argv[0], &child->path);

	if (error && !is_hidden_from_root(child->path))
		return cannot_run(argv[0], error);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		say("cannot make a socket pair: %s", strerror(errno));
		return EXIT_FAILURE;
	}
	child->pid = fork();
	if (!child->pid) {
		close(ends[0]);
		wait_and_exec(ends[1], child->path, argv, flags);
	}
	close(ends[1]);
	child->channel = ends[0];
	if (child->pid > 0)
		return 0;
	say("cannot start a process: %s", strerror(errno));
	child->pid = 0;
	return EXIT_FAILURE;
}

int child_release(struct child *child)
{
	int error;

	if (send(child->channel, "", 1, MSG_NOSIGNAL) != 1 ||
	    read(child->channel, &error, sizeof(error)) != sizeof(error))
		return 0;
	return cannot_run(child->path, error);
}

static bool reap(struct child *child, int options)
{
	int status = 0;

	if (child->pid && waitpid(child->pid, &status, options)) {
		child->pid = 0;
		child->status = WIFSIGNALED(status) ? EXIT_SIGNAL + WTERMSIG(status) :
						      WEXITSTATUS(status);
	}
	return !child->pid;
}

bool child_has_ended(struct child *child)
{
	return reap(child, WNOHANG);
}

bool child_did_not_run(const struct child *child)
{
	return child->status == EXIT_CANNOT_RUN || child->status == EXIT_NOT_FOUND;
}

static bool ends_within(struct child *child, int milliseconds)
{
	for (; !child_has_ended(child) && milliseconds > 0; milliseconds -= POLL_MS)
		usleep(POLL_MS * 1000);
	return !child->pid;
}

/* A command that we ended has not failed. */
void child_finish(struct child *child, int grace)
{
	if (ends_within(child, grace))
		return;
	kill(child->pid, SIGTERM);
	kill(child->pid, SIGCONT);
	if (!ends_within(child, TERM_GRACE_MS)) {
		kill(child->pid, SIGKILL);
		reap(child, 0);
	}
	child->status = EXIT_SUCCESS;
}

void child_destroy(struct child *child)
{
	if (child->channel > 0)
		close(child->channel);
	child_finish(child, 100);
	free(child->path);
}
