#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Pushing made-up captures to helpers/backend.py on loopback: each protocol, its retries, the spool, certificates and secrets.
. "${0%/*}/../lib/profiles.sh"
. "${0%/*}/../lib/backend.sh"

CONTAINER=0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
PUSH=$TESTS/helpers/push

build_pusher() {
	local libraries

	env -u MAKEFLAGS make -s -C "$KSTROBE_TOP" O="${TESTS%/*}" "${TESTS%/*}/kstrobe.pc"
	read -ra libraries < <(sed -n 's/^Libs.private://p' "$TESTS/../kstrobe.pc")
	gcc -D_GNU_SOURCE -I"$KSTROBE_TOP"/{include,user} -o "$PUSH" "$KSTROBE_TOP/selftests/helpers/push.c" \
		"$TESTS/../libkstrobe.a" "${libraries[@]}" -pthread
}

# push 'LINE...' [SETTING]...: helpers/push.c explains both.
push() {
	succeed timeout "$PATIENCE" "$PUSH" "$url" "${@:2}" <<<"${1// /$'\n'}"
}

# start_pusher [SETTING]...: likewise, in the background. Its input is the descriptor $lines.
start_pusher() {
	rm -f input
	mkfifo input
	"$PUSH" "$url" "$@" <input 2>messages &
	pusher=$!
	exec {lines}>input
}

end_pusher() {
	exec {lines}>&-
	await has_exited "$pusher"
	expect wait "$pusher"
}

# write_intervals COUNT: the capture named N has 10^(N-1) samples, so that a total says which of them are in it.
write_intervals() {
	local number

	for ((number = 1; number <= $1; number++)); do
		write_capture "$number" --start "$number" "cpu-clock app|main|work count=$((10 ** (number - 1)))"
	done
}

# expect_outcome PUSHED DROPPED
expect_outcome() {
	expect_says "pushed $1 samples to [^ ]+, and dropped $2\\n"
	expect_no_faults
}

# gap_before N: prints the milliseconds between the Nth request and the one before.
gap_before() {
	awk -v wanted="$1" 'NR == wanted { print $1 - last } { last = $1 }' requests
}

write_mixture() {
	write_capture mixture --length 10 \
		"cpu-clock worker|main|parse samples=30 process=web tid=11 cgroup=/system.slice/docker-$CONTAINER.scope" \
		'cpu-clock HOSTILE|main|k:vfs_read|HOSTILE samples=5 pid=20 tid=20' \
		'off-cpu app|main|wait samples=4 amount=2500 pid=30 tid=30' \
		'uretprobe:a.out:f* app|main|f samples=7 values=1 pid=30 tid=30'
}

expect_mixture() {
	expect_equal "$(recorded_stacks mixture -e cpu-clock)" "$(stacks_of samples/count)"
	expect_equal 'app;main;wait;[sleeping] 10000' "$(stacks_of off_cpu/nanoseconds)"
	expect_equal 'app;main;f 7' "$(stacks_of uretprobe_a_out_f_/count)"
	expect_outcome 46 0
	expect_equal '' "$(find spool -type f)"
}

test_otlp_has_every_event_and_every_label() {
	write_mixture
	start_backend
	push mixture k8s.pod=web-1
	expect_mixture
	expect_file samples "	container.id=$CONTAINER,event=cpu-clock,host.name=lab,k8s.pod=web-1,process.executable.name=web,$(
		)process.linux.cgroup=/system.slice/docker-$CONTAINER.scope,process.pid=10,service.name=web,thread.id=11,thread.name=worker	"
	expect_file profiles '^otlp [0-9a-f]{32} 1767225600000000000 10000000000 1000000 cpu/nanoseconds\n.* 0 \n'
	expect_equal 4 "$(cut -d ' ' -f 2 profiles | sort -u | wc -l)"
}

test_pyroscope_has_a_series_for_each_event() {
	write_mixture
	start_backend
	push mixture protocol=pyroscope k8s.pod=web-1
	expect_mixture
	expect_equal 35000000 "$(total_of cpu/nanoseconds)"
	expect_file samples "	__delta__=false,cgroup=[^,]+,container_id=$CONTAINER,event=cpu-clock,host=lab,k8s_pod=web-1,process=web,$(
		)process_id=10,service_name=lab,thread=worker,thread_id=11	"
	expect_equal 'process_cpu off_cpu uretprobe_a_out_f_' "$(cut -d ' ' -f 1 profiles | xargs)"

	rm samples
	push mixture protocol=pyroscope service.name=shop host=rack-7
	expect_file samples 'host=rack-7,[^\n]*service_name=shop,'
}

test_parca_is_known_by_the_path_of_its_url() {
	write_mixture
	start_backend
	url+=/under/api/profiles/writeraw
	push mixture
	expect_mixture
	expect_file profiles '^process_cpu - 1767225600000000000 10000000000 1000000 cpu/nanoseconds\n'
}

