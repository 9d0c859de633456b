#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Recordings with no end: rotation, and the flight recorder.
. "${0%/*}/../lib/recording.sh"

test_rotated_files_hold_every_sample_once() {
	local summary file parts=()

	WORK_MS=1500 succeed kstrobe record --rotate 300ms -o a.kstrobe -o a.folded "$W/chain"
	expect_says "(wrote a$STAMP.kstrobe\\n.*){3}"
	expect_no_warning
	read_file summary messages

	# A period may have no sample, and "report" rightly warns of an input that is empty.
	for file in a-*.folded; do
		[[ ! -s $file ]] || parts+=("$file")
	done
	succeed kstrobe report "${parts[@]}" -o joined.folded
	expect_no_warning
	report a-*.kstrobe
	expect_no_warning
	expect_match "$summary" ": $(samples -k '') samples in [^\\n]* 0 lost"
	expect cmp joined.folded out.folded
	expect_not compgen -G '*.part'
}

# The file from the future is of a time before the clock was set back.
test_only_the_newest_of_a_series_are_kept() {
	local files

	touch b-{1970,2999}0101T000000.000Z.pb.gz b-mine.pb.gz b.pb.gz
	start_recorder -a --rotate 200ms --keep 2 -F 19 -o b.pb.gz
	await_from "$recorder" test ! -e b-19700101T000000.000Z.pb.gz
	end_recorder
	files=(b*)
	expect_match "${files[*]}" "^(b$STAMP.pb.gz ){2}b-mine.pb.gz b.pb.gz\$"
	expect test ! -e b-29990101T000000.000Z.pb.gz
}

# The workload has so many stacks that the recorder starts its names afresh, with a thread asleep.
long_test_a_sleep_and_its_stack_outlast_the_recorders_names() {
	local sleeper summary

	needs off-cpu
	start_blocked_threads
	sleeper=$pid
	start_workload bushy
	start_recorder -p "$sleeper,$pid" --off-cpu -F 499 --rotate 1h -o c.kstrobe
	expect timeout "$PATIENCE" python3 "$HELPERS/await_new_names.py" 'c-*'
	end_recorder
	read_file summary messages
	stop "$sleeper" "$pid"

	report --weight count c-*.kstrobe
	expect_samples -k ";\\[off-cpu\\];${SOME}parked;.*sleeping" -eq 1
	expect_stacks ';hot$' "^bushy;\\[[a-z-]+\\];_start;${SOME}main;((left|right);){48}hot\$" 1000
	expect_match "$summary" ": $(samples -k '') samples in "
}

# save COUNT: asks the flight recorder for its window, which is then the COUNTth file that it writes.
save() {
	kill -USR2 "$recorder"
	await_saying "$1" wrote
}

test_a_flight_recorder_saves_its_window_on_a_signal_and_carries_on() {
	start_sampling -a -F 199 --last 3s -o d.kstrobe
	"$W/chain-one"
	# That run now leaves the window.
	pause 4
	"$W/chain"
	save 1
	"$W/chain-one"
	end_recorder

	report d-*.kstrobe
	expect_callers "$CHAIN" hot
	expect_samples '^chain-one' -eq 0
	report d.kstrobe
	expect_samples '^chain-one' -gt 20
}

long_test_saves_that_overlap_count_each_sample_once() {
	local total

	start_sampling -a -F 199 --last 300s -o g.kstrobe
	"$W/chain"
	save 1
	"$W/chain"
	save 2
	end_recorder

	report g.kstrobe
	total=$(samples -k '')
	report g-*.kstrobe g.kstrobe
	expect_samples ';hot$' -gt 20
	expect_samples -k '' -eq "$total"
}

test_a_save_has_the_thread_that_is_still_blocked() {
	needs off-cpu
	start_blocked_threads
	start_sampling -p "$pid" --off-cpu --last 60s -o h.kstrobe
	# This is the time that the save must show.
	pause 1
	save 1
	end_recorder
	report h-*.kstrobe
	expect_samples -k ';parked;.*\[sleeping\]$' -gt 500000
}

long_test_it_catches_a_real_time_hog_on_its_own_cpu() {
	taskset -pc 0 "$BASHPID" >/dev/null
	mkfifo gate
	(read -r <gate && WORK_MS=2000 chrt -f 50 "$W/chain" && exec sleep 9999) &
	start_sampling -p $! -F 199 --last 20s --save-on-cpu 70 -o e.kstrobe
	open_gate
	await_saying 1 wrote
	end_recorder
	expect_says "^${STARTED}kstrobe: saving, since the CPU threshold was crossed\\n[^\\n]*\\n[^\\n]* samples in"
	report e-*.kstrobe
	expect_samples "${CHAIN}hot\$" -gt 300
}

test_it_saves_on_a_probes_hit() {
	needs kprobe
	start_sampling -a -F 19 --last 10s --save-on "kprobe:${SYS}sync" -o f.kstrobe
	sync
	await_saying 1 wrote
	end_recorder
	expect_says 'saving, since a probe was hit'
	report --weight count f-*.kstrobe
	expect_samples -k "^sync;.*kprobe:${ANY_SYSCALL}sync" -eq 1
}

run_tests
