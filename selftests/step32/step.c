// SPDX-License-Identifier: GPL-2.0-only
/* Checks the walk at every instruction of some 32-bit programs. This is such a program itself. */
#include <glob.h>

#include "lib/stepper.h"
#include "lib/test.h"

#ifdef __arm__
#define ROOTS "armhf", "armel"
#else
#define ROOTS "i386"
#endif

static bool is_quick(void)
{
	return *(getenv("KSTROBE_QUICK") ?: "");
}

static void expect_few_cuts(TEST_CONTEXT)
{
	print_step_results();
	EXPECT_EQ(0, results.steps[WRONG]);
	EXPECT_GE(results.steps[EXACT] * 1000, nr_steps() * 995);
}

TEST(debians_programs_have_no_wrong_walk)
{
	static const char *const roots[] = { ROOTS };
	size_t i;

	share_one_cpu();
	for (i = 0; i < (is_quick() ? 1 : ARRAY_SIZE(roots)); i++) {
		char *bin = text_of("/run/compat/%s/usr/bin", roots[i]);

		trace((char *[]) { text_of("%s/busybox", bin), "awk", "{ printf \"%s %g\", $1, NR / 7 }", "/etc/hosts", NULL });
		if (!is_quick())
			trace((char *[]) { text_of("%s/xz", bin), "-0", "-c", "/etc/hosts", NULL });
	}
	EXPECT_GE(nr_steps(), 50000);
	expect_few_cuts(_metadata);
}

TEST(nor_has_any_compilers_code_with_its_signals_and_jumps)
{
	glob_t variants;
	size_t i;

	share_one_cpu();
	ASSERT_EQ(0, glob(text_of("%s/32/compat-%s", getenv("W"), is_quick() ? "small" : "*"), 0, NULL, &variants));
	for (i = 0; i < variants.gl_pathc; i++)
		trace((char *[]) { variants.gl_pathv[i], "stepped", NULL });
	EXPECT_EQ(4 * variants.gl_pathc, results.signals);
	expect_few_cuts(_metadata);
}

TEST_MAIN
