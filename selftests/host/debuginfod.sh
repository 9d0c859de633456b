#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Debug files, programs and sources from elfutils' own server, on loopback.

# That server listens on every interface, so the tests get a network that has no other.
[[ ${1:-} == isolated ]] || exec unshare --map-root-user --net "$0" isolated
. "${0%/*}/../lib/annotate.sh"
"$HELPERS/debuginfod_stand_in.py" loopback

export DEBUGINFOD_CACHE_PATH=cache no_proxy=127.0.0.1

# start_stand_in MODE: sets $DEBUGINFOD_URLS to helpers/debuginfod_stand_in.py, which lists its requests in "requests".
start_stand_in() {
	rm -f port
	"$HELPERS/debuginfod_stand_in.py" "$@" >port 2>requests &
	await_from $! file_matches port '^[0-9]+\n'
	export DEBUGINFOD_URLS=http://127.0.0.1:$(($(<port)))
}

has_indexed() {
	DEBUGINFOD_CACHE_PATH=$(mktemp -d probe-XXXXXX) debuginfod-find "$@" &>/dev/null
}

# Serves the directory "served", once the server has found the DWARF of "app" there.
start_debuginfod() {
	local port=$((8000 + BASHPID % 1000))

	debuginfod -v -F -d :memory: -p "$port" served &>requests &
	server=$!
	export DEBUGINFOD_URLS=http://127.0.0.1:$port
	await_from "$server" has_indexed debuginfo "$(build_id app)"
}

split_app() {
	mkdir -p served
	objcopy --only-keep-debug app served/app.debug
	strip -o served/app app
}

test_every_reader_gets_names_and_annotate_gets_code_and_sources() {
	build_app gcc
	write_samples objdump /usr/bin/gone 'gone+0x1'
	split_app
	# A source that is newer than its program is taken only from the server.
	touch -d '+1 minute' src/app.c
	start_debuginfod
	await_from "$server" has_indexed executable "$(build_id app)"

	succeed kstrobe report --format folded --lines
	expect_prints 'app;hot \(app.c:21\) 30\n'
	expect_says '^(kstrobe: waiting[^\n]*\n)?$'
	succeed kstrobe script
	expect_prints ' hot\+0x'
	expect_annotation hot

	stop "$server"
	succeed kstrobe diff kstrobe.data kstrobe.data -o out.json
	expect_file out.json '"name":"hot"'
	DEBUGINFOD_URLS='' succeed kstrobe report --format folded
	expect_prints 'app;gone\+0x1 30\n'
}

test_annotate_gets_the_kernel() {
	build_kernel -O2
	install -D app served/vmlinux
	start_debuginfod
	expect_annotation hot
}

test_the_part_that_dwz_has_moved_is_fetched_too() {
	local types=(-include stdio.h -fno-eliminate-unused-debug-types)

	build_app gcc "${types[@]}" -O1
	mv app second
	build_app gcc "${types[@]}"
	write_samples objdump /usr/bin/gone 'gone+0x1'
	dwz -m common -M /nowhere/common app second
	split_app
	mv common served
	start_debuginfod
	await_from "$server" has_indexed debuginfo "$(build_id served/common)"
	succeed kstrobe report --format folded --lines
	expect_prints 'app;hot \(app.c:21\) 30\n'
}

test_a_file_of_another_build_is_not_used() {
	build_app gcc
	write_samples objdump /usr/bin/gone 'gone+0x1'
	build_app gcc -O1
	start_stand_in send app
	succeed kstrobe report --format folded
	expect_prints 'app;gone\+0x1 30\n'
	expect_says 'debuginfo is not used: its build id is'
	expect_refusal 1 'executable is not used: its build id is' kstrobe annotate gone+0x1
}

test_only_files_that_lack_lines_are_asked_for() {
	build_app gcc
	write_samples objdump /app
	start_stand_in refuse
	succeed kstrobe report --symfs . -o named.kstrobe --match hot
	succeed kstrobe report named.kstrobe
	write_capture odd.kstrobe 'cpu-clock app|a build=../../x' 'cpu-clock app|b build=code-10-12345678' 'cpu-clock app|k:c build=abcd'
	succeed kstrobe report odd.kstrobe
	expect_file requests '^$'

	succeed kstrobe report
	expect_file requests "^/buildid/$(build_id app)/debuginfo\\n\$"
	expect_says '^(kstrobe: waiting[^\n]*\n)?$'
}

test_a_server_that_is_dead_or_hung_costs_one_warning() {
	write_capture kstrobe.data 'cpu-clock app|a build=aaaa' 'cpu-clock app|b build=bbbb' 'cpu-clock app|c build=cccc'
	start_stand_in hang
	DEBUGINFOD_TIMEOUT=2 DEBUGINFOD_RETRY_LIMIT=0 expect_folded 'app;a 1\napp;b 1\napp;c 1'
	expect_says '^kstrobe: waiting for debuginfod[^\n]*\nkstrobe: warning: debuginfod has failed[^\n]*took too long[^\n]*\n$'
	expect_file_lacks requests bbbb

	stop $!
	expect_folded 'app;a 1\napp;b 1\napp;c 1'
	expect_says '^(kstrobe: waiting[^\n]*\n)?kstrobe: warning: debuginfod has failed[^\n]*refused\n$'
}

run_tests
