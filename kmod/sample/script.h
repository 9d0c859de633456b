/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds the frames of a script to a sample, and describes their functions to the reader. */
#ifndef KSTROBE_SAMPLE_SCRIPT_H
#define KSTROBE_SAMPLE_SCRIPT_H

#include "sample/cpu.h"
#include "unwind/runtime/python/interpreter.h"

#define KSTROBE_KNOWN_PROCESS_BITS	5
#define KSTROBE_DESCRIBED_BITS		11

/* The interpreters of the processes whose walks have a tag. A layout is NULL if they lack that one. */
struct kstrobe_interpreters {
	u64 tag;
	struct kstrobe_python python;
	const struct kstrobe_v8_layout *v8;
	u32 v8_file_id;
};

/* A CPU gets this once the session has an interpreter's layout. It is used under the CPU's guard. */
struct kstrobe_scripts {
	/* Hashes of the functions that this CPU has described. A slot holds the last two. */
	u64 described[1 << KSTROBE_DESCRIBED_BITS], described_before[1 << KSTROBE_DESCRIBED_BITS];
	struct kstrobe_interpreters known[1 << KSTROBE_KNOWN_PROCESS_BITS];

	/* These are about the current sample. */
	struct kstrobe_interpreters *own;
	u32 nr_frames;
	struct kstrobe_anchored_frame frames[];
};

static inline size_t kstrobe_scripts_size(u32 max_depth)
{
	return sizeof(struct kstrobe_scripts) + (max_depth + 1) * sizeof(struct kstrobe_anchored_frame);
}

/* Sets scripts->own, and gives the walk, which is ready to begin, any Python frames that the thread has. */
void kstrobe_scripts_list(struct kstrobe_scripts *scripts, struct kstrobe_user_walk *user);
/* Gives a walk that is about to be deferred any JavaScript frames that are still to come. */
void kstrobe_scripts_list_deferred(struct kstrobe_scripts *scripts, struct kstrobe_user_walk *user);
/* Appends to the finished @sample the descriptions that those frames need. */
void kstrobe_scripts_describe(struct kstrobe_scripts *scripts, struct kstrobe_cpu *cpu,
			      struct kstrobe_sample *sample);

#endif
