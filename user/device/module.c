// SPDX-License-Identifier: GPL-2.0-only
/* Loads kstrobe.ko. */
#include <fcntl.h>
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
static int insert(const char *release)
{
	static const char *const directories[] = { "updates", "extra" };
	char path[PATH_MAX];
	int fd = -1, error;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(directories) && fd < 0; i++) {
		snprintf(path, sizeof(path), "/lib/modules/%s/%s/kstrobe.ko", release,
			 directories[i]);
		fd = open(path, O_RDONLY | O_CLOEXEC);
	}
	if (fd < 0)
		return -ENOPKG;
	error = syscall(SYS_finit_module, fd, "", 0) ? kstrobe_errno() : 0;
	close(fd);
	return error;
}
#else
static int insert(const char *release)
{
	struct kmod_ctx *context = kmod_new(NULL, NULL);
	struct kmod_module *module = NULL;
	int error = -ENOPKG;
	const char *path;

	if (!context)
		return -ENOMEM;
	kmod_set_log_fn(context, NULL, NULL);
	if (!kmod_module_new_from_name(context, "kstrobe", &module)) {
		path = kmod_module_get_path(module);
		if (path && !access(path, F_OK))
			error = kmod_module_probe_insert_module(module, 0, NULL, NULL, NULL, NULL);
		kmod_module_unref(module);
	}
	kmod_unref(context);
	return MIN(error, 0);
}
#endif

int kstrobe_module_load(void)
{
	struct utsname system = { 0 };
	int error;

	if (!access("/sys/module/kstrobe", F_OK))
		return 0;
	uname(&system);
	error = insert(system.release);

	switch (-error) {
	case 0:
	case EEXIST:
		return 0;
	case ENOPKG:
		return kstrobe_fail(error,
				    "the kstrobe module is neither loaded nor installed for %s",
				    system.release);
	case ENOEXEC:
	case EINVAL:
	case ENOENT:
		return kstrobe_fail(-ENOEXEC,
				    "the installed kstrobe module was not built for Linux %s",
				    system.release);
	case EKEYREJECTED:
	case ENOKEY:
		return kstrobe_fail(-EKEYREJECTED,
				    "the kernel refuses the kstrobe module's signature");
	default:
		return kstrobe_fail(error, "cannot load the kstrobe module: %s", strerror(-error));
	}
}
