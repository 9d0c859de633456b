#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The bundle, in arm64 guests that have 128 MB and nothing else but busybox.
. "${0%/*}/../lib/recording.sh"

KERNEL=${KSTROBE_BOARD:-5.10-arm64}

# build_chain OUTPUT FLAG...
build_chain() {
	aarch64-linux-gnu-gcc -O2 -g -static -D_GNU_SOURCE "$KSTROBE_TOP/selftests/workloads/chain.c" -o "$@"
}

choose_board() {
	cp -r "$KSTROBE_TOP/selftests/boards/$1" root
}

# boot OPTION...: leaves the board's console in "console", and its capture in kstrobe.data.
boot() {
	succeed "$KSTROBE_TOP/tools/vm" board -k "$KERNEL" --mem 128 --skip-idle --share root "$@"
	grep -v '^capture ' output >console
	sed -n 's/^capture //p' output | base64 -d >kstrobe.data
}

test_a_bare_board_streams_whole_stacks_by_the_hosts_tables() {
	choose_board small
	mkdir sysroot
	build_chain sysroot/bare -fno-asynchronous-unwind-tables -fno-unwind-tables -fomit-frame-pointer
	aarch64-linux-gnu-strip -R .eh_frame -R .eh_frame_hdr -o root/bare sysroot/bare
	succeed kstrobe table --sysroot sysroot -o root/tables
	boot
	expect_file console 'written: Read-only file system\n'
	expect_file console ' samples in [^\n]* 0 lost\n'
	expect_file console 'left: 0 mounts, console\n.*\nhealthy\nunloaded\n'
	expect_file_lacks console '/bare has no unwind info|warning'

	report --symfs sysroot
	expect_says '^kstrobe: found copies of 1 of the [0-9]+ files[^\n]*\nkstrobe: wrote out.folded\n$'
	expect_stacks '^bare;.*;hot' "^bare;${TO_MAIN}a;b;hot" 1000
	expect_stacks '^gzip;.*busybox' "$UNCUT" 990
	expect test "$(stat -c %s "$KSTROBE_TOP/build/guest/$KERNEL/bundle/kstrobe")" -le 2000000
}

# The board's root has only 32-bit programs, and the bundle is a static 64-bit one.
test_a_32_bit_board_with_no_perf_streams_whole_stacks() {
	local KERNEL=noperf-arm64 armhf=${KSTROBE_ARM_ROOTS%%:*} libraries=usr/lib/arm-linux-gnueabihf

	choose_board small
	mkdir -p sysroot root/{bin,lib,"$libraries"}
	arm-linux-gnueabihf-gcc -O2 -g -D_GNU_SOURCE --sysroot="$armhf" "$KSTROBE_TOP/selftests/workloads/chain.c" -o sysroot/bare
	arm-linux-gnueabihf-strip -o root/bare sysroot/bare
	cp "$armhf/bin/busybox" root/bin
	cp "$armhf/$libraries"/{libc.so.6,libresolv.so.2} "root/$libraries"
	cp "$armhf/$libraries/ld-linux-armhf.so.3" root/lib
	boot
	expect_file console ' samples in [^\n]* 0 lost\n'
	expect_file console "\ncpu-clock +ok "
	expect_file console '\nhealthy\nunloaded\n'

	report --symfs "$armhf" --debug-dir sysroot
	expect_stacks '^bare;.*;hot' "^bare;_start;__libc_start_main[^;]*;__libc_start_call_main;main;a;b;hot" 1000
	expect_stacks '^gzip;.*busybox' "^gzip;busybox[^;]*;__libc_start_main" 990
	succeed kstrobe report --symfs "$armhf" --debug-dir sysroot -o board.svg
	expect_file board.svg '>hot'
}

# life_of NAME: prints a process's start, end and CPU time, all in milliseconds.
life_of() {
	awk -v name="$1" -f "$HELPERS/life.awk" output
}

long_test_a_boot_is_recorded_through_switch_root() {
	local early_end early_cpu late_start late_end late_cpu

	choose_board boot
	build_chain root/chain
	boot --append 'rdinit=/kstrobe/boot-init kstrobe_seconds=4'
	expect_file console 'the disk is free\n'
	report -e cpu-clock
	expect_says '^kstrobe: wrote out.folded\n$'
	expect_stacks '^early;.*;hot$' "^early;${TO_MAIN}a;b;hot\$" 1000
	expect_stacks '^chain;.*;hot$' "^chain;${TO_MAIN}a;b;hot\$" 1000

	succeed kstrobe report --processes
	expect_prints '\n +1 [^\n]* init\n.*\n +1 [^\n]* switch_root\n'
	read -r _ early_end early_cpu < <(life_of early)
	read -r late_start late_end late_cpu < <(life_of chain)
	expect test "$early_end" -lt "$late_start"
	expect_between 381 "$early_cpu" 419
	expect_between 761 "$late_cpu" 839
	expect_between 791 $((late_end - late_start)) 1199
}

long_test_a_boot_may_unmount_its_first_root() {
	choose_board pivot
	build_chain root/chain
	boot --mem 192 --append kstrobe_seconds=4
	expect_file console 'the old root is gone\n'
	report -e cpu-clock
	expect_stacks '^chain;.*;hot$' "^chain;${TO_MAIN}a;b;hot\$" 1000
}

run_tests
