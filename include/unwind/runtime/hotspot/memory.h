/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds code and methods in a HotSpot JVM's memory. The walk and the recorder share this file.
 *
 * Nothing that it reads is trusted. As runtime/memory.h says, a read that fails gives zero.
 */
#ifndef KSTROBE_UNWIND_HOTSPOT_MEMORY_H
#define KSTROBE_UNWIND_HOTSPOT_MEMORY_H

#include "../../../uapi/kstrobe_jvm.h"
#include "../burst.h"

#define KSTROBE_JVM_MAX_HEAPS		3
#define KSTROBE_JVM_FREE_SEGMENT	0xff
#define KSTROBE_JVM_MAX_HOPS		512
/* The segment map takes a pc to its block in this many reads, unless the heap is fragmented. */
#define KSTROBE_JVM_FAST_HOPS		4

struct kstrobe_jvm_heap {
	__u64 start, size, map;
	__u32 shift;
};

struct kstrobe_jvm_view {
	const struct kstrobe_jvm_layout *layout;
	struct kstrobe_memory *memory;
	struct kstrobe_jvm_heap heap[KSTROBE_JVM_MAX_HEAPS];
};

static __always_inline __u64 kstrobe_jvm_read(struct kstrobe_jvm_view *view, __u64 address, __u32 size)
{
	return kstrobe_memory_read(view->memory, address, size);
}

static __always_inline __u64 kstrobe_jvm_word(struct kstrobe_jvm_view *view, __u64 address)
{
	return kstrobe_jvm_read(view, address, 8);
}

static __always_inline void kstrobe_jvm_list_heaps(struct kstrobe_burst *burst, struct kstrobe_jvm_view *view)
{
	const struct kstrobe_jvm_layout *layout = view->layout;
	__u64 slot = layout->heaps, count = 1;
	struct kstrobe_jvm_heap *heap;

	if (!(layout->flags & KSTROBE_JVM_JDK_8)) {
		__u64 array = kstrobe_burst_read(burst, layout->heaps, 8);

		slot = kstrobe_burst_read(burst, array + layout->array_data, 8);
		count = kstrobe_burst_read(burst, array + layout->array_length, 4);
	}
	for (heap = view->heap; heap < view->heap + KSTROBE_JVM_MAX_HEAPS; heap++, slot += 8) {
		__u64 from;

		heap->start = 0;
		heap->size = 0;
		if (!count)
			continue;
		count--;
		from = kstrobe_burst_read(burst, slot, 8);
		heap->start = kstrobe_burst_read(burst, from + layout->heap_start, 8);
		heap->size = kstrobe_burst_read(burst, from + layout->heap_end, 8) - heap->start;
		heap->map = kstrobe_burst_read(burst, from + layout->heap_map, 8);
		heap->shift = kstrobe_burst_read(burst, from + layout->heap_shift, 4) % 32;
	}
}

/* Reads the bounds of the code heaps. The heaps grow, so each walk does this afresh. */
static inline void kstrobe_jvm_read_heaps(struct kstrobe_jvm_view *view)
{
	kstrobe_in_one_burst(view->memory, 3 + 5 * KSTROBE_JVM_MAX_HEAPS, kstrobe_jvm_list_heaps, view);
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

/* Returns the live CodeBlob that holds @pc, or zero. A byte of the segment map says how far to step back. */
static __always_inline __u64 kstrobe_jvm_follow_map(struct kstrobe_burst *burst, const struct kstrobe_jvm_view *view, __u64 pc)
{
	const struct kstrobe_jvm_heap *heap = kstrobe_jvm_heap(view, pc);
	__u64 segment, back, block;
	__u32 hops = 0;

	if (!heap)
		return 0;
	segment = (pc - heap->start) >> heap->shift;
	while ((back = kstrobe_burst_read(burst, heap->map + segment, 1))) {
		if (back == KSTROBE_JVM_FREE_SEGMENT || back > segment || ++hops > KSTROBE_JVM_MAX_HOPS)
			return 0;
		if (burst->is_open && hops == KSTROBE_JVM_FAST_HOPS) {
			burst->has_failed = true;
			return 0;
		}
		segment -= back;
	}
	block = heap->start + (segment << heap->shift);
	return kstrobe_burst_read(burst, block + view->layout->block_used, 1) == 1 ? block + view->layout->block_size : 0;
}

static inline __u64 kstrobe_jvm_blob(struct kstrobe_jvm_view *view, __u64 pc)
{
	struct kstrobe_burst shut = { .memory = view->memory };

	return kstrobe_jvm_follow_map(&shut, view, pc);
}

/* A blob's name would tell too, but that lies in a page that the JVM may never have touched. */
static __always_inline bool kstrobe_jvm_has_nmethod_size(struct kstrobe_burst *burst, const struct kstrobe_jvm_layout *layout,
							 __u64 blob)
{
	return kstrobe_burst_read(burst, blob + layout->blob_header_size, 2) == layout->nmethod_size;
}

static inline bool kstrobe_jvm_is_nmethod(struct kstrobe_jvm_view *view, __u64 blob)
{
	struct kstrobe_burst shut = { .memory = view->memory };

	return kstrobe_jvm_has_nmethod_size(&shut, view->layout, blob);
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
static __always_inline __u64 kstrobe_jvm_pool_symbol(struct kstrobe_burst *burst, const struct kstrobe_jvm_layout *layout,
						     __u64 pool, __u32 index)
{
	return kstrobe_burst_read(burst, pool + layout->pool_size + 8ULL * index, 8) & ~1ULL;
}

static inline __u64 kstrobe_jvm_symbol(struct kstrobe_jvm_view *view, __u64 pool, __u32 index)
{
	struct kstrobe_burst shut = { .memory = view->memory };

	return kstrobe_jvm_pool_symbol(&shut, view->layout, pool, index);
}

static __always_inline void kstrobe_jvm_read_metadata(struct kstrobe_burst *burst, const struct kstrobe_jvm_layout *layout,
						      __u64 address, struct kstrobe_jvm_method *method, __u32 *index)
{
	method->constant = kstrobe_burst_read(burst, address + layout->method_const, 8);
	method->pool = kstrobe_burst_read(burst, method->constant + layout->const_pool, 8);
	method->holder = kstrobe_burst_read(burst, method->pool + layout->pool_class, 8);
	method->class_name = kstrobe_burst_read(burst, method->holder + layout->class_name, 8);
	if (!method->class_name)
		return;
	method->code_size = kstrobe_burst_read(burst, method->constant + layout->const_code_size, 2);
	*index = kstrobe_burst_read(burst, method->constant + layout->const_name, 2);
	method->name = kstrobe_jvm_pool_symbol(burst, layout, method->pool, *index);
}

static inline bool kstrobe_jvm_method(struct kstrobe_jvm_view *view, __u64 address,
				      struct kstrobe_jvm_method *method)
{
	const struct kstrobe_jvm_layout *layout = view->layout;
	__u64 sum, class_hash, name_hash;
	__u32 index = 0;

	method->address = 0;
	kstrobe_in_one_burst(view->memory, 7, kstrobe_jvm_read_metadata, layout, address, method, &index);
	if (!method->class_name || address >> 60)
		return false;

	method->address = address;
	/* These two are left out of the burst, which a name that is absent would spoil. */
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
