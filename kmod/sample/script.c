// SPDX-License-Identifier: GPL-2.0-only
/* Adds the frames of a script to a sample, and describes their functions to the reader. */
#include <linux/hash.h>
#include <linux/sizes.h>

#include "file/table.h"
#include "sample/locate.h"
#include "sample/reads.h"
#include "sample/script.h"
#include "track/space.h"
#include "unwind/runtime/python/describe.h"
#include "unwind/runtime/python/frames.h"
#include "unwind/runtime/v8/describe.h"
#include "unwind/runtime/v8/frames.h"

/* The reader gets the rest of a longer table from the process. */
#define MAX_LINES SZ_8K
/* A function is described anew every 2^33 ns, since the reader's memory is bounded and a page may have been absent. */
#define REPEAT_SHIFT 33

static void note_interpreter(const struct kstrobe_code_range *code, struct kstrobe_interpreters *known)
{
	const struct kstrobe_interpreter *found = kstrobe_file_interpreter(code->file, KSTROBE_FRAME_JAVASCRIPT);

	if (found && !known->v8) {
		known->v8 = &found->v8;
		known->v8_file_id = code->file->id;
	}
	found = kstrobe_file_interpreter(code->file, KSTROBE_FRAME_PYTHON);
	if (found && !known->python.layout && found->python.loop - code->offset < code->end - code->start) {
		known->python.layout = &found->python;
		known->python.loop = code->start + (found->python.loop - code->offset);
		known->python.file_id = code->file->id;
	}
}

/* A list lingers after its file is unmapped, but then the interpreter's state cannot be read. */
static noinline void find_interpreters(const struct kstrobe_user_walk *user, struct kstrobe_interpreters *known)
{
	const struct kstrobe_code_range *code;
	const struct kstrobe_ranges *ranges;

	*known = (struct kstrobe_interpreters) { .tag = user->walk.tag };
	for (ranges = user->ranges; ranges; ranges = ranges->older) {
		for (code = ranges->code; code < ranges->code + ranges->nr; code++)
			note_interpreter(code, known);
	}
}

void kstrobe_scripts_list(struct kstrobe_scripts *scripts, struct kstrobe_user_walk *user)
{
	struct kstrobe_walk *walk = &user->walk;
	struct kstrobe_interpreters *own = &scripts->known[hash_64(walk->tag, KSTROBE_KNOWN_PROCESS_BITS)];

	if (unlikely(own->tag != walk->tag))
		find_interpreters(user, own);
	scripts->own = own;
	user->has_builtins = own->v8;
	if (own->python.layout)
		scripts->nr_frames = kstrobe_python_list_frames(&own->python, walk, KSTROBE_MACHINE, scripts->frames);
}

void kstrobe_scripts_list_deferred(struct kstrobe_scripts *scripts, struct kstrobe_user_walk *user)
{
	if (!scripts->nr_frames && !user->walk.nr_anchored)
		scripts->nr_frames = kstrobe_v8_list_frames(scripts->own->v8, &user->walk, KSTROBE_MACHINE, scripts->frames);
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
	const struct kstrobe_v8_heap heap = { .memory = &cpu->user.walk.memory, .layout = scripts->own->v8 };
	u64 stamp = KSTROBE_SCRIPT_STAMP(frame->detail);
	bool fits;

	if (KSTROBE_FRAME_KIND(frame->frame) == KSTROBE_FRAME_JAVASCRIPT)
		fits = kstrobe_v8_describe(&heap, scripts->own->v8_file_id, frame->frame, stamp, description, *room);
	else
		fits = kstrobe_python_describe(&scripts->own->python, &cpu->user.walk, frame->frame, stamp, MAX_LINES,
					       description, *room);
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

static __always_inline u64 hash_function(const struct kstrobe_anchored_frame *frame, u64 seed)
{
	return (frame->frame ^ (frame->detail & ~(BIT_ULL(KSTROBE_SCRIPT_POSITION_BITS) - 1))) * seed;
}

static __always_inline u32 slot_of(u64 hash)
{
	return hash >> (64 - KSTROBE_DESCRIBED_BITS);
}

static __always_inline bool is_described(const struct kstrobe_scripts *scripts, u64 hash)
{
	return likely(scripts->described[slot_of(hash)] == hash) || scripts->described_before[slot_of(hash)] == hash;
}

/* Describes what is new among the frames from @frame on. */
static noinline void describe_rest(struct kstrobe_scripts *scripts, struct kstrobe_cpu *cpu,
				   struct kstrobe_sample *sample, const struct kstrobe_anchored_frame *frame, u64 seed)
{
	u32 room = find_room(cpu, sample);

	cpu->user.walk.memory.budget = KSTROBE_SCRIPT_READS;
	for (; frame < scripts->frames + scripts->nr_frames; frame++) {
		u64 hash = hash_function(frame, seed);

		if (is_described(scripts, hash))
			continue;
		if (!describe(scripts, cpu, sample, frame, &room))
			break;
		scripts->described_before[slot_of(hash)] = scripts->described[slot_of(hash)];
		scripts->described[slot_of(hash)] = hash;
	}
}

void kstrobe_scripts_describe(struct kstrobe_scripts *scripts, struct kstrobe_cpu *cpu,
			      struct kstrobe_sample *sample)
{
	const struct kstrobe_anchored_frame *frame = scripts->frames, *end = frame + scripts->nr_frames;
	u64 seed = kstrobe_mix(cpu->user.space->id, sample->header.time >> REPEAT_SHIFT) * 2 + 1;

	sample->header.flags |= KSTROBE_SAMPLE_SCRIPT;
	for (; frame < end; frame++) {
		if (unlikely(!is_described(scripts, hash_function(frame, seed)))) {
			describe_rest(scripts, cpu, sample, frame, seed);
			return;
		}
	}
}
