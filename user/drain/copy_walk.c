// SPDX-License-Identifier: GPL-2.0-only
/* Runs the unwinder on the copy of a stack that a deferred sample carries. */
#include <stdlib.h>

#include "base/log.h"
#include "device/records.h"
#include "drain/copy_walk.h"
#include "unwind/generated.h"
#include "unwind/hijack.h"

struct copy_walk {
	struct kstrobe_walk walk;
	const struct kstrobe_copy_walker *walker;
	const struct kstrobe_sample *sample;
	const struct kstrobe_deferred *deferred;
	bool left_copy, has_jit;
};

static __always_inline bool kstrobe_stack_open(struct kstrobe_walk *walk)
{
	return true;
}

static __always_inline void kstrobe_stack_close(struct kstrobe_walk *walk)
{
}

static inline bool kstrobe_stack_retry(struct kstrobe_walk *walk, __u64 address, __u64 *value)
{
	return false;
}

static bool was_read(const struct kstrobe_deferred *deferred, uint64_t address)
{
	uint64_t block = address / KSTROBE_STACK_BLOCK -
		deferred->stack_start / KSTROBE_STACK_BLOCK;

	return block < 64 && deferred->stack_valid >> block & 1;
}

static __always_inline bool kstrobe_stack_read(struct kstrobe_walk *walk, __u64 address,
					       __u64 *value)
{
	struct copy_walk *copy = container_of(walk, struct copy_walk, walk);
	const struct kstrobe_deferred *deferred = copy->deferred;
	uint64_t offset = address - deferred->stack_start;

	copy->left_copy = offset >= deferred->stack_size ||
			  deferred->stack_size - offset < sizeof(*value);
	if (copy->left_copy || !was_read(deferred, address) || !was_read(deferred, address + 7))
		return false;
	memcpy(value, kstrobe_record_part(copy->sample, deferred->stack_offset + offset),
	       sizeof(*value));
	return true;
}

static int kstrobe_code_locate(struct kstrobe_walk *walk, __u64 pc, struct kstrobe_place *place)
{
	struct copy_walk *copy = container_of(walk, struct copy_walk, walk);
	const struct kstrobe_deferred *deferred = copy->deferred;
	const struct kstrobe_range *range =
		kstrobe_record_part(copy->sample, deferred->ranges_offset);
	const struct kstrobe_range *end = range + deferred->nr_ranges;

	while (range < end && (pc < range->start || pc >= range->end))
		range++;
	if (range == end)
		return deferred->flags & KSTROBE_DEFERRED_MORE_RANGES ? KSTROBE_END_RANGE_LIMIT :
									KSTROBE_END_BAD_FRAME;
	if (!range->file_id) {
		place->frame = pc;
		return KSTROBE_END_ANONYMOUS;
	}

	place->frame = KSTROBE_FRAME_IN_FILE(range->file_id, pc - range->start + range->offset);
	place->table = copy->walker->find_table(copy->walker->context, range->file_id, copy->sample->pid);
	return place->table ? KSTROBE_WALK_ON : KSTROBE_END_NO_TABLE;
}

void kstrobe_copy_walker_init(struct kstrobe_copy_walker *walker, const struct kstrobe_machine *machine,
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

static int prepare(struct kstrobe_copy_walker *walker)
{
	walker->cache = walker->cache ?: calloc(1, sizeof(*walker->cache));
	walker->frames = walker->frames ?:
		calloc(2UL * walker->max_depth, sizeof(*walker->frames));
	return walker->cache && walker->frames ? 0 : kstrobe_no_memory();
}

static int walk_copy(struct copy_walk *copy, const struct kstrobe_machine *machine)
{
	const struct kstrobe_deferred *deferred = copy->deferred;
	bool has_jit = deferred->flags & KSTROBE_DEFERRED_HAS_JIT;
	struct kstrobe_crossing crossing = { 0 };
	struct kstrobe_hijacks hijacks;
	int end;

	hijacks.next = kstrobe_record_part(copy->sample, deferred->hijacks_offset);
	hijacks.end = hijacks.next + deferred->nr_hijacks;
	kstrobe_walk_tighten(&copy->walk, machine);
	do {
		end = kstrobe_walk_tables(&copy->walk, machine);
	} while (kstrobe_walk_unhijack(&copy->walk, machine, end, &hijacks) ||
		 kstrobe_walk_cross(&copy->walk, machine, end, has_jit, &crossing));

	copy->has_jit = crossing.trusted || end == KSTROBE_END_ANONYMOUS ||
			copy->sample->header.flags & KSTROBE_SAMPLE_JIT;
	if (end == KSTROBE_END_UNREADABLE && copy->left_copy)
		return KSTROBE_END_COPY_LIMIT;
	if (end == KSTROBE_END_NO_TABLE)
		return end;
	return kstrobe_crossing_end(&copy->walk, &crossing, end);
}

int kstrobe_copy_walk(struct kstrobe_copy_walker *walker, const struct kstrobe_sample *sample,
		      struct kstrobe_user_stack *stack)
{
	struct copy_walk copy = {
		.walker = walker,
		.sample = sample,
		.deferred = kstrobe_record_part(sample, sample->deferred_offset),
	};
	/* The walk stores the last frame again. */
	size_t i, kept = sample->nr_user - 1;
	int end;

	if (prepare(walker))
		return -ENOMEM;
	memcpy(walker->frames, kstrobe_sample_frames(sample) + sample->nr_kernel,
	       kept * sizeof(*walker->frames));
	copy.walk = (struct kstrobe_walk) {
		.regs = copy.deferred->regs,
		.next = walker->frames + kept,
		.limit = walker->frames + walker->max_depth - sample->nr_kernel,
		.cache = walker->cache,
		.tag = ++walker->last_tag,
	};
	for (i = 0; i < kept; i++)
		copy.walk.limit += KSTROBE_FRAME_KIND(walker->frames[i]) == KSTROBE_FRAME_DETAIL;

	end = walk_copy(&copy, walker->machine);
	*stack = (struct kstrobe_user_stack) {
		.frames = walker->frames, .nr = copy.walk.next - walker->frames, .end = end,
		.has_jit = copy.has_jit,
	};
	return 0;
}
