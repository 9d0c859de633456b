// SPDX-License-Identifier: GPL-2.0-only
/* Probes and off-CPU records, by the ioctls alone. */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/syscall.h>

#include "lib/session.h"
#include "lib/test.h"

/* With IBT, the kernel moves a probe past the landing pad. */
#define AT_ENTRY (ON_X86 ? "^do_futex\\+[04]$" : "^do_futex\\+0$")
#define NAMED(name) .site.symbol = (uintptr_t)(name)
#define PROBE(type, ...) \
	CALL(fd, SOURCE, ARGUMENT(source, .kind = KSTROBE_SOURCE_##type, .period = 1, __VA_ARGS__))
#define DETAIL(type, sample) \
	((const struct kstrobe_##type *)kstrobe_record_part(sample, (sample)->detail_offset))

static int own_session(void)
{
	int fd = open_session();

	load_own_tables(fd);
	CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_THREAD, .id = gettid()));
	return fd;
}

static const char *kernel_name(int fd, uint64_t address)
{
	static char name[KSTROBE_SYMBOL_MAX];
	struct kstrobe_ioc_symbol request = {
		.address = address, .name = (uintptr_t)name, .name_size = sizeof(name),
	};

	return CALL(fd, SYMBOL, &request) ? "" : text_of("%s+%u", name, request.offset);
}

/* All on one CPU, so that the records come in order. */
static void stay_here(void)
{
	pin_to_cpu(sched_getcpu());
}

TEST(a_kprobe_has_the_arguments_and_a_kretprobe_the_result)
{
	const struct kstrobe_sample *sample;
	uint64_t caller, before;
	int fd;

	NEEDS_FEATURE(KRETPROBE, "no-kprobes");
	stay_here();
	fd = own_session();
	ASSERT_EQ(0, PROBE(KPROBE, NAMED("do_futex")));
	ASSERT_EQ(0, PROBE(KRETPROBE, NAMED("do_futex")));
	ASSERT_EQ(0, PLAIN(fd, START));
	before = kstrobe_now();
	syscall(SYS_futex, 0x123456789L, FUTEX_WAKE_PRIVATE, 1);

	sample = next_sample(fd, NULL);
	ASSERT_NE(NULL, sample);
	EXPECT_EQ(1, sample->source);
	EXPECT_EQ(KSTROBE_SAMPLE_ARGUMENTS, sample->header.flags);
	EXPECT_EQ(KSTROBE_END_ROOT, sample->end);
	EXPECT_EQ(SYS_futex, sample->syscall);
	EXPECT_EQ(0x123456789, DETAIL(arguments, sample)->reg[0]);
	EXPECT_EQ(FUTEX_WAKE_PRIVATE, DETAIL(arguments, sample)->reg[1]);
	EXPECT_TRUE(matches(kernel_name(fd, kstrobe_sample_frames(sample)[0]), AT_ENTRY));
	caller = kstrobe_sample_frames(sample)[1];

	sample = next_sample(fd, NULL);
	ASSERT_NE(NULL, sample);
	EXPECT_EQ(KSTROBE_SAMPLE_RETURN, sample->header.flags);
	EXPECT_EQ(-EINVAL, (int64_t)DETAIL(return, sample)->value);
	EXPECT_GT(DETAIL(return, sample)->duration, 0);
	EXPECT_LT(DETAIL(return, sample)->duration, kstrobe_now() - before);
	EXPECT_TRUE(matches(kernel_name(fd, kstrobe_sample_frames(sample)[0]), AT_ENTRY));
	EXPECT_EQ(caller, kstrobe_sample_frames(sample)[1]);
	EXPECT_EQ(NULL, next_sample(fd, NULL));
}

__attribute__((noipa)) static long probed(long a, long b, long c, long d, long e, long f)
{
	usleep(a);
	return b + c + d + e + f;
}

static uint64_t own_offset(void *function)
{
	Dl_info place;

	dladdr(function, &place);
	return (char *)function - (char *)place.dli_fbase;
}

TEST(a_uprobe_has_the_arguments_and_a_uretprobe_the_result)
{
	int fd, i, program = open("/proc/self/exe", O_RDONLY);
	uint64_t caller, offset = own_offset(probed);
	const struct kstrobe_sample *sample;

	NEEDS_FEATURE(UPROBE, "no-uprobes");
	stay_here();
	fd = own_session();
	ASSERT_EQ(0, PROBE(UPROBE, .site.fd = program, .site.offset = offset));
	ASSERT_EQ(0, PROBE(URETPROBE, .site.fd = program, .site.offset = offset));
	close(program);
	ASSERT_EQ(0, PLAIN(fd, START));
	EXPECT_EQ(15, probed(30000, 1, 2, 3, 4, 5));

	sample = next_sample(fd, NULL);
	ASSERT_NE(NULL, sample);
	for (i = 1; i < 6; i++)
		EXPECT_EQ(i, DETAIL(arguments, sample)->reg[i]);
	EXPECT_EQ(offset, KSTROBE_FRAME_OFFSET(kstrobe_sample_frames(sample)[0]));
	caller = kstrobe_sample_frames(sample)[1];

	sample = next_sample(fd, NULL);
	ASSERT_NE(NULL, sample);
	EXPECT_EQ(15, DETAIL(return, sample)->value);
	EXPECT_GE(DETAIL(return, sample)->duration, 30 * NSEC_PER_MSEC);
	EXPECT_NE(KSTROBE_DURATION_UNKNOWN, DETAIL(return, sample)->duration);
	EXPECT_EQ(KSTROBE_END_ROOT, sample->end);
	EXPECT_EQ(offset, KSTROBE_FRAME_OFFSET(kstrobe_sample_frames(sample)[0]));
	EXPECT_EQ(caller, kstrobe_sample_frames(sample)[1]);
}

TEST(a_sleep_is_a_switch_out_a_wake_and_a_switch_in)
{
	const struct kstrobe_record *record;
	uint64_t out = 0, number = 0, sleeps = 0;
	int fd, stage = 0;

	NEEDS_FEATURE(OFF_CPU, "no-tracepoints");
	stay_here();
	fd = own_session();
	ASSERT_EQ(0, PROBE(OFF_CPU));
	ASSERT_EQ(0, PLAIN(fd, START));
	syscall(SYS_nanosleep, &(struct timespec) { 0, 200 * NSEC_PER_MSEC }, NULL);
	PLAIN(fd, STOP);

	while ((record = next_record(fd))) {
		const struct kstrobe_sample *sample = (const void *)record;
		const struct kstrobe_switch *change = (const void *)record;

		if (record->type == KSTROBE_RECORD_SAMPLE && sample->syscall == SYS_nanosleep &&
		    !DETAIL(switch_out, sample)->flags) {
			EXPECT_EQ(KSTROBE_END_ROOT, sample->end);
			number = DETAIL(switch_out, sample)->number;
			out = record->time;
			stage = KSTROBE_RECORD_WAKE;
		} else if (stage) {
			EXPECT_EQ(stage, record->type);
			EXPECT_EQ(gettid(), change->tid);
			EXPECT_EQ(number, change->number);
			EXPECT_GT(record->time, out);
			sleeps += stage == KSTROBE_RECORD_SWITCH_IN;
			stage = stage == KSTROBE_RECORD_WAKE ? KSTROBE_RECORD_SWITCH_IN : 0;
		}
	}
	EXPECT_EQ(1, sleeps);
}

TEST(a_bad_kernel_site_is_refused)
{
	char long_name[KSTROBE_SYMBOL_MAX + 1] = { 0 };
	int fd;

	NEEDS_FEATURE(KRETPROBE, "no-kprobes");
	fd = open_session();
	memset(long_name, 'x', KSTROBE_SYMBOL_MAX);
	EXPECT_EQ(-EINVAL, PROBE(KPROBE));
	EXPECT_EQ(-EINVAL, PROBE(KPROBE, NAMED("")));
	EXPECT_EQ(-EFAULT, PROBE(KPROBE, NAMED(8)));
	EXPECT_EQ(-ENAMETOOLONG, PROBE(KPROBE, NAMED(long_name)));
	EXPECT_EQ(-ENOENT, PROBE(KPROBE, NAMED("no_such_function")));
	EXPECT_EQ(-EDEADLK, PROBE(KPROBE, NAMED("kstrobe_sample_take")));
	EXPECT_EQ(-EINVAL, PROBE(KPROBE, NAMED("vfs_read"), .site.fd = 1));
	EXPECT_EQ(-EINVAL, PROBE(KPROBE, NAMED("vfs_read"), .site.max_active = 1));
	EXPECT_EQ(-EINVAL, PROBE(KPROBE, NAMED("vfs_read"), .config = 1));
	EXPECT_EQ(-EINVAL, PROBE(KPROBE, NAMED("vfs_read"), .flags = KSTROBE_SOURCE_FREQUENCY));
	EXPECT_EQ(-EINVAL, PROBE(KPROBE, NAMED("vfs_read"), .site.reserved[1] = 1));
	EXPECT_EQ(-ERANGE, PROBE(KRETPROBE, NAMED("vfs_read"), .site.max_active = 65537));
	EXPECT_EQ(-EINVAL, PROBE(OFF_CPU, NAMED("vfs_read")));
	EXPECT_EQ(-EINVAL, PROBE(PERF, .type = PERF_TYPE_SOFTWARE, .site.offset = 4));
	EXPECT_EQ(-ENOENT, CALL(fd, SOURCE_STATS, ARGUMENT(source_stats, .id = 1)));

	EXPECT_EQ(0, PROBE(KPROBE, NAMED("vfs_read")));
	EXPECT_EQ(0, CALL(fd, SOURCE_STATS, ARGUMENT(source_stats, .id = 1)));
	EXPECT_EQ(-EINVAL, CALL(fd, SOURCE_STATS, ARGUMENT(source_stats, .id = 1, .reserved = 1)));
}

/* Where an x86 function's instructions start depends on the kernel's options. */
TEST(the_middle_of_an_instruction_is_refused)
{
	int fd, offset, result = 0;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	fd = open_session();
	for (offset = 1; offset < 16 && !result; offset++)
		result = PROBE(KPROBE, NAMED("vfs_read"), .site.offset = offset);
	EXPECT_EQ(-EILSEQ, result);
}

TEST(a_bad_user_site_is_refused)
{
	int fd, program = open("/proc/self/exe", O_RDONLY), traps;

	NEEDS_FEATURE(UPROBE, "no-uprobes");
	fd = open_session();
	EXPECT_EQ(-EBADF, PROBE(UPROBE, .site.fd = 999));
	EXPECT_EQ(-EBADF, PROBE(UPROBE, .site.fd = open("written", O_WRONLY | O_CREAT, 0600)));
	EXPECT_EQ(-EINVAL, PROBE(UPROBE, .site.fd = open(".", O_RDONLY)));
	EXPECT_EQ(-ERANGE, PROBE(UPROBE, .site.fd = program, .site.offset = 1ULL << 40));
	EXPECT_EQ(-EINVAL, PROBE(UPROBE, .site.fd = program, NAMED("main")));

	/* The verdict comes although nothing maps the file. It is int3, or svc. */
	write_file("traps", ON_X86 ? "\xcc\0\0\0" : "\1\0\0\xd4", 4);
	traps = open("traps", O_RDONLY);
	EXPECT_EQ(-EOPNOTSUPP, PROBE(UPROBE, .site.fd = traps));
	if (!ON_X86)
		EXPECT_EQ(-EILSEQ, PROBE(UPROBE, .site.fd = traps, .site.offset = 2));
}

#define KPROBE_LIST "/sys/kernel/debug/kprobes/list"

TEST(a_stop_need_not_wait_for_the_probes_to_go)
{
	struct kstrobe_ioc no_wait = { .flags = KSTROBE_STOP_NO_WAIT };
	uint64_t count = 0;
	int fd;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	fd = own_session();
	ASSERT_EQ(0, PROBE(KPROBE, NAMED("do_futex")));
	ASSERT_EQ(0, PROBE(KPROBE, NAMED("vfs_rmdir")));
	ASSERT_EQ(0, PLAIN(fd, START));
	EXPECT_EQ(2, stats_of(fd).nr_sources);
	syscall(SYS_futex, 777, FUTEX_WAKE_PRIVATE, 1);
	ASSERT_EQ(0, CALL(fd, STOP, &no_wait));
	syscall(SYS_futex, 778, FUTEX_WAKE_PRIVATE, 1);

	while (next_sample(fd, NULL))
		count++;
	EXPECT_EQ(1, count);
	EXPECT_TRUE(EVENTUALLY(stats_of(fd).nr_sources == 0));
	EXPECT_NE(0, shell("grep -v DISABLED " KPROBE_LIST));
}

TEST(a_check_counts_with_no_other_probe_armed)
{
	struct kstrobe_ioc_check_arm good = {
		.flags = KSTROBE_CHECK_OBSERVE, .kind = KSTROBE_SOURCE_KPROBE,
		NAMED("do_futex"),
	}, bad = { .kind = KSTROBE_SOURCE_KPROBE, NAMED("no_such_function") };
	struct kstrobe_observation seen[KSTROBE_MAX_OBSERVATIONS];
	struct kstrobe_ioc_check_read counts = { .id = 1, .observations = (uintptr_t)seen };
	struct kstrobe_ioc_function function = { .symbol = good.site.symbol };
	int fd;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	fd = open_session();
	ASSERT_EQ(0, CALL(fd, FUNCTION, &function));
	ASSERT_EQ(0, CALL(fd, CHECK_ARM, &bad));
	EXPECT_EQ(ENOENT, bad.verdict);
	ASSERT_EQ(0, CALL(fd, CHECK_ARM, &good));
	EXPECT_EQ(0, good.verdict);
	EXPECT_EQ(0, shell("! grep -v 'do_futex\\|DISABLED' " KPROBE_LIST));

	syscall(SYS_futex, 777, FUTEX_WAKE_PRIVATE, 1);
	syscall(SYS_futex, 778, FUTEX_WAKE_PRIVATE, 1);
	ASSERT_EQ(0, CALL(fd, CHECK_READ, &counts));
	EXPECT_EQ(2, counts.hits);
	EXPECT_EQ(2, counts.post_hits);
	ASSERT_EQ(1, counts.nr_observations);
	EXPECT_TRUE(seen[0].before.pc == function.address || (ON_X86 && seen[0].before.pc == function.address + 4));
	EXPECT_EQ(777, seen[0].before.reg[ON_X86 ? 5 : 0]);

	EXPECT_EQ(-ENOENT, CALL(fd, CHECK_READ, ARGUMENT(check_read, .id = 2)));
	EXPECT_EQ(-EFAULT, CALL(fd, CHECK_READ, ARGUMENT(check_read, .id = 1, .observations = 8)));
	EXPECT_EQ(-EINVAL, CALL(fd, CHECK_ARM, ARGUMENT(check_arm, .kind = KSTROBE_SOURCE_PERF)));
	EXPECT_EQ(-EINVAL, CALL(fd, CHECK_ARM, ARGUMENT(check_arm, .flags = KSTROBE_CHECK_OBSERVE,
							.kind = KSTROBE_SOURCE_KRETPROBE,
							NAMED("vfs_read"))));
	EXPECT_EQ(-EINVAL, CALL(fd, FUNCTION, ARGUMENT(function)));
	EXPECT_EQ(-ENOENT, CALL(fd, FUNCTION, ARGUMENT(function, .address = 4096)));
	EXPECT_EQ(-EFAULT, CALL(fd, FUNCTION, ARGUMENT(function, .address = function.address,
						       .code = 8, .code_size = 4)));
	close(fd);
	EXPECT_NE(0, shell("grep -v DISABLED " KPROBE_LIST));
}

TEST_MAIN
