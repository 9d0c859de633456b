/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lists the instructions of a function, and of the cold parts that it jumps to.
 *
 * A breakpoint in anything but the first byte of an instruction corrupts the program. So the
 * disassembly tells the instructions that are proven from those that merely decode. An instruction
 * is proven if control flows to it from the start of a function, or if the unwind information has a
 * row for it. The cases of a jump table, landing pads, and data are among the rest.
 */
#ifndef KSTROBE_EVENT_DISASSEMBLY_H
#define KSTROBE_EVENT_DISASSEMBLY_H

#include "event/functions.h"
#include "isa/isa.h"

#define KSTROBE_MAX_PARTS 8

struct kstrobe_instruction {
	uint32_t start;			/* a file offset */
	uint8_t length;
	uint8_t reg;			/* the register through which an arm64 return goes */
	enum kstrobe_flow flow;
	enum kstrobe_step step;
	int64_t target;			/* where a direct jump or call leads, or -1 */
	int64_t operand;		/* what it loads or takes the address of, or -1 */
	bool proven;
	bool leaves;			/* it may jump to code that is not listed */
	bool moves_sp;
	bool loads_sp;			/* it sets sp from anything but the frame pointer */
};

/* The function itself, or one of its cold parts. */
struct kstrobe_part {
	struct kstrobe_extent extent;
	uint8_t *code;
	uint8_t *marks;			/* what has been proved of each byte */
};

struct kstrobe_disassembly {
	const struct kstrobe_object *object;
	const struct kstrobe_isa *isa;
	struct kstrobe_part parts[KSTROBE_MAX_PARTS];
	size_t nr_parts;
	struct kstrobe_numbers pending;		/* proven offsets that are yet to be followed */
	DECLARE_ARRAY(struct kstrobe_instruction, instructions);	/* sorted by start */

	/* The flow contradicts itself, leads into data or has no known end, so no proof holds. */
	bool is_inconsistent;
	/* Some of what is not proven is data, or does not decode. */
	bool has_data;
	/* Control may run past the end of a part. */
	bool runs_on;
};

/*
 * Disassembles the function that holds @start, where an instruction is known to start. Fails with
 * -ENOENT if no function is known there. The caller calls the deinit function even after an error.
 */
int kstrobe_disassembly_init(struct kstrobe_disassembly *disassembly,
			     const struct kstrobe_object *object, uint32_t start);
void kstrobe_disassembly_deinit(struct kstrobe_disassembly *disassembly);

/* Returns the instruction at the file offset @start, or NULL. */
const struct kstrobe_instruction *
kstrobe_disassembly_find(const struct kstrobe_disassembly *disassembly, uint32_t start);
/* Returns true if @start also lies inside another instruction, as after a jump over a prefix. */
bool kstrobe_disassembly_overlaps(const struct kstrobe_disassembly *disassembly, uint32_t start);
/* Returns true if @start lies between a load-exclusive and its store. */
bool kstrobe_disassembly_is_exclusive(const struct kstrobe_disassembly *disassembly,
				      uint32_t start);

#endif
