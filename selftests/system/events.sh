#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What each event's samples stand for, and what the summary says of them.
. "${0%/*}/../lib/recording.sh"

long_test_each_event_may_have_its_own_rate() {
	local faults

	WORK_MS=1000 succeed kstrobe record -e page-faults/period=10/u,cpu-clock/freq=100/ -F 2000 -- \
		sh -c "$W/counted faults; $W/chain"
	report -e page-faults
	faults=$(samples ';often;')
	expect_between 39901 "$faults" 40099
	report -e page-faults --weight count
	expect_samples ';often;' -eq $((faults / 10))
	report -e cpu-clock
	expect_between 1 "$(samples ';hot$')" 199

	try_record -e page-faults/period=0/ -- true
	expect_says 'a period or a frequency is a whole number above 0'
	try_record -e cpu/event=0x3c/ -- true
	expect_says 'only period=N or freq=HZ may stand between slashes'
}

test_a_probe_with_a_period_stands_for_every_hit() {
	needs uprobe
	succeed taskset -c 0 kstrobe record -e uprobe:own,uretprobe:own -c 10 -- "$W/probed" counted 300
	report -e uprobe:own
	expect_samples ';own$' -eq 300
	report -e uretprobe:own
	expect_samples ';own$' -eq 300
	report -e uretprobe:own --weight count
	expect_samples ';own$' -eq 30
	succeed kstrobe script
	expect_equal 60 "$(grep -cE ': +10 u(ret)?probe:own' output)"
}

test_folded_stacks_of_unlike_units_are_refused_before_the_command_runs() {
	try_record -e cpu-clock,page-faults -- touch ran
	expect_status 2
	expect_says 'would add up cpu-clock \(samples\) and page-faults \(events\)'
	expect test ! -e ran
}

test_an_event_that_never_fired_is_named() {
	record -e cpu-clock,emulation-faults --weight count -- "$W/chain"
	expect_says '\nkstrobe: +emulation-faults never fired\n'
	expect_file_lacks messages 'cpu-clock never'
}

test_a_glob_sees_both_fsync_and_fdatasync() {
	needs kprobe
	: >file
	record -e 'kprobe:*sys_f*sync' -- sh -c 'sync file; sync -d file'
	expect_samples -k "${ANY_SYSCALL}fsync_\\[k\\]\$" -eq 1
	expect_samples -k "${ANY_SYSCALL}fdatasync_\\[k\\]\$" -eq 1
}

test_a_probe_has_only_the_arguments_that_are_in_registers() {
	local last=8

	needs kprobe
	! on_x86 || last=6
	succeed kstrobe record -e kprobe:vfs_read -- cat /dev/null
	succeed kstrobe script
	expect_prints " arg$last=0x[0-9a-f]+\\n"
}

test_a_recorder_in_a_time_namespace_tells_the_time() {
	[[ -e /proc/self/ns/time ]] || skip no-time-namespaces
	succeed unshare -fT --monotonic 86400 kstrobe record -- "$W/chain"
	expect_says ' samples in [0-9]{1,2}\.[0-9]+ s'
	succeed kstrobe report
	expect_prints '\n[0-9]{1,2}\.[0-9]+ s from '
	report --time -60s
	expect_callers "$CHAIN" hot
}

# One thread's munmap sends the other an interrupt, which finds it in user code.
test_a_probe_in_the_handler_of_an_ipi_has_the_user_stack() {
	needs kprobe
	on_x86 || skip no-flush-ipi
	record -e 'kprobe:flush_tlb_func*' -- "$W/process" flushing
	expect_stacks -k 'flush_smp_call_function_queue|call_function.*interrupt' "^$ANY(\\[kprobe:$ANY)?[^[]" 1000
	expect_samples ';worker;hot$' -gt 20
}

# The routine that clears user memory has no frame. Under two interrupts, the stack may be marked.
test_a_kernel_routine_that_was_interrupted_keeps_its_caller() {
	local clearing='(__arch_clear_user|rep_stos_alternative|__clear_user|clear_user_[a-z_]+)_\[k\];'
	local whole=";(read_zero|iov_iter_zero|clear_user)_\\[k\\];$clearing"

	needs kprobe
	record -e kprobe:hrtimer_interrupt -d 3 -- dd if=/dev/zero of=/dev/null bs=1M
	# The exec of dd clears memory too, from other callers.
	expect_stacks -k "_read_\\[k\\];$SOME$clearing" "$whole|$(cut_by 'kernel stack')" 1000
	expect_samples -k "$whole" -gt 20
}

run_tests
