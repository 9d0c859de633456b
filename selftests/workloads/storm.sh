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
! has cycles || COUNTERS+=,cycles
if has kprobe:vfs_read; then
	PROBES=kprobe:vfs_read,kretprobe:mmap_region,kprobe:perf_event_mmap,tracepoint:sched:sched_wakeup
	parts+=(probes)
fi
! has uprobe:own || parts+=(jumps)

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
