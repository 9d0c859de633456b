#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Probes and tracepoints carry values, which filter, split and weigh their stacks.
# shellcheck disable=SC2016 # $arg1 and its like are for kstrobe
. "${0%/*}/../lib/recording.sh"

PLACE="uprobe:$W/fields:place"
NAME='name=+0(+8($arg1)):string'
TRACEFS=/sys/kernel/tracing

test_a_nested_string_splits_the_stacks() {
	needs uprobe
	record -e "$PLACE $NAME" --by name -- "$W/fields" orders
	expect_samples "${MAIN}place;\\[name=apple\\]\$" -eq 10
	expect_samples "${MAIN}place;\\[name=apricot\\]\$" -eq 10
	expect_samples "${MAIN}place;\\[name=banana\\]\$" -eq 10
	expect_samples "${MAIN}place;\\[name=\\(fault\\)\\]\$" -eq 1
}

test_a_filter_has_globs_and_signs() {
	needs uprobe
	record -e "$PLACE $NAME discount=\$arg2:s32 amount=+0(\$arg1):u64" \
		--filter 'name ~ "ap*" && discount < 0 || amount == 102' --weight amount -- "$W/fields" orders
	expect_samples 'place$' -eq $((101 + 103 + 107 + 109 + 113 + 115 + 119 + 121 + 125 + 127 + 102))
}

test_a_capture_keeps_the_values() {
	needs uprobe
	succeed kstrobe record -o a.kstrobe -e "uretprobe:$W/fields:place $NAME amount=+0(\$arg1):u64" -- "$W/fields" orders
	succeed kstrobe script a.kstrobe
	expect_file output 'retval=0x64[^\n]* name="apple" amount=100'
	expect_file output 'name=\(fault\) amount=\(fault\)'
	report a.kstrobe --by name --weight amount
	expect_samples '\[name=banana\]$' -eq 1155
	run kstrobe report a.kstrobe --by name -o b.kstrobe
	expect_status 2
	succeed kstrobe report a.kstrobe -o a.pb.gz
	expect zgrep -qa apricot a.pb.gz
}

test_a_string_stays_text() {
	local format

	needs uprobe
	succeed kstrobe record -o a.kstrobe -e "$PLACE $NAME" -- "$W/fields" text $'a;b\n\e[2J</script><b x="'
	report a.kstrobe --by name
	expect_samples "${MAIN}place;\\[name=a[^;]*\\]\$" -eq 1
	for format in txt script folded svg html; do
		succeed kstrobe report a.kstrobe --by name -o "a.$format"
		expect_file_lacks "a.$format" $'\e'
	done
	expect_file_lacks a.svg '<b x'
	expect_file_lacks a.html '<b x'
}

test_a_kprobe_reads_a_users_string() {
	local open=do_sys_openat2

	needs kprobe
	kernel_has_symbol $open || open=do_sys_open
	record -e "kprobe:$open"' path=+0($arg2):ustring' --filter 'path == "/dev/null"' --by path -- "$W/fields" writes
	expect_samples -k ";write_some;.*$open"'_\[k\];\[path=/dev/null\]$' -eq 1
	expect_samples . -eq 1
}

stop_tracing_writes() {
	echo 0 >"$TRACEFS/events/raw_syscalls/sys_exit/enable"
	echo 0 >"$TRACEFS/events/raw_syscalls/sys_exit/filter"
	: >"$TRACEFS/trace"
}

test_counts_equal_those_of_tracefs() {
	local filter='ret >= 210 && ret <= 212' result

	needs tracepoint
	defer stop_tracing_writes
	echo "$filter" >"$TRACEFS/events/raw_syscalls/sys_exit/filter"
	echo 1 >"$TRACEFS/events/raw_syscalls/sys_exit/enable"
	record -e raw_syscalls:sys_exit --filter "$filter" --by ret -- "$W/fields" writes
	for result in 210 211 212; do
		expect_samples -k "\\[ret=$result\\]\$" -eq 101
		expect_samples -k "\\[ret=$result\\]\$" -eq "$(grep -c " fields-.* = $result\$" "$TRACEFS/trace")"
	done
}

test_a_field_called_count_weighs_under_another_name() {
	needs syscall-events
	record -e 'syscalls:sys_enter_write bytes=$count' --by fd --weight bytes -- "$W/fields" writes
	expect_samples '\[fd=210\]$' -eq 15150
	expect_samples '\[fd=211\]$' -eq 14950
	record -e syscalls:sys_enter_write --weight count -- "$W/fields" writes
	expect_samples ';write_some;' -eq 300
}

test_usdt_has_its_arguments_and_semaphore() {
	needs uprobe semaphore
	succeed kstrobe list "usdt:$W/fields"
	expect_file output '/fields:shop:sold'
	record -e "usdt:$W/fields:shop:sold number=\$arg1 name=+0(\$arg2):string" --by number,name -- "$W/fields" usdt
	expect_samples "${MAIN}sell;\\[number=-1\\];\\[name=apricot\\]\$" -eq 10
	expect_samples "${MAIN}sell;\\[number=0\\];\\[name=apple\\]\$" -eq 10
}

test_mistakes_are_refused_before_the_command_runs() {
	needs tracepoint uprobe
	try_record -e sched:sched_switch --filter 'prev_pid > 1 && nope == 1' -- touch ran
	expect_says "column 17 .*no field 'nope'; the fields are prev_comm, prev_pid, prev_prio, prev_state, next_comm, next_pid, next_prio, comm, cpu"
	try_record -e "$PLACE name=+0(\$arg1:string" -- touch ran
	expect_says column
	try_record -e "$PLACE $NAME" --by nam -- touch ran
	expect_says "'nam'.* name"
	expect test ! -e ran
}

test_only_the_slow_calls_are_profiled() {
	needs uprobe off-cpu
	succeed kstrobe record -o a.kstrobe -e "uretprobe:$W/lookup:look_up key=\$arg1:u32" --filter 'duration > 190ms' \
		--off-cpu -- "$W/lookup"
	succeed kstrobe report a.kstrobe --slowest 9
	expect_file output 'Slowest calls\n(.* key=[0-9]*42\n){5}'
	report a.kstrobe --slow 190ms -e off-cpu
	expect_samples ';look_up;ask_origin;' -ge 1000000
	expect_samples ';await_request;' -eq 0
}

run_tests
