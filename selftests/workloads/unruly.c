// SPDX-License-Identifier: GPL-2.0-only
/* Programs that are as hard on a profiler as they can be. Each runs until it is killed. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

static void *nothing(void *unused)
{
	return NULL;
}

KEEP void forks(void)
{
	for (;;) {
		pthread_t thread;
		int way = random() % 4;

		if (!pthread_create(&thread, NULL, nothing, NULL))
			pthread_detach(thread);
		if (!fork()) {
			if (way)
				execl("/proc/self/exe", "unruly", "no such mode", NULL);
			_exit(0);
		}
		wait(NULL);
	}
}

static void *map_and_unmap(void *unused)
{
	int fd = open("/proc/self/exe", O_RDONLY);
	long page = sysconf(_SC_PAGESIZE);

	for (;;) {
		int flags = MAP_PRIVATE | (random() % 2 ? MAP_ANONYMOUS : 0);
		char *moved, *code = mmap(NULL, 2 * page, PROT_READ | PROT_EXEC, flags, fd, 0);

		mprotect(code, page, PROT_READ);
		mprotect(code, page, PROT_READ | PROT_EXEC);
		moved = mremap(code, 2 * page, 64 * page, MREMAP_MAYMOVE);
		munmap(moved == MAP_FAILED ? code : moved, (moved == MAP_FAILED ? 2 : 64) * page);
	}
	return NULL;
}

KEEP void maps(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, map_and_unmap, NULL);
	map_and_unmap(NULL);
}

KEEP void deep(int depth)
{
	if (depth)
		deep(depth - 1);
	else
		spin(1000000);
	STAY();
}

KEEP void depths(void)
{
	for (;;)
		deep(2000);
}

/* Addresses of code and of the stack, the ends of both halves of memory, and noise. */
static unsigned long odd_word(const unsigned long *stack)
{
	unsigned long noise = (unsigned long)random() << 33 ^ random();
	const unsigned long words[] = {
		(unsigned long)deep + noise % 64, (unsigned long)printf + noise % 4096,
		(unsigned long)(stack + noise % 512), -(noise % 64), (1UL << 47) - noise % 8192,
		0xffff800000000000 + noise, noise, 0,
	};

	return words[random() % 8];
}

/* It spins with any sp, frame pointer and link, over a stack of such words, until an alarm kills it. */
KEEP void scribble(void)
{
	static unsigned long stack[1024];
	unsigned long sp = random() % 2 ? (unsigned long)stack : odd_word(stack);
	unsigned long fp = odd_word(stack), link = odd_word(stack);

	for (int i = 0; i < 1024; i++)
		stack[i] = odd_word(stack);
	ualarm(20000, 0);
#ifdef __x86_64__
	__asm__ volatile("mov %0, %%rsp; mov %1, %%rbp; mov %2, %%rbx; 1: jmp 1b" ::
			 "a"(sp), "c"(fp), "d"(link));
#else
	__asm__ volatile("mov sp, %0; mov x29, %1; mov x30, %2; 1: b 1b" ::
			 "r"(sp), "r"(fp), "r"(link) : "x30");
#endif
}

KEEP void scribbles(void)
{
	for (unsigned int seed = 1;; seed++) {
		srandom(seed);
		if (!fork())
			scribble();
		wait(NULL);
	}
}

MAIN(MODE(forks), MODE(maps), MODE(depths), MODE(scribbles))
