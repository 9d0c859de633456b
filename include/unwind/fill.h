/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Looks up the rule for a pc, and gives it an entry in the cache.
 *
 * The file that includes this defines kstrobe_code_locate(), and the reads of step.h.
 */
#ifndef KSTROBE_UNWIND_FILL_H
#define KSTROBE_UNWIND_FILL_H

#include "opcodes.h"
#include "step.h"

/* A smaller frame cannot reach across the unmapped page at the end of user space. */
#define KSTROBE_FIXED_SIZE_END	4080

/*
 * For a pc in a file with a table, this fills in @info and returns KSTROBE_WALK_ON. For other code
 * it sets @info->frame, and returns KSTROBE_END_NO_TABLE or KSTROBE_END_ANONYMOUS. If there is no
 * code at @pc it returns KSTROBE_END_BAD_FRAME, and if it cannot tell, KSTROBE_END_RANGE_LIMIT.
 */
static int kstrobe_code_locate(struct kstrobe_walk *walk, __u64 pc, struct kstrobe_code_info *info);

/* Returns NULL if @pc is not in a file with a table. */
static inline const struct kstrobe_rule *kstrobe_rule_at(struct kstrobe_walk *walk, __u64 pc)
{
	struct kstrobe_code_info info;

	if (kstrobe_code_locate(walk, pc, &info))
		return NULL;
	return kstrobe_table_lookup(info.table, KSTROBE_FRAME_OFFSET(info.frame));
}

static inline bool kstrobe_code_exists(struct kstrobe_walk *walk, __u64 pc)
{
	struct kstrobe_code_info info;

	return kstrobe_code_locate(walk, pc, &info) != KSTROBE_END_BAD_FRAME;
}

static inline bool kstrobe_code_in_file(struct kstrobe_walk *walk, __u64 pc)
{
	struct kstrobe_code_info info;
	int end = kstrobe_code_locate(walk, pc, &info);

	return end == KSTROBE_WALK_ON || end == KSTROBE_END_NO_TABLE;
}

/* The first eight bytes of a rule say all that its shape depends on, but for the offsets. */
static __always_inline __u64 kstrobe_rule_form(const struct kstrobe_rule *rule)
{
	__u64 form;

	__builtin_memcpy(&form, rule, sizeof(form));
	return form;
}

/* Returns whether the rule is plain with @cfa_reg, and keeps the return address as @where_ra says. */
static __always_inline bool kstrobe_rule_is_plain(const struct kstrobe_rule *rule, __u8 cfa_reg, __u8 where_ra)
{
	const struct kstrobe_rule needed = { .kind = KSTROBE_RULE_OFFSET, .cfa_reg = cfa_reg, .where = { where_ra } };
	const struct kstrobe_rule allowed = {
		.flags = KSTROBE_RULE_SAVES_OTHERS,
		.where = { [KSTROBE_SAVED_FP] = KSTROBE_WHERE_CFA, [KSTROBE_SAVED_BX] = KSTROBE_WHERE_CFA },
	};

	return (kstrobe_rule_form(rule) & ~kstrobe_rule_form(&allowed)) == kstrobe_rule_form(&needed);
}

/* The rule is plain, and based on fp. */
static __always_inline bool kstrobe_rule_has_record(const struct kstrobe_rule *rule, const struct kstrobe_machine *machine)
{
	const __s32 word = machine->word_size;

	return rule->cfa_offset == 2 * word && rule->offset[KSTROBE_SAVED_RA] == -word &&
	       rule->where[KSTROBE_SAVED_FP] && rule->offset[KSTROBE_SAVED_FP] == -2 * word &&
	       (!rule->where[KSTROBE_SAVED_BX] || ~(__u32)rule->offset[KSTROBE_SAVED_BX] < KSTROBE_FIXED_SIZE_END);
}

