#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The JSON of report and diff, the comparison of absolute time, and the gate of diff --fail-above.
. "${0%/*}/../lib/profiles.sh"

# expect_json VALUE FILE KEY...
expect_json() {
	expect_equal "$1" "$("$HELPERS/json_check.py" "$2" get "${@:3}")"
}

expect_schema() {
	expect "$HELPERS/json_check.py" "$1" schema "$KSTROBE_TOP/Documentation/json.md"
}

# write_mix FILE PARSE RENDER [SETTING]...: so many samples in each of two functions, evenly mixed.
write_mix() {
	write_capture "$1" "cpu-clock app|main|parse samples=$2 ${*:4}" "cpu-clock app|main|render samples=$3 ${*:4}"
}

# expect_gate STATUS ARGUMENT...
expect_gate() {
	run kstrobe diff "${@:2}"
	expect_status "$1"
}

test_a_report_in_json_has_the_figures_of_the_text() {
	write_story kstrobe.data
	succeed kstrobe report -o out.json -o -
	expect_schema out.json
	expect_prints ' 76\.92% +76\.92% +500  parse\n'
	expect_json 76.923 out.json events cpu-clock functions parse self percent
	expect_json 400 out.json events cpu-clock functions main total weight
	expect_json kernel out.json events cpu-clock functions vfs_read kind
	expect_json "$HOSTILE_AS_SHOWN web worker" out.json events cpu-clock groups
	expect_json calls out.json events uretprobe:parse unit
	expect_json 7 out.json profile lost
	expect_json 1767225600000 out.json profile start_ms
	expect_json "story $HOSTILE_AS_SHOWN" out.json profile title

	succeed kstrobe report --comm nobody -o empty.json
	expect_schema empty.json
	echo 'a;b 3' >in.folded
	succeed kstrobe report in.folded --format json
	expect_schema output
	expect_json 3 output events '' functions b self weight
}

test_a_share_that_grows_past_the_limit_fails_the_gate() {
	write_mix old 1000 3000
	write_mix new 1400 2600
	expect_gate 3 old new --fail-above 9.9 -o out.json -o -
	expect_says 'regression: parse \(self\) grew by 10\.00 points, from 25\.00% to 35\.00%; noise explains 3\.06\n'
	expect_prints '\+10\.00  parse\n'
	expect_schema out.json
	expect_json True out.json gate failed
	expect_json 'parse parse' out.json gate regressions
	expect_json -10.0 out.json functions render self points

	expect_gate 0 old new --fail-above 10% -o out.json
	expect_says 'passed: nothing has grown by more than 10 points'
	expect_json False out.json gate failed
	expect_gate 0 old old --fail-above 0
	expect_gate 0 old new -o out.json
	expect_schema out.json
}

test_a_growth_that_is_spread_over_many_callees_fails_the_gate() {
	write_capture old 'cpu-clock app|main|parse samples=1000 new_frames=1' 'cpu-clock app|main|render samples=3000'
	write_capture new 'cpu-clock app|main|parse samples=1400 new_frames=1' 'cpu-clock app|main|render samples=2600'
	expect_gate 3 old new --fail-above 5
	expect_says '^kstrobe: regression: parse \(total\) [^\n]*\n$'
}

test_a_growth_within_the_noise_passes_and_is_named() {
	write_mix old 10 30
	write_mix new 14 26
	expect_gate 0 old new --fail-above 5 -o out.json
	expect_says 'within the noise: parse \(self\) grew by 10\.00 points.*too short'
	expect_json 'parse parse' out.json gate within_noise

	# One sample is a large share of a short run, however rare its function was in a long one.
	write_mix old 1 20000
	write_mix new 1 20
	expect_gate 0 old new --fail-above 0
}

test_the_same_samples_count_alike_in_any_unit() {
	write_capture old 'page-faults app|parse samples=10 amount=50000' 'page-faults app|render samples=30 amount=50000'
	write_capture new 'page-faults app|parse samples=14 amount=50000' 'page-faults app|render samples=26 amount=50000'
	expect_gate 0 old new --fail-above 5
	expect_says 'within the noise: parse'
}

# write_turns FILE TURNS PARSE RENDER: two functions take turns, each for so many samples in all.
write_turns() {
	local turn series=() parse=$(($3 / $2)) render=$(($4 / $2))

	for ((turn = 0; turn < $2; turn++)); do
		series+=("cpu-clock app|parse samples=$parse step_ms=1 first_ms=$((turn * (parse + render)))")
		series+=("cpu-clock app|render samples=$render step_ms=1 first_ms=$((turn * (parse + render) + parse))")
	done
	write_capture "$1" --length 3 "${series[@]}"
}

test_phases_and_loops_are_not_taken_for_noise() {
	local turns

	for turns in 1 3 10 30 100; do
		write_turns old $turns 900 2100
		write_turns new $turns 1200 1800
		expect_gate 3 old new --fail-above 5
	done
}

