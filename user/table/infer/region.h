/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Works out the stack frame at each instruction of a region of code that has no CFI.
 *
 * It follows the flow of control from each function's start. A start that no symbol or call vouches
 * for is only a guess. A guess is kept if the code then proves it, for example by returning with
 * the stack as it was. Code that is not proved gets no frame.
 */
#ifndef KSTROBE_TABLE_INFER_REGION_H
#define KSTROBE_TABLE_INFER_REGION_H

#include "base/bitset.h"
#include "base/intern.h"
#include "base/pairs.h"
#include "isa/isa.h"

#define KSTROBE_STACK_ALIGN	16

#define KSTROBE_CELL_START	(1U << 0)	/* a function starts here */
#define KSTROBE_CELL_BARRIER	(1U << 1)	/* a call just before this does not return to it */
#define KSTROBE_CELL_INSIDE	(1U << 2)	/* this is not an instruction's first byte */
#define KSTROBE_CELL_PADDING	(1U << 3)
#define KSTROBE_CELL_SWITCH	(1U << 4)	/* this instruction jumps through a table */
#define KSTROBE_CELL_EXCLUDED	(1U << 5)	/* this code gets its rule in another way */
#define KSTROBE_CELL_PROVED	(1U << 6)	/* the frame here is no longer a guess */
#define KSTROBE_CELL_LABEL	(1U << 7)	/* unexplained code branches here, so no function starts */
#define KSTROBE_CELL_CALL	(1U << 8)	/* this instruction is a call */
#define KSTROBE_CELL_RESUMED	(1U << 9)	/* it was first reached by returning from the call before it */
#define KSTROBE_CELL_AMBIGUOUS	(1U << 10)	/* a call may return here, but has not been followed */

/* A region has a cell for each offset at which an instruction could start. */
struct kstrobe_cell {
	uint16_t frame;		/* the number of its frame plus one, or 0 if it is not reached */
	uint16_t flags;
};

/* A path of control that has come as far as the offset @at. */
struct kstrobe_path {
	uint32_t at;
	uint32_t call;		/* the number of the last call on the path plus one, or 0 */
	bool is_loop;		/* it has branched back into its own straight run */
	/* These three are about the call that it has just come to. */
	uint16_t popped;		/* the bytes that the callee takes off the stack */
	bool has_pushed_arguments;
	bool is_in_doubt;		/* the callee has been seen not to return */
	struct kstrobe_frame frame;
};

/* A call that is assumed to return, to the offset @at. */
struct kstrobe_call {
	uint32_t at;
	uint32_t previous;	/* the call before it on its path, numbered in the same way */
	int32_t depth;		/* the depth of sp at the call */
};

/* An entry in the log by which a wrong guess is undone. */
struct kstrobe_cell_change {
	uint32_t at;
	struct kstrobe_cell old;
};

struct kstrobe_region {
	const struct kstrobe_isa *isa;
	const uint8_t *code;
	uint32_t size;
	uint32_t offset;			/* of the code in its file, if the caller says */
	struct kstrobe_extents functions;	/* those that are given; one of unknown size is empty */
	struct kstrobe_extents data;		/* nothing is guessed in these */
	bool moves_arguments;			/* a function may push or drop some as it leaves */
	int32_t call_alignment;			/* this code keeps sp aligned to so many bytes at a call */
	struct kstrobe_cell *cells;
	struct kstrobe_bitset starts_and_switches;	/* the indexes of those two kinds of cell */
	struct kstrobe_struct_set frames;
	int last_frame;				/* the number of the one that was last used, if not negative */
	DECLARE_ARRAY(uint32_t, starts);	/* functions that are known, but not explored yet */
	struct kstrobe_pairs doubtful;		/* the callees that may not return */
	struct kstrobe_tally pops;		/* caches the bytes that each callee pops */
	DECLARE_ARRAY(struct kstrobe_path, postponed);	/* what follows the calls of those */
	uint64_t steps_left;			/* bounds the work on hostile code */

	/*
	 * explore.c uses these for one function at a time, and they keep their memory in between.
	 */
	DECLARE_ARRAY(struct kstrobe_path, branches);
	DECLARE_ARRAY(struct kstrobe_path, returns);
	DECLARE_ARRAY(struct kstrobe_call, calls);
	DECLARE_ARRAY(struct kstrobe_cell_change, changes);
};

/*
 * @code must outlive the region, and all offsets count from it. Returns 0 or -ENOMEM. The caller
 * calls kstrobe_region_deinit() in either case.
 */
int kstrobe_region_init(struct kstrobe_region *region, const struct kstrobe_isa *isa,
			const uint8_t *code, uint32_t size);
void kstrobe_region_deinit(struct kstrobe_region *region);

/* Says that a function starts at @at. @size is 0 if the function's size is not known. */
int kstrobe_region_add_function(struct kstrobe_region *region, uint32_t at, uint64_t size);
/* Keeps a part of the code from being explored. */
void kstrobe_region_exclude(struct kstrobe_region *region, struct kstrobe_extent extent);
/* Fills in the cells. @entry_point is the program's, and may lie outside the region. */
int kstrobe_region_solve(struct kstrobe_region *region, int64_t entry_point);

/* Sets a cell's frame, adds flags, and logs the change. Returns 0 or -ENOMEM. */
int kstrobe_region_change_cell(struct kstrobe_region *region, uint32_t at, uint16_t frame, uint16_t flags);
/* These take back the changes in the log, or keep them as proved. */
void kstrobe_region_undo(struct kstrobe_region *region);
void kstrobe_region_commit(struct kstrobe_region *region);

static inline uint32_t kstrobe_region_index(const struct kstrobe_region *region, uint32_t at)
{
	return at >> region->isa->alignment_shift;
}

static inline struct kstrobe_cell *kstrobe_region_cell(const struct kstrobe_region *region,
						       uint32_t at)
{
	return &region->cells[kstrobe_region_index(region, at)];
}

/* Returns the frame of a cell that has been reached. */
static inline const struct kstrobe_frame *kstrobe_region_frame(const struct kstrobe_region *region,
							       const struct kstrobe_cell *cell)
{
	return kstrobe_struct_set_get(&region->frames, cell->frame - 1);
}

#endif
