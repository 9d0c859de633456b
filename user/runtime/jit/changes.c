// SPDX-License-Identifier: GPL-2.0-only
/* Notices when a process rewrites its generated code. */
#include "runtime/jit/changes.h"

#define PART_SIZE (KSTROBE_REMOTE_BLOCK / 32)

void kstrobe_code_changes_deinit(struct kstrobe_code_changes *changes)
{
	kstrobe_pairs_deinit(&changes->numbers);
	free(changes->blocks.at);
}

static uint32_t find_blank_parts(const uint8_t *bytes)
{
	uint32_t blank = 0, part;

	for (part = 1; part; part <<= 1, bytes += PART_SIZE)
		blank |= memcmp(bytes, bytes + 1, PART_SIZE - 1) ? 0 : part;
	return blank;
}

/* A block that cannot be read is taken to be as it was, since its process has probably ended. */
static void read_again(struct kstrobe_code_block *block, struct kstrobe_remote *remote, uint64_t number)
{
	uint64_t words[KSTROBE_REMOTE_BLOCK / sizeof(uint64_t)], hash = 1, start = kstrobe_now();
	size_t i;

	if (!kstrobe_remote_read(remote, number * KSTROBE_REMOTE_BLOCK, words, sizeof(words)))
		return;
	for (i = 0; i < ARRAY_SIZE(words); i++)
		hash = kstrobe_hash(hash, words[i]);
	if (block->hash && block->hash != hash) {
		block->age = (struct kstrobe_code_age) { .generation = block->age.generation + 1, .since = kstrobe_now() };
		block->read_before = block->read_at;
		block->blank_before = block->blank;
	}
	if (block->hash != hash)
		block->blank = find_blank_parts((const uint8_t *)words);
	block->hash = hash;
	block->read_at = start;
}

int kstrobe_code_find_age(struct kstrobe_code_changes *changes, struct kstrobe_remote *remote,
			  uint64_t address, struct kstrobe_code_age *age)
{
	int index = kstrobe_pairs_intern(&changes->numbers, address / KSTROBE_REMOTE_BLOCK, 0);
	struct kstrobe_code_block *block;

	if (index < 0 || kstrobe_array_extend(&changes->blocks, index + 1UL))
		return -ENOMEM;
	block = &changes->blocks.at[index];
	if (block->run != changes->run + 1)
		read_again(block, remote, address / KSTROBE_REMOTE_BLOCK);
	block->run = changes->run + 1;
	*age = block->age;
	/* Code that has replaced none is what any sample since the read before was running. */
	if (block->blank_before >> address % KSTROBE_REMOTE_BLOCK / PART_SIZE & 1)
		age->since = block->read_before;
	return 0;
}
