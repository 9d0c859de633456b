// SPDX-License-Identifier: GPL-2.0-only
/* Random ioctls and tables. Most are nearly right, so that they get past the first check. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/noise.h"
#include "lib/scratch.h"
#include "lib/session.h"
#include "lib/tables.h"

#define THREADS		3
#define CALLS		150
#define NR_IOCTLS	(_IOC_NR(KSTROBE_IOC_V8_LOAD) + 2)

struct caller {
	pthread_t thread;
	int fd, file;
	uint64_t seed, successes;
	uint64_t buffer[32768];
};

static uint64_t pick(struct caller *caller, uint64_t range)
{
	return next_random(&caller->seed) % range;
}

/* Small numbers are ids, kinds and flags. No pointer is to anything but the caller's buffer. */
static uint64_t odd_field(struct caller *caller)
{
	const uint64_t fields[] = {
		0, 0, 0, 0, 0, 0, 1, pick(caller, 8), pick(caller, 8) << 32, 1ULL << pick(caller, 20),
		(uintptr_t)caller->buffer, -pick(caller, 4096), caller->file,
	};

	return fields[pick(caller, ARRAY_SIZE(fields))];
}

static int call_blindly(struct caller *caller)
{
	uint64_t argument[64] = { sizeof(argument) };
	size_t i, fields = pick(caller, 10);
	unsigned long request = KSTROBE_IOC_INFO + pick(caller, NR_IOCTLS);
	int result;

	if (request == KSTROBE_IOC_STOP && pick(caller, 8))
		return -1;
	for (i = 1; i <= fields; i++)
		argument[i] = odd_field(caller);
	result = ioctl(caller->fd, request, argument);
	if (request == KSTROBE_IOC_FILE_OPEN && result >= 0)
		close(result);
	return result;
}

static int load_odd_table(struct caller *caller)
{
	struct small_table table = small_table(NATIVE, NULL);
	size_t changes = pick(caller, 4);

	while (changes--)
		((uint8_t *)&table)[pick(caller, sizeof(table))] = pick(caller, 256);
	return CALL(caller->fd, TABLE_LOAD, ARGUMENT(table, .file_id = pick(caller, 8),
						    .data_size = sizeof(table), .data = (uintptr_t)&table));
}

static int add_source(struct caller *caller)
{
	struct kstrobe_ioc_source source = { .kind = pick(caller, KSTROBE_SOURCE_OFF_CPU + 1), .period = 1 };

	if (source.kind == KSTROBE_SOURCE_KPROBE || source.kind == KSTROBE_SOURCE_KRETPROBE)
		source.site.symbol = (uintptr_t)(pick(caller, 2) ? "vfs_read" : "copy_vma");
	if (source.kind == KSTROBE_SOURCE_PERF) {
		source.type = PERF_TYPE_SOFTWARE;
		source.config = pick(caller, PERF_COUNT_SW_MAX);
		source.period = source.config <= PERF_COUNT_SW_TASK_CLOCK ? 1000000 : 1;
	}
	return CALL(caller->fd, SOURCE, &source);
}

static int call_once(struct caller *caller, unsigned int turn)
{
	switch (pick(caller, 12)) {
	case 0:
		return add_source(caller);
	case 1:
		return CALL(caller->fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_PROCESS, .id = getpid()));
	case 2:
		return turn > CALLS / 4 ? PLAIN(caller->fd, START) : -1;
	case 3:
		return PLAIN(caller->fd, SAMPLE_NOW);
	case 4:
		return CALL(caller->fd, FILE_ADD, ARGUMENT(file_add, .fd = caller->file));
	case 5:
	case 6:
		return load_odd_table(caller);
	case 7:
		return (int)read(caller->fd, caller->buffer, pick(caller, sizeof(caller->buffer)));
	default:
		return call_blindly(caller);
	}
}

static void *call_all(void *context)
{
	struct caller *caller = context;
	unsigned int turn;

	for (turn = 0; turn < CALLS; turn++)
		caller->successes += call_once(caller, turn) >= 0;
	return NULL;
}

/* With failing allocations, any step here may fail. */
uint64_t make_noise(uint64_t seed)
{
	int fd = open(KSTROBE_DEVICE, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	int file = open("/etc/passwd", O_RDONLY | O_CLOEXEC);
	static struct caller callers[THREADS];
	uint64_t successes = 0;
	size_t i, started = 0;

	for (i = 0; i < THREADS; i++) {
		callers[started] = (struct caller) { .fd = fd, .file = file, .seed = seed * THREADS + i };
		started += !pthread_create(&callers[started].thread, NULL, call_all, &callers[started]);
	}
	for (i = 0; i < started; i++) {
		pthread_join(callers[i].thread, NULL);
		successes += callers[i].successes;
	}
	close(file);
	close(fd);
	return successes;
}
