#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds a program that has CFI only in .debug_frame, as "full", and a stripped copy, as "bare".
# Then it lays out the sysroot "root" in one of several ways, and prepares its tables in "tables".
# usage: make-sysroot.sh LAYOUT
set -eu

# build MACHINE FLAG...
build() {
	"$1-linux-gnu-gcc" -O2 -g -D_GNU_SOURCE -fno-asynchronous-unwind-tables -fno-unwind-tables \
		-o full "$KSTROBE_TOP/selftests/workloads/chain.c" "${@:2}"
	llvm-strip-14 -o bare full
}

rm -rf root tables
mkdir -p root/usr/bin
case $1 in
both-copies)
	build aarch64
	cp full bare root/usr/bin
	ln -s /bin root/bin
	echo >root/text
	;;
no-build-id)
	build x86_64 -no-pie -Wl,--build-id=none
	cp full root
	;;
debug-file | debug-file-alone)
	build aarch64
	aarch64-linux-gnu-objcopy --only-keep-debug full root/usr/bin/a.debug
	[[ $1 == *alone ]] || aarch64-linux-gnu-objcopy --add-gnu-debuglink root/usr/bin/a.debug bare root/usr/bin/a
	;;
*)
	exit 2
	;;
esac
"$TESTS/../kstrobe" table --sysroot root -o tables 2>messages
