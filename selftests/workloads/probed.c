// SPDX-License-Identifier: GPL-2.0-only
/* Programs that call and wait a known number of times, for a known time. */
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "work.h"

static char **arguments;

#define COUNT (arguments[0] ? atol(arguments[0]) : 10000)

KEEP long own(long argument)
{
	STAY();
	return argument % 2 ? -2 : 7;
}

/* It starts with a push. */
KEEP long framed(long argument)
{
	long result = own(argument);

	STAY();
	return result + own(argument + 1);
}

KEEP void counted(void)
{
	for (long i = 0; i < COUNT; i++) {
		getppid();
		own(i);
	}
}

KEEP void looking(void)
{
	for (long i = 0, count = COUNT; i < count; i++)
		syscall(SYS_faccessat, -1, "var/lib/shop/orders.journal", F_OK);
}

KEEP void framing(void)
{
	REPEAT()
		framed(1);
}

INLINE void inlined(long *sum)
{
	*sum += own(*sum);	/* the probed line */
}

KEEP void lines(void)
{
	long sum = 0;

	for (int i = 0; i < 30; i++)
		inlined(&sum);
	for (int i = 0; i < 12; i++)
		inlined(&sum);
}

/* gcc makes cloned.constprop.0 or cloned.isra.0 of it. */
static __attribute__((noinline)) long cloned(long unused, long step, long value)
{
	STAY();
	return own(value * step);
}

KEEP void clones(void)
{
	for (long i = 0; i < 50; i++) {
		cloned(i, 3, i);
		STAY();
	}
}

static long microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

KEEP void nap(long milliseconds)
{
	nanosleep(&(struct timespec) { milliseconds / 1000, milliseconds % 1000 * 1000000 }, NULL);
	STAY();
}

KEEP void long_nap(void) { nap(300); STAY(); }
KEEP void short_nap(void) { nap(100); STAY(); }
LEAF(hot)

/* With an argument, it prints how many microseconds each nap took. */
KEEP void naps(void)
{
	long start = microseconds(), between;

	long_nap();
	between = microseconds();
	short_nap();
	if (arguments[0])
		printf("%ld %ld\n", between - start, microseconds() - between);
	REPEAT_FOR(200)
		hot();
}

KEEP void *rival(void *unused)
{
	for (long end = microseconds() + 600000; microseconds() < end;)
		hot();
	return NULL;
}

/* Two threads share one CPU for 0.6 s. */
KEEP void rivals(void)
{
	pthread_t thread;
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);
	pthread_create(&thread, NULL, rival, NULL);
	rival(NULL);
	pthread_join(thread, NULL);
}

KEEP void *parked(void *unused)
{
	/* More than a deferred sample would copy */
	volatile char frame[100000];

	frame[0] = 0;
	pause();
	return (void *)(long)frame[0];
}

KEEP void blocked(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, parked, NULL);
	pthread_join(thread, NULL);
	STAY();
}

KEEP long recurse(long depth)
{
	long result = depth ? recurse(depth - 1) : 0;

	STAY();
	return result + 1;
}

KEEP void recursion(void)
{
	recurse(COUNT - 1);
	STAY();
}

static jmp_buf landing;

KEEP void leaves(int jumps)
{
	if (jumps)
		longjmp(landing, 1);
	nap(20);
	STAY();
}

/* Only one call in twenty returns. */
KEEP void jumping(void)
{
	for (volatile int i = 0; i < 200; i++) {
		if (!setjmp(landing))
			leaves(i % 20);
	}
}

KEEP void children(void)
{
	if (!fork()) {
		counted();
		_exit(0);
	}
	counted();
	syscall(SYS_wait4, -1, NULL, 0, NULL);
}

#define RETURNS(number) KEEP long returns_##number(void) { return number; }
RETURNS(1)
RETURNS(2)
RETURNS(3)

static void *count_wrong_results(void *unused)
{
	long wrong = 0;

	for (int i = 0; i < COUNT; i++)
		wrong += (returns_1() != 1) + (returns_2() != 2) + (returns_3() != 3);
	return (void *)wrong;
}

/* A process's threads share the page in which the kernel steps their probed instructions. */
KEEP void crowding(void)
{
	pthread_t threads[4];
	void *wrong;

	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, count_wrong_results, NULL);
	for (int i = 0; i < 4; i++) {
		pthread_join(threads[i], &wrong);
		printf("%ld wrong\n", (long)wrong);
	}
}

/* Each round frees one of 256 blocks, and allocates another of up to 1 KiB. */
KEEP void allocating(void)
{
	static void *volatile blocks[256];

	for (long i = 0, count = COUNT; i < count; i++) {
		free(blocks[i % 256]);
		blocks[i % 256] = malloc(16 + i * 37 % 1009);
	}
}

MAIN(MODE(allocating), MODE(counted), MODE(crowding), MODE(framing), MODE(lines), MODE(looking), MODE(clones), MODE(naps),
	MODE(rivals), MODE(blocked), MODE(recursion), MODE(jumping), MODE(children))
