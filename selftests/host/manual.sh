#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The man pages and the completions keep up with the command.
. "${0%/*}/../lib/tap.sh"
. "${0%/*}/../lib/terminal.sh"

PAGES=$KSTROBE_TOP/Documentation/man
COMPLETIONS=$KSTROBE_TOP/user/completion

# A page may leave an option to another page that its text names.
expect_page() {
	local page=$PAGES/kstrobe-$1.1.scd others option

	succeed scdoc <"$page"
	expect_says '^$'
	expect grep -q "kstrobe-$1" "$PAGES/kstrobe.1.scd"
	mapfile -t others < <(sed '/^# SEE ALSO/q' "$page" | grep -oP 'kstrobe-[a-z]+(?=\*\(1)' |
		sed "s|.*|$PAGES/&.1.scd|")
	while read -r option; do
		expect grep -qF -- "*$option*" "$page" "${others[@]}"
	done < <(kstrobe "$1" --help | sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p')
}

test_each_subcommand_has_a_page_with_every_option() {
	local names name

	mapfile -t names < <(kstrobe --help | grep -oP '^  \K[a-z]\S*')
	expect_match "${names[*]}" 'record.* report'
	for name in "${names[@]}"; do
		expect_page "$name"
	done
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
