#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Probes of each kind, by "kstrobe record": their counts, their stacks and their refusals.
. "${0%/*}/../lib/recording.sh"

GETPPID=${SYS}getppid
IN_GETPPID='([^;]+_\[k\];)+[^;]*sys_getppid_[^;]*$'

# under EVENT: prints the start of a whole stack of that event, where there are several.
under() {
	echo "^probed;\\[$1\\];$TO_MAIN"
}

expect_nothing_armed() {
	expect_not grep -sv DISABLED /sys/kernel/debug/kprobes/list
}

test_ten_thousand_calls_are_ten_thousand_whole_stacks() {
	needs kretprobe uprobe tracepoint syscall-events
	record --ring-size 32M -e "kprobe:$GETPPID" -e "kretprobe:$GETPPID" -e tracepoint:syscalls:sys_enter_getppid \
		-e uprobe:own,uretprobe:own -o out.txt -- "$W/probed" counted
	expect_samples -k "$(under "kprobe:${ANY_SYSCALL}getppid")counted;getppid;$IN_GETPPID" -eq 10000
	expect_samples -k "$(under "kretprobe:${ANY_SYSCALL}getppid")counted;getppid;$IN_GETPPID" -eq 10000
	expect_samples -k "$(under tracepoint:syscalls:sys_enter_getppid)counted;getppid" -eq 10000
	expect_samples -k "$(under uprobe:own)counted;own\$" -eq 10000
	expect_samples -k "$(under uretprobe:own)counted;own\$" -eq 10000
	expect_samples -k '' -eq 50000
	# The entry and the return see the same callers.
	expect_equal 1 "$(sed -n 's/\[k[a-z]*probe:[^;]*//p' out.folded | uniq | wc -l)"
	expect_file out.txt '== uretprobe:own: 10000 calls\n\nLatency: 10000 in .*#.*return values\n +5000  7\n +5000  -2\n'
}

long_test_a_period_children_and_bystanders() {
	needs kretprobe uprobe tracepoint syscall-events
	start_workload probed counted 1000000000
	record_under taskset -c 0 -- -c 10 --weight count -e "uprobe:own,kprobe:$GETPPID,syscalls:sys_exit_getppid" -- \
		"$W/probed" children 500
	stop "$pid"
	expect_samples -k "$(under uprobe:own)children;counted;own\$" -eq 100
	expect_samples -k '' -eq 300
}

test_a_function_in_a_running_process_and_its_libraries() {
	needs uprobe
	cp "$W/probed" gone
	./gone counted 1000000000 &
	await_from $! runs_program $! gone
	rm gone
	record -d 0.5 -p $! -e uprobe:own -e uretprobe:libc:getppid
	stop $!
	expect_callers "\\[uprobe:own\\];${TO_MAIN}counted;" own
	expect_callers "\\[uretprobe:libc:getppid\\];${TO_MAIN}counted;" getppid
}

test_functions_by_pattern_demangled_name_and_line() {
	needs uprobe
	record -e 'uprobe:probed:ow?' -e 'uprobe:probed:/^(counted|naps)$/' -- "$W/probed" counted 30
	expect_samples -k "$(under uprobe:own)counted;own\$" -eq 30
	expect_samples -k "$(under uprobe:counted)counted\$" -eq 1

	nm "$W/probed" >symbols
	expect_file symbols ' cloned\.'
	record -e uprobe:cloned -- "$W/probed" clones
	expect_samples -k 'clones;cloned\.[^;]*$' -eq 50
	record -e "uprobe:probed.c:$(line_of 'the probed line' "$W/probed.c")" -- "$W/probed-g" lines
	expect_samples -k "${MAIN}lines" -eq 42
	record -e "uprobe:$W/probed:$(address_of own "$W/probed")" -- "$W/probed" counted 30
	expect_samples -k "${MAIN}counted;own\$" -eq 30

	needs_workload shapes no-c++
	record -e 'uprobe:shapes::hot<long>' -- "$W/shapes"
	expect_callers "${MAIN}shapes::Circle::draw;" 'shapes::hot<long>'
}

long_test_a_kernel_function_by_its_plain_name() {
	local name

	needs kprobe
	name=$(awk -f "$HELPERS/lone-clone.awk" /proc/kallsyms)
	succeed kstrobe list "kprobe:${name:?}"
	expect_prints "(^|\\n)kprobe:$name\\.(isra|constprop)"
}

