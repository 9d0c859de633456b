#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A capture of ever-new deep stacks is read and written within a hard limit on memory.
. "${0%/*}/../lib/profiles.sh"

# These are about six epochs. Held in memory as one tree, they would take 400 MB.
STACKS=15000 DEPTH=200
# This limits the address space, which has the shared libraries too.
LIMIT_KB=$((80 * 1024))

limited() {
	(ulimit -v $LIMIT_KB && TMPDIR=$PWD exec kstrobe "$@")
}

# write_large_capture EVENT [OPTION]...: the samples are a millisecond long, and do not touch.
write_large_capture() {
	write_capture kstrobe.data --length 100 "${@:2}" "$1 app|main samples=$STACKS new_frames=$DEPTH"
}

# expect_all_stacks FILE FIELDS WEIGHT: the folded stacks are distinct and whole.
expect_all_stacks() {
	expect_equal "$STACKS $2 $3" "$(LC_ALL=C sort -u "$1" | awk -F'[; ]' '{ print NF - 1, $NF }' | uniq -c | xargs)"
}

test_folded_stacks_and_captures_have_every_stack() {
	write_large_capture cpu-clock --format 1
	succeed limited report -o a.folded -o a.kstrobe
	expect_all_stacks a.folded $((DEPTH + 2)) 1
	succeed limited report a.kstrobe -o b.folded
	expect cmp a.folded b.folded
	succeed limited report - --match '^main$' --group none --invert -o c.folded <a.folded
	expect_all_stacks c.folded $((DEPTH + 2)) 1
	expect_equal '' "$(find . -name 'kstrobe-*')"
}

test_the_text_reports_count_every_sample() {
	write_large_capture off-cpu
	succeed limited report
	expect_prints "== off-cpu: ${STACKS}000 us\\n.*Heaviest stacks"
	succeed limited report --callers main --interval 100s
	expect_prints "Callers of main, which has 100.00% of all\\n.* ${STACKS}000  app 100%"
	succeed limited report --processes
	expect_prints '\n +10 +~100.000 +~199.993 +-  app\n$'
}

test_the_graph_the_difference_and_pprof_count_every_sample() {
	write_large_capture cpu-clock
	succeed limited report -o a.svg -o a.pb.gz
	expect grep -q ">main ($STACKS samples, 100.00%)" a.svg
	expect gunzip -t a.pb.gz
	expect_between $((STACKS * DEPTH)) "$(gunzip <a.pb.gz | wc -c)" $((2 * STACKS * DEPTH))
	succeed limited diff kstrobe.data kstrobe.data
	expect_prints "^Before: $STACKS samples.*No function's share has changed"
}

test_script_and_the_served_page_have_every_sample() {
	write_large_capture cpu-clock
	expect_equal $((STACKS * (DEPTH + 3))) "$(limited script | wc -l)"

	# The page is a mapped file, which only the limit on private memory leaves out.
	ulimit -d $LIMIT_KB
	TMPDIR=$PWD start_server kstrobe.data
	get "${root}profile.json" >reply
	stop_server "$server"
	expect_equal "\"cellCount\":$STACKS}" "$(grep -o '"cellCount":.*' reply)"
}

test_only_a_large_profile_needs_a_temporary_file() {
	export TMPDIR=$PWD/missing
	write_story story
	succeed kstrobe report story --weight count -o a.kstrobe -o a.folded -o a.svg -o a.html -o a.pb.gz -o a.txt -o a.script
	write_large_capture cpu-clock
	echo old >kept.svg
	expect_refusal 1 'a large profile needs a temporary file in [^ ]*/missing: No such file or directory; set TMPDIR' \
		kstrobe report -o kept.svg
	expect_file kept.svg '^old\n$'
}

run_tests
