// SPDX-License-Identifier: GPL-2.0-only
/* Lockdown cannot be undone, so this runs last, and only in the rig's guests. */
#include <sys/mount.h>

#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define SECURITYFS	"/sys/kernel/security"
#define LOCKDOWN	SECURITYFS "/lockdown"

static void lock_down(const char *level)
{
	write_file(LOCKDOWN, level, strlen(level));
}

TEST(confidentiality_shuts_the_device_and_an_open_sessions_probes)
{
	int fd = open_session();

	if (!getenv("KSTROBE_KERNEL") || mount("none", SECURITYFS, "securityfs", 0, NULL) ||
	    access(LOCKDOWN, W_OK))
		SKIP(return, "no-lockdown");
	lock_down("integrity");
	EXPECT_CALLERS(record("-- $W/chain"), MAIN "a;b;", "hot");

	lock_down("confidentiality");
	EXPECT_SAYS(record("-- true"), "without lockdown");
	EXPECT_EQ(-EPERM, CALL(fd, SOURCE, ARGUMENT(source, .kind = KSTROBE_SOURCE_KPROBE, .period = 1,
						    .site.symbol = (uintptr_t)"vfs_read")));
}

TEST_MAIN
