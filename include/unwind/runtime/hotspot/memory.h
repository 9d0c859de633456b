/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds code and methods in a HotSpot JVM's memory. The walk and the recorder share this file.
 *
 * Nothing that it reads is trusted. As runtime/memory.h says, a read that fails gives zero.
 */
#ifndef KSTROBE_UNWIND_HOTSPOT_MEMORY_H
#define KSTROBE_UNWIND_HOTSPOT_MEMORY_H

#include "../../../uapi/kstrobe_jvm.h"
#include "../memory.h"

#define KSTROBE_JVM_MAX_HEAPS		3
#define KSTROBE_JVM_FREE_SEGMENT	0xff
#define KSTROBE_JVM_MAX_HOPS		512

struct kstrobe_jvm_heap {
	__u64 start, size, map;
	__u32 shift;
};

struct kstrobe_jvm_view {
	const struct kstrobe_jvm_layout *layout;
	struct kstrobe_memory *memory;
	struct kstrobe_jvm_heap heap[KSTROBE_JVM_MAX_HEAPS];
};

static inline __u64 kstrobe_jvm_read(struct kstrobe_jvm_view *view, __u64 address, __u32 size)
{
	return kstrobe_memory_read(view->memory, address, size);
}

static inline __u64 kstrobe_jvm_word(struct kstrobe_jvm_view *view, __u64 address)
{
	return kstrobe_jvm_read(view, address, 8);
}

/* Reads the bounds of the code heaps. The heaps grow, so each walk does this afresh. */
static inline void kstrobe_jvm_read_heaps(struct kstrobe_jvm_view *view)
{
	const struct kstrobe_jvm_layout *layout = view->layout;
	__u64 data = layout->heaps;
	__u32 i, count = 1;

	if (!(layout->flags & KSTROBE_JVM_JDK_8)) {
		__u64 array = kstrobe_jvm_word(view, layout->heaps);

		data = kstrobe_jvm_word(view, array + layout->array_data);
		count = kstrobe_jvm_read(view, array + layout->array_length, 4);
	}
	for (i = 0; i < KSTROBE_JVM_MAX_HEAPS; i++) {
		__u64 from = i < count ? kstrobe_jvm_word(view, data + 8 * i) : 0;
		struct kstrobe_jvm_heap *heap = &view->heap[i];

		heap->start = kstrobe_jvm_word(view, from + layout->heap_start);
		heap->size = kstrobe_jvm_word(view, from + layout->heap_end) - heap->start;
		heap->map = kstrobe_jvm_word(view, from + layout->heap_map);
		heap->shift = kstrobe_jvm_read(view, from + layout->heap_shift, 4) % 32;
	}
}

/* This also runs while user access is open, where a subscript would get a call to UBSAN. */
static __always_inline const struct kstrobe_jvm_heap *
kstrobe_jvm_heap(const struct kstrobe_jvm_view *view, __u64 pc)
{
	const struct kstrobe_jvm_heap *heap;

	for (heap = view->heap; heap < view->heap + KSTROBE_JVM_MAX_HEAPS; heap++) {
		if (pc - heap->start < heap->size)
			return heap;
	}
	return NULL;
}

/*
 * Returns the live CodeBlob that holds @pc, or zero. A byte of the segment map says how far to step
 * back.
 */
static inline __u64 kstrobe_jvm_blob(struct kstrobe_jvm_view *view, __u64 pc)
{
	const struct kstrobe_jvm_heap *heap = kstrobe_jvm_heap(view, pc);
	__u64 segment, back, block;
	__u32 hops = 0;

	if (!heap)
		return 0;
	segment = (pc - heap->start) >> heap->shift;
	while ((back = kstrobe_jvm_read(view, heap->map + segment, 1))) {
		if (back == KSTROBE_JVM_FREE_SEGMENT || back > segment ||
		    ++hops > KSTROBE_JVM_MAX_HOPS)
			return 0;
		segment -= back;
	}
	block = heap->start + (segment << heap->shift);
	if (kstrobe_jvm_read(view, block + view->layout->block_used, 1) != 1)
		return 0;
	return block + view->layout->block_size;
}

