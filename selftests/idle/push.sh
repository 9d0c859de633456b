#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# More than an hour of "kstrobe record --push", in a guest that leaps over its idle time. That clock races while the guest
# waits for the host's files, so the limits here are long.
TIME_LIMIT=100000 PATIENCE=10000 POLL=1
. "${0%/*}/../lib/recording.sh"
. "${0%/*}/../lib/backend.sh"

# The spool has room for about eight intervals.
start_pushing() {
	start_recorder -a --idle -F 19 --rotate 60s --push "$url" --push-spool spool --push-spool-size 32K -o a.kstrobe
	await_saying 1 'recording has started'
}

# work MINUTES: each minute has a new process, and a little work.
work() {
	local minute

	for ((minute = 0; minute < $1; minute++)); do
		WORK_MS=60 "$W/chain"
		pause 60
		memory_of RssAnon >>memory
	done
}

# memory_of KIND: prints a figure of the recorder's in kB.
memory_of() {
	sed -n "s/^$1:[^0-9]*\\([0-9]*\\).*/\\1/p" "/proc/$recorder/status"
}

spool_is_empty() {
	! compgen -G 'spool/*/*' >/dev/null
}

# The backend is only ever taken away between two requests. One that it had read and not answered would rightly come twice.
between_requests() {
	local before

	before=$(wc -l <requests)
	await has_requests $((before + 1))
	await spool_is_empty
}

# sum_said PATTERN: adds up the numbers that follow the pattern in the messages of both runs.
sum_said() {
	sed -n "s/.*$1\\([0-9][0-9]*\\).*/\\1/p" first-run messages | awk '{ sum += $1 } END { print sum }'
}

long_test_an_hour_through_an_outage_a_429_and_a_restart() {
	local start early late recorded arrived dropped

	start_backend
	start_pushing
	start=$SECONDS
	work 10
	between_requests
	early=$(memory_of RssAnon)

	# The outage outlasts the spool.
	stop "$backend"
	work 14
	start_backend --port "$port"
	work 2
	between_requests
	{ sed 's/.*/accept/' requests && echo '429 after=150'; } >plan
	work 6
	# The server hangs for longer than a request may take.
	between_requests
	kill -STOP "$backend"
	work 5
	kill -CONT "$backend"
	work 21
	between_requests
	late=$(memory_of RssAnon)
	note "after $((SECONDS - start)) s, the recorder has $late kB of its own, from $early kB; its peak is $(memory_of VmHWM) kB in all"
	note "in each minute: $(xargs <memory)"
	note "it has used $(awk '{ sum += $1 } END { printf "%.0f", sum / 1e6 }' "/proc/$recorder/task"/*/schedstat) ms of CPU time"
	expect test $((SECONDS - start)) -ge 3400
	expect_between 1 "$late" $((early + 1024))

	# The recorder is restarted while intervals wait.
	stop "$backend"
	work 3
	kill "$recorder"
	await_recorder 1
	expect_says ' 0 lost.*samples wait in spool'
	expect_file_lacks messages twice
	mv messages first-run
	start_pushing
	work 1
	start_backend --port "$port"
	work 2
	end_recorder
	expect_says 'an earlier run has left.* 0 lost.*and dropped 0\n'
	expect test $((SECONDS - start)) -ge 3600

	recorded=$(recorded_stacks --idle a-*.kstrobe | awk '{ sum += $NF } END { print sum }')
	arrived=$(total_of samples/count) dropped=$(sum_said 'and dropped ')
	note "in $((SECONDS - start)) s, $recorded samples were recorded, $arrived arrived in $(grep -c accept requests) requests, and $dropped were dropped"
	expect_equal "$recorded" $((arrived + dropped))
	expect_equal "$arrived" "$(sum_said ': pushed ')"
	expect_between 1 "$dropped" $((recorded / 4))
	expect_equal '' "$(cut -d ' ' -f 2 profiles | sort | uniq -d)"
	expect test "$(awk 'refused { print $1 - refused; exit } $2 == 429 { refused = $1 }' requests)" -ge 150000
	expect spool_is_empty
	expect_no_faults
}

run_tests
