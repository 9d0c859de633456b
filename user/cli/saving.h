/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say when "kstrobe record" writes its outputs, and the sink that they set up. */
#ifndef KSTROBE_CLI_SAVING_H
#define KSTROBE_CLI_SAVING_H

#include "cli/outputs.h"
#include "cli/run.h"

/* A zeroed one has no options. */
struct saving {
	struct outputs outputs;
	struct kstrobe_sink_opts opts;
	struct kstrobe_push_opts push;
	DECLARE_ARRAY(const char *, probes);

	struct kstrobe_sink *sink;
	uint64_t next_work;
	int status;
};

struct option_group saving_group(struct saving *saving);

/* These print their own errors, and return 0 or an exit status. */

/* Call this once the options have been read. It adds to those of the recording. */
int saving_check(struct saving *saving, struct record_options *options);
int saving_begin(struct saving *saving, struct run *run);
/* @profile is NULL if the recorder could not give one. */
int saving_end(struct saving *saving, struct run *run, const struct kstrobe_profile *profile);

/* Returns true if the recording should stop. Call it by @saving->next_work. */
bool saving_work(struct saving *saving, struct run *run);
void saving_deinit(struct saving *saving);

#endif
