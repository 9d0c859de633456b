// SPDX-License-Identifier: GPL-2.0-only
/* KSTROBE_SOURCE_USER_RETURN, by the ioctls alone. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include "lib/session.h"
#include "lib/test.h"

#define LINK (ON_X86 ? 0 : 30)
#define POINT(type, place, ...) \
	{ .offset = own_offset(place), .kind = KSTROBE_POINT_##type, __VA_ARGS__ }

/* add_one() returns its argument plus one, and jump_to() jumps to its second argument. */
long add_one(long value), jump_to(long value, long (*function)(long));
/* This calls jump_to(), and has a nop at the return address. */
long pads_its_call(long value, long (*function)(long));
extern char add_one_return[], system_call[];

asm(".globl add_one, add_one_return, jump_to, pads_its_call, system_call\n");
#ifdef __x86_64__
asm(".text\n"
	"add_one: lea 1(%rdi), %rax\n"
	"add_one_return: ret\n"
	"jump_to: jmp *%rsi\n"
	"pads_its_call: push %rax; call jump_to; .byte 0x0f, 0x1f, 0x44, 0, 0; pop %rcx; ret\n"
	"system_call: syscall\n");
#else
asm(".text\n"
	".balign 4\n"
	"add_one: add x0, x0, #1\n"
	"add_one_return: ret\n"
	"jump_to: br x1\n"
	"pads_its_call: str x30, [sp, #-16]!; bl jump_to; nop; ldr x30, [sp], #16; ret\n"
	"system_call: svc #0\n");
#endif

static uint64_t own_offset(void *code)
{
	Dl_info place;

	dladdr(code, &place);
	return (char *)code - (char *)place.dli_fbase;
}

static int own_session(void)
{
	int fd = open_session();

	load_own_tables(fd);
	CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_PROCESS, .id = getpid()));
	return fd;
}

static struct kstrobe_ioc_source source_of(const struct kstrobe_point *points, size_t nr)
{
	return (struct kstrobe_ioc_source) {
		.kind = KSTROBE_SOURCE_USER_RETURN, .period = 1,
		.site = {
			.fd = open("/proc/self/exe", O_RDONLY), .offset = points->offset,
			.points = (uintptr_t)points, .nr_points = nr,
		},
	};
}

static int add_points(int fd, const struct kstrobe_point *points, size_t nr)
{
	struct kstrobe_ioc_source source = source_of(points, nr);
	int result = CALL(fd, SOURCE, &source);

	close(source.site.fd);
	return result;
}

#define ADD(fd, ...) ({						\
	const struct kstrobe_point list[] = { __VA_ARGS__ };	\
								\
	add_points(fd, list, ARRAY_SIZE(list));			\
})
#define ADD_ONE		POINT(ENTRY, add_one), POINT(RETURN, add_one_return, .reg = LINK)
#define JUMP_TO		POINT(ENTRY, jump_to), POINT(INDIRECT, jump_to)

static struct kstrobe_ioc_call_stats calls_of(int fd, uint32_t id)
{
	struct kstrobe_ioc_call_stats stats = { .id = id };

	CALL(fd, CALL_STATS, &stats);
	return stats;
}

static const struct kstrobe_return *result_of(const struct kstrobe_sample *sample)
{
	return kstrobe_record_part(sample, sample->detail_offset);
}

static void *seen_return_address;

__attribute__((noipa)) static long sleeps(long microseconds)
{
	seen_return_address = __builtin_return_address(0);
	usleep(microseconds);
	return 42;
}

