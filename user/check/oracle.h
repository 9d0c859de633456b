/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a class of instructions in this process, and asks the CPU how often each one runs. */
#ifndef KSTROBE_CHECK_ORACLE_H
#define KSTROBE_CHECK_ORACLE_H

#include "check/finding.h"
#include "probetest/probetest.h"

#define MAX_CLASS_SIZE 512

struct class_states {
	struct kstrobe_class_state at[KSTROBE_CLASS_INPUTS];
};

struct oracle {
	const struct kstrobe_class *class;
	size_t size;
	uint32_t runs[MAX_CLASS_SIZE];	/* how often the instruction at each offset runs in all */
};

/* Counts the runs of each instruction, by single-stepping the class in a child process. */
int oracle_init(struct oracle *oracle, const struct kstrobe_class *class);

struct class_states class_inputs(void);
struct class_states class_run_here(const struct kstrobe_class *class);

/* These mark the finding as wrong at the first difference. */
void expect_states(struct finding *finding, const struct class_states *probed,
		   const struct class_states *unprobed);
void expect_runs(struct finding *finding, const struct oracle *oracle, size_t offset,
		 uint64_t hits);

#endif
