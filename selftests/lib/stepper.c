// SPDX-License-Identifier: GPL-2.0-only
/* Single-steps a program, keeps a shadow of its call stack from what the CPU does, and compares a walk with that. */
#include <err.h>
#include <inttypes.h>
#include <signal.h>

#include "isa/isa.h"
#include "kstrobe/kstrobe.h"
#include "lib/stepper.h"

struct step_results results;

static uint64_t sp_of(const struct kstrobe_regs *regs)
{
	return regs->reg[NATIVE->sp];
}

#if defined(__x86_64__) || defined(__i386__)
/* A call pushes the address just past itself, and goes elsewhere. */
static bool was_call(const struct tracee *tracee, const struct kstrobe_regs *before,
		     uint64_t *resume)
{
	if (sp_of(&tracee->regs) != sp_of(before) - sizeof(long))
		return false;
	*resume = tracee_peek(tracee, sp_of(&tracee->regs));
	return *resume - before->pc - 2 < 14 && tracee->regs.pc != *resume;
}

static uint64_t handler_returns_to(const struct tracee *tracee, uint64_t *sp)
{
	*sp = sp_of(&tracee->regs) + sizeof(long);
	return tracee_peek(tracee, sp_of(&tracee->regs));
}
#elif defined(__arm__)
/* A call leaves the address just past itself in lr, and goes elsewhere. Only a call into a loop finds it there already. */
static bool was_call(const struct tracee *tracee, const struct kstrobe_regs *before, uint64_t *resume)
{
	uint32_t code = tracee_peek(tracee, before->pc);
	bool is_thumb = tracee->regs.reg[14] & 1;

	*resume = tracee->regs.reg[14] & ~1ULL;
	if (*resume - before->pc - 2 > 2 || tracee->regs.pc == *resume)
		return false;
	if (is_thumb)
		return (code & 0xc000f800) == 0xc000f000 || (code & 0xff80) == 0x4780;
	return (code & 0x0f000000) == 0x0b000000 || code >> 25 == 0x7d || (code & 0x0ffffff0) == 0x012fff30 ||
	       tracee_peek(tracee, before->pc - 4) == 0xe1a0e00f;
}

static uint64_t handler_returns_to(const struct tracee *tracee, uint64_t *sp)
{
	*sp = sp_of(&tracee->regs);
	return tracee->regs.reg[14] & ~1ULL;
}
#else
static bool was_call(const struct tracee *tracee, const struct kstrobe_regs *before,
		     uint64_t *resume)
{
	*resume = before->pc + 4;
	return tracee->regs.reg[30] == *resume && tracee->regs.pc != *resume &&
	       (before->reg[30] != *resume || tracee_peek(tracee, before->pc) >> 31 & 1);
}

static uint64_t handler_returns_to(const struct tracee *tracee, uint64_t *sp)
{
	*sp = sp_of(&tracee->regs);
	return tracee->regs.reg[30];
}
#endif

void shadow_push(struct shadow *shadow, uint64_t resume, uint64_t sp, bool exact)
{
	if (shadow->nr == TRACEE_MAX_FRAMES - 1)
		errx(1, "the shadow stack overflowed");
	shadow->at[shadow->nr++] = (struct shadow_frame) { resume, sp, exact };
}

static const char *function_at(struct tracee *tracee, uint64_t address)
{
	uint32_t offset;
	const struct tracee_file *file = tracee_locate(tracee, address, &offset);
	const struct kstrobe_extent *function;

	if (!file)
		return "no file";
	function = kstrobe_extent_find(&file->object->table->functions, offset);
	return text_of("%s: %s", kstrobe_basename(file->path),
		       kstrobe_symbols_find(&file->object->symbols, offset) ?:
		       text_of("%#x", function ? function->start : offset));
}

/* Counts the walk at @pc. @culprit is the last of its frames that is right. */
static void count(struct oracle *oracle, enum verdict verdict, uint64_t pc, uint64_t culprit)
{
	results.steps[verdict]++;
	kstrobe_pairs_intern(&results.pcs, pc, oracle->program);
	if (verdict == EXACT)
		return;
	kstrobe_pairs_intern(&results.inexact_pcs, pc, oracle->program);
	kstrobe_tally_add(&results.causes,
			  kstrobe_strings_add(&results.names, function_at(oracle->tracee, culprit)),
			  verdict, 1);
}

