#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The released command works with this module. The Makefile builds it from the repository's history.
. "${0%/*}/../lib/java.sh"

PATH=$W/released:$PATH

test_it_is_not_the_installed_command() {
	expect_equal "$W/released/kstrobe" "$(command -v kstrobe)"
	expect_not cmp -s "$W/released/kstrobe" /usr/local/bin/kstrobe
}

# Through env, the first samples are deferred.
test_native_stacks() {
	record -- "$W/chain"
	expect_callers "$CHAIN" hot
	expect_no_warning
	record -- env "$W/library" reading
	expect_stacks -k ';read_(iter_)?zero_' "${MAIN}reading;[^;]*read;([^;]+_\\[k\\];)*$(read_of_zero)" 990
}

test_probes() {
	local event

	needs kretprobe uprobe tracepoint syscall-events
	record -e "kprobe:${SYS}getppid,kretprobe:${SYS}getppid,tracepoint:syscalls:sys_enter_getppid" \
		-e uprobe:own,uretprobe:own -- "$W/probed" counted 100
	for event in kprobe kretprobe tracepoint; do
		expect_samples "^probed;\\[$event:[^;]*;${TO_MAIN}counted;getppid\$" -eq 100
	done
	for event in uprobe uretprobe; do
		expect_samples "^probed;\\[$event:own\\];${TO_MAIN}counted;own\$" -eq 100
	done
}

test_probe_check() {
	needs kretprobe
	succeed kstrobe probe-check "${SYS}getppid" -- "$W/probed" counted 25
	expect_prints '(getppid[^\n]* 25 +0  verified\n[^\n]*){2}'
}

test_off_cpu_time() {
	local long

	needs off-cpu
	record --off-cpu -- "$W/probed" naps timed
	read -r long _ <output
	expect_between $((long * 9 / 10)) "$(samples -k "${MAIN}naps;long_nap;nap;.*;\\[sleeping\\]\$")" $((long * 11 / 10))
}

test_interpreted_java() {
	record -- "${JAVA[@]}" -Xint Burn
	expect_stacks ";Burn.fib$J\$" "${LAUNCHER}Burn.main$J(;Burn.fib$J)+\$" 990
}

test_compiled_java() {
	local hot="Chain[\$](Even|Odd|Third).hot$J\$"

	record -- "${JAVA[@]}" Chain
	expect_stacks "$hot" "${LAUNCHER}Chain.main$J;Chain.outer$J;Chain.middle$J;Chain.inner$J;$hot" 990
	expect_stacks "$hot" ';Chain.inner_\[i\];' 500
}

run_tests
