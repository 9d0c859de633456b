// SPDX-License-Identifier: GPL-2.0-only
/* A small JIT, which copies its own functions into anonymous memory. */
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

#define SLOT 256

typedef void (*code_fn)(void (*callee)(void));

static char **arguments;
static char *code;

LEAF(hot)

KEEP __attribute__((optimize("no-omit-frame-pointer"))) void framed(void (*callee)(void))
{
	callee();
	STAY();
}

static code_fn copy(int slot, void *function)
{
	code = code ?: mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(code + SLOT * slot, function, SLOT);
	__builtin___clear_cache(code, code + 4096);
	return (code_fn)(code + SLOT * slot);
}

static void list(const char *name)
{
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "a");
	fprintf(map, "no entry\n%lx %x %s\n", (long)code, SLOT, name);
	fclose(map);
}

INLINE void run(code_fn function)
{
	REPEAT()
		function(hot);
}

KEEP void bare(void)
{
	run(copy(0, hot));
}

KEEP void unlisted(void)
{
	run(copy(0, framed));
}

KEEP void listed_late(void)
{
	run(copy(0, framed));
	list("late");
}

/* Two functions take one address in turn. Only the second calls hot(). */
LEAF(warm)

KEEP void listed(void)
{
	code_fn function = copy(0, framed);

	list("first one");
	REPEAT()
		function(warm);
	usleep(500000);
	list("second");
	run(function);
}

/* Stops the recorder, whose id is the argument, before its code first runs. */
KEEP void unwatched(void)
{
	code_fn function = copy(0, framed);

	list("brief");
	sleep(2);
	kill(atoi(arguments[0]), SIGSTOP);
	run(function);
}

/* Takes one page after another of what it has reserved, as a JVM's code cache does. */
KEEP void growing(void)
{
	const long page = getpagesize(), pages = 200;
	char *reserved = mmap(NULL, pages * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (code = reserved; code < reserved + pages * page; code += page) {
		code_fn function;

		mprotect(code, page, PROT_READ | PROT_WRITE | PROT_EXEC);
		function = copy(0, framed);
		REPEAT_FOR(2)
			function(hot);
	}
}

KEEP void scattered(void)
{
	for (int mappings = 0; mappings < 6; mappings++, code = NULL) {
		code_fn function = copy(0, framed);

		REPEAT_FOR(100)
			function(hot);
	}
}

MAIN(MODE(bare), MODE(unlisted), MODE(listed_late), MODE(listed), MODE(unwatched), MODE(growing), MODE(scattered))
