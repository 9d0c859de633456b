/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lists the instructions of a function, and of the cold parts that it jumps to.
 *
 * A breakpoint in anything but the first byte of an instruction corrupts the program. So the
 * listing tells the instructions that are proven from those that merely decode. An instruction is
 * proven if control flows to it from the start of a function, or if the unwind information has a
 * row for it. The cases of a jump table, landing pads, and data are among the rest.
 */
#ifndef KSTROBE_EVENT_LISTING_H
#define KSTROBE_EVENT_LISTING_H

#include "event/program.h"
#include "infer/frame.h"
#include "probe/step.h"

#define KSTROBE_MAX_PARTS 8

struct kstrobe_instruction {
	uint32_t start;			/* a file offset */
	uint8_t length;
	uint8_t reg;			/* through which an arm64 return goes */
	enum kstrobe_flow flow;
	enum kstrobe_step step;
	int64_t target;			/* of a direct jump or call, or -1 */
	int64_t operand;		/* the place that it loads or takes the address of, or -1 */
	bool proven;
	bool leaves;			/* it may jump to code that is not listed */
	bool moves_sp;
	bool loads_sp;			/* from anything but the frame pointer */
};

struct kstrobe_part {
	struct kstrobe_extent extent;
	uint8_t *code;
	uint8_t *marks;			/* one for each byte */
};

struct kstrobe_listing {
	const struct kstrobe_program *program;
	const struct kstrobe_isa *isa;
	struct kstrobe_part parts[KSTROBE_MAX_PARTS];
	size_t nr_parts;
	struct kstrobe_numbers pending;
	DECLARE_ARRAY(struct kstrobe_instruction, instructions);	/* by their start */

	/* The flow contradicts itself, leads into data or has no known end, so no proof holds. */
	bool tangled;
	/* Some of what is not proven is data, or does not decode. */
	bool has_data;
	/* Control may run past the end of a part. */
	bool runs_on;
};

/*
 * An instruction starts at @start. Fails with -ENOENT if no function is known to be there.
 * Call kstrobe_listing_deinit() even after an error.
 */
int kstrobe_listing_init(struct kstrobe_listing *listing, const struct kstrobe_program *program,
			 uint32_t start);
void kstrobe_listing_deinit(struct kstrobe_listing *listing);

/* The instruction that starts there, or NULL. */
const struct kstrobe_instruction *kstrobe_listing_find(const struct kstrobe_listing *listing,
						       uint32_t start);
/* Whether it is also a byte of another instruction, as it is after a jump over a prefix. */
bool kstrobe_listing_overlaps(const struct kstrobe_listing *listing, uint32_t start);
/* Whether it lies between a load-exclusive and its store, which a trap would make fail. */
bool kstrobe_listing_is_exclusive(const struct kstrobe_listing *listing, uint32_t start);

#endif
