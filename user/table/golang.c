// SPDX-License-Identifier: GPL-2.0-only
/* Makes rules from the frame sizes in a Go program's own table. */
#include "base/log.h"
#include "elf/gotable.h"
#include "isa/isa.h"
#include "table/go_stacks.h"
#include "table/golang.h"
#include "table/sigreturn.h"

#define MAX_FRAME (1 << 30)

static const struct kstrobe_rule root = { .kind = KSTROBE_RULE_ROOT };
static const struct kstrobe_rule unsupported = { .kind = KSTROBE_RULE_UNSUPPORTED };

/* A signal's handler makes it look as if the interrupted code had called one of these. */
static bool is_injected(const struct kstrobe_go_function *function)
{
	return (function->flags & KSTROBE_GO_ASSEMBLY &&
		kstrobe_starts_with(function->name, "runtime.asyncPreempt")) ||
	       kstrobe_starts_with(function->name, "runtime.sigpanic");
}

/*
 * Returns the rule for a point at which the function has lowered sp by @size. Compiled code keeps
 * the caller's frame pointer just below the return address, but assembly may not. It saves no other
 * register, and leaves alone the one that holds the goroutine's address.
 */
static struct kstrobe_rule rule_for(const struct kstrobe_machine *machine,
				    const struct kstrobe_go_function *function, int32_t size)
{
	bool is_assembly = function->flags & KSTROBE_GO_ASSEMBLY, interrupts = is_injected(function);
	struct kstrobe_rule rule = {
		.kind = KSTROBE_RULE_OFFSET,
		.flags = interrupts ? KSTROBE_RULE_SAVES_OTHERS | KSTROBE_RULE_INTERRUPTS : 0,
		.cfa_reg = machine->sp,
		.cfa_offset = size + kstrobe_call_size(machine),
	};

	switch ((enum kstrobe_isa_id)machine->isa) {
	case KSTROBE_ISA_X86_64:
		rule.where[KSTROBE_SAVED_RA] = KSTROBE_WHERE_CFA;
		rule.offset[KSTROBE_SAVED_RA] = -machine->word_size;
		rule.where[KSTROBE_SAVED_BX] = KSTROBE_WHERE_LOST;
		break;
	case KSTROBE_ISA_A64:
		/* The handler that injects a call first takes 16 bytes to keep x30. */
		if (interrupts) {
			rule.cfa_offset -= KSTROBE_SAVED_LINK_OFFSET;
			rule.flags |= KSTROBE_RULE_SAVES_LINK;
		}
		/* Go keeps the return address at the bottom of the frame. */
		if (size) {
			rule.where[KSTROBE_SAVED_RA] = KSTROBE_WHERE_CFA;
			rule.offset[KSTROBE_SAVED_RA] = -rule.cfa_offset;
		}
		break;
	default:
		break;
	}

	if (size && is_assembly) {
		rule.where[KSTROBE_SAVED_FP] = KSTROBE_WHERE_LOST;
	} else if (size) {
		rule.where[KSTROBE_SAVED_FP] = KSTROBE_WHERE_CFA;
		rule.offset[KSTROBE_SAVED_FP] = rule.offset[KSTROBE_SAVED_RA] - machine->word_size;
	}
	return rule;
}

/* A cursor over a function's frame sizes. It starts with @size at -1, and @length at 0. */
struct sizes {
	struct kstrobe_bytes steps;
	int64_t size;
	uint32_t length;	/* of the code for which @size holds, in quanta */
};

/*
 * A function's frame sizes are pairs of varints. The first is the change in size, with its sign in
 * the low bit. The second is the length of the code for which the new size holds.
 */
static bool next_size(struct sizes *sizes)
{
	uint32_t change = kstrobe_read_uleb(&sizes->steps);

	sizes->length = kstrobe_read_uleb(&sizes->steps);
	sizes->size += change & 1 ? -(int64_t)(change >> 1) - 1 : change >> 1;
	return change && sizes->length;
}

/* The instruction after the one that makes a frame may still have to store the frame pointer in it. */
static int add_first_rows_of_frame(struct kstrobe_builder *builder, uint32_t at, uint32_t quantum,
				   const struct kstrobe_rule *rule)
{
	struct kstrobe_rule first = *rule;
	int error;

	first.where[KSTROBE_SAVED_FP] = KSTROBE_WHERE_SAME;
	first.offset[KSTROBE_SAVED_FP] = 0;
	error = kstrobe_builder_row(builder, at, &first);
	return error ? error : kstrobe_builder_row(builder, at + quantum, rule);
}

