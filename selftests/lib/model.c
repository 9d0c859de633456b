// SPDX-License-Identifier: GPL-2.0-only
/* A made-up process for the unwinder. It aborts if the unwinder breaks the rules of reading. */
#include <assert.h>
#include <stdlib.h>

#include "drain/copy_walk.h"
#include "lib/model.h"
#include "unwind/deferred.h"
#include "unwind/runtime/jit/proof.h"
#include "unwind/signal.h"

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

static inline int kstrobe_stack_retry(struct kstrobe_walk *walk, __u64 address, __u32 size,
				      __u64 *value)
{
	return KSTROBE_END_UNREADABLE;
}

/* Reads from @bytes, which the process has at @start. */
static bool read_from(const void *bytes, uint64_t start, size_t length, uint64_t address,
		      uint32_t size, __u64 *value)
{
	if (address - start > length - size)
		return false;
	*value = 0;
	memcpy(value, (const char *)bytes + (address - start), size);
	return true;
}

static __always_inline bool kstrobe_stack_read(struct kstrobe_walk *walk, __u64 address, __u32 size,
					       __u64 *value)
{
	struct model *model = model_of(walk);

	assert(model->is_open && (size == 4 || size == 8));
	model->reads++;
	return read_from(model->stack, MODEL_STACK, sizeof(model->stack), address, size, value) ||
	       (model->has_code && read_from(model->code, MODEL_CODE, sizeof(model->code), address, size, value)) ||
	       read_from(model->generated, MODEL_ANONYMOUS, sizeof(model->generated), address, size,
			 value) ||
	       read_from(&model->jvm, ADDRESS(model->jvm), sizeof(model->jvm), address, size,
			 value);
}

static const struct kstrobe_table_header *find_table(void *context, uint32_t file_id, uint32_t pid)
{
	const struct model *model = context;

	return file_id == MODEL_FILE ? model->table : model->late_table;
}

static int kstrobe_code_locate(struct kstrobe_walk *walk, __u64 pc, struct kstrobe_code_info *info)
{
	struct model *model = model_of(walk);
	uint32_t file_id = pc < MODEL_LATE ? MODEL_FILE : MODEL_LATE_FILE;

	assert(!model->is_open);
	model->lookups++;
	if (pc - MODEL_ANONYMOUS < MODEL_CODE_SIZE ||
	    pc - ADDRESS(model->jvm.blob) < sizeof(model->jvm.blob)) {
		info->frame = pc;
		return KSTROBE_END_ANONYMOUS;
	}
	if (pc - MODEL_CODE >= 2 * MODEL_CODE_SIZE)
		return KSTROBE_END_BAD_FRAME;
	info->frame = KSTROBE_FRAME_IN_FILE(file_id, pc % MODEL_CODE_SIZE);
	info->table = find_table(model, file_id, 0);
	info->start = pc - pc % MODEL_CODE_SIZE;
	info->size = MODEL_CODE_SIZE;
	return info->table ? KSTROBE_WALK_ON : KSTROBE_END_NO_TABLE;
}

