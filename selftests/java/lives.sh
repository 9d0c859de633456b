#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Classes and JVMs that come and go leave no wrong name.
. "${0%/*}/../lib/java.sh"

# A stopped recorder finds other classes where the sampled ones were.
test_classes_are_unloaded_and_their_code_deoptimized() {
	start_recorder -o out.folded -- "${JAVA[@]}" -Xlog:class+unload:unloaded Churn 30
	POLL=0.02 await_from "$recorder" file_matches unloaded Gen1010
	kill -STOP "$recorder"
	POLL=0.02 await_from "$recorder" file_matches unloaded Gen1020
	kill -CONT "$recorder"
	await_recorder

	expect_equal '' "$(awk -f "$HELPERS/mixed-generations.awk" out.folded)"
	expect_samples '^t100.;.*;Gen100..step' -gt 0
	expect_samples '^t101.;.*;Churn.(drive|run)_...;\[unknown\]_\[j\]' -gt 0
	expect_samples '^t102.;.*;Gen102..step' -gt 0
}

test_a_jvm_in_a_container_is_killed() {
	needs namespaces
	start_jvm unshare -mpf --mount-proc "${JAVA[@]}" Burn
	find_child "$pid" java
	start_sampling -o out.folded -p "$pid"
	await_from "$pid" has_worked "$pid" $(($(user_time "$pid") + 50))
	kill -KILL "$pid"
	await_recorder
	expect_stacks ';call_stub;' "${LAUNCHER}Burn.main$J" 950
	expect_stacks ";Burn.main$J;[^;]*$J" ";Burn.main$J;Burn.fib$J" 950
}

# run_as PID COMMAND...: fails if another task, such as a new thread of the recorder, takes that id first.
run_as() {
	local child

	echo $(($1 - 1)) >/proc/sys/kernel/ns_last_pid
	( ((BASHPID != $1)) || exec setarch -R "${@:2}" >/dev/null) &
	child=$!
	wait "$child" || abort "this failed: ${*:2}"
	((child == $1)) || note "the id $1 went to another task"
	((child == $1))
}

run_both_as() {
	WORK_ROUNDS=600 run_as "$1" ./old -cp "$W/java" -Xint Burn &&
		WORK_ROUNDS=300 run_as "$1" ./new -cp "$W/java" -Xint Chain
}

# Both have one PID, and the same addresses as far as may be. Where the rig has several JDKs, the
# second is another. A link gives each a name of its own.
long_test_a_new_jvm_takes_the_pid_of_an_old_one() {
	[[ -w /proc/sys/kernel/ns_last_pid ]] || skip no-last-pid
	ln -s "$JAVA_HOME/bin/java" old
	ln -s /usr/bin/java new
	start_sampling -o out.folded -a
	run_both_as 20001 || run_both_as 21001 || run_both_as 22001 || run_both_as 23001
	end_recorder
	expect_stacks "Burn.fib$J\$" '^old;' 1000
	expect_stacks "hot$J\$" '^new;' 1000
	expect_samples '^old;.*;Chain|^new;.*;Burn' -eq 0
}

test_a_jvm_that_a_script_starts_is_whole_from_its_first_sample() {
	# shellcheck disable=SC2016 # for the script
	printf '#!/bin/sh\nexec "$JAVA_HOME/bin/java" "$@"\n' >start
	chmod +x start
	WORK_ROUNDS=20 record -F 9999 -- ./start -cp "$W/java" Chain
	expect_stacks ';call_stub;.*;InterpreterRuntime::' "$THREAD" 999
	expect_samples "$(cut_by 'anonymous code')" -eq 0
}

# Its name does not give it away. Its samples wait for the table of libjvm.so, but its names cannot.
test_a_jvm_ends_before_its_table_is_ready() {
	ln -s "$JAVA_HOME/bin/java" unforeseen
	record -- env WORK_ROUNDS=100 ./unforeseen -cp "$W/java" -Xint Chain
	expect_stacks "hot$J\$" "${LAUNCHER}Chain.main$J" 950
}

long_test_an_unknown_layout_keeps_its_native_frames() {
	local library=$JAVA_HOME/lib/server/libjvm.so rate=999 warning

	warning='JVM [1-9][0-9][.+][^ ]* has an unknown layout, with no CodeHeap::_log2_segment_size; '
	warning+='only its native frames are kept'
	# Where the clock counts instructions, the JVM's start takes only some 16 ms.
	has_two_cpus || rate=2999
	LC_ALL=C sed s/_log2_segment_size/_log2_segment_SIZE/ "$library" >libjvm.so
	record_under unshare -m sh -c "mount --bind libjvm.so $library && exec \"\$@\"" sh -- \
		-F "$rate" -- "${JAVA[@]}" -Xint Burn

	sed -i '/recording has started/d' messages
	expect_says "^[^\\n]*$warning\\n[^J]*samples"
	expect_samples '_\[j\]' -eq 0
	expect_samples "$UNCUT.*;\\[unknown\\]" -eq "$(samples "$THREAD.*;\\[unknown\\]")"
	expect_stacks ';\[unknown\]$' ';JavaMain;.*;JavaCalls::call_helper;\[unknown\]' 900
	expect_stacks ';Threads::create_vm;[^[]*$' "$UNCUT" 900
}

run_tests
