/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes the program that the module runs at one probe or tracepoint. */
#ifndef KSTROBE_EVENT_PROGRAM_H
#define KSTROBE_EVENT_PROGRAM_H

#include "event/fields.h"

struct kstrobe_compiled {
	struct kstrobe_program program;
	/* These describe the program's first values. On a return probe, one more value follows: the duration. */
	struct kstrobe_probe_field fields[KSTROBE_MAX_FETCHES];
	size_t nr_fields;
};

/* Either text may be NULL. An error's message has the column, but does not name the event. */
int kstrobe_program_compile(struct kstrobe_compiled *compiled, const struct kstrobe_probe_site *site, const char *fetches,
			    const char *filter);

#endif
