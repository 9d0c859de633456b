# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What workloads/heap.c allocates. Source this after recording.sh.

# expect_bytes FUNCTION BYTES: the stacks through it weigh that much, to within 5%.
expect_bytes() {
	local found

	found=$(samples ";$1(;|\$)")
	note "$1: $found bytes, for $2"
	expect_between $(($2 * 95 / 100)) "$found" $(($2 * 105 / 100))
}

# expect_heap_of COMMAND...
expect_heap_of() {
	needs uprobe
	record --heap -- "$@"
	expect_bytes churn_small 2000000
	expect_bytes churn_large 100000000
	expect_bytes churn_aligned 7500000
	expect_bytes leak_huge $((40 << 20))
	expect_bytes grow 5500000
	expect_bytes map $((4 << 20))
	expect_bytes remap_anonymous $((3 << 20))
	expect_samples ';remap_others;' -eq 0
	expect_uncut 1000

	record --heap=live -- "$@"
	expect_samples ';churn_' -eq 0
	expect_bytes leak_small 200000
	expect_bytes leak_huge $((40 << 20))
	expect_bytes grow 1000000
	expect_bytes map $((3 << 20))
	expect_bytes fail_to_free $((2 << 20))
	expect_bytes decommit $((3 << 18))
	expect_bytes remap_anonymous $((2 << 20))
	expect_samples ';remap_others;' -eq 0
}
