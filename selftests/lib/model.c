// SPDX-License-Identifier: GPL-2.0-only
/* A made-up process for the unwinder. It aborts if the unwinder breaks the rules of reading. */
#include <assert.h>

#include "lib/model.h"
#include "unwind/frame_pointer.h"

static struct model *model_of(struct kstrobe_walk *walk)
{
	return container_of(walk, struct model, walk);
}

static __always_inline bool kstrobe_stack_open(struct kstrobe_walk *walk)
{
	assert(!model_of(walk)->is_open);
	model_of(walk)->is_open = true;
	return true;
}

static __always_inline void kstrobe_stack_close(struct kstrobe_walk *walk)
{
	assert(model_of(walk)->is_open);
	model_of(walk)->is_open = false;
}

static inline bool kstrobe_stack_retry(struct kstrobe_walk *walk, __u64 address, __u64 *value)
{
	return false;
}

static __always_inline bool kstrobe_stack_read(struct kstrobe_walk *walk, __u64 address,
					       __u64 *value)
{
	struct model *model = model_of(walk);

	assert(model->is_open);
	model->reads++;
	if (address - MODEL_STACK > sizeof(model->stack) - sizeof(*value))
		return false;
	memcpy(value, (char *)model->stack + (address - MODEL_STACK), sizeof(*value));
	return true;
}

static int kstrobe_code_locate(struct kstrobe_walk *walk, __u64 pc, struct kstrobe_place *place)
{
	struct model *model = model_of(walk);
	uint64_t file = (pc - MODEL_CODE) / MODEL_CODE_SIZE;

	assert(!model->is_open);
	model->lookups++;
	if (file > 2)
		return KSTROBE_END_BAD_FRAME;
	place->frame = file == 2 ? pc : KSTROBE_FRAME_IN_FILE(file, pc % MODEL_CODE_SIZE);
	place->table = file ? model->late_table : model->table;
	if (file == 2)
		return KSTROBE_END_ANONYMOUS;
	return place->table ? KSTROBE_WALK_ON : KSTROBE_END_NO_TABLE;
}

void model_interrupt(struct model *model, uint64_t pc)
{
	model->walk = (struct kstrobe_walk) {
		.regs = {
			.pc = pc,
			.address_mask = model->machine->link == KSTROBE_NO_REG ? UINT64_MAX :
										 (1ULL << 48) - 1,
			.known = kstrobe_all_regs(model->machine),
			.flags = KSTROBE_REGS_INTERRUPTED,
		},
		.next = model->frames,
		.limit = model->frames + MODEL_FRAMES,
		.cache = &model->cache,
		.tag = model->walk.tag ?: 1,
	};
	model->walk.regs.reg[model->machine->sp] = MODEL_STACK;
	model->reads = 0;
	model->lookups = 0;
}

int model_walk(struct model *model)
{
	return kstrobe_walk_tables(&model->walk, model->machine);
}

int model_walk_by_steps(struct model *model)
{
	const struct kstrobe_rule *rule;
	int end;

	do {
		end = kstrobe_walk_enter(&model->walk, model->machine, &rule) ?:
		      kstrobe_step(&model->walk, model->machine, rule);
	} while (!end);
	return end;
}

int model_walk_frame_pointers(struct model *model)
{
	return kstrobe_walk_frame_pointers(&model->walk, model->machine);
}

void model_settle(struct model *model)
{
	kstrobe_walk_settle(&model->walk, model->machine);
}
