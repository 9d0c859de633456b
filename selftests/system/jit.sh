#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Code that a JIT made, other than a JVM: its frames, and their names from /tmp/perf-PID.map.
. "${0%/*}/../lib/recording.sh"

UNKNOWN='\[unknown\]'
HINT='start Node.js with --perf-basic-prof'

# record_contained UID MODE [MAP]: the JIT is PID 1, with a /tmp of its own.
record_contained() {
	needs namespaces
	record -- unshare -mpf --mount-proc "$HELPERS/contained-jit.sh" "$@"
}

# Each sample either has its true caller, or is marked.
test_a_leaf_with_no_frame_never_hides_its_caller() {
	needs map-hooks
	record -- "$W/jit" bare
	expect_callers "(${MAIN}bare;|$(cut_by 'anonymous code')$SOME)" "$UNKNOWN"
}

test_code_with_no_names_is_crossed_and_the_summary_has_the_cure() {
	needs map-hooks
	record -- "$W/jit" unlisted
	expect_callers "${MAIN}unlisted;$UNKNOWN;" hot
	expect_says "$HINT"
}

# Code that is also writable does not count in exec_vm, so only the hooks announce it.
expect_found_without_hooks() {
	[[ ! -e $KPROBES_SWITCH ]] || switch_kprobes_off
	record -- "$W/jit" "$1"
	expect_says 'kprobes are off or missing'
	expect_stacks ';hot$' "$MAIN$1;$UNKNOWN;hot\$" 800
}

test_without_hooks_code_that_grows_into_its_reserve_is_known() {
	expect_found_without_hooks growing
}

test_without_hooks_a_caller_in_new_code_brings_a_scan() {
	expect_found_without_hooks scattered
}

test_an_address_has_the_name_that_it_had_when_sampled() {
	record_contained 65534 listed
	expect_callers "${MAIN}listed;first one_\\[j\\];" warm
	expect_callers "${MAIN}listed;second_\\[j\\];" hot
	expect_file_lacks messages "$HINT"
}

test_a_map_that_is_written_at_the_end() {
	# The recorder has to open the process's /tmp while that exists.
	! kernel_has_kasan || export WORK_MS=3000
	record_contained 0 listed_late
	expect_callers "${MAIN}listed_late;late_\\[j\\];" hot
}

test_a_process_that_ends_before_its_samples_are_read() {
	needs map-hooks
	record -- sh -c "$W/jit unwatched \$PPID & wait; kill -CONT \$PPID; echo \$!"
	rm "/tmp/perf-$(<output).map"
	expect_callers "${MAIN}unwatched;brief_\\[j\\];" hot
}

# expect_refused MODE MAP REASON
expect_refused() {
	record_contained 65534 "$1" "$2"
	expect_callers "$MAIN$ANY$UNKNOWN;" hot
	expect_says "/tmp/perf-1.map $3, so its names are not used"
}

test_a_map_that_is_not_the_processs_own() {
	expect_refused listed_late foreign 'belongs to another user'
	expect_refused listed_late link 'is not a regular file'
	expect_refused unlisted stale 'is older than the process'
}

long_test_node() {
	local in_script=' [^;]*chain.js[^;]*_\[j\]'

	record -- node --perf-basic-prof --no-turbo-inlining --interpreted-frames-native-stack "$W/chain.js"
	expect_stacks ";[^;]*hot$in_script\$" \
		"$START${SOME}node::Start;${SOME}[^;]*outer$in_script;[^;]*middle$in_script;[^;]*hot$in_script\$" 950
	expect_file_lacks messages "$HINT"
}

long_test_node_without_a_map_gets_advice_that_fits() {
	record -- node "$W/chain.js"
	expect_says "$HINT"
	expect_says 'cut \(frame pointers\)[^\n]* wrote no /tmp/perf-PID.map'
	expect_file_lacks messages 'unwind fp'
}

run_tests
