// SPDX-License-Identifier: GPL-2.0-only
/*
 * A source's program, its semaphore and its wakers, by the ioctls alone.
 *
 * One call of futex() passes a uprobe, a tracepoint and a kprobe with the same arguments, so most
 * checks are the same for all three.
 */
#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>

#include "lib/program_sources.h"

#define NAP_MS		30

#define OF_ARGUMENT(number, ...) of_argument(kind, number, (struct kstrobe_fetch) { __VA_ARGS__ })
#define AT(member) offsetof(struct object, member)

struct object {
	uint32_t word;
	int16_t small;
	const struct object *next;
	const char *text;
};

static volatile uint16_t semaphore __attribute__((section(".probes")));

/* The kernel does not read a private futex to wake it, so @word may be anything. */
static void hit(const void *word, long number)
{
	futex(word, FUTEX_WAKE_PRIVATE, number, NULL, NULL, 0);
}

static uint16_t field_offset(const char *event, const char *declaration)
{
	const char *field = strstr(read_file(text_of(EVENTS "%s/format", event), NULL), declaration);

	return atoi(strstr(field, "offset:") + strlen("offset:"));
}

/* Gives @fetch the base of an argument of futex(). They count from 1. */
static struct kstrobe_fetch of_argument(enum kstrobe_source_kind kind, unsigned int number, struct kstrobe_fetch fetch)
{
	static const uint8_t x86_registers[] = { 5, 4, 1, 2, 8, 9 };

	if (kind == KSTROBE_SOURCE_PERF) {
		fetch.base = KSTROBE_BASE_FIELD;
		fetch.field_size = sizeof(long);
		fetch.field_offset = field_offset(SYSCALL_EVENT, " args[") + (number - 1) * sizeof(long);
	} else {
		fetch.base = KSTROBE_BASE_REGISTER;
		fetch.reg = ON_X86 ? x86_registers[number - 1] : number - 1;
	}
	return fetch;
}

/* The thread stays on one CPU, so that the records come in order. */
static int own_session(void)
{
	int fd = open_session();

	pin_to_cpu(sched_getcpu());
	load_own_tables(fd);
	CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_THREAD, .id = gettid()));
	return fd;
}

static int start(TEST_CONTEXT, struct kstrobe_ioc_source source, const struct kstrobe_program *program)
{
	int fd = own_session();

	ASSERT_EQ(0, add(fd, source, program));
	ASSERT_EQ(0, PLAIN(fd, START));
	return fd;
}

/* Returns the next sample of a call of futex(). The tracepoint has those of other system calls too. */
static const struct kstrobe_sample *next_call(int fd, enum kstrobe_source_kind kind)
{
	const struct kstrobe_sample *sample;

	do {
		sample = next_sample(fd, NULL);
	} while (sample && kind == KSTROBE_SOURCE_PERF && sample->syscall != SYS_futex);
	return sample;
}

static const struct kstrobe_values *values_of(TEST_CONTEXT, const struct kstrobe_sample *sample)
{
	ASSERT_NE(NULL, sample);
	ASSERT_EQ(KSTROBE_SAMPLE_VALUES, sample->header.flags);
	return kstrobe_record_part(sample, sample->detail_offset);
}

static uint64_t number_at(const struct kstrobe_values *values, unsigned int index)
{
	return ((const uint64_t *)(values + 1))[index];
}

static const char *string_at(const struct kstrobe_values *values, unsigned int index)
{
	return kstrobe_record_part(values, number_at(values, index));
}

/* Values */

