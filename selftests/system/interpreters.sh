#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# CPython and V8 at once, for $STRESS_SECONDS. The rig fails the run if the kernel complains.
. "${0%/*}/../lib/recording.sh"

# repeat COMMAND...: runs it at least once, and until the file "calm" appears.
repeat() {
	while "$@" >/dev/null 2>&1 || true; [[ ! -e calm ]]; do :; done
}

run_python() {
	local part

	for part in churn crowd deep; do
		timeout -s KILL $((5 + RANDOM % 10)) python3 -S "$W/calls.py" $part
	done
}

run_node() {
	timeout -s KILL $((40 + RANDOM % 20)) node --expose-gc "$W/calls.js" churn
}

# Each such session loads both layouts, and is killed while its samples use them.
disturb() {
	timeout -s KILL $((10 + RANDOM % 10)) kstrobe record -a -e cpu-clock,page-faults -F 5000 --cpu-share 10 \
		--max-depth $((8 + RANDOM % 200)) --no-inline -o /dev/null --format capture
}

long_test_interpreters_and_recorders_come_and_go() {
	local end=$((SECONDS + ${STRESS_SECONDS:-5})) parts=() part

	needs memory
	RANDOM=1
	start_sampling -a -F 199 --no-inline -o out.folded
	for part in run_python run_node disturb; do
		repeat $part &
		parts+=($!)
	done
	PATIENCE=$((end - SECONDS + PATIENCE)) await eval "((SECONDS >= $end))"
	: >calm
	wait "${parts[@]}"
	end_recorder
	expect_samples ' \(calls.py\)_\[j\]' -gt 0
	expect_samples ' \(calls.js\)_\[j\]' -gt 0
	expect_samples ';odd [^;]*;(.*;)?made_[0-9]*[02468] ' -eq 0
	expect_samples ';even [^;]*;(.*;)?made_[0-9]*[13579] ' -eq 0
}

run_tests
