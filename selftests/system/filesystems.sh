#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Programs on file systems that are no plain disk.
. "${0%/*}/../lib/recording.sh"

AS_USER=(setpriv --reuid 1000 --regid 1000 --clear-groups)

expect_whole_chain() {
	expect_callers "$CHAIN" hot
	expect_uncut 999
	expect_no_warning
}

# A read of the share stops at the end of one message, and all of busybox's code is read at once.
long_test_plan_9() {
	local share=/share/workloads

	[[ $(</proc/mounts) == *' /share 9p '* && -x $share/busybox ]] || skip no-9p
	cp "$share/busybox" .
	kstrobe table busybox >expected
	succeed env -C "$share" kstrobe table busybox
	expect cmp expected output

	record -- "$share/busybox" sha512sum "$share/busybox"
	expect_samples '^busybox;' -gt 0
	expect_no_warning
	WORK_MS=3000 record -- "$share/chain-static"
	expect_whole_chain
}

test_overlayfs() {
	needs overlayfs
	mkdir lower upper work
	cp "$W/chain" lower
	mount_until_end -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none merged
	WORK_MS=1500 record -- merged/chain
	expect_whole_chain
	touch merged/chain
	WORK_MS=1500 record -- sh -c merged/chain
	expect_whole_chain
	expect umount merged
}

# Only its owner may use such a mount, and root is turned away.
mount_fuse() {
	modprobe -q fuse || skip no-fuse
	mkdir own
	defer unmount_if_mounted own
	"$W/fuse" own "$1" 1000
	expect_not ls own 2>/dev/null
}

test_a_users_own_fuse_mount() {
	mount_fuse "$W/chain"
	WORK_MS=3000 record -- "${AS_USER[@]}" own/chain
	expect_whole_chain
	expect umount own
}

long_test_the_command_may_be_on_its_callers_fuse_mount() {
	mount_fuse "$W/chain"
	WORK_MS=1500 SUDO_UID=1000 SUDO_GID=1000 record -- own/chain
	expect_whole_chain
	expect umount own
}

# The file is too large to copy, and the recorder is stopped meanwhile, so it has only the name.
test_a_program_on_fuse_is_named_after_it_has_exited() {
	needs map-hooks
	cp "$W/chain" large
	truncate -s 70M large
	mount_fuse large
	record -F 199 -- sh -c "kill -STOP \$PPID; ${AS_USER[*]} own/chain; kill -CONT \$PPID"
	expect_callers "$CHAIN" hot
	expect umount own
}

run_tests
