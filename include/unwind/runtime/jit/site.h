/* SPDX-License-Identifier: GPL-2.0-only */
/* What a reader has learnt of one address in a process's code, by reading the code there. */
#ifndef KSTROBE_UNWIND_RUNTIME_JIT_SITE_H
#define KSTROBE_UNWIND_RUNTIME_JIT_SITE_H

#include "../../state.h"

/* One comes from the function's start, one from its return, and one from the JIT's unwind data. */
#define KSTROBE_SITE_RULES 3

struct kstrobe_code_site {
	__u64 address;
	/* This tells apart the functions that have had the address. It becomes the frame's detail. */
	__u64 version;
	struct kstrobe_rule rules[KSTROBE_SITE_RULES];	/* each has a CFA, and any may be wrong */
	__u32 nr_rules;
	__s32 depth;		/* if not zero, the first rule rests on fp, and this is its CFA's offset from sp */
	bool is_read;		/* the code was read, and is as it was at the sample */
	bool has_record;	/* the function returns by the record at its frame pointer */
	bool may_be_stub;	/* it may pass on a call with no frame of its own, or else be in a switch */
	bool is_off_stack;	/* it may have its return address in a register, where no search finds it */
	bool has_stale_link;	/* its return address is not in the link register */
	bool follows_call;	/* the site is about a return address, and not about a pc */
};

static inline __u64 kstrobe_site_key(__u64 address, bool follows_call)
{
	return address << 1 | follows_call;
}

#endif
