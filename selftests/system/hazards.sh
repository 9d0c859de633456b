#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Probes that the kernel would accept and could not bear, and probes while ftrace is off.
. "${0%/*}/../lib/recording.sh"

FTRACE_SWITCH=/proc/sys/kernel/ftrace_enabled
GETPPID=${SYS}getppid
CALLS=("$W/probed" counted 25)

can_switch_ftrace_off() {
	write_to "$FTRACE_SWITCH" 0 2>/dev/null && [[ $(<"$FTRACE_SWITCH") == 0 ]]
}

# Skips the test if that cannot be done.
switch_ftrace_off() {
	kernel_has_symbol kprobe_ftrace_handler || skip no-ftrace-kprobes
	can_switch_ftrace_off || skip no-ftrace-switch
	defer write_to "$FTRACE_SWITCH" 1
}

test_a_glob_leaves_out_static_call_trampolines() {
	needs kprobe
	record -e 'kprobe:*sched_switch*' --off-cpu --weight count -- sleep 0.1
	kernel_has_symbol __SCT__tp_func_sched_switch || return 0
	try_record -e kprobe:__SCT__tp_func_sched_switch --off-cpu -- true
	expect_status 1
	expect_says 'it is unsafe'
}

# On arm64, and on x86_64 before Linux 5.18, each kretprobe's return goes through these.
test_a_glob_leaves_out_the_code_that_handles_returns() {
	needs kretprobe
	record -e "kretprobe:/^(kprobe_busy_.*|arch_kretprobe_.*|$GETPPID)\$/" -- "${CALLS[@]}"
	expect_samples -k 'counted;getppid' -eq 25
}

test_probe_check_reports_what_is_unsafe_to_try() {
	needs kprobe
	run kstrobe probe-check --entry kprobe_busy_begin -- true
	expect_status 4
	expect_prints '\+0x0 [^\n]* refused [^\n]* unsafe  EDEADLK: not tried'
}

# The first probe's handler reads the clock, and a probe there would be stepped. SysRq sends NMIs,
# which call vsnprintf() to print a backtrace. A lower default level keeps that off the console.
test_nmis_interrupt_probes_that_are_hit_inside_handlers() {
	local console_level

	needs kprobe
	on_x86 || skip no-nmi
	[[ -w /proc/sysrq-trigger ]] || skip no-sysrq
	set_until_end /proc/sys/debug/kprobes-optimization 0
	read -r console_level _ <<<"$(</proc/sys/kernel/printk)"
	set_until_end /proc/sys/kernel/printk "$console_level 7"
	record -e "kprobe:/^($GETPPID|ktime_get_mono_fast_ns|vsnprintf)\$/" -- "$HELPERS/backtraces.sh"
	expect_samples -k 'sys_getppid_\[k\]$' -gt 0
}

test_mappings_are_followed_while_ftrace_is_off() {
	switch_ftrace_off
	record -- "$W/process" swapping "$W/libone.so" "$W/libtwo.so"
	expect_callers "${MAIN}swapping;long_turn;plugin_run;" hot_one
	expect_callers "${MAIN}swapping;short_turn;plugin_run;" hot_two
	expect_no_warning
	write_to "$FTRACE_SWITCH" 1
	record -e "kprobe:$GETPPID" -- "${CALLS[@]}"
}

test_while_ftrace_is_off_a_kprobe_fires_and_a_kretprobe_is_refused() {
	switch_ftrace_off
	record -e "kprobe:$GETPPID" -- "${CALLS[@]}"
	expect_samples -k "${MAIN}counted;getppid;.*sys_getppid_\\[k\\]\$" -eq 25

	try_record -e "kretprobe:$GETPPID" -- "${CALLS[@]}"
	expect_status 1
	expect_says 'needs ftrace, which is off; set kernel.ftrace_enabled to 1'
	expect_says ESHUTDOWN

	write_to "$FTRACE_SWITCH" 1
	record -e "kretprobe:$GETPPID" -- "${CALLS[@]}"
	expect_samples -k getppid -eq 25
}

test_ftrace_stays_on_only_while_it_carries_a_probe() {
	switch_ftrace_off
	write_to "$FTRACE_SWITCH" 1
	record -- sh -c "echo 0 >$FTRACE_SWITCH"
	write_to "$FTRACE_SWITCH" 1
	! kernel_is_before 5.5 || return 0

	record -e "kretprobe:$GETPPID" -- sh -c "echo 0 >$FTRACE_SWITCH; ${CALLS[*]}"
	expect_samples -k 'counted;getppid' -eq 25
	expect can_switch_ftrace_off
}

# The second recorder's hook on this function has a post-handler, and the first one's probe has none.
test_a_recording_starts_beside_a_probe_on_the_function_that_it_hooks() {
	needs kprobe
	try_record -e kprobe:perf_event_mmap -- kstrobe record -o inner.folded -- true
	if on_x86 && file_matches messages 'it is unsafe'; then
		skip untraceable-perf
	fi
	expect_status 0
	expect_samples -k '^true;.*perf_event_mmap_\[k\]$' -gt 0
	expect_file_lacks /sys/kernel/debug/kprobes/list perf_event_mmap
}

run_tests
