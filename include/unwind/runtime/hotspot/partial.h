/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells, from the instructions near an interrupted pc, how much of a compiled frame there is. */
#ifndef KSTROBE_UNWIND_HOTSPOT_PARTIAL_H
#define KSTROBE_UNWIND_HOTSPOT_PARTIAL_H

#include "arm64.h"
#include "x86_64.h"

/* The longest that code runs before it has a frame */
#define KSTROBE_JVM_MAX_PROLOGUE	256

struct kstrobe_jvm_blob {
	__u64 address;
	__u32 size;		/* of a whole frame, with its return address; 0 if it has none */
	bool is_nmethod;
};

/* Barriers and type checks push registers round their calls. @pc is the next instruction. */
static inline __u32 kstrobe_jvm_pushed(struct kstrobe_jvm_view *view,
				       const struct kstrobe_machine *machine,
				       const struct kstrobe_jvm_blob *blob, __u64 pc)
{
	if (!blob->is_nmethod || !blob->size)
		return 0;
	return machine->link == KSTROBE_NO_REG ? kstrobe_x86_pushed(view, pc, blob->size) :
						 kstrobe_a64_pushed(view, pc, blob->size);
}

/* For a blob with a frame. */
static inline struct kstrobe_jvm_partial kstrobe_jvm_partial(struct kstrobe_jvm_view *view,
							     const struct kstrobe_machine *machine,
							     const struct kstrobe_jvm_blob *blob,
							     __u64 pc)
{
	const struct kstrobe_jvm_layout *layout = view->layout;
	struct kstrobe_jvm_partial frame = { blob->size, true };
	__u64 complete = kstrobe_jvm_code_start(view, blob->address) +
		(__s16)kstrobe_jvm_read(view, blob->address + layout->blob_frame_complete, 2);
	bool is_x86 = machine->link == KSTROBE_NO_REG;

	if (pc < complete && complete - pc > KSTROBE_JVM_MAX_PROLOGUE)
		return frame;
	if (pc >= complete && is_x86)
		kstrobe_x86_body(view, pc, &frame);
	else if (pc >= complete)
		kstrobe_a64_body(view, pc, &frame);
	else if (is_x86)
		kstrobe_x86_prologue(view, pc, (__u32)(complete - pc), &frame);
	else
		kstrobe_a64_prologue(view, pc, (__u32)(complete - pc) / 4, &frame);
	if (pc >= complete && frame.depth == blob->size && frame.saved)
		frame.depth += kstrobe_jvm_pushed(view, machine, blob, pc);
	return frame;
}

#endif
