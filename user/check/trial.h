/* SPDX-License-Identifier: GPL-2.0-only */
/* Arms counting probes on kernel code, and judges what the kernel did with each. */
#ifndef KSTROBE_CHECK_TRIAL_H
#define KSTROBE_CHECK_TRIAL_H

#include "check/finding.h"
#include "event/refusal.h"

struct trial_site {
	uint32_t id;		/* 0 unless it is armed */
	uint32_t word;		/* the A64 instruction */
};

struct trial {
	int device;
	announce_fn announce;	/* may be NULL */
	bool observes;		/* each probe gets a post-handler */
	bool has_no_tables;	/* the code has no patched site and no fixup */
	const struct kstrobe_machine *machine;
	uint32_t nr_functions;
	/* These have the code as it was before any probe. */
	DECLARE_ARRAY(struct kstrobe_kernel_function, functions);
	struct findings findings;
	DECLARE_ARRAY(struct trial_site, sites);	/* one for each finding */
};

/* A trial observes only on arm64. On x86, a post-handler keeps a probe from being optimized. */
int trial_init(struct trial *trial, announce_fn announce);
/* This takes the probes away. It may follow a failed init. */
void trial_deinit(struct trial *trial);

struct trial_plan {
	bool at_offset;		/* a kprobe at the match's own offset */
	bool on_return;
	size_t stride;		/* if not 0, a kprobe on every so many instructions */
	/* The function, if it has been read already. Its code then has no padding at its end. */
	const struct kstrobe_kernel_function *known;
	unsigned int namesakes;	/* how many functions of the same name came before it */
};

/* A refusal is a finding. An error is for what keeps the trial from going on. */
int trial_arm(struct trial *trial, const struct kstrobe_match *match,
	      const struct trial_plan *plan);
/* Adds a finding for a name that matched nothing, with the library's last error as the reason. */
int trial_add_unknown(struct trial *trial, const char *name);
/* Reads what each probe saw, once the code has run, and completes the findings. */
int trial_judge(struct trial *trial);

#endif
