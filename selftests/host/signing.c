// SPDX-License-Identifier: GPL-2.0-only
/* The manual's recipe for Secure Boot leaves installed modules that are signed and can be read. */
#include "lib/desk.h"
#include "lib/test.h"

/* These headers compress a module with xz as it is installed. */
#define KERNEL "latest-x86_64"
#define WITH_RIG "set -e; LIB=$KSTROBE_TOP/tools/lib; for part in common debian rootfs kernel build; do . $LIB/$part.sh; done\n" \
	"kernel_select " KERNEL "; kernel_fetch\n"
#define RECIPE "sed -n '/^for module/,/^done/p' $TOP/Documentation/building.md |" \
	"sed \"s|sudo /lib/modules/.*/build/|$KERNEL_DIR/build/|; s|/var/lib/dkms/||g\""

TEST(signed_modules_survive_their_installation)
{
	ASSERT_EQ(0, shell(WITH_RIG "make_here() { make_module O=$PWD/build DESTDIR=$PWD/to \"$@\"; }; make_here\n"
			   "openssl req -new -x509 -newkey rsa:2048 -nodes -subj /CN=owner -keyout mok.key"
			   " -outform DER -out mok.pub 2>/dev/null\n"
			   RECIPE " | bash -e; make_here install-module"));
	EXPECT_STREQ("owner\nowner\n", printed("modinfo -F signer $(find to -name '*.ko.xz')"));
}

TEST_MAIN
