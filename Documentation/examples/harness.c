// SPDX-License-Identifier: GPL-2.0-only
/*
 * Uploads tables, samples itself, and checks the stack against backtrace(3).
 *
 *	cc -O2 -o harness -I include/uapi harness.c
 *	kstrobe table -o tables harness $(ldd harness | grep -o '/[^ ]*')
 *	sudo ./harness tables
 */
#include <err.h>
#include <execinfo.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "kstrobe.h"

#define MAX_FRAMES	64
#define MAX_IDS		64

/* By file id: what to add to a file offset to get an address. */
static uint64_t bias[MAX_IDS];
static int device;

#define CALL(request, argument) do {				\
	(argument)->size = sizeof(*(argument));			\
	if (ioctl(device, request, argument) < 0)		\
		err(1, #request);				\
} while (0)

static void load_table(const char *directory, const char *elf, uint64_t file_bias)
{
	struct kstrobe_ioc_file_add file = { .fd = open(elf, O_RDONLY) };
	struct kstrobe_ioc_table table = { 0 };
	static char data[1 << 24], path[8192];
	FILE *stream;

	snprintf(path, sizeof(path), "%s%s.table", directory, strrchr(elf, '/'));
	stream = fopen(path, "r");
	if (!stream)
		err(1, "%s", path);

	CALL(KSTROBE_IOC_FILE_ADD, &file);
	table.file_id = file.file_id;
	table.data = (uintptr_t)data;
	table.data_size = fread(data, 1, sizeof(data), stream);
	CALL(KSTROBE_IOC_TABLE_LOAD, &table);

	bias[file.file_id % MAX_IDS] = file_bias;
	fclose(stream);
	close(file.fd);
}

static void load_tables(const char *directory)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[4096], mode[5], path[4096];
	unsigned long start, offset;

	while (maps && fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%lx-%*x %4s %lx %*s %*s %4095[^\n]", &start, mode, &offset,
			   path) == 4 &&
		    mode[2] == 'x' && path[0] == '/')
			load_table(directory, path, start - offset);
	}
}

static __attribute__((noinline)) int inner(void)
{
	static uint64_t record[1024];
	const struct kstrobe_sample *sample = (void *)record;
	void *expected[MAX_FRAMES];
	int i, depth = backtrace(expected, MAX_FRAMES);
	struct kstrobe_ioc now = { 0 };
	const uint64_t *frames;

	CALL(KSTROBE_IOC_SAMPLE_NOW, &now);
	if (read(device, record, sizeof(record)) < 0)
		err(1, "read");
	if (sample->end != KSTROBE_END_ROOT || sample->nr_user != depth + 1)
		errx(1, "%d frames, ending for reason %d", sample->nr_user, sample->end);

	/* Frame 0 is in ioctl(), and frame 1 is its call from here. A caller's is less one. */
	frames = record + sample->frames_offset / sizeof(*record) + sample->nr_kernel;
	for (i = 2; i < sample->nr_user; i++) {
		uint64_t address = bias[KSTROBE_FRAME_FILE_ID(frames[i]) % MAX_IDS] +
				   KSTROBE_FRAME_OFFSET(frames[i]);

		if (address + 1 != (uintptr_t)expected[i - 1])
			errx(1, "frame %d is wrong", i);
	}
	return sample->nr_user;
}

static __attribute__((noinline)) void outer(void)
{
	printf("the stack is exact: %d frames\n", inner());
	fflush(stdout);
	__asm__ volatile("");	/* no tail call */
}

int main(int argc, char **argv)
{
	struct kstrobe_ioc_config config = { .flags = KSTROBE_CONFIG_NO_DEFER };
	struct kstrobe_ioc start = { 0 };

	if (argc != 2)
		errx(2, "usage: harness TABLE-DIRECTORY");
	device = open(KSTROBE_DEVICE, O_RDONLY);
	if (device < 0)
		err(1, KSTROBE_DEVICE);

	CALL(KSTROBE_IOC_CONFIG, &config);
	load_tables(argv[1]);
	CALL(KSTROBE_IOC_START, &start);
	outer();
	return 0;
}
