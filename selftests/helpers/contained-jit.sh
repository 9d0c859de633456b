#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# As PID 1 of new namespaces, runs workloads/jit.c with a /tmp of its own. That may already have a
# perf map, of a kind that is not to be believed.
# usage: contained-jit.sh UID MODE [foreign | link | stale]
set -e

cp "$W/jit" /dev/shm
mount -t tmpfs tmp /tmp
cd /tmp
echo 1000 1000 name >real
case ${3:-} in
foreign) install -o 1 -m 666 real perf-1.map ;;
link) chmod 666 real && ln -s real perf-1.map ;;
stale) touch -d yesterday perf-1.map ;;
esac
exec setpriv --reuid "$1" /dev/shm/jit "$2"
