#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The table of "tools/bench peers" reads the peers' stacks rightly, and says where kstrobe is behind.
. "${0%/*}/../lib/tap.sh"

judge() {
	succeed "$HELPERS/peer_table.py" "$@"
}

test_a_peer_that_is_ahead_is_marked() {
	judge table kstrobe:9000:100:3000 cheap:9000:0:2000 dear:9000:100:6000
	expect_prints 'cheap +999 +9,000 +2,000\* +1\.50 +0\.00%\n +dear +999 +9,000 +6,000 +0\.50 +100\.00%\n'
	expect_prints 'A peer is cheaper on app\.\nNo peer is more complete\.\nNo peer is both'

	judge table kstrobe:9000:30:3000 better:9000:100:2000
	expect_prints '2,000\* +1\.50 +100\.00%\*\n'
	expect_prints 'A peer is more complete on app\.\nA peer is both cheaper and as complete on app\.'
}

test_noise_is_no_lead() {
	judge table kstrobe:500:30:2800,3000,3200,3300,90000 peer:500:33:2700,2900,3100,2600,3000
	expect_prints '3,200 \+-200 .*2,900 \+-200 +1\.10 +33\.00%\n'
	expect_prints 'No peer is cheaper\.\nNo peer is more complete\.[^\n]*\nNo peer is both[^\n]*\n$'

	judge table kstrobe:500:30:2000,3000,4000 peer:500:30:2900,2900,2900
	expect_prints 'No peer is cheaper.*the noise may hide'
}

test_a_peer_that_failed_is_not_taken_for_beaten() {
	judge table kstrobe:9000:100:3000 broken
	expect_prints 'broken +failed\n\nNo peer was measured\.\nThat leaves out broken on app, which failed'
}

test_a_tracers_stack_is_judged_by_its_outermost_frame() {
	judge bpftrace $'\n@[\n1000\nENTRY\n]: 1\n@[\nENTRY\n1000\n]: 2\n@[]: 4\n@[\nENTRY\n<unwind failure>\n]: 8\n'
	expect_prints '^9 15\n$'
	judge bpftrace $'\n@[\n\t1000 f+6 (/a)\n\tENTRY _start+1 (/a)\n]: 1\n@[\n\tENTRY a (/a)\n\t1000 add+6 (/a)\n]: 2\n'
	expect_prints '^1 3\n$'
	judge systemtap $'ready\n@[0x1000 0xENTRY ]: 1\n@[0xENTRY 0x1000 ]: 2\n'
	expect_prints '^1 3\n$'
}

test_a_tracer_that_lost_samples_fails() {
	run "$HELPERS/peer_table.py" systemtap $'ready\n@[0xENTRY ]: 1\nWARNING: Number of errors: 0, skipped probes: 7\n'
	expect_status 1
	expect_says 'SystemTap lost samples'
}

run_tests
