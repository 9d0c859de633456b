#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Compiled tables are kept on disk, and serve only their own files.
. "${0%/*}/../lib/recording.sh"

# A file's table is kept only once the file has stayed as it is for three seconds.
SETTLING=5

# record_chain [PROGRAM]: the stacks are right, whatever the cache holds.
record_chain() {
	WORK_MS=300 record --table-cache cache -- "${1:-$W/chain}"
	expect_callers "$CHAIN" hot
	expect_no_warning
}

# entries_of FILE
entries_of() {
	compgen -G "cache/$(readelf -n "$1" | sed -n 's/.*Build ID: //p')-*.table"
}

libc_entry() {
	entries_of "$(ldd "$W/chain" | grep -o '/[^ ]*/libc.so.6')"
}

# An entry that is compiled again gets the present time.
test_a_second_recording_compiles_nothing() {
	local entry

	record_chain
	entry=$(libc_entry)
	expect_equal '700 600' "$(stat -c %a cache "$entry" | xargs)"
	touch -d @1000 "$entry"
	record_chain
	expect_equal 1000 "$(stat -c %Y "$entry")"
}

long_test_an_entry_that_is_not_sound_is_replaced() {
	local entry damage

	record_chain
	entry=$(libc_entry)
	cp "$entry" sound
	for damage in flipped short invalid; do
		python3 -S "$HELPERS/damage_table.py" "$damage" "$entry"
		record_chain
		expect cmp sound "$entry"
	done
	chown nobody "$entry"
	record_chain
	expect_equal root "$(stat -c %U "$entry")"
	rm "$entry"
	mkfifo -m 600 "$entry"
	record_chain
	expect test -f "$entry"
}

# The second program has the first one's build id, inode, size and modification time, but no table.
test_a_build_id_does_not_give_a_file_anothers_table() {
	cp "$W/chain" program
	objcopy -R .eh_frame_hdr -R .eh_frame program other
	truncate -r program other
	touch -r program other
	pause "$SETTLING"
	record_chain ./program
	expect_file_lacks messages 'no unwind info'
	cp -p other program
	pause "$SETTLING"
	record_chain ./program
	expect_says 'program has no unwind info'
	expect_equal 2 "$(entries_of program | wc -l)"
}

test_a_directory_that_others_can_write_to_is_refused() {
	mkdir -m 770 shared
	install -d -m 700 -o nobody theirs
	for directory in shared theirs; do
		try_record --table-cache "$directory" -- true
		expect_status 1
		expect_says "cannot keep tables in $directory: a user other than root can write to it"
	done
}

test_the_usual_directory_is_used_unless_it_is_unsafe_or_unwanted() {
	mkdir cache
	mount --bind cache /var/cache
	defer umount /var/cache
	record --table-cache none -- true
	expect test ! -e cache/kstrobe
	mkdir -m 777 cache/kstrobe
	record -- true
	expect_says 'warning: cannot keep tables in /var/cache/kstrobe'
	expect rmdir cache/kstrobe
	record -- true
	expect test -n "$(compgen -G 'cache/kstrobe/*.table')"
}

test_the_oldest_entries_make_way() {
	mkdir -m 700 cache
	truncate -s 60M cache/{old.table,new.table,old.other}
	touch -d @1000 cache/old.*
	record_chain
	expect_equal 'cache/new.table cache/old.other' "$(echo cache/{new,old}.*)"
}

run_tests
