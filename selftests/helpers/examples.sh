#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Tests that end in each possible way, for host/harness.sh to judge the harness by.
. "${0%/*}/../lib/recording.sh"

test_passes() {
	succeed printf 'one\ntwo\n'
	expect_prints '^one\n[^\n]+\n$'
	await test -s output
}

long_test_takes_long() {
	expect true
}

test_skips() {
	skip no-luck
}

test_fails_twice() {
	expect_equal 1 2
	expect_match a b
}

test_fails_and_skips() {
	expect false
	skip no-luck
}

test_fails_in_a_pipeline() {
	expect_not true | cat
}

test_has_a_failing_command() {
	false
	true
}

test_has_a_misspelt_command() {
	expect_not no_such_command
}

test_has_an_unset_variable() {
	echo "$NO_SUCH_VARIABLE"
}

test_has_a_bad_pattern() {
	expect_file_lacks /dev/null '('
}

test_waits_in_vain() {
	PATIENCE=1 await false
}

test_waits_for_the_dead() {
	true &
	wait $!
	await_from $! false
}

trace() {
	echo "$*" >>"$TRACE"
}

test_hangs() {
	sleep 9999 &
	trace $! "$PWD"
	defer trace first
	defer trace second
	wait
}

write_stacks() {
	cat >out.folded <<-'EOF'
		t;a;b;hot 20
		t;[cut: kernel stack];a;b;hot;irq_[k] 10
		t;a;cold 5
	EOF
}

test_has_the_right_stacks() {
	write_stacks
	expect_callers '^t;a;b;' hot
	expect_samples ';hot$' -eq 30
	expect_samples -k ';hot$' -eq 20
}

test_has_a_missing_caller() {
	write_stacks
	echo 't;a;hot 1' >>out.folded
	expect_callers '^t;a;b;' hot
}

test_has_too_few_samples() {
	write_stacks
	expect_callers '^t;a;' cold
}

test_has_no_stacks() {
	expect_samples hot -eq 0
}

run_tests
