# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The harness of the script tests, which prints TAP. A script sources this file, defines its tests
# as functions named test_NAME, and ends with run_tests. Documentation/internals/testing.md describes it.
#
# Forks are slow in an emulated guest, so the checks here use only the shell's builtins.

set -u
# This is not exported: it only has the shell's own patterns match bytes.
LC_ALL=C
# No test may reach another host, also when it is run by itself.
unset DEBUGINFOD_URLS

TESTS=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
W=$TESTS/workloads HELPERS=$TESTS/helpers
export TESTS W HELPERS
# On the host, the command under test is the one that was built beside the tests.
[[ -z ${KSTROBE_TOP:-} ]] || PATH=${TESTS%/*}:$PATH

# In seconds. An emulated guest on a busy host is slow, and only a test that has failed reaches these.
: "${TIME_LIMIT:=1800}" "${PATIENCE:=300}"

# note TEXT: prints a remark.
note() {
	local text=$*

	printf '# %s\n' "${text//$'\n'/$'\n# '}"
}

# fail REASON: the test goes on, but has failed. This also works in a subshell or a pipeline.
fail() {
	local frame place='' said=''

	for ((frame = 1; frame < ${#FUNCNAME[@]} - 1; frame++)); do
		[[ ${BASH_SOURCE[frame]} == */lib/* ]] ||
			place=${BASH_SOURCE[frame]##*/}:${BASH_LINENO[frame - 1]}${place:+, $place}
	done
	[[ ! -f messages ]] || read_file said messages
	{
		note "$place: ${1:0:6000}"
		[[ -z $said ]] || note "the last command said: ${said:0:3000}"
	} >>"$tap_state.failed"
}

# abort REASON: ends the test as failed.
abort() {
	fail "$1"
	exit 1
}

# skip REASON: ends the test. The reason is one word, which expected-skips may list.
skip() {
	echo "$1" >"$tap_state.skipped"
	exit 0
}

# defer COMMAND...: runs it after the test, however that ends, once the test's processes are gone.
# The command that was deferred last runs first.
defer() {
	echo "${*@Q}" >>"$tap_state.deferred"
}

# read_file VARIABLE FILE: keeps the last newline, unlike $(<FILE).
read_file() {
	[[ -e $2 ]] || abort "there is no file $2"
	IFS= read -rd '' "$1" <"$2" || true
}

# pause SECONDS: for when time has to pass. To wait for something to happen, use await.
#
# If its time runs out before it has begun to read, bash 5.2's "read -t" leaves the shell with an arbitrary
# signal mask. With SIGCHLD blocked, the shell would never reap a process again, hence the subshell.
pause() {
	(read -rt "$1" <>"$tap_root/never") || true
}

# await COMMAND...: repeats the command, every $POLL seconds or ten times a second, until it succeeds.
await() {
	await_from $$ "$@"
}

# await_from PID COMMAND...: likewise, but gives up as soon as that process has gone.
await_from() {
	local deadline=$((SECONDS + PATIENCE))

	until "${@:2}"; do
		if has_exited "$1"; then
			"${@:2}" || abort "process $1 ended before: ${*:2}"
			return 0
		fi
		((SECONDS < deadline)) || abort "waited for $PATIENCE s in vain: ${*:2}"$'\n'"$(tap_show_processes 0)"
		pause "${POLL:-0.1}"
	done
}

has_exited() {
	[[ ! -d /proc/$1 ]]
}

# stop PID...: ends processes that the test has started in the background.
stop() {
	kill -KILL "$@" || true
	wait "$@" || true
} 2>/dev/null

# run COMMAND...: leaves its streams in the files "output" and "messages", and sets $status.
run() {
	status=0
	"$@" >output 2>messages || status=$?
}

# succeed COMMAND...: likewise, and expects a status of 0.
succeed() {
	run "$@"
	((status == 0)) || fail "status $status from: $*"
}