test_a_large_interval_is_cut_to_the_servers_limits() {
	local protocol

	write_capture many 'cpu-clock app|main samples=17000 new_frames=4'
	write_capture deep 'cpu-clock app|main samples=2600 new_frames=800'
	start_backend
	for protocol in otlp pyroscope; do
		rm -f samples
		push 'many deep drain' protocol=$protocol
		expect_outcome 19600 0
		expect_equal "$({ recorded_stacks many && recorded_stacks deep; } | sort | cksum)" "$(stacks_of samples/count | sort | cksum)"
	done
}

test_each_protocol_retries_just_what_it_may() {
	write_intervals 5
	start_backend
	printf '%s\n' 502 accept 504 accept 500 400 307 >plan
	push '1 2 3 4 5 drain'
	expect_actions 502 accept 504 accept 500 400 307
	expect_outcome 11 11100
	expect_says '100 samples were dropped and not pushed, 100 so far: the server answered with status 500: not\\x1b\[2Jno\n'

	rm requests
	printf '%s\n' 500 accept 400 >plan
	push '1 2 drain' protocol=pyroscope
	expect_actions 500 accept 400
	expect_outcome 1 10
	expect_says 'status 400: \{"message":"not now"\}\n'

	rm requests
	printf '%s\n' 503 accept 500 >plan
	push '1 2 drain' protocol=parca
	expect_actions 503 accept 500
	expect_outcome 1 10
	expect_equal 13 "$(total_of samples/count)"
}

test_the_wait_grows_and_obeys_retry_after() {
	write_intervals 3
	start_backend
	printf '%s\n' '429 after=2' accept '503 date=3' accept 503 503 503 >plan
	push '1 2 3 drain'
	expect_outcome 111 0
	expect test "$(gap_before 2)" -ge 2000
	expect test "$(gap_before 4)" -ge 1500
	expect test "$(gap_before 6)" -ge 500
	expect test "$(gap_before 8)" -ge 2000
	expect_equal 3 "$(grep -c 'cannot push to' messages)"
	expect_equal 3 "$(grep -c 'takes profiles again' messages)"

	# The end of a run is no reason to come back sooner.
	rm requests
	echo '429 after=600' >plan
	push 1
	expect_actions 429
	expect_says '\n1 samples wait in spool/otlp-[0-9a-f]{8} for the next run\n'
}

long_test_a_request_that_keeps_failing_holds_up_no_other() {
	write_intervals 2
	start_backend
	printf '%s\n' 500 500 500 500 >plan
	push '1 2 drain' protocol=pyroscope
	expect_outcome 11 0
	expect_equal '1767225602000000000 1767225601000000000' "$(cut -d ' ' -f 3 profiles | xargs)"
}

test_a_success_in_name_alone_is_not_counted_as_one() {
	write_intervals 3
	start_backend
	printf '%s\n' partial warning page >plan
	push '1 2 3 drain'
	expect_actions partial warning page accept
	expect_outcome 110 1
	expect_says 'rejected some or all with status 200: stale\n.*status 200: dated\n.*it answered with a web page'
}

test_a_request_with_no_reply_is_sent_again_as_it_was_and_is_counted() {
	write_intervals 1
	start_backend
	echo close >plan
	push '1 drain'
	expect_actions close accept
	expect_equal 1 "$(cut -d ' ' -f 3 requests | uniq | wc -l)"
	expect_says '\n1 samples were sent and had no reply, so the server may get them twice\n'
}

test_a_server_that_never_says_continue_gets_the_body_anyway() {
	write_intervals 1
	start_backend --old
	push '1 drain'
	expect_outcome 1 0
}

test_the_spool_keeps_the_newest_within_its_size_for_the_next_run() {
	write_intervals 5
	start_backend --down
	start_pusher size=12288
	printf '%s\n' 1 2 3 4 5 >&"$lines"
	end_pusher
	# The first may be on its way when room is needed, and the second then goes in its place.
	expect_says 'oldest in a full spool.*pushed 0 samples to [^ ]+, and dropped (11\n11100|110\n11001|101\n11010) samples wait'
	expect_equal '600 600 600' "$(find spool -type f -printf '%m\n' | xargs)"
	expect_equal 700 "$(find spool -type d -printf '%m\n' | uniq)"
	file_matches messages '([0-9]+) samples wait'
	waiting=${BASH_REMATCH[1]}

	kill -USR1 "$backend"
	# Another protocol, like another server, gets none of them.
	push drain protocol=parca
	expect_outcome 0 0
	push drain
	expect_says "^an earlier run has left $waiting samples to push\\n"
	expect_outcome "$waiting" 0
	expect_equal "$waiting" "$(total_of samples/count)"
}

