#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kstrobe report, script and diff on captures, and Google's pprof on what they write.
. "${0%/*}/../lib/profiles.sh"

# expect_roots TEXT ARGUMENT...: the text has each root of the cpu-clock stacks, with its count.
expect_roots() {
	succeed kstrobe report --format folded -e cpu-clock "${@:2}"
	expect_equal "${*:2}: $1" "${*:2}: $(sed -E 's/^]]>[^;]*/odd/' output | awk -F';' '
		{ count = $0; sub(/.* /, "", count); sum[$1] += count }
		END { for (root in sum) print root "=" sum[root] }' | LC_ALL=C sort | xargs)"
}

test_each_filter_chooses_its_samples() {
	write_story kstrobe.data
	expect_roots 'odd=50 web=400 worker=200'
	expect_roots 'odd=50 swapper/1=40 web=400 worker=200' --idle
	expect_roots 'web=400 worker=200' -p 10
	expect_roots 'odd=50 worker=200' -t 11,20
	expect_roots 'worker=200' --comm 'wor*'
	expect_roots 'web=400 worker=200' --comm web
	expect_roots 'web=400 worker=200' --cgroup /web.service
	expect_roots 'worker=200' --cgroup /sys/fs/cgroup/web.service/pool/
	expect_roots 'odd=50 worker=200' --cgroup pool --cgroup other
	expect_roots 'odd=50 worker=200' -C 1-3
	expect_roots 'odd=3 worker=100' --time 3-3500ms -C 1
	expect_roots 'odd=5 web=10' --time 9s-
	expect_roots 'odd=5 web=44' --time -1
	expect_roots 'web=300' --match '^parse$' --exclude worker
	expect_roots 'web (10)=600' --group process -p 10
	expect_roots 'web (10)=400 worker (11)=200' --group thread -p 10
	expect_roots '/other=50 /web.service/pool=200 /web.service=400' --group cgroup
	expect_roots 'CPU 0=400 CPU 1=250' --group cpu
	expect_roots 'all=650' --group none

	succeed kstrobe report --cgroup /web
	expect_says 'no samples that pass the filters'
	expect_refusal 1 "no event is named 'cycles'; there are cpu-clock, uretprobe:parse\\n" kstrobe report -e cycles
	expect_refusal 2 'a range from the start' kstrobe report --time 5-2
}

test_the_text_report_has_each_part() {
	write_story kstrobe.data
	succeed kstrobe report -n 2
	expect_prints '\n10.00 s from 2026-01-01 00:00:00 UTC on lab \(Linux 6.1, aarch64\); 92.35% of user stacks whole, 7 lost, 40 idle left out\n\n== cpu-clock: 650 samples\n'
	expect_prints ' 400  web\n[^\n]* 200  worker\n\n.*Function\n +76.92% +76.92% +500  parse\n[^\n]*vfs_read_\[k\]\n\n.*== uretprobe:parse: 4 calls\n\nLatency: 4 in 4 ms'
	expect_file_lacks output $'\033'
	succeed kstrobe report -e cpu-clock --sort total -n 3
	expect_prints 'Function\n[^\n]*parse\n[^\n]* 400  main\n[^\n]* 400  serve\n\n'
	succeed kstrobe report -e cpu-clock --tree
	expect_prints ' 400  \+ web\n[^\n]*400    main\n[^\n]*400    serve\n[^\n]*300    \+ parse\n'
	succeed kstrobe report -e cpu-clock --callers parse
	expect_prints 'Callers of parse, which has 76.92% of all\n.*\n +60.00%[^\n]*\+ serve\n.*\n +40.00%[^\n]*\+ work\n'
	expect_folded 'vfs_read_[k];read;serve;main;web 100' -e cpu-clock --callers 'vfs_read_[k]'
	succeed kstrobe report -e cpu-clock --interval 1s
	expect_prints 'function\n +3.000 +4.000  00:00:03 +249  worker 80%, parse 94%\n'
}

test_callers_of_a_misspelt_function_suggests_the_right_one() {
	write_story kstrobe.data
	expect_refusal 1 "^kstrobe: no frame is named 'prase'; did you mean parse\\?\\n\$" kstrobe report --callers prase
	expect_refusal 1 "^kstrobe: no frame is named 'nothing'; no sample" kstrobe report --callers nothing
}

test_the_heading_wall_clock_chooses_its_two_events() {
	write_capture both --length 10 'cpu-clock app|work samples=2' 'off-cpu app|wait amount=3000000' 'page-faults app|touch'
	succeed kstrobe report both -e wall-clock
	expect_prints '\n== wall-clock: [0-9]+ us\n'
	expect_file_lacks output 'page-faults|touch'
	expect cmp output <(kstrobe report both -e cpu-clock -e off-cpu)

	write_story story
	expect_refusal 1 'off-cpu was not recorded' kstrobe report story -e wall-clock
}

test_captures_merge_in_any_order_and_in_any_format() {
	write_story early --format 1
	write_story late --start 10
	expect_roots 'odd=100 web=800 worker=400' late early
	expect_roots 'worker=200' late early --time 13-14 -t 11

	cat early late >joined
	echo old >all.kstrobe
	succeed kstrobe report late early --idle -o all.kstrobe
	expect_equal '600 old' "$(stat -c %a all.kstrobe) $(<all.kstrobe.old)"
	succeed kstrobe script - <all.kstrobe
	expect cmp output <(kstrobe script joined)
	succeed kstrobe report all.kstrobe
	expect_prints '\n20.00 s from [^\n]* 14 lost.*\n== uretprobe:parse: 8 calls\n\nLatency: 8 in'
}

