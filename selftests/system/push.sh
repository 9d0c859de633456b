#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# "kstrobe record --push", to helpers/backend.py on loopback. host/push has the protocols' details.
. "${0%/*}/../lib/recording.sh"
. "${0%/*}/../lib/backend.sh"

test_each_sample_arrives_once_although_the_server_hangs() {
	local summary

	start_backend
	start_sampling -a -F 199 --rotate 200ms --push "$url" --push-spool spool --label env=test -o a.kstrobe -o a.codeguru.json
	await_from "$recorder" has_requests 1
	kill -STOP "$backend"
	# The recorder's queue of intervals is three long, so many more than that show that it does not wait for the server.
	WORK_MS=500 "$W/chain"
	await_saying 24 wrote
	kill -CONT "$backend"
	await_from "$recorder" has_requests 6
	end_recorder
	read_file summary messages
	expect_match "$summary" "wrote a$STAMP.codeguru.json\\n.* 0 lost.*and dropped 0\\n"

	# A slow guest may leave some for the next run, which has none of its own.
	while compgen -G 'spool/*/*' >/dev/null; do
		succeed kstrobe record -e page-faults -c 1000000000 --rotate 1h --push "$url" --push-spool spool -- true
	done
	expect_equal '' "$(diff <(recorded_stacks a-*.kstrobe) <(stacks_of samples/count))"
	expect_file samples "env=test,[^\\n]*process.executable.name=chain,[^\\n]*;main;a;b;hot	"
	expect_no_faults
}

test_a_single_recording_is_pushed_at_its_end_or_fails() {
	start_backend --down
	run kstrobe record --push "$url" --push-protocol pyroscope --push-spool spool -- "$W/chain"
	expect_status 1
	expect_says 'cannot push to [^\n]*; the samples wait in the spool\n.*samples wait in spool/pyroscope-'
	file_matches messages ': ([0-9]+) samples in '
	first=${BASH_REMATCH[1]}

	kill -USR1 "$backend"
	succeed kstrobe record --push "$url" --push-protocol pyroscope --push-spool spool -- "$W/chain"
	file_matches messages ': ([0-9]+) samples in '
	expect_equal $((first + BASH_REMATCH[1])) "$(total_of samples/count)"
	expect test ! -e kstrobe.data

	printf '%s\n' accept accept 400 >plan
	run kstrobe record --push "$url" --push-protocol pyroscope --push-spool spool -- "$W/chain"
	expect_status 1
	expect_says 'pushed 0 samples to [^ ]+, and dropped [1-9]'
}

test_otlp_has_the_fields_of_each_sample() {
	needs kprobe
	succeed kstrobe record -e "kprobe:${SYS}sync number=\\7:s32 name=\$comm" -o a.otlp -- sync
	succeed python3 "$HELPERS/wire.py" otlp a.otlp
	expect_prints '/count	[^\n]*name=sync,number=7,process.executable.name=sync,[^\n]*	1\n$'
}

# expect_refused PATTERN OPTION...
expect_refused() {
	run kstrobe record -a -d 1 --push-spool spool "${@:2}"
	expect_status 2
	expect_says "$1"
	expect_file_lacks messages s3cret
}

test_options_that_cannot_work_are_refused_before_recording() {
	start_backend --down
	expect_refused 'go with --push URL'
	expect_refused 'give --push once' --push "$url" --push "$url"
	expect_refused 'saves of --last may overlap' --push "$url" --last 10s
	expect_refused 'no user, password or query' --push "http://me:s3cret@127.0.0.1:$port"
}

run_tests
