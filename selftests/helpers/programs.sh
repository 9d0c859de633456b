#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Runs several real programs, whose output is the same each time.
# usage: programs.sh OBJECT_FILE
set -e

ld.gold -shared -o linked.so "$1"
cksum linked.so
sqlite3 :memory: 'select hex(zeroblob(3)), 6 * 7'
seq 300 | xz | xz -d | sort -r | cksum
"$W/growing-go-lld"
LD_PRELOAD=$W/libloader.so "$W/leaving" children
