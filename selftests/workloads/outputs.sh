#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The scenes of system/outputs.c. Each runs in a directory of its own, and prints what the test
# judges. What the recorder said goes to standard error.
# usage: outputs.sh SCENE [ARGUMENT]...
# shellcheck disable=SC2317 # the scenes are called by name
set -u
shopt -s nullglob

export LC_ALL=C TMPDIR=.
# No scene waits this long unless it has failed.
PATIENCE=${PATIENCE:-300}
NOTHING=(-e major-faults -c 1000000)

await() {
	local until=$((SECONDS + PATIENCE))

	until "$@"; do
		if ((SECONDS > until)); then
			echo "gave up waiting for: $*"
			exit 1
		fi
		sleep 0.1
	done
}

# has_said COUNT PATTERN
has_said() {
	(($(grep -c "$2" log) >= $1))
}

has_exited() {
	! kill -0 "$recorder" 2>/dev/null
}

has_samples() {
	kstrobe report --format folded "$@" 2>/dev/null | grep -q ';hot'
}

is_whole() {
	[[ $(kstrobe report --format folded "$1" 2>&1) != *'kstrobe: '* ]]
}

start_target() {
	WORK_MS=9999999 "$W/chain" &
	target=$!
}

start_recorder() {
	env --default-signal=INT kstrobe record "$@" 2>>log 3<&- &
	recorder=$!
}

await_status() {
	await has_exited
	wait "$recorder"
	echo "status $?"
}

# Makes two good captures, and notes their checksums.
record_twice() {
	kstrobe record "$@" "$W/chain" 2>>log
	kstrobe record "$@" "$W/chain" 2>>log
	sha1sum ./*.* >"$sums"
}

show_files() {
	sha1sum --check --quiet "$sums" 2>&1
	echo ./*.* ./.kstrobe*
}

enter_small_disk() {
	mkdir small
	mount -t tmpfs -o size=256k none small
	ln -s ../log small/log
	cd small || exit
	TMPDIR=..
}

# The FIFO is full, and descriptor 3 is a reader that never reads.
make_stalled_pipe() {
	mkfifo pipe
	exec 3<>pipe
	filling=$(dd if=/dev/zero of=pipe bs=4096 oflag=nonblock 2>&1 | awk '/bytes/ { print $1 }')
}

rotate_on_a_full_disk() {
	local file

	enter_small_disk
	start_target
	start_recorder -p "$target" --rotate 300ms --keep 3 -o "a.$1"
	await has_said 4 wrote
	while :; do cat /dev/zero >>filling; done 2>/dev/null &
	await has_said 6 'No space left'
	kill "$recorder"
	await_status
	for file in a-*."$1"; do
		is_whole "$file" && echo whole
	done
}

keep_after_empty_runs() {
	record_twice --rotate 1h --keep 2 -o a.kstrobe
	start_recorder "${NOTHING[@]}" --rotate 100ms --keep 2 -o a.kstrobe -- sleep 9999
	await has_said 6 wrote
	kill "$recorder"
	await_status
	show_files
}

keep_with_unfinished_files() {
	touch a-{1970,1971}0101T000000.000Z.kstrobe.part
	exec 3>>a-19710101T000000.000Z.kstrobe.part
	flock 3
	kstrobe record --rotate 1h --keep 1 -o a.kstrobe "$W/chain" 2>>log
	echo a-*
}

runs_that_record_nothing() {
	local outputs=(-o kstrobe.data -o a.svg)

	record_twice "${outputs[@]}"
	echo '#!/none' >script
	chmod +x script
	for _ in 1 2; do
		kstrobe record "${outputs[@]}" ./script
		echo "status $?"
		kstrobe record "${outputs[@]}" "${NOTHING[@]}" true
		echo "status $?"
		kstrobe record "${outputs[@]}" "${NOTHING[@]}" --last 1s true
		echo "status $?"
	done 2>>log
	kstrobe record -o new.kstrobe ./script 2>>log
	show_files
}

# env runs, and is sampled, before it finds that the interpreter is missing.
runs_that_fail_in_env() {
	local outputs=(-o kstrobe.data -o a.svg) series=(--rotate 1h --keep 1 -o b.folded)

	kstrobe record "${series[@]}" "$W/chain" 2>>log
	record_twice "${outputs[@]}"
	echo '#!/usr/bin/env none' >script
	chmod +x script
	for _ in 1 2; do
		kstrobe record -e page-faults -c 1 "${outputs[@]}" ./script
		echo "status $?"
	done 2>>log
	kstrobe record -e page-faults -c 1 "${series[@]}" ./script 2>>log
	is_whole kstrobe.data.failed && echo whole
	show_files
}

run_on_a_full_disk() {
	enter_small_disk
	record_twice
	kstrobe record -F 4001 -- sh -c "cat /dev/zero >filling; $W/chain" 2>>log
	echo "status $?"
	show_files
}

has_new_samples() {
	local file

	for file in kstrobe.data*; do
		[[ $file -nt mark ]] && has_samples "$file" && return
	done
	return 1
}

killed_runs() {
	record_twice
	start_target
	for _ in 1 2; do
		touch mark
		start_recorder -p "$target"
		await has_new_samples
		kill -KILL "$recorder"
		wait "$recorder" 2>/dev/null
	done
	show_files
	kstrobe report 2>>log >/dev/null
}

# The name is free in the first round, and an old capture has it in the second.
two_recorders() {
	start_target
	for _ in 1 2; do
		rm -f begun
		start_recorder -p "$target" -- sh -c 'sleep 1; touch begun; exec sleep 9999'
		await test -e begun
		kstrobe record "$W/chain" 2>>log
		echo "status $?"
		kill "$recorder"
		await_status
	done
	is_whole kstrobe.data && is_whole kstrobe.data.old && echo whole
}

stalled_output() {
	make_stalled_pipe
	start_target
	if [[ $1 == -d ]]; then
		start_recorder -p "$target" -d 1 "${@:2}" >pipe
	else
		start_recorder -p "$target" "${@:2}" -- sh -c 'sleep 1; touch begun; exec sleep 9999' >pipe
		await test -e begun
		kill "$1" "$recorder"
	fi
	await_status
	has_samples /dev/null kstrobe-*.folded && echo rescued
}

fifo_with_no_reader() {
	mkfifo a.kstrobe a.txt
	start_target
	start_recorder -p "$target" -d 1 -o a.kstrobe -o a.txt -o a.folded
	await_status
	has_samples a.folded && echo saved
}

has_rotated() {
	local files=(a-*)

	((${#files[@]} > 3))
}

stalled_messages() {
	make_stalled_pipe
	start_target
	kstrobe record -p "$target" --rotate 200ms -o a.folded 2>pipe &
	recorder=$!
	await has_rotated
	kill "$recorder"
	await_status
}

files_before_a_stalled_pipe() {
	make_stalled_pipe
	start_recorder -o - -o a.folded "$W/chain" >pipe
	await test -e a.folded
	has_samples a.folded && echo saved
	kill "$recorder"
	await_status
}

# The command goes on only once the reader has gone, and the recorder has seen that.
closed_pipe() {
	mkfifo pipe go
	head -c 10 pipe >/dev/null &
	start_recorder -o - "$@" -- sh -c "$W/chain; read line <go; $W/chain; touch survived" >pipe
	await has_said 1 'Broken pipe'
	timeout 60 sh -c 'echo >go'
	await_status
	ls survived
}

commands_own_files() {
	cp "$W/chain" program
	echo precious >input.txt
	PATH=.:$PATH kstrobe record --format folded -o program program
	echo "status $?"
	kstrobe record -o input.txt -- gzip -k input.txt
	echo "status $?"
	# shellcheck disable=SC2094 # it is the mistake under test
	kstrobe record -o input.txt -- gzip <input.txt >/dev/null
	echo "status $?"
	cmp program "$W/chain" && cat input.txt
}

paused_reader() {
	make_stalled_pipe
	start_recorder -o - -o a.kstrobe "$W/chain" >pipe
	await has_said 1 'samples in'
	exec 4<pipe 3<&-
	tail -c +$((filling + 1)) <&4 >streamed
	await_status
	cmp streamed a.kstrobe && echo same
}

# The FIFO holds the recorder in the middle of its outputs.
signal_while_saving() {
	mkfifo a.txt
	start_recorder -o a.txt -o a.folded "$W/chain"
	await has_said 1 'samples in'
	kill "$1" "$recorder"
	cat a.txt >/dev/null &
	await_status
	has_samples a.folded && echo saved
}

command_is_over() {
	[[ -s pid && ! -d /proc/$(<pid) ]]
}

# The recorder stops as soon as it has reaped its command.
signal_while_removing_probes() {
	# shellcheck disable=SC2016 # it is for the inner shell
	start_recorder -e 'tracepoint:syscalls:sys_enter_*' -o a.kstrobe -o a.folded -- sh -c 'echo $$ >pid'
	await command_is_over
	kill "$recorder"
	await_status
	is_whole a.kstrobe && grep -q sys_enter_write a.folded && echo saved
}

# The signal is blocked and pending from the start, so it is sure to come during the set-up.
signal_while_setting_up() {
	record_twice
	# shellcheck disable=SC2016 # it is for the inner shell
	env --block-signal=TERM bash -c 'kill $$; exec kstrobe record -a -- touch it.ran' 2>>log
	echo "status $?"
	show_files
}

has_device() {
	[[ $(readlink "/proc/$recorder/fd/"*) == */dev/kstrobe* ]]
}

