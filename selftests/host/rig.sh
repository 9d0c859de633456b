#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# tools/vm passes on what a command did, and fails a run for what the kernel did.
# shellcheck disable=SC2016 # the quoted commands are for the guest's shell
. "${0%/*}/../lib/tap.sh"

VM=$KSTROBE_TOP/tools/vm
KERNEL=(-k 5.10-arm64 --one-jdk)

run_guest() {
	run "$VM" run "${KERNEL[@]}" --smp 1 "$@"
}

long_test_streams_status_and_share_are_the_commands() {
	# It says so when it has to fetch something.
	succeed "$VM" build "${KERNEL[@]}"
	run_guest --share . -- \
		sh -c 'printf "%s\r\n" "$1"; ls /sys/class/net >made; echo oh >/dev/stderr; sleep 999 & exit 7' sh 'a  $b'
	expect_status 7
	expect_prints $'^a  [$]b\r\n$'
	expect_says '^oh\n$'
	expect_file made '^lo\n$'
}

long_test_a_kernel_warning_fails_the_run() {
	run_guest -- sh -c 'echo "<4>WARNING: made up" >/dev/kmsg'
	expect_status 123
	expect_says 'the kernel complained: .*WARNING: made up\n.*the console log is /'
}

long_test_a_guest_that_gives_no_result_fails_the_run() {
	run_guest -- busybox reboot -f
	expect_status 123
	expect_says 'ended without a result'
}

test_a_time_out_fails_the_run() {
	run_guest --timeout 1 -- sleep 999
	expect_status 124
	expect_says 'timed out after 1 s'
}

long_test_silence_is_timed_from_the_last_word() {
	run_guest --silence 20 -- sh -c 'for i in $(seq 26); do echo; sleep 1; done; echo last word >&2; sleep 999'
	expect_status 124
	expect_says 'last word.*timed out after 20 s of silence'
}

test_a_kernel_tree_is_checked_first() {
	mkdir tree
	{
		echo CONFIG_ARM64=y
		grep -v 9P_FS "$KSTROBE_TOP/tools/guest/kernel.config"
	} >tree/.config
	run "$VM" run --kernel-build tree --one-jdk -- true
	expect_status 125
	expect_says 'lacks CONFIG_9P_FS; merge'
	run "$VM" run -k 2.6-vax -- true
	expect_status 2
}

run_tests
