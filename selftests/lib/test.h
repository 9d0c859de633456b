/* SPDX-License-Identifier: GPL-2.0-only */
/* The kselftest harness, as every test here uses it. */
#ifndef KSTROBE_TEST_H
#define KSTROBE_TEST_H

#include <sanitizer/lsan_interface.h>
#include <unistd.h>

/* The function is null in a build without LeakSanitizer. */
#pragma weak __lsan_do_recoverable_leak_check

/* The harness ends each test with _exit(), at which LeakSanitizer would not run by itself. */
static inline void __attribute__((noreturn)) exit_after_leak_check(int status)
{
	if (!status && __lsan_do_recoverable_leak_check && __lsan_do_recoverable_leak_check())
		status = 1;
	_exit(status);
}

#define _exit exit_after_leak_check
#include <kselftest_harness.h>
#undef _exit

#include "lib/scratch.h"

/* An emulated guest on a busy host is slow. No test depends on this. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 1800

/* The harness's own would forget an expectation that has already failed. */
#undef SKIP
#define SKIP(leave, tag) do {					\
	_metadata->skip = _metadata->passed;			\
	strcpy(_metadata->results->reason, tag);		\
	leave;							\
} while (0)

/* For a helper that uses ASSERT or EXPECT. */
#define TEST_CONTEXT struct __test_metadata *_metadata

#define EXPECT_FILE(path, pattern) \
	EXPECT_TRUE(matches(read_file(path, NULL), pattern)) \
		TH_LOG("it has: %.3000s", read_file(path, NULL))

/* KSTROBE_TEST=NAME runs one test alone. A program that has no such test runs none. */
static inline int run_chosen_tests(int argc, char **argv)
{
	struct __test_metadata *test = _fixture_global.tests;
	const char *chosen = getenv("KSTROBE_TEST");

	if (!chosen || !*chosen)
		return test_harness_run(argc, argv);
	while (test && strcmp(test->name, chosen) != 0)
		test = test->next;
	if (!test) {
		printf("1..0 # no test is named %s\n", chosen);
		return KSFT_FAIL;
	}
	_fixture_global.tests = test;
	test->next = NULL;
	return test_harness_run(argc, argv);
}

#define TEST_MAIN							\
	static void __attribute__((constructor)) order_last(void)	\
	{								\
		if (!__constructor_order)				\
			__constructor_order = _CONSTRUCTOR_ORDER_BACKWARD; \
	}								\
	int main(int argc, char **argv)					\
	{								\
		scratch_create();					\
		return run_chosen_tests(argc, argv);			\
	}

#endif
