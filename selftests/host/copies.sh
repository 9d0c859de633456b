#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Names, lines and inlined frames, from each way in which a program is built and its DWARF is kept.
. "${0%/*}/../lib/profiles.sh"

SOURCE=$KSTROBE_TOP/selftests/workloads/inlined.cc
RECORDED_PATH=/usr/bin/app

build() {
	g++ -O2 -g -ffunction-sections "$SOURCE" "$@"
}

line_of() {
	grep -n "// $1" "$SOURCE" | cut -d: -f1
}

# sample_function PROGRAM FUNCTION PATH: writes a capture with a nameless sample at each address of
# a function, as if a stripped copy of the program had run at that path.
sample_function() {
	local start size build

	read -r start size _ < <(nm -S "$1" | grep " $2\$")
	build=$(readelf -n "$1" | awk '/Build ID/ { print $3 }')
	write_capture kstrobe.data \
		"cpu-clock app|app+$(printf %#x "0x$start") file=$3 build=$build address=0x$start samples=0x$size"
}

# name_function FUNCTION COMMAND...: runs a command that leaves the program as "app" in an empty
# directory, and has the function's addresses named from there, in the file "output".
name_function() {
	rm -rf root
	mkdir root
	(cd root && "${@:2}")
	sample_function root/app "$1" "$RECORDED_PATH"
	succeed kstrobe report --format folded --lines --symfs root
}

# build_compressed METHOD
build_compressed() {
	cp ../plain app
	objcopy --compress-debug-sections="$1" app
}

# build_with_dwz OPTION...
build_with_dwz() {
	cp ../plain app
	cp ../second other
	mkdir shared
	dwz "$@" app other
}

expect_usual_frames() {
	name_function outer "$@"
	expect_equal "$*: $(<usual)" "$*: $(<output)"
	expect_says '^kstrobe: found copies of 1 of the 1 files[^\n]*\n$'
}

long_test_each_form_of_dwarf_gives_the_same_frames() {
	build -o plain
	build -O1 -o second
	name_function outer cp ../plain app
	expect_prints "app;outer \\(inlined.cc:$(line_of 'live line')\\);middle [^;]*;inner [^;]*_\\[i\\] "
	cp output usual

	expect_usual_frames build -gz=zlib -o app
	expect_usual_frames build_compressed zlib-gnu
	expect_usual_frames build -gsplit-dwarf -o app
	expect_usual_frames build -gsplit-dwarf -gdwarf-4 -o app
	expect_usual_frames build_with_dwz -m shared/common -M shared/common
	expect_usual_frames build_with_dwz -5 -m "$PWD/root/common"
}

build_without_dwo() {
	build -gsplit-dwarf -o app
	rm ./*.dwo
}

build_without_common_file() {
	build_with_dwz -m "$PWD/common"
	rm common
}

test_dwarf_that_cannot_be_read_is_named_with_the_cause() {
	build -o plain
	build -O1 -o second
	name_function outer build_without_dwo
	expect_prints 'outer \([a-z_]+\.(cc|h):[0-9]+\)'
	expect_says 'root/app lacks some inlined frames[^\n]*\.dwo: No such file'

	name_function outer build_without_common_file
	expect_says 'root/app has no lines or inlined frames: dwz has moved [^\n]*/common'

	# libelf reads zstd from release 0.189 on.
	name_function outer build_compressed zstd
	file_matches output middle || expect_says 'root/app has no lines or inlined frames: [^\n]* compressed with zstd'
}

test_a_compressed_debug_frame_gives_the_same_table() {
	build -fno-asynchronous-unwind-tables -fno-exceptions -o plain
	objcopy --compress-debug-sections=zlib-gnu plain packed
	expect_match "$(readelf -S packed)" zdebug_frame
	expect_equal "$(kstrobe table plain 2>&1 | sed s/plain/packed/)" "$(kstrobe table packed 2>&1)"
}

test_a_discarded_functions_lines_go_to_no_live_code() {
	name_function outer build -o app
	cp output usual
	expect_usual_frames build -Wl,--gc-sections -o app
	succeed kstrobe list "uprobe:root/app:inlined.cc:$(line_of 'live line')"
	run kstrobe list "uprobe:root/app:inlined.cc:$(line_of 'dead line')"
	expect_status 1
	expect_prints '^$'
}

