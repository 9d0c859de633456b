#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Probes in user code leave a program as it is, and count exactly the calls that return.
. "${0%/*}/../lib/returns.sh"

TRACING=/sys/kernel/tracing

# record_leaving MODE FUNCTIONS [OPTION]...: with return probes on the functions that match.
record_leaving() {
	needs uprobe
	record_unharmed -e "uretprobe:$W/leaving:/^($2)\$/" "${@:3}" -- "$W/leaving" "$1"
}

test_an_exception_passes_through_a_probed_call() {
	needs_cxx
	record_unharmed -e "uretprobe:$W/service:Server::handle" -- "$W/service" requests
	expect_returns 60 'main;requests;serve;' Server::handle
	expect_unfinished 30 Server::handle
}

long_test_a_running_service_survives_its_exceptions() {
	needs_cxx
	"$W/service" forever >log &
	await_from $! file_matches log ready
	record -d 0.5 -p $! -e uretprobe:Server::handle
	: >stop
	expect wait $!
	expect_file log '^ready\nstopped\n$'
	expect_callers "${MAIN}forever;serve;" Server::handle
	expect_says 'unfinished calls: [^\n]*\n[^\n]* [0-9]+ of uretprobe:Server::handle\n'
}

test_a_call_that_was_left_is_not_ended_by_the_next_from_its_site() {
	needs_cxx
	record_unharmed -e "uretprobe:$W/service:/^(accepts|rejects|forwards)\$/" -- "$W/service" dispatch
	expect_returns 60 'dispatch;' accepts
	expect_returns 20 'dispatch;' forwards
	expect_unfinished 20 forwards
	expect_unfinished 40 rejects

	# Now the entry of accepts() is not seen, although its exit is.
	record_unharmed -e "uretprobe:$W/service:forwards" -- "$W/service" dispatch
	expect_returns 20 'dispatch;' forwards
}

test_a_cancelled_thread_runs_its_destructors() {
	needs_cxx
	record_unharmed -e uretprobe:libc:sleep -- "$W/service" cancel
	expect_unfinished 1 sleep
	expect_prints released
}

test_fibers_switch_stacks_and_threads_inside_probed_calls() {
	needs_cxx
	record_unharmed -e uretprobe:libc:swapcontext -- "$W/service" fibers
	expect_samples ';yields;swapcontext$' -eq 20
	expect_samples ';resume_all;swapcontext$' -eq 24
	expect_all_returned

	# The program sleeps for 10 ms during each of these calls.
	record_unharmed -e "uretprobe:$W/service:yields" -o out.txt -- "$W/service" fibers
	expect_file out.txt 'Latency: 20 in [^;]*; min ([1-9][0-9]+(\.[0-9]+)? ms|[0-9.]+ s)'
}

test_a_hand_written_switch_of_stacks_returns_to_its_caller() {
	record_leaving switching switch_stacks
	expect_samples "${MAIN}switching;switch_stacks\$" -eq 10
	expect_samples ';other_side;switch_stacks$' -eq 9
	expect_unfinished 1 switch_stacks
}

long_test_the_loader_knows_its_caller_also_in_a_bystander() {
	local probes=(-e 'uretprobe:libc:dlopen,uretprobe:libc:dlsym')

	needs uprobe
	record_unharmed "${probes[@]}" -- env LD_PRELOAD="$W/libloader.so" "$W/leaving" jumps
	expect_prints '^plugin found\nnext found\n'
	expect_samples ';ask;dlopen$' -eq 1
	expect_samples ';ask;dlsym$' -eq 1

	forget_stacks
	start_sampling -o out.folded -a "${probes[@]}"
	LD_PRELOAD=$W/libloader.so "$W/leaving" jumps >bystander
	end_recorder
	expect_file bystander '^plugin found\nnext found\n'
	expect_samples '^leaving;.*;dl(open|sym)$' -eq 2
}