/* Sets @end to where the sizes end, if that is within the function. */
static int add_rows_by_size(struct kstrobe_builder *builder, const struct kstrobe_gotable *table,
			    const struct kstrobe_go_function *function, uint32_t *end)
{
	struct sizes sizes = { .steps = function->frame_sizes, .size = -1 };
	uint64_t at = function->extent.start;
	bool has_had_frame = false;
	int error = 0;

	while (at < function->extent.end && !error && next_size(&sizes)) {
		struct kstrobe_rule rule = unsupported;

		if (sizes.size >= 0 && sizes.size <= MAX_FRAME)
			rule = rule_for(builder->machine, function, (int32_t)sizes.size);
		if (sizes.size > 0 && !has_had_frame)
			error = add_first_rows_of_frame(builder, at, table->quantum, &rule);
		else
			error = kstrobe_builder_row(builder, at, &rule);
		has_had_frame |= sizes.size > 0;
		at += (uint64_t)sizes.length * table->quantum;
	}
	*end = MIN(at, function->extent.end);
	return error;
}

static int add_by_size(struct kstrobe_builder *builder, const struct kstrobe_gotable *table,
		       const struct kstrobe_go_function *function)
{
	uint32_t end;
	int error = add_rows_by_size(builder, table, function, &end);

	return error ? error : kstrobe_builder_close(builder, end, KSTROBE_FROM_GO);
}

/* Returns the first size that the function's frame has after its entry, or 0. */
static int32_t first_frame_size(const struct kstrobe_go_function *function)
{
	struct sizes sizes = { .steps = function->frame_sizes, .size = -1 };

	if (!next_size(&sizes))
		return 0;
	return next_size(&sizes) && sizes.size >= 0 && sizes.size <= MAX_FRAME ? (int32_t)sizes.size : 0;
}

/* The sizes say nothing of where assembly saves its registers, and are wrong once it has written sp. */
static int add_by_code(struct kstrobe_builder *builder, const struct kstrobe_gotable *table,
		       const struct kstrobe_go_function *function)
{
	const struct kstrobe_rule rule = rule_for(builder->machine, function, first_frame_size(function));
	struct kstrobe_known_rule known[KSTROBE_NR_KNOWN_RULES] = { 0 };
	int error = kstrobe_go_find_switch(builder, table, function, &rule, known);

	if (error)
		return error;
	return kstrobe_gaps_read_function(builder, function->extent, known);
}

/*
 * runtime.mcall and runtime.morestack leave the goroutine behind, and call the scheduler on the
 * thread's own stack. So each is a root from there on.
 */
static int add_stack_switch(struct kstrobe_builder *builder, const struct kstrobe_gotable *table,
			    const struct kstrobe_go_function *function)
{
	struct kstrobe_go_function before = *function;
	struct kstrobe_extent after = function->extent;
	int error = kstrobe_go_find_departure(builder, function, &after.start);

	if (error)
		return error;
	if (after.start == after.end)
		return kstrobe_builder_add_uniform(builder, function->extent, &unsupported, KSTROBE_FROM_GO);
	before.extent.end = after.start;
	error = add_rows_by_size(builder, table, &before, &before.extent.end);
	if (!error)
		error = kstrobe_builder_row(builder, after.start, &root);
	return error ? error : kstrobe_builder_close(builder, after.end, KSTROBE_FROM_GO);
}

static int add_function(struct kstrobe_builder *builder, const struct kstrobe_gotable *table,
			const struct kstrobe_go_function *function)
{
	struct kstrobe_extent extent = function->extent;
	int error;

	if (kstrobe_starts_with(function->name, "runtime.sigreturn")) {
		error = kstrobe_sigreturn_add_function(builder, extent, KSTROBE_FROM_GO);
		if (error != -ENOENT)
			return error;
	}
	/* On arm64, its caller has no frame and has moved its return address to x3, so it is a root from its start. */
	if (!builder->machine->call_pushes && kstrobe_starts_with(function->name, "runtime.morestack") &&
	    function->flags & KSTROBE_GO_ASSEMBLY)
		return kstrobe_builder_add_uniform(builder, extent, &root, KSTROBE_FROM_GO);
	/* Go stops its own tracebacks at the signal handler, but a walk can go on. */
	if (function->flags & KSTROBE_GO_TOP_FRAME &&
	    strcmp(function->name, "runtime.sigtramp") != 0)
		return kstrobe_builder_add_uniform(builder, extent, &root, KSTROBE_FROM_GO);
	if (!strcmp(function->name, "runtime.mcall") ||
	    !strcmp(function->name, "runtime.morestack"))
		return add_stack_switch(builder, table, function);
	if (function->flags & KSTROBE_GO_WRITES_SP ||
	    (function->flags & KSTROBE_GO_ASSEMBLY && !is_injected(function) &&
	     first_frame_size(function)))
		return add_by_code(builder, table, function);
	return add_by_size(builder, table, function);
}

int kstrobe_go_add_rules(struct kstrobe_builder *builder)
{
	struct kstrobe_go_function function;
	struct kstrobe_gotable table;
	int error = kstrobe_gotable_init(&table, builder->image);
	size_t i;

	for (i = 0; i < table.nr && !error && !kstrobe_is_32_bit(builder->machine); i++) {
		error = kstrobe_gotable_get(&table, i, &function);
		if (!error && !kstrobe_builder_covers(builder, function.extent.start))
			error = add_function(builder, &table, &function);
	}
	kstrobe_gotable_deinit(&table);
	return error;
}
