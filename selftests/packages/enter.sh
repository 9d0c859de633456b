#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# In a guest of tools/test-packages: tries each way to install, on a fresh copy of the shared root.

passed=0 failed=0
modprobe overlay
for way in clone packages; do
	top=/tmp/$way
	mkdir -p "$top"/{upper,work,root}
	if rmmod kstrobe &&
		mount -t overlay -o "lowerdir=/share/root,upperdir=$top/upper,workdir=$top/work" root "$top/root" &&
		cp -r given "$top/root" &&
		mount --rbind /dev "$top/root/dev" &&
		mount --rbind /proc "$top/root/proc" &&
		mount --rbind /sys "$top/root/sys" &&
		chroot "$top/root" /given/install.sh $way; then
		echo "ok: an install from the $way records a profile"
		passed=$((passed + 1))
	else
		echo "not ok: an install from the $way records a profile"
		failed=$((failed + 1))
	fi
done
echo "$passed passed, $failed failed"
((!failed))
