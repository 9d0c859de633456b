#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Every kind of event in a 32-bit program, and kstrobe as such a program itself.
. "${0%/*}/../lib/compat.sh"

GETPPID="${MAIN}system_calls;_*getppid(;__kernel_vsyscall)?\$"

test_a_counter() {
	record -e page-faults -c 1 -- "$W32/signals-gcc" first_instruction
	expect_callers "${MAIN}first_instruction;" faults_at_once
}

test_a_kprobe_and_a_kretprobe() {
	needs kprobe kretprobe
	WORK_MS=0 record -e kprobe:__task_pid_nr_ns -- "$W32/compat-gcc" system_calls
	expect_samples "$GETPPID" -eq 1000
	WORK_MS=0 record -e kretprobe:__task_pid_nr_ns --weight count -- "$W32/compat-gcc" system_calls
	expect_samples "$GETPPID" -eq 1000
}

test_a_tracepoint() {
	needs tracepoint
	WORK_MS=0 record -e tracepoint:raw_syscalls:sys_enter -- "$W32/compat-gcc" system_calls
	expect_samples "$GETPPID" -eq 1000
}

test_off_cpu_time() {
	needs off-cpu
	record -e off-cpu -- "${ROOTS[0]}/usr/bin/busybox" sleep 0.3
	expect_stacks 'nanosleep' "^$ANY${ANY}__libc_start_main;" 1000
}

test_uprobes_fire_on_i386_and_are_refused_on_arm() {
	needs uprobe
	if ! on_x86; then
		try_record -e "uprobe:$W32/compat-gcc:hot" -- touch ran
		expect_not test "$status" = 0 -o -e ran
		expect_says '32-bit ARM code, in which an arm64 kernel allows no uprobe'
		return
	fi
	export WORK_MS=0
	record -e uprobe:hot -- "$W32/compat-gcc" shapes
	expect_samples "${MAIN}shapes;choose;large;dynamic;aligned;floating;variadic;by_value;hot\$" -eq 3
	record -e uprobe:libc:getppid -- "$W32/compat-gcc" system_calls
	expect_samples "$GETPPID" -eq 1000
	record -e uretprobe:by_value --weight count -- "$W32/compat-gcc" shapes
	expect_samples "${MAIN}shapes;choose;large;dynamic;aligned;floating;variadic" -eq 3
}

test_probe_check_tells_what_the_kernel_does() {
	local probes=verified

	needs uprobe
	on_x86 || probes='skipped[^\n]*allows no uprobe in 32-bit code'
	succeed "$W32/kstrobe" probe-check --self-test
	expect_prints '32-bit/program[- 0]+verified'
	expect_prints "32-bit/uprobe[- 0-9]+$probes"
	expect_prints "32-bit/uretprobe[- 0-9]+$probes"
}

test_a_32_bit_command_records_both_kinds_of_program() {
	succeed "$W32/kstrobe" record -o out.kstrobe -- sh -c "$W32/compat-gcc clocks; $W32/chain; $W/chain"
	succeed "$W32/kstrobe" report -o ours.folded out.kstrobe
	report out.kstrobe
	expect cmp ours.folded out.folded
	expect_callers "$CHAIN" hot
	# The shell's first malloc() reads the clock too.
	expect_stacks '^compat-gcc;.*clock_gettime' "$MAIN" 1000
	succeed "$W32/kstrobe" doctor
}

test_a_32_bit_command_finds_pythons_frames() {
	succeed "$W32/kstrobe" record -o out.folded -- python3 "$W/mixed.py" 1s
	expect_samples '\(mixed.py\)_\[j\]' -ge 100
	expect_uncut 990
}

test_a_32_bit_harness() {
	succeed kstrobe table -o tables "$W32/harness" "$ROOT"/usr/lib/*/{ld-linux*,libc.so.6,libgcc_s.so.1}
	! on_x86 || succeed "$W32/kstrobe" table -o tables '[vdso]'
	succeed "$W32/harness" tables
	expect_prints 'the stack is exact'
}

run_tests
