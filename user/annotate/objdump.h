/* SPDX-License-Identifier: GPL-2.0-only */
/* Has objdump disassemble a function. */
#ifndef KSTROBE_ANNOTATE_OBJDUMP_H
#define KSTROBE_ANNOTATE_OBJDUMP_H

#include "annotate/code_file.h"

struct kstrobe_instruction {
	uint64_t address;
	char *text;
	uint64_t target;		/* The address that the text names, or 0. */
	/* Where " <label>" follows that address in the text. The two are equal if it has no label. */
	size_t label_start, label_end;
};

/* They are in the order of their addresses. A zeroed list is empty. */
struct kstrobe_instructions {
	struct kstrobe_instruction *at;
	size_t nr, room;
};

void kstrobe_instructions_deinit(struct kstrobe_instructions *instructions);

/*
 * Adds the instruction on one line of objdump's output, if that has one which starts after the last
 * and within @range. Returns 1 if the line has any instruction, or else 0 or -ENOMEM.
 */
int kstrobe_instructions_parse(struct kstrobe_instructions *instructions, const struct kstrobe_code_range *range,
			       const char *line);

/* @program is NULL for the usual objdump of the file's machine. Returns 0, or a negative errno with a message. */
int kstrobe_objdump(struct kstrobe_instructions *instructions, const char *program,
		    const struct kstrobe_code_file *file, const struct kstrobe_code_range *range);

#endif
