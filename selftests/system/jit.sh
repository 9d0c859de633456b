#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Code that a JIT made, other than a JVM: its frames, and their names from a perf map or a jitdump file.
. "${0%/*}/../lib/recording.sh"

UNKNOWN='\[unknown\]'
HINT='have its JIT write a perf map or a jitdump file'
# As $WORK_MS, for workloads/generated.c. Each of its leaves gets a ninth of the time.
TOY_MS=1000

# record_contained UID MODE [MAP]: the JIT is PID 1, with a /tmp of its own.
record_contained() {
	needs namespaces
	record -- unshare -mpf --mount-proc "$HELPERS/contained-jit.sh" "$@"
}

test_a_leaf_with_no_frame_has_its_caller() {
	needs map-hooks
	record -- "$W/jit" bare
	expect_callers "${MAIN}bare;" "$UNKNOWN"
}

# in_toy FUNCTION...: prints the pattern for these frames of workloads/generated.c.
in_toy() {
	printf '%s_\\[j\\];' "$@"
}

# expect_toy_stacks MEMORY: only the leaf's stacks under opaque() and aside() may be cut, and none is wrong.
expect_toy_stacks() {
	local outer

	outer="${MAIN}enter;$(in_toy outer)"
	WORK_MS=$TOY_MS record -- sh -c "$W/generated $1 map && rm /tmp/perf-*.map"
	expect_callers "$outer$(in_toy middle inner)" native
	expect_stacks "$UNCUT.*;leaf_\\[j\\]\$" "$outer($(in_toy middle inner)|$(in_toy aside))?leaf_\\[j\\]\$" 1000
	expect_stacks ';inner_\[j\];leaf_\[j\]$' "$outer" 1000
	expect_stacks ';opaque_\[j\];leaf_\[j\]$' "$(cut_by 'anonymous code')" 1000
}

test_functions_with_no_frame_record_hide_no_caller() {
	needs map-hooks
	expect_toy_stacks private
}

test_they_hide_none_without_a_map_either() {
	needs map-hooks
	record -- "$W/generated" private none
	expect_callers "${MAIN}enter;($UNKNOWN;){3}" native
}

test_code_in_a_memfd_or_in_shared_memory() {
	needs map-hooks
	expect_toy_stacks memfd
	expect_toy_stacks shared
}

test_code_in_huge_pages() {
	needs map-hooks
	[[ -e /proc/sys/vm/nr_hugepages && $(getconf PAGESIZE) == 4096 ]] || skip no-huge-pages
	set_until_end /proc/sys/vm/nr_hugepages 1
	expect_toy_stacks huge
}

test_a_jitdump_file_gives_names_lines_and_unwind_data() {
	needs map-hooks
	WORK_MS=$TOY_MS record --lines -- "$W/generated" memfd dump
	expect_stacks ';opaque.*;leaf' "${MAIN}enter;$(in_toy 'outer \(toy.js:1\)' 'opaque \(toy.js:41\)')leaf \\(toy.js:3[01]\\)" 1000
	expect_samples never -eq 0
	expect_file_lacks messages "$HINT"
}

test_a_jitdump_file_that_is_written_at_the_end() {
	needs map-hooks
	WORK_MS=$TOY_MS succeed kstrobe record -o late.kstrobe -- "$W/generated" private late-dump
	report --lines late.kstrobe
	expect_callers "${MAIN}enter;$(in_toy 'outer \(toy.js:1\)' 'middle \(toy.js:11\)' 'inner \(toy.js:21\)')" native
	expect_samples "never|$UNKNOWN;native" -eq 0
}

test_code_that_is_rewritten_has_the_frames_that_it_had_when_sampled() {
	local leaf='leaf_\[j\]$' outer

	needs map-hooks
	outer="${MAIN}take_turns;$(in_toy outer middle)"
	record -- "$W/generated" private dump 30000 25
	expect_stacks "$UNCUT.*;other_inner_\\[j\\];$leaf" "$outer$(in_toy other_inner)$leaf" 1000
	expect_stacks "$UNCUT.*;inner_\\[j\\];$leaf" "$outer$(in_toy inner)$leaf" 1000
	expect_stacks "$UNCUT.*;native\$" "$outer$(in_toy inner)native\$" 1000
	# A sample is cut only if it is read after a change, and before the record of that.
	expect_stacks ';native$' "$UNCUT" 950

	# With no times to go by, a sample that was taken just before a change is cut.
	record -- "$W/generated" private none 30000 25
	expect_stacks "$UNCUT.*;native\$" "${MAIN}take_turns;($UNKNOWN;){3}native\$" 1000
}

test_code_that_a_program_has_copied_over_itself_keeps_its_names() {
	local program

	needs map-hooks
	for program in "$W"/remapped*; do
		WORK_MS=1000 record -- "$program"
		expect_callers "$CHAIN" hot
		expect_file_lacks messages "$HINT"
	done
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
	# For a few milliseconds after the second entry, the map does not tell which holds.
	expect_callers "${MAIN}listed;(second_\\[j\\]|$UNKNOWN);" hot
	expect_stacks ';hot$' ';second_' 900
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

long_test_node_without_a_map_is_whole_and_gets_advice() {
	record --no-scripts -- node "$W/chain.js"
	expect_says "$HINT"
	expect_uncut 980
}

run_tests
