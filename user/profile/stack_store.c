// SPDX-License-Identifier: GPL-2.0-only
/* Keeps a tree of stacks in a spill, a block of nodes at a time. */
#include "base/log.h"
#include "profile/stack_store.h"

#define INDEX_MEMORY_LIMIT (64UL << 10)

struct kstrobe_stack_block {
	uint64_t number;
	struct kstrobe_stack_node nodes[KSTROBE_STACK_BLOCK_NODES];
};

struct index_entry {
	uint64_t start, end;
};

void kstrobe_stack_store_init(struct kstrobe_stack_store *store, size_t memory_limit)
{
	*store = (struct kstrobe_stack_store) { 0 };
	kstrobe_spill_init(&store->blocks, memory_limit);
	kstrobe_spill_init(&store->index, INDEX_MEMORY_LIMIT);
}

void kstrobe_stack_store_deinit(struct kstrobe_stack_store *store)
{
	kstrobe_spill_deinit(&store->blocks);
	kstrobe_spill_deinit(&store->index);
	free(store->last_block.at);
}

void kstrobe_stack_cache_clear(struct kstrobe_stack_cache *cache)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cache->blocks); i++) {
		free(cache->blocks[i]);
		cache->blocks[i] = NULL;
	}
}

static int encode_last_block(struct kstrobe_stack_store *store)
{
	struct index_entry entry = { .start = kstrobe_spill_size(&store->blocks) };
	uint8_t *to = kstrobe_spill_reserve(&store->blocks, 2UL * KSTROBE_STACK_BLOCK_NODES);
	size_t i;

	if (!to)
		return -ENOMEM;
	for (i = 0; i < KSTROBE_STACK_BLOCK_NODES; i++) {
		to = kstrobe_put_leb(to, store->last_block.at[i].distance);
		to = kstrobe_put_leb(to, store->last_block.at[i].frame);
	}
	kstrobe_spill_commit(&store->blocks, to);
	entry.end = kstrobe_spill_size(&store->blocks);
	if (kstrobe_array_append(&store->index.tail, (const uint8_t *)&entry, sizeof(entry)))
		return -ENOMEM;
	store->last_block.nr = 0;
	return 0;
}

int kstrobe_stack_store_add(struct kstrobe_stack_store *store, uint64_t callers, uint32_t frame)
{
	struct kstrobe_stack_node node = {
		.distance = callers ? store->nr + 1 - callers : 0,
		.frame = frame,
	};

	if (store->last_block.nr == KSTROBE_STACK_BLOCK_NODES && encode_last_block(store))
		return -ENOMEM;
	if (kstrobe_array_push(&store->last_block, node))
		return -ENOMEM;
	store->nr++;
	return 0;
}

int kstrobe_stack_store_flush_if_full(struct kstrobe_stack_store *store)
{
	int error = kstrobe_spill_flush_if_full(&store->blocks);

	if (error)
		return error;
	return kstrobe_spill_flush_if_full(&store->index);
}

static noinline int decode_block(const struct kstrobe_stack_store *store, uint64_t number,
				 struct kstrobe_stack_block **slot)
{
	struct kstrobe_stack_block *block = *slot;
	struct kstrobe_spill_reader reader;
	struct index_entry entry;
	size_t i;
	int error =
		kstrobe_spill_read(&store->index, number * sizeof(entry), &entry, sizeof(entry));

	if (error)
		return error;
	if (!block)
		block = malloc(sizeof(*block));
	if (!block)
		return kstrobe_no_memory();
	kstrobe_spill_reader_init(&reader, &store->blocks, entry.start, entry.end);
	for (i = 0; i < KSTROBE_STACK_BLOCK_NODES; i++) {
		block->nodes[i].distance = kstrobe_spill_reader_get(&reader);
		block->nodes[i].frame = kstrobe_spill_reader_get(&reader);
	}
	block->number = reader.error ? UINT64_MAX : number;
	*slot = block;
	return reader.error;
}

int kstrobe_stack_store_pop(const struct kstrobe_stack_store *store,
			    struct kstrobe_stack_cache *cache, uint64_t *id, uint32_t *frame)
{
	uint64_t number = (*id - 1) / KSTROBE_STACK_BLOCK_NODES;
	const struct kstrobe_stack_node *node = store->last_block.at;

	if (*id <= store->nr - store->last_block.nr) {
		struct kstrobe_stack_block **slot =
			&cache->blocks[number % KSTROBE_STACK_CACHE_BLOCKS];

		if (!*slot || (*slot)->number != number) {
			int error = decode_block(store, number, slot);

			if (error)
				return error;
		}
		node = (*slot)->nodes;
	}
	node += (*id - 1) % KSTROBE_STACK_BLOCK_NODES;
	*frame = node->frame;
	*id = node->distance ? *id - node->distance : 0;
	return 0;
}
