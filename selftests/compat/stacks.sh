#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Whole, named stacks in i386 and 32-bit ARM programs, from every compiler and through the kernel's own code.
. "${0%/*}/../lib/compat.sh"

# From raise() down to the system call, then the trampoline
SIGNAL="(raise|gsignal);($ANY){1,5}"
SHAPES="${MAIN}shapes;choose;large;dynamic;aligned;floating;variadic;by_value;"

test_32_bit_and_64_bit_programs_share_a_recording() {
	record -- sh -c "$W32/library across; $W/chain"
	expect_stacks '^library;.*;hot$' "${MAIN}across;plugin_call;hot\$" 1000
	expect_stacks '^chain;.*;hot$' "${CHAIN}hot\$" 1000
	expect_no_warning
}

test_every_compiler_and_instruction_set() {
	local program

	for program in "$W32"/compat-*; do
		record --no-inline -- "$program" shapes
		expect_callers "$SHAPES" hot
		record --no-inline -- "$program" dispatch
		expect_callers "${MAIN}dispatch;interpret;" hot
	done
}

test_a_process_that_is_running_already() {
	WORK_MS=$ENDLESS "$W32/chain" &
	await_from $! has_worked $! 10
	record -p $! -d 0.5
	expect_callers "$CHAIN" hot
}

test_an_exec_from_one_word_size_to_the_other() {
	record -- "$W32/chain" "$W/chain" "$W32/chain"
	expect_callers "$CHAIN" hot
}

test_signal_handlers() {
	export WORK_MS=800
	record -- "$W32/signals-gcc" other_stack
	expect_callers "${MAIN}other_stack;${SIGNAL}handler;" hot
	record -- "$W32/signals-small" nested
	expect_callers "${MAIN}nested;${SIGNAL}outer_handler;${SIGNAL}handler;" hot
	record -- "$W32/signals-clang" first_instruction
	expect_callers "${MAIN}first_instruction;faults_at_once;${ANY}handler;" hot
	# A static program reaches its handler before the vDSO can have a table, and only the module can check a bad call.
	WORK_MS=$ENDLESS "$W32/signals-static" bad_calls &
	await_from $! has_worked $! 10
	record -p $! -d 0.8
	expect_callers "${MAIN}bad_calls;call_through;$ANY${ANY}crash_handler;" hot
}

test_the_kernels_own_trampolines() {
	local mode

	for mode in bare_signal bare_siginfo; do
		record -- "$W32/compat-gcc" "$mode"
		expect_callers "$MAIN$mode;${SIGNAL}handler;" hot
	done
}

test_the_kernel_enters_and_leaves_a_handler() {
	WORK_MS=2000 record -F 3001 -- "$W32/signals-gcc" brief
	expect_stacks "$UNCUT.*;brief;" "${MAIN}brief;" 1000
	expect_samples -k "$(cut_by 'bad frame').*" -eq 0
	expect_uncut 990
}

test_the_vdso_and_system_calls() {
	WORK_MS=600 record -- "$W32/compat-gcc" clocks
	expect_stacks 'clock_gettime' "${MAIN}clocks(;|\$)" 1000
	WORK_MS=600 record -- "$W32/compat-small" system_calls
	expect_stacks 'getppid' "${MAIN}system_calls;_*getppid" 1000
}

test_the_kuser_helpers() {
	! on_x86 || skip no-kuser
	record -- "$W32/compat-gcc" kuser
	expect_callers "${MAIN}kuser;" __kuser_cmpxchg
}

test_threads_callbacks_and_libraries() {
	record -- "$W32/library" threads
	expect_callers "${THREAD}worker;" hot
	record -- "$W32/library" sorting
	expect_callers "${MAIN}sorting;[^;]*qsort[^;]*;${SOME}compare;" hot
	record -- "$W32/library" across
	expect_callers "${MAIN}across;plugin_call;" hot
}

test_inlined_frames_and_source_lines() {
	record --lines -- "$W32/chain-g"
	expect_stacks ';hot ' ';main \(chain.c:23\);a \(chain.c:18\);b \(chain.c:17\);hot \(chain.c:16\)' 1000
}

test_names_come_later_from_a_sysroot() {
	cp "$W32/chain-g-stripped" program
	succeed kstrobe record -o out.kstrobe -- ./program
	install -D "$W32/chain-g" "sysroot$PWD/program"
	report --symfs sysroot out.kstrobe
	expect_callers "${CHAIN}hot;" 'spin_\[i\]'
}

run_tests
