/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs "kstrobe record", and checks the folded stacks that it wrote. */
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
#define WHOLE	"^" ANY "([^[]|\\[vdso)"
#define START	"^" ANY "_start;__libc_start_main[^;]*;" ANY
#define MAIN	START "main;"
#define THREAD	"^" ANY "(libc[^;]*|_*clone3?|thread_start);(libc[^;]*|start_thread);"
#define CUT(reason) "^" ANY "\\[cut: " reason "\\];"

/* The pattern of the kernel's frames from a read() of /dev/zero on. It ends before the last "[k]". */
const char *read_of_zero(void);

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
/* Of the samples that have a user stack. */
#define EXPECT_WHOLE(recording, per_mille) \
	EXPECT_TRUE(stacks_are(recording, USER_PART, ";", WHOLE, per_mille))
#define EXPECT_SAYS(recording, pattern) \
	EXPECT_TRUE(matches((recording)->messages, pattern)) \
		TH_LOG("it said: %s", (recording)->messages)
#define EXPECT_NO_WARNING(recording) \
	EXPECT_FALSE(matches((recording)->messages, "warning")) \
		TH_LOG("it said: %s", (recording)->messages)

/* For what a board has no room for */
#define NEEDS_MEMORY() do {							\
	if (sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) < 512L << 20)	\
		SKIP(return, "little-memory");					\
} while (0)

#define NEEDS_NAMESPACES() do {			\
	if (access("/proc/self/ns/pid", F_OK))	\
		SKIP(return, "no-namespaces");	\
} while (0)

#define NEEDS(workload, tag) do {		\
	if (!has_workload(workload))		\
		SKIP(return, tag);		\
} while (0)

#endif
