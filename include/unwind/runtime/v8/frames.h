/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lists the JavaScript frames of a walk that has stopped in V8's code.
 *
 * Every tier of V8 keeps a frame pointer, and below that its context and its function. So the list needs
 * nothing of the code. It is made as the sample is taken, since the collector may move a function at any
 * time after. The frame pointer is the anchor, so the walk that proves each caller puts the frames in.
 */
#ifndef KSTROBE_UNWIND_V8_FRAMES_H
#define KSTROBE_UNWIND_V8_FRAMES_H

#include "../../frame_pointer.h"
#include "../fetch.h"
#include "../mix.h"
#include "heap.h"

/* The chain is followed for so many times the frames that can be stored. */
#define KSTROBE_V8_OVERRUN	2

/* Returns the SharedFunctionInfo of the frame at @fp, or zero if it is no frame of JavaScript. */
static inline __u64 kstrobe_v8_frame_function(const struct kstrobe_v8_heap *heap, __u64 fp)
{
	__u64 shared, function;

	if (!(kstrobe_memory_read(heap->memory, fp - KSTROBE_V8_CONTEXT, 8) & KSTROBE_V8_TAG))
		return 0;
	function = kstrobe_memory_read(heap->memory, fp - KSTROBE_V8_FUNCTION, 8);
	shared = function & KSTROBE_V8_TAG ? kstrobe_v8_field(heap, function, heap->layout->function_shared) : 0;
	return kstrobe_v8_type(heap, &shared) == heap->layout->shared_type ? shared : 0;
}

/* A function that gets the address of an earlier one has another name, or another script. */
static inline __u64 kstrobe_v8_stamp(const struct kstrobe_v8_heap *heap, __u64 shared)
{
	__u64 name = kstrobe_v8_name(heap, shared);
	__u64 hash = kstrobe_mix(name, name ? kstrobe_v8_field(heap, name, KSTROBE_V8_STRING_HASH) : 0);

	return kstrobe_mix(hash, kstrobe_v8_source(heap, shared)) >> 32;
}

/*
 * Gives @walk the frames, in @frames, which has an entry for each frame that the walk can still store. The
 * caller has called kstrobe_walk_set_runtimes(). Returns how many frames it has listed.
 */
static inline __u32 kstrobe_v8_list_frames(const struct kstrobe_v8_layout *layout, struct kstrobe_walk *walk,
					   const struct kstrobe_machine *machine,
					   struct kstrobe_anchored_frame *frames)
{
	const struct kstrobe_v8_heap heap = { .memory = &walk->memory, .layout = layout };
	__u32 nr = 0, room = (__u32)(walk->limit - walk->next), steps = KSTROBE_V8_OVERRUN * room;
	__u64 fp, pc = walk->regs.pc, low = walk->regs.reg[machine->sp];

	if (kstrobe_walk_reg(walk, machine, machine->fp, &fp))
		return 0;
	for (; steps && nr < room && fp >= low; steps--) {
		struct kstrobe_code_info info;
		/* A frame that is half built has yet to get its function. */
		bool is_v8 = fp - low >= KSTROBE_V8_FUNCTION && kstrobe_code_locate(walk, pc, &info) == KSTROBE_END_ANONYMOUS;
		__u64 shared = is_v8 ? kstrobe_v8_frame_function(&heap, fp) : 0;

		if (shared) {
			frames[nr++] = (struct kstrobe_anchored_frame) {
				.anchor = fp + KSTROBE_ANCHOR_RECORD,
				.frame = (__u64)KSTROBE_FRAME_JAVASCRIPT << 60 | KSTROBE_FRAME_VALUE(shared),
				.detail = kstrobe_v8_stamp(&heap, shared) << KSTROBE_SCRIPT_POSITION_BITS,
			};
		}
		low = fp + 16;
		pc = (kstrobe_memory_read(heap.memory, fp + 8, 8) & walk->regs.address_mask) - 1;
		fp = kstrobe_memory_read(heap.memory, fp, 8);
	}
	walk->anchored = frames;
	walk->nr_anchored = nr;
	return nr;
}

#endif
