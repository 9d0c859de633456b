/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides when a flight recorder saves its window. */
#ifndef KSTROBE_CLI_FLIGHT_H
#define KSTROBE_CLI_FLIGHT_H

#include "cli/run.h"

/* A zeroed one never asks for a save. */
struct flight {
	uint64_t length;	/* of the window */
	uint64_t percent;
	DECLARE_ARRAY(const char *, probes);

	const char *reason;	/* for a save that is yet to come */
	uint64_t raised, earliest;
	uint64_t last_busy;
	uint64_t alarms;
};

/* After the recorder's own events. Returns 0 or an exit status. */
int flight_begin(struct flight *flight, struct kstrobe_recorder *recorder);
/* Returns why the window is to be saved now, or NULL. */
const char *flight_check(struct flight *flight, struct run *run, uint64_t now);

#endif
