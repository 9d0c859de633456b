/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Crosses a HotSpot JVM's generated code.
 *
 * A run is the frames from where the walk stands up to the native code that entered Java. A frame
 * that has made a call is exact: run.h follows those. The innermost frame may be half built, so
 * interpreter.h, compiled.h, stubs.h and poll.h each make a few guesses at its caller, and a guess
 * stands only if the whole run above it checks out.
 */
#ifndef KSTROBE_UNWIND_HOTSPOT_H
#define KSTROBE_UNWIND_HOTSPOT_H

#include "interpreter.h"
#include "stubs.h"

static inline void kstrobe_jvm_walk_init(struct kstrobe_jvm_walk *java)
{
	java->walk = NULL;
}

static __always_inline void kstrobe_jvm_read_stubs(struct kstrobe_burst *burst, const struct kstrobe_jvm_layout *layout,
						   struct kstrobe_jvm_walk *java)
{
	__u64 queue = kstrobe_burst_read(burst, layout->interpreter, 8);

	java->interpreter = kstrobe_burst_read(burst, queue + layout->queue_start, 8);
	java->interpreter_size = kstrobe_burst_read(burst, queue + layout->queue_size, 4);
	java->call_stub = kstrobe_burst_read(burst, layout->call_stub, 8) - 1;
}

/*
 * Finds the JVM's code, once in a walk. Returns false for a machine whose frames are not known
 * here.
 */
static inline bool kstrobe_jvm_prepare(struct kstrobe_jvm_walk *java, struct kstrobe_walk *walk,
				       const struct kstrobe_machine *machine,
				       const struct kstrobe_jvm_layout *layout)
{
	struct kstrobe_jvm_view *view = &java->view;

	if (java->walk)
		return true;
	java->abi = kstrobe_jvm_machine_find(machine);
	if (!java->abi)
		return false;
	view->layout = layout;
	view->memory = &walk->memory;
	java->walk = walk;
	java->machine = machine;
	java->method.address = 0;

	kstrobe_jvm_read_heaps(view);
	kstrobe_in_one_burst(view->memory, 4, kstrobe_jvm_read_stubs, layout, java);
	return true;
}

/* Replaces the frame that was stored last, a bare address, with the run that starts there. */
static inline int kstrobe_jvm_cross_run(struct kstrobe_jvm_walk *java)
{
	struct kstrobe_walk *walk = java->walk;
	struct kstrobe_jvm_frame top = {
		.pc = walk->regs.pc, .sp = walk->regs.reg[java->machine->sp],
	};
	bool is_crossed, interrupted = walk->regs.flags & KSTROBE_REGS_INTERRUPTED;
	bool is_interpreted = kstrobe_jvm_in_interpreter(java, top.pc);
	struct kstrobe_jvm_blob blob = { 0 };

	java->first = --walk->next;
	kstrobe_walk_reg(walk, java->machine, java->machine->fp, &top.fp);
	java->guesses = 0;
	if (!is_interpreted)
		kstrobe_jvm_find_blob(java, top.pc, &blob);
	java->innermost = blob.address;
	if (is_interpreted)
		is_crossed = kstrobe_jvm_cross_interpreter(java, &top, interrupted);
	else if (!blob.address || kstrobe_jvm_is_deoptimizing(java, &blob, top.pc, interrupted))
		is_crossed = false;
	else if (!interrupted)
		is_crossed = kstrobe_jvm_cross_caller(java, &blob, &top);
	else if (blob.is_nmethod)
		is_crossed = kstrobe_jvm_cross_nmethod(java, &blob, &top);
	else
		is_crossed = kstrobe_jvm_cross_stub(java, &blob, &top);

	if (walk->next == java->first)
		*walk->next++ = top.pc;
	return is_crossed ? java->end : KSTROBE_END_JAVA_FRAME;
}

/*
 * Carries a walk that has stopped with @end through the JVM's code. @layout is NULL if the process
 * has no JVM. Returns KSTROBE_WALK_DECLINED for any other code, KSTROBE_WALK_ON once the walk
 * stands at native code again, or an enum kstrobe_end.
 */
static inline int kstrobe_jvm_cross(struct kstrobe_jvm_walk *java, struct kstrobe_walk *walk,
				    const struct kstrobe_machine *machine,
				    const struct kstrobe_jvm_layout *layout, int end)
{
	if (!layout || end != KSTROBE_END_ANONYMOUS ||
	    !kstrobe_jvm_prepare(java, walk, machine, layout) ||
	    !kstrobe_jvm_heap(&java->view, walk->regs.pc))
		return KSTROBE_WALK_DECLINED;
	walk->sample_flags |= KSTROBE_SAMPLE_JVM;
	return kstrobe_jvm_cross_run(java);
}

#endif
