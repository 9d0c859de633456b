#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Debian's own programs, stripped and without frame pointers, from their start to their exit.
. "${0%/*}/../lib/recording.sh"

# expect_whole PROGRAM PER_MILLE: a whole stack starts at the entry point of an ELF file, which
# bench/roots.py finds out for itself.
expect_whole() {
	local whole total unscanned=0

	succeed "$W/real.sh" "$1" kstrobe record -o out.folded --
	read -r whole total < <(python3 -IS "$TESTS/bench/roots.py" out.folded)
	note "$whole of $total user stacks are whole"
	expect test "$total" -ge 20

	# Scans lag behind the loader, so without the hooks each start of a program costs some stacks.
	has_feature map-hooks || unscanned=$(samples "$(cut_by 'unknown mappings')")
	expect test $(((whole + unscanned) * 1000)) -ge $((total * $2))
	expect test $((whole * 1000)) -ge $((total * 970))
	expect_stacks ';' "$UNCUT|$(cut_by 'unknown mappings')" "$2"
}

test_python3() {
	expect_whole python3 999
}

long_test_sqlite3() {
	expect_whole sqlite3 999
}

long_test_xz() {
	needs memory
	expect_whole xz 999
}

long_test_openssl() {
	expect_whole openssl 999
}

long_test_gcc() {
	expect_whole gcc 999
}

long_test_a_thousand_short_commands() {
	needs map-hooks
	expect_whole shell 990
}

test_a_stack_that_lacks_its_root_is_not_whole() {
	cat >made.folded <<-'EOF'
		t;_start;main 1
		t;main;leaf 10
		t;libc.so.6+0x1;leaf 100
		t;do_idle_[k] 1000
	EOF
	succeed python3 -IS "$TESTS/bench/roots.py" made.folded
	expect_prints '^1 111\n$'
}

run_tests
