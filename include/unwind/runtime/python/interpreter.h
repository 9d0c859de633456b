/* SPDX-License-Identifier: GPL-2.0-only */
/* A CPython interpreter, as one process has it. */
#ifndef KSTROBE_UNWIND_PYTHON_INTERPRETER_H
#define KSTROBE_UNWIND_PYTHON_INTERPRETER_H

#include "../../../uapi/kstrobe_python.h"
#include "../../port.h"

struct kstrobe_python {
	const struct kstrobe_python_layout *layout;
	__u64 loop;		/* the address of the code that the layout names */
	__u32 file_id;
	/* This is zero, or how far from the thread pointer a thread has been seen to keep its state. */
	__s32 thread_slot;
};

/* Checks the offsets at which kstrobe_python_field() reads, a few words further on at most. */
static inline bool kstrobe_python_is_valid(const struct kstrobe_python_layout *layout)
{
	return !layout->reserved &&
	       (layout->frame_previous | layout->frame_code | layout->frame_instruction | layout->frame_owner |
		layout->frame_copy | layout->code_name | layout->code_source | layout->code_lines |
		layout->code_first_line | layout->code_version | layout->object_size) < KSTROBE_PYTHON_MAX_OFFSET;
}

#endif
