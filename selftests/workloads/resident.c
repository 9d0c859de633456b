// SPDX-License-Identifier: GPL-2.0-only
/* A thread spins under its own frames, while the pages that hold them would fault if touched. */
#include <pthread.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "work.h"

#define DEPTH		64
#define UNSUPPORTED	77

static void (*protect)(char *start, size_t size);
static char *outermost;

LEAF(hot)

/* It never returns, so the protected frames are not needed again. */
KEEP void bottom(void)
{
	uintptr_t page = sysconf(_SC_PAGESIZE), end = (uintptr_t)outermost & -page;
	uintptr_t start = ((uintptr_t)__builtin_frame_address(0) + 2 * page) & -page;

	if (protect)
		protect((char *)start, end - start);
	REPEAT()
		hot();
	if (start)
		_exit(0);
}

/* Each frame takes a quarter of a page. */
KEEP void recurse(int depth)
{
	char *room = __builtin_alloca(sysconf(_SC_PAGESIZE) / 4);

	outermost = outermost ?: room;
	if (depth > 1)
		recurse(depth - 1);
	else
		bottom();
	__asm__ volatile("" : : "r"(room) : "memory");
}

KEEP void *worker(void *unused)
{
	recurse(DEPTH);
	STAY();
	return NULL;
}

/* NUMA balancing leaves the local pages of a process alone while that has only one thread. */
static void run(void (*protection)(char *start, size_t size))
{
	pthread_t thread;

	protect = protection;
	pthread_create(&thread, NULL, worker, NULL);
	pthread_join(thread, NULL);
}

static void disable_key(char *start, size_t size)
{
	int key = pkey_alloc(0, PKEY_DISABLE_ACCESS);

	if (key < 0 || pkey_mprotect(start, size, PROT_READ | PROT_WRITE, key))
		_exit(UNSUPPORTED);
}

static void set_tags(char *start, size_t size)
{
#ifdef __aarch64__
	if (!(getauxval(AT_HWCAP2) & HWCAP2_MTE) ||
	    prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE | PR_MTE_TCF_SYNC, 0, 0, 0) ||
	    mprotect(start, size, PROT_READ | PROT_WRITE | PROT_MTE))
		_exit(UNSUPPORTED);
	for (size_t at = 0; at < size; at += 16)
		__asm__ volatile(".arch armv8.5-a+memtag\n stg %0, [%0]"
				 : : "r"((uintptr_t)(start + at) | 5UL << 56) : "memory");
#else
	_exit(UNSUPPORTED);
#endif
}

KEEP void untouched(void)
{
	run(NULL);
}

KEEP void keyed(void)
{
	run(disable_key);
}

KEEP void tagged(void)
{
	run(set_tags);
}

MAIN(MODE(untouched), MODE(keyed), MODE(tagged))
