// SPDX-License-Identifier: GPL-2.0-only
/* Each ioctl refuses each kind of bad argument, with its documented errno. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "lib/session.h"
#include "lib/tables.h"
#include "lib/test.h"

#define BAD_POINTER	8
#define KERNEL_POINTER	0xffff800000000000ULL
#define BUFFER_SIZE	65536

enum { NEW = 1, SETUP = 2, RUNNING = 4, STOPPED = 8, ANY = 15 };

/* A well-formed request, and what it gives in any of @states. */
struct request {
	const char *name;
	unsigned int number, states;
	bool replies;
	size_t size;
	const void *argument;
	int result;
};

static char scratch[4096];
static struct small_table table;

#define REQUEST(name, states, replies, type, ...)					\
	requests[count++] = (struct request) { #name, KSTROBE_IOC_##name, states, replies,	\
		sizeof(struct type), memcpy(malloc(sizeof(struct type)),			\
		&(struct type) { sizeof(struct type), __VA_ARGS__ }, sizeof(struct type)) }

/* Every session of session_in() has this file, with a table. */
#define OWN_FILE 2

static uint64_t some_kernel_address(void)
{
	const struct kstrobe_sample *sample;
	int fd = open_session();
	uint64_t address = 0;

	CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_PROCESS, .id = getpid()));
	add_clock(fd, 2000);
	PLAIN(fd, START);
	while (!address) {
		sample = next_sample(fd, NULL);
		if (sample && sample->nr_kernel > 1)
			address = kstrobe_sample_frames(sample)[sample->nr_kernel - 1];
	}
	close(fd);
	return address;
}

static size_t list_requests(struct request *requests)
{
	size_t count = 0;

	table = small_table(NATIVE, NULL);
	REQUEST(INFO, ANY, true, kstrobe_ioc_info);
	REQUEST(CONFIG, NEW, true, kstrobe_ioc_config);
	REQUEST(TARGET, NEW | SETUP | RUNNING, false, kstrobe_ioc_target,
		.type = KSTROBE_TARGET_PROCESS, .id = getpid());
	REQUEST(SOURCE, NEW | SETUP, true, kstrobe_ioc_source, .kind = KSTROBE_SOURCE_PERF,
		.type = PERF_TYPE_SOFTWARE, .period = 100000000);
	REQUEST(START, NEW | SETUP, false, kstrobe_ioc);
	REQUEST(STOP, RUNNING, false, kstrobe_ioc);
	REQUEST(SAMPLE_NOW, RUNNING, false, kstrobe_ioc);
	REQUEST(STATS, ANY, true, kstrobe_ioc_stats);
	REQUEST(FILE_ADD, ANY, true, kstrobe_ioc_file_add, .fd = open("/proc/self/exe", O_RDONLY));
	REQUEST(FILE_INFO, ANY, true, kstrobe_ioc_file_info, .file_id = OWN_FILE);
	REQUEST(FILE_OPEN, ANY, false, kstrobe_ioc_file, .file_id = OWN_FILE);
	REQUEST(FILE_PRUNE, ANY, true, kstrobe_ioc_file_prune, .ids = (uintptr_t)scratch,
		.max_ids = 1);
	REQUEST(TABLE_LOAD, ANY, true, kstrobe_ioc_table, .file_id = OWN_FILE,
		.data = (uintptr_t)&table, .data_size = sizeof(table));
	REQUEST(TABLE_DROP, ANY, false, kstrobe_ioc_file, .file_id = OWN_FILE);
	REQUEST(SYMBOL, ANY, true, kstrobe_ioc_symbol, .address = some_kernel_address(),
		.name = (uintptr_t)scratch, .name_size = sizeof(scratch));
	REQUEST(FUNCTION, ANY, true, kstrobe_ioc_function, .address = some_kernel_address());

	/* These sessions have no probe. probes.c makes the same requests of ones that do. */
	REQUEST(CHECK_ARM, ANY, true, kstrobe_ioc_check_arm, .kind = KSTROBE_SOURCE_KPROBE,
		.site.symbol = (uintptr_t)"no_such_function");
	requests[count - 1].result = has_feature(KSTROBE_FEATURE_KPROBE) ? 0 : -EOPNOTSUPP;
	REQUEST(CHECK_READ, ANY, true, kstrobe_ioc_check_read, .id = 1);
	requests[count - 1].result = -ENOENT;
	REQUEST(SOURCE_STATS, ANY, true, kstrobe_ioc_source_stats, .id = 1);
	requests[count - 1].result = -ENOENT;
	REQUEST(CALL_STATS, ANY, true, kstrobe_ioc_call_stats, .id = 1);
	requests[count - 1].result = -ENOENT;
	/* Nor have they this address space. spaces.c has ones that exist. */
	REQUEST(SPACE, ANY, true, kstrobe_ioc_space, .space = UINT64_MAX);
	requests[count - 1].result = -ENOENT;
	REQUEST(JVM_LOAD, ANY, false, kstrobe_ioc_jvm, .space = UINT64_MAX);
	requests[count - 1].result = -ENOENT;
	REQUEST(PYTHON_LOAD, ANY, false, kstrobe_ioc_python, .file_id = 9999);
	requests[count - 1].result = -ENOENT;
	REQUEST(V8_LOAD, ANY, false, kstrobe_ioc_v8, .file_id = 9999);
	requests[count - 1].result = -ENOENT;
	REQUEST(FILE_WATCH, NEW, false, kstrobe_ioc_file_watch, .text = "python");
	REQUEST(FILE_NEXT, ANY, true, kstrobe_ioc_file);
	requests[count - 1].result = -ENOENT;
	return count;
}

