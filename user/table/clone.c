// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the code that a new thread shares with the one that has started it.
 *
 * Both come out of the system call at one address, and the new one does so on an empty stack. That
 * is where it waits for its first turn on a CPU. It then tests the result, and branches to a root.
 */
#include "isa/isa.h"
#include "table/clone.h"
#include "unwind/lookup.h"

/* The system call lies within this many bytes before the root. */
#define MAX_DISTANCE	32
/* Each search reads the file, and real code has only a few roots. */
#define MAX_ROOTS	64

/* Returns true if the code calls the kernel, and then does nothing but choose a way to go. */
static bool only_branches_after_system_call(const struct kstrobe_isa *isa, const uint8_t *code, size_t size)
{
	struct kstrobe_insn insn = kstrobe_isa_peek(isa, code, size);
	bool has_branched = false;
	size_t at = insn.length;

	if (!insn.is_system_call)
		return false;
	for (; at < size; at += insn.length) {
		insn = kstrobe_isa_peek(isa, code + at, size - at);
		if (insn.nr_moves || insn.flow == KSTROBE_FLOW_CALL || insn.flow == KSTROBE_FLOW_INVALID)
			return false;
		has_branched |= insn.flow == KSTROBE_FLOW_BRANCH;
	}
	return has_branched;
}

/* Flags the rules of the function @index that lie within @shared. */
static int flag_function(struct kstrobe_builder *builder, size_t index, struct kstrobe_extent shared)
{
	const struct kstrobe_span function = builder->spans.at[index];
	uint32_t at = function.start;
	size_t row = function.first_row, end = row + function.nr_rows;

	while (at < function.end) {
		uint32_t next = row + 1 < end ? builder->rows.at[row + 1].offset : function.end;
		struct kstrobe_rule rule = *kstrobe_builder_rule(builder, row);
		int error;

		if (at >= shared.start && at < shared.end && kstrobe_rule_has_cfa(&rule))
			rule.flags |= KSTROBE_RULE_CLONED;
		error = kstrobe_builder_row(builder, at, &rule);
		if (error)
			return error;
		at = at < shared.start ? MIN(next, shared.start) : next;
		row += at == next;
	}
	kstrobe_builder_replace(builder, index);
	return 0;
}

/* A root starts at the offset @root, in the function @index. */
static int flag_code_before(struct kstrobe_builder *builder, size_t index, uint32_t root)
{
	const struct kstrobe_isa *isa = kstrobe_isa_find(builder->machine);
	struct kstrobe_extent shared = { .end = root };
	uint32_t at = 0, size = MIN(root, MAX_DISTANCE);
	uint8_t code[MAX_DISTANCE];
	int error = kstrobe_image_read(builder->image, root - size, code, size);

	while (!error && at < size && !only_branches_after_system_call(isa, code + at, size - at))
		at += kstrobe_isa_alignment(isa);
	if (error || at >= size)
		return error;

	shared.start = root - size + at + kstrobe_isa_peek(isa, code + at, size - at).length;
	for (index++; !error && index-- && builder->spans.at[index].end > shared.start;) {
		if (builder->spans.at[index].start < root)
			error = flag_function(builder, index, shared);
	}
	return error;
}

/* Returns the offset of the function's first root, or zero if it has none. */
static uint32_t find_root(const struct kstrobe_builder *builder, const struct kstrobe_span *function)
{
	size_t row, end = function->first_row + function->nr_rows;

	/* Looking at every row of a large file's CFI would take long, and there a root is a function of its own. */
	if (function->origin != KSTROBE_FROM_CODE)
		end = function->first_row + 1;
	for (row = function->first_row; row < end && builder->rows.at[row].offset < function->end; row++) {
		if (kstrobe_builder_rule(builder, row)->kind == KSTROBE_RULE_ROOT)
			return builder->rows.at[row].offset;
	}
	return 0;
}

int kstrobe_clone_flag_rules(struct kstrobe_builder *builder)
{
	size_t index, nr_roots = 0;
	int error = 0;

	if (builder->image->lacks_code)
		return 0;
	for (index = 0; index < builder->spans.nr && nr_roots < MAX_ROOTS && !error; index++) {
		uint32_t root = find_root(builder, &builder->spans.at[index]);

		if (root) {
			error = flag_code_before(builder, index, root);
			nr_roots++;
		}
	}
	return error;
}
