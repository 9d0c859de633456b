// SPDX-License-Identifier: GPL-2.0-only
/* Adds the frames of a script to a sample, and describes their functions to the reader. */
#include <linux/hash.h>
#include <linux/sizes.h>

#include "file/table.h"
#include "sample/reads.h"
#include "sample/script.h"
#include "track/space.h"
#include "unwind/runtime/python/describe.h"
#include "unwind/runtime/python/frames.h"

/* The reader gets the rest of a longer table from the process. */
#define MAX_LINES SZ_8K

/* A list lingers after its file is unmapped, but then the interpreter's state cannot be read. */
static noinline void find_interpreter(const struct kstrobe_ranges *ranges, struct kstrobe_python *python)
{
	const struct kstrobe_code_range *code;

	*python = (struct kstrobe_python) { .layout = NULL };
	for (; ranges; ranges = ranges->older) {
		for (code = ranges->code; code < ranges->code + ranges->nr; code++) {
			const struct kstrobe_python_layout *layout = kstrobe_file_python(code->file);

			if (!layout || layout->loop - code->offset >= code->end - code->start)
				continue;
			python->layout = layout;
			python->loop = code->start + (layout->loop - code->offset);
			python->file_id = code->file->id;
			return;
		}
	}
}

void kstrobe_scripts_list(struct kstrobe_scripts *scripts, struct kstrobe_user_walk *user)
{
	struct kstrobe_walk *walk = &user->walk;
	u32 index = hash_64(walk->tag, KSTROBE_KNOWN_PROCESS_BITS);
	struct kstrobe_python *python = &scripts->known[index].python;

	if (unlikely(scripts->known[index].tag != walk->tag)) {
		scripts->known[index].tag = walk->tag;
		find_interpreter(user->ranges, python);
	}
	if (!python->layout)
		return;
	scripts->python = python;
	scripts->nr_frames = kstrobe_python_list_frames(python, walk, KSTROBE_MACHINE, scripts->frames);
}

/* The record may not take the space that deliver() keeps for reports of losses. */
static u32 find_room(const struct kstrobe_cpu *cpu, const struct kstrobe_sample *sample)
{
	unsigned long space = kstrobe_ring_space(&cpu->ring);
	unsigned long taken = sample->header.size + 2 * sizeof(struct kstrobe_lost);

	return min_t(unsigned long, space - min(space, taken), KSTROBE_MAX_DESCRIPTIONS);
}

/* Returns false if the sample has no room for the description. */
static noinline bool describe(struct kstrobe_scripts *scripts, struct kstrobe_cpu *cpu,
			      struct kstrobe_sample *sample, const struct kstrobe_anchored_frame *frame, u32 *room)
{
	struct kstrobe_description *description = (void *)sample + sample->header.size;
	bool fits = kstrobe_python_describe(scripts->python, &cpu->user.walk, frame->frame,
					    KSTROBE_PYTHON_STAMP(frame->detail), MAX_LINES, description, *room);

	/* The reader has to get what is missing while the process still has it. */
	if (!fits || description->flags & KSTROBE_DESCRIPTION_PARTIAL)
		cpu->user.is_urgent = true;
	if (!fits)
		return false;
	sample->descriptions_offset = sample->descriptions_offset ?: sample->header.size;
	sample->header.size += description->size;
	*room -= description->size;
	return true;
}

void kstrobe_scripts_describe(struct kstrobe_scripts *scripts, struct kstrobe_cpu *cpu,
			      struct kstrobe_sample *sample)
{
	const struct kstrobe_anchored_frame *frame = scripts->frames, *end = frame + scripts->nr_frames;
	u64 seed = cpu->user.space->id * GOLDEN_RATIO_64;
	u32 room = find_room(cpu, sample);

	sample->header.flags |= KSTROBE_SAMPLE_SCRIPT;
	cpu->user.walk.memory.budget = KSTROBE_PYTHON_SLOW_READS;
	for (; frame < end; frame++) {
		u64 hash = kstrobe_python_mix(seed + frame->frame, KSTROBE_PYTHON_STAMP(frame->detail));
		u32 *set = scripts->described + (hash >> (64 - KSTROBE_DESCRIBED_BITS) & ~1U);
		u32 tag = hash >> (32 - KSTROBE_DESCRIBED_BITS);

		if (likely(set[0] == tag || set[1] == tag))
			continue;
		if (!describe(scripts, cpu, sample, frame, &room))
			break;
		set[1] = set[0];
		set[0] = tag;
	}
}
