#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Plays the program by whose name it is called, as far as the manual uses that program.
set -eu

SLICE=/sys/fs/cgroup/system.slice

case ${0##*/} in
sudo)
	exec "$@"
	;;
systemd-run) # --unit NAME PROGRAM
	mkdir -p "$SLICE/$2.service"
	echo $$ >"$SLICE/$2.service/cgroup.procs"
	setsid "$3" &
	;;
systemctl) # stop NAME
	xargs kill <"$SLICE/$2.service/cgroup.procs"
	;;
scp) # -r FILE... HOST:/tmp
	mkdir -p board-files
	cp -r "${@:2:$#-2}" board-files
	;;
ssh) # HOST COMMAND...
	# Each command gets a new boot, on which the copied module takes the place of the rig's.
	prepare='cp -r . /tmp && rmmod kstrobe'
	[[ $2 == insmod* ]] || prepare+=' && insmod /tmp/bundle/kstrobe.ko'
	exec "$KSTROBE_TOP/tools/vm" run -k 6.1-arm64 --one-jdk --share board-files -- sh -c "$prepare && ${*:2}"
	;;
esac
