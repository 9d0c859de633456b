#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The manual and the completions keep up with the command, and the pages that start a guest work.
# system/manual follows the other pages.
. "${0%/*}/../lib/tap.sh"
. "${0%/*}/../lib/manual.sh"
. "${0%/*}/../lib/terminal.sh"

MANUAL=$KSTROBE_TOP/Documentation
COMPLETIONS=$KSTROBE_TOP/user/completion
export KSTROBE_CACHE=${KSTROBE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kstrobe}

test_every_link_works() {
	succeed "$HELPERS/check_manual.py" "$KSTROBE_TOP" links
}

test_every_option_has_a_paragraph_in_its_man_page() {
	succeed "$HELPERS/check_manual.py" "$KSTROBE_TOP" options
}

test_every_warning_and_cut_reason_is_explained() {
	succeed "$HELPERS/check_manual.py" "$KSTROBE_TOP" messages
}

test_a_page_that_shows_the_wrong_output_fails() {
	# shellcheck disable=SC2016 # they are Markdown's quotes
	printf '```console\n$ echo 12 apples; echo pears\n345 ...ples\nplums\n$ false\n```\n' >page.md
	run "$HELPERS/follow.py" page.md
	expect_status 1
	expect_says "^[^\\n]* did not print: plums\\n'false' ended with status 1"
}

# Makes the test's directory look like the top of the checkout. The tools still use the real one's builds.
link_checkout() {
	cp -r "$KSTROBE_TOP"/{Documentation,Kbuild,Makefile,VERSION,include,kmod,user} .
	ln -s "$KSTROBE_TOP/tools" .
}

long_test_the_readmes_demo() {
	link_checkout
	follow "$KSTROBE_TOP/README.md" 'Try it'
	expect grep -q lzma_code "$KSTROBE_TOP/demo.svg"
}

long_test_the_tutorial() {
	link_checkout
	follow "$MANUAL/tutorial.md"
	expect_file build/tutorial/before.svg '>sort_customers[^\n(]*\([0-9]+ samples, [5-9][0-9]\.'
	expect_finding 'kstrobe report before.kstrobe --tree' ' find_customer[^\n]*\n[^\n]* sort_customers'
	expect_finding 'kstrobe report before.kstrobe --callers' 'find_customer \(orders.c:42\)'
	expect_finding 'kstrobe diff' '\n +[0-9.]+% +[0-9.]+% +\+[1-9][0-9]\.[^\n]* price_order'
}

long_test_a_board_from_its_cross_build_to_its_flame_graph() {
	link_checkout
	mkdir board
	ln -s "$KSTROBE_CACHE/kernel/6.1-arm64/build" board/linux
	ln -s "$(cut -d: -f2 <<<"$KSTROBE_CORPUS")" board/sysroot
	HOME=$PWD follow "$MANUAL/howto/boards.md"
	expect_file board.svg '>sort_customers'
}

long_test_the_probes_of_a_kernel_tree() {
	link_checkout
	mkdir linux
	# The cache may also hold builds of an earlier configuration, and any will do.
	set -- "$KSTROBE_CACHE"/kernel/debug-x86_64-*/build
	ln -s "$1" linux
	HOME=$PWD follow "$MANUAL/howto/kernel-probes.md" 'Test a kernel that you have built'
}

# expect_completion SHELL...: the file "set-up" loads the completions.
expect_completion() {
	terminal_open env PS1='> ' "$@"
	# shellcheck disable=SC2016 # it is typed
	expect_screen 42 '. ./set-up; echo $((6 * 7))' Enter
	expect_screen 'kstrobe report' 'kstrobe rep' Tab
	expect_screen 'kstrobe report --group' -- --gro Tab
	expect_screen 'kstrobe report --group cgroup' cg Tab
	expect_screen '--group cgroup set-up' set- Tab
	expect_screen '-e major-faults' C-u 'kstrobe record -e major-' Tab
	terminal_close C-u 'exit 0' Enter
	expect_status 0
}

test_bash_completes() {
	cp "$COMPLETIONS/bash" set-up
	expect_completion bash --norc
}

test_zsh_completes() {
	cp "$COMPLETIONS/zsh" _kstrobe
	echo "fpath=($PWD \$fpath); autoload compinit; compinit -u -D" >set-up
	expect_completion zsh -f
}

run_tests