static void expect_values(TEST_CONTEXT, enum kstrobe_source_kind kind)
{
	char text[] = "a planted string";
	const struct object inner = { .small = -300, .text = text }, outer = { .word = 0xfedcba98, .next = &inner };
	struct kstrobe_program program = { 0 };
	const struct kstrobe_sample *sample;
	const struct kstrobe_values *values;
	int fd;

	carry(&program, OF_ARGUMENT(1, TYPE(UNSIGNED, 8), .addend = 16));
	carry(&program, OF_ARGUMENT(3, TYPE(SIGNED, 4)));
	carry(&program, OF_ARGUMENT(3, TYPE(UNSIGNED, 1)));
	carry(&program, OF_ARGUMENT(1, TYPE(UNSIGNED, 4), LOADS(AT(word))));
	carry(&program, OF_ARGUMENT(1, TYPE(SIGNED, 2), LOADS(AT(next), AT(small))));
	carry(&program, OF_ARGUMENT(1, TYPE(STRING, sizeof(text)), LOADS(AT(next), AT(text), 0)));
	carry(&program, OF_ARGUMENT(1, TYPE(STRING, 6), LOADS(AT(next), AT(text), 2)));
	carry(&program, OF_BASE(COMM, TYPE(STRING, 16)));
	carry(&program, OF_BASE(TID, TYPE(UNSIGNED, 4)));
	carry(&program, OF_BASE(CPU, TYPE(UNSIGNED, 4)));
	prctl(PR_SET_NAME, "fifteen-letters");
	fd = start(_metadata, source_of(kind), &program);
	hit(&outer, -2);
	PLAIN(fd, STOP);

	sample = next_call(fd, kind);
	values = values_of(_metadata, sample);
	EXPECT_EQ(KSTROBE_END_ROOT, sample->end);
	EXPECT_EQ(program.nr_values, values->nr);
	EXPECT_EQ(0, values->unreadable);
	EXPECT_EQ(1U << 6, values->truncated);
	EXPECT_EQ((uintptr_t)&outer + 16, number_at(values, 0));
	EXPECT_EQ(-2, (int64_t)number_at(values, 1));
	EXPECT_EQ(0xfe, number_at(values, 2));
	EXPECT_EQ(0xfedcba98, number_at(values, 3));
	EXPECT_EQ(-300, (int64_t)number_at(values, 4));
	EXPECT_STREQ(text, string_at(values, 5));
	EXPECT_STREQ("plant", string_at(values, 6));
	EXPECT_STREQ("fifteen-letters", string_at(values, 7));
	EXPECT_EQ(gettid(), number_at(values, 8));
	EXPECT_EQ(sched_getcpu(), number_at(values, 9));
	EXPECT_EQ(NULL, next_call(fd, kind));
}

/* Only a probe in user code can wait for a page that is not resident. */
static void expect_unreadable_values(TEST_CONTEXT, enum kstrobe_source_kind kind)
{
	size_t page = sysconf(_SC_PAGESIZE);
	char *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct object object = { .next = (void *)BAD_POINTER, .text = pages + page - 4 };
	struct kstrobe_program program = { 0 };
	const struct kstrobe_values *values;
	int fd;

	carry(&program, OF_ARGUMENT(1, TYPE(UNSIGNED, 4), LOADS(AT(word))));
	carry(&program, OF_ARGUMENT(1, TYPE(UNSIGNED, 4), LOADS(AT(next), AT(word))));
	carry(&program, OF_ARGUMENT(1, TYPE(STRING, 64), LOADS(AT(next), AT(text), 0)));
	carry(&program, OF_ARGUMENT(1, TYPE(STRING, 64), LOADS(AT(text), 0)));
	carry(&program, OF_BASE(CONSTANT, TYPE(UNSIGNED, 8), LOADS(0), .addend = (uintptr_t)pages + 2 * page));
	fd = start(_metadata, source_of(kind), &program);
	/* The kernel could put its own page for uprobes in a hole. */
	mprotect(pages + page, page, PROT_NONE);
	strcpy(pages + page - 4, "end");
	hit(&object, 1);
	pages[page - 1] = 's';
	hit(&object, 1);
	PLAIN(fd, STOP);

	values = values_of(_metadata, next_call(fd, kind));
	EXPECT_EQ(kind == KSTROBE_SOURCE_UPROBE ? 0x06 : 0x16, values->unreadable);
	EXPECT_EQ(0, number_at(values, 0));
	EXPECT_STREQ("end", string_at(values, 3));
	/* The string now runs on into that page. */
	values = values_of(_metadata, next_call(fd, kind));
	EXPECT_EQ(0x0e, values->unreadable & 0x0f);
}

/* Filters */