/* A blob's name would tell too, but that lies in a page that the JVM may never have touched. */
static inline bool kstrobe_jvm_is_nmethod(struct kstrobe_jvm_view *view, __u64 blob)
{
	return kstrobe_jvm_read(view, blob + view->layout->blob_header_size, 2) ==
	       view->layout->nmethod_size;
}

/* Returns an address within a blob, from a field that KSTROBE_JVM_OFFSETS applies to. */
static inline __u64 kstrobe_jvm_blob_address(struct kstrobe_jvm_view *view, __u64 blob, __u32 field)
{
	if (view->layout->flags & KSTROBE_JVM_OFFSETS)
		return blob + kstrobe_jvm_read(view, blob + field, 4);
	return kstrobe_jvm_word(view, blob + field);
}

static inline __u64 kstrobe_jvm_code_start(struct kstrobe_jvm_view *view, __u64 blob)
{
	return kstrobe_jvm_blob_address(view, blob, view->layout->blob_code);
}

struct kstrobe_jvm_method {
	__u64 address;			/* of the Method */
	__u64 constant, pool, holder;	/* its ConstMethod, ConstantPool and class */
	__u64 class_name, name;		/* Symbols; the second may be zero */
	__u32 code_size;
	/*
	 * A stamp tells the method from one that gets its address after an unload. The JVM
	 * does not read names as it runs, so they may be absent from memory: the weak stamp
	 * does without them.
	 */
	__u32 stamp, weak_stamp;
};

static inline __u64 kstrobe_jvm_mix(__u64 sum, __u64 word)
{
	sum = (sum ^ word) * 0x9e3779b97f4a7c15ULL;
	return sum ^ sum >> 32;
}

/* Entries that point at a Symbol may have their lowest bit set. */
static inline __u64 kstrobe_jvm_symbol(struct kstrobe_jvm_view *view, __u64 pool, __u32 index)
{
	return kstrobe_jvm_word(view, pool + view->layout->pool_size + 8ULL * index) & ~1ULL;
}

static inline bool kstrobe_jvm_method(struct kstrobe_jvm_view *view, __u64 address,
				      struct kstrobe_jvm_method *method)
{
	const struct kstrobe_jvm_layout *layout = view->layout;
	__u64 sum, index, class_hash, name_hash;

	method->address = 0;
	method->constant = kstrobe_jvm_word(view, address + layout->method_const);
	method->pool = kstrobe_jvm_word(view, method->constant + layout->const_pool);
	method->holder = kstrobe_jvm_word(view, method->pool + layout->pool_class);
	method->class_name = kstrobe_jvm_word(view, method->holder + layout->class_name);
	if (!method->class_name || address >> 60)
		return false;

	method->address = address;
	method->code_size = kstrobe_jvm_read(view, method->constant + layout->const_code_size, 2);
	index = kstrobe_jvm_read(view, method->constant + layout->const_name, 2);
	method->name = kstrobe_jvm_symbol(view, method->pool, index);
	class_hash = kstrobe_jvm_read(view, method->class_name + layout->symbol_hash, 2);
	name_hash = kstrobe_jvm_read(view, method->name + layout->symbol_hash, 2);

	sum = kstrobe_jvm_mix(method->constant, method->class_name << 16 | index);
	sum = kstrobe_jvm_mix(sum, method->pool << 16 | method->code_size);
	method->weak_stamp = (__u32)sum;
	if (class_hash && name_hash)
		sum = kstrobe_jvm_mix(kstrobe_jvm_mix(sum, method->name),
				      class_hash << 16 | name_hash);
	method->stamp = (__u32)sum;
	return true;
}

#endif
