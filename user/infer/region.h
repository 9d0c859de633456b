/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Works out the frame at each instruction of a stretch of code that has no CFI.
 *
 * It follows the flow of control from each function's start. A start that no symbol
 * or call vouches for is only a guess, kept if the code then proves it: by a return
 * with the stack as it was, say. What is not proved gets no frame.
 */
#ifndef KSTROBE_INFER_REGION_H
#define KSTROBE_INFER_REGION_H

#include "base/bitset.h"
#include "base/intern.h"
#include "infer/frame.h"

#define KSTROBE_CELL_START	(1U << 0)	/* a function starts here */
#define KSTROBE_CELL_BARRIER	(1U << 1)	/* no call before this returns to it */
#define KSTROBE_CELL_INSIDE	(1U << 2)	/* not an instruction's first byte */
#define KSTROBE_CELL_PADDING	(1U << 3)
#define KSTROBE_CELL_SWITCH	(1U << 4)
#define KSTROBE_CELL_TAKEN	(1U << 5)	/* something else describes it */
#define KSTROBE_CELL_SETTLED	(1U << 6)	/* its frame is no longer on trial */

/* One for each place at which an instruction could start. */
struct kstrobe_cell {
	uint16_t frame;		/* its number plus one; 0 if not reached */
	uint8_t flags;
};

/* A place to go on from. @call numbers the last call on the way there, plus one. */
struct kstrobe_path {
	uint32_t at, call;
	struct kstrobe_frame frame;
};

/* A call that is taken to return, to @at. */
struct kstrobe_call {
	uint32_t at, before;
	int32_t depth;
};

struct kstrobe_change {
	uint32_t at;
	struct kstrobe_cell old;
};

struct kstrobe_region {
	const struct kstrobe_isa *isa;
	const uint8_t *code;
	uint32_t size;
	struct kstrobe_cell *cells;
	struct kstrobe_bitset landmarks;	/* the cells that start a function, or are a switch */
	struct kstrobe_strings frames;
	DECLARE_ARRAY(uint32_t, starts);		/* vouched for, and yet to be followed */
	uint64_t fuel;				/* bounds the work on hostile code */

	/* For explore.c, which reuses the memory */
	DECLARE_ARRAY(struct kstrobe_path, branches);
	DECLARE_ARRAY(struct kstrobe_path, returns);
	DECLARE_ARRAY(struct kstrobe_call, calls);
	DECLARE_ARRAY(struct kstrobe_change, changes);
};

/* Offsets are from @code, which is aligned and must outlive the region. */
int kstrobe_region_init(struct kstrobe_region *region, const struct kstrobe_isa *isa,
			const uint8_t *code, uint32_t size);
void kstrobe_region_deinit(struct kstrobe_region *region);

/* @size may be zero. */
int kstrobe_region_add_function(struct kstrobe_region *region, uint32_t at, uint64_t size);
void kstrobe_region_exclude(struct kstrobe_region *region, struct kstrobe_extent extent);
/* @entry_point is where the program starts, or negative. */
int kstrobe_region_solve(struct kstrobe_region *region, int64_t entry_point);

static inline struct kstrobe_cell *kstrobe_region_cell(const struct kstrobe_region *region,
						       uint32_t at)
{
	return &region->cells[at >> region->isa->shift];
}

static inline void kstrobe_region_add_landmark(struct kstrobe_region *region, uint32_t at)
{
	kstrobe_bitset_add(&region->landmarks, at >> region->isa->shift);
}

static inline const struct kstrobe_frame *kstrobe_region_frame(const struct kstrobe_region *region,
							       const struct kstrobe_cell *cell)
{
	return (const void *)kstrobe_strings_get(&region->frames, cell->frame - 1);
}

/* Decodes one instruction for its length and its flow. */
struct kstrobe_insn kstrobe_isa_peek(const struct kstrobe_isa *isa, const uint8_t *code,
				     size_t size);
/* How many bytes of @code do nothing but fill space. */
size_t kstrobe_isa_padding(const struct kstrobe_isa *isa, const uint8_t *code, size_t size);

#endif
