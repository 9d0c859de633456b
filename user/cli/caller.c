// SPDX-License-Identifier: GPL-2.0-only
/* The user who ran us through sudo. */
#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "cli/caller.h"
#include "cli/parse.h"
#include "kstrobe/kstrobe.h"

static bool read_id(const char *variable, uint64_t *id)
{
	const char *text = getenv(variable);

	*id = 0;
	return text && (!strcmp(text, "0") || parse_count(text, id)) && *id < UINT32_MAX;
}

static bool find_caller(uid_t *uid, gid_t *gid)
{
	uint64_t user, group;

	if (geteuid() || !read_id("SUDO_UID", &user) || !read_id("SUDO_GID", &group))
		return false;
	*uid = user;
	*gid = group;
	return user;
}

void caller_own_files(void)
{
	uid_t uid;
	gid_t gid;

	if (find_caller(&uid, &gid))
		kstrobe_set_file_owner(uid, gid);
}

#ifdef KSTROBE_STATIC
/* A static program cannot load the C library's name services. */
static int take_account(uid_t uid, gid_t gid)
{
	return setgroups(1, &gid);
}
#else
static int take_account(uid_t uid, gid_t gid)
{
	const struct passwd *account = getpwuid(uid);

	if (!account)
		return setgroups(1, &gid);
	return setenv("HOME", account->pw_dir, 1) || setenv("USER", account->pw_name, 1) ||
	       setenv("LOGNAME", account->pw_name, 1) || initgroups(account->pw_name, gid);
}
#endif

int caller_become(void)
{
	uid_t uid;
	gid_t gid;

	if (!find_caller(&uid, &gid))
		return 0;
	return take_account(uid, gid) || setgid(gid) || setuid(uid) ? -errno : 0;
}