static __always_inline __s32 kstrobe_rule_shape(const struct kstrobe_rule *rule, const struct kstrobe_machine *machine)
{
	__u32 size = (__u32)rule->cfa_offset;
	__s32 ra_offset = rule->offset[KSTROBE_SAVED_RA];
	bool is_on_sp = kstrobe_rule_is_plain(rule, machine->sp, KSTROBE_WHERE_CFA);

	if (likely(is_on_sp && size < KSTROBE_FIXED_SIZE_END && size + (__u32)ra_offset < size &&
		   (!machine->call_pushes || ra_offset == -machine->call_pushes)))
		return (__s32)size;
	if (is_on_sp || kstrobe_rule_is_plain(rule, machine->fp, KSTROBE_WHERE_CFA)) {
		if (!is_on_sp && kstrobe_rule_has_record(rule, machine))
			return KSTROBE_SHAPE_RECORD;
		return ra_offset < 0 ? KSTROBE_SHAPE_PLAIN : KSTROBE_SHAPE_OTHER;
	}
	if (machine->link != KSTROBE_NO_REG && kstrobe_rule_is_plain(rule, machine->sp, KSTROBE_WHERE_SAME))
		return KSTROBE_SHAPE_PLAIN;
	return rule->kind == KSTROBE_RULE_ROOT ? KSTROBE_SHAPE_ROOT : KSTROBE_SHAPE_OTHER;
}

/*
 * Returns true if the code shows that no call can have left @address. A wrong rule has then taken some other
 * pointer for a return address. Code that is not in memory shows nothing. User access is open.
 */
static __always_inline bool kstrobe_code_refutes_return(struct kstrobe_walk *walk,
							const struct kstrobe_machine *machine, __u64 address)
{
	__u64 code;

	return kstrobe_stack_read(walk, address - sizeof(code), sizeof(code), &code) &&
	       !kstrobe_ends_in_call(machine, code) && !kstrobe_ends_in_breakpoint(machine, code);
}

/* What a walk has found out about a pc that was not cached. */
struct kstrobe_fill {
	union {
		struct kstrobe_cached *cached;	/* if the walk goes on */
		__u64 frame;			/* its last, if @has_frame */
	};
	int end;
	bool has_frame;
};

/*
 * @address is one more than the pc. A return address that follows no call gives no frame, which would be an
 * invented one. Only those of roots and signal trampolines are planted without a call.
 */
static noinline struct kstrobe_fill kstrobe_walk_fill(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
							 __u64 address, bool interrupted)
{
	struct kstrobe_code_info info = { .table = NULL };
	const struct kstrobe_rule *rule;
	struct kstrobe_cached *cached;
	__u64 pc = address - 1;
	int end = kstrobe_code_locate(walk, pc, &info);

	if (unlikely(end == KSTROBE_END_NO_TABLE || end == KSTROBE_END_ANONYMOUS))
		return (struct kstrobe_fill) { .end = end, .frame = info.frame, .has_frame = true };
	if (unlikely(end))
		return (struct kstrobe_fill) {
			.end = end, .frame = pc, .has_frame = interrupted && KSTROBE_FRAME_KIND(pc) == KSTROBE_FRAME_ADDRESS,
		};
	if (unlikely(info.table->machine != machine->elf_machine))
		return (struct kstrobe_fill) { .end = KSTROBE_END_NO_RULE, .frame = info.frame, .has_frame = true };

	rule = kstrobe_table_lookup(info.table, KSTROBE_FRAME_OFFSET(info.frame));
	if (!interrupted && kstrobe_rule_has_cfa(rule) && kstrobe_stack_open(walk)) {
		bool is_refuted = kstrobe_code_refutes_return(walk, machine, address);

		kstrobe_stack_close(walk);
		if (unlikely(is_refuted))
			return (struct kstrobe_fill) { .end = KSTROBE_END_BAD_FRAME };
	}

	cached = kstrobe_cache_add(walk->cache, address, walk->tag);
	cached->frame = info.frame + !!(rule->flags & KSTROBE_RULE_PLANTED);
	cached->ra_offset = (__s32)((__u32)rule->offset[KSTROBE_SAVED_RA] + machine->call_pushes);
	cached->shape = kstrobe_rule_shape(rule, machine);
	if (cached->shape == KSTROBE_SHAPE_RECORD)
		cached->saves = (rule->where[KSTROBE_SAVED_BX] ? 2 * rule->offset[KSTROBE_SAVED_BX] : 0) +
				!!(rule->flags & KSTROBE_RULE_SAVES_OTHERS);
	kstrobe_cached_rest(cached)->rule = *rule;
	walk->nr_new++;
	return (struct kstrobe_fill) { .cached = cached };
}

/*
 * Code at an entry point need not say that it has no caller. A step from it then
 * lands on the initial stack, with argc or an empty link register for an address.
 */
static __always_inline bool kstrobe_is_past_entry(const struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
						  __u64 address, __u64 sp)
{
	return sp == walk->regs.entry_sp + machine->call_pushes && (machine->call_pushes || !address);
}

#endif
