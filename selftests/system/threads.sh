#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Who woke a thread, where every thread is now, and targets by name and by family.
. "${0%/*}/../lib/recording.sh"

test_a_wait_for_a_mutex_shows_its_holder() {
	needs off-cpu
	record --off-cpu --wakers -- "$W/server" 40
	expect_stacks -k ';pthread_mutex_lock;.*\[sleeping\]' '\[woken by worker\];(.*;)?log_request;' 950
	expect_stacks -k ';flush_log;.*\[sleeping\]' '\[woken by [^;]*timer' 950
}

test_a_waker_may_be_outside_the_target() {
	needs off-cpu
	mkfifo pipe
	start_recorder -o out.folded --off-cpu --wakers -- sh -c 'echo $$ >reader; exec head -c 1 <>pipe'
	await_from "$recorder" test -s reader
	await runs_program "$(<reader)" head
	await is_asleep "$(<reader)"
	dd if=/dev/zero of=pipe bs=1 count=1 status=none
	await_recorder
	expect_samples -k '^head;.*pipe_read_.*\[woken by dd\];.*__libc_start_main' -gt 0
	expect_samples '^dd;' -eq 0
}

test_the_report_lists_blocking_calls() {
	needs off-cpu
	succeed kstrobe record --off-cpu -o a.txt -- "$W/server" 40
	expect_file a.txt 'Off the CPU in this call\n([^\n]*\n){0,2}[^\n]*flush_log > usleep'
}

all_five_wait() {
	(($(cat /proc/"$1"/task/*/stat | grep -c ') S ') == 5))
}

test_equal_stacks_are_grouped() {
	needs off-cpu
	start_workload bank
	await_from "$pid" all_five_wait "$pid"
	succeed kstrobe stacks "$pid"
	expect_file output '^3 threads sleeping \(S\): teller [^\n]*\n( [^\n]*\n)* +read_accounts\n +show_balance\n'
	expect_file output '\n1 thread sleeping \(S\): bank [^\n]*\n( [^\n]*\n)* +append_to_journal\n +transfer\n +main\n'
	expect_file output '\n1 thread sleeping \(S\): auditor [^\n]*\n( [^\n]*\n)* +read_accounts\n +audit\n'
	succeed kstrobe stacks
	expect_file output ' kthreadd 2/2'
	expect_file output ' +append_to_journal\n +transfer\n'
	kill "$pid"
}

test_stacks_has_python_frames() {
	needs off-cpu
	python3 -c $'import time\ndef doze():\n open("dozing", "w")\n time.sleep(999)\ndoze()' &
	pid=$!
	await_from "$pid" test -e dozing
	await_from "$pid" is_asleep "$pid"
	succeed kstrobe stacks "$pid"
	expect_file output 'doze[^\n]*\n.*<module>'
	kill "$pid"
}

test_targets_by_name_and_with_children() {
	local parent

	needs off-cpu
	sh -c '"$0" & echo $! >child; wait' "$W/bank" &
	parent=$!
	await_from "$parent" test -s child
	await all_five_wait "$(<child)"
	succeed kstrobe stacks --children "$parent"
	expect_file output ': teller .*: sh '
	succeed kstrobe stacks --name bank
	expect_file output ': teller '
	expect_file_lacks output ': sh '
	record --off-cpu --name bank -d 100ms
	expect_samples '^auditor;.*;audit;read_accounts;' -gt 0
	kill "$(<child)"
}

test_a_long_name_is_compared_whole() {
	needs off-cpu
	cp "$W/bank" a-bank-with-a-long-name
	./a-bank-with-a-long-name &
	pid=$!
	await_from "$pid" all_five_wait "$pid"
	succeed kstrobe stacks --name a-bank-with-a-long-name
	run kstrobe stacks --name a-bank-with-a-long-queue
	expect test "$status" != 0
	kill "$pid"
}

run_tests
