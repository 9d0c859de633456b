// SPDX-License-Identifier: GPL-2.0-only
/* Lockdown cannot be undone, so this runs last, and only in the rig's guests. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define LOCKDOWN "/sys/kernel/security/lockdown"

TEST(confidentiality_shuts_the_device_and_an_open_sessions_probes)
{
	int fd = open_session();

	if (!getenv("KSTROBE_KERNEL") ||
	    shell("mount -t securityfs none /sys/kernel/security 2>/dev/null; [ -w " LOCKDOWN " ]"))
		SKIP(return, "no-lockdown");
	ASSERT_EQ(0, shell("echo integrity >" LOCKDOWN));
	EXPECT_CALLERS(record("-- $W/chain"), MAIN "a;b;", "hot");

	ASSERT_EQ(0, shell("echo confidentiality >" LOCKDOWN));
	EXPECT_SAYS(record("-- true"), "without lockdown");
	EXPECT_EQ(-EPERM, CALL(fd, SOURCE, ARGUMENT(source, .kind = KSTROBE_SOURCE_KPROBE, .period = 1,
						    .site.symbol = (uintptr_t)"vfs_read")));
}

TEST_MAIN
