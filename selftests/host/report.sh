#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kstrobe report and kstrobe diff, on folded stacks as people save them.
. "${0%/*}/../lib/profiles.sh"

TIDY='app;[cut: max-depth];f;f 1
app;main;a b_[j];c_[i] 30
app;main;read;vfs_read_[k] 69'

# expect_same_after COMMAND...: the command changes how the stacks are saved.
expect_same_after() {
	"$@" <tidy >saved
	expect_folded "$TIDY" saved
}

test_every_way_of_saving_reads_alike() {
	echo "$TIDY" >tidy
	expect_same_after cat
	expect cmp tidy output
	expect_same_after sed 's/$/\r/'
	expect_same_after tr '\n' '\r'
	expect_same_after sed '1s/^/\xef\xbb\xbf/'
	expect_same_after sed G
	expect_same_after sed -E 's/ ([0-9]+)$/\t\1/'
	expect_same_after sed -E 's/ ([0-9]+)$/   \1.0 /; s/^/ /'
	expect_same_after head -c -1
	expect_same_after tac
	expect_same_after sed '1i # a comment'
	expect_same_after sed '1i # pid 4242'
	expect_same_after sed '1i nothing;here 0'
}

test_a_bad_line_is_named_and_the_old_output_stays() {
	local line

	echo old >kept.svg
	for line in 'a;b' 12 'a;b -3' 'a;b 1.5.1' 'a;b 1,000' 'a;b 0x10' 'a;b 99999999999999999999'; do
		printf 'a 1\n\n%s\nb 1\n' "$line" >bad
		expect_refusal 1 '^kstrobe: bad: line 3: [^\n]+\n$' kstrobe report bad -o kept.svg
	done
	expect_file kept.svg '^old\n$'

	printf '\xff\xfea\0 \0001\0' >wide
	expect_refusal 1 UTF-8 kstrobe report wide
	expect_refusal 1 'Is a directory' kstrobe report .
}

test_other_tools_files_are_read_or_explained() {
	printf 'main;a 2\nmain;b 0.25\nmain;c 1.5e1\n' >fractions
	expect_folded 'main;a 2000\nmain;b 250\nmain;c 15000' fractions
	expect_says 'fractions, so all are shown multiplied by 1000\n'
	succeed kstrobe report fractions --callers main
	expect_prints 'Callers of main, which has 100.00% of all'

	printf 'main;a 10 30\nmain;b 5 0\n' >columns
	expect_refusal 1 'every line has two counts' kstrobe report columns
	printf 'worker 10 30\nmain;b 5\n' >numbered
	expect_folded 'main;b 5\nworker 10 30' numbered

	printf 'PERFILE2h\0\0\0' >perf.data
	expect_refusal 1 "it is a perf.data file; convert it with 'perf script" kstrobe report perf.data
}

test_files_add_up_and_filters_choose_stacks() {
	echo "$TIDY" >tidy
	expect_folded 'app;[cut: max-depth];f;f 2' tidy - --match '^(c|f)$' --exclude 'a b' <<<"$TIDY"
	succeed kstrobe report tidy
	expect_prints '\n  69.00%   69.00% +69  vfs_read_\[k\]\n.*\n   1.00%    1.00% +1  f\n'
	succeed kstrobe report tidy --match nothing
	expect_says 'tidy has no samples that pass the filters'
	expect_refusal 1 'not a regular expression' kstrobe report tidy --match '('
}

test_a_match_minds_case_unless_told_and_finds_plain_text() {
	printf 'app;Parse 1\napp;libc.so.6+0x271d0 2\napp;parse 4\n' >stacks
	expect_folded 'app;parse 4' stacks --match parse
	expect_folded 'app;Parse 1\napp;parse 4' stacks --match '(?i)^PARSE$'
	expect_folded 'app;libc.so.6+0x271d0 2' stacks --match libc.so.6+0x271d0
	expect_refusal 1 'write \[0-9\] for a digit' kstrobe report stacks --match 'x\d+'
}

test_frames_can_be_grouped_by_library_and_inlined_ones_hidden() {
	"$HELPERS/scenes.py" shop >./shop
	expect_folded 'web;shop 400\nweb;shop;libc.so.6;[kernel]_[k] 100\nworker;libc.so.6;shop 200\nworker;libc.so.6;shop;libc.so.6 300' \
		shop --by-library
	expect_folded 'grow;libc.so.6;shop;web 100' shop --by-library --callers grow
	expect_folded 'libc.so.6;shop;libc.so.6;worker 300\nlibc.so.6;shop;web 100\nlibc.so.6;worker 200' shop --by-library --callers libc.so.6
	expect_refusal 1 "no frame is named 'libc.so.6'" kstrobe report shop --callers libc.so.6
	succeed kstrobe report shop --by-library
	expect_prints 'Library\n +60.00% +100.00% +1000  shop\n +30.00% +60.00% +600  libc.so.6\n'

	expect_folded 'web;main;serve;parse 400' shop --hide-inlined --comm web --exclude 'malloc|worker'
	succeed kstrobe report shop --hide-inlined --match peek --busiest -n 1
	expect_prints 'web 100%, parse 100%'
	expect_refusal 2 'the pprof format keeps every frame' kstrobe report shop --hide-inlined -o out.pb.gz
}

