// SPDX-License-Identifier: GPL-2.0-only
/*
 * A small JIT, which runs the functions of generated_code.S.
 * usage: generated private|memfd|shared|huge none|map|dump|late-dump [ROUNDS [MILLISECONDS]]
 *
 * With MILLISECONDS, inner() and other_inner() take turns at one address.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

#define SLOT		128
#define NR_PLACED	6
#define INNER		2
#define OTHER_INNER	6
#define CODE_SIZE	(2 << 20)
#define ANY_ACCESS	(PROT_READ | PROT_WRITE | PROT_EXEC)

extern const char generated_code[], generated_code_end[];

static const char *const names[] = { "outer", "middle", "inner", "leaf", "opaque", "aside", "other_inner" };
static long rounds = 30000;
static char *code;
static FILE *dump;

KEEP void native(void)
{
	spin(5 * rounds);
}

static char *map(int access, int flags, int fd)
{
	char *memory = mmap(NULL, CODE_SIZE, access, flags, fd, 0);

	if (memory == MAP_FAILED)
		err(2, "mmap");
	return memory;
}

static void generate(const char *memory)
{
	int fd, flags = strcmp(memory, "shared") ? MAP_PRIVATE : MAP_SHARED;
	char *writable;

	if (!strcmp(memory, "memfd")) {
		fd = memfd_create("code", 0);
		if (ftruncate(fd, CODE_SIZE))
			err(2, "memfd");
		writable = map(PROT_READ | PROT_WRITE, MAP_SHARED, fd);
		code = map(PROT_READ | PROT_EXEC, MAP_SHARED, fd);
	} else {
		code = map(ANY_ACCESS, flags | MAP_ANONYMOUS | (strcmp(memory, "huge") ? 0 : MAP_HUGETLB), -1);
		writable = code;
	}
	memcpy(writable, generated_code, generated_code_end - generated_code);
	__builtin___clear_cache(code, code + (generated_code_end - generated_code));
}

static void write_map(void)
{
	char path[32];
	FILE *file;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	file = fopen(path, "w");
	for (int i = 0; i < NR_PLACED; i++)
		fprintf(file, "%lx %x %s\n", (long)code + i * SLOT, SLOT, names[i]);
	fclose(file);
}

#define PUT(type, ...) fwrite((type[]) { __VA_ARGS__ }, sizeof((type[]) { __VA_ARGS__ }), 1, dump)

static void start_record(uint32_t type, uint32_t size)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	PUT(uint32_t, type, 16 + size);
	PUT(uint64_t, now.tv_sec * 1000000000ULL + now.tv_nsec);
}

/* A CIE, and an FDE that has a row for each instruction that moves sp or the return address. */
static void dump_unwind_data_of_opaque(void)
{
	static const uint8_t eh_frame[] = {
#ifdef __x86_64__
		20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1, 0, 0,
		20, 0, 0, 0, 28, 0, 0, 0, 0x60, 0xff, 0xff, 0xff, SLOT, 0, 0, 0, 0,
		0x40 + 16, 0x0e, 16, 0x40 + 10, 0x0e, 8, 0,
#else
		16, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 4, 0x78, 30, 1, 0x1b, 0x0c, 31, 0,
		28, 0, 0, 0, 24, 0, 0, 0, 0x64, 0xff, 0xff, 0xff, SLOT, 0, 0, 0, 0,
		0x40 + 4, 0x0e, 16, 0x9e, 2, 0x40 + 2, 0x0e, 0, 0x07, 30, 0x40 + 1, 0x08, 30, 0, 0,
#endif
	};

	start_record(4, 24 + sizeof(eh_frame));
	PUT(uint64_t, sizeof(eh_frame), 0, 0);
	fwrite(eh_frame, sizeof(eh_frame), 1, dump);
}

/* Function N has the line 10 * N for its first instruction, and the next line for the rest. */
static void dump_function(int slot, const char *name)
{
	uint64_t start = (uintptr_t)code + slot * SLOT;

	start_record(2, 16 + 2 * 16 + sizeof("toy.js") + sizeof("\xff"));
	PUT(uint64_t, start, 2, start, 10 * slot);
	fwrite("toy.js", sizeof("toy.js"), 1, dump);
	PUT(uint64_t, start + 1, 10 * slot + 1);
	fwrite("\xff", sizeof("\xff"), 1, dump);
	if (slot == 4)
		dump_unwind_data_of_opaque();
	start_record(0, 40 + strlen(name) + 1 + SLOT);
	PUT(uint32_t, getpid(), gettid());
	PUT(uint64_t, start, start, SLOT, slot);
	fwrite(name, strlen(name) + 1, 1, dump);
	fwrite(code + slot * SLOT, SLOT, 1, dump);
}

static void write_dump(void)
{
	char path[32];

	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	dump = fopen(path, "w+");
	if (!dump || mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		err(2, "%s", path);
	PUT(uint32_t, 0x4a695444, 1, 40, 0, 0, getpid());
	PUT(uint64_t, 0, 0);
	for (int i = 0; i < NR_PLACED; i++)
		dump_function(i, names[i]);
}

KEEP void enter(void)
{
	REPEAT()
		((void (*)(long, void (*)(void)))code)(rounds, native);
}

KEEP void take_turns(long milliseconds)
{
	for (int turn = 1; turn <= 40; turn++) {
		int function = turn % 2 ? OTHER_INNER : INNER;

		REPEAT_FOR(milliseconds)
			((void (*)(long, void (*)(void)))code)(rounds, native);
		memcpy(code + INNER * SLOT, generated_code + function * SLOT, SLOT);
		__builtin___clear_cache(code + INNER * SLOT, code + (INNER + 1) * SLOT);
		if (dump) {
			dump_function(INNER, names[function]);
			fflush(dump);
		}
	}
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	if (argc > 3)
		rounds = atol(argv[3]);
	generate(argv[1]);
	if (!strcmp(argv[2], "map"))
		write_map();
	if (strstr(argv[2], "dump"))
		write_dump();
	if (!strcmp(argv[2], "dump"))
		fflush(dump);
	if (argc > 4)
		take_turns(atol(argv[4]));
	else
		enter();

	/* Another function takes the leaf's address, and never runs. */
	if (dump)
		dump_function(3, "never");
	return 0;
}
