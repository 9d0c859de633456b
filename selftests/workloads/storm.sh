#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Recorders and what they are up against, all at once, until the file "calm" appears.
# The lasting recorder's PID goes to "lasting". What goes wrong is told in "complaints", and how
# many rounds each part had in "summary".
# shellcheck disable=SC2317 # the parts are called by name

W=${0%/*}
RANDOM=1
exec >complaints 2>&1

has() {
	kstrobe record -e "$1" -o /dev/null --format folded -- "$W/probed" lines 2>/dev/null
}

# Runs a recorder for a moment, and ends it in one way or another.
disturb() {
	local signals=(TERM KILL STOP) recorder

	kstrobe record --no-inline -o /dev/null --format capture "$@" 2>/dev/null &
	recorder=$!
	((RANDOM % 4)) || echo 1 2>/dev/null >"/proc/$recorder/make-it-fail"
	sleep $((2 + RANDOM % 6))
	kill -"${signals[RANDOM % 3]}" $recorder
	sleep 1
	kill -KILL $recorder
	wait $recorder
} 2>/dev/null

top_rate() {
	disturb -a -F 25000 --max-depth 2048 --cpu-share 10 --table-memory 64K -e "$COUNTERS"
}

probes() {
	disturb -a --ring-size 256K --off-cpu -e "$PROBES"
}

jumps() {
	timeout -s KILL $((4 + RANDOM % 8)) kstrobe record -o /dev/null --format folded --weight count \
		-e "uretprobe:leaves,cpu-clock" -- "$W/probed" jumping
} 2>/dev/null

# Runs kstrobe to its end, where only a want of memory may fail it. It is killed once the storm is over,
# and in every other lap after a few seconds.
finish() {
	local log=$BASHPID.log deadline=$((SECONDS + 2 + RANDOM % 10)) command

	kstrobe "$@" >/dev/null 2>"$log" &
	command=$!
	while kill -0 $command; do
		if [[ -e calm ]] || ((lap % 2 && SECONDS > deadline)); then
			kill -KILL $command
			wait $command
			return
		fi
		sleep 0.5
	done
	if wait $command; then
		echo "$name" >>rounds
	elif ! grep -qi 'allocate memory\|out of memory' "$log"; then
		echo "kstrobe $* failed: $(<"$log")"
	fi
} 2>/dev/null

finish_recording() {
	finish record --no-inline -o /dev/null --format capture "$@"
}

# The second fetch follows whatever is in a buffer, which is mostly no pointer.
# shellcheck disable=SC2016 # these are kstrobe's variables
fetches() {
	finish_recording -a -d 2 --ring-size 256K \
		-e 'kprobe:vfs_read size=$arg3:u64 wild=+0(+0($arg2)):string' --filter 'size > 1 || comm ~ "*sh"' \
		-e "kretprobe:$OPEN"' path=+0($arg2):ustring' --filter 'retval < 0 || path ~ "*.so*"' \
		-e tracepoint:sched:sched_switch --filter 'prev_comm ~ "unr*" && next_pid != 0' \
		-e tracepoint:sched:sched_process_exec
}

wakers() {
	finish_recording --off-cpu --wakers -d 2 -p "${storms[0]},${storms[3]}"
}

heap() {
	finish_recording --heap -- "$W/probed" allocating 1000
}

live_heap() {
	finish_recording --heap=live -- "$W/probed" allocating 1000
}

resident_heap() {
	finish_recording --heap=resident -d 1 -p "${storms[1]}"
}

# shellcheck disable=SC2016 # this is kstrobe's variable
usdt() {
	finish_recording -e "$USDT"' name=+0($arg2):string' --filter 'name ~ "_*"' -- python3 -S -c pass
}

stacks() {
	finish stacks
}

# take_turns PART...: runs the next of these. All at once would leave a small machine no time to arm any.
take_turns() {
	local all=("$@") lap=$((turn / $#)) name

	name=${all[turn++ % $#]}
	$name
}

kernel_sources() {
	take_turns "${kernel_turns[@]}"
}

user_sources() {
	take_turns "${user_turns[@]}"
}

hotplug() {
	local cpu=/sys/devices/system/cpu/cpu1/online

	echo 0 >$cpu && sleep 0.5 && echo 1 >$cpu
	sleep 3
} 2>/dev/null

unload() {
	! rmmod kstrobe 2>/dev/null || echo "the module was unloaded while in use"
	pgrep -f '^kworker.*kstrobe' | while read -r worker; do
		echo $((RANDOM % 2)) >"/proc/$worker/make-it-fail"
	done 2>/dev/null
	sleep 2
}

# fail_allocations PERCENT: for the tasks that ask for it
fail_allocations() {
	local kind

	for kind in /sys/kernel/debug/fail{slab,_page_alloc,_usercopy}; do
		[[ -d $kind ]] || continue
		[[ ! -e $kind/ignore-gfp-wait ]] || echo N >"$kind/ignore-gfp-wait"
		if [[ -e $kind/cache-filter ]]; then
			grep -qx 1 /sys/kernel/slab/kmalloc-256/failslab || echo "no slab is marked to fail"
			echo $(($1 > 0)) >"$kind/cache-filter"
		fi
		echo Y >"$kind/task-filter"
		echo 0 >"$kind/verbose"
		echo -1 >"$kind/times"
		echo "$1" >"$kind/probability"
	done
}

COUNTERS=cpu-clock,page-faults PROBES=page-faults parts=(top_rate hotplug unload)
user_turns=(live_heap heap) turn=0
! has cycles || COUNTERS+=,cycles
if has kprobe:vfs_read; then
	PROBES=kprobe:vfs_read,kretprobe:mmap_region,kprobe:perf_event_mmap,tracepoint:sched:sched_wakeup
	parts+=(probes kernel_sources)
	OPEN=do_sys_openat2
	has kprobe:$OPEN || OPEN=do_sys_open
	kernel_turns=(fetches wakers resident_heap stacks)
fi
if has uprobe:own; then
	parts+=(jumps user_sources)
	# Python guards this probe with a semaphore.
	USDT=usdt:$(command -v python3):python:function__entry
	! has "$USDT" || user_turns+=(usdt)
fi

kstrobe record -a -F 99 --rotate 2s --keep 2 --table-memory 1M --no-inline -o lasting.kstrobe 2>lasting.log &
lasting=$!
until compgen -G 'lasting-*.kstrobe' >/dev/null; do sleep 0.2; done
fail_allocations 1
for mode in forks maps depths scribbles; do
	"$W/unruly" $mode &
	storms+=($!)
done
for part in "${parts[@]}"; do
	while $part; echo "$part" >>rounds; [[ ! -e calm ]]; do :; done &
	waited+=($!)
done
echo $lasting >lasting.new
mv lasting.new lasting

wait "${waited[@]}"
fail_allocations 0
sort rounds | uniq -c | xargs echo -n >summary
kill "${storms[@]}" $lasting
wait $lasting
