#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The command line: its outputs, its exit status, and what it says when it cannot go on.
. "${0%/*}/../lib/recording.sh"

RECORD=(kstrobe record -o out.folded)

# expect_refusal STATUS PATTERN COMMAND...: it says just one line.
expect_refusal() {
	run "${@:3}"
	expect_status "$1"
	expect_says "^kstrobe: $2[^\\n]*\\n\$"
}

test_several_outputs_and_a_summary_that_agree() {
	local total

	record -g -o out.svg -- "$W/chain"
	total=$(samples -k '')
	expect_says "^${STARTED}kstrobe: $total samples in [0-9.]+ s, [0-9.]+% of user stacks whole, 0 lost\\n"
	expect_file out.svg "<title>all \\($total samples"

	succeed kstrobe record --format folded -o - "$W/chain"
	mv output out.folded
	expect_callers "$CHAIN" hot
}

test_the_commands_status_and_streams_pass_through() {
	try_record -- sh -c 'cat; exit 42' <<<in
	expect_status 42
	expect_prints '^in\n$'
	try_record -- sh -c 'kill -SEGV $$'
	expect_status $((128 + $(kill -l SEGV)))

	# It inherits no descriptor and no blocked signal.
	record -- sh -c 'ls -l /proc/$$/fd; grep SigBlk /proc/$$/status'
	expect_prints SigBlk
	expect_file_lacks output 'dev/kstrobe|socket|anon_inode|SigBlk:.*[1-9]'
}

test_no_samples_is_no_error() {
	record -e major-faults -c 1000000 -o out.svg -- true
	expect_says "^${STARTED}kstrobe: no samples in [0-9.]+ s: no event fired in the target\\n"
	expect_file out.folded '^$'
}

test_a_script_can_wait_for_the_start() {
	needs uprobe
	mkfifo gate
	(read -r <gate && exec "$W/probed" counted 30) &
	start_recorder -p $! -e "uprobe:$W/probed:own" -o out.folded
	await_saying 1 'recording has started'
	open_gate
	await_recorder
	expect_samples ';own$' -eq 30
}

test_a_server_whose_workers_exist_already_is_explained() {
	local server worker

	mkfifo never
	(
		WORK_MS=$ENDLESS "$W/chain" &
		echo $! >worker.new && mv worker.new worker
		read -r <never
	) &
	server=$!
	await test -e worker
	await is_asleep "$server"
	worker=$(<worker)
	record -p "$server" -d 200ms
	expect_says "has 1 child process from before the start; to include it, give --children\\n"
	expect_says 'no samples in [^\n]* child processes were not recorded\n'

	record -p "$server,$worker" -d 500ms
	expect_file_lacks messages 'child process'
	expect_callers "$CHAIN" hot
}

test_a_duration_ends_an_endless_command() {
	WORK_MS=$ENDLESS record -d 700ms -- "$W/chain"
	expect_callers "$CHAIN" hot
	expect_not pgrep -x chain
}

# Starts the recorder on an endless program, sets $pid, and waits until that has used some CPU time.
start_on_chain() {
	forget_stacks
	WORK_MS=$ENDLESS start_recorder "$@" -- "$W/chain"
	await_from "$recorder" find_child "$recorder" chain
	await_from "$pid" has_worked "$pid" 31
}

test_a_signal_ends_the_recording_and_keeps_it() {
	local signal

	for signal in INT TERM HUP; do
		start_on_chain -o out.folded
		kill -"$signal" "$recorder"
		await_recorder
		expect_callers "$CHAIN" hot
	done
}

long_test_a_stopped_recorder_counts_its_loss() {
	start_on_chain -o out.folded --ring-size 64K -F 3001
	kill -STOP "$recorder"
	await_from "$pid" has_worked "$pid" $(($(user_time "$pid") + 200))
	kill -CONT "$recorder"
	end_recorder
	expect_says ', [1-9][0-9]+ lost\n.* lost: the ring was full; raise --ring-size'
}

test_kill_9_leaves_nothing_and_the_module_unloads() {
	local files

	start_on_chain -o out.folded
	stop "$recorder"
	stop "$pid"
	shopt -s dotglob
	files=(*)
	expect_equal 'messages output' "${files[*]}"
	await file_matches /sys/class/misc/kstrobe/allocations '^0\n$'
	expect_not grep -s perf_event_mmap /sys/kernel/debug/kprobes/list
	expect rmmod kstrobe

	# It comes back by itself.
	record -- "$W/chain"
	expect_callers "$CHAIN" hot
}

unload_module() {
	[[ ! -d /sys/module/kstrobe ]] || rmmod kstrobe 2>/dev/null
}

