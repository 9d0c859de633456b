#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# In a guest, records three runs of ./requests for each of $1 trials: two alike, and one in which
# "lookup" has a share that is 10 points larger. Each run has other requests.
set -e

# This is a multiple of the kernel's tick, with which an even clock would fall in step.
RATE=25000

for trial in $(seq "$1"); do
	kstrobe record -F "$RATE" -o "before-$trial.kstrobe" -- ./requests $((3 * trial)) 20
	kstrobe record -F "$RATE" -o "same-$trial.kstrobe" -- ./requests $((3 * trial + 1)) 20
	kstrobe record -F "$RATE" -o "slower-$trial.kstrobe" -- ./requests $((3 * trial + 2)) 30
done
