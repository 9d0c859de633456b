#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Java callers of probes and of sleeps.
. "${0%/*}/../lib/java.sh"

WAITS_MAIN="${LAUNCHER}Waits.main$J;"

# These two print the parked thread's frames from the innermost on, as "Class.method (File.java:LINE)".
frames_by_jstack() {
	jstack -J-XX:TieredStopAtLevel=1 "$pid" | sed -n '/^"parked"/,/^$/s/^\tat //p' |
		sed -E 's/\(.*Native Method\)//; s/\((.*\/)?/ (/'
}

frames_by_kstrobe() {
	grep '^parked;' out.folded | tr ';' '\n' | sed -n 's/_\[[ji]\]$//p' | tac
}

test_a_parked_thread_is_where_jstack_says() {
	needs off-cpu
	start_jvm "${JAVA[@]}" Waits 1000000
	record --off-cpu --lines -p "$pid" -d 1
	frames_by_jstack >theirs
	stop "$pid"
	frames_by_kstrobe >ours

	expect_file theirs '^([^\n]+\n){11}'
	expect diff theirs ours
	expect_stacks -k '^parked;' "$THREAD.*_\\[i\\];.*\\[sleeping\\]\$" 1000
	expect_stacks -k 'JVM_Sleep.*\[sleeping\]$' \
		"${WAITS_MAIN}Waits.nap$J;java.lang.Thread.sleep$J;([^;]+$J;)*JVM_Sleep.*schedule_\\[k\\];" 1000
}

# No sample comes before the first hit to show that there is a JVM.
long_test_every_probed_write_has_its_java_callers() {
	local write="java.io.FileOutputStream.write$J;java.io.FileOutputStream.writeBytes$J;"

	needs kprobe
	record -e kprobe:vfs_write -- "${JAVA[@]}" Waits 25
	expect_samples -k "${WAITS_MAIN}Waits.save$J;$write${SOME}vfs_write_\\[k\\]\$" -eq 25
}

run_tests