/* Returns how many frames are right, given that @same are, and that the shadow's follow those. */
static size_t count_same(const struct shadow *shadow, const struct walked *walked, size_t same)
{
	const struct shadow_frame *frame = shadow->at + shadow->nr;

	while (same < walked->nr && frame-- > shadow->at &&
	       walked->frames[same] == frame->resume - !frame->exact)
		same++;
	return same;
}

static bool goes_on_as(const struct shadow *shadow, const struct walked *walked, size_t from)
{
	/* On arm64, the code at the planted address goes on to setcontext() by a jump, and keeps x30. */
	if (!shadow->nr && walked->nr == from + 1)
		return walked->frames[from] == shadow->planted;
	return walked->nr == from + shadow->nr && count_same(shadow, walked, from) == walked->nr;
}

/* Go's scheduler leaves the goroutine behind, so its stacks end in the function that has done that. */
static bool ends_in_scheduler(struct oracle *oracle, const struct walked *walked)
{
	return oracle->is_go && count_same(oracle->shadow, walked, 1) == walked->nr &&
	       matches(function_at(oracle->tracee, walked->frames[walked->nr - 1]), "runtime.(mcall|morestack)");
}

static void convict_doubted(struct oracle *oracle)
{
	while (oracle->nr_doubted) {
		const struct walked *walked = &oracle->doubted[--oracle->nr_doubted];

		count(oracle, WRONG, walked->frames[0],
		      walked->frames[count_same(oracle->shadow, walked, 1) - 1]);
	}
}

static void judge(struct oracle *oracle)
{
	uint64_t pc = oracle->tracee->regs.pc;
	struct walked *walked;

	if (oracle->nr_doubted == MAX_DOUBTED)
		convict_doubted(oracle);
	walked = &oracle->doubted[oracle->nr_doubted];
	if (tracee_unwind(oracle->tracee, walked->frames, &walked->nr) != KSTROBE_END_ROOT)
		count(oracle, CUT, pc, walked->frames[count_same(oracle->shadow, walked, 1) - 1]);
	else if (walked->frames[0] == pc &&
		 (goes_on_as(oracle->shadow, walked, 1) || ends_in_scheduler(oracle, walked)))
		count(oracle, EXACT, pc, pc);
	else
		oracle->nr_doubted++;
}

/* Control has come to a frame by another way than the return from the last call. */
static void resume(struct oracle *oracle)
{
	size_t i, kept = 0;

	for (i = 0; i < oracle->nr_doubted; i++) {
		const struct walked *walked = &oracle->doubted[i];

		if (walked->nr > 1 && walked->frames[1] == oracle->tracee->regs.pc &&
		    goes_on_as(oracle->shadow, walked, 2))
			count(oracle, EXACT, walked->frames[0], 0);
		else
			oracle->doubted[kept++] = *walked;
	}
	oracle->nr_doubted = kept;
	convict_doubted(oracle);
}

/* Returns whether the instruction at @pc is a return, or a jump to where a register says. */
static bool is_indirect(const struct tracee *tracee, uint64_t pc)
{
	uint64_t code = tracee_peek(tracee, pc);

	return kstrobe_isa_peek(kstrobe_isa_find(NATIVE), (const uint8_t *)&code, sizeof(code)).flow >
	       KSTROBE_FLOW_CALL;
}

static bool is_on(const struct shadow *shadow, uint64_t sp)
{
	return sp - shadow->some_sp + STACK_REACH < 2 * STACK_REACH;
}

/* Drops the calls up to the one that has been resumed. Returns false if there is no such call. */
static bool return_on(struct shadow *shadow, const struct kstrobe_regs *regs)
{
	size_t nr = shadow->nr;

	while (nr && (shadow->at[nr - 1].resume != regs->pc || shadow->at[nr - 1].sp != sp_of(regs)))
		nr--;
	if (nr)
		shadow->nr = nr - 1;
	return nr;
}

/*
 * The programs have one fiber at a time. A context that starts afresh finds a return address as if
 * it had been called. On arm64, swapcontext() resumes in itself, beside its call of setcontext().
 */