test_cxx_names_are_short_for_people_and_whole_for_programs() {
	local short='std::_Hashtable<...>::rehash' file

	"$HELPERS/scenes.py" shop >./shop
	succeed kstrobe report shop -o a.txt -o a.svg -o a.folded -o a.script -o a.pb.gz
	expect grep -qF "300  $short" a.txt
	expect_file_lacks a.txt shop::Order
	expect_file a.svg 'shop::Order&#60;int&#62;&#62;::rehash \(300 samples[^\n]*>std::_Hashtable&#60;\.\.\.&#62;::rehash</text>'
	gunzip a.pb.gz
	succeed kstrobe report shop --full-names -o full.txt
	for file in a.folded a.script a.pb full.txt; do
		expect grep -qF 'shop::Order<int>>::rehash' $file
		expect_not grep -qF '<...>' $file
	done

	# A name that was copied from a report finds its function.
	succeed kstrobe report shop --callers "$short" --match "^$short\$"
	expect_prints '== cpu-clock: 300 samples\n\nCallers of [^\n]*, which has 100.00%'
}

test_a_difference_is_of_shares() {
	printf 't;main;old 20\nt;main;same 30\nt;main;up;up 50\n' >before
	printf 't;main;<new> 10\nt;main;same 300\nt;main;up;up 690\n' >after
	succeed kstrobe diff before after -o table.txt -o graph.svg
	expect_file table.txt 'Function
  20.00%    0.00%  -20.00    20.00%    0.00%  -20.00  old
  50.00%   69.00%  \+19.00    50.00%   69.00%  \+19.00  up
   0.00%    1.00%   \+1.00     0.00%    1.00%   \+1.00  <new>\n$'
	expect xmllint --noout graph.svg
	expect_file graph.svg '>up \(690 samples, 69.00%, from 50.00%\)[^\n]*fill="hsl\(4,'
	expect_file graph.svg '>same \([^\n]*fill="#'
	expect_file graph.svg '20.0% are in stacks that are gone'

	succeed kstrobe diff after before --format svg
	expect_prints '>up \([^\n]*fill="hsl\(214,'
	expect_refusal 1 'cannot show a difference' kstrobe diff before after -o out.folded
	expect_refusal 1 'first profile has no samples' kstrobe diff /dev/null after
}

test_diff_can_sort_by_the_change_in_a_callers_total() {
	printf 'app;a;leaf 10\napp;b;leaf 80\napp;other 10\n' >before
	printf 'app;a;leaf 65\napp;b;leaf 30\napp;other 5\n' >after
	succeed kstrobe diff before after -n 1
	expect_prints 'Function\n[^\n]*  leaf\n$'
	succeed kstrobe diff before after -n 1 --sort total
	expect_prints 'Function\n[^\n]* \+55.00  a\n$'
}

test_a_newcomers_mistakes_are_explained() {
	echo 'app;main 1' >profile
	echo 'Top functions' >report.txt
	expect_refusal 2 'did you mean record\?' kstrobe recrod
	expect_refusal 2 'did you mean --off-cpu\?' kstrobe record --offcpu true
	expect_refusal 2 "'--call-graph'; leave it out" kstrobe record --call-graph=dwarf true
	expect_refusal 2 "'-i'; give the file's name alone" kstrobe report -i profile
	expect_refusal 127 'give \./profile\n' kstrobe record -- profile
	expect_refusal 1 'it is a program, and not a profile' kstrobe report /bin/sh
	expect_refusal 1 'neither a capture nor folded stacks' kstrobe report report.txt
	succeed kstrobe report profile --lines
	expect_says '^kstrobe: no frame has a source line'
}

test_diff_takes_each_format_that_its_help_offers() {
	local format formats

	echo 'app;main 1' >profile
	succeed kstrobe diff --help
	mapfile -t formats < <(sed -n '/^Output/,/^$/p' output | grep -owE 'capture|folded|svg|html|json|pprof|text|script' | sort -u)
	expect_equal 'html json svg text' "${formats[*]}"
	for format in "${formats[@]}"; do
		succeed kstrobe diff profile profile --format "$format"
	done
}

run_tests
