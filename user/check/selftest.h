/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks the kernel's probes on known code: the companion module's, and this program's. */
#ifndef KSTROBE_CHECK_SELFTEST_H
#define KSTROBE_CHECK_SELFTEST_H

#include "check/oracle.h"

struct selftest {
	announce_fn announce;
	bool inject_fault;
	struct findings findings;
	int device, companion;
};

/* Set the first two fields, and zero the rest. The caller frees the findings. */
int selftest_run(struct selftest *test);

/* For its parts. Each adds its findings. */

int selftest_kprobes(struct selftest *test, const struct oracle *oracle);
int selftest_scenarios(struct selftest *test);
int selftest_uprobes(struct selftest *test, const struct oracle *oracle);
int selftest_uretprobe(struct selftest *test);

/* Announces a test, and gives a finding that has passed so far. */
struct finding selftest_begin(const struct selftest *test, const char *group, const char *name);
/* Skips the finding, with the library's reason, unless the kernel has this kind of probe. */
bool selftest_has(struct finding *finding, int device, enum kstrobe_source_kind kind);

#endif
