#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The right processes, and the right names, while programs and files come and go.
. "${0%/*}/../lib/recording.sh"

long_test_two_hundred_brief_runs_of_a_new_program() {
	needs map-hooks
	record -- sh -c "cp $W/chain brief; for i in $(echo {1..200}); do WORK_MS=20 ./brief; done"
	# Whatever is in the program's own code must be whole and named.
	expect_stacks '^brief;.*(;hot|;brief\+0x[0-9a-f]{4}|unknown\])$' "${CHAIN}hot\$|^brief;[^[].*brief\\+" 990
	expect_samples "${CHAIN}hot\$" -gt 1000
	expect_callers "$CHAIN" hot
}

test_exec_with_other_code_at_the_same_addresses() {
	record -- "$W/chain-one" "$W/chain-two"
	expect_callers "^chain-one;${TO_MAIN}a;b;" hot_one
	expect_callers "^chain-two;${TO_MAIN}a;b;" hot_two
	expect_samples -k '^kstrobe|kstrobe_' -eq 0
}

# The command's process frees its copy of the recorder's memory in the middle of its exec.
test_the_command_is_not_charged_for_the_recorders_memory() {
	needs kprobe
	record -e kprobe:mmput -- /bin/true
	expect_samples -k '^true;' -gt 0
	expect_samples -k '^kstrobe' -eq 0
}

test_a_binary_that_is_deleted_or_renamed_over() {
	local first second

	cp "$W/chain-one" 'my program'
	cp "$W/chain" gone
	cp "$W/chain-two" new
	WORK_MS=$ENDLESS './my program' &
	first=$!
	WORK_MS=$ENDLESS ./gone &
	second=$!
	await_from "$first" runs_program "$first" 'my program'
	await_from "$second" runs_program "$second" gone
	mv new 'my program'
	rm gone

	record -d 1 -p "$first,$second"
	stop "$first" "$second"
	expect_callers "^my program;${TO_MAIN}a;b;" hot_one
	expect_callers "$CHAIN" hot
	expect_samples hot_two -eq 0
}

# Each run has a name of its own, and the file keeps its inode.
test_a_binary_rewritten_in_place() {
	install /dev/null file
	ln -s file one
	ln -s file two
	record -- sh -ec "for n in one two one two; do cat $W/chain-\$n >file; ./\$n; done"
	expect_callers "^one;${TO_MAIN}a;b;" hot_one
	expect_callers "^two;${TO_MAIN}a;b;" hot_two
}

test_code_that_mremap_moves() {
	record -- "$W/process" moving "$W/libone.so"
	expect_callers "${MAIN}moving;" hot
	expect_samples 'libone|hot_one|plugin_' -eq 0
}

# No count in the mm changes, so only the pages themselves can tell.
test_that_is_noticed_without_the_hooks_too() {
	[[ ! -e $KPROBES_SWITCH ]] || switch_kprobes_off
	record -- "$W/process" replacing "$W/libone.so"
	expect_callers "${MAIN}replacing;" hot
	expect_samples 'libone|hot_one|plugin_' -eq 0

	# The first fault in the new code comes before it has any page.
	record -e page-faults -c 1 -- "$W/process" replacing "$W/libone.so"
	expect_samples 'libone|hot_one|plugin_' -eq 0
}

long_test_sixty_thousand_mappings() {
	WORK_MS=3000 record -- "$W/process" crowded "$W/libone.so"
	expect_callers "${MAIN}crowded;" hot
	expect_samples 'libone|hot_one|plugin_' -eq 0
}

long_test_the_first_thread_exits_first() {
	record -- "$W/process" orphaned
	expect_callers "${THREAD}worker;" hot

	# The recorder attaches to a zombie leader, and stays until the last thread ends.
	WORK_MS=$ENDLESS "$W/process" orphaned &
	pid=$!
	await_from "$pid" file_matches "/proc/$pid/status" zombie
	start_recorder --rotate 1s -o a.folded -p "$pid"
	await_saying 3 wrote
	expect_not has_exited "$recorder"
	stop "$pid"
	await_recorder
	cat a-*.folded >out.folded
	expect_callers "${THREAD}worker;" hot
}

test_a_grandchild_is_followed_after_its_parent_has_gone() {
	record -- "$W/process" forking slowly
	expect_callers "${MAIN}forking;worker;" hot
	needs task-hooks
	record -- "$W/process" forking
	expect_callers "${MAIN}forking;worker;" hot
}

test_a_process_a_thread_or_everything() {
	local process thread

	start_workload chain-one
	read -r process thread < <(WORK_MS=$ENDLESS "$W/process" two_threads)

	record -d 1 -p "$process"
	expect_callers "${THREAD}worker;" hot
	expect_callers "${MAIN}two_threads;worker;" elsewhere
	expect_samples '^chain|^kstrobe' -eq 0

	record -d 1 -t "$thread"
	expect_callers "${THREAD}worker;" hot
	expect_samples 'elsewhere|^chain' -eq 0

	record -d 1 -a
	expect_callers "${THREAD}worker;" hot
	expect_callers "$CHAIN" hot_one
}

test_a_list_of_cpus() {
	needs two-cpus
	record -C 1 -- sh -c "taskset -c 0 $W/chain-one; taskset -c 1 $W/chain-two"
	expect_callers "$CHAIN" hot_two
	expect_samples hot_one -eq 0
}

cpu_1_has_a_clock() {
	file_matches /proc/timer_list '\ncpu: 1\n.*on_tick'
}

