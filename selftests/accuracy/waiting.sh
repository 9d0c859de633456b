#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Time off the CPU, and wall-clock time, against what the program did.
. "${0%/*}/../lib/recording.sh"

LONG_NAP="${MAIN}naps;long_nap;nap;.*;\\[sleeping\\]\$"
SHORT_NAP="${MAIN}naps;short_nap;nap;.*;\\[sleeping\\]\$"

# expect_about MICROSECONDS PATTERN: within a tenth.
expect_about() {
	local seen

	seen=$(samples -k "$2")
	note "$seen us for $1"
	expect_between $(($1 * 9 / 10)) "$seen" $(($1 * 11 / 10))
}

# The naps ask for 300 ms and 100 ms. A busy host wakes a guest late, so the program says how long
# they took. This sets $long and $short.
record_naps() {
	record "$@" -- "$W/probed" naps timed
	read -r long short <output
}

test_two_sleeps_under_two_callers() {
	needs off-cpu
	record_naps --off-cpu
	expect_about "$long" "$LONG_NAP"
	expect_about "$short" "$SHORT_NAP"
	expect_samples -k ';hot$' -eq 0

	record_naps --off-cpu --min-block 50ms --max-block 280ms
	expect_about "$short" "$SHORT_NAP"
	expect_about "$short" ';naps;'
}

test_sampling_makes_it_wall_clock_time() {
	needs off-cpu
	record_naps --off-cpu -F 999
	expect_about "$long" "$LONG_NAP"
	expect_about 200000 "${MAIN}naps;hot\$"
	expect_about $((long + short + 200000)) "${MAIN}naps;"
}

test_waiting_for_a_cpu_is_not_sleeping() {
	needs off-cpu
	record --off-cpu -- "$W/probed" rivals
	expect_about 600000 ';rival;.*\[waiting for CPU\]$'
	expect_samples -k ';hot;.*\[sleeping\]$' -eq 0
}

test_a_return_probe_has_the_time_of_its_calls() {
	needs kretprobe uprobe
	record_naps --weight time -e "uretprobe:nap,kretprobe:${SYS}clock_nanosleep"
	expect_about "$long" '^probed;\[uretprobe.*;main;naps;long_nap;nap$'
	expect_about "$short" '^probed;\[kretprobe.*;main;naps;short_nap;nap;'
}

run_tests
