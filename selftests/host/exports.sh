#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Other projects' own readers find the stacks and the totals that "kstrobe report" does: the OpenTelemetry Collector's, the
# Firefox Profiler's and pprof. CodeGuru is only a service, so AWS's client uploads to helpers/backend.py in its place.
. "${0%/*}/../lib/profiles.sh"
. "${0%/*}/../lib/backend.sh"

REAL=$SAMPLES/format-2.kstrobe
CONTAINER=0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef

write_fleet() {
	local web="process=web cgroup=/kubepods/pod1/cri-containerd-$CONTAINER.scope"

	write_capture fleet --length 10 --title 'fleet HOSTILE' \
		"cpu-clock web|main|serve|parse $web samples=300 step_ms=10" \
		"cpu-clock web|main|serve|k:vfs_read $web samples=100 first_ms=3000 step_ms=10" \
		"off-cpu web|main|serve|k:schedule $web first_ms=4000 amount=6000000000" \
		"cpu-clock worker|clone|java:Work.run $web tid=11 samples=200" \
		"cpu-clock worker|clone|java:Work.run $web tid=12 samples=20" \
		'cpu-clock HOSTILE|HOSTILE pid=20 tid=20 end=5 samples=50' \
		'written log|main|write pid=30 tid=30 values=/a,-1,7 samples=2 amount=7'
}

long_test_the_collectors_decoder_finds_the_same_stacks_and_labels() {
	local decode

	decode=$("$KSTROBE_TOP/tools/consumer" collector)
	succeed kstrobe report "$REAL" -o real.otlp
	"$decode" <real.otlp >samples
	expect_equal "$(recorded_stacks "$REAL" -e cpu-clock)" "$(stacks_of samples/count)"
	expect_equal "$(recorded_stacks "$REAL" -e 'kprobe:*')" "$(stacks_of kprobe_do_sys_openat2/count)"
	expect_equal "$(recorded_stacks "$REAL" -e 'kretprobe:*')" "$(stacks_of kretprobe_vfs_read_period_2_/count)"
	expect_equal "$(kstrobe script "$REAL" -e off-cpu | awk '/ off-cpu: / { sum += $(NF - 1) } END { printf "%.0f", sum }')" \
		"$(total_of off_cpu/nanoseconds)"
	# The backend of the other tests reads OTLP in the same way.
	expect_equal "$(<samples)" "$("$HELPERS/wire.py" otlp real.otlp)"

	write_fleet
	succeed kstrobe report fleet -o fleet.otlp --label env=prod --label 'note=a=b c' --label service.name=shop
	"$decode" <fleet.otlp >samples
	expect_equal "$(recorded_stacks fleet -e cpu-clock)" "$(stacks_of samples/count)"
	expect_file samples "	container.id=$CONTAINER,env=prod,event=cpu-clock,host.name=lab,note=a=b c,process.executable.name=web,$(
		)process.linux.cgroup=/kubepods/[^,]+,process.pid=10,service.name=shop,thread.id=12,thread.name=worker	clone;Work.run	20\\n"
	expect_equal 'log;main;write 14' "$(stacks_of written/bytes)"
}

# pprof_stacks FILE: prints what Google's reader finds for the first sample type, as recorded_stacks does.
pprof_stacks() {
	pprof -sample_index=0 -traces "$1" 2>/dev/null | awk '
		function finish() { if (stack) sums[thread ";" stack] += count; stack = "" }
		/^-+\+-+$/ { finish(); next }
		$1 == "thread:" { thread = $2 }
		/^ +[0-9]+   [^ ]/ { count = $1; stack = substr($0, 14); sub(/ \(inline\)$/, "", stack); next }
		stack { frame = substr($0, 14); sub(/ \(inline\)$/, "", frame); stack = frame ";" stack }
		END { for (stack in sums) print stack, sums[stack] }' | LC_ALL=C sort
}

