#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# "kstrobe doctor" tells what works, and how to mend the rest.
. "${0%/*}/../lib/machine.sh"

FIRES=' +ok +[1-9][0-9]* samples, [1-9][0-9]* with whole user stacks\n'

test_a_healthy_machine_passes() {
	succeed kstrobe doctor
	expect_prints '\nvermagic +ok +built for [0-9]'
	if has_feature own-timer; then
		expect_prints "\\ncpu-clock$FIRES"
		expect_prints '\npage-faults +absent +[^\n]*CONFIG_PERF_EVENTS'
		return
	fi
	expect_prints "\\ncpu-clock$FIRES.*page-faults +ok"
	if [[ -e $KPROBES_SWITCH ]]; then
		expect_prints "\\nkprobe${FIRES}kretprobe +ok.*tracepoint +ok.*off-cpu +ok"
	else
		expect_prints '\nkprobe +absent +[^\n]*CONFIG_KPROBES'
	fi
	if has_feature uprobe; then
		expect_prints "\\nuprobe${FIRES}uretprobe +ok"
	else
		expect_prints '\nuprobe +absent +[^\n]*CONFIG_UPROBES'
	fi
}

test_each_fault_has_its_cure() {
	run setpriv --reuid 1 kstrobe doctor
	expect_status 1
	expect_prints '^privileges +FAILED[^\n]*\n +to mend: run it with sudo\n'

	sed 's/vermagic=[0-9]/vermagic=0/' "$(modinfo -n kstrobe)" >other.ko
	run setpriv --reuid 1 kstrobe doctor --module other.ko
	expect_status 1
	expect_prints '\nvermagic +FAILED +built for 0[^\n]*, but this is [^\n]*\n +to mend: rebuild'
}

long_test_kprobes_that_are_switched_off_are_a_failure() {
	needs kprobe
	switch_kprobes_off
	run kstrobe doctor
	expect_status 1
	expect_prints "\\nkprobe +FAILED +[^\\n]*write 1 to $KPROBES_SWITCH"
}

run_tests
