// SPDX-License-Identifier: GPL-2.0-only
/* Drives /dev/kstrobe by its ioctls alone. */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <unistd.h>

#include "kstrobe/kstrobe.h"
#include "lib/session.h"
#include "table/table.h"

static int must(int result, const char *what)
{
	if (result < 0)
		errx(1, "%s: %s", what, strerror(-result));
	return result;
}

int open_session(void)
{
	int fd = kstrobe_device_open();

	if (fd < 0)
		errx(1, "%s", kstrobe_last_error());
	return fd;
}

int start_session(struct kstrobe_ioc_config *config)
{
	int fd = open_session();

	if (config)
		must(CALL(fd, CONFIG, config), "configure");
	must(PLAIN(fd, START), "start");
	return fd;
}

int add_clock(int fd, uint64_t frequency)
{
	return CALL(fd, SOURCE, ARGUMENT(source, .flags = KSTROBE_SOURCE_FREQUENCY,
					 .kind = KSTROBE_SOURCE_PERF, .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_CPU_CLOCK, .period = frequency));
}

struct kstrobe_ioc_stats stats_of(int fd)
{
	struct kstrobe_ioc_stats stats = { 0 };

	must(CALL(fd, STATS, &stats), "stats");
	return stats;
}

uint32_t load_table(int fd, const char *path)
{
	int id = must(kstrobe_device_file_add(fd, path), path);
	struct kstrobe_table *table;

	must(kstrobe_table_create(path, &table), path);
	must(kstrobe_device_table_load(fd, id, table->data), path);
	kstrobe_table_destroy(table);
	return id;
}

void load_own_tables(int fd)
{
	Dl_info libc;

	dladdr(dlsym(RTLD_NEXT, "ioctl"), &libc);
	load_table(fd, "/proc/self/exe");
	load_table(fd, libc.dli_fname);
	if (ON_X86 && IS_32_BIT) {
		struct kstrobe_table *vdso;

		must(kstrobe_table_create(KSTROBE_VDSO_PATH, &vdso), "vdso");
		must(kstrobe_device_table_load(fd, OWN_VDSO, vdso->data), "vdso");
		kstrobe_table_destroy(vdso);
	}
}

bool has_feature(uint64_t feature)
{
	struct kstrobe_ioc_info info = { 0 };
	int fd = open_session();

	must(CALL(fd, INFO, &info), "info");
	close(fd);
	return info.features & feature;
}

const struct kstrobe_record *next_record(int fd)
{
	static uint64_t buffer[1 << 16];
	static ssize_t at, size;
	const struct kstrobe_record *record;

	if (at >= size) {
		at = 0;
		size = read(fd, buffer, sizeof(buffer));
		if (size <= 0)
			return NULL;
	}
	record = kstrobe_record_part(buffer, at);
	at += record->size;
	if (record->size % 8 || record->size < sizeof(*record) || at > size)
		errx(1, "read() returned a broken record");
	return record;
}

const struct kstrobe_sample *next_sample(int fd, uint64_t *lost)
{
	const struct kstrobe_record *record;

	while ((record = next_record(fd)) && record->type != KSTROBE_RECORD_SAMPLE) {
		if (record->type == KSTROBE_RECORD_LOST && lost)
			*lost += ((const struct kstrobe_lost *)record)->count;
	}
	return (const void *)record;
}

static uint64_t cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

void burn(unsigned int milliseconds)
{
	uint64_t end = cpu_time() + milliseconds * NSEC_PER_MSEC;
	int i;

	while (cpu_time() < end) {
		for (i = 0; i < 100000; i++)
			__asm__ volatile("");
	}
}
