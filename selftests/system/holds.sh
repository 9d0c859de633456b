#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A recording holds none of the target's files, and still names the programs that have gone.
. "${0%/*}/../lib/recording.sh"

# expect_tidy COMMAND...: the command runs workloads/tidy.c, which uses the directory "disk".
expect_tidy() {
	[[ -d disk ]] || mkdir disk
	record -a -- "$@"
	expect_prints '^0 failed\n$'
}

# Without the hooks, a process this brief is not always scanned in time.
expect_named() {
	has_feature map-hooks || return 0
	expect_stacks '^copy;.*;hot$' "${CHAIN}hot\$" 1000
	expect_no_warning
}

long_test_a_lock_ends_with_its_file() {
	expect_tidy "$W/tidy" lock 100 /bin/true
}

long_test_a_file_that_was_open_for_writing_can_be_run() {
	expect_tidy "$W/tidy" run 20 /bin/true
}

long_test_a_deleted_program_frees_its_blocks_at_once() {
	mount_until_end -t tmpfs -o size=5m none disk
	WORK_MS=20 expect_tidy "$W/tidy" room 20 "$W/chain"
	expect_named
}

test_a_mount_is_free_straight_after_its_last_mapping() {
	expect_tidy "$W/tidy" unmount-mapped 50 /bin/true
	WORK_MS=20 expect_tidy "$W/tidy" unmount-run 20 "$W/chain"
	expect_named
}

# The target has a higher priority than the module's threads, and so always gets ahead of them.
test_a_real_time_target_can_unmount() {
	expect_tidy chrt -f 10 "$W/tidy" unmount-mapped 20 /bin/true
}

long_test_a_process_that_exits_during_a_scan_leaves_no_mount_busy() {
	expect_tidy "$W/tidy" unmount-scanned 20 /bin/true
}

long_test_a_mount_is_free_in_another_mount_namespace() {
	needs namespaces
	WORK_MS=20 expect_tidy unshare -m "$W/tidy" unmount-run 20 "$W/chain"
	expect_named
}

# The program is large, and each mount starts with nothing of it in the page cache.
test_umount_returns_only_once_the_disk_can_be_pulled() {
	local device

	needs disks
	truncate -s 32M image
	succeed busybox mke2fs -F image
	device=$(losetup -f --show image)
	defer losetup -d "$device"
	mount_until_end -t ext4 "$device" disk
	cp "$W/chain-static" disk/copy
	umount disk
	DEVICE=$device WORK_MS=30 expect_tidy "$W/tidy" pull 10 -
	expect_samples '^copy;' -gt 20
}

# The recorder reads DWARF late, and so has these files open throughout. One has a hole.
long_test_debug_files_keep_no_mount_busy() {
	local with_line='hot \([a-z]+\.[ch]:[0-9]+\)'

	mount_until_end -t tmpfs none disk
	cp "$W/chain-g" disk/with-dwarf
	truncate -s +1M disk/with-dwarf
	objcopy --only-keep-debug "$W/chain-g" disk/copy.debug
	objcopy -S --add-gnu-debuglink=disk/copy.debug "$W/chain-g" disk/copy
	WORK_MS=2000 record --lines -- sh -ec 'disk/with-dwarf; disk/copy; umount disk'
	expect_samples "^with-dwarf;.*;$with_line" -gt 20
	expect_samples "^copy;.*;$with_line" -gt 20
}

run_tests
