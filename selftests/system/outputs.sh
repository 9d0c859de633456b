#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# "kstrobe record" loses no file, shows none to other users, and stops when it is told to.
. "${0%/*}/../lib/recording.sh"

shopt -s nullglob
export TMPDIR=.

NO_SAMPLES=(-e major-faults -c 1000000)
BOTH_CAPTURES='./kstrobe.data ./kstrobe.data.old'
STALLED='nothing has read from it for 5 seconds\n'

# Like start_recorder, but its standard output is the caller's, and SIGINT reaches it.
start_writing() {
	: >messages
	env --default-signal=INT kstrobe record "$@" 2>>messages 3<&- &
	recorder=$!
}

has_samples() {
	[[ $(kstrobe report --format folded "$@" 2>/dev/null) == *';hot'* ]]
}

is_whole() {
	[[ $(kstrobe report --format folded "$1" 2>&1) != *'kstrobe: '* ]]
}

# Makes two good captures, and notes the checksums of all that has a dot in its name.
record_twice() {
	succeed kstrobe record "$@" "$W/chain"
	succeed kstrobe record "$@" "$W/chain"
	checksums=$(sha1sum ./*.*)
}

# expect_files PATTERN: of all the files' names. Those that record_twice noted have not changed.
expect_files() {
	local files=(./*.* ./.kstrobe*)

	expect sha1sum --check --quiet <<<"$checksums"
	expect_match "${files[*]}" "^$1\$"
}

enter_small_disk() {
	mount_until_end -t tmpfs -o size=256k none small
	ln -s ../messages ../output small
	cd small || exit
	TMPDIR=..
}

# The FIFO is full, and descriptor 3 is a reader that never reads. Sets $filling to the bytes in it.
make_stalled_pipe() {
	mkfifo pipe
	exec 3<>pipe
	filling=$(LC_ALL=C dd if=/dev/zero of=pipe bs=4096 oflag=nonblock 2>&1 | grep -oP '^[0-9]+(?= bytes)')
}

expect_series_survives_a_full_disk() {
	local file files

	enter_small_disk
	start_workload chain
	start_recorder -p "$pid" --rotate 300ms --keep 3 -o "a.$1"
	await_saying 4 wrote
	while :; do cat /dev/zero >>filling || true; done 2>/dev/null &
	await_saying 6 'No space left'
	kill "$recorder"
	await_recorder 1
	files=(a-*."$1")
	expect_equal 3 ${#files[@]}
	for file in "${files[@]}"; do
		expect is_whole "$file"
	done
}

long_test_a_full_disk_leaves_the_captures_that_a_series_keeps() {
	expect_series_survives_a_full_disk kstrobe
}

long_test_a_full_disk_leaves_the_folded_files_that_a_series_keeps() {
	expect_series_survives_a_full_disk folded
}

long_test_a_series_with_no_samples_removes_only_its_own_files() {
	record_twice --rotate 1h --keep 2 -o a.kstrobe
	start_recorder "${NO_SAMPLES[@]}" --rotate 100ms --keep 2 -o a.kstrobe -- sleep 9999
	await_saying 6 wrote
	end_recorder
	expect_says 'no samples'
	expect_files "(./a$STAMP.kstrobe ?){4}"
}

test_an_old_unfinished_file_is_removed_unless_it_is_being_written() {
	touch a-{1970,1971}0101T000000.000Z.kstrobe.part
	exec 3>>a-19710101T000000.000Z.kstrobe.part
	flock 3
	succeed kstrobe record --rotate 1h --keep 1 -o a.kstrobe "$W/chain"
	expect_says wrote
	expect_match "$(echo a-*)" "^a-1971[^ ]*.part a$STAMP.kstrobe\$"
}

long_test_a_run_that_recorded_nothing_displaces_nothing() {
	local outputs=(-o kstrobe.data -o a.svg)

	record_twice "${outputs[@]}"
	echo '#!/none' >script
	chmod +x script
	for _ in 1 2; do
		run kstrobe record "${outputs[@]}" ./script
		expect_status 127
		succeed kstrobe record "${outputs[@]}" "${NO_SAMPLES[@]}" true
		expect_says 'left kstrobe.data as it was[^\n]*\nkstrobe: left a.svg as it was'
		succeed kstrobe record "${outputs[@]}" "${NO_SAMPLES[@]}" --last 1s true
	done
	run kstrobe record -o new.kstrobe ./script
	expect_files "./a.svg $BOTH_CAPTURES"
}

# env runs, and is sampled, before it finds that the interpreter is missing.
long_test_a_script_whose_interpreter_env_cannot_find_displaces_nothing() {
	local outputs=(-o kstrobe.data -o a.svg) series=(--rotate 1h --keep 1 -o b.folded)

	succeed kstrobe record "${series[@]}" "$W/chain"
	record_twice "${outputs[@]}"
	echo '#!/usr/bin/env none' >script
	chmod +x script
	for _ in 1 2; do
		run kstrobe record -e page-faults -c 1 "${outputs[@]}" ./script
		expect_status 127
		expect_says 'left kstrobe.data as it was[^\n]*; wrote kstrobe.data.failed\n'
	done
	run kstrobe record -e page-faults -c 1 "${series[@]}" ./script
	expect is_whole kstrobe.data.failed
	expect_files "./a.svg ./a.svg.failed (./b$STAMP.folded ){2}./kstrobe.data ./kstrobe.data.failed ./kstrobe.data.old"
}

test_a_capture_that_fills_the_disk_displaces_nothing() {
	enter_small_disk
	record_twice
	run kstrobe record -F 4001 -- sh -c "cat /dev/zero >filling; $W/chain"
	expect_status 1
	expect_says 'cannot write kstrobe.data: No space left on device.*wrote ../kstrobe-'
	expect_files "$BOTH_CAPTURES( ./kstrobe.data.part)?"
}

has_new_samples() {
	local file

	for file in kstrobe.data*; do
		[[ $file -nt mark ]] && has_samples "$file" && return
	done
	return 1
}

long_test_killed_runs_displace_nothing_and_keep_their_samples() {
	record_twice
	start_workload chain
	for _ in 1 2; do
		touch mark
		start_recorder -p "$pid"
		await_from "$recorder" has_new_samples
		stop "$recorder"
	done
	expect_files './kstrobe.data ./kstrobe.data.2.part ./kstrobe.data.old ./kstrobe.data.part'
	run kstrobe report
	expect_says 'a later recording, which has not finished, is in kstrobe.data.part'
}

# Lets a recorder that has begun take samples of the workload.
let_it_sample() {
	await_from "$pid" has_worked "$pid" $(($(user_time "$pid") + 50))
}

# The name is free in the first round, and an old capture has it in the second.
long_test_a_second_recorder_cannot_take_a_captures_name() {
	start_workload chain
	for _ in 1 2; do
		start_sampling -p "$pid"
		let_it_sample
		run kstrobe record "$W/chain"
		expect_status 1
		expect_says 'another kstrobe is writing it'
		end_recorder
	done
	expect is_whole kstrobe.data
	expect is_whole kstrobe.data.old
}

# expect_rescue PATTERN: the recorder gives up on its pipe, and saves its stacks elsewhere.
expect_rescue() {
	await_recorder 1
	expect_says "$1"
	expect has_samples /dev/null kstrobe-*.folded
}

long_test_a_stalled_capture_does_not_outlast_the_duration() {
	make_stalled_pipe
	start_workload chain
	start_writing -p "$pid" -d 1 -o - >pipe
	expect_rescue "the capture: $STALLED"
}

long_test_a_stalled_script_does_not_outlast_the_duration() {
	make_stalled_pipe
	start_workload chain
	start_writing -p "$pid" -d 1 -o - --format script >pipe
	expect_rescue "the output: $STALLED"
}

# expect_rescue_on SIGNAL OPTION...
expect_rescue_on() {
	make_stalled_pipe
	start_workload chain
	start_writing -p "$pid" "${@:2}" -- sh -c ': >sampling; exec sleep 9999' >pipe
	await_from "$recorder" test -e sampling
	let_it_sample
	kill -"$1" "$recorder"
	expect_rescue "$STALLED"
}

long_test_a_stalled_pipe_does_not_outlast_a_signal() {
	expect_rescue_on TERM -o -
}

long_test_a_stalled_fifo_does_not_outlast_a_hang_up() {
	expect_rescue_on HUP -o pipe --format capture
}

long_test_a_fifo_with_no_reader_does_not_outlast_the_duration() {
	mkfifo a.kstrobe a.txt
	start_workload chain
	start_recorder -p "$pid" -d 1 -o a.kstrobe -o a.txt -o a.folded
	await_recorder 1
	expect_says "a.kstrobe: $STALLED.*a.txt: $STALLED"
	expect has_samples a.folded
}

has_rotated() {
	local files=(a-*)

	((${#files[@]} > 3))
}

long_test_stalled_messages_hold_up_neither_the_recording_nor_its_end() {
	make_stalled_pipe
	start_workload chain
	kstrobe record -p "$pid" --rotate 200ms -o a.folded 2>pipe &
	recorder=$!
	await_from "$recorder" has_rotated
	end_recorder
}

test_a_reader_that_pauses_holds_up_nothing_and_gets_everything() {
	make_stalled_pipe
	start_writing -o - -o a.kstrobe "$W/chain" >pipe
	await_saying 1 'samples in'
	exec 4<pipe 3<&-
	tail -c +$((filling + 1)) <&4 >streamed
	await_recorder
	expect_says ' 0 lost\n'
	expect cmp streamed a.kstrobe
}

long_test_a_stalled_pipe_does_not_hold_back_the_files() {
	make_stalled_pipe
	start_writing -o - -o a.folded "$W/chain" >pipe
	await_from "$recorder" test -e a.folded
	expect has_samples a.folded
	# It may have given up on the pipe by now.
	kill "$recorder" || true
	await_recorder 1
	expect_says "wrote a.folded.*$STALLED"
}

# The command goes on only once the reader has gone, and the recorder has seen that.
expect_command_survives_a_closed_pipe() {
	mkfifo pipe gate
	head -c 10 pipe >/dev/null &
	start_writing -o - "$@" -- sh -c "$W/chain; read line <gate; $W/chain; touch survived" >pipe
	await_saying 1 'Broken pipe'
	expect timeout "$PATIENCE" sh -c 'echo >gate'
	await_recorder 1
	expect test -e survived
}

test_a_closed_pipe_does_not_end_the_command() {
	expect_command_survives_a_closed_pipe
}

test_a_closed_pipe_does_not_cost_the_other_outputs() {
	expect_command_survives_a_closed_pipe -o a.folded
	expect_says 'wrote a.folded'
}

test_an_output_does_not_replace_what_the_command_reads() {
	cp "$W/chain" program
	echo precious >input.txt
	PATH=.:$PATH run kstrobe record --format folded -o program program
	expect_status 2
	expect_says 'destroy [./]*program,'
	run kstrobe record -o input.txt -- gzip -k input.txt
	expect_status 2
	expect_says 'destroy input.txt,'
	# shellcheck disable=SC2094 # it is the mistake under test
	run kstrobe record -o input.txt -- gzip <input.txt
	expect_status 2
	expect_says 'destroy the file on standard input'
	expect cmp program "$W/chain"
	expect_file input.txt '^precious\n$'
}

# The FIFO holds the recorder in the middle of its outputs.
test_a_signal_while_saving_costs_nothing() {
	local signal

	mkfifo a.txt
	for signal in TERM INT HUP; do
		start_writing -o a.txt -o a.folded "$W/chain"
		await_saying 1 'samples in'
		kill -"$signal" "$recorder"
		cat a.txt >/dev/null &
		await_recorder
		expect_says 'wrote a.folded'
		expect has_samples a.folded
		rm a.folded
	done
}

command_is_over() {
	[[ -s pid ]] && has_exited "$(<pid)"
}

# The recorder stops as soon as it has reaped its command.
long_test_the_outputs_are_saved_before_many_probes_are_removed() {
	needs tracepoint syscall-events
	start_recorder -e 'tracepoint:syscalls:sys_enter_*' -o a.kstrobe -o a.folded -- sh -c 'echo $$ >pid'
	await_from "$recorder" command_is_over
	end_recorder
	expect_says 'wrote a.folded\nkstrobe: waiting for the kernel to remove [0-9]{3} probes\n$'
	expect is_whole a.kstrobe
	expect_file a.folded sys_enter_write
}

# The signal is blocked and pending from the start, so it is sure to come during the set-up.
test_a_signal_while_setting_up_runs_nothing_and_displaces_nothing() {
	record_twice
	run env --block-signal=TERM bash -c 'kill $$; exec kstrobe record -a -- touch it.ran'
	expect_status 143
	expect_says 'before the recording began'
	expect_files "$BOTH_CAPTURES"
}

has_opened_the_device() {
	local descriptor

	for descriptor in "/proc/$recorder/fd/"*; do
		[[ ! $descriptor -ef /dev/kstrobe ]] || return 0
	done
	return 1
}

test_a_request_to_save_while_setting_up_is_harmless() {
	start_recorder -a --last 1s -- true
	POLL=0.001 await_from "$recorder" has_opened_the_device
	kill -USR2 "$recorder"
	await_recorder
	expect_says 'wrote kstrobe.data'
}

test_every_output_is_private() {
	local outputs=(--output=a.{kstrobe,script,txt,svg,html,folded,pb.gz})

	umask 0
	touch a.script a.txt behind
	ln -s behind a.kstrobe
	succeed kstrobe record "${outputs[@]}" "$W/chain"
	expect_says 'wrote a.script'
	succeed kstrobe record "${outputs[@]}" --rotate 1h "$W/chain"
	succeed stat -L -c %a a[.-]*
	expect_prints '^(600\n){14}$'
}

test_another_users_link_or_fifo_in_a_shared_directory_is_refused() {
	chmod 1777 .
	echo precious >victim
	ln -s victim link.txt
	mkfifo fifo.txt
	exec 3<>fifo.txt
	chown -h 65534 link.txt fifo.txt
	run kstrobe record -o link.txt true
	expect_status 1
	expect_says "link.txt: it is another user's symbolic link"
	run kstrobe record -o fifo.txt true
	expect_status 1
	expect_says "fifo.txt: it is another user's special file"
	expect_file victim '^precious\n$'
}

test_a_series_in_a_shared_directory_does_not_count_another_users_files() {
	chmod 1777 .
	touch a-{1970,1971}0101T000000.000Z.folded
	chown 65534 a-1971*
	succeed kstrobe record --rotate 1h --keep 2 -o a.folded "$W/chain"
	expect_says wrote
	expect_match "$(echo a-*)" "^a-1970[^ ]* a-1971[^ ]* a$STAMP.folded\$"
}

run_tests