# write_bursts FILE SEED: 300 requests of 20 samples each go at random to 30 functions.
write_bursts() {
	local request series=()

	RANDOM=$2
	for ((request = 0; request < 300; request++)); do
		series+=("cpu-clock app|f$((RANDOM % 30)) samples=20 step_ms=1 first_ms=$((20 * request))")
	done
	write_capture "$1" --length 6 "${series[@]}"
	kstrobe report "$1" --format folded >"$1.folded"
}

test_samples_that_come_in_bursts_have_more_noise() {
	local seed

	for seed in 1 3 5; do
		write_bursts old $seed
		write_bursts new $((seed + 1))
		expect_gate 0 old new --fail-above 0
		expect_gate 3 old.folded new.folded --fail-above 0
		expect_says 'the noise is that of independent samples'
	done
}

test_only_absolute_time_shows_a_uniform_slowdown() {
	write_mix old 1000 3000
	# This was sampled at half the rate.
	write_mix new 550 1650 amount=2000000
	expect_gate 0 old new --fail-above 5
	expect_gate 3 old new --fail-above 5 --absolute -o - -o out.json
	expect_prints 'Before: 4000000 us .*\nChange: \+10\.00%\n.* 3000000 +3300000 +\+7\.50 +3000000 +3300000 +\+7\.50  render\n'
	expect_says 'regression: the whole grew by 10\.00 points, from 4000000 to 4400000 us'
	expect_schema out.json
	expect_json 10.0 out.json whole points
	expect_gate 0 old new --fail-above 11 --absolute
	expect_gate 0 new old --fail-above 0 --absolute
}

test_a_longer_sleep_fails_the_gate() {
	write_capture old 'cpu-clock app|main|work samples=500' 'off-cpu app|main|nap amount=500000000'
	write_capture new 'cpu-clock app|main|work samples=500' 'off-cpu app|main|nap amount=900000000'
	expect_gate 3 old new --fail-above 5
	expect_says 'regression: nap \(total\) grew by 14\.29 points'
}

test_what_cannot_be_compared_is_an_error_and_no_verdict() {
	local points

	write_mix old 100 300
	for points in '' -1 five 1e1 nan 1.2.3 5%%; do
		expect_refusal 2 'takes a number of percentage points' kstrobe diff old old --fail-above "$points"
	done
	expect_refusal 2 'no share can grow by more than 100 points' kstrobe diff old old --fail-above 100
	expect_refusal 2 'does not go with --weight count' kstrobe diff old old --absolute --weight count
	expect_refusal 1 'has no samples to compare' kstrobe diff old old --comm nobody --fail-above 5

	kstrobe report old --format folded >old.folded
	expect_refusal 1 "is in 'samples' and the second is in 'us'" kstrobe diff old.folded old --absolute
	write_capture lossy --lost 40 'cpu-clock app|main|parse samples=400'
	expect_refusal 1 'the second recording lost 40 samples' kstrobe diff old lossy --absolute --fail-above 5
	head -c -20 old >short
	expect_refusal 1 'the second capture was cut short' kstrobe diff old short --absolute --fail-above 5
}

test_frames_are_not_told_apart_by_what_only_one_profile_knows() {
	"$HELPERS/scenes.py" shop >./shop
	succeed kstrobe report shop -o shop.folded
	expect_refusal 1 'shop.folded has no source lines' kstrobe diff shop.folded shop --lines --fail-above 5
	expect_refusal 1 'shop.folded has no libraries' kstrobe diff shop shop.folded --by-library --fail-above 5
	expect_gate 0 shop shop --lines --by-library --fail-above 5
}

# count_failures KIND SUFFIX POINTS: prints in how many of the trials the gate fails.
count_failures() {
	local trial status failures=0

	for ((trial = 1; trial <= 100; trial++)); do
		run kstrobe diff "guest/before-$trial$2" "guest/$1-$trial$2" --fail-above "$3"
		[[ $status == [03] ]] || fail "status $status in trial $trial"
		[[ $1 != slower || $status == 0 ]] || expect_says 'regression: lookup \(self\)'
		failures=$((failures + status / 3))
	done
	echo "$failures"
}

# With a limit of zero, only the estimate of the noise keeps the gate from failing.
long_test_the_gate_on_real_recordings() {
	local capture alarms caught naive

	mkdir guest
	gcc -O2 -static -o guest/requests "$KSTROBE_TOP/selftests/workloads/requests.c"
	cp "$HELPERS/record-requests.sh" guest
	"$KSTROBE_TOP/tools/vm" run -k 6.1-x86_64 --one-jdk --icount --timeout "$TIME_LIMIT" --share guest -- \
		sh record-requests.sh 100 &>messages
	for capture in guest/{before,same}-*.kstrobe; do
		kstrobe report "$capture" --format folded >"${capture%.kstrobe}.folded"
	done
	alarms=$(count_failures same .kstrobe 0) caught=$(count_failures slower .kstrobe 5) naive=$(count_failures same .folded 0)
	note "$alarms false alarms, $caught regressions caught; $naive false alarms if the samples are taken to be independent"
	expect_between 0 "$alarms" 2
	expect_between 95 "$caught" 100
	expect_between 20 "$naive" 100
}

run_tests
