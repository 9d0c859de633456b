#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The machine gets on with its work under probes on hot paths, and on what the module itself calls.
. "${0%/*}/../lib/recording.sh"

# Whichever of these the kernel has. The module's own handlers call the last few.
HOT='kmem_cache_alloc|__kmalloc|kfree|handle_mm_fault|_raw_spin_(un)?lock(_irqsave|_irq)?'
HOT+='|irq_work_(queue|run|run_list|single)|arch_irq_work_raise|try_to_wake_up|llist_add_batch'
HOT+='|ktime_get_mono_fast_ns|unwind_next_frame|stack_trace_save|copy_from_kernel_nofault'
HOT+='|fixup_exception|search_exception_tables|__kernel_text_address|pid_nr_ns'

# Each program is the command, whose table is loaded first: at this rate, a late one takes long.
record_under_load() {
	record --weight count -e cpu-clock "$@"
	expect_samples -k kstrobe_hook_ -eq 0
	expect_not grep -sv DISABLED /sys/kernel/debug/kprobes/list
}

expect_progress() {
	local options=(-a "$@")

	# KASAN unwinds the stack at each allocation, so each of the recorder's own system calls makes
	# more hits than it can read. There, the whole machine is probed only for a moment.
	if kernel_has_kasan; then
		record_under_load "${options[@]}" -- true
		options=(--ring-size 32M "$@")
	fi
	WORK_MS=500 record_under_load "${options[@]}" -- "$W/chain"
	expect_callers "${TO_MAIN}a;b;" hot
	WORK_MS=100 record_under_load "${options[@]}" -- "$W/library" faults
	expect_samples -k "^library;\\[k[a-z]*probe:handle_mm_fault\\];${TO_MAIN}faults;" -gt 0
}

test_kprobes_and_tracepoints() {
	needs kprobe
	expect_progress -e "kprobe:/^($HOT)\$/" -e sched:sched_switch -e 'kmem:k*alloc'
}

long_test_kretprobes_and_off_cpu_time() {
	needs kretprobe
	expect_progress -e "kretprobe:/^($HOT)\$/" --off-cpu
}

# With a PMU, and on some arm64 kernels, these samples are NMIs.
long_test_a_hardware_counter_interrupts_probes() {
	needs kprobe cycles
	expect_progress -e cycles -e "kprobe:/^($HOT)\$/"
}

run_tests