long_test_each_instruction_of_a_kernel_function_has_the_same_callers() {
	local probes

	needs kprobe
	run kstrobe probe-check --every-insn "$GETPPID" -- "$W/probed" counted 1
	mapfile -t probes < <(sed -n 's/^\([^ ]*\) .* verified.*/-ekprobe:\1/p' output)
	record "${probes[@]}" -- "$W/probed" counted 20
	expect_samples -k '' -gt $((5 * 20))
	expect_stacks '' "${TO_MAIN}counted;getppid\$" 1000

	# Frame pointers skip the caller of a prologue or an epilogue.
	! on_x86 || kernel_has_symbol 'orc_.*' || skip no-orc
	sed 's/\[kprobe:[^;]*//' out.folded | sort -u >distinct
	expect_file distinct '^[^\n]+\n$'
}

kernel_build_id() {
	od -An -v -tx1 /sys/kernel/notes | tr -dc 0-9a-f | grep -oP '1400000003000000474e5500\K.{40}'
}

# A file with the kernel's build id stands in for its vmlinux.
long_test_a_kernel_source_line() {
	needs kprobe
	printf '\nlong %s(void) { return 1; }\n' "$GETPPID" >sys.c
	gcc -O2 -g -c sys.c
	ld -shared --build-id="0x$(kernel_build_id)" -o vmlinux sys.o
	ld -shared --build-id -o other sys.o

	record -e kprobe:./vmlinux:sys.c:2 -- "$W/probed" counted 20
	expect_samples -k "${MAIN}counted;getppid;.*sys_getppid_" -eq 20
	try_record -e kprobe:./other:sys.c:2 true
	expect_says 'other is not the running kernel'
	try_record -e kprobe:./vmlinux:sys.c:1 true
	expect_says 'has no code; the next that has is 2'
}

test_a_return_probe_hides_no_caller_from_sampling() {
	local sampled in_transition

	needs uprobe
	# Through env, the first samples are deferred.
	record --weight count -e cpu-clock -e "uretprobe:$W/chain:/^[ab]\$/" -- env WORK_MS=1000 "$W/chain"
	expect_callers "^chain;\\[cpu-clock\\];${TO_MAIN}a;b;" hot

	# Nearly all of this time goes to the kernel's handling of the probes.
	WORK_MS=1000 record --weight count -e cpu-clock,uprobe:framed,uretprobe:framed,uretprobe:own -- "$W/probed" framing
	sampled=$(under cpu-clock) in_transition=$(cut_by 'task in transition')
	expect_stacks 'cpu-clock.*;(framed|own)$' "${sampled}framing;framed(;own)?\$|$in_transition" 990
	expect_samples "${sampled}framing;framed" -gt $((20 * $(samples "$in_transition")))
	expect_samples "$sampled(framed|own|framing;own)" -eq 0
	expect_stacks uretprobe:own "$(under uretprobe:own)framing;framed;own\$" 1000
}

test_calls_are_weighed_by_time_past_longjmp_and_recursion() {
	needs uprobe
	record -e uretprobe:leaves --weight time -o out.txt -- "$W/probed" jumping
	expect_samples "${MAIN}jumping;leaves\$" -ge $((10 * 20000))
	expect_file out.txt 'Latency: 10 in [^;]*; min [2-9][0-9.]* ms'

	record -e uretprobe:recurse -- "$W/probed" recursion 70
	expect_samples -k "${MAIN}recursion;(recurse;)*recurse\$" -eq 70
	expect_samples -k "${MAIN}recursion;(recurse;){69}recurse\$" -eq 1
	expect_no_warning
}

test_a_kretprobe_on_a_caller_never_misnames_it() {
	needs kretprobe
	record -e 'kretprobe:/^(ksys|sys|vfs)_read$/' -e 'kprobe:/^read_(iter_)?zero$/' -- \
		dd if=/dev/zero of=/dev/null bs=1 count=50
	expect_stacks -k 'kprobe:read_(iter_)?zero' \
		"^dd;\\[kprobe.*;$(read_of_zero)\\[k\\]\$|$(cut_by 'kernel stack').*kretprobe_trampoline" 1000
}

long_test_calls_beyond_max_active_are_counted() {
	needs kretprobe
	record -e "kretprobe:${SYS}clock_nanosleep" --max-active 1 -- sh -c 'sleep 2 & sleep 2 & sleep 2; wait'
	expect_says 'clock_nanosleep missed [12] hits: more calls were open than max-active'
}

# expect_refused REASON ARGUMENT...
expect_refused() {
	try_record "${@:2}"
	expect_status 1
	expect_says "$1"
	expect_says '^[^\n]*\n$'
	expect_nothing_armed
	expect test ! -e ran
}

