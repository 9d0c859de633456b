#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# "kstrobe probe-check": its verdicts, its formats and its exit status.
. "${0%/*}/../lib/recording.sh"

GETPPID=${SYS}getppid
PRINTED=${ANY_SYSCALL}getppid
CALLS=(-- "$W/probed" counted 25)
ROW='[^\n]*'

# check STATUS ARGUMENT...
check() {
	run kstrobe probe-check "${@:2}"
	((status == $1)) || fail "expected status $1, but got $status: $(grep -v ' verified$' output)"
}

test_an_entry_and_a_return_are_verified_by_their_hits() {
	local entry="$PRINTED\\+0x0 +[0-9a-f]+ +armed +(breakpoint|optimized|ftrace)"

	needs kretprobe
	check 0 "$GETPPID" "${CALLS[@]}"
	expect_prints "^SITE $ROW\\n$entry$ROW 25 +0  verified\\n$PRINTED%return $ROW 25 +0  verified\\n\$"
	expect_says "^kstrobe: arming $PRINTED\\+0x0\\nkstrobe: arming $PRINTED%return\\n"
	check 1 "$GETPPID" -- sh -c "$W/probed counted 1; exit 3"
}

# Nothing in a guest calls sethostname().
test_a_site_with_no_hits_is_not_verified() {
	needs kprobe
	check 4 --tap --entry "$GETPPID" "${SYS}sethostname" "${CALLS[@]}"
	expect_prints "\\nok 1 $PRINTED\\+0x0 verified\\n.*\\nok 2 ${ANY_SYSCALL}sethostname\\+0x0 unhit # SKIP\\n"
}

long_test_a_refusal_has_its_errno_and_reason_and_may_be_expected() {
	local sites=(notify_die no_such_function vfs_read+3 "$GETPPID" "${CALLS[@]}") expected

	expected="\\nnotify_die\\+0x0 ${ROW}refused FAIL  EINVAL: ${ROW}blacklist$ROW"
	expected+="\\nno_such_function ${ROW}ENOENT: no kernel function matches$ROW"
	expected+="\\nvfs_read\\+0x3 ${ROW}EILSEQ: no instruction starts at that offset\\n${ROW}verified\\n\$"
	needs kprobe
	check 1 --entry "${sites[@]}"
	expect_prints "$expected"

	cp output whole
	grep -v ^vfs_read whole >partial
	check 0 --entry --expect whole "${sites[@]}"
	expect_prints "notify_die${ROW}refused \\(known\\)"
	check 1 --entry --expect partial "${sites[@]}"
}

# These have branches, calls, patched sites and, on older arm64 cores, exclusives.
test_every_instruction_of_real_functions() {
	needs kprobe
	run kstrobe probe-check --json --every-insn vfs_write __task_pid_nr_ns fput -- sh -c "echo x; $W/probed counted 5"
	((status == 0)) || fail "status $status: $(grep -B 3 -A 12 '"failed": true' output)"
	expect python3 -IS "$HELPERS/check_sites.py" output
}

test_hidden_addresses_do_not_matter() {
	needs kprobe
	set_until_end /proc/sys/kernel/kptr_restrict 2
	check 0 --every-insn "$GETPPID" "${CALLS[@]}"
	expect_prints "($PRINTED$ROW 25 +0  verified\\n){3}"
	record -e "kprobe:$GETPPID" "${CALLS[@]}"
	expect_file out.folded 'sys_getppid_.k. 25\n'
}

mishandles_nested_hits() {
	! on_x86 && kernel_is_before 5.3
}

test_the_self_test_passes() {
	needs kretprobe
	! mishandles_nested_hits || skip faulty-kprobes
	# The tests of NMIs leave the companion module loaded.
	[[ ! -e /sys/module/kstrobe_probetest ]] || rmmod kstrobe_probetest
	# The init code of jbd2 has BUG()s, and the companion is likely to get its memory.
	modprobe -q jbd2 || true
	check 0 --self-test
	expect_prints "\\nkprobe/literal_loads ${ROW}verified.*\\nkprobe/refused $ROW [1-9][0-9]? rightly refused.*\\nkprobe/arming_under_load ${ROW}verified"
	! has_feature uprobe || expect_prints "\\nuprobe/literal_loads ${ROW}verified"
	expect test ! -e /sys/module/kstrobe_probetest
}

test_the_self_test_survives_a_kernel_that_mishandles_nested_hits() {
	needs kretprobe
	mishandles_nested_hits || skip sound-kprobes
	check 1 --self-test
	expect_prints "\\nkprobe/literal_loads ${ROW}verified.*\\nkprobe/hit_inside_a_handler ${ROW}FAIL${ROW}unmasked debug exceptions"
}

long_test_the_self_test_can_fail() {
	needs kprobe
	check 1 --self-test --inject-fault
	expect_prints "\\nkprobe/arithmetic ${ROW}wrong FAIL  on input 0, ${ROW}with probes, and as"
}

run_tests
