#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A counter's shares are those of its events, whatever period each sample had.
. "${0%/*}/../lib/recording.sh"

BOTH=';(often|seldom)(;|$)'

# The two functions have 40,000 events and 1,000. Only a period that spans the program's start or
# end can be in doubt, so their total is within 3%.
expect_forty_to_one() {
	record -e "$1" -- "$W/counted" "$2"
	expect_share ';often(;|$)' "$BOTH" 976
	expect_between $((41000 - 1229)) "$(samples "$BOTH")" $((41000 + 1229))
}

test_page_faults() {
	expect_forty_to_one page-faults faults
}

long_test_context_switches() {
	expect_forty_to_one context-switches switches
}

# With 6,000 samples, chance moves a share by 0.6 points, so 3 points are almost five deviations.
test_cycles() {
	local all=';(sixty|thirty|ten)$'

	needs cycles
	WORK_MS=6000 record -e cycles -- "$W/process" shares
	expect_share ';sixty$' "$all" 600
	expect_share ';thirty$' "$all" 300
	expect_share ';ten$' "$all" 100
}

# perf lets the counter overflow a few times in each tick, and stops it for the rest.
test_a_throttled_counter_keeps_its_total() {
	local unhindered

	needs cycles
	record -e cycles -c 2000000 -- "$W/deep" 100000000
	unhindered=$(samples ';leaf$')
	set_until_end /proc/sys/kernel/perf_event_max_sample_rate 1000
	record -e cycles -c 200000 -- "$W/deep" 100000000
	expect_between $((unhindered * 9 / 10 + 1)) "$(samples ';leaf$')" $((unhindered * 11 / 10 - 1))
	expect_says 'cycles was multiplexed or throttled, so [0-9]+ of its samples'
}

run_tests
