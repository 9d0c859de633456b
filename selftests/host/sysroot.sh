#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What "kstrobe table --sysroot" says when it cannot help. host/prepared.c checks its tables.
. "${0%/*}/../lib/tap.sh"

test_what_is_amiss_is_named() {
	mkdir root empty
	x86_64-linux-gnu-gcc -O0 -s -D_GNU_SOURCE -fno-asynchronous-unwind-tables -fno-unwind-tables \
		-o root/bare "$KSTROBE_TOP/selftests/workloads/chain.c"

	succeed kstrobe table --sysroot root -o tables /bare
	expect_says 'root/bare has no CFI here either'
	run kstrobe table --sysroot root
	expect_status 2
	run kstrobe table --sysroot root -o tables usr/none
	expect_status 1
	expect_says 'root/usr/none: No such file'
	run kstrobe table --sysroot empty -o tables
	expect_status 1
	expect_says 'empty has no program or library'
	run kstrobe record --tables empty -a
	expect_status 1
	expect_says "^kstrobe: empty has no tables from 'kstrobe table --sysroot'\\n\$"
}

run_tests
