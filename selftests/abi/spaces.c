// SPDX-License-Identifier: GPL-2.0-only
/* How the reader learns of generated code, and what a JVM's layout does. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>

#include "lib/jvm.h"
#include "lib/session.h"
#include "lib/test.h"

#define MAX_DEPTH 16

static struct kstrobe_range ranges[KSTROBE_MAX_LISTED_RANGES];

static void *map_code(size_t size, int fd)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);
}

static int follow_self(void)
{
	int fd = open_session();

	CALL(fd, CONFIG,
	     ARGUMENT(config, .max_depth = MAX_DEPTH, .flags = KSTROBE_CONFIG_NO_DEFER));
	CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_PROCESS, .id = getpid()));
	return fd;
}

/* Takes the next pending address space. Its id is zero if none comes in time. */
static struct kstrobe_ioc_space next_pending(int fd, int milliseconds)
{
	struct kstrobe_ioc_space space = {
		.ranges = (uintptr_t)ranges, .max_ranges = ARRAY_SIZE(ranges),
	};

	while (poll(&(struct pollfd) { fd, POLLPRI }, 1, milliseconds) > 0 && CALL(fd, SPACE, &space))
		;
	return space;
}

static bool is_listed(const struct kstrobe_ioc_space *space, const void *start, bool in_file)
{
	size_t i = 0;

	while (i < space->nr_ranges &&
	       (uintptr_t)start - ranges[i].start >= ranges[i].end - ranges[i].start)
		i++;
	return i < space->nr_ranges && !!ranges[i].file_id == in_file;
}

TEST(anonymous_code_is_announced_and_so_is_each_file_after_it)
{
	struct kstrobe_ioc_space first, second;
	int fd = follow_self();
	void *code;

	NEEDS_FEATURE(MAP_HOOKS, "no-kprobes");
	ASSERT_EQ(0, PLAIN(fd, START));
	EXPECT_EQ(0, next_pending(fd, 0).space);
	code = map_code(4096, -1);
	first = next_pending(fd, 60000);
	EXPECT_EQ(getpid(), first.pid);
	EXPECT_EQ(getpid(), first.tid);
	EXPECT_TRUE(is_listed(&first, code, false));
	PLAIN(fd, SAMPLE_NOW);
	EXPECT_EQ(first.space, next_sample(fd, NULL)->space);

	map_code(4096, -1);
	EXPECT_EQ(0, next_pending(fd, 0).space);
	code = map_code(4096, open("/bin/sh", O_RDONLY));
	second = next_pending(fd, 60000);
	EXPECT_EQ(first.space, second.space);
	EXPECT_TRUE(is_listed(&second, code, true));

	EXPECT_EQ(-EFAULT, CALL(fd, SPACE, ARGUMENT(space, .space = first.space, .max_ranges = 1)));
	second.max_ranges = 1;
	EXPECT_EQ(0, CALL(fd, SPACE, &second));
	EXPECT_EQ(1, second.nr_ranges);
}

