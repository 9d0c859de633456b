#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Python's frames, among the native ones. oracle/python.c has them at arbitrary instructions.
. "${0%/*}/../lib/recording.sh"

CALLS=("${KSTROBE_PYTHON:-python3}" -S "$W/calls.py")
NATIVE='([^;]*([^]]|_\[i\]);)*'

# in_script FUNCTION...: prints the pattern for these frames of workloads/calls.py.
in_script() {
	printf '%s \\(calls.py\\)_\\[j\\];' "$@"
}

MODULE="^${ANY}_start;$NATIVE$(in_script '<module>')$NATIVE"
HOT='hot \(calls.py\)_\[j\]'
CHAINED="$MODULE$(in_script chain)$NATIVE$(in_script middle)[^;]*[^]];$NATIVE"

test_the_frames_and_lines_are_the_interpreters_own_account() {
	needs kprobe
	record --lines -e "kprobe:${SYS}getppid" -- "${CALLS[@]}" accounts
	expect_equal "$(sort -u output)" \
		"$(sed -E 's/ [0-9]+$/;/; s/[^;]*([^]]|_\[[ik]\]);//g; s/;$//' out.folded | sort -u)"
	expect_equal 9 "$(sort -u output | wc -l)"
}

test_they_take_the_place_of_the_loop_on_both_sides_of_a_callback() {
	needs map-hooks
	record -- "${CALLS[@]}" chain 0.5
	expect_callers "$CHAINED" "$HOT"
	expect_stacks ';' "$UNCUT" 995
	expect_samples ';_PyEval_EvalFrameDefault;.*_\[j\]' -eq 0
}

# A busy host leaves one run too few samples to judge.
test_a_brief_script_that_a_shell_starts_is_named() {
	record -- sh -c "for run in 1 2 3; do ${CALLS[*]} chain 0.1; done"
	expect_callers "$CHAINED" "$HOT"
}

# Nothing in the command says that it runs Python, and no sample comes before those of the script.
test_the_first_event_of_an_interpreter_that_was_not_foreseen_has_them() {
	needs kprobe
	INTERPRETER=${CALLS[0]} record -e "kprobe:${SYS}getppid" -- sh -c "exec \$INTERPRETER ${CALLS[*]:1} accounts"
	expect_samples 'point \(calls.py\)' -eq "$(wc -l <output)"
}

test_a_subinterpreters_frames_follow_those_of_its_caller() {
	record -- "${CALLS[@]}" nested
	expect_callers "$MODULE$(in_script nested)$NATIVE<module> \(<string>\)_\[j\];" 'inside \(<string>\)_\[j\]'
}

test_time_off_the_cpu_has_them_too() {
	needs off-cpu
	record --off-cpu -- "${CALLS[@]}" sleep
	expect_stacks -k 'nanosleep|select' "$MODULE$(in_script sleep)" 1000
}

test_a_function_is_not_named_after_one_that_had_its_address() {
	record -F 3001 -- "${CALLS[@]}" churn
	expect_stacks ';odd [^;]*;.*_\[j\]' ';made_..[13579] ' 1000
	expect_stacks ';even [^;]*;.*_\[j\]' ';made_..[02468] ' 1000
}

test_two_hundred_frames_among_native_ones() {
	record --max-depth 1024 -- "${CALLS[@]}" deep
	expect_callers "$MODULE$(in_script deep)($NATIVE$(in_script descend)){200}$NATIVE" "$HOT"
}

test_threads_at_the_end_of_a_long_list() {
	record -- "${CALLS[@]}" crowd
	expect_stacks "$THREAD.*(_\\[j\\]|_PyEval_EvalFrameDefault)" '_bootstrap \(threading.py\)' 990
	expect_stacks ";$HOT\$" "$THREAD.*_bootstrap_inner \\(threading.py\\).*<lambda> .*;$HOT\$" 1000
}

test_a_container_has_them_in_each_thread_and_child() {
	needs kprobe namespaces
	record -e "kprobe:${SYS}getppid" -- unshare -mpf --mount-proc "${CALLS[@]}" accounts
	expect_samples 'point \(calls.py\)' -eq "$(wc -l <output)"
}

test_they_can_be_left_out() {
	record --no-scripts -- "${CALLS[@]}" chain 0.3
	expect_samples '_\[j\]' -eq 0
	expect_samples ';_PyEval_EvalFrameDefault$' -gt 20
}

test_a_version_that_is_not_known_keeps_its_native_frames_and_gets_one_warning() {
	local address

	needs map-hooks
	cp "$(realpath "$(command -v python3)")" future
	address=$(nm -D future | awk '$3 == "Py_Version" { print $1 }')
	address=$(objdump -F -s --start-address="0x$address" --stop-address=$((0x$address + 1)) future |
		grep -oP 'offset: \K0x[0-9a-f]+')
	printf '\143' | dd of=future bs=1 seek=$((address + 2)) conv=notrunc status=none
	PYTHONHOME=/usr record -- sh -c "for i in 1 2; do ./future ${CALLS[*]:1} chain 0.2; done"
	expect_equal 1 "$(grep -c 'future: kstrobe does not know the layout of this build of Python 3.99' messages)"
	expect_samples '_\[j\]' -eq 0
	expect_uncut 990
}

run_tests