# matches TEXT PATTERN: the pattern is an extended regular expression, in which \n is a newline.
# It is matched against the whole text: ^ and $ are its two ends, and a dot also matches a newline.
matches() {
	[[ $1 =~ ${2//\\n/$'\n'} ]]
}

# file_matches FILE PATTERN: false if the file is not there yet.
file_matches() {
	local file_text

	[[ -e $1 ]] && read_file file_text "$1" && matches "$file_text" "$2"
}

expect() {
	"$@" || fail "this failed: $*"
}

expect_not() {
	! "$@" || fail "this succeeded: $*"
}

# expect_equal EXPECTED ACTUAL
expect_equal() {
	[[ $1 == "$2" ]] || fail "expected '${1:0:2500}', but got '$2'"
}

# expect_between LEAST ACTUAL MOST
expect_between() {
	((${2:?} >= $1 && $2 <= $3)) || fail "$2 is not between $1 and $3"
}

expect_status() {
	[[ $status == "$1" ]] || fail "expected status $1, but got $status"
}

# expect_match TEXT PATTERN
expect_match() {
	matches "$1" "$2" || fail "/$2/ does not match: $1"
}

# expect_file FILE PATTERN
expect_file() {
	local file_text

	read_file file_text "$1"
	matches "$file_text" "$2" || fail "/$2/ does not match $1: $file_text"
}

# expect_file_lacks FILE PATTERN
expect_file_lacks() {
	local file_text result=0

	read_file file_text "$1"
	matches "$file_text" "$2" || result=$?
	((result == 1)) || fail "/$2/ matches $1, or is no valid pattern: $file_text"
}

# expect_prints PATTERN, of the standard output of the last command that was run
expect_prints() {
	expect_file output "$1"
}

# expect_says PATTERN, of its standard error
expect_says() {
	expect_file messages "$1"
}

# Without this, a misspelt command would pass wherever a failure is expected.
command_not_found_handle() {
	fail "there is no command $1"
	return 127
}

# The test's shell has a process group of its own, and ends at the first command that fails.
# shellcheck disable=SC2034 # the trap uses the variables
tap_run_function() {
	local tap_shell=$BASHPID tap_error

	set -eE +m
	shopt -s inherit_errexit
	trap 'tap_error=$?; ((BASHPID != tap_shell)) || fail "status $tap_error from: $BASH_COMMAND"' ERR
	cd "$tap_state"
	"$1"
	exit 0
}

# tap_show_processes GROUP, where 0 is the caller's own
tap_show_processes() {
	ps -Lo pid,tid,stat,wchan:30,args -p "$(pgrep -d , -g "$1")"
}

tap_enforce_limit() {
	read -rt "$TIME_LIMIT" <>"$tap_root/never"
	{
		note "the test has run for $TIME_LIMIT s, and these are its processes:"
		note "$(tap_show_processes "$1")"
	} >>"$tap_state.failed"
	kill -KILL -- "-$1"
}

tap_clean_up() {
	local deferred=() index

	[[ ${tap_group:-} ]] || return 0
	kill -KILL -- "-$tap_group" "$tap_timer" 2>/dev/null
	wait "$tap_group" "$tap_timer" 2>/dev/null
	# Where nothing reaps orphans, the group never empties.
	for ((index = 0; index < 100; index++)); do
		kill -0 -- "-$tap_group" 2>/dev/null || break
		pause 0.05
	done
	tap_group=''

	[[ ! -e $tap_state.deferred ]] || mapfile -t deferred <"$tap_state.deferred"
	cd "$tap_state" || return
	for ((index = ${#deferred[@]} - 1; index >= 0; index--)); do
		eval "${deferred[index]}" || note "this failed after the test: ${deferred[index]}" >>"$tap_state.failed"
	done
	cd / && rm -rf --one-file-system "$tap_state"
}

# tap_run_test NUMBER FUNCTION
tap_run_test() {
	local tap_state=$tap_root/$1 name=${2#*test_} start=${EPOCHREALTIME/./} ended tenths text

	set -m
	tap_run_function "$2" </dev/null &
	tap_group=$!
	set +m
	tap_enforce_limit "$tap_group" &
	tap_timer=$!
	wait "$tap_group" 2>/dev/null
	ended=$?
	tap_clean_up
	((ended == 0)) || [[ -e $tap_state.failed ]] || note "it ended with status $ended" >"$tap_state.failed"

	tenths=$(((${EPOCHREALTIME/./} - start) / 100000))
	if [[ -e $tap_state.failed ]]; then
		read_file text "$tap_state.failed"
		printf '%snot ok %d %s\n' "$text" "$1" "$name"
		tap_status=1
	elif [[ -e $tap_state.skipped ]]; then
		echo "ok $1 $name # SKIP $(<"$tap_state.skipped")"
	else
		echo "ok $1 $name # $((tenths / 10)).$((tenths % 10)) s"
	fi
}

tap_exit() {
	tap_clean_up
	rm -rf --one-file-system "$tap_root"
}

# Runs the script's tests in their order, or the one that $KSTROBE_TEST names. If $KSTROBE_QUICK is
# set, it leaves out those that are defined as long_test_NAME.
run_tests() {
	local line chosen=() directories=() number

	while IFS= read -r line; do
		[[ $line == ?(long_)test_*'() {' ]] || continue
		line=${line%%(*}
		if [[ ${KSTROBE_TEST:-} ]]; then
			[[ ${line#*test_} == "$KSTROBE_TEST" ]] || continue
		elif [[ ${KSTROBE_QUICK:-} && $line == long_* ]]; then
			continue
		fi
		chosen+=("$line")
	done <"$0"
	echo "TAP version 13"
	if ((${#chosen[@]} == 0)); then
		echo "1..0 # no test is chosen"
		exit 1
	fi
	echo "1..${#chosen[@]}"

	tap_root=$(mktemp -d /tmp/kstrobe-test-XXXXXX) || exit
	tap_status=0 tap_state=$tap_root/harness
	trap tap_exit EXIT
	for ((number = 1; number <= ${#chosen[@]}; number++)); do
		directories+=("$tap_root/$number")
	done
	# Some tests run programs as other users.
	chmod 755 "$tap_root" && mkdir -m 777 "${directories[@]}" && mkfifo "$tap_root/never" || exit
	for ((number = 1; number <= ${#chosen[@]}; number++)); do
		tap_run_test "$number" "${chosen[number - 1]}"
	done
	return "$tap_status"
}
