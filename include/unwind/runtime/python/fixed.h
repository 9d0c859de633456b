/* SPDX-License-Identifier: GPL-2.0-only */
/* The layouts of CPython 3.8 to 3.12. They follow from the version, and are the same on both machines. */
#ifndef KSTROBE_UNWIND_PYTHON_FIXED_H
#define KSTROBE_UNWIND_PYTHON_FIXED_H

#include "../../../uapi/kstrobe_python.h"

#define KSTROBE_PYTHON_OLDEST 8

#define KSTROBE_PYTHON_TO_3_10								\
	.interpreters = 32, .interpreter_threads = 8, .thread_next = 8, .thread_id = 176,	\
	.thread_frame = 24, .frame_previous = 24, .frame_code = 32, .code_first_line = 40,	\
	.code_source = 104, .code_name = 112, .code_lines = 120, .object_size = 16,		\
	.ascii_size = 48, .compact_size = 72, .kind_shift = 2
#define KSTROBE_PYTHON_3_11_AND_3_12							\
	.interpreters = 40, .thread_next = 8, .thread_frame = 56, .frame_instruction = 56,	\
	.code_source = 112, .code_name = 128, .code_lines = 136, .object_size = 16, .kind_shift = 2

/* Here, @interpreters is still an offset in _PyRuntime. */
static const struct kstrobe_python_layout kstrobe_python_fixed_layouts[] = {
	{ KSTROBE_PYTHON_TO_3_10, .frame_instruction = 104 },
	{ KSTROBE_PYTHON_TO_3_10, .frame_instruction = 104 },
	{ KSTROBE_PYTHON_TO_3_10, .frame_instruction = 96 },
	{
		KSTROBE_PYTHON_3_11_AND_3_12,
		.interpreter_threads = 16, .thread_id = 152, .frame_previous = 48, .frame_code = 32,
		.frame_owner = 68, .code_first_line = 72, .code_bytecode = 184, .ascii_size = 48, .compact_size = 72,
	}, {
		KSTROBE_PYTHON_3_11_AND_3_12,
		.interpreter_threads = 72, .thread_id = 136, .frame_previous = 8, .frame_code = 0,
		.frame_owner = 70, .code_first_line = 68, .code_version = 92, .code_bytecode = 192, .ascii_size = 40,
		.compact_size = 56,
	},
};

#endif
