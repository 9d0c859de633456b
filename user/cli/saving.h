/* SPDX-License-Identifier: GPL-2.0-only */
/* When "kstrobe record" writes its outputs: at the end, at each interval, or on a trigger. */
#ifndef KSTROBE_CLI_SAVING_H
#define KSTROBE_CLI_SAVING_H

#include "cli/flight.h"
#include "cli/run.h"
#include "cli/series.h"
#include "cli/spool.h"

/* A zeroed one has no options. */
struct saving {
	struct outputs outputs;
	uint64_t interval;	/* of --rotate */
	uint64_t keep, max_size;
	struct flight flight;

	struct spool spools[2], *spool;
	char first_stamp[SERIES_STAMP_SIZE], stamp[SERIES_STAMP_SIZE];
	bool has_rescued;
	uint64_t next_cut;
	int status;
};

struct option_group saving_group(struct saving *saving);

/* These print their own errors, and return 0 or an exit status. */

/* Once the options have been read. It adds to the recording's. */
int saving_check(struct saving *saving, struct record_options *options);
int saving_begin(struct saving *saving, struct run *run);
/* Returns true if the recording should stop. Call it by @saving->next_cut. */
bool saving_work(struct saving *saving, struct run *run);
/* @profile is NULL if the recorder could not give one. */
int saving_end(struct saving *saving, struct run *run, const struct kstrobe_profile *profile);
void saving_deinit(struct saving *saving);

#endif
