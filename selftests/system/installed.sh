#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A program that was installed some time ago keeps its table between runs, and needs no copy.
. "${0%/*}/../lib/recording.sh"

MEMORY=/sys/class/misc/kstrobe/peak_memory

move_clock() {
	date -s "$1 minutes" >/dev/null
}

# Files seem installed once they have stayed as they are for five minutes.
age_all_files() {
	move_clock +10
	defer move_clock -10
}

# The recorder is stopped until the program has gone.
test_it_is_named_after_its_removal_with_no_copy() {
	needs map-hooks
	{ cat "$W/chain" && head -c 20M /dev/zero; } >program
	chmod +x program
	age_all_files
	WORK_MS=1000 record -F 199 --ring-size 4M -- sh -c "kill -STOP \$PPID; ./program; rm program; cat $MEMORY >peak; kill -CONT \$PPID"
	expect_callers "$CHAIN" hot
	expect_between $((4 << 20)) "$(<peak)" $((20 << 20))
}

# The second run could not be read, since it is too large to be pinned and is gone before the recorder goes on.
test_it_is_not_read_again_for_its_next_run() {
	needs map-hooks
	cp "$W/chain" program
	truncate -s 70M program
	age_all_files
	WORK_MS=1000 record -F 199 -- sh -c "./program; sleep 6; kill -STOP \$PPID; ./program; rm program; kill -CONT \$PPID"
	expect_callers "$CHAIN" hot
	expect_uncut 990
	expect_no_warning
}

run_tests
