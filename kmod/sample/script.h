/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds the frames of a script to a sample, and describes their functions to the reader. */
#ifndef KSTROBE_SAMPLE_SCRIPT_H
#define KSTROBE_SAMPLE_SCRIPT_H

#include "sample/cpu.h"
#include "unwind/runtime/python/interpreter.h"

#define KSTROBE_KNOWN_PROCESS_BITS	5
#define KSTROBE_DESCRIBED_BITS		12

/* A CPU gets this once the session has an interpreter's layout. It is used under the CPU's guard. */
struct kstrobe_scripts {
	/* The interpreter of the processes whose walks have a tag. Its layout is NULL if they have none. */
	struct {
		u64 tag;
		struct kstrobe_python python;
	} known[1 << KSTROBE_KNOWN_PROCESS_BITS];
	/* Hashes of the functions that this CPU has described. Each pair of entries is a set. */
	u32 described[1 << KSTROBE_DESCRIBED_BITS];

	/* These are about the current sample. */
	struct kstrobe_python *python;
	u32 nr_frames;
	struct kstrobe_anchored_frame frames[];
};

static inline size_t kstrobe_scripts_size(u32 max_depth)
{
	return sizeof(struct kstrobe_scripts) + (max_depth + 1) * sizeof(struct kstrobe_anchored_frame);
}

/* Gives the walk, which is ready to begin, the frames of any script that the thread runs. */
void kstrobe_scripts_list(struct kstrobe_scripts *scripts, struct kstrobe_user_walk *user);
/* Appends to the finished @sample the descriptions that those frames need. */
void kstrobe_scripts_describe(struct kstrobe_scripts *scripts, struct kstrobe_cpu *cpu,
			      struct kstrobe_sample *sample);

#endif
