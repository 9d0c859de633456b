// SPDX-License-Identifier: GPL-2.0-only
/* Work in, behind and on the way to libraries and the kernel. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

void plugin_call(void (*callback)(void));
void plugin_nothing(void);

LEAF(hot)

KEEP int compare(const void *left, const void *right)
{
	hot();
	return *(const char *)left - *(const char *)right;
}

KEEP void sorting(void)
{
	REPEAT()
		qsort((char[]) { 3, 1, 2, 5, 4 }, 5, 1, compare);
}

KEEP void *worker(void *unused)
{
	REPEAT()
		hot();
	return NULL;
}

KEEP void threads(void)
{
	pthread_t first, second;

	pthread_create(&first, NULL, worker, NULL);
	pthread_create(&second, NULL, worker, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
}

KEEP void across(void)
{
	REPEAT()
		plugin_call(hot);
}

KEEP void stubs(void)
{
	REPEAT() {
		for (int i = 0; i < 10000; i++)
			plugin_nothing();
	}
}

KEEP void clocks(void)
{
	struct timespec now;

	REPEAT() {
		for (int i = 0; i < 10000; i++)
			clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	}
}

KEEP void reading(void)
{
	static char buffer[1 << 20];
	int zero = open("/dev/zero", O_RDONLY);

	REPEAT() {
		if (read(zero, buffer, sizeof(buffer)) < 0)
			exit(1);
	}
}

KEEP void touch(volatile char *memory, long size)
{
	for (long at = 0; at < size; at += 4096)
		memory[at] = 1;
}

KEEP void faults(void)
{
	const long size = 1 << 20;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	REPEAT() {
		touch(memory, size);
		mmap(memory, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	}
}

KEEP void spawning(void)
{
	REPEAT() {
		if (!vfork())
			_exit(0);
		wait(NULL);
	}
}

/* It runs before main, and after it from the C runtime's stubs. */
KEEP __attribute__((constructor)) void early(void)
{
	if (getenv("WORK_AT_THE_EDGES"))
		worker(NULL);
	STAY();
}

KEEP __attribute__((destructor)) void late(void)
{
	early();
	STAY();
}

KEEP void nothing(void)
{
}

MAIN(MODE(sorting), MODE(threads), MODE(across), MODE(stubs), MODE(clocks), MODE(reading),
	MODE(faults), MODE(spawning), MODE(nothing))
