#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Programs do the same with a return probe on every function of libc, or of the Go runtime.
. "${0%/*}/../lib/returns.sh"

long_test_all_of_a_cxx_program_and_of_libc() {
	needs_cxx
	record_unharmed -e "uretprobe:$W/service:*" -e 'uretprobe:libc:*' -- "$W/service" everything
	expect_returns 60 'requests;serve;' Server::handle
	expect_samples ';yields;swapcontext$' -eq 20
	expect_samples ';resume_all;swapcontext$' -eq 24
	expect_says ', 0 lost\n'
}

long_test_all_of_a_go_program() {
	needs uprobe
	needs_workload growing-go no-go
	record_unharmed -e "uretprobe:$W/growing-go:*" -- "$W/growing-go"
	expect_returns 400 'main.main.func1;(main.descend;)*' main.descend
	expect_returns 20 'main.recovers;' main.fails
	expect_file_lacks messages ' of uretprobe:runtime.setg'
}

long_test_all_of_libc_under_real_programs() {
	needs uprobe
	needs_workload growing-go-lld no-go
	gcc -fPIC -xc -c -o f.o - <<<'int f(int x) { return x * 3; }'
	record_unharmed -e 'uretprobe:libc:*' -- bash "$HELPERS/programs.sh" f.o
	expect_samples '^ld.gold;.*;malloc$' -gt 100
}

run_tests
