#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Stacks in pages that are in RAM, and would fault all the same. The rig's guest has two nodes.
. "${0%/*}/../lib/recording.sh"

FRAMES="${THREAD}worker;(recurse;){64}bottom;"
BALANCING=/proc/sys/kernel/numa_balancing
UNSUPPORTED=77

# Prints nothing without CONFIG_VM_EVENT_COUNTERS.
pages_made_to_fault() {
	sed -n 's/^numa_pte_updates //p' /proc/vmstat
}

test_numa_balancing_cuts_no_stack() {
	local before

	[[ -d /sys/devices/system/node/node1 && -e $BALANCING ]] || skip no-numa
	before=$(pages_made_to_fault)
	set_until_end "$BALANCING" 1
	WORK_MS=12000 record -F 499 -- "$W/resident" untouched
	[[ -z $before ]] || expect test $(($(pages_made_to_fault) - before)) -ge 16
	# A page is in no page table while it moves to the other node.
	expect_callers "($FRAMES|$(cut_by 'unreadable stack')$SOME)" hot
	expect_uncut 999
}

# expect_whole_unless_unsupported MODE REASON
expect_whole_unless_unsupported() {
	try_record -- "$W/resident" "$1"
	((status != UNSUPPORTED)) || skip "$2"
	expect_status 0
	expect_callers "$FRAMES" hot
}

test_a_disabled_protection_key_cuts_no_stack() {
	expect_whole_unless_unsupported keyed no-pkeys
}

test_memory_tags_cut_no_stack() {
	expect_whole_unless_unsupported tagged no-mte
}

run_tests
