// SPDX-License-Identifier: GPL-2.0-only
/* Knows what to do about a device that will not open. */
#include <errno.h>
#include <unistd.h>

#include "doctor/doctor.h"

const char *doctor_device_cure(int error)
{
	switch (-error) {
	case EPERM:
		return geteuid() ? "run it with sudo" :
		       "run it as the host's root, without lockdown";
	case ENOPKG:
		return "run 'make install', or 'insmod kstrobe.ko'";
	case ENOEXEC:
		return "rebuild it against this kernel's headers";
	case EKEYREJECTED:
		return "sign it with a key that the kernel trusts";
	case ENODEV:
		return "mount devtmpfs, or mknod it from /sys/class/misc/kstrobe/dev";
	case ERANGE:
		return "--ring-size must hold two stacks of --max-depth, and it and --table-memory must each fit in half of RAM";
	default:
		return NULL;
	}
}
