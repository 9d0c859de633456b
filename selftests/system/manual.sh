#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The commands of the README and of the how-to pages work, and find what the pages say.
# host/manual has those that start a guest.
. "${0%/*}/../lib/machine.sh"
. "${0%/*}/../lib/manual.sh"

FIRST_FUNCTION='Function\n[^\n]* '

# follow_page PAGE [HEADING], from a copy of the checkout's top. The pages show the output of x86_64.
follow_page() {
	[[ $HOSTTYPE == x86_64 ]] || skip other-machine
	cp -r "$W/manual/." .
	defer pkill_server
	follow "$@"
}

pkill_server() {
	pkill -x server || true
}

follow_howto() {
	needs memory
	follow_page "Documentation/howto/$1.md" "${@:2}"
}

long_test_the_readme() {
	needs kprobe
	follow_page README.md 'Use it'
	expect grep -q lzma_code xz.html
	expect_file callers.txt 'Heaviest stacks.*sys_sync.*\n    in sync\n'
}

long_test_cpu_time() {
	follow_howto cpu-time
	expect_finding 'kstrobe report -n' "${FIRST_FUNCTION}escape_html\\n"
	expect_finding 'kstrobe report --callers' 'escape_html\n[^\n]* render_page\n[^\n]* handle_request\n'
	expect grep -q escape_html server.html
}

long_test_waiting() {
	needs off-cpu uprobe
	follow_howto waiting
	expect_finding 'kstrobe report --comm worker -n' '\n +[2-7][0-9]\.[^\n]* log_request > pthread_mutex_lock \[woken by worker\] log_request '
	expect_finding 'kstrobe report --comm worker -n' '\n +[2-7][0-9]\.[^\n]* flush_log > usleep '
	expect_file wall.svg 'us of wall-clock.*escape_html'
}

long_test_leaks() {
	needs uprobe
	follow_howto leaks
	expect_finding 'kstrobe report --tree' '\n +100.00% +0.00% +153600 +refuse_login\n'
}

long_test_slow_calls() {
	needs off-cpu uprobe
	follow_howto slow-calls
	expect_finding 'kstrobe report --slowest' 'Values\n([^\n]* key=[0-9]*42\n){5}'
	expect_finding 'kstrobe report --slowest' '\n +9[0-9]\.[^\n]* ask_origin > usleep '
}

long_test_hangs() {
	follow_howto hangs
	expect_finding 'sudo kstrobe stacks' 'append_to_journal [^\n]*\n +transfer .*read_accounts [^\n]*\n +audit '
}

long_test_containers() {
	follow_howto containers
	expect_finding 'kstrobe report -n' "${FIRST_FUNCTION}escape_html\\n"
	expect grep -q escape_html shop.svg
	expect_finding 'kstrobe report --group' 'By cgroup\n.*[1-9][0-9]*  /system.slice/shop.service\n'
}

long_test_spikes() {
	follow_howto spikes
	expect_finding 'kstrobe report spike' 'function\n[^\n]* server [0-9]+%, rebuild_index '
}

long_test_regressions() {
	needs uprobe
	follow_howto regressions
	expect_finding 'kstrobe diff old.kstrobe new.kstrobe' 'Function\n(.*\n)? +0.00% +[1-9][0-9]\.[^\n]* validate_utf8\n'
	expect_finding 'kstrobe report' 'validate_utf8\n[^\n]* parse_request\n'
	expect_finding 'kstrobe diff old.kstrobe new.kstrobe --sort' ' parse_request'
	expect_finding 'sudo kstrobe record -e uprobe' '^kstrobe: 400 samples'
	expect_file change.svg '>validate_utf8 \([^\n]*fill="hsl\(4,'
}

long_test_kernel_probes() {
	needs kprobe
	follow_howto kernel-probes 'Check your own functions'
	expect_finding 'sudo kstrobe probe-check' 'vfs_read%return [^\n]* verified'
	follow_howto kernel-probes 'Keep a baseline in CI'
	expect_file results.tap '\nok [0-9]+ [^\n#]*vfs_read\+0x0[^\n#]*\n'
}

long_test_harness() {
	follow_howto harness
}

long_test_library() {
	needs uprobe
	follow_howto library
}

long_test_from_perf() {
	needs kprobe
	follow_howto from-perf
	expect_finding 'kstrobe script' '^sync [^\n]*kprobe:ksys_sync.* __libc_start_main\+'
}

run_tests
