// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens a misc device that /dev lacks. A board may have no devtmpfs and nowhere to write, so a
 * thread makes the node in a mount namespace of its own, which ends with it.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/log.h"
#include "device/node.h"

#define MISC_MAJOR	10
/* Any directory that is sure to be there */
#define PLACE		"/proc"

struct attempt {
	const char *name;
	int flags, result;
};

static int find_minor(const char *name)
{
	FILE *devices = fopen(PLACE "/misc", "re");
	int minor = -ENODEV;
	char line[128], *rest;

	if (!devices)
		return kstrobe_errno();
	while (minor < 0 && fgets(line, sizeof(line), devices)) {
		long number = strtol(line, &rest, 10);

		*strchrnul(rest, '\n') = '\0';
		if (*rest && !strcmp(rest + 1, name))
			minor = (int)number;
	}
	fclose(devices);
	return minor;
}

/* What is mounted on a shared mount would show in the other namespaces too. */
static bool enter_namespace(void)
{
	return !unshare(CLONE_NEWNS) && (!mount(NULL, PLACE, NULL, MS_PRIVATE, NULL) ||
					 (!mount(NULL, "/", NULL, MS_PRIVATE, NULL) &&
					  !mount("proc", PLACE, "proc", 0, NULL) &&
					  !mount(NULL, PLACE, NULL, MS_PRIVATE, NULL)));
}

static void *open_privately(void *context)
{
	struct attempt *attempt = context;
	int minor = enter_namespace() ? find_minor(attempt->name) : kstrobe_errno();

	attempt->result = minor;
	if (minor < 0)
		return NULL;
	if (mount("kstrobe", PLACE, "ramfs", 0, NULL) ||
	    mknod(PLACE "/node", S_IFCHR | 0600, makedev(MISC_MAJOR, minor)))
		attempt->result = -1;
	else
		attempt->result = open(PLACE "/node", attempt->flags);
	if (attempt->result < 0)
		attempt->result = kstrobe_errno();
	return NULL;
}

int kstrobe_node_open(const char *name, int flags)
{
	struct attempt attempt = { name, flags };
	pthread_t thread;
	sigset_t all, old;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	error = pthread_create(&thread, NULL, open_privately, &attempt);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (error)
		return -error;
	pthread_join(thread, NULL);
	return attempt.result;
}
