#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Whole stacks through every shape of frame, signal handlers, libraries and the kernel.
. "${0%/*}/../lib/recording.sh"

printf -v DEEP '%s;' {h..a}{3..0}
# From raise() down to the system call, then the trampoline
SIGNAL="(raise|gsignal);($ANY){1,4}"

record_frames() {
	record --no-inline -- "$W/frames" "$@"
}

# record_densely MILLISECONDS WORKLOAD MODE: the program is the command itself, so that its table is
# loaded before so many samples come.
record_densely() {
	WORK_MS=$1 record -F 3001 -- "$W/$2" "$3"
}

test_deep_has_exactly_its_frames() {
	record -F 3001 -- "$W/deep" 300000000
	expect_callers "$MAIN$DEEP" leaf
	record -F 3001 -- "$W/deep-512" 300000000
	expect_callers "$MAIN$DEEP" leaf
}

test_frame_pointers_serve_only_a_program_that_has_them() {
	record --unwind fp -- "$W/deep-fp" 100000000
	expect_callers "^${SOME}main;$DEEP" leaf

	record --unwind fp -- "$W/deep" 100000000
	expect_stacks ';leaf$' "$(cut_by 'frame pointers')|$MAIN$DEEP" 1000
	if on_x86; then
		expect_callers "$(cut_by 'frame pointers')$SOME" leaf
		expect_says 'cut \(frame pointers\).*: it keeps no frame pointers; leave out --unwind fp'
	fi
}

test_prologues_and_epilogues() {
	record_frames prologues
	expect_stacks ';(b|tiny|tiny_leaf)$' "${MAIN}prologues;b(;tiny(;tiny_leaf)?)?\$" 1000
}

test_realigned_dynamic_and_huge_frames() {
	record_frames sizes
	expect_callers "${MAIN}sizes;huge;large;both;dynamic;aligned;" hot
}

test_a_call_that_ends_its_function() {
	record_frames last_call
	expect_callers "${MAIN}last_call;never_returns;" hot
}

test_deep_recursion() {
	record_frames recursion 400
	expect_callers "${MAIN}recursion;(recurse;){400}" hot
	record_frames recursion 10000
	expect_stacks -k ';hot$' "$(cut_by max-depth)(recurse;){511}hot\$" 1000
	expect_says 'cut \(max-depth\): the stack had too many frames; raise --max-depth'
	record -F 200 --max-depth 2000 --no-inline -- "$W/frames" recursion 1000
	expect_callers "${MAIN}recursion;(recurse;){1000}" hot
}

test_hand_written_assembly() {
	record_frames scratch
	expect_callers "${MAIN}scratch;cfa_in_scratch;" bare_leaf
	record_frames memory
	expect_callers "${MAIN}memory;cfa_in_memory;" bare_leaf
	record_frames clever
	expect_callers "$(cut_by 'unsupported unwind info')cfa_too_clever;" bare_leaf
}

test_assembly_that_does_not_describe_its_frames() {
	local function

	WORK_MS=600 record_frames undescribed
	for function in old_sp_in_register old_sp_on_stack empty_cfi; do
		expect_stacks ";$function" "${MAIN}undescribed;$function(;bare_leaf)?\$" 1000
	done
}

test_a_fibers_stack_is_whole_at_its_entry() {
	ROUNDS=100000 record -- "$W/fibers" swapping
	expect_callers "^$ANY(libc[^;]*|__start_?context);yielding;" hot
}

long_test_three_million_rows() {
	needs memory
	succeed kstrobe table -s "$W/frames-rows"
	expect_prints ' 300[0-9]{4} rows, 200[0-9]{2} rules'
	record -- "$W/frames-rows" rows
	expect_callers "${MAIN}rows;very_many_rows;" bare_leaf
}

long_test_a_file_with_more_rows_than_the_limit_costs_only_its_own_stacks() {
	needs memory
	record --max-rows 1000000 -- bash -c "$W/frames-rows rows; $W/chain"
	expect_says 'warning: [^\n]*frames-rows: [^\n]* 1000000 rows, the limit \(max-rows\)'
	expect_callers "$(cut_by 'no unwind info')" bare_leaf
	expect_callers "$CHAIN" hot
}

# Most of the time goes to the kernel, so these run longer.
test_signal_handlers() {
	export WORK_MS=1200
	record -- "$W/signals" plain
	expect_callers "${MAIN}plain;${SIGNAL}handler;" hot
	record -- "$W/signals" other_stack
	expect_callers "${MAIN}other_stack;${SIGNAL}handler;" hot
	record -- "$W/signals" nested
	expect_callers "${MAIN}nested;${SIGNAL}outer_handler;${SIGNAL}handler;" hot
	record -- "$W/signals" first_instruction
	expect_callers "${MAIN}first_instruction;faults_at_once;${ANY}handler;" hot
}

test_a_crash_handler_after_a_call_through_a_bad_pointer() {
	export WORK_MS=600
	# Such a kernel takes most of the time for itself, to deliver the signals.
	! kernel_has_kasan || WORK_MS=3000
	record -- "$W/signals" bad_calls
	expect_callers "${MAIN}bad_calls;call_through;$ANY${ANY}crash_handler;" hot
}

