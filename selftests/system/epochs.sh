#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Recordings of ever-new stacks, which outgrow one epoch, and on a small board its memory.

. "${0%/*}/../lib/recording.sh"

NOVEL="${MAIN}((l|r);){64}leaf\$"

# record_novel STACKS ARGUMENT...: sets $recorded to the number of samples. The workload runs only while
# the recorder is idle, so that no sample is lost on a slow machine.
record_novel() {
	succeed taskset -c 0 kstrobe record -e page-faults/period=1/ "${@:2}" -- chrt --idle 0 "$W/novel" "$1"
	matches "$(<messages)" 'kstrobe: ([0-9]+) samples in' || abort "there is no summary"
	recorded=${BASH_REMATCH[1]}
	expect_between "$1" "$recorded" $(($1 * 2))
}

# read_output FILE COMMAND...: the file is a FIFO, since it would not fit in memory. The result is in FILE.read.
read_output() {
	mkfifo "$1"
	"${@:2}" <"$1" >"$1.read" &
}

test_stacks_are_right_across_epochs() {
	record_novel 12000 -o out.kstrobe -o out.folded
	expect_equal "$recorded" "$(samples -k '')"
	# Without hooks, the first stacks are cut until the program's mappings have been scanned.
	if has_feature map-hooks; then
		expect_samples "$NOVEL" -eq 12000
	else
		expect_stacks "$UNCUT.*;leaf\$" "$NOVEL" 1000
	fi
	mv out.folded recorded.folded
	report out.kstrobe
	expect cmp out.folded recorded.folded
}

# The sleeper's stack was taken in the first epoch, and its time ends in the last.
long_test_a_blocked_thread_keeps_its_stack_across_epochs() {
	local outputs

	needs off-cpu
	for outputs in out.kstrobe 'out.kstrobe -o out.txt'; do
		# shellcheck disable=SC2086 # that is one output or two
		record_novel 12000 --off-cpu -o $outputs
		report -e off-cpu out.kstrobe
		expect_samples -k "${THREAD}sleeper;pause;.*\\[sleeping\\]\$" -gt 100000
		expect_samples 'unknown' -eq 0
	done
}

# Ten times the samples of ten seconds at the usual rate
long_test_every_output_of_a_hundred_thousand_new_stacks() {
	read_output big.folded "$HELPERS/weights.awk"
	read_output big.script grep -c ' page-faults'
	read_output big.svg tail -n 1
	read_output big.html tail -n 1
	read_output big.pb.gz gzip -t
	read_output big.kstrobe cksum
	record_novel 100000 -o big.folded -o big.script -o big.svg -o big.html -o big.pb.gz -o big.kstrobe -o big.txt
	wait
	expect_equal "$recorded" "$(<big.folded.read)"
	expect_equal "$recorded" "$(<big.script.read)"
	expect_file big.svg.read '</svg>'
	expect_file big.html.read '</html>'
	expect_file big.txt "[^0-9]$recorded (samples|events)"
	expect_equal 7 "$(grep -c 'wrote big' messages)"
}

run_tests