# No kernel has an instruction that starts three bytes into vfs_write.
long_test_one_bad_probe_among_many_is_named_and_nothing_stays_armed() {
	needs kretprobe uprobe tracepoint
	expect_refused "no kernel function matches 'vfs_raed'; did you mean vfs_read" \
		-e kprobe:vfs_read,kprobe:vfs_raed,kprobe:vfs_write touch ran
	expect_refused 'kprobe on vfs_write\+0x3: no instruction starts at that offset \(EILSEQ\)' \
		-e kretprobe:vfs_read,uprobe:libc:write,kprobe:vfs_write+3 touch ran
	expect_refused "notify_die: the function is on the kernel's blacklist.*\\(EINVAL\\)" -e kprobe:notify_die touch ran
	expect_refused 'part of kstrobe itself' -e kprobe:kstrobe_sample_take touch ran
	expect_refused 'did you mean sched:sched_switch' -e sched:sched_swich touch ran
}

test_a_uprobe_that_would_mislead_or_harm_is_refused() {
	needs uprobe
	expect_refused 'memcpy in .*libc.*: it is an IFUNC' -e uprobe:memcpy touch ran
	expect_refused 'own\+0x1 in .*: no instruction starts' -e uprobe:own+1 "$W/probed"
	expect_refused 'past the end of the function' -e uprobe:own+4096 "$W/probed"
	expect_refused 'an entry point has no return address' -e uretprobe:_start "$W/probed"
	expect_refused 'did you mean counted' -e uprobe:cuonted "$W/probed"
	expect_refused 'no line information' -e uprobe:probed.c:9 "$W/probed"
	expect_refused 'a uprobe needs its file' -e uprobe:malloc -a

	needs_workload chain-go no-go
	record -e uprobe:main.b "$W/chain-go-stripped"
	expect_callers 'runtime.goexit;.*;main.a;' main.b
}

# libc_checksum PID: of the code as it is in that process's memory.
libc_checksum() {
	local range

	range=$(grep -oP '^\S+(?= r-xp.*libc.so)' "/proc/$1/maps")
	dd if="/proc/$1/mem" bs=4096 status=none skip=$((0x${range%-*} / 4096)) \
		count=$(((0x${range#*-} - 0x${range%-*}) / 4096)) | cksum
}

# libc_differs PID CHECKSUM
libc_differs() {
	[[ $(libc_checksum "$1") != "$2" ]]
}

# The kill lands while the recorder is arming the probes, or taking them out.
test_a_recorder_that_is_killed_leaves_no_breakpoint() {
	local before

	needs uprobe
	start_workload probed blocked
	before=$(libc_checksum "$pid")
	start_recorder -o out.folded -p "$pid" -e 'uprobe:libc:[e-h]*'
	await_from "$recorder" libc_differs "$pid" "$before"
	kill -INT "$recorder"
	pause 0.05
	stop "$recorder"
	expect_equal "$before" "$(libc_checksum "$pid")"
}

test_a_pattern_goes_on_past_what_is_refused() {
	needs kprobe
	record -e "kprobe:/^(notify_die|vfs_write|$GETPPID)\$/" -- "$W/probed" counted 20
	expect_says 'warning: cannot put a kprobe on notify_die'
	expect_samples -k "$(under "kprobe:${ANY_SYSCALL}getppid")counted;getppid;" -eq 20
}

test_list_shows_what_would_match() {
	local expected='^(kprobe:vfs_(read|write)\n){2}tracepoint:sched:sched_wakeup\ncpu-clock\n'

	expected+='(uprobe:/[^\n]*/probed:(long|short)_nap\n){2}'
	expected+='uprobe:/[^\n]*/libc.so.6:memcpy  # refused: it is an IFUNC[^\n]*\n$'
	needs kretprobe uprobe tracepoint
	succeed kstrobe list 'kprobe:/^vfs_(read|write)$/' 'sched:sched_w*up' 'cpu-cl*' 'uprobe:*_nap' \
		uprobe:libc:memcpy -- "$W/probed"
	expect_prints "$expected"
	run kstrobe list vfs_raed
	expect_says 'did you mean vfs_read'
}

# expect_option_named FEATURE EVENT OPTION
expect_option_named() {
	try_record -e "$2" -- "$W/probed" counted 5
	if has_feature "$1"; then
		expect_status 0
		expect_file_lacks messages 'need a kernel with'
	else
		expect_status 1
		expect_says "need a kernel with .*$3"
	fi
}

long_test_a_missing_kind_of_probe_names_its_option() {
	expect_option_named kprobe "kprobe:$GETPPID" CONFIG_KPROBES
	expect_option_named kretprobe "kretprobe:$GETPPID" CONFIG_KRETPROBES
	expect_option_named uprobe uretprobe:own CONFIG_UPROBES
	expect_option_named tracepoint sched:sched_process_exit CONFIG_EVENT_TRACING
	expect_option_named off-cpu off-cpu CONFIG_TRACEPOINTS
}

run_tests