void model_interrupt(struct model *model, uint64_t pc)
{
	model->walk = (struct kstrobe_walk) {
		.regs = {
			.pc = pc,
			.address_mask = model->machine->has_pointer_tags ? (1ULL << 48) - 1 : UINT64_MAX,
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

void model_add_jvm(struct model *model, uint64_t native_caller)
{
	fake_jvm_init(&model->jvm, 0, &model->jvm_layout, &(struct kstrobe_jvm_names) { 0 });
	fake_jvm_call(&model->jvm, model->machine, native_caller);
	model->layouts.of[KSTROBE_UNWIND_HOTSPOT] = &model->jvm_layout;
}

int model_walk(struct model *model)
{
	kstrobe_walk_set_runtimes(&model->walk, &model->layouts, model->has_jit);
	return kstrobe_walk_stack(&model->walk, model->machine);
}

int model_walk_from_kernel(struct model *model, enum kstrobe_signal_state state)
{
	return kstrobe_walk_settle(&model->walk, model->machine, state) ?: model_walk(model);
}

int model_walk_with_proof(struct model *model)
{
	kstrobe_walk_set_runtimes(&model->walk, &model->layouts, model->has_jit);
	return kstrobe_walk_with_proof(&model->walk, model->machine, model->sites, model->nr_sites);
}

static int step(struct kstrobe_walk *walk, const struct kstrobe_machine *machine)
{
	uint64_t low = walk->regs.reg[machine->sp];
	const struct kstrobe_rule *rule;
	int end;

	end = kstrobe_walk_enter(walk, machine, &rule);
	if (end)
		return end;
	end = kstrobe_step(walk, machine, rule);
	if (end)
		return end;
	return kstrobe_walk_merge(walk, machine, low);
}

int model_walk_by_steps(struct model *model)
{
	int end;

	kstrobe_walk_set_runtimes(&model->walk, &model->layouts, model->has_jit);
	do {
		end = step(&model->walk, model->machine);
	} while (!end);
	return kstrobe_walk_finish(&model->walk, model->machine, end);
}

int model_walk_frame_pointers(struct model *model)
{
	model->walk.by_frame_pointers = true;
	return model_walk(model);
}

struct deferred_sample {
	struct kstrobe_sample sample;
	__u64 frames[2 * MODEL_FRAMES];
	struct kstrobe_deferred deferred;
	struct kstrobe_range ranges[3];
	char lists[MODEL_MAX_LISTED * (sizeof(struct kstrobe_hijack) +
				       sizeof(struct kstrobe_anchored_frame))];
	uint64_t stack[MODEL_WORDS];
};

/* Does as the module does, but copies the whole of the stack that the walk stands on. */
static void defer(struct model *model, struct deferred_sample *to)
{
	struct kstrobe_walk *walk = &model->walk;
	bool in_jvm = walk->regs.reg[model->machine->sp] - ADDRESS(model->jvm) < sizeof(model->jvm);

	to->sample = (struct kstrobe_sample) {
		.header.flags = walk->sample_flags,
		.nr_user = walk->next - model->frames,
		.frames_offset = offsetof(struct deferred_sample, frames),
		.deferred_offset = offsetof(struct deferred_sample, deferred),
	};
	to->deferred = (struct kstrobe_deferred) {
		.stack_start = in_jvm ? ADDRESS(model->jvm.stack) : MODEL_STACK,
		.stack_size = in_jvm ? sizeof(model->jvm.stack) : sizeof(model->stack),
		.stack_valid = UINT64_MAX,
		.stack_offset = offsetof(struct deferred_sample, stack),
		.ranges_offset = offsetof(struct deferred_sample, ranges),
		.nr_ranges = ARRAY_SIZE(to->ranges),
		.hijacks_offset = offsetof(struct deferred_sample, lists),
	};
	to->sample.header.size = to->deferred.stack_offset + to->deferred.stack_size;
	to->ranges[0] = (struct kstrobe_range) {
		.start = MODEL_CODE, .end = MODEL_LATE, .file_id = MODEL_FILE,
	};
	to->ranges[1] = (struct kstrobe_range) {
		.start = MODEL_LATE, .end = MODEL_ANONYMOUS, .file_id = MODEL_LATE_FILE,
	};
	to->ranges[2] = (struct kstrobe_range) {
		.start = MODEL_ANONYMOUS, .end = MODEL_ANONYMOUS + MODEL_CODE_SIZE,
	};
	memcpy(to->frames, model->frames, sizeof(to->frames));
	memcpy(to->stack, in_jvm ? model->jvm.stack : model->stack, to->deferred.stack_size);
	assert(kstrobe_walk_lists_size(walk) <= sizeof(to->lists));
	kstrobe_walk_save(walk, model->machine, &to->sample, &to->deferred);
}

int model_walk_deferred(struct model *model)
{
	const struct kstrobe_table_header *late_table = model->late_table;
	static struct deferred_sample deferred;
	struct kstrobe_copy_walker walker;
	struct kstrobe_user_stack stack;
	int end;

	/* The cache may have rules from the late table. */
	model->walk.tag += 1ULL << 32;
	model->late_table = NULL;
	end = model_walk(model);
	model->late_table = late_table;
	if (end != KSTROBE_END_NO_TABLE)
		return end;

	model->deferrals++;
	defer(model, &deferred);
	kstrobe_copy_walker_init(&walker, model->machine, MODEL_FRAMES, find_table, model);
	if (kstrobe_copy_walk(&walker, &deferred.sample, &stack))
		abort();
	memcpy(model->frames, stack.frames, stack.nr * sizeof(*stack.frames));
	model->walk.next = model->frames + stack.nr;
	kstrobe_copy_walker_deinit(&walker);
	return stack.end;
}
