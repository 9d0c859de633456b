// SPDX-License-Identifier: GPL-2.0-only
/* The module refuses each program that it cannot run safely, and each bad request for one. */
#include <linux/capability.h>

#include "lib/program_sources.h"

/* Adds a valid program after one change to it, which is an expression in @program. */
#define ADD_CHANGED(source, change) ({				\
	struct kstrobe_program program = valid;			\
								\
	change;							\
	add(fd, source, &program);				\
})

static const struct kstrobe_program valid = {
	.nr_fetches = 2, .nr_values = 2, .nr_tests = 2,
	.fetches = {
		{ .base = KSTROBE_BASE_CONSTANT, TYPE(UNSIGNED, 8) },
		{ .base = KSTROBE_BASE_COMM, TYPE(STRING, 16) },
	},
	.tests = {
		{ .comparison = KSTROBE_TEST_LT, .fetch = 0, .if_true = 1, .if_false = KSTROBE_REJECT },
		{ .comparison = KSTROBE_TEST_GLOB, .fetch = 1, .if_true = KSTROBE_ACCEPT, .if_false = KSTROBE_REJECT },
	},
};

static void add_long_strings(struct kstrobe_program *program, unsigned int count)
{
	while (count--)
		carry(program, OF_BASE(COMM, TYPE(STRING, KSTROBE_MAX_STRING)));
}

TEST(a_bad_program_is_refused)
{
	const struct kstrobe_ioc_source probe = source_of(KSTROBE_SOURCE_KPROBE);
	int fd = open_session();

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.nr_fetches = KSTROBE_MAX_FETCHES + 1));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.nr_values = 3));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.nr_tests = KSTROBE_MAX_TESTS + 1));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.nr_factors = KSTROBE_MAX_FACTORS + 1));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.factors[program.nr_factors++] = 1));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.reserved = 1));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.patterns[KSTROBE_MAX_PATTERNS - 1] = 'x'));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.fetches[0].base = 0));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.fetches[0].size = 3));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.fetches[0].nr_loads = KSTROBE_MAX_LOADS + 1));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.fetches[0].reserved = 1));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.fetches[0] = OF_BASE(REGISTER, TYPE(UNSIGNED, 8), .reg = ON_X86 ? 16 : 32)));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.fetches[1].size = KSTROBE_MAX_STRING + 1));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, add_long_strings(&program, 4)));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.tests[0].fetch = 2));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.tests[0].if_true = 2));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.tests[1].if_false = 1));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.tests[0].comparison = KSTROBE_TEST_GLOB));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.tests[1].comparison = KSTROBE_TEST_LT));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(probe, program.tests[1].operand = KSTROBE_MAX_PATTERNS));
	EXPECT_EQ(0, stats_of(fd).nr_sources);
	EXPECT_EQ(0, ADD_CHANGED(probe, add_long_strings(&program, 3)));
}

TEST(a_base_that_the_source_lacks_is_refused)
{
	int fd = open_session();

	NEEDS_FEATURE(KRETPROBE, "no-kprobes");
	NEEDS_FEATURE(UPROBE, "no-uprobes");
	NEEDS_FEATURE(TRACEPOINT, "no-tracepoints");
	EXPECT_EQ(-EINVAL, ADD_CHANGED(source_of(KSTROBE_SOURCE_KPROBE), program.fetches[0].base = KSTROBE_BASE_RESULT));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(source_of(KSTROBE_SOURCE_UPROBE), program.fetches[0].base = KSTROBE_BASE_ADDRESS));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(source_of(KSTROBE_SOURCE_KPROBE), program.fetches[1].base = KSTROBE_BASE_DATA_LOC));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(source_of(KSTROBE_SOURCE_PERF), program.fetches[0].base = KSTROBE_BASE_REGISTER));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(page_faults, program.fetches[0].base = KSTROBE_BASE_DURATION));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(source_of(KSTROBE_SOURCE_KPROBE), program.fetches[0].flags = KSTROBE_FETCH_AT_ENTRY));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(source_of(KSTROBE_SOURCE_URETPROBE), program.fetches[0].flags = KSTROBE_FETCH_AT_ENTRY));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(source_of(KSTROBE_SOURCE_KRETPROBE),
				       program.fetches[0] = OF_BASE(RESULT, TYPE(SIGNED, 8), .flags = KSTROBE_FETCH_AT_ENTRY)));
	EXPECT_EQ(-EINVAL, ADD_CHANGED(source_of(KSTROBE_SOURCE_KRETPROBE), program.fetches[0].base = KSTROBE_BASE_MAPPING));
	EXPECT_EQ(0, ADD_CHANGED(source_of(KSTROBE_SOURCE_USER_RETURN), program.fetches[0].base = KSTROBE_BASE_MAPPING));
	EXPECT_EQ(0, ADD_CHANGED(source_of(KSTROBE_SOURCE_KRETPROBE), program.fetches[0].flags = KSTROBE_FETCH_AT_ENTRY));
}

