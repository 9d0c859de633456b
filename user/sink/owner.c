// SPDX-License-Identifier: GPL-2.0-only
/* The user for whom files are written. */
#include <unistd.h>

#include "kstrobe/kstrobe.h"
#include "sink/owner.h"

static bool has_owner;
static uid_t owner;
static gid_t owner_group;

void kstrobe_set_file_owner(uid_t uid, gid_t gid)
{
	has_owner = true;
	owner = uid;
	owner_group = gid;
}

bool kstrobe_owner_is(uid_t uid)
{
	return uid == geteuid() || (has_owner && uid == owner);
}

/* A file system with no owners refuses, and the file is no worse for that. */
void kstrobe_owner_give(int fd)
{
	if (has_owner && fchown(fd, owner, owner_group))
		return;
}
