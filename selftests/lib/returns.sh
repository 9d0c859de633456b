# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs a program with and without probes, and compares what it does.

# shellcheck source=../lib/recording.sh
. "${BASH_SOURCE[0]%/*}/recording.sh"

# record_unharmed OPTION... -- COMMAND...: the command must succeed and print something, and then do
# just the same while it is recorded.
record_unharmed() {
	local command=("$@")

	while [[ ${command[0]} != -- ]]; do
		command=("${command[@]:1}")
	done
	"${command[@]:1}" >expected
	expect test -s expected
	record --ring-size 32M "$@"
	expect diff expected output
}

# expect_returns COUNT CALLERS FUNCTION: so many whole stacks end with these callers and this
# function, and no other has that leaf.
expect_returns() {
	expect_samples ";$3\$" -eq "$1"
	expect_samples ";$2$3\$" -eq "$1"
	expect_samples "\\[cut: .*;$3\$" -eq 0
}

# expect_unfinished COUNT FUNCTION
expect_unfinished() {
	expect_says "    $1 of uretprobe:([^\\n]*:)?$2\\n"
}

expect_all_returned() {
	expect_file_lacks messages 'warning|unfinished'
}

needs_cxx() {
	needs uprobe
	needs_workload service no-c++
}