test_pprof_finds_the_same_stacks_and_every_label_at_once() {
	succeed kstrobe report "$REAL" -e cpu-clock -o real.pb.gz
	expect_equal "$(recorded_stacks "$REAL" -e cpu-clock)" "$(pprof_stacks real.pb.gz)"

	write_fleet
	succeed kstrobe report fleet -e cpu-clock -o fleet.pb.gz --label env=prod
	succeed pprof -sample_index=0 -tags fleet.pb.gz
	expect_prints "cgroup: Total 620.*container_id: Total 620[^\\n]*\\n[^\\n]*: $CONTAINER\\n.*env: Total 670.*host: Total 670[^\\n]*\\n$(
		)[^\\n]*: lab\\n.*process: Total 670.*process_id: Total 670.*thread: Total 670.*thread_id: Total 670"
	succeed pprof -sample_index=0 -tagfocus=thread_id=12 -top fleet.pb.gz
	expect_prints 'accounting for 20, '

	# The root that --group gives is a frame, and takes no label's place.
	succeed kstrobe report fleet -e cpu-clock --group process -o fleet.pb.gz
	"$HELPERS/wire.py" pprof fleet.pb.gz >samples
	expect_file samples 'process=web,process_id=10,thread=worker,thread_id=12	web \(10\);clone;Work.run	20\n'
}

test_otlp_has_the_same_stacks() {
	succeed kstrobe report "$REAL" -o real.otlp
	"$HELPERS/wire.py" otlp real.otlp >samples
	expect_equal "$(recorded_stacks "$REAL" -e cpu-clock)" "$(stacks_of samples/count)"
}

test_the_threads_of_a_pool_lose_their_ids_only_in_a_very_large_profile() {
	local series=() tid

	for tid in {100..399}; do
		series+=("cpu-clock worker|work tid=$tid samples=1000 address=4096")
	done
	write_capture pool 'cpu-clock boss|main samples=7' "${series[@]}"
	succeed kstrobe report pool -o pool.pb.gz
	expect_says 'share a name are added up'
	"$HELPERS/wire.py" pprof pool.pb.gz >samples
	expect_equal $'boss;main 7\nworker;work 300000' "$(stacks_of samples/count)"
	expect_equal '2002 2' "$(wc -l <samples) $(grep -c thread_id samples)"

	succeed kstrobe report pool --tid 100,101 -o pool.pb.gz
	expect_equal 4000 "$("$HELPERS/wire.py" pprof pool.pb.gz | grep -c thread_id)"
}

profiler() {
	node "$profiler_cli" "$@" --session test
}

# start_profiler FILE: "profiler-cli load" gives its daemon only half a second to start, so this starts the daemon itself.
start_profiler() {
	profiler_cli=$("$KSTROBE_TOP/tools/consumer" firefox)
	export PROFILER_CLI_SESSION_DIR=$PWD/session-$1
	mkdir -m 700 "$PROFILER_CLI_SESSION_DIR"
	node "$profiler_cli" --daemon "$PWD/$1" --session test &>daemon.log &
	# A client that came before the daemon was ready would remove its socket.
	await_from $! file_matches "$PROFILER_CLI_SESSION_DIR/test.log" 'Profile loaded successfully'
}

# firefox_stacks TRACK: prints the call tree of the track that has this name, as recorded_stacks does.
firefox_stacks() {
	local handle

	handle=$(profiler thread list --json | grep -B 2 -m 1 -F "\"name\": \"$1\"" | grep -o 't-[0-9]*')
	profiler thread samples-top-down --thread "$handle" --max-lines 100000 --json |
		"$HELPERS/firefox_stacks.py" "${1%% *}" | LC_ALL=C sort
}

test_the_firefox_profiler_finds_the_same_stacks_and_times() {
	succeed kstrobe report "$REAL" -e cpu-clock -o real.firefox.json.gz
	start_profiler real.firefox.json.gz
	expect_equal "$(recorded_stacks "$REAL" -e cpu-clock | grep '^xz;')" "$(firefox_stacks xz)"

	write_fleet
	succeed kstrobe report fleet -o fleet.firefox.json.gz
	start_profiler fleet.firefox.json.gz
	expect_equal "$(recorded_stacks fleet -e wall-clock --tid 10)" "$(firefox_stacks 'web [wall-clock]')"
	expect_equal 'log;main;write 14' "$(firefox_stacks 'log [written]')"
	succeed profiler thread list --json
	expect_prints '"tid": "10",\n +"cpuMs": 39[0-9][.0-9]*,\n +"markerCount": 1,'
	expect_prints '"tid": "11".*"tid": "12"'
	succeed profiler thread markers --thread t-0 --json
	expect_prints '"label": "Sleeping",\n +"start": 4000,\n +"duration": 6000,'

	# A range of the timeline has its own part of a long sleep.
	succeed profiler zoom push 3.5,5
	expect_equal $'web;main;serve;schedule;[sleeping] 1000000\nweb;main;serve;vfs_read 50000' "$(firefox_stacks 'web [wall-clock]')"
}

