/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs "kstrobe record" for a test that also needs the ioctls. Other tests use recording.sh. */
#ifndef KSTROBE_TEST_RECORDING_H
#define KSTROBE_TEST_RECORDING_H

#include "base/util.h"
#include "lib/folded.h"
#include "lib/scratch.h"

/* For a shell command that does more than this. */
#define RECORD "kstrobe record -o out.folded"

/* Parts of patterns. libc's own functions have names only if its debug file is installed. */
#define ANY	"[^;]+;"
#define SOME	"(" ANY ")*"
#define MAIN	"^" ANY "_start;__libc_start_main[^;]*;" ANY "main;"

struct recording {
	int status;
	const char *messages;
	struct folded folded;
};

/* Runs a shell command, then reads its standard error and any out.folded. */
const struct recording *run_recording(const char *format, ...) __printf(1, 2);
#define record(...) run_recording(RECORD " %s", text_of(__VA_ARGS__))

/* The samples whose stacks match. */
uint64_t samples(const struct recording *recording, enum part part, const char *pattern);
/*
 * Whether at least 20 samples match @chosen, and @per_mille of those match @expected too.
 * It prints what is amiss.
 */
bool stacks_are(const struct recording *recording, enum part part, const char *chosen,
		const char *expected, unsigned int per_mille);

/* Every sample with this leaf has these callers. */
#define EXPECT_CALLERS(recording, callers, leaf) \
	EXPECT_TRUE(stacks_are(recording, USER_PART, ";" leaf "$", callers leaf "$", 1000))
#define EXPECT_SAYS(recording, pattern) \
	EXPECT_TRUE(matches((recording)->messages, pattern)) \
		TH_LOG("it said: %s", (recording)->messages)

#endif
