#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# --heap finds the amounts that a program allocates, keeps and touches.
. "${0%/*}/../lib/recording.sh"
. "${0%/*}/../lib/heap.sh"

test_glibc() {
	expect_heap_of "$W/heap"
}

test_musl() {
	expect_heap_of "$W/heap-musl"
}

test_new_counts_once() {
	needs uprobe
	record --heap -- "$W/heap-new"
	expect_bytes 'make_array[^;]*' 4000000
	record --heap=live -- "$W/heap-new"
	expect_bytes 'make_array[^;]*' 1000000
}

test_a_program_with_no_leak_is_no_broken_probe() {
	needs uprobe
	try_record --heap=live -- "$W/fields" orders
	expect_says 'none of the memory that the target took meanwhile is left'
	expect_file_lacks messages 'never fired'
}

test_a_view_without_its_equals_sign_is_not_run_as_a_command() {
	try_record --heap live -- true
	expect_says 'write --heap=live'
}

test_resident_pages_are_those_still_mapped() {
	if [[ ! -e /proc/kpageflags ]]; then
		try_record --heap=resident -d 1 -a
		expect_says 'needs a kernel with CONFIG_PROC_PAGE_MONITOR'
		return
	fi
	start_gated -o out.folded --heap=resident -d 1h -- "$W/heap" resident
	open_gate
	await_from "$recorder" test -e touched
	kill -INT "$recorder"
	await_recorder
	expect_bytes touch_and_keep $((6 << 20))
	expect_samples ';touch_and_unmap;' -eq 0
	has_feature uprobe || return 0
	expect_bytes touch_and_move $((3 << 20))
}

run_tests