TEST(a_return_has_its_value_its_duration_and_a_whole_stack)
{
	const struct kstrobe_sample *sample;
	uint64_t before;
	int fd;

	NEEDS_FEATURE(USER_RETURN, "no-uprobes");
	pin_to_cpu(sched_getcpu());
	fd = own_session();
	ASSERT_EQ(0, ADD(fd, JUMP_TO));
	ASSERT_EQ(0, PLAIN(fd, START));
	before = kstrobe_now();
	EXPECT_EQ(42, jump_to(30000, sleeps));

	sample = next_sample(fd, NULL);
	ASSERT_NE(NULL, sample);
	EXPECT_EQ(KSTROBE_SAMPLE_RETURN, sample->header.flags);
	EXPECT_EQ(KSTROBE_END_ROOT, sample->end);
	EXPECT_EQ(42, result_of(sample)->value);
	EXPECT_GE(result_of(sample)->duration, 30 * NSEC_PER_MSEC);
	EXPECT_LT(result_of(sample)->duration, kstrobe_now() - before);
	EXPECT_EQ(own_offset(jump_to), KSTROBE_FRAME_OFFSET(kstrobe_sample_frames(sample)[0]));
	EXPECT_EQ(own_offset(seen_return_address) - 1,
		  KSTROBE_FRAME_OFFSET(kstrobe_sample_frames(sample)[1]));
	EXPECT_EQ(NULL, next_sample(fd, NULL));
}

TEST(sources_share_an_exit_and_each_counts_its_own_calls)
{
	int fd, i;

	NEEDS_FEATURE(USER_RETURN, "no-uprobes");
	fd = own_session();
	ASSERT_EQ(0, ADD(fd, ADD_ONE));
	ASSERT_EQ(0, ADD(fd, ADD_ONE));
	ASSERT_EQ(0, ADD(fd, JUMP_TO));
	ASSERT_EQ(0, PLAIN(fd, START));
	for (i = 0; i < 10; i++)
		EXPECT_EQ(i + 2, jump_to(add_one(i), add_one));
	ASSERT_EQ(0, PLAIN(fd, STOP));

	EXPECT_EQ(20, calls_of(fd, 1).returned);
	EXPECT_EQ(20, calls_of(fd, 2).returned);
	EXPECT_EQ(10, calls_of(fd, 3).returned);
	EXPECT_EQ(0, calls_of(fd, 1).unfinished + calls_of(fd, 3).unfinished);
	EXPECT_EQ(50, stats_of(fd).taken);
}

static long exits(long status)
{
	_exit(status);
}

/* Its caller is a copy of some code in anonymous memory, which no uprobe can reach. */
static long call_from_nowhere(void)
{
	static const uint8_t x86[] = { 0x50, 0xff, 0xd2, 0x59, 0xc3 };
	static const uint32_t a64[] = { 0xa9bf7bfd, 0xd63f0040, 0xa8c17bfd, 0xd65f03c0 };
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, ON_X86 ? (const void *)x86 : a64, ON_X86 ? sizeof(x86) : sizeof(a64));
	__builtin___clear_cache(code, code + sizeof(a64));
	return ((long (*)(long, void *, void *))code)(6, add_one, jump_to);
}

TEST(every_call_is_accounted_for)
{
	int fd, status;

	NEEDS_FEATURE(USER_RETURN, "no-uprobes");
	fd = own_session();
	ASSERT_EQ(0, ADD(fd, JUMP_TO));
	ASSERT_EQ(0, PLAIN(fd, START));
	EXPECT_EQ(7, call_from_nowhere());
	EXPECT_EQ(2, jump_to(1, add_one));
	if (!fork())
		jump_to(0, exits);
	wait(&status);
	EXPECT_EQ(0, status);

	EXPECT_EQ(1, calls_of(fd, 1).returned);
	EXPECT_EQ(1, calls_of(fd, 1).unwatched);
	EXPECT_EQ(1, calls_of(fd, 1).unfinished);
	EXPECT_EQ(0, calls_of(fd, 1).overflowed);
}

TEST(a_nop_at_a_return_address_is_probed_unless_it_would_become_a_call)
{
	bool becomes_call = kernel_has_symbol("__x64_sys_uprobe");
	int fd;

	NEEDS_FEATURE(USER_RETURN, "no-uprobes");
	fd = own_session();
	ASSERT_EQ(0, ADD(fd, JUMP_TO));
	ASSERT_EQ(0, PLAIN(fd, START));
	EXPECT_EQ(2, pads_its_call(1, add_one));
	EXPECT_EQ(!becomes_call, calls_of(fd, 1).returned);
	EXPECT_EQ(becomes_call, calls_of(fd, 1).unwatched);
}

