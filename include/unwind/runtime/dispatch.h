/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Connects the walk to the runtimes. A process may have several.
 *
 * A runtime has a folder here, a number in layouts.h, and a case in this file. The calls are
 * direct, since an indirect one costs a retpoline in the kernel. All runtimes read through
 * @walk->memory, and so share one budget. A runtime takes part in a walk in either of two ways:
 *
 *  - It crosses code that has no rules. When the tables stop, each runtime is asked in turn. The
 *    one that knows the code stores its frames, and leaves the walk at the next native frame.
 *  - It adds frames among the native ones, as an interpreter does. It lists them in @walk->anchored
 *    before the walk begins, and anchored.h puts each in its place.
 */
#ifndef KSTROBE_UNWIND_RUNTIME_DISPATCH_H
#define KSTROBE_UNWIND_RUNTIME_DISPATCH_H

#include "fetch.h"
#include "hotspot/hotspot.h"
#include "jit/jit.h"
#include "layouts.h"
#include "python/trampoline.h"

/* A walk's budget has so many reads for each frame that still fits, and some more for guesses. */
#define KSTROBE_READS_PER_FRAME	32
#define KSTROBE_SPARE_READS	4096

/* What the runtimes keep during one walk. */
struct kstrobe_dispatch {
	struct kstrobe_jvm_walk hotspot;
	struct kstrobe_jit_walk jit;
};

/* A file whose walks never have layouts defines this as false, and so is spared the code that needs them. */
#ifndef KSTROBE_WALK_HAS_LAYOUTS
#define KSTROBE_WALK_HAS_LAYOUTS true
#endif

/* Returns NULL if the process is not known to have that runtime. */
static inline const void *kstrobe_walk_layout(const struct kstrobe_walk *walk,
					      enum kstrobe_unwind_runtime runtime)
{
	return walk->layouts ? kstrobe_load_pointer(walk->layouts->of[runtime]) : NULL;
}

/*
 * Tells a walk, which has its space for frames, about the process's runtimes. @layouts may be NULL.
 */
static inline void kstrobe_walk_set_runtimes(struct kstrobe_walk *walk,
					     const struct kstrobe_runtime_layouts *layouts,
					     bool has_anonymous_code)
{
	walk->layouts = layouts;
	walk->has_unknown_jit = has_anonymous_code &&
				!kstrobe_walk_layout(walk, KSTROBE_UNWIND_HOTSPOT);
	walk->memory.budget = KSTROBE_SPARE_READS +
			      KSTROBE_READS_PER_FRAME * (__u32)(walk->limit - walk->next);
	walk->sample_flags = 0;
}

static inline void kstrobe_dispatch_init(struct kstrobe_dispatch *dispatch)
{
	kstrobe_jvm_walk_init(&dispatch->hotspot);
	kstrobe_jit_walk_init(&dispatch->jit);
}

/* Returns KSTROBE_WALK_DECLINED, KSTROBE_WALK_ON or an enum kstrobe_end. */
static __always_inline int kstrobe_dispatch_to(struct kstrobe_dispatch *dispatch,
					       enum kstrobe_unwind_runtime runtime,
					       struct kstrobe_walk *walk,
					       const struct kstrobe_machine *machine, int end)
{
	switch (runtime) {
	case KSTROBE_UNWIND_HOTSPOT:
		if (!KSTROBE_WALK_HAS_LAYOUTS)
			break;
		return kstrobe_jvm_cross(&dispatch->hotspot, walk, machine, kstrobe_walk_layout(walk, runtime), end);
	case KSTROBE_UNWIND_PYTHON:
		return kstrobe_python_cross(walk, machine, end);
	case KSTROBE_UNWIND_JIT:
		return kstrobe_jit_cross(&dispatch->jit, walk, machine, end);
	case KSTROBE_UNWIND_NR_RUNTIMES:
		break;
	}
	return KSTROBE_WALK_DECLINED;
}

/*
 * Offers a walk that has stopped with @end to each runtime. Returns KSTROBE_WALK_ON if one of them
 * has carried it over some code, and otherwise an enum kstrobe_end.
 */
static __always_inline int kstrobe_dispatch_cross(struct kstrobe_dispatch *dispatch,
						  struct kstrobe_walk *walk,
						  const struct kstrobe_machine *machine, int end)
{
	enum kstrobe_unwind_runtime runtime;

	if (end != KSTROBE_END_ANONYMOUS && end != KSTROBE_END_NO_RULE)
		return end;
	/* No runtime's 32-bit code is known, but a perf map may still name the last frame. */
	if (kstrobe_is_32_bit(machine)) {
		if (end == KSTROBE_END_ANONYMOUS)
			walk->sample_flags |= KSTROBE_SAMPLE_JIT;
		return end;
	}
	for (runtime = 0; runtime < KSTROBE_UNWIND_NR_RUNTIMES; runtime++) {
		int result = kstrobe_dispatch_to(dispatch, runtime, walk, machine, end);

		if (result == KSTROBE_WALK_DECLINED)
			continue;
		/* Code that another runtime recognizes shows that the JIT's links were real. */
		if (runtime != KSTROBE_UNWIND_JIT)
			kstrobe_jit_confirm(&dispatch->jit);
		return result;
	}
	return end;
}

/* Lets the runtimes take back what they cannot stand by. Returns how the whole walk has ended. */
static inline int kstrobe_dispatch_end(struct kstrobe_dispatch *dispatch, struct kstrobe_walk *walk,
				       int end)
{
	return kstrobe_jit_end(&dispatch->jit, walk, end);
}

#endif
