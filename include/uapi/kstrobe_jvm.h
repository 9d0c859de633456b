/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* The layout of a HotSpot JVM, as KSTROBE_IOC_JVM_LOAD takes it. */
#ifndef _UAPI_KSTROBE_JVM_H
#define _UAPI_KSTROBE_JVM_H

#include <linux/types.h>

/* blob_code and the deopt handlers are 32-bit offsets from the blob, and not pointers. */
#define KSTROBE_JVM_OFFSETS		(1U << 0)
/* On arm64, an interpreted method gets its caller's sp in x19, and not in x13. */
#define KSTROBE_JVM_SENDER_X19		(1U << 1)
/* A thread's older frames may be on the Java heap. */
#define KSTROBE_JVM_VIRTUAL_THREADS	(1U << 2)
/* As in JDK 8, there is only one code heap, and an interpreted frame has no slot for its class. */
#define KSTROBE_JVM_JDK_8		(1U << 3)

/**
 * struct kstrobe_jvm_continuations - the variables that lead to a virtual thread's frozen frames
 * @barrier: StubRoutines::_cont_returnBarrier
 * @entry_pc: ContinuationEntry::_return_pc
 * @yield: SharedRuntime::_cont_doYield_stub
 * @is_narrow: UseCompressedOops
 * @narrow_base: the base of CompressedOops
 * @narrow_shift: the shift of CompressedOops
 * @tail: jdk_internal_vm_Continuation::_tail_offset
 * @chunk_frames: InstanceStackChunkKlass::_offset_of_stack
 * @chunk_owner: jdk_internal_vm_StackChunk::_cont_offset
 * @chunk_parent: its _parent_offset
 * @chunk_sp: its _sp_offset
 * @chunk_pc: its _pc_offset
 * @chunk_end: its _bottom_offset, or _size_offset if it has none
 * @chunk_arguments: its _argsize_offset, or zero if it has a _bottom_offset
 *
 * Each is the address of a variable, which the JVM sets as it starts. If all are zero, a stack is
 * cut where its frozen frames begin.
 */
struct kstrobe_jvm_continuations {
	__u64 barrier;
	__u64 entry_pc;
	__u64 yield;
	__u64 is_narrow;
	__u64 narrow_base;
	__u64 narrow_shift;
	__u64 tail;
	__u64 chunk_frames;
	__u64 chunk_owner;
	__u64 chunk_parent;
	__u64 chunk_sp;
	__u64 chunk_pc;
	__u64 chunk_end;
	__u64 chunk_arguments;
};

/**
 * struct kstrobe_jvm_layout - where a HotSpot JVM keeps what a walk of its frames needs
 * @heaps: the address of CodeCache::_heaps, or with %KSTROBE_JVM_JDK_8 of CodeCache::_heap
 * @interpreter: the address of AbstractInterpreter::_code
 * @call_stub: the address of StubRoutines::_call_stub_return_address
 * @flags: KSTROBE_JVM_*
 * @block_size: the size of HeapBlock
 * @nmethod_size: the size of nmethod
 * @const_size: the size of ConstMethod
 * @pool_size: the size of ConstantPool
 * @array_length: the offset of GrowableArray::_len
 * @array_data: the offset of GrowableArray::_data
 * @heap_start: the offset of CodeHeap::_memory._low
 * @heap_end: the offset of CodeHeap::_memory._high
 * @heap_map: the offset of CodeHeap::_segmap._low
 * @heap_shift: the offset of CodeHeap::_log2_segment_size
 * @block_used: the offset of HeapBlock::_header._used
 * @queue_start: the offset of StubQueue::_stub_buffer
 * @queue_size: the offset of StubQueue::_buffer_limit
 * @blob_header_size: the offset of CodeBlob::_header_size
 * @blob_frame_size: the offset of CodeBlob::_frame_size
 * @blob_frame_complete: the offset of CodeBlob::_frame_complete_offset
 * @blob_code: the offset of CodeBlob::_code_begin or _code_offset
 * @nmethod_id: the offset of nmethod::_compile_id
 * @nmethod_stubs: the offset of nmethod::_stub_offset
 * @nmethod_deopt: the offset of nmethod::_deopt_handler_begin or _offset
 * @nmethod_deopt_handle: the offset of nmethod::_deopt_mh_handler_begin or _offset
 * @nmethod_original_pc: the offset of nmethod::_orig_pc_offset
 * @method_const: the offset of Method::_constMethod
 * @const_pool: the offset of ConstMethod::_constants
 * @const_name: the offset of ConstMethod::_name_index
 * @const_code_size: the offset of ConstMethod::_code_size
 * @pool_class: the offset of ConstantPool::_pool_holder
 * @class_name: the offset of Klass::_name
 * @class_pool: the offset of InstanceKlass::_constants
 * @symbol_hash: the offset of the 16 random bits of a Symbol
 * @continuations: for virtual threads
 *
 * None of this changes while the JVM runs. All but @flags and @continuations come from the tables
 * that libjvm.so exports, under the names given.
 */
struct kstrobe_jvm_layout {
	__u64 heaps;
	__u64 interpreter;
	__u64 call_stub;
	__u32 flags;
	__u16 block_size;
	__u16 nmethod_size;
	__u16 const_size;
	__u16 pool_size;
	__u16 array_length;
	__u16 array_data;
	__u16 heap_start;
	__u16 heap_end;
	__u16 heap_map;
	__u16 heap_shift;
	__u16 block_used;
	__u16 queue_start;
	__u16 queue_size;
	__u16 blob_header_size;
	__u16 blob_frame_size;
	__u16 blob_frame_complete;
	__u16 blob_code;
	__u16 nmethod_id;
	__u16 nmethod_stubs;
	__u16 nmethod_deopt;
	__u16 nmethod_deopt_handle;
	__u16 nmethod_original_pc;
	__u16 method_const;
	__u16 const_pool;
	__u16 const_name;
	__u16 const_code_size;
	__u16 pool_class;
	__u16 class_name;
	__u16 class_pool;
	__u16 symbol_hash;
	struct kstrobe_jvm_continuations continuations;
};

#endif /* _UAPI_KSTROBE_JVM_H */
