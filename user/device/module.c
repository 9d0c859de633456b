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
#include "device/node.h"

#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK)

#ifdef KSTROBE_NO_LIBKMOD
/* These are the places where kbuild and DKMS install an external module. */
bool kstrobe_module_find(const char *name, char path[PATH_MAX])
{
	static const char *const directories[] = { "updates", "updates/dkms", "extra" };
	struct utsname system = { 0 };
	size_t i;

	uname(&system);
	for (i = 0; i < ARRAY_SIZE(directories); i++) {
		snprintf(path, PATH_MAX, "/lib/modules/%s/%s/%s.ko", system.release, directories[i],
			 name);
		if (!access(path, F_OK))
			return true;
	}
	return false;
}

static int insert(const char *name)
{
	char path[PATH_MAX];
	int error, fd = kstrobe_module_find(name, path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;

	if (fd < 0)
		return -ENOPKG;
	error = syscall(SYS_finit_module, fd, "", 0) ? kstrobe_errno() : 0;
	close(fd);
	return error;
}
#else
/* Returns the module if its file exists, or NULL. The caller releases it, and @context too. */
static struct kmod_module *look_up(const char *name, struct kmod_ctx **context)
{
	struct kmod_module *module;
	const char *path;

	*context = kmod_new(NULL, NULL);
	if (!*context)
		return NULL;
	kmod_set_log_fn(*context, NULL, NULL);
	if (kmod_module_new_from_name(*context, name, &module))
		return NULL;
	path = kmod_module_get_path(module);
	if (path && !access(path, F_OK))
		return module;
	kmod_module_unref(module);
	return NULL;
}

bool kstrobe_module_find(const char *name, char path[PATH_MAX])
{
	struct kmod_ctx *context;
	struct kmod_module *module = look_up(name, &context);

	snprintf(path, PATH_MAX, "%s", module ? kmod_module_get_path(module) : "");
	kmod_module_unref(module);
	kmod_unref(context);
	return *path;
}

static int insert(const char *name)
{
	struct kmod_ctx *context;
	struct kmod_module *module = look_up(name, &context);
	int error = -ENOPKG;

	if (module)
		error = kmod_module_probe_insert_module(module, 0, NULL, NULL, NULL, NULL);
	kmod_module_unref(module);
	kmod_unref(context);
	if (error < 0)
		return error;
	return 0;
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
	error = insert(name);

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

bool kstrobe_is_admin(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3];

	return syscall(SYS_capget, &header, data) ||
	       data[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN);
}

static int open_node(const char *path)
{
	int fd = open(path, OPEN_FLAGS);

	return fd >= 0 ? fd : kstrobe_errno();
}

static bool is_missing(int error)
{
	return error == -ENOENT || error == -ENODEV || error == -ENXIO;
}

static int explain(int fd, const char *path)
{
	if (fd == -EPERM || fd == -EACCES)
		return kstrobe_fail(-EPERM, "%s refuses root in a user namespace, %s", path,
				    "and on a locked-down kernel");
	if (fd < 0)
		return kstrobe_fail(fd, "%s: %s", path, strerror(-fd));
	return fd;
}

int kstrobe_module_open(const char *name)
{
	char path[64];
	int fd, error;

	snprintf(path, sizeof(path), "/dev/%s", name);
	fd = open_node(path);
	if (fd < 0 && !kstrobe_is_admin())
		return kstrobe_fail(-EPERM, "recording needs root (CAP_SYS_ADMIN)");
	if (!is_missing(fd))
		return explain(fd, path);

	/* Without sysfs, only its device shows that the module is loaded. */
	fd = kstrobe_node_open(name, OPEN_FLAGS);
	if (fd >= 0)
		return fd;
	error = load(name);
	if (error)
		return error;
	fd = open_node(path);
	if (!is_missing(fd))
		return explain(fd, path);
	fd = kstrobe_node_open(name, OPEN_FLAGS);
	if (fd < 0)
		return kstrobe_fail(-ENODEV, "there is no %s, and none can be made: %s", path,
				    strerror(-fd));
	return fd;
}
