#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The same stacks and names from every compiler, linker, C library and way of stripping.
. "${0%/*}/../lib/recording.sh"

OFFSET='\+0x[0-9a-f]+'
INLINED_SPIN='spin_\[i\]'

expect_chain() {
	record -- "$@"
	expect_callers "$CHAIN" hot
}

# patch_file FILE OFFSET: overwrites it there with standard input.
patch_file() {
	dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# Leaves the workload as the stripped program "split", and the debug file split.debug.
split_program() {
	objcopy --only-keep-debug "$W/$1" split.debug
	strip -o split "$W/$1"
}

long_test_layouts_of_gnu_ld() {
	expect_chain "$W/chain"
	expect_chain "$W/chain-64k"
	expect_chain "$W/chain-static"
	record -- "$W/chain-one"
	expect_callers "$CHAIN" hot_one
	expect_equal 2 "$(readelf -lW "$W/chain-segments" | grep -c 'LOAD.* R E ')"
	expect_chain "$W/chain-segments"
}

test_other_linkers_and_clang() {
	needs_workload chain-clang no-clang
	needs_workload chain-mold no-mold
	expect_chain "$W/chain-lld"
	expect_chain "$W/chain-mold"
	record -- "$W/chain-clang"
	expect_callers "${CHAIN}hot;" "$INLINED_SPIN"
}

# Through env, its table comes late, so the recorder has to strip the signatures too.
test_branch_protection() {
	expect_chain "$W/chain-protected"
	expect_chain env "$W/chain-protected"
}

test_cfi_only_in_debug_frame() {
	succeed kstrobe table -s "$W/chain-debug-frame"
	expect_prints 'by .debug_frame'
	record --no-inline -- "$W/chain-debug-frame"
	expect_callers "$CHAIN" hot
}

test_no_cfi_at_all() {
	expect_chain "$W/chain-no-cfi"
	expect_chain "$W/chain-no-cfi-fp"
	record -- "$W/chain-no-cfi-stripped"
	expect_stacks "stripped$OFFSET\$" "^$ANY${ANY}__libc_start_main;$ANY(chain[^;]*;){3}chain[^;]*\$" 900
}

# In an ELF64 header, e_shoff is at 40, and e_shnum and e_shstrndx are at 60.
test_no_section_headers() {
	cp "$W/chain-stripped" bare
	head -c 8 /dev/zero | patch_file bare 40
	head -c 4 /dev/zero | patch_file bare 60
	record -- ./bare
	expect_stacks ";a;${ANY}[^;]+\$" "${MAIN}a;bare$OFFSET;bare$OFFSET\$" 1000
}

test_a_stripped_function_is_one_frame_and_not_its_neighbour() {
	record -- "$W/chain-stripped"
	expect_stacks ";a;${ANY}[^;]+\$" "${MAIN}a;chain-stripped$OFFSET;chain-stripped$OFFSET\$" 1000
	expect_samples 'exported|[$]x' -eq 0
	expect_equal 1 "$(grep -o ';a;[^;]*;[^; ]*' out.folded | sort -u | wc -l)"
}

test_a_debug_file_by_debuglink_gives_cfi_and_names() {
	split_program chain-debug-frame
	objcopy --add-gnu-debuglink=split.debug split
	succeed kstrobe table -s split
	expect_prints 'by .debug_frame'
	record -- ./split
	expect_callers "${CHAIN}hot;" "$INLINED_SPIN"

	# Another program's debug file is not believed.
	objcopy --only-keep-debug "$W/chain-g" split.debug
	record -- ./split
	expect_samples ';hot' -eq 0
}

# The debug directory exists only in the program's own mount namespace.
long_test_a_debug_file_by_build_id_in_a_container() {
	local id

	needs namespaces overlayfs
	split_program chain-g
	id=$(readelf -n split | grep -oP 'Build ID: \K.*')
	install -D split.debug "upper/debug/.build-id/${id:0:2}/${id:2}.debug"
	# The container must last until the recorder has read the libraries that came before.
	WORK_MS=3000 record -- unshare -m sh -c 'mount -t overlay -o lowerdir=upper:/usr/lib x /usr/lib && exec ./split'
	expect_callers "${CHAIN}hot;" "$INLINED_SPIN"
}

test_mini_debug_info() {
	split_program chain
	xz split.debug
	objcopy --add-section .gnu_debugdata=split.debug.xz split
	expect_chain ./split
}

# frame_at FUNCTION LINES: prints the pattern of its frame, at so many lines after its start.
frame_at() {
	echo "$1 \\(frames.c:$(($(line_of "void $1(void)" "$W/frames.c") + $2))\\)"
}

test_inlined_frames_and_source_lines() {
	record -- "$W/frames" inlining
	expect_callers "${MAIN}inlining;outermost_\\[i\\];innermost_\\[i\\];hot;" "$INLINED_SPIN"
	record --lines -- "$W/frames" inlining
	expect_stacks ';hot ' ";$(frame_at inlining 3);$(frame_at outermost 2)_\\[i\\];$(frame_at innermost 2)_\\[i\\];hot " 1000
}

test_musl() {
	local main="^$ANY(_start;)?${ANY}main;"

	needs_workload library-musl no-musl
	export WORK_MS=800
	record -- "$W/library-musl" sorting
	expect_callers "${main}sorting;${SOME}compare;" hot
	record -- "$W/library-musl" threads
	expect_callers "^${ANY}[^[][^;]*;${ANY}worker;" hot
	record -- "$W/signals-musl" plain
	expect_callers "${main}plain;raise;${SOME}handler;" hot
}

test_cxx() {
	needs_workload shapes no-c++
	record -- "$W/shapes"
	expect_callers "${MAIN}shapes::Circle::draw;" 'shapes::hot<long>'
}

test_rust() {
	needs_workload chain-rust no-rust
	record -- "$W/chain-rust"
	expect_callers "$MAIN(std::[^;]+;|core::[^;]+;)+chain::main;chain::a;chain::b;" chain::hot
}

test_go() {
	local program goroutine='(runtime.main;main.main;|main.main.func1;|main.main.gowrap1;)'

	needs_workload chain-go no-go
	for program in chain-go chain-go-stripped; do
		record -- "$W/$program"
		expect_callers "^${ANY}runtime.goexit;${goroutine}main.work;main.a;main.b;" main.hot
	done
}

test_go_that_calls_c_and_is_called_back() {
	local to_c="runtime.cgocall;(runtime.asmcgocall[^;]*;)+(_cgo_$ANY)?" outer callback

	needs_workload cgo no-go
	outer="^${ANY}runtime.goexit;(main.main.$ANY)?main.work;main._Cfunc_c_outer[^;]*;${to_c}c_outer;"
	callback="${outer}callback;crosscall2;(runtime.cgocallback[^;]*;)+_cgoexp_${ANY}main.callback;"
	record --no-inline -- "$W/cgo"
	expect_callers "($outer|${callback}main._Cfunc_c_hot[^;]*;$to_c)" c_hot
	expect_callers "$callback" main.hot
	expect_samples "${callback}main._Cfunc_c_hot.*;c_hot\$" -ge 20
	expect_stacks ';runtime.Stack.func1;' \
		"^${ANY}runtime.goexit;(main.main.$ANY)?main.work;runtime.Stack;runtime.systemstack[^;]*;runtime.Stack.func1;" 1000
	# The runtime starts its threads by calling C from its own stack, and gives up a goroutine by mcall().
	expect_samples "$(cut_by '[a-z]* unwind info')runtime.(asmcgocall|systemstack|mcall)[^;]*;" -eq 0
}

# Between its two runs, the recorder lets go of the file, which takes it three seconds.
long_test_a_damaged_file_gets_one_warning() {
	local name=$'bad\eone' offset

	offset=$(readelf -SW "$W/chain-one" | grep -oP '\.eh_frame +\S+ +\S+ \K\S+')
	cp "$W/chain-one" "$name"
	printf '\377%.0s' {1..64} | patch_file "$name" $((0x$offset))
	record -- sh -c "./$name; sleep 4; ./$name; $W/chain"
	sed -i '/recording has started/d' messages
	expect_says '^kstrobe: warning: [^\n]*/bad\\x1bone: its .eh_frame is damaged[^\n]*\nkstrobe: [0-9]+ samples'
	expect_callers "$(cut_by 'no unwind info')" hot_one
	expect_callers "$CHAIN" hot
}

run_tests
