/* SPDX-License-Identifier: GPL-2.0-only */
/* Carries a walk through a HotSpot JVM's generated code. */
#ifndef KSTROBE_UNWIND_HOTSPOT_H
#define KSTROBE_UNWIND_HOTSPOT_H

#include "interpreter.h"
#include "stubs.h"

/* Reads for a whole walk: so many for each frame that there is room for, and some for guesses. */
#define KSTROBE_JVM_FRAME_FUEL		32
#define KSTROBE_JVM_SPARE_FUEL		4096

/* Before a walk's first kstrobe_jvm_cross(). It needs room for twice its frames. */
static inline void kstrobe_jvm_walk_init(struct kstrobe_jvm_walk *java, struct kstrobe_walk *walk,
					 const struct kstrobe_machine *machine,
					 const struct kstrobe_jvm_layout *layout)
{
	struct kstrobe_jvm_view *view = &java->view;
	__u64 queue;

	view->layout = layout;
	view->fuel = KSTROBE_JVM_SPARE_FUEL +
		     KSTROBE_JVM_FRAME_FUEL * (__u32)(walk->limit - walk->next);
	java->walk = walk;
	java->machine = machine;
	java->abi = kstrobe_jvm_is_x86(java) ? &kstrobe_jvm_x86_64 : &kstrobe_jvm_arm64;
	java->method.address = 0;

	kstrobe_jvm_read_heaps(view);
	queue = kstrobe_jvm_word(view, layout->interpreter);
	java->interpreter = kstrobe_jvm_word(view, queue + layout->queue_start);
	java->interpreter_size = kstrobe_jvm_read(view, queue + layout->queue_size, 4);
	java->call_stub = kstrobe_jvm_word(view, layout->call_stub) - 1;
}

/*
 * For a walk that has ended with KSTROBE_END_ANONYMOUS, in one of the JVM's heaps. Returns
 * KSTROBE_WALK_ON once it stands at native code again, or an enum kstrobe_end.
 */
static inline int kstrobe_jvm_cross(struct kstrobe_jvm_walk *java)
{
	struct kstrobe_walk *walk = java->walk;
	struct kstrobe_jvm_frame top = { walk->regs.pc, walk->regs.reg[java->machine->sp], 0 };
	bool held, interrupted = walk->regs.flags & KSTROBE_REGS_INTERRUPTED;
	struct kstrobe_jvm_blob blob;

	java->first = --walk->next;
	kstrobe_walk_reg(walk, java->machine, java->machine->fp, &top.fp);
	java->guesses = 0;
	if (kstrobe_jvm_in_interpreter(java, top.pc))
		held = kstrobe_jvm_cross_interpreter(java, &top, interrupted);
	else if (!kstrobe_jvm_find_blob(java, top.pc, &blob) ||
		 kstrobe_jvm_is_deoptimizing(java, &blob, top.pc, interrupted))
		held = false;
	else if (!interrupted)
		held = kstrobe_jvm_cross_caller(java, &blob, &top);
	else if (blob.is_nmethod)
		held = kstrobe_jvm_cross_nmethod(java, &blob, &top);
	else
		held = kstrobe_jvm_cross_stub(java, &blob, &top);

	if (walk->next == java->first)
		*walk->next++ = top.pc;
	return held ? java->end : KSTROBE_END_JAVA_FRAME;
}

#endif
