/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * Where a HotSpot JVM keeps what a walk of its frames needs. None of it changes while the JVM
 * runs. All but the flags come from the tables that libjvm.so exports, under the names given.
 */
#ifndef _UAPI_KSTROBE_JVM_H
#define _UAPI_KSTROBE_JVM_H

#include <linux/types.h>

/* blob_code and the deopt handlers are 32-bit offsets from the blob, and not pointers. */
#define KSTROBE_JVM_OFFSETS		(1U << 0)
/* On arm64, an interpreted method gets its caller's sp in x19, and not in x13. */
#define KSTROBE_JVM_SENDER_X19		(1U << 1)
/* A thread's older frames may be on the Java heap. */
#define KSTROBE_JVM_VIRTUAL_THREADS	(1U << 2)

struct kstrobe_jvm_layout {
	/* The addresses of static fields */
	__u64 heaps;			/* CodeCache::_heaps */
	__u64 interpreter;		/* AbstractInterpreter::_code */
	__u64 call_stub;		/* StubRoutines::_call_stub_return_address */

	__u32 flags;

	/* The sizes of types */
	__u16 block_size;		/* HeapBlock */
	__u16 nmethod_size;
	__u16 const_size;		/* ConstMethod */
	__u16 pool_size;		/* ConstantPool */

	/* The offsets of fields */
	__u16 array_length;		/* GrowableArray::_len */
	__u16 array_data;		/* GrowableArray::_data */
	__u16 heap_start;		/* CodeHeap::_memory._low */
	__u16 heap_end;			/* CodeHeap::_memory._high */
	__u16 heap_map;			/* CodeHeap::_segmap._low */
	__u16 heap_shift;		/* CodeHeap::_log2_segment_size */
	__u16 block_used;		/* HeapBlock::_header._used */
	__u16 queue_start;		/* StubQueue::_stub_buffer */
	__u16 queue_size;		/* StubQueue::_buffer_limit */
	__u16 blob_header_size;		/* CodeBlob::_header_size */
	__u16 blob_frame_size;		/* CodeBlob::_frame_size */
	__u16 blob_frame_complete;	/* CodeBlob::_frame_complete_offset */
	__u16 blob_code;		/* CodeBlob::_code_begin or _code_offset */
	__u16 nmethod_id;		/* nmethod::_compile_id */
	__u16 nmethod_stubs;		/* nmethod::_stub_offset */
	__u16 nmethod_deopt;		/* nmethod::_deopt_handler_begin or _offset */
	__u16 nmethod_deopt_handle;	/* nmethod::_deopt_mh_handler_begin or _offset */
	__u16 nmethod_original_pc;	/* nmethod::_orig_pc_offset */
	__u16 method_const;		/* Method::_constMethod */
	__u16 const_pool;		/* ConstMethod::_constants */
	__u16 const_name;		/* ConstMethod::_name_index */
	__u16 const_code_size;		/* ConstMethod::_code_size */
	__u16 pool_class;		/* ConstantPool::_pool_holder */
	__u16 class_name;		/* Klass::_name */
	__u16 class_pool;		/* InstanceKlass::_constants */
	__u16 symbol_hash;		/* the 16 random bits of a Symbol */
};

#endif /* _UAPI_KSTROBE_JVM_H */
