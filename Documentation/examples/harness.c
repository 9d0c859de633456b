// SPDX-License-Identifier: GPL-2.0-only
/*
 * Uploads tables, samples itself, and checks the stack against backtrace(3).
 *
 *	cc -O2 -o harness -I include/uapi harness.c
 *	kstrobe table -o tables harness $(ldd harness | grep -o '/[^ ]*')
 *	sudo ./harness tables
 *
 * An i386 program enters the kernel through its vDSO, so there give a 32-bit kstrobe "[vdso]" too.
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
/* The C libraries for i386 and for Thumb enter the kernel from a second function. */
#if defined(__i386__) || defined(__thumb__)
#define FRAMES_IN_IOCTL	2
#else
#define FRAMES_IN_IOCTL	1
#endif

/* By file id: what to add to a file offset to get an address. */
static uint64_t bias[MAX_IDS];
static int device;

#define CALL(request, argument) do {				\
	(argument)->size = sizeof(*(argument));			\
	if (ioctl(device, request, argument) < 0)		\
		err(1, #request);				\
} while (0)

static void load_table(const char *directory, const char *name, uint32_t file_id)
{
	struct kstrobe_ioc_table table = { .file_id = file_id };
	static char data[1 << 24], path[8192];
	FILE *stream;

	snprintf(path, sizeof(path), "%s/%s.table", directory, name);
	stream = fopen(path, "r");
	if (!stream)
		err(1, "%s", path);

	table.data = (uintptr_t)data;
	table.data_size = fread(data, 1, sizeof(data), stream);
	CALL(KSTROBE_IOC_TABLE_LOAD, &table);
	fclose(stream);
}

static void add_file(const char *directory, const char *elf, uint64_t file_bias)
{
	struct kstrobe_ioc_file_add file = { .fd = open(elf, O_RDONLY) };

	CALL(KSTROBE_IOC_FILE_ADD, &file);
	load_table(directory, strrchr(elf, '/') + 1, file.file_id);
	bias[file.file_id % MAX_IDS] = file_bias;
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
			add_file(directory, path, start - offset);
	}
#ifdef __i386__
	load_table(directory, "[vdso]", KSTROBE_FILE_VDSO_32);
#endif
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
	if (sample->end != KSTROBE_END_ROOT)
		errx(1, "%d frames, ending for reason %d", sample->nr_user, sample->end);

	/* Both stacks have this function's call, and then its callers. A caller's address is less one. */
	frames = record + sample->frames_offset / sizeof(*record) + sample->nr_kernel + FRAMES_IN_IOCTL;
	for (i = 1; i < depth; i++) {
		uint64_t address = bias[KSTROBE_FRAME_FILE_ID(frames[i]) % MAX_IDS] +
				   KSTROBE_FRAME_OFFSET(frames[i]);

		if (i + FRAMES_IN_IOCTL >= sample->nr_user || address + 1 != (uintptr_t)expected[i])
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