test_a_cpu_that_comes_online_is_sampled() {
	local online=/sys/devices/system/cpu/cpu1/online

	[[ -w $online ]] || skip no-hotplug
	set_until_end "$online" 0
	start_gated -o out.folded -- taskset -c 1 "$W/chain"
	write_to "$online" 1
	await_from "$recorder" cpu_1_has_a_clock
	write_to "$online" 0
	write_to "$online" 1
	await_from "$recorder" cpu_1_has_a_clock
	open_gate
	await_recorder
	expect_callers "$CHAIN" hot
}

find_program() {
	pid=$(pgrep -x program)
}

# The program lies in the lower layer, under a name at which the host has another.
long_test_a_container_on_overlayfs() {
	local mount='mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work x root' inner

	needs namespaces overlayfs
	mkdir lower upper work root
	cp "$W/chain-one" lower/program
	cp "$W/chain-two" root/program
	record -- unshare -mpf --mount-proc sh -c "$mount && root/program"
	expect_callers "$CHAIN" hot_one

	# In there, the program is PID 3 or so, which outside is a kernel thread.
	WORK_MS=$ENDLESS unshare -mpf --mount-proc sh -c "$mount && root/program; exit" &
	await_from $! find_program
	await_from "$pid" runs_program "$pid" program
	inner=$(grep -oP '^NSpid:.*\t\K[0-9]+' "/proc/$pid/status")
	record_under nsenter -t "$pid" -m -p -w -- -d 1 -p "$inner"
	expect_callers "$CHAIN" hot_one
	expect_samples '^kworker|^rcu|^kthreadd' -eq 0
}

# run_in CGROUP WORKLOAD
run_in() {
	mkdir -p "$1"
	(echo 0 >"$1/cgroup.procs" && exec "$W/$2")
}

UNIT=groups/system.slice/app.service

# expect_cgroup_followed TARGET MOUNT_OPTION...
expect_cgroup_followed() {
	[[ -e /proc/cgroups ]] || skip no-cgroups
	mount_until_end "${@:2}" none groups
	mkdir -p "$UNIT"
	start_sampling -o out.folded "$1"
	run_in "$UNIT/child" chain-one
	run_in "$UNIT-other" chain
	rmdir "$UNIT/child" "$UNIT" "$UNIT-other"
	run_in "$UNIT" chain-two
	end_recorder
	rmdir "$UNIT" "${UNIT%/*}"

	expect_callers "$CHAIN" hot_one
	expect_callers "$CHAIN" hot_two
	expect_samples ';hot$|^kstrobe|^sleep' -eq 0
}

test_a_cgroup_with_children_that_is_made_again() {
	expect_cgroup_followed --cgroup="$UNIT" -t cgroup2
}

long_test_likewise_in_version_1_of_cgroups() {
	expect_cgroup_followed --cgroup="$UNIT" -t cgroup -o none,name=test
}

test_likewise_by_the_name_of_its_unit() {
	expect_cgroup_followed --unit=app -t cgroup2
}

# libc's table alone takes most of this.
test_a_tiny_table_budget_costs_no_stacks() {
	record --table-memory 8K -- sh -c "$W/chain-one; $W/library across"
	expect_callers "$CHAIN" hot_one
	expect_callers "${MAIN}across;plugin_call;" hot
	expect_says 'libc[^\n]*: its table alone is over the limit of 8192 bytes \(table-memory\)'
}

# With so short a copy of the stack, a sample that is deferred is cut.
test_the_recorders_own_samples_wait_for_no_table() {
	record -a --stack-copy 8 -e context-switches -c 1 -- sleep 1
	expect_samples '^kstrobe;_start;.*poll[^;]*$' -gt 0
	expect_samples '^kstrobe;\[cut.*poll[^;]*$' -eq 0
}

# There is room for 60 files at a time, and tables for fewer.
long_test_files_are_let_go_under_churn() {
	mount_until_end -t tmpfs none disk
	start_sampling -o out.folded -a -F 499 --max-files 60 --table-memory 300K
	# At fixed addresses, an emulator need not translate each command's code anew.
	setarch -R "$HELPERS/churn.sh" disk
	expect umount disk
	end_recorder
	expect_callers "$CHAIN" hot
	expect_samples '^p4-.*;hot$' -gt 50
	expect_samples max-ranges -eq 0
}

# The recorder is stopped, so it reads the program only after its file system has gone.
test_a_program_is_named_after_its_mount_has_gone() {
	mount_until_end -t tmpfs none disk
	cp "$W/chain" disk/gone
	start_sampling -o out.folded -a -F 99
	kill -STOP "$recorder"
	WORK_MS=1000 disk/gone
	expect umount disk
	kill -CONT "$recorder"
	end_recorder
	expect_stacks '^gone;.*;hot$' "${CHAIN}hot\$" 1000
}

test_with_kprobes_switched_off_scans_take_over() {
	needs kprobe
	switch_kprobes_off
	record -- env "$W/chain"
	expect_callers "$CHAIN" hot
	expect_says 'kprobes are off or missing'
}

# The module comes and goes while the recording runs.
test_kernel_frames_are_named_in_modules_and_under_kptr_restrict() {
	modprobe -qn zram || skip no-zram
	set_until_end /proc/sys/kernel/kptr_restrict 2
	modprobe -qr zram
	record -- "$HELPERS/zram.sh"
	expect_stacks -k '^dd;.*;zram_[a-z_]*\[k\]' ';vfs_write_\[k\]' 900
	expect_file /proc/sys/kernel/kptr_restrict '^2\n$'
}

run_tests
