#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Loads a kernel module, keeps it busy for up to two seconds, and unloads it.
set -e

modprobe zram
echo 64M >/sys/block/zram0/disksize
timeout 2 dd if=/dev/urandom of=/dev/zram0 oflag=direct bs=64k count=500 || test $? = 124
modprobe -r zram
