#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Large Java programs have whole stacks, in which each frame does call the next.
. "${0%/*}/../lib/java.sh"

# audit FILE: prints the wrong stacks, and then how many it could judge and how many were wrong.
audit() {
	"${JAVA[@]}" -XX:TieredStopAtLevel=1 Audit "$1"
}

# expect_true_stacks THREADS: a pattern for the names of those that run the program's own code.
expect_true_stacks() {
	local of_threads="^($1);" total unnamed audited

	audit out.folded >verdict
	total=$(samples "$of_threads")
	unnamed=$(samples '\[unknown\]_\[j\]')
	note "$total samples, $unnamed with an unnamed frame; audited and wrong: $(tail -n 1 verdict)"
	expect_stacks "$of_threads" "$UNCUT" 990
	expect_file verdict '^[0-9]+ 0\n$'
	read -r audited _ <verdict
	expect test "$audited" -gt $((total / 2))
	expect test "$unnamed" -le $((total / 100))
}

test_a_mixed_workload() {
	local kind

	record --lines -- "${JAVA[@]}" Mixed
	expect_true_stacks 'mixed|java'
	for kind in interfaces lambdas exceptions copies arithmetic allocation; do
		expect_samples "$THREAD$SOME${INTO_JAVA}java.lang.Thread.run$J;${SOME}Mixed.run$J;Mixed.$kind " -gt 0
	done
	expect_samples ';Mixed[$][$]Lambda([$][0-9]+)?\.[a-zA-Z]+_\[' -gt 0
	expect_samples 'Lambda[^;]*0x' -eq 0
}

long_test_javac() {
	record --lines -- javac -d classes "$W"/java/{Work,Burn,Chain,Waits}.java
	expect_true_stacks javac
}

test_methods_that_the_interpreter_runs_with_no_frame() {
	local leaf=java.lang.ref.Reference.get

	# On x86_64 there is no record either, and the time shows as the caller's.
	! on_x86 || leaf=Intrinsics.round
	record -F 4995 --lines -- "${JAVA[@]}" -Xint -XX:+UseG1GC Intrinsics
	audit out.folded >verdict
	expect_file verdict '^[0-9]+ 0\n$'
	expect_samples "$UNCUT.*;$leaf$J\$" -gt 0
}

test_the_audit_can_fail() {
	cat >made.folded <<-'EOF'
		t;Burn.fib (Burn.java:5)_[j];Burn.fib (Burn.java:5)_[i] 1
		t;Burn.fib (Burn.java:5)_[j];Burn.descend (Burn.java:9)_[j] 10
		t;Burn.fib (Burn.java:9)_[j] 100
		t;Burn.fob_[j] 1000
		t;Barn.fib_[j] 10000
	EOF
	audit made.folded >verdict
	expect_file verdict '\n11111 11110\n$'
}

run_tests
