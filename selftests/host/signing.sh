#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The manual's recipe for Secure Boot leaves installed modules that are signed and can be read.
. "${0%/*}/../lib/tap.sh"

LIB=$KSTROBE_TOP/tools/lib
# shellcheck source=../../tools/lib/common.sh
. "$LIB/common.sh"
# shellcheck source=../../tools/lib/debian.sh
. "$LIB/debian.sh"
# shellcheck source=../../tools/lib/rootfs.sh
. "$LIB/rootfs.sh"
# shellcheck source=/dev/null
. "$LIB/kernel.sh"
# shellcheck source=/dev/null
. "$LIB/compat.sh"
# shellcheck source=../../tools/lib/build.sh
. "$LIB/build.sh"

make_here() {
	make_module O="$PWD/build" DESTDIR="$PWD/to" "$@"
}

print_recipe() {
	sed -n '/^for module/,/^done/p' "$TOP/Documentation/building.md" |
		sed "s|sudo /lib/modules/.*/build/|$KERNEL_DIR/build/|; s|/var/lib/dkms/||g"
}

# These headers compress a module with xz as it is installed.
long_test_signed_modules_survive_their_installation() {
	kernel_select latest-x86_64
	kernel_fetch
	make_here
	succeed openssl req -new -x509 -newkey rsa:2048 -nodes -subj /CN=owner -keyout mok.key -outform DER -out mok.pub
	print_recipe | bash -e
	make_here install-module
	succeed find to -name '*.ko.xz' -exec modinfo -F signer {} +
	expect_prints '^owner\nowner\n$'
}

run_tests
