// SPDX-License-Identifier: GPL-2.0-only
/* Runs the unwinder on the copy of a stack that a deferred sample carries. */

/* A copy has none of the memory that a runtime's layout points at. */
#define KSTROBE_WALK_HAS_LAYOUTS false

#include <stdlib.h>

#include "base/log.h"
#include "device/records.h"
#include "drain/copy_walk.h"
#include "unwind/deferred.h"
#include "unwind/runtime/jit/proof.h"

struct copy_walk {
	struct kstrobe_walk walk;
	const struct kstrobe_copy_walker *walker;
	const struct kstrobe_sample *sample;
	const struct kstrobe_deferred *deferred;
};

static const struct copy_walk *copy_of(struct kstrobe_walk *walk)
{
	return container_of(walk, struct copy_walk, walk);
}

static bool is_in_copy(const struct kstrobe_deferred *deferred, uint64_t address, uint32_t size)
{
	uint64_t offset = address - deferred->stack_start;

	return offset < deferred->stack_size && deferred->stack_size - offset >= size;
}

/* The module fills a block that it could not read with zeros. */
static bool was_read(const struct kstrobe_deferred *deferred, uint64_t address)
{
	uint64_t block = address / KSTROBE_STACK_BLOCK - deferred->stack_start / KSTROBE_STACK_BLOCK;

	return block < 64 && deferred->stack_valid >> block & 1;
}

static __always_inline bool kstrobe_stack_open(struct kstrobe_walk *walk)
{
	return true;
}

static __always_inline void kstrobe_stack_close(struct kstrobe_walk *walk)
{
}

static __always_inline bool kstrobe_stack_read(struct kstrobe_walk *walk, __u64 address, __u32 size,
					       __u64 *value)
{
	const struct copy_walk *copy = copy_of(walk);
	const struct kstrobe_deferred *deferred = copy->deferred;
	uint64_t offset = deferred->stack_offset + (address - deferred->stack_start);

	if (!is_in_copy(deferred, address, size) || !was_read(deferred, address) ||
	    !was_read(deferred, address + size - 1))
		return false;
	*value = 0;
	memcpy(value, kstrobe_record_part(copy->sample, offset), size);
	return true;
}

static inline int kstrobe_stack_retry(struct kstrobe_walk *walk, __u64 address, __u32 size,
				      __u64 *value)
{
	if (is_in_copy(copy_of(walk)->deferred, address, size))
		return KSTROBE_END_UNREADABLE;
	return KSTROBE_END_COPY_LIMIT;
}

static int kstrobe_code_locate(struct kstrobe_walk *walk, __u64 pc, struct kstrobe_code_info *info)
{
	const struct copy_walk *copy = copy_of(walk);
	const struct kstrobe_deferred *deferred = copy->deferred;
	const struct kstrobe_range *range = kstrobe_record_part(copy->sample,
								deferred->ranges_offset);
	const struct kstrobe_range *end = range + deferred->nr_ranges;

	while (range < end && (pc < range->start || pc >= range->end))
		range++;
	if (range == end)
		return deferred->flags & KSTROBE_DEFERRED_MORE_RANGES ? KSTROBE_END_RANGE_LIMIT :
									KSTROBE_END_BAD_FRAME;
	if (!range->file_id) {
		info->frame = pc;
		return KSTROBE_END_ANONYMOUS;
	}

	info->frame = KSTROBE_FRAME_IN_FILE(range->file_id, pc - range->start + range->offset);
	info->table = copy->walker->find_table(copy->walker->context, range->file_id,
					       copy->sample->pid);
	return info->table ? KSTROBE_WALK_ON : KSTROBE_END_NO_TABLE;
}

void kstrobe_copy_walker_init(struct kstrobe_copy_walker *walker,
			      const struct kstrobe_machine *machine,
			      uint32_t max_depth, kstrobe_find_table_fn find_table, void *context)
{
	*walker = (struct kstrobe_copy_walker) {
		.machine = machine, .max_depth = max_depth, .find_table = find_table, .context = context,
	};
}

void kstrobe_copy_walker_deinit(struct kstrobe_copy_walker *walker)
{
	free(walker->cache);
	free(walker->frames);
}

/* Many recordings have no deferred sample, so the memory is allocated for the first. */
static int allocate(struct kstrobe_copy_walker *walker)
{
	if (!walker->cache)
		walker->cache = calloc(1, sizeof(*walker->cache));
	if (!walker->frames)
		walker->frames = calloc(2UL * walker->max_depth, sizeof(*walker->frames));
	return walker->cache && walker->frames ? 0 : kstrobe_no_memory();
}

int kstrobe_copy_walk(struct kstrobe_copy_walker *walker, const struct kstrobe_sample *sample,
		      struct kstrobe_user_stack *stack)
{
	struct copy_walk copy = {
		.walker = walker,
		.sample = sample,
		.deferred = kstrobe_record_part(sample, sample->deferred_offset),
	};
	const struct kstrobe_machine *machine = kstrobe_machine_of(walker->machine, sample);
	uint32_t sites_offset = copy.deferred->stack_offset + copy.deferred->stack_size;
	int end, error = allocate(walker);

	if (error)
		return error;
	copy.walk.cache = walker->cache;
	/* Each sample has ranges of its own, so none shares a cached rule with another. */
	copy.walk.tag = ++walker->last_tag;
	kstrobe_walk_resume(&copy.walk, machine, sample, walker->frames, walker->max_depth);
	end = kstrobe_walk_with_proof(&copy.walk, machine, kstrobe_record_part(sample, sites_offset),
				      (sample->header.size - sites_offset) / sizeof(struct kstrobe_code_site));
	/* In a process whose runtime has a layout, the walk guesses its way across any other generated code. */
	if (end == KSTROBE_END_ROOT && !copy.walk.has_unknown_jit &&
	    (sample->header.flags | copy.walk.sample_flags) & KSTROBE_SAMPLE_JIT)
		end = KSTROBE_END_ANONYMOUS;

	*stack = (struct kstrobe_user_stack) {
		.frames = walker->frames,
		.nr = copy.walk.next - walker->frames,
		.end = end,
		.has_jit = (sample->header.flags | copy.walk.sample_flags) & KSTROBE_SAMPLE_JIT,
	};
	return 0;
}
