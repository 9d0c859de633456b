#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The files that report, script and diff write: who may read them, and what they may replace.
. "${0%/*}/../lib/profiles.sh"

umask 022
EVERY_FORMAT=(-e cpu-clock -o a.kstrobe -o a.folded -o a.svg -o a.html -o a.pb.gz -o a.txt -o a.script)

# expect_mode MODE FILE...
expect_mode() {
	expect_equal "$1" "$(stat -c %a "${@:2}" | uniq)"
}

test_every_profile_is_private_even_where_the_old_file_was_not() {
	write_story story
	succeed kstrobe report story "${EVERY_FORMAT[@]}"
	expect_mode 600 a.*

	chmod 666 a.*
	succeed kstrobe report story "${EVERY_FORMAT[@]}"
	rm a.kstrobe.old
	expect_mode 600 a.*

	succeed kstrobe script story -o samples
	succeed kstrobe diff -e cpu-clock story a.kstrobe -o change.txt
	expect_mode 600 samples change.txt

	# An unwind table is no profile.
	succeed kstrobe table -o . /bin/sh
	expect_mode 644 sh.table
}

test_the_file_behind_a_link_is_replaced_like_any_other() {
	write_story story
	mkdir far
	echo old | tee far/a >far/b
	ln -s a far/hop
	ln -s far/hop a.kstrobe
	ln -s far/b b.txt
	ln -s far/c c.script
	expect_refusal 1 'no frame is named' kstrobe report story --callers nothing -o b.txt
	expect_file far/b '^old\n$'

	succeed kstrobe report story -o a.kstrobe -o b.txt -o c.script
	expect_mode 600 far/a far/b far/c
	expect_file far/a.old '^old\n$'
	expect_output far/hop readlink a.kstrobe
	succeed kstrobe report a.kstrobe
}

test_a_descriptors_name_does_not_truncate_its_file() {
	write_story story
	echo first >log
	kstrobe report story --format text -o /dev/stdout >>log 2>messages
	expect_file log '^first\nstory '
}

expect_input_is_spared() {
	expect_refusal 2 '^kstrobe: writing [^ ]+ would destroy [^,]+, which is being read' kstrobe "$@"
}

test_an_input_is_never_destroyed() {
	local before

	write_story story
	succeed kstrobe report story -e cpu-clock -o in.folded -o in.kstrobe
	ln -s in.folded link.folded
	cp story in.kstrobe.old
	before=$(cksum story in.*)
	expect_input_is_spared report in.folded --match vfs_read -o in.folded
	expect_input_is_spared report in.folded --match vfs_read -o link.folded
	# shellcheck disable=SC2094 # that is what has to be refused
	expect_input_is_spared report - --match vfs_read -o in.folded <in.folded
	expect_input_is_spared report story --format svg -o ./story
	expect_input_is_spared script story -o story
	expect_input_is_spared diff in.folded story --format text -o in.folded
	expect_input_is_spared report in.kstrobe.old -o in.kstrobe
	expect_equal "$before" "$(cksum story in.*)"

	# A capture may be added to, since it is kept.
	cp in.kstrobe first
	succeed kstrobe report in.kstrobe story -o in.kstrobe
	expect cmp first in.kstrobe.old
}

test_one_output_does_not_replace_another() {
	write_story story
	ln -s a.kstrobe a.txt
	expect_refusal 2 '-o a.kstrobe and -o a.txt are the same file' kstrobe report story -o a.kstrobe -o a.txt
	expect_refusal 2 'are the same file' kstrobe report story -o b.kstrobe -o ./b.kstrobe
	expect_refusal 2 'where the earlier b.kstrobe is kept' kstrobe report story --format text -o b.kstrobe -o b.kstrobe.old
}

test_a_name_that_asks_for_the_firefox_profiler_gets_no_other_json() {
	write_story story
	expect_refusal 2 "cannot tell the format of 'a.firefox.json'; .*\.firefox\.json\.gz" kstrobe report story -o a.firefox.json
	succeed kstrobe report story -o a.firefox.json --format json
}

test_a_capture_with_no_samples_displaces_none_that_has_some() {
	write_story story
	cp story a.kstrobe
	cp story b.kstrobe.old
	succeed kstrobe report story --match nothing -o a.kstrobe -o b.kstrobe
	expect_says 'left a.kstrobe as it was[^\n]*\nkstrobe: wrote b.kstrobe\n'
	expect cmp story a.kstrobe

	succeed kstrobe report story -e cpu-clock -o b.kstrobe
	expect cmp story b.kstrobe.old
}

test_a_capture_that_is_being_recorded_is_not_replaced() {
	write_story story
	echo live >a.kstrobe
	expect_refusal 1 'cannot write a.kstrobe: another kstrobe is writing it' \
		flock --close a.kstrobe kstrobe report story -o a.kstrobe
	expect_file a.kstrobe '^live\n$'
}

run_tests