test_without_root_the_module_or_the_command() {
	cp "$(command -v kstrobe)" copy
	expect_refusal 1 'recording needs root[^\n]*; run it with sudo' setpriv --reuid 65534 ./copy record -- true
	await unload_module
	expect_refusal 1 "the kstrobe module is neither loaded nor installed[^\\n]*; run 'make install', or 'insmod" \
		unshare -m sh -c "mount -t tmpfs none /lib/modules; ${RECORD[*]} -- true"
	expect_refusal 127 'no-such-thing: command not found; check' "${RECORD[@]}" -- no-such-thing
	expect_refusal 126 '/etc/passwd: cannot run it: Permission denied; give' "${RECORD[@]}" -- /etc/passwd
	echo '#!/none' >script
	chmod +x script
	expect_refusal 127 './script: its interpreter or loader is missing' "${RECORD[@]}" -- ./script
	expect test ! -e out.folded
}

test_bad_options() {
	expect_refusal 2 'nothing to record' "${RECORD[@]}"
	expect_refusal 2 "-F takes a whole number above zero, not 'fast'" "${RECORD[@]}" -F fast true
	expect_refusal 2 "unknown option '--frob'" "${RECORD[@]}" --frob true
	expect_refusal 2 '-d needs a value' "${RECORD[@]}" -d
	expect_refusal 2 "cannot tell the format of 'x.gif'" "${RECORD[@]}" -o x.gif true
	expect_refusal 1 'cpu-clock would fire more than 25000 times[^\n]*; lower -F' "${RECORD[@]}" -F 30000 true
	expect_refusal 1 "there is no event named 'cylces'" "${RECORD[@]}" -e cylces true
	expect_refusal 1 'there is no process 4000000' "${RECORD[@]}" -p 4000000
	expect_refusal 1 'the list of CPUs names one that this machine lacks' "${RECORD[@]}" -C 4000 true
	expect_refusal 1 '/tmp is not a cgroup' "${RECORD[@]}" --cgroup /tmp
	expect_refusal 1 'no cgroup belongs to the unit no-such.service' "${RECORD[@]}" --unit no-such
	expect_equal "kstrobe $(<"$TESTS/VERSION")" "$(kstrobe --version)"
}

test_an_output_that_cannot_be_written() {
	expect_refusal 1 'cannot write none/out.svg: No such' kstrobe record -o none/out.svg -- touch ran
	expect test ! -e ran

	# The disk fills during the run. The old file stays, and the profile goes elsewhere.
	mount_until_end -t tmpfs -o size=256k none small
	echo old >small/out.svg
	TMPDIR=. run kstrobe record -o small/out.svg -- sh -c "$W/chain; yes >small/rest"
	expect_status 1
	expect_says 'cannot write small/out.svg: No space left on device\nkstrobe: wrote ./kstrobe-'
	expect_file small/out.svg '^old\n$'
	mv kstrobe-*.folded out.folded
	expect_callers "$CHAIN" hot
}

test_a_threads_name_stays_text() {
	record -- "$W/process" renamed $'a;b <\e[0m\n\xe2\x82'
	expect_callers '^a:b <\\x1b\[0m\\x0a\\xe2\\x82;_start;'"${SOME}main;renamed;worker;" hot
}

test_several_events_are_kept_apart() {
	record -e cpu-clock:u,page-faults --weight count -- "$W/library" faults
	expect_callers "^library;\\[(page-faults|cpu-clock:u)\\];_start;${SOME}main;faults;" touch
	expect_samples 'page-faults.*;touch$' -gt 20
	expect_samples -k 'cpu-clock:u.*_\[k\]' -eq 0
}

test_cycles_where_there_is_a_pmu() {
	try_record -e cycles -- "$W/chain"
	! file_matches messages '^kstrobe: this machine cannot sample cycles; [^\n]*use cpu-clock\n$' || skip no-pmu
	expect_status 0
	expect_callers "$CHAIN" hot
}

test_a_lowered_rate_limit_is_reported() {
	set_until_end /proc/sys/kernel/perf_event_max_sample_rate 500
	record -- true
	expect_says 'warning: sampling cpu-clock at 500 Hz, the most that kernel.perf_event_max_sample_rate'
}

test_the_table_subcommand() {
	succeed kstrobe table "$W/chain"
	expect_prints '^[0-9a-f]{8} cfa=.* root\n.*chain: [a-z0-9_]+, [0-9]+ rows, [0-9]+ rules, [0-9]+ bytes'
	# One bad file does not cost the others their tables.
	expect_refusal 1 '/etc/passwd: it is not an ELF file' kstrobe table -o tables /etc/passwd "$W/chain"
	expect test -e tables/chain.table
}

run_tests
