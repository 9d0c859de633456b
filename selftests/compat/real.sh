#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Debian's own 32-bit programs, stripped and with no debug files, from their start to their exit.
. "${0%/*}/../lib/compat.sh"

# expect_whole ROOT PROGRAM PER_MILLE, by the rule of bench/roots.py
expect_whole() {
	local whole total

	PATH=$1/usr/bin:$PATH succeed "$W/real.sh" "$2" kstrobe record -o out.folded --
	read -r whole total < <(ROOT=$1 python3 -IS "$TESTS/bench/roots.py" out.folded)
	note "${1##*/} $2: $whole of $total user stacks are whole"
	expect test "$total" -ge 20
	expect test $((whole * 1000)) -ge $((total * $3))
}

test_busybox() {
	expect_whole "$ROOT" busybox 990
}

long_test_the_others_in_every_root() {
	local root program

	for root in "${ROOTS[@]}"; do
		for program in python3 sqlite3 openssl; do
			expect_whole "$root" "$program" 990
		done
	done
}

run_tests