static int session_in(unsigned int state)
{
	int fd = open_session();

	table = small_table(NATIVE, NULL);
	kstrobe_device_table_load(fd, kstrobe_device_file_add(fd, "/proc/self/exe"), &table.header);
	if (state == SETUP)
		CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_THREAD, .id = getpid()));
	if (state >= RUNNING)
		PLAIN(fd, START);
	if (state == STOPPED)
		PLAIN(fd, STOP);
	return fd;
}

static int send_at(int fd, const struct request *request, void *address)
{
	return ioctl(fd, request->number, address) < 0 ? -errno : 0;
}

/* Sends it with one 32-bit word changed, and with a size of its own. */
static int send_changed(int fd, const struct request *request, uint32_t size, size_t at,
			uint32_t value)
{
	static char buffer[BUFFER_SIZE] __attribute__((aligned(8)));

	memset(buffer, 0, sizeof(buffer));
	memcpy(buffer, request->argument, request->size);
	memcpy(buffer + at, &value, sizeof(value));
	memcpy(buffer, &size, sizeof(size));
	return send_at(fd, request, buffer);
}

#define EXPECT_FOR(request, expected, seen) \
	EXPECT_EQ(expected, seen) TH_LOG("in %s", (request)->name)

static void expect_bad_pointers_refused(TEST_CONTEXT, int fd, const struct request *request)
{
	char *pages =
		mmap(NULL, 2 * BUFFER_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		     -1, 0);
	char *edge = pages + BUFFER_SIZE - 4;

	munmap(pages + BUFFER_SIZE, BUFFER_SIZE);
	EXPECT_FOR(request, -EFAULT, send_at(fd, request, NULL));
	EXPECT_FOR(request, -EFAULT, send_at(fd, request, (void *)KERNEL_POINTER));
	EXPECT_FOR(request, -EFAULT, send_at(fd, request, memcpy(edge, request->argument, 4)));

	memcpy(pages, request->argument, request->size);
	mprotect(pages, BUFFER_SIZE, PROT_READ);
	if (request->replies)
		EXPECT_FOR(request, -EFAULT, send_at(fd, request, pages));
}

/*
 * These are the sizes that the arguments had when they were first released, in the order of their
 * numbers.
 */
static uint32_t least_size(const struct request *request)
{
	static const uint32_t released[] = {
		24, 72, 16, 80, 8, 8, 8, 88, 16, 32, 16, 32, 32, 16, 40, 32, 40, 64, 56, 40, 104, 48, 72, 48,
		32, 16,
	};

	return released[_IOC_NR(request->number)];
}

