#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The rig runs this where an idle guest leaps to its next timer, so that the host delays none.
. "${0%/*}/../lib/recording.sh"

test_the_clock_keeps_running_on_an_idle_cpu() {
	record -C 0 --idle -F 10000 -d 1
	expect_samples -k '' -ge 9800
}

run_tests
