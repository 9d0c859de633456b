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

test_two_libraries_in_turn_at_one_address() {
	local one two

	needs map-hooks
	record -- "$W/process" swapping "$W/libone.so" "$W/libtwo.so"
	expect_callers "${MAIN}swapping;long_turn;plugin_run;" hot_one
	expect_callers "${MAIN}swapping;short_turn;plugin_run;" hot_two
	one=$(samples 'hot_one$') two=$(samples 'hot_two$')
	note "$one and $two samples"
	expect_between $((28 * two + 1)) $((10 * one)) $((32 * two - 1))
}

run_tests
