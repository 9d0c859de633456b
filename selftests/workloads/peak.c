// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs a command, and prints its peak resident memory in kB. A process inherits its parent's
 * peak, so a small one has to start it.
 */
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct rusage usage;
	int status;

	if (argc < 2)
		errx(2, "usage: peak COMMAND [ARG]...");
	if (!fork()) {
		execvp(argv[1], argv + 1);
		err(127, "%s", argv[1]);
	}
	if (wait3(&status, 0, &usage) < 0)
		err(1, "wait3");
	printf("peak %ld\n", usage.ru_maxrss);
	return status != 0;
}