static int add_with_flags(int fd, uint32_t flags, const struct kstrobe_program *program)
{
	struct kstrobe_ioc_source source = source_of(KSTROBE_SOURCE_KPROBE);

	source.flags = flags;
	return add(fd, source, program);
}

static int add_with_size(int fd, const void *program, uint32_t size)
{
	struct kstrobe_ioc_source source = source_of(KSTROBE_SOURCE_KPROBE);

	source.program = (uintptr_t)program;
	source.program_size = size;
	return CALL(fd, SOURCE, &source);
}

TEST(a_bad_request_for_a_program_is_refused)
{
	struct { struct kstrobe_program program; uint64_t more; } longer = { valid, 1 };
	const struct kstrobe_ioc_source off_cpu = { .kind = KSTROBE_SOURCE_OFF_CPU, .period = 1 };
	const struct kstrobe_ioc_source clock = { .kind = KSTROBE_SOURCE_PERF, .type = PERF_TYPE_SOFTWARE, .period = 1000000 };
	int fd = open_session();

	EXPECT_TRUE(has_feature(KSTROBE_FEATURE_PROGRAM));
	EXPECT_EQ(-EINVAL, add(fd, clock, &valid));
	NEEDS_FEATURE(KPROBE, "no-kprobes");
	EXPECT_EQ(has_feature(KSTROBE_FEATURE_OFF_CPU) ? -EINVAL : -EOPNOTSUPP, add(fd, off_cpu, &valid));
	EXPECT_EQ(-EINVAL, add_with_flags(fd, KSTROBE_SOURCE_NO_USER_STACK, NULL));
	EXPECT_EQ(-EINVAL, add_with_flags(fd, KSTROBE_SOURCE_GROWING_PERIOD, &valid));
	EXPECT_EQ(-EINVAL, add_with_flags(fd, KSTROBE_SOURCE_WAKERS, &valid));
	EXPECT_EQ(-EINVAL, add_with_flags(fd, KSTROBE_SOURCE_OUTERMOST, &valid));
	EXPECT_EQ(-EINVAL, add_with_size(fd, &valid, 0));
	EXPECT_EQ(-EINVAL, add_with_size(fd, &valid, sizeof(valid) - 1));
	EXPECT_EQ(-EFAULT, add_with_size(fd, NULL, sizeof(valid)));
	EXPECT_EQ(-EFAULT, add_with_size(fd, (void *)BAD_POINTER, sizeof(valid)));
	EXPECT_EQ(-E2BIG, add_with_size(fd, &valid, UINT32_MAX));
	EXPECT_EQ(-E2BIG, add_with_size(fd, &longer, sizeof(longer)));
	longer.more = 0;
	EXPECT_EQ(0, add_with_size(fd, &longer, sizeof(longer)));
}

TEST(values_that_the_ring_cannot_hold_are_refused)
{
	const struct kstrobe_ioc_source probe = source_of(KSTROBE_SOURCE_KPROBE);
	struct kstrobe_ioc_config config = { .ring_size = 8192, .stack_copy = 1024, .max_depth = 128 };
	int fd = open_session();

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	/* A ring has at least a page, and a large page holds any values. */
	if (sysconf(_SC_PAGESIZE) > config.ring_size)
		config.ring_size = sysconf(_SC_PAGESIZE);
	ASSERT_EQ(0, CALL(fd, CONFIG, &config));
	EXPECT_EQ(config.ring_size == 8192 ? -ERANGE : 0, ADD_CHANGED(probe, add_long_strings(&program, 3)));
	EXPECT_EQ(0, add(fd, probe, &valid));
}

TEST(a_load_from_the_kernel_needs_raw_io)
{
	const struct kstrobe_ioc_source probe = source_of(KSTROBE_SOURCE_KPROBE);
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];
	int fd = open_session();

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	EXPECT_EQ(0, ADD_CHANGED(probe, program.fetches[0].nr_loads = 1));
	ASSERT_EQ(0, syscall(SYS_capget, &header, sets));
	sets[0].effective &= ~(1U << CAP_SYS_RAWIO);
	ASSERT_EQ(0, syscall(SYS_capset, &header, sets));
	EXPECT_EQ(-EPERM, ADD_CHANGED(probe, program.fetches[0].nr_loads = 1));
	EXPECT_EQ(0, ADD_CHANGED(probe, program.fetches[0] = OF_BASE(CONSTANT, TYPE(UNSIGNED, 8), LOADS(0, 0))));
}

TEST_MAIN