static void switch_stacks(struct oracle *oracle)
{
	const struct tracee *tracee = oracle->tracee;
	struct shadow *shadow = &oracle->stacks[oracle->shadow == oracle->stacks];
	uint64_t sp, planted = handler_returns_to(tracee, &sp);
	size_t nr = shadow->nr;

	results.switches++;
	oracle->shadow = shadow;
	if (return_on(shadow, &tracee->regs))
		return;
	if (nr && shadow->at[nr - 1].sp == sp_of(&tracee->regs) &&
	    tracee->regs.pc - shadow->at[nr - 1].resume < 32) {
		shadow->nr--;
		return;
	}
	shadow->nr = 0;
	shadow->some_sp = sp;
	shadow->planted = planted;
	shadow_push(shadow, planted, sp, true);
}

/* A return leaves one frame. longjmp and an exception leave all that lie at or below sp. */
static void follow(struct oracle *oracle, const struct kstrobe_regs *before)
{
	struct shadow *shadow = oracle->shadow;
	const struct shadow_frame *top = shadow->nr ? &shadow->at[shadow->nr - 1] : NULL;
	uint64_t resume_at, pc = oracle->tracee->regs.pc, sp = sp_of(&oracle->tracee->regs);
	bool has_jumped = pc - before->pc > 15;

	if (was_call(oracle->tracee, before, &resume_at)) {
		shadow_push(shadow, resume_at, sp_of(before), false);
	} else if (top && top->resume == pc && top->sp == sp) {
		shadow->nr--;
	} else if (has_jumped && !is_on(shadow, sp) && is_indirect(oracle->tracee, before->pc)) {
		switch_stacks(oracle);
		resume(oracle);
	} else if (has_jumped && top && top->sp < sp && is_on(shadow, sp)) {
		while (shadow->nr && shadow->at[shadow->nr - 1].sp <= sp)
			shadow->nr--;
		resume(oracle);
	}
}

/* The newest call that has this return address is the one that has been resumed, wherever its frame now is. */
static void follow_go(struct oracle *oracle, const struct kstrobe_regs *before)
{
	struct shadow *shadow = oracle->shadow;
	size_t nr = shadow->nr;
	uint64_t resume_at;

	if (was_call(oracle->tracee, before, &resume_at)) {
		shadow_push(shadow, resume_at, 0, false);
		return;
	}
	while (nr && shadow->at[nr - 1].resume != oracle->tracee->regs.pc)
		nr--;
	if (!nr || !is_indirect(oracle->tracee, before->pc))
		return;
	results.switches += nr < shadow->nr;
	shadow->nr = nr - 1;
	resume(oracle);
}

struct oracle *oracle_start(char *const *argv)
{
	static struct oracle oracle;

	oracle.tracee = tracee_start(argv);
	oracle.program++;
	oracle.stacks[0] = (struct shadow) { .some_sp = sp_of(&oracle.tracee->regs) };
	oracle.stacks[1].nr = 0;
	oracle.shadow = oracle.stacks;
	return &oracle;
}

pid_t step_through(struct oracle *oracle)
{
	struct tracee *tracee = oracle->tracee;
	int pending = 0;

	while (pending >= 0 && pending != SIGSTOP) {
		struct kstrobe_regs before = tracee->regs;
		int delivered = pending;
		uint64_t resume_at, sp;

		judge(oracle);
		pending = tracee_step(tracee, delivered);
		if (delivered) {
			results.signals++;
			shadow_push(oracle->shadow, before.pc, sp_of(&before), true);
			resume_at = handler_returns_to(tracee, &sp);
			shadow_push(oracle->shadow, resume_at, sp, true);
		} else if (pending >= 0 && tracee->regs.pc != before.pc) {
			(oracle->is_go ? follow_go : follow)(oracle, &before);
		}
	}
	convict_doubted(oracle);
	return tracee->pid;
}

pid_t trace(char *const *argv)
{
	return step_through(oracle_start(argv));
}

uint64_t nr_steps(void)
{
	return results.steps[EXACT] + results.steps[CUT] + results.steps[WRONG];
}

void print_step_results(void)
{
	size_t i;

	fprintf(stderr, "# %" PRIu64 " steps, %.4f%% exact; %zu distinct pcs, %.3f%% exact\n", nr_steps(),
		100.0 * results.steps[EXACT] / nr_steps(), results.pcs.nr, 100 - 100.0 * results.inexact_pcs.nr / results.pcs.nr);
	for (i = 0; i < results.causes.keys.nr; i++)
		fprintf(stderr, "#   %6" PRIu64 " %s: %s\n", results.causes.counts.at[i],
			results.causes.keys.at[i].b == CUT ? "cut" : "WRONG",
			kstrobe_strings_get(&results.names, results.causes.keys.at[i].a));
}
