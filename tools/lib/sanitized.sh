# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The host's build under the sanitizers, which the unit tests and the fuzzers share.

SANITIZED=$TOP/build/sanitized
SANITIZE='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fsanitize=fuzzer-no-link'
# With its steps forced inline, the instrumented walk takes minutes to compile.
SANITIZE+=' -D__always_inline__=__unused__'

sanitized_make() {
	host_make -C selftests O="$SANITIZED" CC=clang CFLAGS="$SANITIZE" "$@"
}

build_fuzzers() {
	sanitized_make SUITES=seeds
	sanitized_make SUITES=fuzz TEST_LDFLAGS=-fsanitize=fuzzer
}
