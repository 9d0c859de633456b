#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# JavaScript's frames, among the native ones, from a Node.js that has no flag for them.
. "${0%/*}/../lib/recording.sh"

NODE=${KSTROBE_NODE:-node}
OWN=' \(calls.js\)_\[j\]'

test_the_frames_are_the_engines_own_account() {
	needs kprobe memory
	record -e "kprobe:${SYS}getppid" -- "$NODE" "$W/calls.js" accounts
	expect_equal "$(sort -u output)" \
		"$(while read -r stack; do grep -o '[^;]* (calls.js)_\[j\]' <<<"$stack" | paste -s -d ';'; done <out.folded | sort -u)"
	expect_equal 6 "$(sort -u output | wc -l)"
}

long_test_each_tier_is_named_on_both_sides_of_a_callback() {
	local tier

	needs memory
	for tier in --jitless '--always-sparkplug --no-opt' --no-turbo-inlining; do
		# shellcheck disable=SC2086 # a tier may have two flags
		record -- "$NODE" $tier "$W/calls.js" chain
		expect_stacks ";hot$OWN" "$START${SOME}chain$OWN;${SOME}[^;]*JsonParse[^;]*;${SOME}middle$OWN;hot$OWN" 995
		expect_no_warning
	done
}

long_test_a_function_is_not_named_after_one_that_had_its_address() {
	needs memory
	record -- "$NODE" --expose-gc "$W/calls.js" churn
	expect_stacks ";odd$OWN;made_" ';made_...[13579] \(1.js\)' 1000
	expect_stacks ";even$OWN;made_" ';made_...[02468] \(0.js\)' 1000
}

run_tests