test_tail_calls_return_with_their_targets() {
	local function

	record_leaving tails 'twice|sometimes|by_plt|by_pointer|even' -o out.txt
	for function in twice sometimes by_plt by_pointer; do
		expect_returns 20 'main;tails;' "$function"
	done
	expect_returns 100 'main;tails;' even
	expect_file out.txt 'by_plt: 20 calls\n[^=]*return values\n +20  12\n'
	expect_all_returned

	record_leaving tails 'twice|direct|target|sometimes|by_pointer|even|odd'
	expect_returns 50 'main;tails;' target
	expect_returns 100 'main;tails;' odd
	expect_samples '' -eq $((50 + 4 * 20 + 200))
	expect_all_returned
}

test_jumps_may_lead_back_into_a_function_that_is_open() {
	local function

	record_leaving circles 'itself|evaluate|interpret|by_address'
	for function in itself evaluate interpret; do
		expect_returns 40 'main;circles;' "$function"
	done
	expect_all_returned

	# With no probe between the two pointers, an exception and a new call would look the same.
	record_leaving circles interpret
	expect_returns 10 'main;circles;' interpret
	expect_says 'interpret lost track of 30 calls'
	expect_file_lacks messages unfinished
}

test_a_call_that_jumped_and_was_left_does_not_return_with_the_next() {
	record_leaving retries 'before_retry|target'
	expect_returns 10 'retries;attempt_all;' target
	expect_unfinished 10 before_retry
}

test_tables_cold_parts_loops_and_data_count_once_for_each_call() {
	local function

	record_leaving shapes 'cases|has_cold_part|with_data|loops|awkward_.*|runs_on'
	for function in cases has_cold_part with_data loops awkward_entry awkward_return runs_on; do
		expect_returns 26 'main;shapes;' "$function"
	done
	expect_all_returned
}

test_a_longjmp_to_the_return_address_is_no_return() {
	record_leaving jumps before_escape -e uretprobe:libc:_setjmp
	expect_returns 10 'main;jumps;' before_escape
	expect_unfinished 30 before_escape
	expect_samples ';main;jumps;_setjmp$' -eq 40
}

test_a_fork_returns_once_in_the_process_that_called_it() {
	needs uprobe
	record_unharmed -e uretprobe:libc:fork,uretprobe:libc:vfork -o out.script -- "$W/leaving" children
	expect_samples '^leaving;.*;main;children;forks;_*(libc_)?fork$' -eq 1
	expect_samples '^leaving;.*;main;children;forks;_*vfork$' -eq 1
	expect_file_lacks out.script 'retval=0(x0)? '
	# The parent of the vfork() waits for 20 ms.
	expect_file out.script 'leaving[^\n]*vfork: retval=[^ ]+ duration_ns=([2-9][0-9]{7}|[0-9]{9,})\n'
}

remove_tracer_probe() {
	write_to "$TRACING/events/uprobes/other/enable" 0
	echo -:other >>"$TRACING/uprobe_events"
}

# The other tool is the kernel's tracer. Through env, the first samples are deferred.
long_test_another_tools_uretprobe_hides_neither_callers_nor_returns() {
	local hits

	needs uprobe
	echo "r:other $W/chain:$(address_of b "$W/chain")" >>"$TRACING/uprobe_events"
	defer remove_tracer_probe
	write_to "$TRACING/events/uprobes/other/enable" 1

	record --weight count -e cpu-clock -e "uretprobe:$W/chain:b" -- env WORK_MS=1000 "$W/chain"
	expect_callers "^chain;\\[cpu-clock\\];${TO_MAIN}a;b;" hot
	hits=$(grep -oP ' other +\K[0-9]+' "$TRACING/uprobe_profile")
	expect test "$hits" -gt 0
	expect_samples "^chain;\\[uretprobe[^;]*;${TO_MAIN}a;b\$" -eq "$hits"
	expect_all_returned
}

