/* SPDX-License-Identifier: GPL-2.0-only */
/* Where and when a profile was recorded, and what it lacks. */
#ifndef KSTROBE_PROFILE_ORIGIN_H
#define KSTROBE_PROFILE_ORIGIN_H

#include "base/util.h"

#define KSTROBE_FACT_SIZE 72
#define KSTROBE_DATE_SIZE 40

struct kstrobe_origin {
	/* One instant on three clocks, in nanoseconds. @wall is never zero in a recording. */
	uint64_t wall, monotonic, boot;
	char host[KSTROBE_FACT_SIZE];
	char kernel[KSTROBE_FACT_SIZE];
	char machine[KSTROBE_FACT_SIZE];
	char boot_id[KSTROBE_FACT_SIZE];
};

/* These counts mean what those in struct kstrobe_recorder_stats do. */
struct kstrobe_losses {
	uint64_t ring, nested, budget;
	uint64_t unpaired;
	uint64_t idle;
};

static inline uint64_t kstrobe_losses_total(const struct kstrobe_losses *losses)
{
	return losses->ring + losses->nested + losses->budget;
}

/* Describes this machine at this instant. */
void kstrobe_origin_init(struct kstrobe_origin *origin);

/* Returns "" if the host has no name, or if captures of several hosts were merged. */
static inline const char *kstrobe_origin_host(const struct kstrobe_origin *origin)
{
	return strcmp(origin->host, "(none)") == 0 ? "" : origin->host;
}

/* Returns how many arguments the origin's machine passes in registers. */
static inline uint8_t kstrobe_origin_nr_arguments(const struct kstrobe_origin *origin)
{
	return strcmp(origin->machine, "x86_64") == 0 ? 6 : 8;
}

static inline uint64_t kstrobe_origin_wall(const struct kstrobe_origin *origin, uint64_t monotonic)
{
	return origin->wall + (monotonic - origin->monotonic);
}

/* Formats a time in the local time zone. Without @has_day, it gives only the time of day. */
const char *kstrobe_origin_date(const struct kstrobe_origin *origin, uint64_t monotonic,
				bool has_day, char text[KSTROBE_DATE_SIZE]);

#endif
