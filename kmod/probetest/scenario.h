/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks of kprobes that need handlers of their own. */
#ifndef KSTROBE_PROBETEST_SCENARIO_H
#define KSTROBE_PROBETEST_SCENARIO_H

#include "probetest/probetest.h"

/* Runs a scenario, or fails with -ENOENT past the last. The caller runs only one at a time. */
int kstrobe_scenario_run(struct kstrobe_probetest_scenario *scenario);

#endif
