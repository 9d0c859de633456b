// SPDX-License-Identifier: GPL-2.0-only
/* V8's stack and heap, which are also its layout. */
#include "fuzz/fuzz.h"
#include "runtime/descriptions.h"
#include "runtime/v8/v8.h"
#include "unwind/runtime/v8/describe.h"
#include "unwind/runtime/v8/frames.h"

#define MAX_FRAMES	16
#define BUDGET		4096
/* The characters of a text do not count against the budget. */
#define MAX_READS	(BUDGET + MAX_FRAMES * 2 * KSTROBE_V8_MAX_TEXT)

#include "fuzz/memory.h"

static int kstrobe_code_locate(struct kstrobe_walk *walk, __u64 pc, struct kstrobe_code_info *info)
{
	return pc & 0x100 ? KSTROBE_END_NO_TABLE : KSTROBE_END_ANONYMOUS;
}

static void name(const struct kstrobe_v8_heap *heap, __u64 frame)
{
	struct kstrobe_description *description = malloc(KSTROBE_V8_MAX_SIZE);
	struct kstrobe_buffer buffer = { 0 };

	if (kstrobe_v8_describe(heap, 0, frame, 0, description, KSTROBE_V8_MAX_SIZE)) {
		assert(description->size == sizeof(*description) + KSTROBE_TEXT_ROOM(description->texts[0].size) +
						    KSTROBE_TEXT_ROOM(description->texts[1].size));
		assert(kstrobe_description_string(description, 0, &buffer));
		assert(kstrobe_description_string(description, 1, &buffer));
	}
	free(buffer.at);
	free(description);
}

/* The memory's first words stand in for a stack that the module has delivered. */
static void place(bool has_listing)
{
	size_t nr = MIN(2 * MAX_FRAMES, kstrobe_bytes_left(&memory) / sizeof(__u64));
	__u64 *words = memcpy(malloc(nr * sizeof(*words)), memory.at, nr * sizeof(*words));
	const __u64 *placed = words;

	assert((size_t)kstrobe_v8_runtime.place_frames(NULL, &placed, nr, words, has_listing) <= nr);
	free(words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct kstrobe_machine *machine = &kstrobe_x86_64;
	struct kstrobe_anchored_frame frames[MAX_FRAMES];
	struct kstrobe_v8_layout layout;
	__u64 words[2 * MAX_FRAMES];
	struct kstrobe_walk walk = {
		.regs.address_mask = UINT64_MAX, .next = words, .limit = words + MAX_FRAMES, .memory.budget = BUDGET,
	};
	const struct kstrobe_v8_heap heap = { .memory = &walk.memory, .layout = &layout };
	uint32_t i, nr;

	if (size < sizeof(layout) + 2 * sizeof(uint64_t))
		return 0;
	memcpy(&layout, data, sizeof(layout));
	memory = kstrobe_bytes(data + sizeof(layout), size - sizeof(layout));
	nr_reads = 0;
	walk.regs.known = kstrobe_reg_bit(machine->sp) | kstrobe_reg_bit(machine->fp);
	walk.regs.reg[machine->fp] = layout.builtins;

	nr = kstrobe_v8_list_frames(&layout, &walk, machine, frames);
	assert(nr <= MAX_FRAMES);
	for (i = 0; i < nr; i++) {
		assert(KSTROBE_FRAME_KIND(frames[i].frame) == KSTROBE_FRAME_JAVASCRIPT);
		assert(!KSTROBE_FRAME_KIND(frames[i].detail));
		name(&heap, frames[i].frame);
	}
	/* Few inputs get as far as a frame, and the heap may change before that is described. */
	name(&heap, layout.builtins_size);
	place(size % 2);
	return 0;
}
