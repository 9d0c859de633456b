/* SPDX-License-Identifier: GPL-2.0-only */
/* A function's code: where its instructions start, and which of them can take a probe. */
#ifndef KSTROBE_EVENT_CODE_H
#define KSTROBE_EVENT_CODE_H

#include "base/bytes.h"
#include "unwind/machine.h"

struct kstrobe_code {
	const struct kstrobe_machine *machine;
	struct kstrobe_bytes bytes;
};

/* Returns the length of the instruction at @offset, or 0 if none can be decoded there. */
size_t kstrobe_code_length(const struct kstrobe_code *code, size_t offset);
/* Returns true if an instruction starts at @offset. */
bool kstrobe_code_is_boundary(const struct kstrobe_code *code, size_t offset);
/* Returns the size of the code without the padding that follows the function. */
size_t kstrobe_code_end(const struct kstrobe_code *code);
/* Returns true if the instruction lies between a load-exclusive and its store. */
bool kstrobe_code_is_exclusive(const struct kstrobe_code *code, size_t offset);
/* Returns the four bytes at @offset, which are a whole instruction in A64. */
uint32_t kstrobe_code_word(const struct kstrobe_code *code, size_t offset);

enum kstrobe_expectation {
	KSTROBE_MUST_ARM,
	KSTROBE_MAY_REFUSE,	/* it depends on the kernel's version, or on its tables */
	KSTROBE_MUST_REFUSE,
};

struct kstrobe_prediction {
	enum kstrobe_expectation expectation;
	bool by_table;		/* only an entry in one of the kernel's tables could refuse it */
	char reason[128];	/* why the kernel may or must refuse it */
};

/* Predicts what a sound kernel does with a kprobe on the instruction at @offset. */
struct kstrobe_prediction kstrobe_code_predict(const struct kstrobe_code *code, size_t offset);

#endif
