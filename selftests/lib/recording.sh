# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the variables are for the tests
# Runs "kstrobe record", and checks the folded stacks in the file out.folded.
#
# A pattern is matched against a stack's thread name and user frames, joined by semicolons. After -k,
# it is matched against the kernel's frames too.

# shellcheck source=../lib/machine.sh
. "${BASH_SOURCE[0]%/*}/machine.sh"

# Parts of patterns. libc's own functions have names only if its debug file is installed.
ANY='[^;]+;'
SOME="($ANY)*"
UNCUT="^$ANY([^[]|\\[vdso)"
TO_MAIN="_start;__libc_start_main[^;]*;${ANY}main;"
START="^${ANY}_start;__libc_start_main[^;]*;$ANY"
MAIN="^$ANY$TO_MAIN"
CHAIN="${MAIN}a;b;"
THREAD="^$ANY(libc[^;]*|_*clone3?|thread_start);(libc[^;]*|start_thread);"
# The line by which a recorder with no terminal says that it is sampling
STARTED='kstrobe: recording has started\n'
# The time in the name of a rotated file
STAMP='-[0-9]{8}T[0-9]{6}\.[0-9]{3}Z'
# As $WORK_MS, for a workload that runs until it is ended.
ENDLESS=9999999

# cut_by REASON: prints the pattern for the start of a stack that is cut for that reason.
cut_by() {
	echo "^$ANY\\[cut: $1\\];"
}

# Prints the pattern of the kernel's frames from a read() of /dev/zero on, up to the last "[k]".
read_of_zero() {
	if kernel_is_before 5.10; then
		echo '(ksys|sys|SyS)_read_\[k\];vfs_read_\[k\];((__vfs|new_sync)_read_\[k\];)*read_iter_zero_'
	else
		echo '(__(x64|arm64)_sys_read|do_syscall_64)_\[k\];ksys_read_\[k\];vfs_read_\[k\];read_zero_'
	fi
}

# A recording with no samples would leave the last one's stacks in place.
forget_stacks() {
	[[ ! -e out.folded ]] || rm out.folded
}

# try_record ARGUMENT...: sets $status.
try_record() {
	forget_stacks
	run kstrobe record -o out.folded "$@"
}

# record ARGUMENT...: expects it to succeed.
record() {
	try_record "$@"
	expect_status 0
}

# record_under WRAPPER... -- ARGUMENT...: the wrapper, such as taskset, runs the recorder.
record_under() {
	local wrapper=()

	while [[ $1 != -- ]]; do
		wrapper+=("$1")
		shift
	done
	forget_stacks
	succeed "${wrapper[@]}" kstrobe record -o out.folded "${@:2}"
}

# report ARGUMENT...: turns captures into out.folded.
report() {
	forget_stacks
	succeed kstrobe report -o out.folded "$@"
}

# start_recorder ARGUMENT...: runs "kstrobe record" in the background, and sets $recorder.
start_recorder() {
	: >messages
	kstrobe record "$@" >output 2>>messages &
	recorder=$!
}

# start_sampling ARGUMENT...: likewise, but returns only once samples are being taken. The recorder
# starts its command at that moment, and this one lasts until end_recorder.
start_sampling() {
	[[ ! -e sampling ]] || rm sampling
	start_recorder "$@" -- sh -c ': >sampling; exec sleep 9999'
	await_from "$recorder" test -e sampling
}

# await_recorder [STATUS]: waits for it to exit, with a status of 0 by default.
await_recorder() {
	await has_exited "$recorder"
	status=0
	wait "$recorder" || status=$?
	expect_status "${1:-0}"
}

end_recorder() {
	kill "$recorder"
	await_recorder 0
}

# has_said COUNT TEXT: whether the recorder has said that so many times.
has_said() {
	local said

	read_file said messages
	for ((; $1 > 0; )); do
		[[ $said == *"$2"* ]] || return 1
		said=${said#*"$2"}
		set -- $(($1 - 1)) "$2"
	done
}

# await_saying COUNT TEXT
await_saying() {
	await_from "$recorder" has_said "$@"
}

# samples [-k] PATTERN: prints the weight of the stacks that match.
samples() {
	"$HELPERS/stacks" count "$@" || fail "cannot count the samples of /${*: -1}/"
}

# expect_samples [-k] PATTERN OPERATOR NUMBER, with an operator of test(1) such as -gt
expect_samples() {
	local count

	count=$(samples "${@:1:$#-2}")
	test "$count" "${@: -2}" ||
		fail "$count samples match /${*: -3:1}/, which is not ${*: -2}"$'\n'"$("$HELPERS/stacks" show "${@:1:$#-2}")"
}

# expect_stacks [-k] CHOSEN EXPECTED PER_MILLE: at least 20 samples match the first pattern, and so
# many in a thousand of those match the second too.
expect_stacks() {
	local amiss

	amiss=$("$HELPERS/stacks" check "$@" 2>&1) || fail "$amiss"
}

# expect_callers CALLERS LEAF: every sample with this leaf has just these callers.
expect_callers() {
	expect_stacks ";$2\$" "$1$2\$" 1000
}

# expect_uncut PER_MILLE, of the samples that have a user stack
expect_uncut() {
	expect_stacks ';' "$UNCUT" "$1"
}

expect_no_warning() {
	expect_file_lacks messages warning
}

# start_gated ARGUMENT... -- COMMAND...: like start_sampling, but the recorder's command waits at a
# gate, and becomes COMMAND at open_gate.
start_gated() {
	local options=()

	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	mkfifo gate
	# shellcheck disable=SC2016 # it is for the inner shell
	start_recorder "${options[@]}" -- sh -c ': >at-gate; read -r _ <gate; exec "$@"' sh "${@:2}"
	await_from "$recorder" test -e at-gate
}

open_gate() {
	echo >gate
}

# start_workload NAME ARGUMENT...: runs one in the background until it is ended, and sets $pid.
start_workload() {
	WORK_MS=$ENDLESS "$W/$1" "${@:2}" &
	pid=$!
	await_from "$pid" runs_program "$pid" "$1"
}

both_threads_sleep() {
	local threads=(/proc/"$1"/task/*)

	((${#threads[@]} == 2)) && is_asleep "${threads[0]##*/}" && is_asleep "${threads[1]##*/}"
}

# Starts a process whose two threads are blocked for good, and sets $pid.
start_blocked_threads() {
	start_workload probed blocked
	await_from "$pid" both_threads_sleep "$pid"
}

# line_of TEXT FILE: prints the number of the line of source that has this text.
line_of() {
	local found

	found=$(grep -nF -m 1 "$1" "$2") || fail "$2 has no '$1'"
	echo "${found%%:*}"
}

# address_of SYMBOL PROGRAM: prints it in hexadecimal, with 0x.
address_of() {
	nm "$2" | sed -n "s/^\\(.*\\) . $1\$/0x\\1/p"
}

# expect_share PART WHOLE PER_MILLE: the part's share of the samples is within 3 points of that.
expect_share() {
	local part whole

	part=$(samples "$1") whole=$(samples "$2")
	note "$1: $((1000 * part / whole)) in a thousand, for $3"
	expect_between $((($3 - 30) * whole)) $((1000 * part)) $((($3 + 30) * whole))
}
