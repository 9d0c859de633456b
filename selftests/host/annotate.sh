#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kstrobe annotate, on made-up captures of real programs. system/annotate has it on real recordings.
. "${0%/*}/../lib/annotate.sh"

test_samples_fall_on_their_lines_and_instructions() {
	build_app gcc
	write_samples objdump "$PWD/app"
	expect_annotation hot
	expect_says '^$'
	expect_prints "\\nLines of $PWD/src/app.c\\n"
	expect_prints '\n +app\.c:9 in blend:  sink \^= n; // inlined line\n'
	expect_annotation hot --objdump llvm-objdump-14

	succeed kstrobe annotate hot --only lines --objdump false
	expect_lines
	expect_file_lacks output Instructions
	succeed kstrobe annotate hot --only instructions
	expect_instructions
	expect_file_lacks output Lines
}

# expect_machine TRIPLET [OPTION]...: the program is stripped, and its debug file is kept apart.
expect_machine() {
	build_app "$1-gcc" -DBARE -nostdlib "${@:2}"
	write_samples "$1-objdump" /usr/bin/app 'app+0x1'
	install -D app root/usr/bin/app
	expect_annotation hot --symfs root

	mkdir -p root/usr/bin/.debug
	"$1-objcopy" --only-keep-debug app root/usr/bin/.debug/app
	"$1-strip" root/usr/bin/app
	expect_annotation hot --symfs root

	rm -r root/usr/bin/.debug
	succeed kstrobe annotate app+0x1 --symfs root
	expect_prints '\n +75\.00% +75\.00% +30 +[0-9a-f]+:  i?mul.*\n {10,}25\.00% +10 +[0-9a-f]+:  (call|bl) +(0x)?[0-9a-f]+\n'
	expect_says 'cannot show the lines of app\+0x1: it has no DWARF'
}

test_programs_of_each_machine_are_found_by_symfs() {
	expect_machine x86_64-linux-gnu
	expect_machine i686-linux-gnu
	expect_machine aarch64-linux-gnu
	expect_machine arm-linux-gnueabihf -mthumb
	expect_machine arm-linux-gnueabihf -marm
}

test_another_build_is_never_used() {
	build_app gcc
	write_samples objdump "$PWD/app"
	build_app gcc -O1
	expect_refusal 1 "$PWD/app is not used: its build id is [0-9a-f]{40}, but that of" kstrobe annotate hot
	expect_file_lacks output 'Lines|Instructions'
	rm app
	expect_refusal 1 "no file has the code of $PWD/app" kstrobe annotate hot
}

test_a_source_that_has_changed_is_shown_only_on_request() {
	build_app gcc
	write_samples objdump "$PWD/app"
	touch -d '+1 minute' src/app.c
	succeed kstrobe annotate hot
	expect_prints '\n +75\.00% +75\.00% +30 +21\n'
	expect_file_lacks output 'busy line'
	expect_says 'src/app.c has changed since the program was built'
	expect_annotation hot --source-dir /

	mv src moved
	succeed kstrobe annotate hot
	expect_says '^kstrobe: cannot find [^\n]*/src/app.c; give its directory with --source-dir\n$'
	expect_annotation hot --source-dir moved
}

test_a_source_is_read_as_people_save_it_and_stays_text() {
	local variant

	build_app gcc
	write_samples objdump "$PWD/app"
	expect_annotation hot
	cp output usual
	mkdir crlf cr mark unended escape
	sed 's/$/\r/' src/app.c >crlf/app.c
	tr '\n' '\r' <src/app.c >cr/app.c
	sed '1s/^/\xef\xbb\xbf/' src/app.c >mark/app.c
	head -c -1 src/app.c >unended/app.c
	for variant in crlf cr mark unended; do
		expect_output "$(<usual)" kstrobe annotate hot --source-dir $variant
	done
	sed 's/busy line/\x1b[2J\xff/' src/app.c >escape/app.c
	succeed kstrobe annotate hot --source-dir escape
	expect_prints '// \\x1b\[2J\\xff\n'
}

test_an_inlined_function_is_shown_in_each_of_its_copies() {
	local function address offset series=()

	build_app gcc
	for function in hot other; do
		find_instruction objdump $function 'xor +%r[a-z]+,%r[a-z]+'
		series+=("cpu-clock app|app+0x1@$address+$offset file=/app build=$(build_id app) samples=${#function}")
	done
	write_capture kstrobe.data "${series[@]}"
	succeed kstrobe annotate 'blend_[i]' --symfs .
	expect_prints '\n 100\.00% +100\.00% +8 +9  +sink \^= n;'
	expect_prints 'blend, inlined into other, in .* 62\.50% +5 +[0-9a-f]+:  xor .*blend, inlined into hot, in .* 37\.50% +3 '
	expect_file_lacks output 'mul|call'
	succeed kstrobe annotate blend --symfs . -n 1
	expect_prints 'into other, .*\nThe 1 lightest of its 2 copies are left out'
	succeed kstrobe annotate hot --symfs .
	expect_prints '\n 100\.00% +100\.00% +3 +23  +blend\(n\);'
}

