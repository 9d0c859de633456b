#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What "make install" leaves is enough to build a program, by pkg-config alone.
. "${0%/*}/../lib/tap.sh"

# compile PKG_CONFIG_OPTION...
compile() {
	local flags

	read -ra flags < <(PKG_CONFIG_PATH=$PWD/to/lib/pkgconfig pkg-config "$@" --cflags --libs kstrobe)
	gcc -std=c99 -Wall -Werror "$KSTROBE_TOP/Documentation/examples/convert.c" "${flags[@]}"
}

declared_functions() {
	cat to/include/kstrobe/*.h | tr '\n' ' ' | grep -oP 'KSTROBE_API [^;(#]*?\Kkstrobe_\w+(?=\()' | sort
}

exported_functions() {
	nm -D --defined-only to/lib/libkstrobe.so | grep -v ' A ' | grep -oP ' . \K[^@]+' | sort
}

test_a_program_links_with_either_library() {
	env -u MAKEFLAGS make -s -C "$KSTROBE_TOP" O="$TESTS/.." PREFIX="$PWD/to" LDCONFIG=: install-user
	succeed kstrobe report "$KSTROBE_TOP/selftests/samples/format-1.kstrobe" -e cpu-clock -o ticks.kstrobe
	to/bin/kstrobe report --format folded ticks.kstrobe >expected 2>&1
	expect_file expected ';__libc_start_main;'

	compile
	LD_LIBRARY_PATH=to/lib ./a.out ticks.kstrobe >shared 2>&1
	expect cmp expected shared
	expect_match "$(readelf -V a.out)" 'libkstrobe.so.1[^\n]*\n[^\n]*KSTROBE_1'
	expect diff <(declared_functions) <(exported_functions)

	rm to/lib/*.so*
	compile --static
	./a.out ticks.kstrobe >static 2>&1
	expect cmp expected static
}

# A link in a directory such as multi-user.target.wants is what would turn it on.
test_the_systemd_unit_is_off_and_has_only_known_options() {
	local command

	env -u MAKEFLAGS make -s -C "$KSTROBE_TOP" O="$TESTS/.." PREFIX="$PWD/to" LDCONFIG=: install-user
	expect_equal to/lib/systemd/system/kstrobe-push.service "$(find to -path '*systemd*' ! -type d)"
	# shellcheck disable=SC2016 # it is systemd's variable
	read -ra command < <(sed -n 's/^ExecStart=\(.*\) \$KSTROBE_OPTIONS$/\1/p' to/lib/systemd/system/kstrobe-push.service)
	expect_equal "$PWD/to/bin/kstrobe" "${command[0]}"
	succeed "${command[@]}" --help
	expect_prints '^usage: kstrobe record'
}

run_tests
