// SPDX-License-Identifier: GPL-2.0-only
/*
 * Single-steps programs from their first instruction to their exit, keeps a shadow of
 * the call stack from what the CPU does, and compares a walk with it at every step.
 */
#include <inttypes.h>
#include <sched.h>

#include "base/intern.h"
#include "kstrobe/kstrobe.h"
#include "lib/test.h"
#include "lib/tracee.h"
#include "unwind/lookup.h"

#define MIN_STEPS 1000000

/*
 * Each time that libgcc lands an exception on arm64, it overwrites its own saved x30 some 900
 * instructions before it leaves. No walk can be right there, so that is gone through only once.
 */
#ifdef __x86_64__
#define FLOW_ARGUMENT NULL
#else
#define FLOW_ARGUMENT "plain"
#endif

struct shadow_frame {
	uint64_t resume;	/* where control comes back to */
	uint64_t sp;		/* and with which sp */
	bool exact;		/* no call lies before @resume */
};

struct shadow {
	struct shadow_frame at[TRACEE_MAX_FRAMES];
	size_t nr;
};

enum verdict { EXACT, CUT, WRONG_BY_CFI, WRONG, NR_VERDICTS };

static struct {
	uint64_t steps[NR_VERDICTS], signals;
	struct kstrobe_pairs pcs, inexact_pcs;
	struct kstrobe_strings names;
	struct kstrobe_tally causes;	/* a function's name, and a verdict */
} results;

static uint64_t sp_of(const struct kstrobe_regs *regs)
{
	return regs->reg[NATIVE->sp];
}

#ifdef __x86_64__
/* A call pushes the address just past itself, and goes elsewhere. */
static bool was_call(const struct tracee *tracee, const struct kstrobe_regs *before,
		     uint64_t *resume)
{
	if (sp_of(&tracee->regs) != sp_of(before) - 8)
		return false;
	*resume = tracee_peek(tracee, sp_of(&tracee->regs));
	return *resume - before->pc - 2 < 14 && tracee->regs.pc != *resume;
}

