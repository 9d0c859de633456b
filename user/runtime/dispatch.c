// SPDX-License-Identifier: GPL-2.0-only
/* The table of runtimes. */
#include "runtime/hotspot/hotspot.h"
#include "runtime/perfmap/perfmap.h"

const struct kstrobe_runtime *const kstrobe_runtimes[KSTROBE_NR_RUNTIMES] = {
	&kstrobe_hotspot_runtime,
	&kstrobe_perfmap_runtime,
};

uint16_t kstrobe_runtime_sample_flags(void)
{
	uint16_t flags = 0;
	size_t i;

	for (i = 0; i < KSTROBE_NR_RUNTIMES; i++)
		flags |= kstrobe_runtimes[i]->sample_flag;
	return flags;
}
