#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Whose time off the CPU is recorded, and under which stacks. accuracy/ checks how much.
. "${0%/*}/../lib/recording.sh"

ASLEEP='(;[^;]+_\[k\])+;_*schedule_\[k\];\[sleeping\]$'

expect_blocked_throughout() {
	local joining

	record --off-cpu -d 1 "$@"
	joining=$(samples -k "${MAIN}blocked;${SOME}[^;]+$ASLEEP")
	expect test "$joining" -ge 900000
	expect_samples -k "${THREAD}parked;pause$ASLEEP" -ge $((joining * 9 / 10))
	expect_samples -k "^probed;[^[].*$ASLEEP" -eq "$(samples -k '^probed;')"
	# The module's threads, kstrobe/N, are kernel threads like any other.
	expect_samples -k '^kstrobe[^/]|^swapper' -eq 0
}

long_test_threads_that_are_blocked_from_start_to_end() {
	needs off-cpu
	start_blocked_threads
	expect_blocked_throughout -p "$pid"
	expect_blocked_throughout -a
	expect_samples -k '^kthreadd;.*ret_from_fork_.k.;kthreadd_.k.;schedule_' -gt 0
}

test_a_kernel_threads_stack_that_does_not_fit_names_the_limit() {
	needs off-cpu
	record --off-cpu -a --max-depth 1 -d 0.2
	expect_samples -k '^kthreadd;\[cut: max-depth\];' -gt 0
	expect_samples -k '^kthreadd;\[cut: kernel stack\];' -eq 0
}

test_a_thread_that_is_still_blocked_at_the_end() {
	needs off-cpu
	start_recorder -o out.folded --off-cpu -- "$W/probed" blocked
	await_from "$recorder" find_child "$recorder" probed
	await_from "$pid" both_threads_sleep "$pid"
	end_recorder
	expect_samples -k "${THREAD}parked;pause$ASLEEP" -gt 0
}

long_test_a_thread_that_has_exited_is_not_asleep() {
	needs off-cpu
	record --off-cpu --min-block 1.5s -- sh -c "$W/probed counted 1; sleep 2"
	expect_samples -k '^sleep;' -gt 1500000
	expect_samples -k '^probed;' -eq 0
}

long_test_a_wake_up_on_a_cpu_outside_the_list_still_counts() {
	needs off-cpu two-cpus
	start_recorder -o out.folded --off-cpu -C 1 -- taskset -c 1 sleep 3
	await_from "$recorder" find_child "$recorder" sleep
	await_from "$pid" file_matches "/proc/$pid/wchan" nanosleep
	taskset -pc 0 "$pid" >/dev/null
	await_recorder
	expect_samples -k '^sleep;.*nanosleep' -gt 2900000
}

run_tests
