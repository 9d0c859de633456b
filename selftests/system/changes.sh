#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Frames keep their right names when a file, a mapping or a thread changes with little trace.
. "${0%/*}/../lib/recording.sh"

# The program is too large to be copied as it is mapped, and the recorder is stopped meanwhile.
expect_named_after() {
	cp "$W/chain" copy
	truncate -s 70M copy
	record -F 199 -- sh -c "kill -STOP \$PPID; ./copy; $1; kill -CONT \$PPID"
	expect_callers "$CHAIN" hot
	rm copy
}

test_a_chmod_or_a_rename_is_no_rewrite() {
	needs map-hooks
	expect_named_after 'chmod 700 copy'
	expect_named_after 'mv copy moved; mv moved copy'
}

# With inodes of 128 bytes, a file's times are whole seconds.
test_a_rewrite_within_one_tick_of_the_file_systems_clock_is_seen() {
	needs disks
	truncate -s 8M image
	succeed busybox mke2fs -F -I 128 image
	mount_until_end -t ext4 -o loop image disk
	record -- "$W/changing" rewriting "$W/libone.so" "$W/libother.so" disk/lib.so
	expect_callers "${MAIN}rewriting;plugin_run;" hot_two
	expect_samples hot_one -eq 0
}

test_code_that_grows_in_place_does_not_take_its_old_neighbours_name() {
	needs map-hooks
	record -- "$W/changing" growing "$W/libone.so"
	expect_callers "${MAIN}growing;" far_hot
	expect_samples 'libone|hot_one|plugin_' -eq 0
}

test_a_target_thread_is_followed_through_its_exec() {
	local tid

	mkfifo gate
	read -r tid < <(WORK_MS=1000 "$W/changing" exec_from_thread "$W/chain")
	record -t "$tid" -- sh -c ': >gate; exec sleep 999'
	expect_callers "$CHAIN" hot
}

run_tests
