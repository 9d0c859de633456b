# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Makes up captures of workloads/annotated.c, for the tests of annotate and of debuginfod.
. "${BASH_SOURCE[0]%/*}/profiles.sh"

# build_app COMPILER [OPTION]...: builds "app" from a copy of the source, by a relative path.
build_app() {
	mkdir -p src
	[[ -e src/app.c ]] || cp "$KSTROBE_TOP/selftests/workloads/annotated.c" src/app.c
	"$1" -O2 -g -Wl,--build-id -o app src/app.c "${@:2}"
}

build_id() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

# find_instruction OBJDUMP FUNCTION PATTERN: sets $address to that of the first instruction that
# matches in "app", and $offset to how far that lies from the function's start.
find_instruction() {
	local start

	"$1" -d --no-show-raw-insn --disassemble="$2" app >listing
	start=$(awk '/^[0-9a-f]+ </ { print $1 }' listing)
	address=$(awk -F : -v pattern="$3" '/^ *[0-9a-f]+:/ && $2 ~ pattern { print $1; exit }' listing)
	address=$((0x${address// /})) offset=$((address - 0x$start))
}

# write_samples OBJDUMP PATH [NAME]: writes a capture of "app" as if it had run at that path with no
# DWARF. "hot" has 30 samples where it multiplies, and 10 within its call.
write_samples() {
	local address offset file multiply call name=${3:-hot}

	file="file=$2 build=$(build_id app)"
	find_instruction "$1" hot mul
	multiply=$(printf '%s@%#x+%d' "$name" "$address" "$offset")
	find_instruction "$1" hot '(call|bl).*<helper>'
	call=$(printf '%s@%#x+%d' "$name" $((address + 3)) $((offset + 3)))
	write_capture kstrobe.data "cpu-clock app|$multiply $file samples=30" "cpu-clock app|$call|helper $file samples=10" \
		'cpu-clock app|idle samples=60'
}

# build_kernel [OPTION]...: links "app" as a kernel is, and writes a capture of it.
build_kernel() {
	local address offset multiply

	build_app x86_64-linux-gnu-gcc -DBARE -nostdlib -static -fno-pie -mcmodel=kernel -Wl,-Ttext=0xffffffff81000000 "$@"
	find_instruction x86_64-linux-gnu-objdump hot mul
	multiply=$offset
	find_instruction x86_64-linux-gnu-objdump hot 'call.*<helper>'
	write_capture kstrobe.data "cpu-clock app|k:hot@0+$multiply file=[kernel] build=$(build_id app) samples=30" \
		"cpu-clock app|k:hot@0+$((offset + 3))|k:helper file=[kernel] build=$(build_id app) samples=10" \
		'cpu-clock app|k:ext4_write file=[ext4] samples=30' 'cpu-clock app|k:old file=[kernel] samples=30'
}

expect_lines() {
	expect_prints '\n +75\.00% +75\.00% +30 +21  +sink \+= i \* i \* 77; // busy line\n {10,}25\.00% +10 +22  +helper\(n / 2\);'
}

expect_instructions() {
	expect_prints '\n +75\.00% +75\.00% +30 +[0-9a-f]+:  i?mul'
	expect_prints '\n {10,}25\.00% +10 +[0-9a-f]+:  (callq?|bl) +(0x)?[0-9a-f]+ <helper>'
}

expect_annotation() {
	succeed kstrobe annotate "$@"
	expect_prints '^== cpu-clock: [^ ]+ has 40 of 100 samples \(40\.00%\), and 30 are in its own code\n'
	expect_lines
	expect_instructions
}
