#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The captures in samples/ open with the same result in every output.
. "${0%/*}/../lib/profiles.sh"

# Leaves out what belongs to the viewer and not to the profile: scripts, styles and compression.
contents() {
	case $1 in
	html) "$HELPERS/page_data.py" ;;
	svg) sed '/<style>/,/<\/style>/d; /<script>/,$d' ;;
	pprof) gunzip ;;
	*) cat ;;
	esac
}

# expect_checksums CAPTURE: each line of the input is a checksum, a size, a format and options.
expect_checksums() {
	local checksum size format options

	while read -r checksum size format options; do
		read -ra options <<<"$options"
		succeed kstrobe report "$1" --format "$format" "${options[@]}"
		expect_says '^(kstrobe: no frame has a source line[^\n]*\n)?$'
		expect_equal "$format ${options[*]}: $checksum $size" \
			"$format ${options[*]}: $(contents "$format" <output | cksum)"
	done
}

test_format_1_opens() {
	succeed kstrobe report "$SAMPLES/format-1.kstrobe"
	expect_prints '^sh -c sleep 0.3; xz -1[^\n]*\n6.36 s from 2026-12-25 19:21:00 UTC [^\n]*x86_64.; 99.68% of user stacks whole'
	succeed kstrobe script "$SAMPLES/format-1.kstrobe"
	expect_equal 1644 "$(grep -c '^$' output)"
	expect grep -qE '^sh +158/158 +\[001\] +67.039589: kprobe:do_sys_openat2: arg1=0xffffff9c ' output
	expect_checksums "$SAMPLES/format-1.kstrobe" <<-'EOF'
		1726915443 13385 text
		2309508055 19925 text --sort total --group process --lines -n 100
		963914907 20897 text --tree
		1491395211 14214 text --invert --weight time
		4175206309 1282 text --callers __libc_start_main
		3807815862 3634 text --busiest
		881386639 619 text --processes
		3920764821 1994398 script
		1920999319 585782 script --lines --idle --time 1-3
		3334991182 126867 folded --weight count
		3006497446 115118 folded -e cpu-clock -e off-cpu
		2451050030 3664 folded -e kprobe:*
		1516382979 4972 folded -e kretprobe:*
		661306328 16172 folded -e cpu-clock --invert --match lzma --group cpu
		3709195518 248696 svg
		3060791201 628645 svg --invert --lines --weight count
		3656343640 58784 pprof
		2062673605 38608 pprof -e cpu-clock
		1890489460 1064437 html
	EOF
}

test_format_2_opens() {
	expect_checksums "$SAMPLES/format-2.kstrobe" <<-'EOF'
		4080180092 13513 text
		3485474244 23754 text --tree
		2327743797 4818 text --callers vfs_read
		3707007709 3723 text --busiest
		1748461120 630 text --processes
		3958647214 701971 script
		4093052768 122866 folded --weight count
		887082375 113283 folded -e cpu-clock -e off-cpu
		210152722 3798 folded -e kprobe:*
		1238342968 2538 folded -e kretprobe:*
		3954659148 287929 svg
		1995688234 53783 pprof
		1007900887 36982 pprof -e cpu-clock
		3286082820 498942 html
	EOF
}

test_format_1_is_converted_to_format_2_with_no_change() {
	local format

	succeed kstrobe report "$SAMPLES/format-1.kstrobe" -o new.kstrobe
	expect_equal 2 "$(od -An -j8 -N1 -tu1 new.kstrobe | xargs)"
	for format in script text svg html; do
		expect cmp <(kstrobe report "$SAMPLES/format-1.kstrobe" --format $format | contents $format) \
			<(kstrobe report new.kstrobe --format $format | contents $format)
	done
}

run_tests
