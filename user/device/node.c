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
/* The node goes on a file system over this directory, which is sure to exist. */
#define MOUNT_POINT		"/proc"

struct attempt {
	const char *name;
	int flags, result;
};

static int find_minor(const char *name)
{
	FILE *devices = fopen(MOUNT_POINT "/misc", "re");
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
static int enter_namespace(void)
{
	if (unshare(CLONE_NEWNS))
		return kstrobe_errno();
	if (!mount(NULL, MOUNT_POINT, NULL, MS_PRIVATE, NULL))
		return 0;

	/* /proc is not mounted yet. */
	if (mount(NULL, "/", NULL, MS_PRIVATE, NULL) ||
	    mount("proc", MOUNT_POINT, "proc", 0, NULL) ||
	    mount(NULL, MOUNT_POINT, NULL, MS_PRIVATE, NULL))
		return kstrobe_errno();
	return 0;
}

static int make_and_open(const char *name, int flags)
{
	int fd, minor, error = enter_namespace();

	if (error)
		return error;
	minor = find_minor(name);
	if (minor < 0)
		return minor;
	if (mount("kstrobe", MOUNT_POINT, "ramfs", 0, NULL) ||
	    mknod(MOUNT_POINT "/node", S_IFCHR | 0600, makedev(MISC_MAJOR, minor)))
		return kstrobe_errno();
	fd = open(MOUNT_POINT "/node", flags);
	return fd >= 0 ? fd : kstrobe_errno();
}

static void *open_privately(void *context)
{
	struct attempt *attempt = context;

	attempt->result = make_and_open(attempt->name, attempt->flags);
	return NULL;
}

int kstrobe_node_open(const char *name, int flags)
{
	struct attempt attempt = { .name = name, .flags = flags };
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
