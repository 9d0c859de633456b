/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells, from the instructions near an interrupted pc, how much of a compiled frame there is. */
#ifndef KSTROBE_UNWIND_HOTSPOT_PARTIAL_H
#define KSTROBE_UNWIND_HOTSPOT_PARTIAL_H

#include "arm64.h"
#include "x86_64.h"

/* A method has its frame within this many bytes of code. */
#define KSTROBE_JVM_MAX_PROLOGUE	256

struct kstrobe_jvm_blob {
	__u64 address;
	__u32 size;		/* of a whole frame, with its return address; 0 if it has none */
	__u32 compile_id;	/* of an nmethod, and otherwise zero */
	bool is_nmethod;
};

/*
 * Returns the bytes that are pushed beyond a method's frame, as barriers and type checks do round
 * their calls. @pc is the next instruction.
 */
static inline __u32 kstrobe_jvm_pushed(struct kstrobe_jvm_view *view,
				       const struct kstrobe_machine *machine,
				       const struct kstrobe_jvm_blob *blob, __u64 pc)
{
	if (!blob->is_nmethod || !blob->size)
		return 0;
	switch (machine->isa) {
	case KSTROBE_ISA_X86_64:
		return kstrobe_x86_pushed(view, pc, blob->size);
	case KSTROBE_ISA_A64:
		return kstrobe_a64_pushed(view, pc, blob->size);
	default:
		break;
	}
	return 0;
}

/* Returns whether a method may have pushed 16 bytes more than kstrobe_jvm_pushed() finds. */
static inline bool kstrobe_jvm_may_hide_pushes(struct kstrobe_jvm_view *view,
					       const struct kstrobe_machine *machine, __u64 pc)
{
	switch (machine->isa) {
	case KSTROBE_ISA_X86_64:
		return kstrobe_x86_may_hide_pushes(view, pc);
	case KSTROBE_ISA_A64:
		return kstrobe_a64_may_hide_pushes(view, pc);
	default:
		break;
	}
	return false;
}

static inline __u64 kstrobe_jvm_callee(struct kstrobe_jvm_view *view,
				       const struct kstrobe_machine *machine, __u64 address)
{
	switch (machine->isa) {
	case KSTROBE_ISA_X86_64:
		return kstrobe_x86_callee(view, address);
	case KSTROBE_ISA_A64:
		return kstrobe_a64_callee(view, address);
	default:
		break;
	}
	return 0;
}

/* Returns how much of its frame a blob has at @pc. The blob has a frame size. */
static inline struct kstrobe_jvm_partial kstrobe_jvm_partial(struct kstrobe_jvm_view *view,
							     const struct kstrobe_machine *machine,
							     const struct kstrobe_jvm_blob *blob,
							     __u64 pc)
{
	const struct kstrobe_jvm_layout *layout = view->layout;
	struct kstrobe_jvm_partial frame = { .depth = blob->size, .saved = true };
	__u64 complete = kstrobe_jvm_code_start(view, blob->address) +
		(__s16)kstrobe_jvm_read(view, blob->address + layout->blob_frame_complete, 2);
	bool in_prologue = pc < complete;

	if (in_prologue && complete - pc > KSTROBE_JVM_MAX_PROLOGUE)
		return frame;
	switch (machine->isa) {
	case KSTROBE_ISA_X86_64:
		if (in_prologue)
			kstrobe_x86_prologue(view, pc, (__u32)(complete - pc), &frame);
		else
			kstrobe_x86_body(view, pc, &frame);
		break;
	case KSTROBE_ISA_A64:
		if (in_prologue)
			kstrobe_a64_prologue(view, pc, (__u32)(complete - pc) / 4, &frame);
		else
			kstrobe_a64_body(view, pc, &frame);
		break;
	default:
		break;
	}
	if (!in_prologue && frame.depth == blob->size && frame.saved)
		frame.depth += kstrobe_jvm_pushed(view, machine, blob, pc);
	return frame;
}

#endif
