// SPDX-License-Identifier: GPL-2.0-only
/* Checks the walk at every instruction of some programs, from their first to their exit. */
#include "kstrobe/kstrobe.h"
#include "lib/stepper.h"
#include "lib/test.h"

#define MIN_STEPS 1000000

static void expect_no_wrong_walk(TEST_CONTEXT)
{
	print_step_results();
	EXPECT_EQ(0, results.steps[WRONG]);
}

static void expect_exact_walks(TEST_CONTEXT)
{
	expect_no_wrong_walk(_metadata);
	EXPECT_GE(results.steps[EXACT] * 1000, nr_steps() * 999);
	EXPECT_LE(results.inexact_pcs.nr * 200, results.pcs.nr);
}

/* Under emulation, all four programs take half an hour. */
TEST(debians_programs_unwind_exactly_at_every_instruction)
{
	bool is_quick = *(getenv("KSTROBE_QUICK") ?: "");

	share_one_cpu();
	trace((char *[]) { "date", "-u", "-d", "2020-02-29 + 1 year", NULL });
	if (!is_quick) {
		trace((char *[]) { "xz", "-0", "-c", "/etc/passwd", NULL });
		trace((char *[]) { "ls", "-l", "/etc/passwd", NULL });
		trace((char *[]) { "sort", "/etc/passwd", NULL });
	}
	EXPECT_GE(nr_steps(), is_quick ? MIN_STEPS / 10 : MIN_STEPS);
	expect_exact_walks(_metadata);
}

TEST(so_do_a_signal_a_longjmp_and_an_exception)
{
	if (!has_workload("flow"))
		SKIP(return, "no-c++");
	share_one_cpu();
	trace((char *[]) { text_of("%s/flow", getenv("W")), NULL });
	EXPECT_GT(results.signals, 0);
	expect_exact_walks(_metadata);
}

/* For arm64, its compiler's CFI describes only the bodies of functions. */
TEST(so_does_rust)
{
	if (!has_workload("chain-rust"))
		SKIP(return, "no-rust");
	share_one_cpu();
	trace((char *[]) { text_of("%s/chain-rust", getenv("W")), "formats", NULL });
	expect_exact_walks(_metadata);
}

TEST(so_do_switches_between_fibers)
{
	char *fibers = text_of("%s/fibers", getenv("W"));

	share_one_cpu();
	trace((char *[]) { fibers, "swapping", NULL });
	trace((char *[]) { text_of("%s-static", fibers), "ending", NULL });
	trace((char *[]) { text_of("%s-static", fibers), "by_hand", NULL });
	EXPECT_GT(results.switches, 300);
	expect_exact_walks(_metadata);
}

/*
 * The calls that are under way at the start come from a walk. All but the outermost few then return,
 * and so are checked too.
 */
TEST(so_does_go_that_calls_c_is_called_back_and_grows_its_stack)
{
	struct oracle *oracle;
	struct walked first;
	int tries = 0;

	if (!has_workload("cgo"))
		SKIP(return, "no-go");
	share_one_cpu();
	do {
		ASSERT_LT(tries++, 20);
		oracle = oracle_start((char *[]) { text_of("%s/cgo", getenv("W")), "stepped", NULL });
		tracee_run_to_stop(oracle->tracee);
	} while (!tracee_run_alone_to_stop(oracle->tracee));
	oracle->is_go = true;
	ASSERT_EQ(KSTROBE_END_ROOT, tracee_unwind(oracle->tracee, first.frames, &first.nr));
	while (--first.nr)
		shadow_push(oracle->shadow, first.frames[first.nr] + 1, 0, false);
	kill(step_through(oracle), SIGKILL);
	EXPECT_GT(results.switches, 0);
	expect_no_wrong_walk(_metadata);
	EXPECT_GE(results.steps[EXACT] * 1000, nr_steps() * 999);
}

/* Only the function that hides its frame is cut. */
TEST(so_does_generated_code_with_a_map_and_without)
{
	char *generated = text_of("%s/generated", getenv("W"));

	share_one_cpu();
	trace((char *[]) { generated, "private", "none", "1", NULL });
	unlink(text_of("/tmp/perf-%d.map", trace((char *[]) { generated, "private", "map", "1", NULL })));
	expect_exact_walks(_metadata);
}

/* Some code gets no rule in that way, so many more walks are cut. */
TEST(rules_from_reading_the_code_give_no_wrong_walk)
{
	char *const programs[][5] = {
		{ "date", "-u", "-d", "2020-02-29 + 1 year" }, { "xz", "-0", "-c", "/etc/passwd" },
		{ "ls", "-l", "/etc/passwd" }, { "perl", "-e", "eval { die sort split //, $0 }" },
	};
	size_t i;

	share_one_cpu();
	for (i = 0; i < (*(getenv("KSTROBE_QUICK") ?: "") ? 1 : ARRAY_SIZE(programs)); i++) {
		struct oracle *oracle = oracle_start(programs[i]);

		oracle->tracee->origins = 1U << KSTROBE_FROM_CODE;
		step_through(oracle);
	}
	expect_no_wrong_walk(_metadata);
	EXPECT_GE(results.steps[EXACT], nr_steps() / 2);
}

TEST_MAIN
