/* SPDX-License-Identifier: GPL-2.0-only */
/* A CPython interpreter, as one process has it. */
#ifndef KSTROBE_UNWIND_PYTHON_INTERPRETER_H
#define KSTROBE_UNWIND_PYTHON_INTERPRETER_H

#include "../../../uapi/kstrobe_python.h"

struct kstrobe_python {
	const struct kstrobe_python_layout *layout;
	__u64 loop;		/* the address of the code that the layout names */
	__u32 file_id;
	/* This is zero, or how far from the thread pointer a thread has been seen to keep its state. */
	__s32 thread_slot;
};

#endif
