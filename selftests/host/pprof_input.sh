#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# "kstrobe report" on pprof files: its own, Go's, and broken ones.
. "${0%/*}/../lib/profiles.sh"

REAL=$SAMPLES/format-2.kstrobe

# expect_round_trip CAPTURE EVENT [OPTION]...
expect_round_trip() {
	succeed kstrobe report "$1" -e "$2" -o a.pb.gz
	expect_folded "$(kstrobe report "$1" -e "$2" --format folded "${@:3}" 2>/dev/null)" a.pb.gz "${@:3}"
}

test_our_own_files_come_back_as_they_were() {
	local options

	expect_round_trip "$REAL" cpu-clock --lines
	expect_round_trip "$REAL" 'kretprobe:*'
	write_capture story 'cpu-clock web|main|parse cgroup=/web samples=30' 'cpu-clock web|k:vfs_read file=[ext4] cgroup=/web samples=10' \
		'cpu-clock worker|work process=web cgroup=/web/pool tid=11 samples=20' 'cpu-clock other|f pid=20 tid=20 end=5 samples=5'
	for options in '--weight time' '--group process' '--group cgroup' '--pid 10' '--tid 11' '--cgroup pool' '--comm web' '--match vfs'; do
		# shellcheck disable=SC2086 # an option and its value
		expect_round_trip story cpu-clock $options
	done
	write_capture others 'off-cpu app|python:f|java:g amount=3000 samples=2' 'page-faults app|touch amount=7 samples=10'
	succeed kstrobe report others -o b.pb.gz
	expect_folded 'app;f (main.py)_[j];g_[j];[sleeping] 6' b.pb.gz -e off-cpu
	expect_folded 'app;touch 70' b.pb.gz -e page-faults

	# Neither compression nor a second conversion changes anything.
	succeed kstrobe report a.pb.gz -o again.pb.gz -o a.folded
	expect_folded "$(<a.folded)" again.pb.gz
	gunzip <a.pb.gz | expect_folded "$(<a.folded)" -
}

test_files_are_added_up_and_compared_with_captures() {
	write_capture fast 'cpu-clock app|work samples=30'
	write_capture slow 'cpu-clock app|rest samples=10 amount=5000000'
	succeed kstrobe report fast -o fast.pb.gz
	succeed kstrobe report slow -o slow.pb.gz
	expect_folded 'app;work 90' fast.pb.gz fast.pb.gz fast
	expect_folded 'app;rest 50000\napp;work 30000' fast.pb.gz slow.pb.gz
	succeed kstrobe diff fast fast.pb.gz
	expect_prints "No function's share has changed"
}

test_an_event_of_two_files_can_be_compared() {
	write_story story
	succeed kstrobe report story -o story.pb.gz
	expect_refusal 1 'choose one event with -e' kstrobe diff story.pb.gz story.pb.gz
	succeed kstrobe diff story.pb.gz story.pb.gz -e 'uretprobe*'
	expect_prints '^Before: 4 '

	expect_refusal 1 'story.pb.gz does not say how many samples' kstrobe diff story.pb.gz story.pb.gz -e 'uretprobe*' --fail-above 5
	succeed kstrobe report story -e cpu-clock -o cpu.pb.gz
	succeed kstrobe diff cpu.pb.gz cpu.pb.gz --fail-above 5
}

# weight_of FUNCTION ARGUMENT...: prints the weight of the stacks that have the function, by kstrobe.
weight_of() {
	kstrobe report --format folded --match "^$1\$" "${@:2}" | awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}

# pprof_weight_of FUNCTION ARGUMENT...: likewise, by Google's reader.
pprof_weight_of() {
	pprof -top "${@:2}" 2>/dev/null | awk -v name="$1" '$6 == name { print $4 + 0 }'
}

test_gos_own_profiles_have_the_totals_that_pprof_finds() {
	GOCACHE=$KSTROBE_TOP/build/go-cache go build -o busy "$KSTROBE_TOP/selftests/helpers/busy.go"
	./busy
	expect_equal "$(pprof_weight_of main.spin -sample_index=samples cpu.pprof)" "$(weight_of main.spin cpu.pprof)"
	expect_equal "$(pprof_weight_of main.spin -unit=us cpu.pprof)" "$(weight_of main.spin --weight time cpu.pprof)"
	succeed kstrobe report --format folded cpu.pprof
	expect_prints '(^|\n)busy;runtime.main;main.main;main.spin(_\[i\])? [0-9]+\n'

	expect_equal "$(pprof_weight_of main.allocate -unit=B -sample_index=inuse_space heap.pprof)" \
		"$(weight_of main.allocate -e inuse_space heap.pprof)"
	expect_equal "$(pprof_weight_of main.allocate -sample_index=alloc_objects heap.pprof)" \
		"$(weight_of main.allocate -e alloc_objects heap.pprof)"
	expect_refusal 1 'would add up alloc_space \(bytes\) and inuse_space \(bytes\)' kstrobe report heap.pprof -e '*_space' --format folded

	pprof -proto -diff_base heap.pprof heap.pprof >difference.pprof 2>/dev/null
	expect_refusal 1 'it has negative values' kstrobe report difference.pprof
}

test_a_file_that_is_not_whole_is_refused_with_its_cause() {
	write_story story
	succeed kstrobe report story -o a.pb.gz -o a.firefox.json.gz
	head -c -20 a.pb.gz >short
	expect_refusal 1 'short: its compressed data was cut short' kstrobe report short
	{ head -c -8 a.pb.gz && printf 12345678; } >damaged
	expect_refusal 1 'damaged: its compressed data is damaged' kstrobe report damaged
	gunzip <a.pb.gz | head -c -3 | gzip >part
	expect_refusal 1 'not a valid pprof profile' kstrobe report part
	expect_refusal 1 'not a valid pprof profile' kstrobe report a.firefox.json.gz
	echo 'app;main 1' | gzip >folded.gz
	expect_refusal 1 'not a valid pprof profile' kstrobe report folded.gz
	printf '\x0a\x02\x08\x00\x32\x00\x12\x04\x08\x07\x10\x01' >dangling
	expect_refusal 1 'it refers to a location that it lacks' kstrobe report dangling
	expect_refusal 1 'has no CPUs or times' kstrobe report a.pb.gz --time 1-2
}

run_tests