TEST(shared_code_is_anonymous_if_it_can_have_been_generated)
{
	int fd = follow_self(), memory = memfd_create("code", 0), program = open("/bin/sh", O_RDONLY);
	const int access = PROT_READ | PROT_EXEC;
	void *shared, *view, *loaded, *installed;
	struct kstrobe_ioc_space space;

	ASSERT_EQ(0, ftruncate(memory, 4096));
	shared = mmap(NULL, 4096, access, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	view = mmap(NULL, 4096, access, MAP_SHARED, memory, 0);
	loaded = mmap(NULL, 4096, access, MAP_PRIVATE, memory, 0);
	installed = mmap(NULL, 4096, access, MAP_SHARED, program, 0);
	ASSERT_EQ(0, PLAIN(fd, START));
	space = next_pending(fd, 60000);
	EXPECT_TRUE(is_listed(&space, shared, false));
	EXPECT_TRUE(is_listed(&space, view, false));
	EXPECT_TRUE(is_listed(&space, loaded, true));
	EXPECT_TRUE(is_listed(&space, installed, true));
}

/* A page fault's sample does not wait for a scan, as that of SAMPLE_NOW would. */
TEST(moving_code_cuts_no_stack)
{
	struct kstrobe_ioc_source faults = {
		.kind = KSTROBE_SOURCE_PERF, .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS, .period = 1,
	};
	const size_t page = getpagesize();
	char *code = map_code(page, open("/bin/sh", O_RDONLY));
	char *room = mmap(NULL, 20 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *data = mmap(NULL, 20 * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const struct kstrobe_sample *sample;
	int fd = follow_self(), i, nr = 0;

	NEEDS_FEATURE(MAP_HOOKS, "no-kprobes");
	ASSERT_EQ(0, CALL(fd, SOURCE, &faults));
	ASSERT_EQ(0, PLAIN(fd, START));
	for (i = 0; i < 20; i++) {
		code = mremap(code, page, page, MREMAP_MAYMOVE | MREMAP_FIXED, room + i * page);
		ASSERT_NE(MAP_FAILED, code);
		data[i * page] = 1;
	}
	ASSERT_EQ(0, PLAIN(fd, STOP));
	for (; (sample = next_sample(fd, NULL)); nr++)
		EXPECT_NE(KSTROBE_END_MAPPINGS, sample->end);
	EXPECT_GE(nr, 20);
}

TEST(a_layout_belongs_to_one_space_for_its_life)
{
	struct kstrobe_ioc_space parent, child;
	int fd;

	map_code(4096, -1);
	fd = follow_self();
	parent = next_pending(fd, 60000);
	EXPECT_EQ(-EINVAL,
		  CALL(fd, JVM_LOAD, ARGUMENT(jvm, .space = parent.space, .layout.flags = 16)));
	EXPECT_EQ(0, CALL(fd, JVM_LOAD, ARGUMENT(jvm, .space = parent.space)));
	EXPECT_EQ(-EEXIST, CALL(fd, JVM_LOAD, ARGUMENT(jvm, .space = parent.space)));

	NEEDS_FEATURE(TASK_HOOKS, "no-tracepoints");
	if (!fork())
		_exit(pause());
	child = next_pending(fd, 60000);
	ASSERT_GT(child.pid, 0);
	ASSERT_NE(getpid(), child.pid);
	EXPECT_EQ(0, CALL(fd, JVM_LOAD, ARGUMENT(jvm, .space = child.space)));
	kill(child.pid, SIGKILL);
	wait(NULL);
	EXPECT_TRUE(EVENTUALLY(CALL(fd, SPACE, ARGUMENT(space, .space = child.space)) == -ENOENT));
}

static __attribute__((noipa)) void spin(long rounds)
{
	while (rounds--)
		__asm__ volatile("");
}

/* It runs code in each blob in turn. The rig fails the run if the kernel complains. */
TEST(a_jvm_full_of_nonsense_gives_sound_records)
{
	struct fake_jvm *jvm = map_code(sizeof(*jvm), -1);
	struct kstrobe_ioc_jvm request = { 0 };
	uint64_t random = 1, round, walked = 0;
	const struct kstrobe_sample *sample;
	int fd = follow_self();

	fake_jvm_init(jvm, 0, &request.layout, &(struct kstrobe_jvm_names) { 0 });
	request.space = next_pending(fd, 60000).space;
	ASSERT_EQ(0, CALL(fd, JVM_LOAD, &request));
	ASSERT_EQ(0, add_clock(fd, 2000));
	ASSERT_EQ(0, PLAIN(fd, START));

	for (round = 0; round < 30000 && walked < 1000; round++) {
		uint8_t *code = jvm->blob[round % FAKE_NR_BLOBS].code;

		fake_jvm_init(jvm, 0, &request.layout, &(struct kstrobe_jvm_names) { 0 });
		fake_jvm_scribble(jvm, &random);
		memcpy(code, spin, 64);
		__builtin___clear_cache((char *)code, (char *)code + 64);
		((void (*)(long))code)(200000);

		while ((sample = next_sample(fd, NULL))) {
			walked += !!(sample->header.flags & KSTROBE_SAMPLE_JVM);
			ASSERT_LE(sample->nr_user, 2 * MAX_DEPTH);
			ASSERT_EQ(sample->header.size - sample->frames_offset,
				  8 * (sample->nr_kernel + sample->nr_user));
		}
	}
	EXPECT_GE(walked, 1000);
}

TEST_MAIN