test_a_period_and_a_limit_on_open_calls() {
	needs uprobe
	record_under taskset -c 0 -- -c 10 -e uretprobe:by_plt -- "$W/leaving" tails
	expect_returns 20 'main;tails;' by_plt
	expect_says ': 2 samples in '
	expect_all_returned

	record --max-active 50 -e uretprobe:recurse -- "$W/probed" recursion 70
	expect_returns 50 'recursion;(recurse;)*' recurse
	expect_says 'recurse missed 20 hits: more calls were open than max-active'
}

expect_go_exact() {
	needs uprobe
	needs_workload "$1" no-go
	record_unharmed -e "uretprobe:$W/$1:main.*" -o out.txt -- "$W/$1"
	expect_returns 400 'main.main.func1;(main.descend;)*' main.descend
	expect_returns 40 'main.main.func1;' main.recovers
	expect_returns 20 'main.recovers;' main.fails
	expect_unfinished 20 main.fails
	expect_file_lacks messages descend
	expect_file out.txt \
		'main.descend: 400 calls\n\nLatency: 400 in [^;]*; min (([2-9][0-9]|[0-9]{3})(\.[0-9]+)? ms|[0-9.]+ s)'
}

test_goroutines_move_their_stacks_inside_probed_calls() {
	expect_go_exact growing-go
}

test_a_go_program_that_lld_has_linked_is_known_as_one() {
	expect_go_exact growing-go-lld
}

long_test_threads_that_hit_probes_at_once_each_run_their_own_instruction() {
	needs uprobe
	record_unharmed -e 'uprobe:returns_*' -- "$W/probed" crowding 5000
	expect_samples ';count_wrong_results;returns_[123]$' -eq 60000
}

test_every_function_of_a_cxx_program() {
	needs_cxx
	record_unharmed -e "uretprobe:$W/service:*" -- "$W/service" everything
	expect_returns 60 'requests;serve;' Server::handle
	expect_returns 90 'requests;' serve
	expect_samples ';fiber_main;yields$' -eq 20
}

# expect_refused LABEL REASON
expect_refused() {
	try_record -e "uprobe:$W/leaving:$(address_of "$1" "$W/leaving")" true
	expect_status 1
	expect_says "$2"
}

test_a_uprobe_that_would_change_the_program_is_refused() {
	needs uprobe
	expect_refused in_data 'may be data'
	expect_refused in_system_call 'it is a system call'
	expect_refused in_sequence 'restartable sequence'
	expect_refused trampoline 'ends a signal handler'
	if on_x86; then
		expect_refused in_misread 'for another'
	else
		expect_refused in_misread 'literal load'
		expect_refused in_exclusive 'between a load-exclusive and its store'
	fi
	record_leaving hazards 'raw_getpid|restartable|misread'
	expect_returns 1 'main;hazards;' restartable
}

test_a_mapping_that_is_only_read_gets_no_breakpoint() {
	needs uprobe
	record_unharmed -e "uprobe:$W/probed:own,uretprobe:$W/probed:framed" -- "$W/leaving" copy "$W/probed"
	expect cmp output "$W/probed"
}

# The kernel would put the old program's instruction into the new one.
test_a_file_that_is_rewritten_gets_no_breakpoint() {
	needs uprobe
	"$W/leaving" shapes >expected
	cp "$W/probed" program
	record -e 'uprobe:./program:*' -- sh -c "cat $W/leaving >program; ./program shapes"
	expect diff expected output
}

# Each call of swapcontext() has its return address probed.
test_a_return_address_does_not_keep_its_mount_busy() {
	local round="mount -t tmpfs none disk; cp $W/service disk; disk/service fibers; umount disk"

	needs_cxx
	mkdir disk
	defer unmount_if_mounted disk
	record -e uretprobe:libc:swapcontext -- sh -ec "$round; $round; $round"
	expect_samples '^service;.*swapcontext$' -eq $((3 * 44))
}

run_tests
