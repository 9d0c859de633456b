// SPDX-License-Identifier: GPL-2.0-only
/* The table of runtimes. */
#include "runtime/hotspot/hotspot.h"
#include "runtime/jit/jit.h"
#include "runtime/python/python.h"
#include "runtime/v8/v8.h"

const struct kstrobe_runtime *const kstrobe_runtimes[KSTROBE_NR_RUNTIMES] = {
	&kstrobe_hotspot_runtime,
	&kstrobe_jit_runtime,
	&kstrobe_python_runtime,
	&kstrobe_v8_runtime,
};

uint16_t kstrobe_runtime_sample_flags(void)
{
	uint16_t flags = 0;
	size_t i;

	for (i = 0; i < KSTROBE_NR_RUNTIMES; i++)
		flags |= kstrobe_runtimes[i]->sample_flag;
	return flags;
}

const struct kstrobe_launcher *kstrobe_runtime_launcher(const char *path)
{
	size_t i;

	for (i = 0; i < KSTROBE_NR_RUNTIMES; i++) {
		const struct kstrobe_launcher *launcher = kstrobe_runtimes[i]->launcher;

		if (launcher && launcher->library && !strcmp(kstrobe_basename(path), launcher->library))
			return launcher;
	}
	return NULL;
}

const struct kstrobe_runtime_ending *kstrobe_runtime_ending(unsigned int end)
{
	size_t i, j;

	for (i = 0; i < KSTROBE_NR_RUNTIMES; i++) {
		for (j = 0; j < kstrobe_runtimes[i]->nr_endings; j++) {
			if (kstrobe_runtimes[i]->endings[j].end == end)
				return &kstrobe_runtimes[i]->endings[j];
		}
	}
	return NULL;
}
