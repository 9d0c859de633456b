#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# kstrobe top on a capture, in a terminal of 80 by 24.
. "${0%/*}/../lib/profiles.sh"
. "${0%/*}/../lib/terminal.sh"

# press_each_key VARIABLE=VALUE...
press_each_key() {
	write_story story
	terminal_open env "$@" kstrobe top story
	expect_screen 'cpu-clock: 650 samples in 10.0 s, 7 lost\n.*\n +76.9% +76.9% +500  parse .*\n +0.0% +61.5% +400  main '
	expect_screen '\*Total[^\n]*\n[^\n]*parse[^\n]*\n[^\n]* 400  main' s Down
	expect_screen 'File\n[^\n]*vfs_read[^\n]*\n\n.*/vfs +15.4% matched' / v f s Enter
	expect_screen 'callers of vfs_read\n\|all[ -]*\n\|vfs_read[ -]*\n\|read[ -]*\n\|serve' Enter
	expect_screen '\n +92.3% +16.7% +600 +\|+ +web \(10\)\n +7.7%[^\n]*]]></title>' r 2
	expect_screen 'within web \(10\)\n[^\n]*\n +83.3% +83.3% +500  parse' Enter
	expect_screen 'within clone\n\|clone[ -]*\n\|work[ -]*\n.*30.8%, 200 samples: clone' 3 j h Enter
	expect_screen 'within web \(10\)\n[^\n]*\n\|clone[ -]*\|main' BSpace
	expect_screen 'inverted\n\|all[ -]*\n\|parse[ -]*\|vfs_read' i
	expect_screen 'uretprobe:parse: 4 calls' e
	expect_screen '\n +q +quit\n' '?'
	terminal_close q
	expect_status 0
}

test_in_colour() {
	press_each_key TERM=xterm-256color
}

test_on_a_serial_console() {
	press_each_key LC_ALL=C TERM=vt100
}

test_without_a_terminal_it_names_the_other_way() {
	expect_refusal 1 'needs a terminal.*kstrobe report' kstrobe top
}

# The function "rarer" has one sample, and so is too narrow for the graph.
test_a_large_graph_says_what_it_leaves_out_and_the_tables_count_it() {
	write_capture large 'cpu-clock app|main new_frames=100 samples=2000' 'cpu-clock app|main|rare|k:rarer tid=11'
	terminal_open kstrobe top large
	expect_screen '\n +0.0% +0.0% +1  rarer .*/rarer +0.0% matched' / r a r e r Enter
	expect_screen '\|main.*\nThis graph is large, so it leaves out frames under 2 samples' Escape Escape 3
	terminal_close q
	expect_status 0
}

# The key makes it draw, and Ctrl-S holds that up.
test_a_signal_ends_it_although_the_terminal_is_stopped() {
	write_story story
	cat >watch <<-'EOF'
		stty -g >before
		bash -c 'echo $$ >pid; exec kstrobe top story'
		code=$?
		stty -g >after
		exit $code
	EOF
	terminal_open bash watch
	expect_screen parse
	expect_screen parse C-s 2
	kill "$(<pid)"
	terminal_close 3
	expect_status 0
	expect cmp before after
}

run_tests
