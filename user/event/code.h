/* SPDX-License-Identifier: GPL-2.0-only */
/* A function's code: where its instructions start, and which of them can take a probe. */
#ifndef KSTROBE_EVENT_CODE_H
#define KSTROBE_EVENT_CODE_H

#include "base/bytes.h"

struct kstrobe_code {
	uint16_t machine;
	struct kstrobe_bytes bytes;
};

/* Of the instruction at @offset; 0 if there is none that can be decoded. */
size_t kstrobe_code_length(const struct kstrobe_code *code, size_t offset);
bool kstrobe_code_is_boundary(const struct kstrobe_code *code, size_t offset);
/* Without the padding that follows the function. */
size_t kstrobe_code_end(const struct kstrobe_code *code);
/* Whether an A64 instruction lies between a load-exclusive and its store. */
bool kstrobe_code_is_exclusive(const struct kstrobe_code *code, size_t offset);
/* A64's word. */
uint32_t kstrobe_code_word(const struct kstrobe_code *code, size_t offset);

enum kstrobe_outlook {
	KSTROBE_MUST_ARM,
	KSTROBE_MAY_REFUSE,	/* by its version, or by tables that only it has */
	KSTROBE_MUST_REFUSE,
};

struct kstrobe_forecast {
	enum kstrobe_outlook outlook;
	bool by_table;		/* only an entry in one of the kernel's tables could refuse it */
	char reason[128];	/* for a refusal */
};

/* What a sound kernel does with a kprobe on this instruction. */
struct kstrobe_forecast kstrobe_code_forecast(const struct kstrobe_code *code, size_t offset);

#endif
