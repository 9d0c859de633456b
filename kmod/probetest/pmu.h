/* SPDX-License-Identifier: GPL-2.0-only */
/* A PMU for x86 guests that have none, whose overflows are real NMIs. */
#ifndef KSTROBE_PROBETEST_PMU_H
#define KSTROBE_PROBETEST_PMU_H

#if defined(CONFIG_X86_64) && defined(CONFIG_SMP)
int kstrobe_test_pmu_register(void);
void kstrobe_test_pmu_unregister(void);
#else
static inline int kstrobe_test_pmu_register(void)
{
	return -EOPNOTSUPP;
}

static inline void kstrobe_test_pmu_unregister(void)
{
}
#endif

#endif
