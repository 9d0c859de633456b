/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the rule at an address in a running program, whose function's start need not be known. */
#ifndef KSTROBE_TABLE_INFER_ONWARD_H
#define KSTROBE_TABLE_INFER_ONWARD_H

#include "isa/isa.h"

/* No instruction is longer. */
#define KSTROBE_FETCH_SIZE 16

struct kstrobe_live_code {
	const struct kstrobe_isa *isa;
	/* Copies the code at @address. Returns how many bytes there were, up to KSTROBE_FETCH_SIZE. */
	size_t (*fetch)(void *context, uint64_t address, uint8_t *to);
	void *context;
	/* Code never runs on into this address, which is the function's end. It is zero if unknown. */
	uint64_t end;
	bool follows_call;	/* it is read from a return address, and not from a thread's pc */
};

struct kstrobe_way_out {
	struct kstrobe_rule rule;	/* is of KSTROBE_RULE_NONE if nothing was found */
	/* It leaves by its frame record. That helps where there is no rule, as when it pops its arguments. */
	bool has_record;
	bool may_be_stub;		/* it soon jumps through a register, and has touched neither sp nor fp */
	bool is_off_stack;		/* it returns to an address that it does not load from memory */
};

/* Follows the code from @address to its nearest returns, and sees what they use. Returns 0 or -ENOMEM. */
int kstrobe_read_onward(const struct kstrobe_live_code *code, uint64_t address,
			struct kstrobe_way_out *result);

/* Returns true if the code at @address has just called, or is about to, so that the link register leads to no caller. */
bool kstrobe_link_is_stale(const struct kstrobe_live_code *code, uint64_t address);

#endif
