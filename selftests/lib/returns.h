/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a program with and without probes, and compares what it does. */
#ifndef KSTROBE_TEST_RETURNS_H
#define KSTROBE_TEST_RETURNS_H

#include "lib/recording.h"
#include "lib/test.h"

/* The command must succeed and print something, and then do just the same under @options. */
static inline const struct recording *record_unharmed(TEST_CONTEXT, const char *options,
						      const char *command)
{
	const struct recording *run;

	EXPECT_EQ(0, shell("%s >expected && test -s expected", command));
	run = record("--ring-size 32M %s -- %s", options, command);
	EXPECT_EQ(0, run->status) TH_LOG("%s: %s", options, run->messages);
	EXPECT_EQ(0, shell("diff expected output >&2"))
		TH_LOG("%s changed what %s does", options, command);
	return run;
}

#define UNHARMED(options, command) record_unharmed(_metadata, options, command)

/* So many whole stacks end with these callers and this function, and no other has that leaf. */
#define EXPECT_RETURNS(count, run, callers, function) do {				\
	EXPECT_EQ(count, samples(run, USER_PART, ";" function "$"))			\
		shell("cat messages >&2; grep -E ';%s [0-9]+$' out.folded >&2", function); \
	EXPECT_EQ(count, samples(run, USER_PART, ";" callers function "$"));		\
	EXPECT_EQ(0, samples(run, USER_PART, "\\[cut: .*;" function "$"));		\
} while (0)

#define EXPECT_UNFINISHED(count, run, function) \
	EXPECT_SAYS(run, "    " #count " of uretprobe:([^\n]*:)?" function "\n")
#define EXPECT_ALL_RETURNED(run) \
	EXPECT_FALSE(matches((run)->messages, "warning|unfinished")) \
		TH_LOG("it said: %s", (run)->messages)

#endif
