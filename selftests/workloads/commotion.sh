#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# One round of work for the kernel, while tracepoints, static keys and a CPU go on and off.
set -e

EVENTS=/sys/kernel/tracing/events

# Forks, execs, faults, pipes, files, signals, timers and a refused connection.
work() {
	head -c 100000 /dev/urandom | gzip >commotion.gz
	sync commotion.gz
	rm commotion.gz
	timeout 0.01 sleep 100 || test $? = 124
	cat /proc/self/{maps,stack,status} /proc/{meminfo,stat} >/dev/null
	if (: </dev/tcp/127.0.0.1/9) 2>/dev/null; then return 1; fi
}

# Each tracepoint has a static key and, on x86_64, a static call.
switch() {
	local group

	for group in sched irq timer signal; do
		echo "$1" >$EVENTS/$group/enable
	done
	echo "$1" >/proc/sys/kernel/sched_schedstats
}

work &
switch 1
echo 0 >/sys/devices/system/cpu/cpu1/online
echo 1 >/sys/devices/system/cpu/cpu1/online
switch 0
wait $!
