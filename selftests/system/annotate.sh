#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kstrobe annotate on real recordings, and that a recorder never asks debuginfod. host/annotate has the details.
. "${0%/*}/../lib/recording.sh"

test_a_callers_samples_lie_on_its_call() {
	succeed kstrobe record -- "$W/chain-g"
	succeed kstrobe annotate b
	expect_prints '\nLines of [^\n]*/chain.c\n.*\n[0-9.% ]* 100\.00% +[0-9]+ +[0-9]+'
	expect_prints '\n {9,}(100|9[0-9])\.[0-9]+% +[0-9]+ +[0-9a-f]+:  (call|bl) +[0-9a-f]+ <hot>\n'
}

test_a_kernel_function_names_the_vmlinux_that_it_needs() {
	local id

	succeed kstrobe record -- "$W/library" reading
	run kstrobe annotate vfs_read
	expect_status 1
	file_matches messages 'there is no vmlinux with the build id ([0-9a-f]{40}); ' || abort "it said: $(<messages)"
	id=${BASH_REMATCH[1]}
	expect_match "$(od -An -v -tx1 /sys/kernel/notes | tr -d ' \n')" "474e5500$id"
}

test_only_reading_asks_debuginfod() {
	"$HELPERS/debuginfod_stand_in.py" refuse >port 2>requests &
	await_from $! file_matches port '^[0-9]+\n'
	export DEBUGINFOD_URLS=http://127.0.0.1:$(($(<port))) DEBUGINFOD_CACHE_PATH=$PWD/cache
	succeed kstrobe record -o kstrobe.data -o out.folded -o out.html -- "$W/chain"
	succeed kstrobe record --rotate 100ms -o part.folded -- "$W/chain"
	succeed kstrobe record --last 1s -o last.folded -- "$W/chain"
	expect_file requests '^$'
	succeed kstrobe report
	expect_file requests '/debuginfo\n'
}

run_tests