test_folded_code_is_named_for_each_of_its_functions() {
	name_function checksum build -fno-ipa-icf -fuse-ld=lld -Wl,--icf=all,--build-id -o app
	expect_prints '^app;(audit\|checksum|checksum\|audit) [0-9]+\n$'
	run kstrobe list uprobe:root/app:audit
	expect_says 'audit shares its code with checksum'
	name_function '_ZL.*hidden_.*' build -fno-ipa-icf -fuse-ld=gold -Wl,--icf=all -o app
	expect_prints '^app;hidden_[a-z]+\|hidden_[a-z]+ [0-9]+\n$'
}

test_a_line_has_one_probe_in_each_copy_of_its_function() {
	build -o app
	succeed kstrobe list "uprobe:./app:inlined.cc:$(line_of 'whole function')"
	expect_prints '^[^\n]*loop\+0x[0-9a-f]+\n$'
}

# expect_layout RECORDED-PATH [FILE PLACE]...: puts each file at its place in an empty root.
expect_layout() {
	sample_function app outer "$1"
	rm -rf root
	for ((; $# > 1; )); do
		install -D "$2" "root/$3"
		shift 2
	done
	succeed kstrobe report --format folded --symfs root
	expect_prints 'app;outer;middle_\[i\];inner_\[i\] '
}

test_symfs_knows_the_layouts_of_sdks() {
	build -o app
	objcopy --only-keep-debug app linked
	objcopy -S --add-gnu-debuglink=linked app stripped
	mv linked app.debug
	expect_layout $RECORDED_PATH app.debug usr/bin/.debug/app
	expect_layout $RECORDED_PATH app.debug usr/lib/debug/usr/bin/app.debug
	expect_layout /srv/chroot$RECORDED_PATH app usr/bin/app
	expect_layout /opt/app stripped app app.debug linked

	mkdir empty
	succeed kstrobe report --symfs empty
	expect_says 'found copies of 0 of the 1 files'
	expect_refusal 1 'none: No such file' kstrobe report --symfs none
}

test_pprof_names_stripped_frames_from_the_binary_that_it_is_given() {
	build -o app
	sample_function app outer "$RECORDED_PATH"
	succeed kstrobe report -o out.pb.gz
	succeed go tool pprof -top app out.pb.gz
	expect_prints ' outer\n'
}

# build_for_board DIRECTORY [OPTION]...: one program has a build id, and the other has none.
build_for_board() {
	local command=(aarch64-linux-gnu-gcc -O2 -g -D_GNU_SOURCE -I"$KSTROBE_TOP/selftests"
		"$KSTROBE_TOP/selftests/workloads/chain.c" "${@:2}")

	mkdir -p "$1/share"
	"${command[@]}" -o "$1/share/chain"
	"${command[@]}" -Wl,--build-id=none -o "$1/share/plain"
}

long_test_a_stripped_program_is_recorded_on_arm64_and_named_here() {
	local name id

	build_for_board root
	build_for_board wrong -O1
	id=$(readelf -n root/share/chain | awk '/Build ID/ { print $3 }')
	mkdir -p guest "ids/.build-id/${id::2}"
	for name in chain plain; do
		aarch64-linux-gnu-strip -o guest/$name root/share/$name
	done
	aarch64-linux-gnu-objcopy --only-keep-debug root/share/chain "ids/.build-id/${id::2}/${id:2}.debug"
	"$KSTROBE_TOP/tools/vm" run -k 5.10-arm64 --one-jdk --share guest -- \
		kstrobe record -o - -- sh -c './chain; ./plain' >kstrobe.data 2>messages

	succeed kstrobe report --format folded
	expect_prints '\nchain;chain\+0x[0-9a-f]+;__libc_start_main;'
	succeed kstrobe report --format folded --symfs root
	expect_says '^kstrobe: found copies of 2 of the [0-9]+ files[^\n]*\n$'
	for name in chain plain; do
		expect_prints "(^|\\n)$name;_start;__libc_start_main;[^;]+;main;a;b;hot[^\\n]* [0-9]+\\n"
	done
	expect_not grep -E ';main;.*(chain|plain)\+0x' output

	succeed kstrobe report --format folded --lines --debug-dir ids -o - -o out.pb.gz
	expect_prints ';a \(chain.c:[0-9]+\);b \(chain.c:[0-9]+\);hot \([^;]+;[^;]+\)_\[i\] '
	succeed pprof -lines -top out.pb.gz
	expect_prints ' b [^\n]*chain.c:[0-9]+\n'

	succeed kstrobe report --format folded --symfs wrong
	expect_says 'wrong/share/chain is not used: its build id is [0-9a-f]{40}, but that of /share/chain was [0-9a-f]{40}\n.*wrong/share/plain is not used'
	expect_not grep ';main;' output
}

run_tests
