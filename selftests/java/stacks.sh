#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Known chains of Java calls, interpreted and compiled, between native frames.
. "${0%/*}/../lib/java.sh"

FIB=Burn.fib$J

# expect_java CALLERS LEAF: of the samples with this leaf. The rest must be cut, or in the JVM's code
# for a moment.
expect_java() {
	expect_stacks ";$2\$" "$1$2\$" 990
	expect_stacks "$UNCUT.*;$2\$" "$1$2\$" 1000
}

test_every_interpreted_frame_is_named() {
	record -- "${JAVA[@]}" -Xint Burn
	expect_java "${LAUNCHER}Burn.main_\\[j\\];(Burn.fib_\\[j\\];){0,17}" "$FIB"
	expect_samples '(;Burn.fib_\[j\]){13}$' -gt 0
}

long_test_a_java_frame_counts_once_against_the_depth() {
	local cut

	start_jvm "${JAVA[@]}" -Xint Burn 400
	record -p "$pid" -d 0.4 --max-depth 300
	cut=$(samples -k "$(cut_by max-depth).*fib_.j.\$")
	expect test "$cut" -gt 0
	expect_samples -k "$(cut_by max-depth)($ANY){299}[^;]*fib_.j.\$" -eq "$cut"

	record -p "$pid" -d 0.4
	stop "$pid"
	expect_java "${LAUNCHER}Burn.main$J;(Burn.descend$J;){400}($FIB;)*" "$FIB"
}

expect_chain() {
	local hot="Chain[\$](Even|Odd|Third).hot$J\$" chain=$LAUNCHER method

	for method in main outer middle inner; do
		chain+="Chain.$method \\(Chain.java:$(line_of "// $method calls" "$W/java/Chain.java")\\)_\\[[ji]\\];"
	done
	record --lines -- "${JAVA[@]}" "$@" Chain
	expect_stacks "$hot" "$chain$hot" 990
	expect_stacks "$UNCUT.*$hot" "$chain$hot" 1000
	# Once the compilers have caught up, the middle of the chain has no frames of its own.
	expect_stacks "$hot" ';Chain.inner [^;]*_\[i\];' 500
}

test_a_chain_with_inlined_methods() {
	expect_chain
}

long_test_the_same_with_c1_alone() {
	expect_chain -XX:TieredStopAtLevel=1
}

test_a_method_that_is_inlined_on_a_path_never_taken_gets_no_sample() {
	record -- "${JAVA[@]}" -XX:TieredStopAtLevel=1 Untaken
	expect_java "${LAUNCHER}Untaken.main$J;" "Untaken.hot$J"
	expect_samples Untaken.untaken -eq 0
}

long_test_a_method_that_is_deoptimized_again_and_again() {
	record -F 9999 --cpu-share 60 -- "${JAVA[@]}" -Xbatch -XX:-TieredCompilation -XX:-Inline \
		-XX:CompileThreshold=500 -XX:-OmitStackTraceInFastThrow -XX:MaxJavaStackTraceDepth=1 Traps
	expect_stacks 'Blob;Deoptimization::uncommon_trap' "$UNCUT" 1000
	expect_stacks 'Blob;Deoptimization::unpack_frames' "$(cut_by 'java frame')" 1000
	expect_stacks "$UNCUT.*Traps.*;UncommonTrapBlob" \
		"${LAUNCHER}Traps.main$J;Traps.round$J;Traps.trap$J;UncommonTrapBlob" 990
	expect_samples ';Traps.(main|round)_\[j\];UncommonTrapBlob$' -eq 0
}

# The probe is in the return from the signal, whose frame then leads to the entry of the stub.
test_a_method_that_a_signal_takes_to_a_safepoint() {
	local stopped='^java;.*;SafepointBlob'

	needs kprobe
	record -e kprobe:restore_altstack -- "${JAVA[@]}" -Xbatch -XX:-TieredCompilation -XX:-Inline \
		-XX:CompileThreshold=500 Polls
	# It may also stop in a caller, as it does at a return in JDK 11.
	expect_stacks "$stopped" "${LAUNCHER}Polls.main$J(;Polls.round$J(;Polls.spin$J)?)?;SafepointBlob" 1000
	expect_stacks "$stopped" ";Polls.spin$J;" 500
}

test_java_calls_c_and_c_calls_java() {
	local into_c="${LAUNCHER}Bridge.main$J;Bridge.down$J;Java_Bridge_down;"

	record -- "${JAVA[@]}" Bridge "$W/libcallback.so"
	expect_stacks "$UNCUT.*;native_hot\$" "${into_c}native_hot\$" 1000
	expect_stacks "$UNCUT.*;$FIB\$" \
		"${into_c}jni_CallStaticVoidMethod;jni_invoke_static[^;]*;${INTO_JAVA}Bridge.up$J(;$FIB)+\$" 1000
}

# expect_resumed OPTION...: a virtual thread that has yielded has all its frames, on its carrier's.
expect_resumed() {
	local carrier chain

	grep -q '^JAVA_VERSION="2' "$JAVA_HOME/release" || skip no-virtual-threads
	carrier="$THREAD.*;java.util.concurrent.ForkJoinWorkerThread.run$J;.*[.]runContinuation$J;jdk.internal.vm.Continuation.run$J;"
	chain="${carrier}jdk.internal.vm.Continuation.enterSpecial$J;jdk.internal.vm.Continuation.enter$J;([^;]*;){3,8}"
	chain+="Resumed.start$J;(Resumed.descend$J;){60}Resumed.bottom$J"
	record -- "${JAVA[@]}" -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Resumed::* "$@"
	expect_stacks "$UNCUT.*;Resumed.bottom$J" "$chain(;|\$)" 1000
	expect_stacks ";Resumed.hot$J\$" "$chain;Resumed.hot$J\$" 999
}

test_a_virtual_thread_that_has_been_resumed() {
	expect_resumed Resumed 10000
}

test_a_virtual_thread_with_interpreted_frames_and_wide_pointers() {
	WORK_ROUNDS=20 expect_resumed -Xint -XX:-UseCompressedOops Resumed 5000
}

test_a_virtual_thread_that_is_being_thawed() {
	grep -q '^JAVA_VERSION="2' "$JAVA_HOME/release" || skip no-virtual-threads
	WORK_ROUNDS=3000 record -- "${JAVA[@]}" Resumed 1
	expect_stacks ';thaw<' "$THREAD.*;jdk.internal.vm.Continuation.enterSpecial$J;StubRoutines[^;]*;thaw<" 990
}

run_tests