static void expect_filtered(TEST_CONTEXT, enum kstrobe_source_kind kind)
{
	char texts[][8] = { "a.db", "a.dbx", "log" };
	struct kstrobe_program program = { .patterns = "*.d[a-c]" };
	int fd, i;

	/* This is (number >= -5 && number < 20 && text ~ "*.d[a-c]") || number == 33. */
	carry(&program, OF_ARGUMENT(3, TYPE(SIGNED, 4)));
	program.fetches[program.nr_fetches++] = OF_ARGUMENT(1, TYPE(STRING, 64), LOADS(0));
	ADD_TEST(&program, GE, 0, -5, 1, 3);
	ADD_TEST(&program, LT, 0, 20, 2, 3);
	ADD_TEST(&program, GLOB, 1, 0, KSTROBE_ACCEPT, 3);
	ADD_TEST(&program, EQ, 0, 33, KSTROBE_ACCEPT, KSTROBE_REJECT);
	fd = start(_metadata, source_of(kind), &program);
	for (i = -40; i < 40; i++)
		hit(i & 3 ? texts[(i & 3) - 1] : (void *)BAD_POINTER, i);
	hit(texts[2], 33);
	PLAIN(fd, STOP);

	for (i = 0; i < 8; i++) {
		static const int expected[] = { -3, 1, 5, 9, 13, 17, 33, 33 };
		const struct kstrobe_values *values = values_of(_metadata, next_call(fd, kind));

		EXPECT_EQ(1, values->nr);
		EXPECT_EQ(expected[i], (int64_t)number_at(values, 0));
	}
	EXPECT_EQ(NULL, next_call(fd, kind));
}