# post_agent_profile FILE: has no credentials, and no address, but those given here.
post_agent_profile() {
	succeed env -i PATH=/usr/bin HOME="$PWD" AWS_EC2_METADATA_DISABLED=true AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test \
		aws --endpoint-url "$url" --region us-east-1 codeguruprofiler post-agent-profile --profiling-group-name shop \
		--content-type application/json --agent-profile "fileb://$1"
}

post_as_codeguru_agent() {
	succeed python3 -c 'import http.client, sys
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
connection.request("POST", "/profilingGroups/shop/agentProfile?profileToken=1", sys.stdin.buffer.read(), {"Content-Type": "application/json"})
sys.exit(connection.getresponse().status != 204)' "$port" <"$1"
}

# expect_codeguru_takes UPLOADER
expect_codeguru_takes() {
	# shellcheck disable=SC2119 # it takes none of this function's arguments
	start_backend
	succeed kstrobe report "$REAL" -e cpu-clock -o real.codeguru.json -o real.folded
	"$1" real.codeguru.json
	expect_equal "$(LC_ALL=C sort real.folded)" "$(stacks_of RUNNABLE/count)"

	rm samples profiles
	write_fleet
	succeed kstrobe report fleet -e wall-clock -o a.codeguru.json
	succeed kstrobe report fleet -e cpu-clock -o b.codeguru.json
	"$1" a.codeguru.json
	expect_equal 670000 "$(total_of RUNNABLE/count)"
	expect_equal 'web;main;serve;schedule_[k];[sleeping] 6000000' "$(stacks_of WAITING/count)"
	"$1" b.codeguru.json
	expect_file profiles '^lab - 1767225600000000000 10000000000 1e\+06 a second\n[^\n]* 1000 a second\n$'
	expect_no_faults
}

test_codegurus_file_has_the_same_stacks() {
	expect_codeguru_takes post_as_codeguru_agent

	write_capture deep 'cpu-clock app|main new_frames=200'
	succeed kstrobe report deep -o deep.codeguru.json
	post_as_codeguru_agent deep.codeguru.json
	expect_refusal 1 'holds only the time of one clock and off-CPU time' kstrobe report fleet -o c.codeguru.json
}

long_test_awss_own_client_uploads_codegurus_file() {
	"$KSTROBE_TOP/tools/setup" aws
	expect_codeguru_takes post_agent_profile
}

test_a_label_that_would_be_lost_or_refused_later_is_refused_now() {
	local label

	write_fleet
	for label in env env= =prod 9lives=a 'a b=c' __name__=a; do
		expect_refusal 2 'is not KEY=VALUE' kstrobe report fleet -o a.otlp --label "$label"
	done
	expect_refusal 2 'the label a_b is given twice' kstrobe report fleet -o a.otlp --label a.b=1 --label a_b=2
	expect_refusal 2 'the label host.name is given twice' kstrobe report fleet -o a.otlp --label host=1 --label host.name=2
	expect_refusal 2 'each sample has its own label thread' kstrobe report fleet -o a.otlp --label thread=1
	expect_refusal 2 'is too long' kstrobe report fleet -o a.otlp --label "a=$(printf '%01025d' 0)"
	expect_refusal 2 'at most 16 labels' kstrobe report fleet -o a.otlp --label=k{1..30}=v
	expect_refusal 2 'a capture keeps none' kstrobe report fleet -o a.kstrobe --label env=prod
	succeed kstrobe report fleet -o a.otlp --label=k{1..16}=v
}

test_a_profile_with_no_samples_or_no_times_is_written_or_refused() {
	write_fleet
	succeed kstrobe report fleet -e cpu-clock --match nothing -o a.otlp -o a.pb.gz -o a.codeguru.json -o a.firefox.json.gz
	expect_output '' "$HELPERS/wire.py" otlp a.otlp
	expect python3 -m json.tool a.codeguru.json /dev/null
	gunzip <a.firefox.json.gz | expect python3 -m json.tool >/dev/null

	echo 'main;work 3' >profile
	succeed kstrobe report profile -o b.otlp
	expect_output 'samples/count	thread.name=main	main;work	3' "$HELPERS/wire.py" otlp b.otlp
	expect_refusal 1 'only captures have' kstrobe report profile -o b.firefox.json.gz
}

run_tests
