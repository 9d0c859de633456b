/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Crosses the frames that have a common shape, with user access held open.
 *
 * These are short cuts through kstrobe_step(), and give no verdict of their own. They leave any frame
 * that they cannot cross to that function.
 */
#ifndef KSTROBE_UNWIND_WARM_H
#define KSTROBE_UNWIND_WARM_H

#include "fill.h"

#define KSTROBE_NO_TOP		(~0ULL)
/* A run of fixed frames checks its room once for this many. */
#define KSTROBE_STRIDE		4

/* The part of a walk's state that changes at each frame. It is copied here so that it stays in registers. */
struct kstrobe_position {
	__u64 address, sp;
	__u64 *next;
};

/* Returns where a plain frame has saved a register, or @slot if it has left that alone. */
static __always_inline __u64 kstrobe_plain_slot(const struct kstrobe_rule *rule, int which, __u64 cfa, __u64 slot)
{
	return rule->where[which] ? cfa + (__u64)(__s64)rule->offset[which] : slot;
}

static __always_inline bool kstrobe_walk_peek_fp(struct kstrobe_walk *walk, const struct kstrobe_machine *machine, __u64 *fp)
{
	if (walk->fp_slot)
		return kstrobe_stack_read(walk, walk->fp_slot & walk->regs.address_mask, machine->word_size, fp);
	*fp = *(walk->regs.reg + machine->fp);
	return walk->regs.known & kstrobe_reg_bit(machine->fp);
}

/* Crosses one plain frame of any shape, or returns false and changes nothing. */
static __always_inline bool kstrobe_cross_plain(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
						const struct kstrobe_rule *rule, __u64 frame, struct kstrobe_position *at)
{
	__u64 cfa = at->sp, ra;

	if (unlikely(rule->cfa_reg != machine->sp) && !kstrobe_walk_peek_fp(walk, machine, &cfa))
		return false;
	cfa = kstrobe_strip(machine, cfa + (__u64)(__s64)rule->cfa_offset, walk->regs.address_mask);
	if (machine->link != KSTROBE_NO_REG && rule->where[KSTROBE_SAVED_RA] == KSTROBE_WHERE_SAME) {
		/* No step keeps the link register, so these flags are still the current frame's. */
		if (!(walk->regs.known & kstrobe_reg_bit(machine->link)) || cfa < at->sp ||
		    !(walk->regs.flags & KSTROBE_REGS_INTERRUPTED))
			return false;
		ra = *(walk->regs.reg + machine->link % KSTROBE_NR_REGS);
	} else if (cfa <= at->sp ||
		   !kstrobe_stack_read(walk, cfa + (__u64)(__s64)rule->offset[KSTROBE_SAVED_RA], machine->word_size, &ra)) {
		return false;
	}

	walk->fp_slot = kstrobe_plain_slot(rule, KSTROBE_SAVED_FP, cfa, walk->fp_slot);
	if (machine->bx != KSTROBE_NO_REG)
		walk->bx_slot = kstrobe_plain_slot(rule, KSTROBE_SAVED_BX, cfa, walk->bx_slot);
	walk->regs.known &= kstrobe_rule_keeps(rule, machine);
	*at->next++ = frame;
	at->sp = cfa;
	at->address = kstrobe_strip(machine, ra, walk->regs.address_mask);
	return true;
}

/*
 * Works out what a run of fixed frames has done to the registers. Its @nr entries lie before @last,
 * and @cfa is the outermost one's. The outermost frame that saves a register decides, so this goes inwards.
 */
static __always_inline void kstrobe_note_saves(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
					       long nr, struct kstrobe_cached *const *last, __u64 cfa)
{
	bool has_fp = false, has_bx = machine->bx == KSTROBE_NO_REG;

	while (nr--) {
		const struct kstrobe_rule *rule = kstrobe_cached_rule(*--last);

		if (!has_fp && rule->where[KSTROBE_SAVED_FP]) {
			walk->fp_slot = kstrobe_plain_slot(rule, KSTROBE_SAVED_FP, cfa, 0);
			has_fp = true;
		}
		if (!has_bx && rule->where[KSTROBE_SAVED_BX]) {
			walk->bx_slot = kstrobe_plain_slot(rule, KSTROBE_SAVED_BX, cfa, 0);
			has_bx = true;
		}
		walk->regs.known &= kstrobe_rule_keeps(rule, machine);
		if (has_fp && has_bx && !(walk->regs.known & ~kstrobe_tracked_regs(machine)))
			return;
		cfa -= (__u64)(*last)->shape;
	}
}

