// SPDX-License-Identifier: GPL-2.0-only
/* Notices when a process rewrites its generated code. */
#include "runtime/jit/changes.h"

void kstrobe_code_changes_deinit(struct kstrobe_code_changes *changes)
{
	kstrobe_pairs_deinit(&changes->numbers);
	free(changes->blocks.at);
}

/* A block that cannot be read is taken to be as it was, since its process has probably ended. */
static void read_again(struct kstrobe_code_block *block, struct kstrobe_remote *remote, uint64_t number)
{
	uint64_t words[KSTROBE_REMOTE_BLOCK / sizeof(uint64_t)], hash = 1;
	size_t i;

	if (!kstrobe_remote_read(remote, number * KSTROBE_REMOTE_BLOCK, words, sizeof(words)))
		return;
	for (i = 0; i < ARRAY_SIZE(words); i++)
		hash = kstrobe_hash(hash, words[i]);
	if (block->hash != hash) {
		block->age.generation++;
		block->age.since = kstrobe_now();
	}
	block->hash = hash;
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
	return 0;
}
