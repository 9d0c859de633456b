// SPDX-License-Identifier: GPL-2.0-only
/* From when on a sample is known to be of the generated code that is there now. */
#include <sys/mman.h>

#include "lib/test.h"
#include "runtime/jit/changes.h"

static struct kstrobe_code_changes changes;
static struct kstrobe_remote remote;

static struct kstrobe_code_age age_now(const char *code)
{
	struct kstrobe_code_age age;

	changes.run++;
	kstrobe_remote_forget(&remote);
	if (kstrobe_code_find_age(&changes, &remote, (uintptr_t)code, &age))
		abort();
	return age;
}

TEST(code_that_replaces_code_is_known_from_when_it_is_seen_and_other_code_from_before)
{
	char *code = mmap(NULL, KSTROBE_REMOTE_BLOCK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint64_t written;

	ASSERT_EQ(0, kstrobe_remote_init(&remote, getpid()));
	strcpy(code, "first");
	memset(code + 512, 0xcc, 512);
	EXPECT_EQ(0, age_now(code).since);

	for (size_t offset = 256; offset <= 512; offset += 256) {
		written = kstrobe_now();
		strcpy(code + offset, "appended");
		EXPECT_LE(age_now(code + offset).since, written);
	}

	written = kstrobe_now();
	strcpy(code + 256, "replaced");
	EXPECT_GE(age_now(code + 256).since, written);
	EXPECT_EQ(3, age_now(code + 256).generation);

	kstrobe_remote_deinit(&remote);
	kstrobe_code_changes_deinit(&changes);
}

TEST_MAIN
