#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Captures as "kstrobe record" writes them, and the live views.
. "${0%/*}/../lib/recording.sh"
. "${0%/*}/../lib/terminal.sh"

test_the_default_is_a_private_capture_that_keeps_the_one_before() {
	echo before >kstrobe.data
	succeed kstrobe record "$W/chain"
	report
	expect_callers "$CHAIN" hot
	expect_equal 600 "$(stat -c %a kstrobe.data)"
	expect_file kstrobe.data.old '^before\n$'

	# A run that cannot start costs neither.
	run kstrobe record -e cylces true
	expect_status 1
	expect_file kstrobe.data.old '^before\n$'
}

record_into_report() {
	kstrobe record --off-cpu -F 499 -o - -o direct.folded -o out.html -- sh -c "echo noise; $W/probed naps" |
		kstrobe report -o out.folded -
}

test_a_stream_has_all_that_the_other_outputs_have() {
	needs off-cpu
	succeed record_into_report
	expect_says '(^|\n)noise\n'
	expect_no_warning
	expect_samples -k 'long_nap;.*sleeping' -gt 250000
	expect cmp direct.folded out.folded
	expect_file out.html '"labels":.*"long_nap".*"timeline":\{'
}

has_a_hundred_samples() {
	matches "$(kstrobe report "$1" 2>/dev/null)" 'clock: [0-9]{3}'
}

test_what_was_written_before_kill_9_opens() {
	start_workload chain
	start_recorder -p "$pid" -o a.kstrobe
	await_from "$recorder" has_a_hundred_samples a.kstrobe
	stop "$recorder" "$pid"
	report a.kstrobe
	expect_says 'warning: a.kstrobe was cut short after byte'
	expect_callers "$CHAIN" hot
}

long_test_a_full_disk_ends_the_recording_and_keeps_its_start() {
	mount_until_end -t tmpfs -o size=64k none small
	start_workload chain
	TMPDIR=. run kstrobe record -p "$pid" -F 4001 -o small/a.kstrobe
	stop "$pid"
	expect_status 1
	expect_says 'No space left on device; what is there so far can be read'
	report small/a.kstrobe
	expect_says 'was cut short'
	expect_callers "$CHAIN" hot
}

test_max_size_ends_it_with_a_whole_capture() {
	WORK_MS=$ENDLESS succeed kstrobe record --max-size 16K -F 2003 -o b.kstrobe "$W/chain"
	expect_says 'stopping, since the capture has reached 16384 bytes'
	expect_no_warning
	expect test "$(stat -c %s b.kstrobe)" -le 16384
	report b.kstrobe
	expect_no_warning
	expect_samples -k '' -gt 200
}

test_under_sudo_the_command_and_the_outputs_are_the_callers() {
	export SUDO_UID=65534 SUDO_GID=65534
	succeed kstrobe record -o c.kstrobe -o c.svg -- sh -c 'id -u; id -G; printenv USER'
	expect_prints '^65534\n65534\nnobody\n$'
	expect_equal $'65534:65534\n65534:65534' "$(stat -c %u:%g c.kstrobe c.svg)"
	succeed kstrobe record --keep-root -o c.svg id -u
	expect_prints '^0\n$'
}

test_brief_processes_have_their_cgroup() {
	local cgroup=/sys/fs/cgroup/brief.service

	! kernel_is_before 4.14 || skip reused-cgroup-ids
	mkdir "$cgroup" 2>/dev/null || skip no-cgroups
	defer rmdir "$cgroup"
	start_sampling -a -o d.kstrobe
	(
		echo 0 >"$cgroup/cgroup.procs"
		for _ in {1..20}; do
			WORK_MS=20 "$W/chain"
		done
	)
	end_recorder
	report --group cgroup d.kstrobe
	expect_stacks ';hot$' '^/brief.service;' 1000
}

test_idle_time_is_kept_apart() {
	local without

	succeed kstrobe record -a --idle -o d.kstrobe -- sleep 1
	report d.kstrobe
	without=$(samples -k '^swapper')
	report --idle d.kstrobe
	expect_samples -k '^swapper' -gt $((without + 100))
}

long_test_top_follows_a_target_and_can_be_paused_and_reset() {
	local heading

	terminal_open env WORK_MS="$ENDLESS" kstrobe top --last 1h -- "$W/chain"
	expect_screen 'cpu-clock: [0-9]{4,} samples.*File\n[^\n]* hot +chain'
	expect_screen PAUSED p
	heading=$(head -n 1 screen)
	# The screen would be brought up to date in this time.
	pause 1.5
	expect_screen ' chain \([0-9]+\)' 2
	expect_equal "$heading" "$(head -n 1 screen)"
	expect_screen ' [0-9]{1,3} [^\n]*in [01]\.[0-9] s, PAUSED' r p
	terminal_close q
	expect_status 0
	expect_not pgrep -x chain
}

# fetch PATH FILE, from the server that the test has started
fetch() {
	busybox wget -qO "$2" "$(grep -o 'http://.*' messages)$1" 2>/dev/null
}

serves_hot() {
	fetch profile.json profile && grep -q '"hot"' profile
}

test_serve_keeps_its_data_up_to_date() {
	mkfifo gate
	: >messages
	kstrobe serve --port 8000 -- sh -c "read x <gate; $W/chain" 2>>messages &
	recorder=$!
	await_saying 1 http://
	await_from "$recorder" fetch '' page
	open_gate
	await_from "$recorder" serves_hot
	end_recorder
	expect_file page 'data-live='
	expect_file_lacks page '"hot"'
}

run_tests