/*
 * Crosses a run of fixed frames from that of @cached, and returns the entry of the frame at which it stops, or
 * NULL. Most runs end at a root, where no saved register matters, so the loop only lists the entries. A
 * function mostly has the caller that it had before, so the CPU can go on from that entry while the
 * return address is still being read.
 */
static __always_inline struct kstrobe_cached *
kstrobe_cross_fixed(struct kstrobe_walk *walk, const struct kstrobe_machine *machine, struct kstrobe_cached *cached,
		    struct kstrobe_position *at, __u64 top)
{
	const long room = walk->limit - at->next, most = room < KSTROBE_MAX_RUN ? room : KSTROBE_MAX_RUN;
	__u64 *const last = at->next + most - KSTROBE_STRIDE, *next = at->next, sp = kstrobe_stack_confine(at->sp);
	const __u64 mask = walk->regs.address_mask;
	struct kstrobe_cached **run = walk->run;

	if (unlikely(sp != at->sp || room < KSTROBE_STRIDE))
		return cached;
	do {
		__u64 address;
		long i;

		kstrobe_unroll()
		for (i = 0; i < KSTROBE_STRIDE; i++) {
			__u64 frame, ra_offset = (__u64)(machine->call_pushes ? -machine->call_pushes : cached->ra_offset);

			sp += machine->call_pushes ? cached->size : (__u64)cached->shape;
			run[i] = cached;
			frame = cached->frame;
			cached = cached->caller;
			next[i] = frame;
			address = kstrobe_strip(machine, kstrobe_stack_read_or_zero(walk, sp + ra_offset, machine->word_size), mask);
			if (unlikely(cached->address != address || sp > top))
				goto missed;
		}
		run += KSTROBE_STRIDE;
		next += KSTROBE_STRIDE;
		continue;
missed:
		/* This keeps work for the code below out of the loop above. */
		OPTIMIZER_HIDE_VAR(i);
		run += i + 1;
		next += i + 1;
		if (unlikely(!address)) {
			cached = *--run;
			next--;
			sp -= (__u64)cached->shape;
			break;
		}
		cached = kstrobe_cache_find(walk->cache, address, walk->tag);
		if (!cached || !kstrobe_is_fixed(cached)) {
			at->address = address;
			break;
		}
		run[-1]->caller = cached;
	} while (next <= last && sp <= top);

	if (cached)
		at->address = cached->address;
	if (!cached || cached->shape != KSTROBE_SHAPE_ROOT)
		kstrobe_note_saves(walk, machine, next - at->next, run, sp);
	at->sp = sp;
	at->next = next;
	return cached;
}

/* Returns the entry for @address, which is that of @callee's caller from now on, or NULL. @callee is not fixed. */
static __always_inline struct kstrobe_cached *kstrobe_find_caller(struct kstrobe_walk *walk, struct kstrobe_cached *callee,
								  __u64 address)
{
	struct kstrobe_cached *cached = callee->caller;

	if (unlikely(cached->address != address)) {
		cached = kstrobe_cache_find(walk->cache, address, walk->tag);
		callee->caller = cached ?: callee;
	}
	return cached;
}

/* Does for a run of frame records what kstrobe_cross_fixed() does for fixed frames. Code with frame pointers has these. */
static __always_inline struct kstrobe_cached *
kstrobe_cross_records(struct kstrobe_walk *walk, const struct kstrobe_machine *machine, struct kstrobe_cached *cached,
		      struct kstrobe_position *at, __u64 top)
{
	const __u64 word = machine->word_size, mask = walk->regs.address_mask, *const limit = walk->limit;
	__u64 fp, address, sp = at->sp, *next = at->next;
	__s32 saves = 0;

	if (!kstrobe_walk_peek_fp(walk, machine, &fp))
		return cached;
	for (;;) {
		const __u64 cfa = kstrobe_strip(machine, fp + 2 * word, mask);
		struct kstrobe_cached *callee = cached;

		if (unlikely(cfa <= sp || !kstrobe_stack_read(walk, cfa - word, machine->word_size, &address)))
			break;
		sp = cfa;
		address = kstrobe_strip(machine, address, mask);
		*next++ = callee->frame;
		saves |= callee->saves;
		if (machine->bx != KSTROBE_NO_REG && saves < 0) {
			walk->bx_slot = sp + (__u64)(__s64)(callee->saves >> 1);
			saves &= 1;
		}
		cached = callee->caller;
		if (unlikely(cached->address != address)) {
			cached = kstrobe_find_caller(walk, callee, address);
			if (!cached) {
				at->address = address;
				break;
			}
		}
		if (cached->shape != KSTROBE_SHAPE_RECORD || next >= limit || sp > top ||
		    !kstrobe_stack_read(walk, sp - 2 * word, machine->word_size, &fp))
			break;
	}

