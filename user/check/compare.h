/* SPDX-License-Identifier: GPL-2.0-only */
/* Compares what arm64's kprobes did with an instruction with the decoder and the simulator. */
#ifndef KSTROBE_CHECK_COMPARE_H
#define KSTROBE_CHECK_COMPARE_H

#include "check/finding.h"

typedef bool (*read_memory_fn)(void *context, uint64_t address, void *to, size_t size);

/* These mark the finding as wrong if the kernel disagrees with the decoder or the simulator. */
void compare_handling(struct finding *finding, uint32_t opcode);
void compare_effect(struct finding *finding, uint32_t opcode,
		    const struct kstrobe_observation *seen, read_memory_fn read, void *context);

#endif
