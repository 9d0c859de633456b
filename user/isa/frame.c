// SPDX-License-Identifier: GPL-2.0-only
/* What can be known of a function's stack frame by reading its instructions. */
#include "isa/frame.h"

#define MAX_DEPTH (1 << 30)

static bool in_slot(int32_t saved)
{
	return saved != KSTROBE_UNKNOWN && saved != KSTROBE_UNSAVED;
}

int32_t kstrobe_frame_deeper(int32_t depth, int64_t more)
{
	if (depth == KSTROBE_UNKNOWN || more > MAX_DEPTH - (int64_t)depth ||
	    more < -MAX_DEPTH - (int64_t)depth)
		return KSTROBE_UNKNOWN;
	return (int32_t)(depth + more);
}

void kstrobe_frame_set_sp(struct kstrobe_frame *frame, int32_t depth)
{
	int which;

	for (which = 0; which < KSTROBE_NR_SAVED && depth != KSTROBE_UNKNOWN; which++) {
		int32_t slot = frame->saved[which];

		if (!in_slot(slot) || slot <= depth ||
		    (frame->sp != KSTROBE_UNKNOWN && slot > frame->sp))
			continue;
		frame->saved[which] = KSTROBE_UNSAVED;
		if (which == KSTROBE_SAVED_FP)
			frame->fp = KSTROBE_UNKNOWN;
	}
	frame->sp = depth;
}

void kstrobe_frame_store(struct kstrobe_frame *frame, enum kstrobe_saved which, int32_t depth)
{
	if (frame->saved[which] == KSTROBE_UNSAVED && depth > 0)
		frame->saved[which] = depth;
}

void kstrobe_frame_clobber(struct kstrobe_frame *frame, enum kstrobe_saved which)
{
	if (frame->saved[which] == KSTROBE_UNSAVED)
		frame->saved[which] = KSTROBE_UNKNOWN;
	if (which == KSTROBE_SAVED_FP)
		frame->fp = KSTROBE_UNKNOWN;
}

bool kstrobe_frame_has_record(const struct kstrobe_frame *frame)
{
	return in_slot(frame->fp) && frame->fp == frame->saved[KSTROBE_SAVED_FP];
}

/* A frame record is more reliable than sp, which a callee that pops its arguments moves unseen. */
struct kstrobe_rule kstrobe_frame_rule(const struct kstrobe_machine *machine,
				       const struct kstrobe_frame *frame)
{
	bool by_sp = frame->sp != KSTROBE_UNKNOWN && !kstrobe_frame_has_record(frame);
	int32_t ra = frame->saved[KSTROBE_SAVED_RA];
	struct kstrobe_rule rule = {
		.kind = KSTROBE_RULE_OFFSET,
		.flags = frame->sp == kstrobe_call_size(machine) ? 0 : KSTROBE_RULE_SAVES_OTHERS,
		.cfa_reg = by_sp ? machine->sp : machine->fp,
		.cfa_offset = by_sp ? frame->sp : frame->fp,
	};
	int which;

	if (frame->flags & KSTROBE_FRAME_ROOT)
		return (struct kstrobe_rule) { .kind = KSTROBE_RULE_ROOT };
	if (rule.cfa_offset == KSTROBE_UNKNOWN || ra == KSTROBE_UNKNOWN ||
	    (ra == KSTROBE_UNSAVED && machine->link == KSTROBE_NO_REG))
		return (struct kstrobe_rule) { .kind = KSTROBE_RULE_NONE };

	for (which = 0; which < KSTROBE_NR_SAVED; which++) {
		if (frame->saved[which] == KSTROBE_UNKNOWN) {
			rule.where[which] = KSTROBE_WHERE_LOST;
		} else if (frame->saved[which] != KSTROBE_UNSAVED) {
			rule.where[which] = KSTROBE_WHERE_CFA;
			rule.offset[which] = -frame->saved[which];
		}
	}
	return rule;
}
