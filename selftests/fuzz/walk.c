// SPDX-License-Identifier: GPL-2.0-only
/*
 * The module's validator and walker. The input is a table, then the registers and the
 * stack. A walk must be the same with a cold cache, with a warm one, and step by step.
 */
#include "fuzz/fuzz.h"
#include "lib/model.h"

static struct model model;

/* Most random words would end the walk at once, so two bytes make a code or stack address. */
static uint64_t next_word(struct kstrobe_bytes *bytes)
{
	uint64_t value = kstrobe_read_uint(bytes, 2);

	if (value == UINT16_MAX)
		return kstrobe_read_uint(bytes, 8);
	return value & 1 ? MODEL_CODE + value / 2 : MODEL_STACK + value;
}

static void walk_twice(const struct kstrobe_walk *start, int (*walk)(struct model *),
		       int (*again)(struct model *))
{
	__u64 cold[MODEL_FRAMES];
	size_t nr;
	int end;

	model.walk = *start;
	end = walk(&model);
	nr = model.walk.next - model.frames;
	assert(end && nr <= MODEL_FRAMES);
	memcpy(cold, model.frames, sizeof(cold));

	model.walk = *start;
	assert(again(&model) == end && model.walk.next == model.frames + nr);
	assert(!memcmp(cold, model.frames, nr * sizeof(*cold)));
}

static void walk_with(const struct kstrobe_table_header *table, struct kstrobe_bytes rest)
{
	struct kstrobe_walk start;
	size_t i;

	model.table = table;
	model.walk.tag++;
	model_interrupt(&model, next_word(&rest));
	for (i = 0; i < model.machine->nr_regs; i++)
		model.walk.regs.reg[i] = next_word(&rest);
	for (i = 0; i < MODEL_WORDS / 8; i++)
		model.stack[i] = next_word(&rest);
	start = model.walk;
	walk_twice(&start, model_walk, model_walk);
	walk_twice(&start, model_walk, model_walk_by_steps);
	walk_twice(&start, model_walk_frame_pointers, model_walk_frame_pointers);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kstrobe_table_header header, *table;
	size_t table_size;
	uint32_t at;

	if (size < sizeof(header))
		return 0;
	memcpy(&header, data, sizeof(header));
	model.machine = kstrobe_machine_find(header.machine) ?: &kstrobe_x86_64;
	table_size = MIN(kstrobe_table_size(&header), size);
	table = memcpy(malloc(table_size), data, table_size);
	if (!kstrobe_table_validate(table, table_size, model.machine, &at))
		walk_with(table, kstrobe_bytes(data + table_size, size - table_size));
	free(table);
	return 0;
}
