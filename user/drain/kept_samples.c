// SPDX-License-Identifier: GPL-2.0-only
/* Keeps copies of deferred samples in little memory. */
#include "drain/kept_samples.h"

#define BLOCK_SIZE	512
/* A thread's previous sample is looked for among this many of the newest. */
#define MAX_SEARCHED	256

struct block {
	size_t references;
	uint8_t bytes[BLOCK_SIZE];
};

struct kstrobe_kept_sample {
	struct kstrobe_kept_sample *older;
	uint32_t tid;
	uint32_t head_size;	/* of what comes before the blocks in the record */
	uint32_t nr_blocks;
	struct block *blocks[];	/* The record's last block is the first here. The head follows them. */
};

static size_t own_bytes(const struct kstrobe_kept_sample *kept)
{
	return sizeof(*kept) + kept->nr_blocks * sizeof(struct block *) + kept->head_size;
}

static const struct kstrobe_kept_sample *find_previous(const struct kstrobe_kept_samples *samples, uint32_t tid)
{
	const struct kstrobe_kept_sample *kept = samples->newest;
	unsigned int i;

	for (i = 0; kept && i < MAX_SEARCHED; i++, kept = kept->older) {
		if (kept->tid == tid)
			return kept;
	}
	return NULL;
}

/* Returns a reference to a block with these @bytes, which is @like if possible, or NULL without memory. */
static struct block *get_block(struct kstrobe_kept_samples *samples, const uint8_t *bytes, struct block *like)
{
	struct block *block;

	if (like && !memcmp(like->bytes, bytes, BLOCK_SIZE)) {
		like->references++;
		return like;
	}
	block = malloc(sizeof(*block));
	if (!block)
		return NULL;
	block->references = 1;
	memcpy(block->bytes, bytes, BLOCK_SIZE);
	samples->bytes += sizeof(*block);
	return block;
}

static void put_blocks(struct kstrobe_kept_samples *samples, struct block **blocks, uint32_t nr)
{
	while (nr--) {
		if (!--blocks[nr]->references) {
			samples->bytes -= sizeof(struct block);
			free(blocks[nr]);
		}
	}
}

static void drop_newest(struct kstrobe_kept_samples *samples)
{
	struct kstrobe_kept_sample *kept = samples->newest;

	samples->newest = kept->older;
	samples->bytes -= own_bytes(kept);
	put_blocks(samples, kept->blocks, kept->nr_blocks);
	free(kept);
}

void kstrobe_kept_samples_deinit(struct kstrobe_kept_samples *samples)
{
	while (samples->newest)
		drop_newest(samples);
}

bool kstrobe_kept_samples_push(struct kstrobe_kept_samples *samples, const struct kstrobe_sample *sample)
{
	const struct kstrobe_kept_sample *previous = find_previous(samples, sample->tid);
	const struct kstrobe_kept_sample shape = {
		.older = samples->newest, .tid = sample->tid,
		.head_size = sample->header.size % BLOCK_SIZE, .nr_blocks = sample->header.size / BLOCK_SIZE,
	};
	const uint8_t *from = (const uint8_t *)sample + sample->header.size;
	struct kstrobe_kept_sample *kept = malloc(own_bytes(&shape));
	uint32_t i;

	if (!kept)
		return false;
	*kept = shape;
	for (i = 0; i < kept->nr_blocks; i++) {
		from -= BLOCK_SIZE;
		kept->blocks[i] = get_block(samples, from, previous && i < previous->nr_blocks ? previous->blocks[i] : NULL);
		if (!kept->blocks[i]) {
			put_blocks(samples, kept->blocks, i);
			free(kept);
			return false;
		}
	}
	memcpy(kept->blocks + kept->nr_blocks, sample, kept->head_size);
	samples->newest = kept;
	samples->bytes += own_bytes(kept);
	return true;
}

const struct kstrobe_sample *kstrobe_kept_samples_pop(struct kstrobe_kept_samples *samples, struct kstrobe_buffer *buffer)
{
	const struct kstrobe_kept_sample *kept = samples->newest;
	uint32_t i = kept->nr_blocks;

	if (kstrobe_array_reserve(buffer, kept->head_size + (size_t)i * BLOCK_SIZE))
		return NULL;
	memcpy(buffer->at, kept->blocks + kept->nr_blocks, kept->head_size);
	for (buffer->nr = kept->head_size; i--; buffer->nr += BLOCK_SIZE)
		memcpy(buffer->at + buffer->nr, kept->blocks[i]->bytes, BLOCK_SIZE);
	drop_newest(samples);
	return (const void *)buffer->at;
}
