#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The harnesses and the runner fail what they should fail.
. "${0%/*}/../lib/tap.sh"

# Runs one test of helpers/examples.sh.
run_example() {
	KSTROBE_TEST=$1 TRACE=$PWD/trace run "$HELPERS/examples.sh"
}

# expect_failure EXAMPLE PATTERN
expect_failure() {
	run_example "$1"
	expect_status 1
	expect_prints "$2.*\\nnot ok 1 $1\\n\$"
}

test_a_test_passes_or_skips() {
	run_example passes
	expect_status 0
	expect_prints '^TAP version 13\n1\.\.1\nok 1 passes # [0-9.]+ s\n$'
	run_example skips
	expect_status 0
	expect_prints '\nok 1 skips # SKIP no-luck\n$'
}

test_each_way_to_fail_is_reported_with_its_line() {
	expect_failure fails_twice "examples.sh:[0-9]+: expected '1', but got '2'.*/b/ does not match: a"
	expect_failure fails_and_skips 'this failed: false'
	expect_failure fails_in_a_pipeline 'this succeeded: true'
	expect_failure has_a_failing_command 'examples.sh:[0-9]+: status 1 from: false'
	expect_failure has_a_misspelt_command 'there is no command no_such_command'
	expect_failure has_an_unset_variable 'it ended with status'
	expect_failure has_a_bad_pattern 'is no valid pattern'
	expect_failure waits_in_vain 'waited for 1 s in vain: false'
	expect_failure waits_for_the_dead 'process [0-9]+ ended before: false'
}

test_a_test_that_hangs_is_ended_and_cleaned_up_after() {
	local sleeper directory

	TIME_LIMIT=2 expect_failure hangs 'has run for 2 s.*sleep 9999'
	read -r sleeper directory <trace
	expect_file trace '\nsecond\nfirst\n$'
	expect_not file_matches "/proc/$sleeper/status" sleeping
	expect test ! -e "${directory%/*}"
}

test_stacks_are_checked_for_order_and_number() {
	run_example has_the_right_stacks
	expect_status 0
	expect_failure has_a_missing_caller '31 samples match /;hot\$/, and 1 of them not'
	expect_failure has_too_few_samples '5 samples match /;cold\$/'
	expect_failure has_no_stacks 'cannot count the samples'
}

test_the_quick_tier_leaves_out_long_tests() {
	KSTROBE_TEST='' KSTROBE_QUICK=1 TIME_LIMIT=1 TRACE=$PWD/trace run "$HELPERS/examples.sh"
	expect_prints '\nok 1 passes '
	expect_file_lacks output takes_long
	KSTROBE_QUICK=1 run_example takes_long
	expect_prints '\nok 1 takes_long '
}

# judge KERNEL RESULT: runs the runner on a program that only prints that result.
judge() {
	mkdir -p fake
	cp "$TESTS"/{run_kselftest.sh,expected-skips} .
	printf '#!/bin/sh\necho 1..1; echo "%s"\n' "$2" >fake/test
	chmod +x fake/test
	KSTROBE_KERNEL=$1 run ./run_kselftest.sh fake
}

test_only_a_listed_skip_passes() {
	judge 6.1-x86_64 'ok 1 # SKIP no-pmu'
	expect_status 0
	judge 6.1-arm64 'ok 1 # SKIP no-pmu'
	expect_status 1
	judge host 'not ok 1'
	expect_status 1
	judge host 'a crash'
	expect_status 1
}

test_a_chosen_test_must_exist() {
	KSTROBE_TEST=only_a_listed_skip_passes succeed "$TESTS/run_kselftest.sh" host/harness host/prepared
	expect_prints '\nhost/harness: # took [0-9]+ s\n1 passed, 0 failed'
	KSTROBE_TEST=nothing run "$TESTS/run_kselftest.sh" host/harness host/prepared
	expect_status 1
	expect_prints 'no test is named nothing\n0 passed, 1 failed'
}

test_a_brief_pause_leaves_the_signal_mask_alone() {
	local round shell=$BASHPID before after

	read_file before "/proc/$shell/status"
	for ((round = 0; round < 200; round++)); do
		pause 0.000001
	done
	read_file after "/proc/$shell/status"
	before=${before#*SigBlk:} after=${after#*SigBlk:}
	expect_equal "${before%%SigIgn*}" "${after%%SigIgn*}"
}

run_tests
