#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The profile agrees with the clock. The rig runs this where time is counted in instructions, since a
# busy host takes ticks from an ordinary guest.
. "${0%/*}/../lib/recording.sh"

test_shares_and_the_count_agree_with_cpu_time() {
	local expected total

	WORK_MS=3000 record -F 2000 -- "$W/process" shares
	expected=$((2 * $(<output))) total=$(samples '')
	note "$total samples, for $expected by CPU time"
	expect_between $((expected * 98)) $((total * 100)) $((expected * 102))
	expect_share ';sixty$' '' 600
	expect_share ';thirty$' '' 300
	expect_share ';ten$' '' 100
}

# expect_turn CALLER LEAF: each sample is in that library's leaf, on its way there, or reading the clock.
expect_turn() {
	expect_callers "${MAIN}swapping;$1;plugin_run;" "$2"
	expect_stacks ";$1;" ";$1;(plugin_run(;$2)?\$|[^;]*clock_gettime)" 1000
}

# The loop's period can beat with the sampling, so that one turn's samples keep landing in the system
# call that reads the clock. The ratio is therefore that of whole turns, and not of their leaves.
test_two_libraries_in_turn_at_one_address() {
	local one two

	needs map-hooks
	# The two differ only in a symbol's name, and have one build id, one size and now one time.
	cp "$W/libone.so" "$W/libtwo.so" .
	touch -r libone.so libtwo.so
	record -- "$W/process" swapping ./libone.so ./libtwo.so
	expect_turn long_turn hot_one
	expect_turn short_turn hot_two
	one=$(samples ';long_turn(;|$)') two=$(samples ';short_turn(;|$)')
	note "$one and $two samples"
	expect_between $((28 * two + 1)) $((10 * one)) $((32 * two - 1))
}

run_tests
