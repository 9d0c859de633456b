#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Makes system calls on CPU 1, while CPU 0 keeps asking for each CPU's backtrace by SysRq.

taskset 2 "$W/probed" counted 1000000000 &
taskset -p 1 $$ >/dev/null
for _ in $(seq 60); do
	echo l >/proc/sysrq-trigger
done
kill $!
