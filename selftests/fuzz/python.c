// SPDX-License-Identifier: GPL-2.0-only
/* CPython's memory, which is also its layout. */
#include "fuzz/fuzz.h"
#include "runtime/descriptions.h"
#include "runtime/python/lines.h"
#include "runtime/python/loop.h"
#include "unwind/runtime/python/describe.h"
#include "unwind/runtime/python/frames.h"

#define MAX_FRAMES	32
#define MAX_LINES	256
#define ROOM		2048
/* The lists of threads take most of these. */
#define MAX_READS	(16 * KSTROBE_PYTHON_MAX_THREADS)

#include "fuzz/memory.h"

static void name(const struct kstrobe_python *python, struct kstrobe_walk *walk,
		 const struct kstrobe_anchored_frame *frame)
{
	struct kstrobe_description *description = malloc(ROOM);
	struct kstrobe_buffer buffer = { 0 };

	assert(KSTROBE_FRAME_KIND(frame->frame) == KSTROBE_FRAME_PYTHON && !KSTROBE_FRAME_KIND(frame->detail));
	if (kstrobe_python_describe(python, walk, frame->frame, KSTROBE_SCRIPT_STAMP(frame->detail), MAX_LINES,
				    description, ROOM)) {
		struct kstrobe_bytes lines = kstrobe_description_text(description, KSTROBE_TEXT_LINES);

		assert(description->size <= ROOM && description->size % sizeof(uint64_t) == 0);
		assert(lines.at + kstrobe_bytes_left(&lines) <= (uint8_t *)description + description->size);
		assert(kstrobe_description_string(description, KSTROBE_TEXT_NAME, &buffer));
		assert(kstrobe_description_string(description, KSTROBE_TEXT_SOURCE, &buffer));
		kstrobe_python_find_line(python->layout->minor, lines, false, description->first_line,
					 KSTROBE_PYTHON_POSITION(frame->detail));
	}
	free(buffer.at);
	free(description);
}

/* The memory's first words stand in for a stack that the module has delivered. */
static void place(const struct kstrobe_python_build *build)
{
	__u64 words[2 * MAX_FRAMES], spare[ARRAY_SIZE(words)];
	size_t left, nr = MIN(ARRAY_SIZE(words), kstrobe_bytes_left(&memory) / sizeof(*words));

	memcpy(words, memory.at, nr * sizeof(*words));
	left = kstrobe_python_spread_frames(build, 0, words, nr, spare);
	assert(left <= nr && kstrobe_python_drop_stubs(words, left) <= left);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kstrobe_anchored_frame frames[MAX_FRAMES + 1];
	struct kstrobe_python_build build;
	struct kstrobe_python python = { .layout = &build.layout };
	__u64 words[2 * MAX_FRAMES];
	struct kstrobe_walk walk = { .regs.address_mask = UINT64_MAX, .next = words, .limit = words + MAX_FRAMES };
	uint32_t i, nr;

	if (size < sizeof(build) + 2 * sizeof(uint64_t))
		return 0;
	memcpy(&build, data, sizeof(build));
	build.layout.minor = 8 + build.layout.minor % 8;
	memory = kstrobe_bytes(data + sizeof(build), size - sizeof(build));
	nr_reads = 0;

	nr = kstrobe_python_list_frames(&python, &walk, &kstrobe_x86_64, frames);
	assert(nr <= MAX_FRAMES && walk.nr_anchored <= nr + 1 && walk.next <= walk.limit);
	for (i = 0; i < nr; i++)
		name(&python, &walk, &frames[i]);
	place(&build);
	return 0;
}
