#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The kernel's assembly routines have no frame record, and keep their callers all the same.
. "${0%/*}/../lib/recording.sh"

K='_\[k\]'
CLEARS="[^;]*(clear_user|rep_stos)[^;]*$K"

test_a_routine_that_is_called_directly() {
	WORK_MS=1000 record -F 3001 -- "$W/library" reading
	# The kernel also calls that routine as it loads the program.
	expect_stacks -k ";reading;.*;$CLEARS\$" ";read_(iter_)?zero$K(;[^;]*(zero|clear_user)[^;]*$K)*;$CLEARS\$" 1000
	expect_stacks -k ";reading;.*$K\$" "$UNCUT" 990
}

# The buffer's pages are new, so the routine faults on each. With pages of 64 KiB, one buffer has too few.
test_a_routine_that_a_page_fault_has_stopped() {
	needs kprobe
	record -e kprobe:handle_mm_fault -- sh -c 'for run in 1 2 3 4; do dd if=/dev/zero of=/dev/null bs=1M count=1 status=none; done'
	expect_stacks -k "vfs_read$K;.*handle_mm_fault" ";read_(iter_)?zero$K(;[^;]*(zero|clear_user)[^;]*$K)*;$CLEARS;.*handle_mm_fault$K\$" 1000
}

run_tests
