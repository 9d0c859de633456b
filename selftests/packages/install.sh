#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Installs kstrobe in one way, and uses the command, the module and the library.
set -eux

cd /given
case $1 in
clone)
	tar -c -C installed . | tar -x -C / --keep-directory-symlink
	depmod
	ldconfig
	;;
packages)
	# The rest of the root was only unpacked, so dpkg does not know of it.
	touch /var/lib/dpkg/status
	dpkg --force-depends --install ./*.deb 2>dpkg.log || { cat dpkg.log && exit 1; }
	dkms status | grep "^kstrobe/.*$(uname -r).*: installed"
	;;
esac

[[ ! -d /sys/module/kstrobe ]]
kstrobe record -o xz.kstrobe -- xz -k -c /usr/bin/bash >/dev/null
kstrobe report --format folded xz.kstrobe >xz.folded
grep -q '^xz;.*;__libc_start_main;.*;lzma_code;' xz.folded
modinfo -n kstrobe_probetest

read -ra flags < <(pkg-config --cflags --libs kstrobe)
cc convert.c "${flags[@]}"
./a.out xz.kstrobe | cmp - xz.folded
