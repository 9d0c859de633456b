/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks the kernel's probes on known code: the companion module's, and this program's. */
#ifndef KSTROBE_CHECK_SELFTEST_H
#define KSTROBE_CHECK_SELFTEST_H

#include "check/oracle.h"

struct selftest {
	announce_fn announce;
	bool inject_fault;
	struct findings findings;
	int device;
	int companion;		/* the companion module's device, or negative if it is not open */
};

void selftest_init(struct selftest *test, announce_fn announce, bool inject_fault);
void selftest_deinit(struct selftest *test);

/* Runs every test, and leaves the results in @test->findings. */
int selftest_run(struct selftest *test);

/* The rest is for the self-test's own files. Each of these five runs some tests. */

int selftest_kprobes(struct selftest *test, const struct oracle *oracle);
int selftest_scenarios(struct selftest *test);
int selftest_uprobes(struct selftest *test, const struct oracle *oracle);
int selftest_uretprobe(struct selftest *test);
int selftest_32_bit(struct selftest *test);

/* Announces a test, and returns a finding that has passed so far. */
struct finding selftest_begin(const struct selftest *test, const char *group, const char *name);
/* Returns true if the kernel has this kind of probe. Otherwise it marks the finding as skipped. */
bool selftest_has(struct finding *finding, int device, enum kstrobe_source_kind kind);

#endif