test_what_the_spool_loses_is_counted() {
	local files

	write_intervals 3
	write_capture large 'cpu-clock app|main samples=2000 new_frames=20'
	start_backend --down
	push '1 2 3 large' size=16384
	expect_says '2000 samples were dropped and not pushed, 2000 so far: they do not fit in the spool'
	files=(spool/*/*)
	mv "${files[0]}" "${files[0]%.request}.part"
	: >"${files[1]}"
	echo mine >"${files[0]%/*}/notes"
	kill -USR1 "$backend"
	push drain
	expect_outcome 100 11
	expect_equal notes "$(ls spool/*)"
}

long_test_a_server_that_hangs_holds_up_nothing_and_gets_each_request_once() {
	write_intervals 3
	start_backend
	start_pusher
	echo 1 >&"$lines"
	await_from "$pusher" has_requests 1
	await_from "$pusher" spool_is_empty
	kill -STOP "$backend"
	printf '%s\n' 2 3 >&"$lines"
	await_from "$pusher" file_matches messages 'added 3'
	end_pusher
	expect_says 'it has not answered.*\n110 samples wait'
	expect_file_lacks messages twice

	kill -CONT "$backend"
	push drain
	expect_equal 111 "$(total_of samples/count)"
}

spool_is_empty() {
	[[ -z $(find spool -type f) ]]
}

expect_refused() {
	expect_refusal 1 "$1" "$PUSH" "${@:2}"
	expect_file_lacks messages s3cret
}

test_a_spool_is_one_recorders_and_one_users() {
	start_backend
	start_pusher
	write_intervals 1
	echo 1 >&"$lines"
	await_from "$pusher" has_requests 1
	expect_refused 'cannot keep unsent profiles in spool/otlp-[0-9a-f]+ \(push-spool\): another kstrobe is using it' "$url"
	end_pusher
	chmod 777 spool/*
	expect_refused 'is open to others' "$url"
}

# make_certificate NAME ADDRESS: NAME.pem has the key too.
make_certificate() {
	succeed openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test \
		-addext "subjectAltName=IP:$2" -keyout "$1.key" -out "$1.crt"
	cat "$1".{key,crt} >"$1.pem"
}

test_a_certificate_is_checked_before_anything_is_sent() {
	write_intervals 1
	make_certificate right 127.0.0.1
	make_certificate misnamed 127.0.0.2
	start_backend --certificate misnamed.pem
	url=https://127.0.0.1:$port
	push 1 ca=misnamed.crt
	expect_says 'cannot push to [^ ]+: [^\n]*subject name[^\n]*; the samples wait'

	start_backend --certificate right.pem
	url=https://127.0.0.1:$port
	push 1
	expect_says 'cannot push to [^ ]+: SSL certificate problem'
	push '' ca=misnamed.crt
	expect_says 'cannot push to [^ ]+: SSL certificate problem'
	expect test ! -e requests
	push '' ca=right.crt
	expect_outcome 1 0
}

test_headers_come_from_a_private_file_as_it_is_at_each_request() {
	write_intervals 3
	start_backend
	printf '%s\n' 'Authorization: Bearer s3cret' 'X-Scope-OrgID: shop' >wanted-headers
	(umask 077 && printf '\xef\xbb\xbf# ours\r\n\r\nAuthorization: Bearer s3cret \r\nX-Scope-OrgID: shop' >headers)
	# The backend would refuse a request that came to it as to a proxy.
	http_proxy=$url no_proxy='' start_pusher headers=headers
	echo 1 >&"$lines"
	await_from "$pusher" has_requests 1
	echo 'Authorization: Bearer s3cret-2' | tee wanted-headers >headers
	echo 2 >&"$lines"
	end_pusher
	expect_actions accept accept
	push 3
	expect_outcome 0 100
	expect_not grep -rq s3cret messages spool
}

test_no_refusal_repeats_a_secret() {
	start_backend
	expect_refused 'no user, password or query' "http://me:s3cret@127.0.0.1:$port"
	expect_refused 'no user, password or query' "$url/?token=s3cret"
	expect_refused 'has to start with https:// or http://' "127.0.0.1:$port"
	expect_refused 'has to start with https:// or http://' file:///dev/null
	expect_refused 'no valid port' http://127.0.0.1:65536
	expect_refused "no protocol named 'grpc'" "$url" protocol=grpc
	expect_refused 'of no use unless' "$url" ca=port

	echo 'Authorization: s3cret' >headers
	chmod 644 headers
	expect_refused 'cannot take headers from headers: it is for secrets, and every user can read it' "$url" headers=headers
	chmod 600 headers
	printf 'A: b\r\nBearer s3cret\n' >headers
	expect_refused 'line 2: it is not NAME: VALUE' "$url" headers=headers
	printf 'A\0:\0 \0b\0' >headers
	expect_refused 'it has a NUL byte' "$url" headers=headers
	expect_refused 'absent: No such file' "$url" headers=absent
	expect test ! -e spool
}

build_pusher && run_tests