#define TESTS_OF(name, feature, tag, kind)						\
	TEST(a_##name##_has_its_values)							\
	{										\
		NEEDS_FEATURE(feature, tag);						\
		expect_values(_metadata, KSTROBE_SOURCE_##kind);			\
	}										\
	TEST(a_##name##_marks_what_it_cannot_read)					\
	{										\
		NEEDS_FEATURE(feature, tag);						\
		expect_unreadable_values(_metadata, KSTROBE_SOURCE_##kind);		\
	}										\
	TEST(a_##name##_passes_only_what_its_filter_accepts)				\
	{										\
		NEEDS_FEATURE(feature, tag);						\
		expect_filtered(_metadata, KSTROBE_SOURCE_##kind);			\
	}

TESTS_OF(uprobe, UPROBE, "no-uprobes", UPROBE)
TESTS_OF(kprobe, KPROBE, "no-kprobes", KPROBE)
TESTS_OF(tracepoint, TRACEPOINT, "no-tracepoints", PERF)

TEST(a_period_counts_only_the_hits_that_the_filter_accepts)
{
	const enum kstrobe_source_kind kind = KSTROBE_SOURCE_KPROBE;
	struct kstrobe_ioc_source source = source_of(kind);
	struct kstrobe_program program = { 0 };
	int fd, i;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	carry(&program, OF_ARGUMENT(3, TYPE(UNSIGNED, 4)));
	ADD_TEST(&program, AND, 0, 1, KSTROBE_ACCEPT, KSTROBE_REJECT);
	source.period = 5;
	fd = start(_metadata, source, &program);
	for (i = 0; i < 30; i++)
		hit(&i, i);
	for (i = 9; i < 30; i += 10)
		EXPECT_EQ(i, number_at(values_of(_metadata, next_sample(fd, NULL)), 0));
	EXPECT_EQ(NULL, next_sample(fd, NULL));
}

TEST(a_tracepoint_has_the_strings_of_its_record)
{
	struct kstrobe_program renaming = { 0 }, executing = { 0 };
	const struct kstrobe_values *values;
	int fd;

	NEEDS_FEATURE(TRACEPOINT, "no-tracepoints");
	carry(&renaming, OF_BASE(FIELD, TYPE(STRING, 64), .field_size = 16,
				 .field_offset = field_offset("task/task_rename", " newcomm[")));
	carry(&renaming, OF_BASE(FIELD, TYPE(UNSIGNED, 8), .field_size = 8, .field_offset = UINT16_MAX));
	carry(&executing, OF_BASE(DATA_LOC, TYPE(STRING, 64),
				  .field_offset = field_offset("sched/sched_process_exec", " filename;")));
	fd = start(_metadata, tracepoint("task/task_rename"), &renaming);
	prctl(PR_SET_NAME, "planted");
	values = values_of(_metadata, next_sample(fd, NULL));
	EXPECT_STREQ("planted", string_at(values, 0));
	EXPECT_EQ(1U << 1, values->unreadable);
	EXPECT_EQ(NULL, next_sample(fd, NULL));
	close(fd);

	fd = open_session();
	ASSERT_EQ(0, CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_ALL)));
	strcpy(executing.patterns, "/bin/./true");
	ADD_TEST(&executing, EQ, 0, 0, KSTROBE_ACCEPT, KSTROBE_REJECT);
	ASSERT_EQ(0, add(fd, tracepoint("sched/sched_process_exec"), &executing));
	ASSERT_EQ(0, PLAIN(fd, START));
	ASSERT_EQ(0, shell("/bin/true && /bin/./true"));
	PLAIN(fd, STOP);
	EXPECT_STREQ("/bin/./true", string_at(values_of(_metadata, next_sample(fd, NULL)), 0));
	EXPECT_EQ(NULL, next_sample(fd, NULL));
}

/* A system call's wrapper takes the saved registers, which are in the kernel's memory. */
TEST(only_a_load_that_may_read_the_kernel_does)
{
	const enum kstrobe_source_kind kind = KSTROBE_SOURCE_KPROBE;
	struct kstrobe_ioc_source source = source_of(kind);
	const char *wrapper = ON_X86 ? "__x64_sys_futex" : "__arm64_sys_futex";
	const int first_argument = ON_X86 ? 14 * 8 : 0;
	const struct object object = { .word = 77 };
	struct kstrobe_program program = { 0 };
	const struct kstrobe_values *values;
	int fd;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	if (!kernel_has_symbol(wrapper))
		SKIP(return, "no-syscall-wrappers");
	source.site.symbol = (uintptr_t)wrapper;
	carry(&program, OF_ARGUMENT(1, TYPE(UNSIGNED, 4), LOADS(first_argument, AT(word))));
	carry(&program, program.fetches[0]);
	program.fetches[0].user_loads = 1U << 1;
	fd = start(_metadata, source, &program);
	hit(&object, 1);
	values = values_of(_metadata, next_sample(fd, NULL));
	EXPECT_EQ(77, number_at(values, 0));
	EXPECT_EQ(1U << 1, values->unreadable);
}

TEST(a_page_fault_has_its_address_and_may_have_no_user_stack)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct kstrobe_ioc_source source = page_faults;
	struct kstrobe_program program = { 0 };
	const struct kstrobe_sample *sample;
	int fd;

	carry(&program, OF_BASE(ADDRESS, TYPE(UNSIGNED, 8)));
	if (has_feature(KSTROBE_FEATURE_OWN_TIMER)) {
		EXPECT_GT(0, add(open_session(), source, &program));
		return;
	}
	ADD_TEST(&program, EQ, 0, (uintptr_t)page + 24, KSTROBE_ACCEPT, KSTROBE_REJECT);
	source.flags = KSTROBE_SOURCE_NO_USER_STACK;
	fd = start(_metadata, source, &program);
	*(volatile char *)(page + 24) = 1;
	sample = next_sample(fd, NULL);
	EXPECT_EQ((uintptr_t)page + 24, number_at(values_of(_metadata, sample), 0));
	EXPECT_EQ(KSTROBE_END_NO_USER_STACK, sample->end);
	EXPECT_EQ(0, sample->nr_user);
	EXPECT_EQ(NULL, next_sample(fd, NULL));
}

/* Return probes */

static void expect_kept_values(TEST_CONTEXT, enum kstrobe_source_kind kind)
{
	const uint8_t entry = KSTROBE_FETCH_AT_ENTRY, late = entry | KSTROBE_FETCH_LATE_LOADS;
	union { uint32_t word; char text[4]; } object = { .text = "old" };
	const uint32_t old = object.word;
	struct kstrobe_program program = { 0 };
	const struct kstrobe_sample *sample;
	const struct kstrobe_values *values;
	int fd;

	carry(&program, OF_ARGUMENT(3, TYPE(UNSIGNED, 4), .flags = entry));
	carry(&program, OF_ARGUMENT(1, TYPE(UNSIGNED, 4), LOADS(0), .flags = entry));
	carry(&program, OF_ARGUMENT(1, TYPE(STRING, 300), LOADS(0), .flags = entry));
	carry(&program, OF_ARGUMENT(1, TYPE(UNSIGNED, 4), LOADS(0), .flags = late));
	carry(&program, OF_ARGUMENT(3, TYPE(UNSIGNED, 4), LOADS(0), .flags = entry));
	carry(&program, OF_BASE(CONSTANT, TYPE(STRING, 8), LOADS(0), .addend = (uintptr_t)&object));
	fd = start(_metadata, source_of(kind), &program);
	ASSERT_EQ(0, futex(&object, FUTEX_WAKE_OP_PRIVATE, 123, NULL, &object, FUTEX_OP(FUTEX_OP_SET, 'N', 0, 0)));

	sample = next_sample(fd, NULL);
	values = values_of(_metadata, sample);
	EXPECT_EQ(KSTROBE_END_ROOT, sample->end);
	EXPECT_EQ(1U << 4, values->unreadable);
	EXPECT_EQ(123, number_at(values, 0));
	EXPECT_EQ(old, number_at(values, 1));
	EXPECT_STREQ("old", string_at(values, 2));
	EXPECT_EQ('N', number_at(values, 3));
	EXPECT_STREQ("N", string_at(values, 5));
	EXPECT_EQ(NULL, next_sample(fd, NULL));
}

/* The calls are one that succeeds, one that fails at once, and one that fails after a nap. */
static void expect_result_and_duration(TEST_CONTEXT, enum kstrobe_source_kind kind)
{
	const struct timespec nap = { .tv_nsec = NAP_MS * NSEC_PER_MSEC };
	struct kstrobe_program program = { 0 };
	const struct kstrobe_values *values;
	uint64_t before, between, after;
	uint32_t word = 0;
	int fd;

	carry(&program, OF_BASE(RESULT, TYPE(SIGNED, 8)));
	carry(&program, OF_BASE(DURATION, TYPE(UNSIGNED, 8)));
	ADD_TEST(&program, LT, 0, 0, KSTROBE_ACCEPT, KSTROBE_REJECT);
	fd = start(_metadata, source_of(kind), &program);
	hit(&word, 1);
	before = kstrobe_now();
	ASSERT_EQ(-EAGAIN, futex(&word, FUTEX_WAIT_PRIVATE, 1, &nap, NULL, 0));
	between = kstrobe_now();
	ASSERT_EQ(-ETIMEDOUT, futex(&word, FUTEX_WAIT_PRIVATE, 0, &nap, NULL, 0));
	after = kstrobe_now();

	values = values_of(_metadata, next_sample(fd, NULL));
	EXPECT_EQ(-EAGAIN, (int64_t)number_at(values, 0));
	EXPECT_LE(number_at(values, 1), between - before);
	values = values_of(_metadata, next_sample(fd, NULL));
	EXPECT_EQ(0, values->unreadable);
	EXPECT_EQ(-ETIMEDOUT, (int64_t)number_at(values, 0));
	/* The kernel sets the deadline just before it calls do_futex(). */
	EXPECT_GT(number_at(values, 1), nap.tv_nsec / 2);
	EXPECT_LE(number_at(values, 1), after - between);
	EXPECT_EQ(NULL, next_sample(fd, NULL));
}

TEST(a_kretprobe_keeps_the_values_of_its_entry)
{
	NEEDS_FEATURE(KRETPROBE, "no-kprobes");
	expect_kept_values(_metadata, KSTROBE_SOURCE_KRETPROBE);
}

TEST(a_user_return_keeps_the_values_of_its_entry)
{
	NEEDS_FEATURE(USER_RETURN, "no-uprobes");
	expect_kept_values(_metadata, KSTROBE_SOURCE_USER_RETURN);
}

TEST(a_kretprobe_has_its_result_and_its_duration)
{
	NEEDS_FEATURE(KRETPROBE, "no-kprobes");
	expect_result_and_duration(_metadata, KSTROBE_SOURCE_KRETPROBE);
}

TEST(a_user_return_has_its_result_and_its_duration)
{
	NEEDS_FEATURE(USER_RETURN, "no-uprobes");
	expect_result_and_duration(_metadata, KSTROBE_SOURCE_USER_RETURN);
}

TEST(a_uretprobe_has_its_result_and_its_duration)
{
	NEEDS_FEATURE(UPROBE, "no-uprobes");
	expect_result_and_duration(_metadata, KSTROBE_SOURCE_URETPROBE);
}

/* Weights */

/* Each light hit is sampled with a chance of 1 in 10, so 200 are expected, with a deviation of 13.4. */
TEST(hits_are_sampled_by_their_weight)
{
	const enum kstrobe_source_kind kind = KSTROBE_SOURCE_KPROBE;
	struct kstrobe_program program = { .nr_factors = 2, .factors = { 0, 1 } };
	struct kstrobe_ioc_source source = source_of(kind);
	const struct kstrobe_sample *sample;
	int fd, i, light = 0, heavy = 0;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	carry(&program, OF_ARGUMENT(3, TYPE(UNSIGNED, 4)));
	carry(&program, OF_BASE(CONSTANT, TYPE(UNSIGNED, 8), .addend = 4));
	source.period = 1000;
	fd = start(_metadata, source, &program);
	for (i = 0; i < 2000; i++) {
		hit(&i, 0);
		hit(&i, 25);
		if (i % 100 == 0)
			hit(&i, 300);
	}
	while ((sample = next_sample(fd, NULL))) {
		uint64_t number = number_at(values_of(_metadata, sample), 0);

		ASSERT_NE(0, number);
		ASSERT_EQ(number == 25 ? 1000 : 1200, sample->period);
		light += number == 25;
		heavy += number == 300;
	}
	EXPECT_EQ(20, heavy);
	EXPECT_GT(light, 120);
	EXPECT_LT(light, 280);
}

/* Semaphores */

TEST(a_semaphore_is_raised_while_its_probe_is_there)
{
	struct kstrobe_ioc_source source = source_of(KSTROBE_SOURCE_UPROBE);
	int fd = own_session();

	NEEDS_FEATURE(UPROBE, "no-uprobes");
	source.semaphore = own_offset((uintptr_t)&semaphore) + 1;
	EXPECT_EQ(-EINVAL, add(fd, source, NULL));
	source.semaphore = 1ULL << 40;
	if (!has_feature(KSTROBE_FEATURE_SEMAPHORE)) {
		EXPECT_EQ(-EOPNOTSUPP, add(fd, source, NULL));
		return;
	}
	EXPECT_EQ(-ERANGE, add(fd, source, NULL));
	source.semaphore = own_offset((uintptr_t)&semaphore);
	source.kind = KSTROBE_SOURCE_URETPROBE;
	EXPECT_EQ(-EINVAL, add(fd, source, NULL));
	source.kind = KSTROBE_SOURCE_UPROBE;
	ASSERT_EQ(0, add(fd, source, NULL));
	ASSERT_EQ(0, PLAIN(fd, START));
	EXPECT_EQ(1, semaphore);
	PLAIN(fd, STOP);
	EXPECT_EQ(0, semaphore);
}

/* Wakers */

static bool is_asleep(pid_t thread)
{
	return matches(read_file(text_of("/proc/%d/stat", thread), NULL), "\\) S ");
}

/* Sleeps until a process that is no target writes to a pipe. Returns how many samples that process has. */
static int count_wakers(TEST_CONTEXT, uint32_t flags)
{
	const struct kstrobe_ioc_source source = { .kind = KSTROBE_SOURCE_OFF_CPU, .period = 1, .flags = flags };
	const struct kstrobe_sample *sample;
	int fd, go[2], back[2], count = 0;
	uint64_t number = 0;
	pid_t waker;
	char byte;

	pin_to_cpu(sched_getcpu());
	ASSERT_EQ(0, pipe(go) || pipe(back));
	waker = fork();
	if (!waker) {
		close(go[1]);
		if (read(go[0], &byte, 1) == 1 && EVENTUALLY(is_asleep(getppid())) && write(back[1], "", 1) == 1)
			pause();
		_exit(1);
	}
	close(back[1]);
	fd = start(_metadata, source, NULL);
	ASSERT_EQ(1, write(go[1], "", 1));
	ASSERT_EQ(1, read(back[0], &byte, 1));
	PLAIN(fd, STOP);
	kill(waker, SIGKILL);
	waitpid(waker, NULL, 0);

	while ((sample = next_sample(fd, NULL))) {
		const struct kstrobe_switch_out *out = kstrobe_record_part(sample, sample->detail_offset);
		const struct kstrobe_waker *part = kstrobe_record_part(sample, sample->detail_offset);

		if (sample->header.flags & KSTROBE_SAMPLE_SWITCH_OUT)
			number = out->number;
		/* An interrupt may find the other process on the CPU, and wake this one for some other reason. */
		if (sample->pid != waker || sample->syscall != SYS_write || part->flags & KSTROBE_WAKER_INTERRUPT)
			continue;
		EXPECT_EQ(KSTROBE_SAMPLE_WAKER, sample->header.flags);
		EXPECT_EQ(gettid(), part->tid);
		EXPECT_EQ(number, part->number);
		EXPECT_EQ(0, part->flags);
		EXPECT_GT(sample->nr_kernel, 1);
		EXPECT_EQ(KSTROBE_END_ROOT, sample->end);
		count++;
	}
	close(fd);
	return count;
}

TEST(a_waker_in_another_process_is_sampled_on_request)
{
	NEEDS_FEATURE(WAKERS, "no-tracepoints");
	EXPECT_EQ(1, count_wakers(_metadata, KSTROBE_SOURCE_WAKERS));
	EXPECT_EQ(0, count_wakers(_metadata, 0));
}

TEST_MAIN
