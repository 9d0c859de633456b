// SPDX-License-Identifier: GPL-2.0-only
/* Under the sanitizers, a test that leaks memory fails. */
#include "lib/test.h"

#define NR_BLOCKS 10

/* Several blocks leak, since a register may still point at the last one. */
TEST(a_test_that_leaks_on_request)
{
	void *volatile block;
	int i;

	for (i = 0; i < NR_BLOCKS; i++) {
		block = malloc(100);
		ASSERT_NE(NULL, block);
		if (!getenv("LEAK"))
			free(block);
	}
}

TEST(a_leak_fails_its_test)
{
	if (!__lsan_do_recoverable_leak_check)
		SKIP(return, "no-sanitizer");
	setenv("KSTROBE_TEST", "a_test_that_leaks_on_request", 1);
	setenv("LEAK", "1", 1);
	EXPECT_EQ(KSFT_FAIL, shell("$TESTS/unit/leaks >output 2>&1"));
	EXPECT_FILE("output", "LeakSanitizer: detected memory leaks.*\nnot ok 1 ");
}

TEST_MAIN
