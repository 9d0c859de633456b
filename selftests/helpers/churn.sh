#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Runs 80 new programs from a directory, in four rounds.
set -e

for round in 1 2 3 4; do
	for number in {1..20}; do
		cp "$W/chain" "$1/p$round-$number"
		WORK_MS=20 "$1/p$round-$number"
	done
	# The recorder lets go of a file once that has not been used for three seconds.
	sleep 4
done
