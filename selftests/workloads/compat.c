// SPDX-License-Identifier: GPL-2.0-only
/* The frames, and the kernel's own code, that are peculiar to i386 and to 32-bit ARM. */
#include <alloca.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "work.h"

static volatile long rounds = 100000;
static volatile double real = 1.5;

KEEP void hot(void)
{
	spin(rounds);
}

struct triple {
	long at[3];
};

/* On i386, this pops its hidden argument. */
KEEP struct triple by_value(struct triple given)
{
	hot();
	given.at[1] += given.at[2];
	return given;
}

/* On ARM, this pushes its arguments before it saves anything. */
KEEP long variadic(int count, ...)
{
	struct triple sums = { { 0 } };
	va_list arguments;

	va_start(arguments, count);
	while (count--)
		sums.at[count % 3] += va_arg(arguments, long);
	va_end(arguments);
	return by_value(sums).at[1];
}

/* It keeps floating-point registers across a call, and loads a constant from a literal pool. */
KEEP double floating(double x)
{
	double kept = x * 3.14159265358979;

	return (double)variadic(5, 1L, 2L, 3L, 4L, rounds) * kept + x;
}

KEEP void aligned(void)
{
	char local[64] __attribute__((aligned(256)));

	__asm__ volatile("" : : "r" (local) : "memory");
	real = floating(real) ? 1.5 : 2.5;
}

KEEP void dynamic(long size)
{
	char fixed[8] __attribute__((aligned(64)));

	__asm__ volatile("" : : "r" (fixed), "r" (alloca(size)) : "memory");
	aligned();
	STAY();
}

KEEP void large(long size)
{
	char local[70000];

	__asm__ volatile("" : : "r" (local) : "memory");
	dynamic(size);
	STAY();
}

/* It has a jump table, and returns early before it has a frame. */
KEEP long choose(long turn)
{
	if (turn < 0)
		return 0;
	switch (turn % 7) {
	case 0:
		large(turn % 100 + 8);
		return 3;
	case 1:
		return turn * 5;
	case 2:
		large(16);
		return turn;
	case 3:
		return turn ^ 99;
	case 4:
		large(4000);
		return -turn;
	case 5:
		return turn >> 2;
	}
	return 1;
}

static volatile long sum;

/* Its first handlers come before the alloca(), and run after it too. */
KEEP void interpret(const volatile char *next)
{
	static const void *const handlers[] = { &&calls, &&grows, &&ends };

	goto *handlers[(int)*next++];
calls:
	hot();
	goto *handlers[(int)*next++];
grows:
	__asm__ volatile("" : : "r" (alloca(rounds % 64 + 24)) : "memory");
	goto *handlers[(int)*next++];
ends:
	STAY();
}

KEEP void dispatch(void)
{
	REPEAT()
		interpret("\0\1\0\1\0\2");
}

KEEP void shapes(void)
{
	REPEAT() {
		for (long turn = -1; turn < 7; turn++)
			sum += choose(turn + rounds - rounds);
	}
}

KEEP void clocks(void)
{
	struct timespec now;

	REPEAT() {
		for (long i = 0; i < rounds / 100; i++)
			clock_gettime(CLOCK_MONOTONIC, &now);
	}
}

KEEP void system_calls(void)
{
	REPEAT() {
		for (long i = 0; i < rounds / 100; i++)
			sum += getppid();
	}
}

KEEP void handler(int number)
{
	hot();
	STAY();
}

/* With no restorer of the C library's, a handler returns to the kernel's own trampoline. */
INLINE void raise_bare(unsigned long flags)
{
	struct {
		void (*handler)(int number);
		unsigned long flags, restorer, mask[2];
	} action = { handler, flags };

	syscall(SYS_rt_sigaction, SIGUSR1, &action, NULL, sizeof(action.mask));
	REPEAT()
		raise(SIGUSR1);
}

KEEP void bare_signal(void)
{
	raise_bare(0);
}

KEEP void bare_siginfo(void)
{
	raise_bare(SA_SIGINFO);
}

/* Programs for processors older than ARMv6K swap a word by the kernel's helper at this address. */
KEEP void kuser(void)
{
#ifdef __arm__
	int (*volatile swap)(int old, int new, int *word) = (void *)0xffff0fc0;
	int word = 0;

	REPEAT() {
		for (long i = 0; i < rounds / 100; i++)
			swap(word, word + 1, &word);
	}
#endif
}

static jmp_buf back;

KEEP __attribute__((noreturn)) void leap(int value)
{
	hot();
	longjmp(back, value);
}

/* This does a little of everything, for a tracer that follows each instruction. */
KEEP void stepped(void)
{
	rounds = 200;
	shapes();
	dispatch();
	clocks();
	system_calls();
	bare_signal();
	bare_siginfo();
	signal(SIGUSR2, handler);
	raise(SIGUSR2);
	sigaction(SIGUSR2, &(struct sigaction) { .sa_handler = handler, .sa_flags = SA_SIGINFO }, NULL);
	raise(SIGUSR2);
	if (!setjmp(back))
		leap(1);
	printf("%s %g\n", "done", real);
}

MAIN(MODE(shapes), MODE(dispatch), MODE(clocks), MODE(system_calls), MODE(bare_signal), MODE(bare_siginfo),
	MODE(kuser), MODE(stepped))
