// SPDX-License-Identifier: GPL-2.0-only
/* Functions that leave in every way that C has, each a known number of times. */
#include <fcntl.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

static char **arguments;

/* These are in leaving_asm.S. */
long with_data(long index);
long loops(long rounds);
long awkward_entry(long *counter);
long awkward_return(long value);
long runs_on(long value);
long raw_getpid(void);
long restartable(long value);
long misread(long value);
void switch_stacks(void **from, void *to);

KEEP long target(long value) { STAY(); return value + 1; }
KEEP long direct(long value) { return target(value * 2); }
KEEP long twice(long value) { return direct(value + 3); }
KEEP long sometimes(long value) { return value % 2 ? target(value) : -value; }
KEEP long by_plt(const char *text) { return strtol(text, NULL, 10); }

static long (*volatile pointer)(long) = target;

KEEP long by_pointer(long value) { return pointer(value); }

KEEP long odd(long value);
KEEP long even(long value) { return value ? odd(value - 1) : 1; }
KEEP long odd(long value) { return value ? even(value - 1) : 0; }

KEEP void tails(void)
{
	long sum = even(199);

	for (long i = 0; i < 20; i++)
		sum += twice(i) + sometimes(i) + by_plt("12") + by_pointer(i);
	printf("%ld\n", sum);
}

/* Each of these is entered again, by a jump, before it returns. */
KEEP long itself(long rounds);
KEEP long evaluate(long depth);
KEEP long interpret(long depth);

static long (*volatile to_itself)(long) = itself;

KEEP long itself(long rounds) { return rounds ? to_itself(rounds - 1) : 0; }

KEEP long by_name(long depth) { return evaluate(depth - 1); }

static long (*volatile evaluators[])(long) = { target, by_name };

KEEP long evaluate(long depth) { return evaluators[depth > 0](depth); }

static long (*volatile to_interpret)(long) = interpret;

KEEP long by_address(long depth) { return to_interpret(depth - 1); }

static long (*volatile interpreters[])(long) = { target, by_address };

KEEP long interpret(long depth) { return interpreters[depth > 0](depth); }

KEEP void circles(void)
{
	long sum = 0;

	for (long i = 0; i < 10; i++)
		sum += itself(3) + evaluate(3) + interpret(3);
	printf("%ld\n", sum);
}

/* This one has no frame, so that nothing proves its cases. */
KEEP long cases(long value, long other)
{
	switch (value) {
	case 0: return other * 3;
	case 1: return other ^ 0xc3;
	case 2: return other << 5;
	case 3: return target(other);
	case 4: return other / 7;
	case 5: return ~other;
	case 6: return other * other;
	case 7: return other - 9;
	case 8: return other % 11;
	case 9: return other | 64;
	case 10: return other >> 2;
	case 11: return other + 77;
	default: return 0;
	}
}

KEEP __attribute__((cold)) void complain(void) { STAY(); }

KEEP long has_cold_part(long value)
{
	long result = target(value);

	if (value % 4 == 0) {
		complain();
		return target(result) * 3;
	}
	return result * value;
}

KEEP void shapes(void)
{
	long sum = 0, counter = 0;

	for (long i = 0; i < 26; i++) {
		sum += cases(i % 13, i) + has_cold_part(i) + with_data(i % 4) + loops(i + 1);
		sum += awkward_entry(&counter) + awkward_return(i) + runs_on(i);
	}
	printf("%ld %ld\n", sum, counter);
}

KEEP void hazards(void)
{
	printf("%d %ld %ld\n", raw_getpid() == getpid(), restartable(4), misread(5));
}

static jmp_buf landing;

KEEP long escapes(long jumps)
{
	if (jumps)
		longjmp(landing, 1);
	return 0;
}

static long (*volatile escaping)(long) = escapes;

KEEP long before_escape(long jumps) { return escaping(jumps); }

/* Three calls in four end at the very address to which they would have returned. */
KEEP void jumps(void)
{
	for (volatile int i = 0; i < 40; i++) {
		if (!setjmp(landing))
			before_escape(i % 4);
	}
	puts("jumped");
}

KEEP long before_retry(long jumps) { return escaping(jumps + 1); }

static long (*volatile attempts[])(long) = { before_retry, target };

/* One site calls a function that is left, and then one that returns. */
KEEP void attempt_all(long first)
{
	for (long i = first; i < 2; i++)
		attempts[i](i);
	STAY();
}

KEEP void retries(void)
{
	for (volatile int i = 0; i < 10; i++)
		attempt_all(setjmp(landing));
	puts("retried");
}

KEEP long forks(int shares)
{
	int status;
	pid_t child = shares ? vfork() : fork();

	if (!child) {
		usleep(20000);
		_exit(7);
	}
	waitpid(child, &status, 0);
	return WEXITSTATUS(status);
}

KEEP void children(void)
{
	printf("%ld %ld\n", forks(0), forks(1));
}

static void *main_stack, *other_stack;

KEEP void other_side(void)
{
	for (;;)
		switch_stacks(&other_stack, main_stack);
}

KEEP void switching(void)
{
	static void *stack[4096] __attribute__((aligned(16)));

	stack[4094] = other_side;
	other_stack = &stack[4094];
	for (int i = 0; i < 10; i++)
		switch_stacks(&main_stack, other_stack);
	puts("switched");
}

/* Copies a file to the output through a private mapping, as a linker does. */
KEEP void copy(void)
{
	int fd = open(arguments[0], O_RDONLY);
	struct stat status;

	fstat(fd, &status);
	fwrite(mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0), status.st_size, 1, stdout);
}

MAIN(MODE(tails), MODE(shapes), MODE(hazards), MODE(jumps), MODE(children), MODE(switching),
	MODE(copy), MODE(circles), MODE(retries))
