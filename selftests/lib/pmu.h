/* SPDX-License-Identifier: GPL-2.0-only */
/* The companion module's PMU, which gives an x86_64 guest hardware events and their NMIs. */
#ifndef KSTROBE_TEST_PMU_H
#define KSTROBE_TEST_PMU_H

#include "lib/scratch.h"
#include "probetest/probetest.h"

/* The event's name for -e, with any of KSTROBE_TEST_PMU_*. */
#define TEST_EVENT(quirks) text_of("r%llx", KSTROBE_TEST_PMU_EVENT | (quirks))

static inline bool load_test_pmu(void)
{
	return !shell("[ -d /sys/bus/event_source/devices/kstrobe_test ] || {"
		      " rmmod kstrobe_probetest; modprobe kstrobe_probetest pmu=1; } 2>/dev/null");
}

#define NEEDS_TEST_PMU() do {				\
	if (!load_test_pmu())				\
		SKIP(return, "no-test-pmu");		\
} while (0)

#endif