test_the_kernel_enters_and_leaves_a_handler() {
	record_densely 2500 signals brief
	expect_stacks "$UNCUT.*;ring\$" "${MAIN}brief;kill;${ANY}ring\$" 1000
	expect_samples -k "$(cut_by 'bad frame').*" -eq 0
	expect_samples "$UNCUT.*;\\[unknown\\]" -eq 0
	expect_uncut 990
}

test_callbacks_threads_and_libraries() {
	record -- "$W/library" sorting
	expect_callers "${MAIN}sorting;[^;]*qsort[^;]*;${SOME}compare;" hot
	record -- "$W/library" threads
	expect_callers "${THREAD}worker;" hot
	record -- "$W/library" across
	expect_callers "${MAIN}across;plugin_call;" hot
}

test_plt_stubs() {
	record_densely 3000 library stubs
	expect_callers "${MAIN}stubs;" plugin_nothing@plt
}

long_test_plt_stubs_of_other_linkers() {
	local linker

	for linker in lld mold; do
		needs_workload "library-$linker" "no-$linker"
		record_densely 3000 "library-$linker" stubs
		expect_callers "${MAIN}stubs;" plugin_nothing@plt
	done
}

# With LD_BIND_NOT, every call goes through the resolver.
test_lazy_binding() {
	record_under env LD_BIND_NOT=1 -- -- "$W/library" stubs
	expect_stacks ';stubs;' "${MAIN}stubs;" 1000
}

test_before_and_after_main() {
	WORK_AT_THE_EDGES=1 record -- "$W/library" nothing
	expect_stacks ';hot$' "^library;_start;__libc_start_main[^;]*;(${SOME}late;)?early;worker;hot\$" 1000
	expect_samples 'exit;.*;late;' -gt 20
	expect_stacks ';(ld-linux|_dl_)' "$UNCUT" 900
}

test_the_vdso() {
	WORK_MS=1000 record -- "$W/library" clocks
	expect_stacks 'vdso|__kernel_' "${MAIN}clocks;[^;]*clock_gettime;__(vdso|kernel)_clock_gettime" 1000
}

test_a_system_call_has_its_user_stack_then_the_kernels() {
	local entry='(entry_SYSCALL_64|el0t?_(64_)?sync|el0_svc)[^;]*;' reading=';read_(iter_)?zero_'

	record -- "$W/library" reading
	expect_stacks -k "$reading" "${MAIN}reading;[^;]*read;$entry([^;]+_\\[k\\];)*$(read_of_zero)" 990
	# KASAN and kmemleak save stacks too.
	expect_samples -k stack_trace_save -eq \
		"$(samples -k '(kasan_save_stack|__create_object)_\[k\];stack_trace_save')"
	# A tick can meet the module while that frees memory in a soft interrupt, but never shows its own handler.
	expect_samples -k 'kstrobe|on_overflow|on_tick' -eq "$(samples -k 'free_callback_\[k\];kstrobe_free')"
	# The routine that clears the memory has no frame record on arm64.
	expect_stacks -k "clear_user[^;]*\$|$reading" "$reading" 990
}

# Only a part of the time goes to the faults, and a busy host takes most of a guest's ticks.
# On arm64, a kernel stack with two interrupts is marked, since one of them may have hidden a caller.
test_a_page_fault_has_the_stack_that_faulted() {
	local faulting="${TO_MAIN}faults;touch;[^;]+_\\[k\\];" two_interrupts='(.*;el1(h_64)?_irq_\[k\]){2}'

	WORK_MS=1200 record -- "$W/library" faults
	expect_stacks -k ';touch;.*handle_mm_fault' "^$ANY$faulting|$(cut_by 'kernel stack')$faulting$two_interrupts" 1000
}

test_the_way_back_from_an_interrupt_shows_once() {
	record_densely 2000 signals alarms
	expect_uncut 990
	expect_samples "$(cut_by max-depth)?" -eq 0
	expect_samples -k ';get_signal_' -gt 0
	expect_samples -k ';get_signal_.*;get_signal_' -eq 0
}

test_the_return_address_in_a_register() {
	WORK_MS=1000 record -- "$W/library" spawning
	expect_callers "${MAIN}spawning;" '_*vfork'
}

# The child wakes its parent by that function.
test_a_child_of_vfork_has_no_user_stack_once_its_parent_may_run() {
	needs kprobe
	record -e kprobe:complete -- "$W/library" spawning
	expect_samples -k ';do_exit_' -gt 0
	expect_samples -k ';spawning;.*;do_exit_' -eq 0
}

# A new thread waits for its first turn on a CPU just after the system call, with an empty stack.
test_a_thread_that_has_yet_to_leave_clone() {
	needs map-hooks
	record -e kprobe:schedule_tail -- "$W/library" threads
	expect_samples "$(cut_by '[^]]*')" -eq 0
	expect_samples "^$ANY(libc[^;]*|_*clone3?)\$" -gt 0
}

test_wrong_cfi_that_leads_to_a_function_pointer_is_marked() {
	record_frames misled
	expect_callers "$(cut_by 'bad frame')cfi_lacks_a_push;" bare_leaf
}

# On older arm64 cores, a child's pages fault until it has touched them.
test_a_child_that_has_just_been_forked() {
	needs task-hooks
	record -- bash -c 'for i in {1..40}; do (:); done'
	# While a page is being copied on write, there is for a moment no page at all.
	expect_stacks -k ';' "$UNCUT|$(cut_by 'kernel stack')|;(do_wp_page|wp_page_copy)_" 990
}

run_tests