/* Returns a copy of the first @size bytes of @argument, after which no memory is mapped. */
static void *at_end_of_page(const void *argument, uint32_t size)
{
	char *pages = mmap(NULL, 2 * BUFFER_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *copy = pages + BUFFER_SIZE - size;

	mprotect(pages + BUFFER_SIZE, BUFFER_SIZE, PROT_NONE);
	memcpy(copy, argument, size);
	return memcpy(copy, &size, sizeof(size));
}

TEST(every_request_works_at_its_released_size)
{
	struct request requests[32], *request, *end = requests + list_requests(requests);

	for (request = requests; request < end; request++) {
		int fd = session_in(request->states & NEW ? NEW : RUNNING);

		EXPECT_FOR(request, request->result,
			   send_at(fd, request, at_end_of_page(request->argument, least_size(request))));
		close(fd);
	}
}

/* These two arguments have grown since they were released. */
TEST(a_reply_is_cut_to_the_callers_size)
{
	struct kstrobe_ioc_source_stats source = { .size = 32, .id = 1, .missed = 77, .scaled = 77 };
	struct kstrobe_ioc_stats stats = { .size = 88, .nr_sources = 77 };
	int fd = open_session();

	ASSERT_EQ(0, add_clock(fd, 99));
	ASSERT_EQ(0, ioctl(fd, KSTROBE_IOC_STATS, &stats));
	EXPECT_EQ(88, stats.size);
	EXPECT_EQ(KSTROBE_FILE_VDSO, stats.last_file_id);
	EXPECT_EQ(77, stats.nr_sources);
	EXPECT_EQ(1, stats_of(fd).nr_sources);

	ASSERT_EQ(0, ioctl(fd, KSTROBE_IOC_SOURCE_STATS, &source));
	EXPECT_EQ(0, source.missed);
	EXPECT_EQ(77, source.scaled);
}

/* What follows a source of the released size is not read as its program, and is not written. */
TEST(a_source_of_the_released_size_has_no_program)
{
	struct kstrobe_ioc_source source = {
		.size = 80, .kind = KSTROBE_SOURCE_PERF, .type = PERF_TYPE_SOFTWARE, .period = 1000000,
		.program = BAD_POINTER, .program_size = 77, .reserved = 77, .semaphore = 77,
	};

	ASSERT_EQ(source.size, offsetof(struct kstrobe_ioc_source, program));
	ASSERT_EQ(0, ioctl(open_session(), KSTROBE_IOC_SOURCE, &source));
	EXPECT_EQ(1, source.id);
	EXPECT_EQ(BAD_POINTER, source.program);
	EXPECT_EQ(77, source.semaphore);
}

TEST(bad_size_flags_and_pointer)
{
	struct request requests[32], *request, *end = requests + list_requests(requests);

	/* The list is complete: the next number is unknown. */
	EXPECT_EQ(-ENOTTY, kstrobe_device_ioctl(open_session(), KSTROBE_IOC_INFO + (end - requests),
						scratch, 64));
	for (request = requests; request < end; request++) {
		int fd = session_in(request->states & NEW ? NEW : RUNNING);
		uint32_t size = request->size;

		EXPECT_FOR(request, -EINVAL, send_changed(fd, request, 0, 4, 0));
		EXPECT_FOR(request, -EINVAL,
			   send_changed(fd, request, least_size(request) - 1, 4, 0));
		EXPECT_FOR(request, -E2BIG, send_changed(fd, request, 4097, 4, 0));
		EXPECT_FOR(request, -E2BIG, send_changed(fd, request, size + 8, size + 4, 1));
		EXPECT_FOR(request, -EINVAL, send_changed(fd, request, size, 4, 1U << 31));
		expect_bad_pointers_refused(_metadata, fd, request);
		/*
		 * None of that changed anything, and a longer argument is fine if the rest is zero.
		 */
		EXPECT_FOR(request, request->result, send_changed(fd, request, size + 8, 4, 0));
		close(fd);
	}
}

TEST(wrong_state)
{
	struct request requests[32], *request, *end = requests + list_requests(requests);
	unsigned int state;

	for (state = NEW; state <= STOPPED; state *= 2) {
		int shared = session_in(state);

		for (request = requests; request < end; request++) {
			bool allowed = request->states & state, moves = allowed &&
				request->states != ANY;
			int fd = moves ? session_in(state) : shared;

			EXPECT_FOR(request, allowed ? request->result : -EBADFD,
				   send_changed(fd, request, request->size, 4, 0));
			if (moves)
				close(fd);
		}
		close(shared);
	}
}

TEST(a_number_with_a_size_or_another_magic_is_unknown)
{
	int fd = open_session();

	EXPECT_EQ(-ENOTTY, kstrobe_device_ioctl(fd, _IOR(KSTROBE_IOC_MAGIC, 0, long), scratch, 64));
	EXPECT_EQ(-ENOTTY, kstrobe_device_ioctl(fd, KSTROBE_IOC_INFO - 1, scratch, 64));
}

TEST(reserved_fields)
{
	int fd = session_in(NEW);

	EXPECT_EQ(-EINVAL, CALL(fd, CONFIG, ARGUMENT(config, .reserved = 1)));
	EXPECT_EQ(-EINVAL,
		  CALL(fd, FILE_INFO, ARGUMENT(file_info, .file_id = OWN_FILE, .reserved = 1)));
	EXPECT_EQ(-EINVAL, CALL(fd, FILE_OPEN, ARGUMENT(file, .file_id = OWN_FILE, .reserved = 1)));
	EXPECT_EQ(-EINVAL,
		  CALL(fd, TABLE_DROP, ARGUMENT(file, .file_id = OWN_FILE, .reserved = 1)));
	EXPECT_EQ(-EINVAL, CALL(fd, SYMBOL, ARGUMENT(symbol, .reserved = 1)));
	EXPECT_EQ(-EINVAL, CALL(fd, SOURCE, ARGUMENT(source, .kind = KSTROBE_SOURCE_PERF, .type = PERF_TYPE_SOFTWARE,
						     .period = 1000000, .reserved = 1)));
	EXPECT_EQ(-EINVAL, CALL(fd, CHECK_ARM,
				ARGUMENT(check_arm, .kind = KSTROBE_SOURCE_KPROBE, .reserved = 1,
					 .site.symbol = (uintptr_t)"no_such_function")));
}

#define CONFIGURE(...) CALL(fd, CONFIG, ARGUMENT(config, __VA_ARGS__))

TEST(bad_limits)
{
	uint64_t none = 0, far[64] = { [63] = 1 };
	int fd = open_session();

	EXPECT_EQ(-ERANGE, CONFIGURE(.max_depth = 16385));
	EXPECT_EQ(-ERANGE, CONFIGURE(.stack_copy = (128 << 10) + 8));
	EXPECT_EQ(-EINVAL, CONFIGURE(.stack_copy = 1001));
	EXPECT_EQ(-EINVAL, CONFIGURE(.ring_size = 3 << 16));
	EXPECT_EQ(-ERANGE, CONFIGURE(.ring_size = 1024, .max_depth = 1));
	EXPECT_EQ(-ERANGE, CONFIGURE(.ring_size = 1 << 16, .max_depth = 8192));
	EXPECT_EQ(-ERANGE, CONFIGURE(.ring_size = 1U << 31));
	EXPECT_EQ(-ERANGE, CONFIGURE(.ring_size = 1 << 16, .wakeup_bytes = 1 << 16));
	EXPECT_EQ(-ERANGE, CONFIGURE(.max_ranges = (1 << 20) + 1));
	EXPECT_EQ(-ERANGE, CONFIGURE(.max_files = (1 << 20) + 1));
	EXPECT_EQ(-ERANGE, CONFIGURE(.max_rate = 100001));
	EXPECT_EQ(-ERANGE, CONFIGURE(.cpu_share = 91));
	EXPECT_EQ(-ERANGE, CONFIGURE(.table_bytes = UINT64_MAX));
	EXPECT_EQ(-ERANGE, CONFIGURE(.cpus = (uintptr_t)scratch, .cpus_size = 4097));
	EXPECT_EQ(-EINVAL, CONFIGURE(.cpus = (uintptr_t)scratch));
	EXPECT_EQ(-EFAULT, CONFIGURE(.cpus = BAD_POINTER, .cpus_size = 8));
	EXPECT_EQ(-ENODEV, CONFIGURE(.cpus = (uintptr_t)&none, .cpus_size = 8));
	EXPECT_EQ(-ENODEV, CONFIGURE(.cpus = (uintptr_t)far, .cpus_size = sizeof(far)));
}

#define TARGET(...) CALL(fd, TARGET, ARGUMENT(target, __VA_ARGS__))

TEST(bad_target)
{
	int fd = open_session();

	EXPECT_EQ(-EINVAL, TARGET(.type = 0));
	EXPECT_EQ(-EINVAL, TARGET(.type = 99, .id = 1));
	EXPECT_EQ(-EINVAL, TARGET(.type = KSTROBE_TARGET_ALL, .id = 1));
	EXPECT_EQ(-EINVAL, TARGET(.type = KSTROBE_TARGET_ALL, .flags = KSTROBE_TARGET_ON_EXEC));
	EXPECT_EQ(-ESRCH, TARGET(.type = KSTROBE_TARGET_PROCESS, .id = 0));
	EXPECT_EQ(-ESRCH, TARGET(.type = KSTROBE_TARGET_THREAD, .id = INT32_MAX));
	EXPECT_EQ(-ESRCH, TARGET(.type = KSTROBE_TARGET_THREAD, .id = UINT32_MAX));
	if (access("/proc/cgroups", F_OK)) {
		EXPECT_EQ(-EOPNOTSUPP, TARGET(.type = KSTROBE_TARGET_CGROUP, .id = 999));
	} else {
		EXPECT_EQ(-EBADF, TARGET(.type = KSTROBE_TARGET_CGROUP, .id = 999));
		EXPECT_EQ(-ENOTDIR, TARGET(.type = KSTROBE_TARGET_CGROUP, .id = open("/", O_RDONLY)));
	}
	ASSERT_EQ(0, add_clock(fd, 99));
	EXPECT_EQ(-ENXIO, PLAIN(fd, START));
}

#define SOURCE(...) CALL(fd, SOURCE, ARGUMENT(source, __VA_ARGS__))
#define SOFTWARE .kind = KSTROBE_SOURCE_PERF, .type = PERF_TYPE_SOFTWARE

TEST(bad_source)
{
	int fd = open_session();

	EXPECT_EQ(-EINVAL, SOURCE(.kind = 0, .type = PERF_TYPE_SOFTWARE, .period = 1000000));
	EXPECT_EQ(-EINVAL, SOURCE(.kind = 99, .type = PERF_TYPE_SOFTWARE, .period = 1000000));
	EXPECT_EQ(-EINVAL,
		  SOURCE(.kind = KSTROBE_SOURCE_PERF, .type = PERF_TYPE_BREAKPOINT, .period = 1));
	EXPECT_EQ(-EINVAL, SOURCE(SOFTWARE, .period = 0));
	EXPECT_EQ(-EINVAL, SOURCE(SOFTWARE, .period = 1ULL << 63));
	EXPECT_EQ(-EINVAL, SOURCE(SOFTWARE, .period = 1000000,
				  .flags = KSTROBE_SOURCE_EXCLUDE_USER |
				  KSTROBE_SOURCE_EXCLUDE_KERNEL));
	EXPECT_EQ(-ENOENT, SOURCE(SOFTWARE, .config = 999, .period = 1));
	EXPECT_EQ(-ERANGE, SOURCE(SOFTWARE, .period = 39999));
	EXPECT_EQ(-ERANGE, add_clock(fd, 25001));
}

#define INFO(...) CALL(fd, FILE_INFO, ARGUMENT(file_info, __VA_ARGS__))
#define PRUNE(...) CALL(fd, FILE_PRUNE, ARGUMENT(file_prune, .before = UINT64_MAX, __VA_ARGS__))

TEST(bad_file)
{
	int fd = session_in(NEW);

	EXPECT_EQ(-EBADF, CALL(fd, FILE_ADD, ARGUMENT(file_add, .fd = -1)));
	EXPECT_EQ(-EINVAL, CALL(fd, FILE_ADD, ARGUMENT(file_add, .fd = fd)));
	EXPECT_EQ(-ENOENT, INFO(.file_id = 0));
	EXPECT_EQ(-EFAULT, INFO(.file_id = OWN_FILE, .path = BAD_POINTER, .path_size = 4096));
	EXPECT_EQ(-ENAMETOOLONG,
		  INFO(.file_id = OWN_FILE, .path = (uintptr_t)scratch, .path_size = 2));
	EXPECT_EQ(-ENOENT, CALL(fd, FILE_OPEN, ARGUMENT(file, .file_id = 99)));
	EXPECT_EQ(-ENXIO, CALL(fd, FILE_OPEN, ARGUMENT(file, .file_id = OWN_VDSO)));
	EXPECT_EQ(-EINVAL, PRUNE(.ids = (uintptr_t)scratch));
	EXPECT_EQ(-EFAULT, PRUNE(.ids = BAD_POINTER, .max_ids = 1));
	EXPECT_EQ(0, INFO(.file_id = OWN_FILE));

	ASSERT_EQ(0, CONFIGURE(.max_files = 1));
	EXPECT_EQ(-ENFILE, kstrobe_device_file_add(fd, "/bin/sh"));
}

#define NAME(...) CALL(fd, SYMBOL, ARGUMENT(symbol, __VA_ARGS__))

TEST(bad_symbol)
{
	uint64_t address = some_kernel_address();
	int fd = open_session();

	EXPECT_EQ(-ENOENT,
		  NAME(.address = 4096, .name = (uintptr_t)scratch, .name_size = sizeof(scratch)));
	EXPECT_EQ(-ENAMETOOLONG,
		  NAME(.address = address, .name = (uintptr_t)scratch, .name_size = 1));
	EXPECT_EQ(-EFAULT, NAME(.address = address, .name = BAD_POINTER, .name_size = 4096));
}

static struct kstrobe_ioc_table upload;

static int load(int fd, uint32_t id, uintptr_t data, uint32_t size)
{
	upload = (struct kstrobe_ioc_table) { .file_id = id, .data = data, .data_size = size };
	return CALL(fd, TABLE_LOAD, &upload);
}

#define LOAD(id) load(fd, id, (uintptr_t)&table, sizeof(table))

TEST(bad_table)
{
	int fd = session_in(NEW);
	size_t i;

	for (i = 0; i < nr_breakages; i++) {
		table = small_table(NATIVE, &breakages[i]);
		EXPECT_EQ(-ENOEXEC, LOAD(OWN_FILE));
		EXPECT_EQ(breakages[i].fault, upload.fault) TH_LOG("%s", breakages[i].what);
		EXPECT_EQ(breakages[i].fault_index, upload.fault_index);
	}
	table = small_table(FOREIGN, NULL);
	EXPECT_EQ(-ENOEXEC, LOAD(OWN_FILE));
	EXPECT_EQ(KSTROBE_TABLE_BAD_MACHINE, upload.fault);

	table = small_table(NATIVE, NULL);
	EXPECT_EQ(-ENOEXEC, load(fd, OWN_FILE, (uintptr_t)&table, 0));
	EXPECT_EQ(KSTROBE_TABLE_BAD_SIZE, upload.fault);
	EXPECT_EQ(-EFAULT, load(fd, OWN_FILE, BAD_POINTER, sizeof(table)));
	EXPECT_EQ(-ENOENT, LOAD(99));
	/* The table that was there has stayed. */
	EXPECT_EQ(sizeof(table), stats_of(fd).table_bytes);
}

TEST(table_limits)
{
	int fd = session_in(NEW);

	ASSERT_EQ(0, CONFIGURE(.max_rows = 2));
	EXPECT_EQ(-EFBIG, LOAD(OWN_FILE));
	ASSERT_EQ(0, CONFIGURE(.table_bytes = 2 * sizeof(table) - 1));
	EXPECT_EQ(-ENOSPC, LOAD(KSTROBE_FILE_VDSO));
	EXPECT_EQ(0, LOAD(OWN_FILE));

	EXPECT_EQ(0, CALL(fd, TABLE_DROP, ARGUMENT(file, .file_id = OWN_FILE)));
	EXPECT_EQ(-ENODATA, CALL(fd, TABLE_DROP, ARGUMENT(file, .file_id = OWN_FILE)));
	EXPECT_EQ(-ENOENT, CALL(fd, TABLE_DROP, ARGUMENT(file, .file_id = 99)));
	EXPECT_EQ(0, LOAD(KSTROBE_FILE_VDSO));
}

/* It has a node of its own, so that the real one's mode stays as it is. */
TEST(an_open_mode_lets_no_other_user_in)
{
	close(open_session());
	ASSERT_EQ(0, shell("cp -a /dev/kstrobe node && chmod 666 node"));
	EXPECT_EQ(1, shell("setpriv --reuid 65534 cat node 2>error"));
	EXPECT_TRUE(matches(read_file("error", NULL), "not permitted"));
	if (access("/proc/self/ns/user", F_OK))
		return;
	EXPECT_EQ(1, shell("unshare --map-root-user cat node 2>error"));
	EXPECT_TRUE(matches(read_file("error", NULL), "cat: .*not permitted"));
}

TEST_MAIN
