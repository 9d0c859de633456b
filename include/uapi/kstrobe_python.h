/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* The layout of a CPython interpreter, as KSTROBE_IOC_PYTHON_LOAD takes it. */
#ifndef _UAPI_KSTROBE_PYTHON_H
#define _UAPI_KSTROBE_PYTHON_H

#include <linux/types.h>

#include "kstrobe_record.h"

/* A Python frame's position is the index of its instruction plus one, in units of two bytes. */
#define KSTROBE_PYTHON_NO_POSITION	((1U << KSTROBE_SCRIPT_POSITION_BITS) - 1)
#define KSTROBE_PYTHON_POSITION(detail)	((__u32)(detail) & KSTROBE_PYTHON_NO_POSITION)

/* The offsets in a frame, a code object and a string are less than this. */
#define KSTROBE_PYTHON_MAX_OFFSET	2048

/**
 * struct kstrobe_python_layout - where one build of CPython keeps what a walk of its frames needs
 * @interpreters: how far _PyRuntime.interpreters.head lies from the code at @loop, modulo 2^64
 * @loop: the file offset of _PyEval_EvalFrameDefault()
 * @minor: the second number of the version, which is at least 8
 * @interpreter_next: the offset of next in PyInterpreterState
 * @interpreter_threads: of its first thread
 * @thread_next: the offset of next in PyThreadState
 * @thread_id: of its thread_id
 * @thread_frame: of its innermost frame, or in 3.11 and 3.12 of its cframe
 * @frame_previous: the offset of the caller in a frame
 * @frame_code: of its code object
 * @frame_instruction: of its f_lasti, prev_instr or instr_ptr
 * @frame_owner: of its owner, or in 3.11 of is_entry
 * @frame_copy: of its tlbc_index, or zero if threads share their bytecode
 * @code_name: the offset of co_qualname in PyCodeObject, or before 3.11 of co_name
 * @code_source: of its co_filename
 * @code_lines: of its co_linetable or co_lnotab
 * @code_first_line: of its co_firstlineno
 * @code_version: of its co_version, or zero if it has none
 * @code_bytecode: of its co_code_adaptive
 * @code_copies: of its co_tlbc
 * @object_size: the offset of ob_size in PyVarObject, which is also that of a string's length
 * @ascii_size: the size of PyASCIIObject
 * @compact_size: the size of PyCompactUnicodeObject
 * @kind_shift: the position of the field kind in a string's state
 * @reserved: zero
 *
 * Before 3.12, the module may use the usual offsets of the version in place of these.
 */
struct kstrobe_python_layout {
	__u64 interpreters;
	__u32 loop;
	__u16 minor;
	__u16 interpreter_next;
	__u16 interpreter_threads;
	__u16 thread_next;
	__u16 thread_id;
	__u16 thread_frame;
	__u16 frame_previous;
	__u16 frame_code;
	__u16 frame_instruction;
	__u16 frame_owner;
	__u16 frame_copy;
	__u16 code_name;
	__u16 code_source;
	__u16 code_lines;
	__u16 code_first_line;
	__u16 code_version;
	__u16 code_bytecode;
	__u16 code_copies;
	__u16 object_size;
	__u16 ascii_size;
	__u16 compact_size;
	__u8 kind_shift;
	__u8 reserved;
};

#endif /* _UAPI_KSTROBE_PYTHON_H */