	if (next == at->next)
		return cached;
	if (cached)
		at->address = cached->address;
	at->sp = sp;
	at->next = next;
	walk->fp_slot = sp - 2 * word;
	walk->regs.known &= saves & 1 ? kstrobe_tracked_regs(machine) : ~kstrobe_reg_bit(machine->link);
	return cached;
}

static __always_inline struct kstrobe_position kstrobe_position_of(const struct kstrobe_walk *walk,
								   const struct kstrobe_machine *machine)
{
	return (struct kstrobe_position) {
		.address = walk->regs.pc + 1, .sp = walk->regs.reg[machine->sp], .next = walk->next,
	};
}

/* Returns false if the walk stands at @at already. */
static __always_inline bool kstrobe_walk_move(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
					      const struct kstrobe_position *at)
{
	if (at->next == walk->next)
		return false;
	walk->next = at->next;
	walk->regs.pc = at->address - 1;
	walk->regs.flags = 0;
	walk->regs.reg[machine->sp] = at->sp;
	return true;
}

/*
 * Starting at the frame of @cached, this crosses frames for as long as they are plain, start no
 * higher than @top, and have return addresses that can be read. It returns the entry of the frame at which it
 * stopped, or NULL if that frame has none. A @top that is the constant KSTROBE_NO_TOP costs nothing.
 */
static __always_inline struct kstrobe_cached *
kstrobe_walk_warm(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
		  struct kstrobe_cached *cached, __u64 top)
{
	struct kstrobe_position at = kstrobe_position_of(walk, machine);

	if (at.next >= walk->limit || !kstrobe_stack_open(walk))
		return cached;
	do {
		const __u64 *before = at.next;

		if (likely(kstrobe_is_fixed(cached)))
			cached = kstrobe_cross_fixed(walk, machine, cached, &at, top);
		else if (cached->shape == KSTROBE_SHAPE_RECORD)
			cached = kstrobe_cross_records(walk, machine, cached, &at, top);
		else if (cached->shape == KSTROBE_SHAPE_PLAIN &&
			 kstrobe_cross_plain(walk, machine, kstrobe_cached_rule(cached), cached->frame, &at))
			cached = kstrobe_find_caller(walk, cached, at.address);
		if (at.next == before)
			break;
	} while (cached && at.next < walk->limit && at.sp <= top);
	kstrobe_stack_close(walk);
	kstrobe_walk_move(walk, machine, &at);
	return cached;
}

/*
 * Starting at a frame that made a call and has no entry, this crosses such frames for as long as they are plain
 * and lie in the same file. It adds nothing to the cache, and returns whether it has crossed any.
 */
static noinline bool kstrobe_walk_cold(struct kstrobe_walk *walk, const struct kstrobe_machine *machine)
{
	struct kstrobe_position at = kstrobe_position_of(walk, machine);
	struct kstrobe_code_info info = { .size = 0 };
	const long room = walk->limit - at.next, most = KSTROBE_MAX_COLD - (long)walk->nr_new;
	const __u64 *const end = at.next + (room < most ? room : most);
	struct kstrobe_table_parts table;
	const struct kstrobe_rule *rule;
	__u64 bias;

	if (walk->regs.flags || most <= 0 || kstrobe_code_locate(walk, walk->regs.pc, &info) ||
	    info.table->machine != machine->elf_machine || !kstrobe_stack_open(walk))
		return false;
	bias = info.frame - at.address;
	table = kstrobe_table_parts(info.table);
	do {
		rule = kstrobe_table_search(&table, KSTROBE_FRAME_OFFSET(at.address + bias));
		if (kstrobe_rule_shape(rule, machine) < KSTROBE_SHAPE_PLAIN ||
		    kstrobe_code_refutes_return(walk, machine, at.address) ||
		    !kstrobe_cross_plain(walk, machine, rule, at.address + bias, &at))
			break;
	} while (at.next < end && at.address - 1 - info.start < info.size &&
		 !kstrobe_is_past_entry(walk, machine, at.address, at.sp));
	kstrobe_stack_close(walk);
	walk->nr_new += (__u32)(at.next - walk->next);
	return kstrobe_walk_move(walk, machine, &at);
}

#endif
