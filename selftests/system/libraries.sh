#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A uprobe goes into the copy of a library that the loader chooses.
. "${0%/*}/../lib/recording.sh"

export WORK_MS=20

# "library" finds libone.so beside itself by DT_RUNPATH, and "library-rpath" by DT_RPATH.
install_copies() {
	local directory

	needs uprobe
	cp "$W/library" "$W/library-rpath" .
	for directory; do
		install -D "$W/libone.so" "$directory/libone.so"
	done
}

expect_hits() {
	expect_samples ';plugin_call$' -gt 0
}

test_rpath_comes_before_the_environment_and_runpath_after_it() {
	install_copies . other
	LD_LIBRARY_PATH=other record -e uprobe:plugin_call -- ./library-rpath across
	expect_hits
	LD_LIBRARY_PATH=other record -e uprobe:plugin_call -- ./library across
	expect_hits
}

test_a_copy_for_this_cpu_comes_first() {
	install_copies . glibc-hwcaps/x86-64-v2
	matches "$(/lib64/ld-linux-x86-64.so.2 --help 2>&1)" 'x86-64-v2 \(supported' || skip no-hwcaps
	record -e uprobe:plugin_call -- ./library across
	expect_hits
	LD_LIBRARY_PATH=. record -e uprobe:libone:plugin_call -- env ./library across
	expect_hits
}

# The library has no version in its name, and lies where only the loader's cache knows of it.
test_the_loaders_cache_is_followed() {
	local with_cache=(unshare -m sh -c 'mount --bind cache /etc/ld.so.cache && exec "$@"' sh)

	install_copies vendor
	needs namespaces
	succeed ldconfig -X -C "$PWD/cache" "$PWD/vendor"
	record_under "${with_cache[@]}" -- -e uprobe:plugin_call -- ./library across
	expect_hits
	record_under "${with_cache[@]}" -- -e uprobe:libone:plugin_call -- env ./library across
	expect_hits
}

run_tests