__attribute__((noipa)) static long gives_return_address(long unused)
{
	return (long)__builtin_return_address(0);
}

/* A process can forge a return address, and must not corrupt another's code by that. */
TEST(a_return_address_is_probed_only_in_the_process_that_has_it)
{
	uint8_t original;
	int fd, ends[2];
	void *address;
	pid_t child;

	NEEDS_FEATURE(USER_RETURN, "no-uprobes");
	fd = own_session();
	ASSERT_EQ(0, ADD(fd, JUMP_TO));
	ASSERT_EQ(0, PLAIN(fd, START));
	ASSERT_EQ(0, pipe(ends));
	child = fork();
	if (!child) {
		address = (void *)jump_to(0, gives_return_address);
		if (write(ends[1], &address, sizeof(address)) > 0)
			pause();
		_exit(1);
	}
	close(ends[1]);
	ASSERT_EQ(sizeof(address), read(ends[0], &address, sizeof(address)));
	EXPECT_EQ(1, calls_of(fd, 1).returned);
	EXPECT_EQ(1, pread(open("/proc/self/exe", O_RDONLY), &original, 1, own_offset(address)));
	EXPECT_EQ(original, *(uint8_t *)address);
	kill(child, SIGKILL);
}

static volatile bool done;

static void *keep_calling(void *wrong)
{
	long i;

	for (i = 0; !done; i++)
		*(long *)wrong += jump_to(i, add_one) != i + 1 || jump_to(i, labs) != i;
	return NULL;
}

TEST(sessions_come_and_go_under_running_threads)
{
	long wrong[3] = { 0 };
	pthread_t threads[3];
	int round, i, fds[2];

	NEEDS_FEATURE(USER_RETURN, "no-uprobes");
	for (i = 0; i < 3; i++)
		pthread_create(&threads[i], NULL, keep_calling, &wrong[i]);
	for (round = 0; round < 2; round++) {
		for (i = 0; i < 2; i++) {
			fds[i] = open_session();
			CALL(fds[i], TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_ALL));
			ASSERT_EQ(0, ADD(fds[i], JUMP_TO));
			ASSERT_EQ(0, ADD(fds[i], ADD_ONE));
			ASSERT_EQ(0, PLAIN(fds[i], START));
		}
		/* In the other rounds, the return addresses are still being armed. */
		if (round % 2)
			EXPECT_TRUE(EVENTUALLY(calls_of(fds[1], 1).returned > 100));
		close(fds[0]);
		close(fds[1]);
	}
	done = true;
	for (i = 0; i < 3; i++) {
		pthread_join(threads[i], NULL);
		EXPECT_EQ(0, wrong[i]);
	}
}

/* On one CPU, most threads have been preempted somewhere in the handling of a breakpoint. */
TEST(no_thread_gets_the_signal_of_a_breakpoint_that_has_gone)
{
	long wrong[8] = { 0 };
	pthread_t threads[ARRAY_SIZE(wrong)];
	int round, i, fd;

	NEEDS_FEATURE(USER_RETURN, "no-uprobes");
	pin_to_cpu(sched_getcpu());
	for (i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_create(&threads[i], NULL, keep_calling, &wrong[i]);
	for (round = 0; round < 4; round++) {
		fd = open_session();
		CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_ALL));
		ASSERT_EQ(0, ADD(fd, ADD_ONE));
		ASSERT_EQ(0, PLAIN(fd, START));
		EXPECT_TRUE(EVENTUALLY(calls_of(fd, 1).returned > 1000));
		close(fd);
	}
	done = true;
	for (i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
}

