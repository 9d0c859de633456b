#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A file system that stops answering delays only the samples of its own files.

. "${0%/*}/../lib/recording.sh"

# Serves FILE under every name in own/, and sets $daemon.
mount_fuse() {
	modprobe -q fuse || skip no-fuse
	mkdir own
	defer unmount_if_mounted own
	"$W/fuse" own "$1" 0
	daemon=$(pgrep -nx fuse)
	defer kill -KILL "$daemon"
}

# Sets $stuck to a program that runs on, though its symbols can no longer be read.
start_on_stopped_fuse() {
	mount_fuse "$W/chain-static"
	WORK_MS=$ENDLESS own/stuck &
	stuck=$!
	await has_worked "$stuck" 30
	echo 1 >/proc/sys/vm/drop_caches
	kill -STOP "$daemon"
}

# await_more_work TICKS
await_more_work() {
	await has_worked "$stuck" $(($(cut -d ' ' -f 14 "/proc/$stuck/stat") + $1))
}

test_the_recording_ends_and_other_programs_are_whole() {
	start_on_stopped_fuse
	# The recorder meets this program only after the one that it cannot read.
	cp "$W/chain" later
	WORK_MS=1500 start_recorder -a -F 199 -o out.folded -- sh -c "$W/chain; ./later"
	await_recorder
	expect_stacks '^later;.*;hot$' "${CHAIN}hot\$" 1000
	# It reads the clock through the vDSO, which has a table.
	expect_stacks '^stuck;' "$(cut_by 'no table')"'stuck\+0x[0-9a-f]+(;[^;]*clock_gettime)?$' 900
	expect_says 'own/stuck: its file system does not answer'
}

long_test_a_rotation_goes_on() {
	start_on_stopped_fuse
	WORK_MS=$ENDLESS "$W/chain" &
	start_sampling -a -F 199 --rotate 1s -o part.kstrobe
	await_saying 4 'wrote part-'
	report part-*Z.kstrobe
	expect_stacks '^chain;.*;hot$' "${CHAIN}hot\$" 1000
	end_recorder
}

long_test_the_samples_are_whole_if_the_file_system_comes_back() {
	start_on_stopped_fuse
	start_sampling -p "$stuck" -F 199 -o out.folded
	await_more_work 50
	kill -CONT "$daemon"
	await_more_work 100
	end_recorder
	expect_callers "${MAIN}a;b;" hot
	expect_samples 'cut: no table|stuck\+0x' -eq 0
	expect_no_warning
}

# The program's table and symbols are read before the start, and its DWARF only for its first sample.
long_test_dwarf_that_cannot_be_read_costs_only_the_lines() {
	needs two-cpus
	mount_fuse "$W/chain-padded"
	WORK_MS=$ENDLESS taskset -c 1 own/stuck &
	stuck=$!
	await has_worked "$stuck" 30
	start_sampling -p "$stuck" -C 0 -F 199 -o out.folded
	# Opening the file has emptied its cache, and the program first has to get its own pages back.
	await_more_work 20
	echo 1 >/proc/sys/vm/drop_caches
	kill -STOP "$daemon"
	taskset -p 1 "$stuck" >/dev/null
	await_more_work 50
	end_recorder
	expect_callers "$CHAIN" hot
	expect_says 'own/stuck: reading its DWARF has stalled'
}

run_tests