static uint64_t handler_returns_to(const struct tracee *tracee, uint64_t *sp)
{
	*sp = sp_of(&tracee->regs) + 8;
	return tracee_peek(tracee, sp_of(&tracee->regs));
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

static void push(struct shadow *shadow, uint64_t resume, uint64_t sp, bool exact)
{
	if (shadow->nr == TRACEE_MAX_FRAMES - 1)
		ksft_exit_fail_msg("the shadow stack overflowed\n");
	shadow->at[shadow->nr++] = (struct shadow_frame) { resume, sp, exact };
}

/* A return leaves one frame. longjmp and an exception leave all that lie at or below sp. */
static void follow(struct shadow *shadow, const struct tracee *tracee,
		   const struct kstrobe_regs *before)
{
	const struct shadow_frame *top = shadow->nr ? &shadow->at[shadow->nr - 1] : NULL;
	uint64_t resume, pc = tracee->regs.pc, sp = sp_of(&tracee->regs);

	if (was_call(tracee, before, &resume)) {
		push(shadow, resume, sp_of(before), false);
	} else if (top && top->resume == pc && top->sp == sp) {
		shadow->nr--;
	} else if (top && top->sp < sp && pc - before->pc > 15) {
		while (shadow->nr && shadow->at[shadow->nr - 1].sp <= sp)
			shadow->nr--;
	}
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

/* Whether every rule that the walk took up to its mistake was the program's own. */
static bool followed_cfi(struct tracee *tracee, const uint64_t *frames, size_t nr)
{
	uint32_t offset;

	while (nr--) {
		const struct tracee_file *file = tracee_locate(tracee, frames[nr], &offset);

		if (!file ||
		    kstrobe_table_lookup(file->cfi->data, offset)->kind == KSTROBE_RULE_NONE)
			return false;
	}
	return true;
}

static void judge(struct tracee *tracee, const struct shadow *shadow, unsigned int program)
{
	uint64_t frames[TRACEE_MAX_FRAMES], pc = tracee->regs.pc;
	size_t nr, same = 1;
	int end = tracee_unwind(tracee, frames, &nr);
	enum verdict verdict = CUT;

	while (same < nr && same <= shadow->nr &&
	       frames[same] == shadow->at[shadow->nr - same].resume -
	       !shadow->at[shadow->nr - same].exact)
		same++;
	if (end == KSTROBE_END_ROOT && frames[0] == pc && same == nr && nr == shadow->nr + 1)
		verdict = EXACT;
	else if (end == KSTROBE_END_ROOT)
		verdict = followed_cfi(tracee, frames, same) ? WRONG_BY_CFI : WRONG;

	results.steps[verdict]++;
	kstrobe_pairs_intern(&results.pcs, pc, program);
	if (verdict == EXACT)
		return;
	kstrobe_pairs_intern(&results.inexact_pcs, pc, program);
	kstrobe_tally_add(&results.causes,
			  kstrobe_strings_add(&results.names,
					      function_at(tracee, frames[same - 1])),
			  verdict, 1);
}

static void trace(char *const *argv, unsigned int program)
{
	struct tracee *tracee = tracee_start(argv);
	struct shadow shadow = { .nr = 0 };
	int pending = 0;

	while (pending >= 0) {
		struct kstrobe_regs before = tracee->regs;
		int delivered = pending;
		uint64_t resume, sp;

		judge(tracee, &shadow, program);
		pending = tracee_step(tracee, delivered);
		if (delivered) {
			results.signals++;
			push(&shadow, before.pc, sp_of(&before), true);
			resume = handler_returns_to(tracee, &sp);
			push(&shadow, resume, sp, true);
		} else if (pending >= 0 && tracee->regs.pc != before.pc) {
			follow(&shadow, tracee, &before);
		}
	}
}

static void print_causes(void)
{
	static const char *const verdicts[] = {
		[CUT] = "cut", [WRONG_BY_CFI] = "wrong, as its CFI says", [WRONG] = "WRONG",
	};
	size_t i;

	for (i = 0; i < results.causes.keys.nr; i++)
		fprintf(stderr, "#   %6" PRIu64 " %s: %s\n", results.causes.counts.at[i],
			verdicts[results.causes.keys.at[i].b],
			kstrobe_strings_get(&results.names, results.causes.keys.at[i].a));
}

TEST(every_instruction_unwinds_exactly)
{
	uint64_t steps;

	if (!has_workload("flow"))
		SKIP(return, "no-c++");
	/* Waking the tracee on another CPU costs far more than its instruction. */
	pin_to_cpu(sched_getcpu());

	trace((char *[]) { text_of("%s/flow", getenv("W")), FLOW_ARGUMENT, NULL }, 0);
	trace((char *[]) { "date", "-u", "-d", "2020-02-29 + 1 year", NULL }, 1);
	trace((char *[]) { "xz", "-0", "-c", "/etc/passwd", NULL }, 2);
	trace((char *[]) { "ls", "-l", "/etc/passwd", NULL }, 3);
	trace((char *[]) { "sort", "/etc/passwd", NULL }, 4);

	steps = results.steps[EXACT] + results.steps[CUT] + results.steps[WRONG_BY_CFI] +
		results.steps[WRONG];
	TH_LOG("%" PRIu64 " steps, %.4f%% exact; %zu distinct pcs, %.3f%% exact", steps,
	       100.0 * results.steps[EXACT] / steps, results.pcs.nr,
	       100 - 100.0 * results.inexact_pcs.nr / results.pcs.nr);
	print_causes();

	EXPECT_GE(steps, MIN_STEPS);
	EXPECT_GT(results.signals, 0);
	EXPECT_GE(results.steps[EXACT] * 1000, steps * 999);
	EXPECT_LE(results.inexact_pcs.nr * 200, results.pcs.nr);
	EXPECT_EQ(0, results.steps[WRONG]);
}

TEST_MAIN