TEST(a_stop_lets_go_of_the_files_mount)
{
	const struct kstrobe_point points[] = { ADD_ONE };
	struct kstrobe_ioc_source source = source_of(points, ARRAY_SIZE(points));
	struct kstrobe_ioc_source plain = { .kind = KSTROBE_SOURCE_UPROBE, .period = 1 };
	int fd;

	NEEDS_FEATURE(USER_RETURN, "no-uprobes");
	ASSERT_EQ(0, shell("mkdir disk && mount -t tmpfs none disk && cp /proc/%d/exe disk", getpid()));
	fd = own_session();
	source.site.fd = open("disk/exe", O_RDONLY);
	plain.site = (struct kstrobe_site) { .fd = source.site.fd, .offset = source.site.offset };
	EXPECT_EQ(0, CALL(fd, SOURCE, &source));
	EXPECT_EQ(0, CALL(fd, SOURCE, &plain));
	close(source.site.fd);
	EXPECT_EQ(0, PLAIN(fd, START));
	EXPECT_EQ(0, PLAIN(fd, STOP));
	EXPECT_EQ(0, umount("disk"));
}

#define EXPECT_REFUSED(error, change) do {					\
	struct kstrobe_point points[] = { ADD_ONE };				\
	struct kstrobe_ioc_source source = source_of(points, ARRAY_SIZE(points)); \
										\
	change;									\
	EXPECT_EQ(-(error), CALL(fd, SOURCE, &source));				\
} while (0)

TEST(a_bad_site_is_refused_and_leaves_the_others_alone)
{
	int fd;

	NEEDS_FEATURE(USER_RETURN, "no-uprobes");
	fd = own_session();
	EXPECT_REFUSED(EOPNOTSUPP, points[1].offset = own_offset(system_call));
	ASSERT_EQ(0, ADD(fd, ADD_ONE));

	EXPECT_REFUSED(EOPNOTSUPP, points[1].offset = own_offset(system_call));
	EXPECT_REFUSED(EINVAL, source.site.nr_points = 0);
	EXPECT_REFUSED(ERANGE, source.site.nr_points = KSTROBE_MAX_POINTS + 1);
	EXPECT_REFUSED(EFAULT, source.site.points = 8);
	EXPECT_REFUSED(EINVAL, source.site.flags = 2);
	EXPECT_REFUSED(ERANGE, source.site.max_active = KSTROBE_MAX_ACTIVE_MAX + 1);
	EXPECT_REFUSED(EBADF, source.site.fd = 999);
	EXPECT_REFUSED(EINVAL, points[0].kind = KSTROBE_POINT_WATCH);
	EXPECT_REFUSED(EINVAL, points[1] = points[0]);
	EXPECT_REFUSED(EINVAL, points[1].kind = KSTROBE_POINT_INDIRECT + 1);
	EXPECT_REFUSED(EINVAL, points[0].flags = KSTROBE_POINT_FOREIGN);
	EXPECT_REFUSED(EINVAL, points[1].flags = 2);
	EXPECT_REFUSED(EINVAL, points[1].reg = 31);
	EXPECT_REFUSED(EINVAL, points[1].target = 4);
	EXPECT_REFUSED(ERANGE, points[1].offset = 1ULL << 40);
	EXPECT_REFUSED(EINVAL, source.kind = KSTROBE_SOURCE_URETPROBE);
	EXPECT_EQ(-EOPNOTSUPP, CALL(fd, SOURCE, ARGUMENT(source, .kind = KSTROBE_SOURCE_UPROBE,
		  .period = 1, .site.fd = open("/proc/self/exe", O_RDONLY),
		  .site.offset = own_offset(system_call))));
	EXPECT_EQ(-ENOENT, CALL(fd, CALL_STATS, ARGUMENT(call_stats, .id = 2)));
	EXPECT_EQ(-EINVAL, CALL(fd, CALL_STATS, ARGUMENT(call_stats, .id = 1, .reserved = 1)));

	ASSERT_EQ(0, PLAIN(fd, START));
	EXPECT_EQ(2, add_one(1));
	EXPECT_EQ(1, calls_of(fd, 1).returned);
}

TEST_MAIN