test_a_recursive_stack_counts_once_and_each_event_has_a_section() {
	local address offset call

	build_app gcc
	find_instruction objdump hot 'call.*<helper>'
	call="hot@$((address + 3))+$((offset + 3))"
	write_capture kstrobe.data "cpu-clock app|$call|$call|hot@$address+$offset file=$PWD/app build=$(build_id app) samples=4" \
		"off-cpu app|$call|k:schedule file=$PWD/app build=$(build_id app) amount=4000000" \
		"page-faults app|$call|helper file=$PWD/app build=$(build_id app) amount=7"
	succeed kstrobe annotate hot
	expect_prints '^== wall-clock: hot has 8000 of 8000 us .*\n +50\.00% +100\.00% +8000 +[0-9a-f]+:  call'
	expect_prints '\n== page-faults: hot has 7 of 7 events'
}

test_the_kernel_needs_its_own_vmlinux() {
	build_kernel
	expect_refusal 1 '^kstrobe: cannot show the instructions of hot: there is no vmlinux with the build id [0-9a-f]{40}; [^\n]*\n$' \
		kstrobe annotate hot
	expect_annotation 'hot_[k]' --vmlinux app
	install -D app root/usr/lib/debug/boot/vmlinux-6.1
	expect_annotation hot --symfs root
	expect_refusal 1 'it is in the module \[ext4\]' kstrobe annotate ext4_write -k app
	expect_refusal 1 'lacks the build id of the kernel' kstrobe annotate old -k app
	expect_refusal 1 'src/app.c is not an ELF file' kstrobe annotate hot -k src/app.c

	cp app older
	x86_64-linux-gnu-objcopy --add-symbol hot=.text:0,local,function app twins
	expect_refusal 1 'twins has 2 functions of that name' kstrobe annotate hot -k twins
	build_kernel -O1
	expect_refusal 1 'older is not used: its build id is' kstrobe annotate hot -k older
	expect_file_lacks output 'Lines|Instructions'
}

test_a_script_has_lines_and_no_instructions() {
	printf 'line %d\n' {1..20} >main.py
	write_capture kstrobe.data 'cpu-clock python|python:work script=<string> samples=1' \
		'cpu-clock python|python:work|interpreter:add samples=4'
	succeed kstrobe annotate work --source-dir .
	expect_prints '\n +5  line 5\n +6  line 6\n +80\.00% +4 +7  line 7\n +8  line 8\n +9  line 9\n\nLines of <string>\n'
	expect_says '^$'
	expect_refusal 1 'it is Python code' kstrobe annotate work --only instructions
}

test_each_mistake_is_named() {
	build_app gcc
	write_samples objdump "$PWD/app"
	expect_refusal 2 'name a function' kstrobe annotate
	expect_refusal 2 'name the function first' kstrobe annotate kstrobe.data hot
	expect_refusal 1 "no sample passed through a function named 'hoot'; did you mean hot" kstrobe annotate hoot
	expect_refusal 1 'no sample that the filters keep passed through hot' kstrobe annotate hot --match idle
	expect_refusal 2 'takes lines or instructions' kstrobe annotate hot --only both
	expect_refusal 2 'takes a directory that exists' kstrobe annotate hot --source-dir none
	expect_refusal 1 'cannot run ./none: No such file' kstrobe annotate hot --only instructions --objdump ./none
	expect_refusal 1 'cannot disassemble it: .*file format not recognized' \
		kstrobe annotate hot --only instructions --objdump arm-linux-gnueabihf-objdump
	echo 'app;hot 1' >in.folded
	expect_refusal 1 'only a capture has' kstrobe annotate hot in.folded
	write_capture kstrobe.data "cpu-clock app|hot@0x9000000+4 file=$PWD/app build=$(build_id app)"
	expect_refusal 1 'lie in no function' kstrobe annotate hot
}

long_test_a_board_its_32_bit_program_and_its_kernel_are_annotated_here() {
	local machine build kernels=()

	mkdir -p guest root/share
	for machine in aarch64-linux-gnu arm-linux-gnueabihf; do
		build_app $machine-gcc -DBARE -nostdlib -static
		$machine-strip -o guest/$machine app
		mv app root/share/$machine
	done
	"$KSTROBE_TOP/tools/vm" run -k noperf-arm64 --one-jdk --share guest -- kstrobe record -o - -- sh -c \
		'timeout 1 ./aarch64*; timeout 1 ./arm*; dd if=/dev/zero of=/dev/null bs=1M count=500' >kstrobe.data 2>messages
	for machine in aarch64 arm; do
		succeed kstrobe annotate hot --symfs root --comm "$machine-*"
		expect_prints '\n +[1-9][0-9]\.[0-9]+% [^\n]*(for \(long i|busy line)'
		expect_prints '\n {10,}[0-9.]+% +[0-9]+ +[0-9a-f]+:  bl +[0-9a-f]+ <helper>\n'
	done

	# The cache may also hold builds of earlier configurations.
	for build in "${KSTROBE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kstrobe}"/kernel/noperf-arm64-*/build; do
		kernels+=(--debug-dir "$build")
	done
	succeed kstrobe annotate read_zero "${kernels[@]}"
	expect_prints '\n {10,}[0-9.]+% +[0-9]+ +ffff[0-9a-f]+:  bl +[0-9a-f]+ <__arch_clear_user>\n'
}

run_tests