test_folded_stacks_are_compared_with_one_event_of_a_capture() {
	write_story early
	write_story late --start 10
	succeed kstrobe report early -e cpu-clock -o early.folded
	expect_refusal 1 'has both CPU time and hits; choose one event with -e' kstrobe diff early.folded late
	succeed kstrobe diff early.folded late -e cpu-clock
	expect_prints '^Before: 650 samples[^\n]*\nAfter:  650 samples'
	succeed kstrobe diff early.folded late -e cpu-clock --comm web
	succeed kstrobe diff late early.folded -e cpu-clock

	expect_refusal 1 'both files are folded stacks' kstrobe diff early.folded early.folded -e cpu-clock
	expect_refusal 1 'that needs a capture' kstrobe report early.folded -e cpu-clock
	expect_refusal 1 'that needs a capture' kstrobe report early.folded -p 10
	expect_refusal 1 'only captures have' kstrobe script early.folded
}

test_script_is_laid_out_as_perfs_is() {
	write_story kstrobe.data
	succeed kstrobe script --time -7ms
	expect_prints '^web    10/10    \[000\]   100.001000:    1000000 cpu-clock: \n'$'\t''               0 parse\+0x0 \(/lib/parse.so\)\n('$'\t''[^\n]*\n){2}\nweb [^\n]*100.002000'
	expect_prints '\n'$'\t'' +0 \[cut: no unwind info\] \(kstrobe\)\n\nweb [^\n]*100.006000: uretprobe:parse: retval=0x2a duration_ns=1000000\n'
	expect_file_lacks output $'\033'
}

# To stackcollapse-perf.pl, a file in brackets is the kernel, and with --srcline each frame has a line.
test_script_marks_frames_as_its_readers_expect() {
	local format

	for format in 1 2; do
		write_capture kstrobe.data --format $format 'cpu-clock java|start|java:Main.run|stub:adapters pid=7 tid=8'
		succeed kstrobe script --lines
		expect_prints ' adapters[^\n]* \(/tmp/perf-7.map\)\n'
		expect_prints ' Main.run \(/tmp/perf-7.map\)\n  Main.java:3\n[^\n]* start\+0x0 \(/lib/start.so\)\n  \?\?:0\n\n$'
	done
}

test_a_calls_period_is_stored_with_its_event() {
	write_capture old --format 1 'uretprobe:f/period=10/ app|f samples=3 values=0'
	write_capture new 'uretprobe:f app|f samples=3 values=0 period=10'
	write_capture every --start 1 'uretprobe:f app|f samples=3 values=0'
	expect_folded 'app;f 30' old
	expect_folded 'app;f 30' new
	expect_folded 'app;f 33' new every
	expect_folded 'app;f 30000' new --weight time
	expect_folded 'app;f 3' new --weight count
}

test_an_event_that_only_the_capture_describes_has_its_unit_and_its_values() {
	write_capture kstrobe.data 'written app|save amount=4096 count=3 values=HOSTILE,-1,7' \
		'written app|log amount=10 first_ms=1 values=?,2'
	expect_folded 'app;log 10\napp;save 12288'
	expect_folded 'app;log 1\napp;save 3' --weight count
	succeed kstrobe report -o copy.kstrobe -o a.txt
	expect_file a.txt '\n== written: 12298 bytes\n'
	succeed kstrobe script copy.kstrobe
	expect grep -qF "3 written: path=\"${HOSTILE_AS_SHOWN//\"/\\x22}\" fd=-1 size=7 bytes=4096 count=3" output
	expect_prints ': written: path=\(fault\) fd=2 bytes=10\n'

	write_capture kstrobe.data 'hostile app|f'
	succeed kstrobe report --format svg
	expect_says 'kstrobe.data is damaged'
	expect_not grep -q '1000000' output
}

test_the_example_goes_through_the_samples_with_the_shared_library() {
	local library=${TESTS%/*}/libkstrobe.so.1

	write_story story
	cc -Wall -Werror -I"$KSTROBE_TOP/include" "$KSTROBE_TOP/Documentation/examples/samples.c" "$library" -o samples
	LD_LIBRARY_PATH=${library%/*} succeed ./samples story
	expect_prints '^100001000000 web parse\n100002000000 web vfs_read\n'
	expect_equal 654 "$(wc -l <output)"
}

test_a_cut_capture_is_marked_in_every_output() {
	write_story whole
	head -c -5 whole >part
	succeed kstrobe report part -o a.txt -o a.svg -o a.html
	expect_says '^kstrobe: warning: part was cut short after byte [0-9]+'
	expect_equal 3 "$(grep -l 'cut short or damaged' a.txt a.svg a.html | wc -l)"
	expect xmllint --noout a.svg
	expect_refusal 1 'kstrobe.data: No such file or directory; name a capture' kstrobe report
}

test_pprof_reads_the_same_totals() {
	write_story story
	succeed kstrobe report story -e cpu-clock -o out.pb.gz
	succeed pprof -sample_index=0 -top out.pb.gz
	expect_prints 'Duration: 10s, Total samples = 650.*\n +500 [^\n]* 500 [^\n]*parse\n'
	succeed pprof -top out.pb.gz
	expect_prints 'Type: cpu.*Total samples = 650ms'
	succeed pprof -sample_index=0 -tags out.pb.gz
	expect_prints 'thread: .* 200.0 [^\n]*: worker\n'

	succeed kstrobe report "$SAMPLES/format-1.kstrobe" -e cpu-clock -o out.pb.gz -o out.folded
	succeed pprof -sample_index=0 -top out.pb.gz
	expect_prints "of $(awk '{ sum += $NF } END { print sum }' out.folded) total"
	succeed pprof -raw out.pb.gz
	expect grep -qE '/libc.so.6 [0-9a-f]{40} \[FN\]' output
}

run_tests