save_request_while_setting_up() {
	start_recorder -a --last 1s -- true
	until has_device || has_exited; do :; done
	kill -USR2 "$recorder"
	await_status
}

modes() {
	local outputs=(--output=a.{kstrobe,script,txt,svg,html,folded,pb.gz})

	umask 0
	touch a.script a.txt behind
	ln -s behind a.kstrobe
	kstrobe record "${outputs[@]}" "$W/chain" 2>>log
	kstrobe record "${outputs[@]}" --rotate 1h "$W/chain" 2>>log
	stat -L -c %a a[.-]* | uniq -c
}

other_users_entries() {
	chmod 1777 .
	echo precious >victim
	ln -s victim link.txt
	mkfifo fifo.txt
	exec 3<>fifo.txt
	chown -h 65534 link.txt fifo.txt
	kstrobe record -o link.txt true 2>>log
	echo "status $?"
	kstrobe record -o fifo.txt true 2>>log
	echo "status $?"
	cat victim
}

keep_beside_another_user() {
	chmod 1777 .
	touch a-{1970,1971}0101T000000.000Z.folded
	chown 65534 a-1971*
	kstrobe record --rotate 1h --keep 2 -o a.folded "$W/chain" 2>>log
	echo a-*
}

clean_up() {
	local running

	mapfile -t running < <(jobs -pr)
	((${#running[@]} == 0)) || kill -KILL "${running[@]}"
	wait
	cd "$home" || exit
	[[ ! -d small ]] || umount -l small
}

home=$(mktemp -d "$PWD/scene-XXXXXX")
sums=$home/sums
cd "$home" || exit
touch log
trap 'clean_up 2>/dev/null; cat log >&2' EXIT
"$@"
exit 0
