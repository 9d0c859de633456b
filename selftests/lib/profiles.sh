# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For the tests that read profiles on the host.
. "${BASH_SOURCE[0]%/*}/tap.sh"

export TZ=UTC
# shellcheck disable=SC2034 # the tests use these
{
	SAMPLES=$KSTROBE_TOP/selftests/samples
	# The outputs spell out the last two bytes of the name that capture.py has for HOSTILE.
	HOSTILE_AS_SHOWN="]]></title></script><!--<script>document.title='owned'</script>&amp;\"\\x1b\\xff"
}

# write_capture FILE [OPTION]... SERIES...: helpers/capture.py explains the arguments.
write_capture() {
	"$HELPERS/capture.py" "${@:2}" >"$1"
}

# write_story FILE [OPTION]...: ten seconds of a made-up machine, on which 7 samples were lost.
write_story() {
	local web='cgroup=/web.service process=web'

	write_capture "$@" --length 10 --lost 7 --title 'story HOSTILE' \
		"cpu-clock web|main|serve|parse $web samples=300 first_ms=1 step_ms=30" \
		"cpu-clock web|main|serve|read|k:vfs_read $web samples=100 first_ms=2 step_ms=100" \
		"cpu-clock worker|clone|work|parse $web cgroup=/web.service/pool tid=11 cpu=1 samples=200 first_ms=3000 step_ms=5" \
		'cpu-clock HOSTILE|HOSTILE cgroup=/other pid=20 tid=20 cpu=1 end=5 samples=50 first_ms=4 step_ms=200' \
		'cpu-clock swapper/1|k:do_idle cgroup=/ pid=0 tid=0 cpu=1 end=2 samples=40 first_ms=5 step_ms=200' \
		"uretprobe:parse web|main|serve|parse $web values=42 samples=4 first_ms=6 step_ms=2000"
}

# expect_output TEXT COMMAND...: the command succeeds and prints just that, with \n for a newline.
expect_output() {
	succeed "${@:2}"
	expect_equal "${1//\\n/$'\n'}" "$(<output)"
}

# expect_folded TEXT ARGUMENT...: "kstrobe report" prints just these folded stacks.
expect_folded() {
	expect_output "$1" kstrobe report --format folded "${@:2}"
}

# expect_refusal STATUS PATTERN COMMAND...
expect_refusal() {
	run "${@:3}"
	expect_status "$1"
	expect_says "$2"
}

# browse FILE|URL STEP...: takes the steps of helpers/browser.py.
browse() {
	local place=$1

	[[ $place == *://* ]] || place=file://$PWD/$place
	"$HELPERS/browser.py" "$place" "${@:2}"
}

# Google's reader, which is told to show all of a profile and to look for no programs.
pprof() {
	go tool pprof -symbolize=none -nodefraction=0 "$@"
}

# start_server FILE [OPTION]...: sets $server to its process, and $url, $port and $root.
# shellcheck disable=SC2034 # the tests use these
start_server() {
	rm -f log
	kstrobe serve "$@" --port 0 &>log &
	server=$!
	await_from "$server" file_matches log Ctrl-C
	file_matches log 'http://127\.0\.0\.1:([0-9]+)(/[0-9a-f]{32}/)\n' || abort "it printed no address: $(<log)"
	url=${BASH_REMATCH[0]%$'\n'} port=${BASH_REMATCH[1]} root=${BASH_REMATCH[2]}
}

# stop_server [PID]: expects a status of 0.
stop_server() {
	kill "${1:-$server}"
	expect wait "${1:-$server}"
}

# get PATH [HOST]: prints the server's whole reply. With a HOST of "-", there is no such header.
get() {
	local socket header="Host: ${2-localhost}"$'\r\n'

	[[ ${2:-} != - ]] || header=
	exec {socket}<>"/dev/tcp/127.0.0.1/$port"
	printf 'GET %s HTTP/1.0\r\n%s\r\n' "$1" "$header" >&"$socket"
	cat <&"$socket"
	exec {socket}>&-
}
