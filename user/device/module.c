// SPDX-License-Identifier: GPL-2.0-only
/* Loads kstrobe's modules, and opens their devices. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifndef KSTROBE_NO_LIBKMOD
#include <libkmod.h>
#endif

#include "base/log.h"
#include "device/module.h"

#ifdef KSTROBE_NO_LIBKMOD
/* These are the places where kbuild installs an external module. */
static int insert(const char *name, const char *release)
{
	static const char *const directories[] = { "updates", "extra" };
	char path[PATH_MAX];
	int fd = -1, error;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(directories) && fd < 0; i++) {
		snprintf(path, sizeof(path), "/lib/modules/%s/%s/%s.ko", release, directories[i],
			 name);
		fd = open(path, O_RDONLY | O_CLOEXEC);
	}
	if (fd < 0)
		return -ENOPKG;
	error = syscall(SYS_finit_module, fd, "", 0) ? kstrobe_errno() : 0;
	close(fd);
	return error;
}
#else
static int insert(const char *name, const char *release)
{
	struct kmod_ctx *context = kmod_new(NULL, NULL);
	struct kmod_module *module = NULL;
	int error = -ENOPKG;
	const char *path;

	if (!context)
		return -ENOMEM;
	kmod_set_log_fn(context, NULL, NULL);
	if (!kmod_module_new_from_name(context, name, &module)) {
		path = kmod_module_get_path(module);
		if (path && !access(path, F_OK))
			error = kmod_module_probe_insert_module(module, 0, NULL, NULL, NULL, NULL);
		kmod_module_unref(module);
	}
	kmod_unref(context);
	return MIN(error, 0);
}
#endif

static int load(const char *name)
{
	struct utsname system = { 0 };
	char path[64];
	int error;

	snprintf(path, sizeof(path), "/sys/module/%s", name);
	if (!access(path, F_OK))
		return 0;
	uname(&system);
	error = insert(name, system.release);

	switch (-error) {
	case 0:
	case EEXIST:
		return 0;
	case ENOPKG:
		return kstrobe_fail(error, "the %s module is neither loaded nor installed for %s",
				    name, system.release);
	case ENOEXEC:
	case EINVAL:
	case ENOENT:
		return kstrobe_fail(-ENOEXEC, "the installed %s module was not built for Linux %s",
				    name, system.release);
	case EKEYREJECTED:
	case ENOKEY:
		return kstrobe_fail(-EKEYREJECTED, "the kernel refuses the %s module's signature",
				    name);
	default:
		return kstrobe_fail(error, "cannot load the %s module: %s", name, strerror(-error));
	}
}

/* Without devtmpfs, a daemon makes the node, a little after the module has loaded. */
#define NODE_TRIES 50

static bool is_admin(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3];

	return syscall(SYS_capget, &header, data) ||
	       data[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN);
}

static int open_node(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return fd >= 0 ? fd : kstrobe_errno();
}

static bool is_missing(int error)
{
	return error == -ENOENT || error == -ENODEV || error == -ENXIO;
}

int kstrobe_module_open(const char *name)
{
	char path[64];
	int try, fd;

	snprintf(path, sizeof(path), "/dev/%s", name);
	fd = open_node(path);
	if (fd < 0 && !is_admin())
		return kstrobe_fail(-EPERM, "recording needs root (CAP_SYS_ADMIN)");
	if (is_missing(fd)) {
		fd = load(name);
		if (fd)
			return fd;
		for (try = 0; is_missing(fd = open_node(path)) && try < NODE_TRIES; try++)
			usleep(10000);
	}

	if (is_missing(fd))
		return kstrobe_fail(-ENODEV, "the module is loaded, but there is no %s", path);
	if (fd == -EPERM || fd == -EACCES)
		return kstrobe_fail(-EPERM, "%s refuses root in a user namespace, %s", path,
				    "and on a locked-down kernel");
	return fd < 0 ? kstrobe_fail(fd, "%s: %s", path, strerror(-fd)) : fd;
}
