/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers the runtimes, and holds what the walk is told of those that one process has. */
#ifndef KSTROBE_UNWIND_RUNTIME_LAYOUTS_H
#define KSTROBE_UNWIND_RUNTIME_LAYOUTS_H

/* The runtimes are asked in this order whether they can cross some code. */
enum kstrobe_unwind_runtime {
	KSTROBE_UNWIND_HOTSPOT,
	KSTROBE_UNWIND_PYTHON,		/* its layout belongs to a file, and is not needed for that */
	KSTROBE_UNWIND_JIT,		/* it tries any generated code, and needs no layout */
	KSTROBE_UNWIND_NR_RUNTIMES,
};

/*
 * A layout says where a runtime keeps its state. Its type is the runtime's own, and it never
 * changes. An entry is NULL until the process is known to have that runtime, and may be set during
 * a walk.
 */
struct kstrobe_runtime_layouts {
	const void *of[KSTROBE_UNWIND_NR_RUNTIMES];
};

#endif
