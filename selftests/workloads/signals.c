// SPDX-License-Identifier: GPL-2.0-only
/* Work inside signal handlers. */
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

enum { BURST = 24, BURST_INTERVAL_NS = 2000000 };

static char *guarded;
static volatile sig_atomic_t has_rung;

LEAF(hot)

KEEP void handler(int number)
{
	hot();
	if (number == SIGSEGV)
		mprotect(guarded, 1, PROT_READ);
	STAY();
}

KEEP void outer_handler(int number)
{
	raise(SIGUSR1);
	STAY();
}

INLINE void install(int number, void (*function)(int), int flags)
{
	sigaction(number, &(struct sigaction) { .sa_handler = function, .sa_flags = flags }, NULL);
}

KEEP void plain(void)
{
	install(SIGUSR1, handler, 0);
	REPEAT()
		raise(SIGUSR1);
}

KEEP void nested(void)
{
	install(SIGUSR1, handler, 0);
	install(SIGUSR2, outer_handler, 0);
	REPEAT()
		raise(SIGUSR2);
}

KEEP void other_stack(void)
{
	static char stack[1 << 18];

	sigaltstack(&(stack_t) { .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	install(SIGUSR1, handler, SA_ONSTACK);
	REPEAT()
		raise(SIGUSR1);
}

KEEP char faults_at_once(const volatile char *address)
{
	return *address;
}

KEEP void first_instruction(void)
{
	guarded = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	install(SIGSEGV, handler, 0);
	REPEAT() {
		faults_at_once(guarded);
		mprotect(guarded, 1, PROT_NONE);
	}
}

static sigjmp_buf recovery;

KEEP void crash_handler(int number)
{
	hot();
	siglongjmp(recovery, 1);
}

KEEP void call_through(void (*const volatile *pointer)(void))
{
	(*pointer)();
	STAY();
}

/* It calls a null pointer, and one into the heap. */
KEEP void bad_calls(void)
{
	static void (*pointers[2])(void);
	static unsigned int turn;

	pointers[1] = (void (*)(void))calloc(1, 64);
	install(SIGSEGV, crash_handler, 0);
	REPEAT() {
		if (!sigsetjmp(recovery, 1))
			call_through(&pointers[turn++ % 2]);
	}
}

KEEP void ring(int number)
{
	has_rung = 1;
}

/*
 * These arrive on the way back from an interrupt, and not from a system call. They come in bursts, since
 * an emulator's timer seldom interrupts the brief delivery of a single one.
 */
KEEP void alarms(void)
{
	timer_t timers[BURST];

	for (int i = 0; i < BURST; i++) {
		install(SIGRTMIN + i, ring, 0);
		timer_create(CLOCK_MONOTONIC, &(struct sigevent) { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN + i },
			     &timers[i]);
	}
	REPEAT() {
		struct itimerspec when = { 0 };

		clock_gettime(CLOCK_MONOTONIC, &when.it_value);
		when.it_value.tv_nsec += BURST_INTERVAL_NS;
		when.it_value.tv_sec += when.it_value.tv_nsec / 1000000000;
		when.it_value.tv_nsec %= 1000000000;
		has_rung = 0;
		for (int i = 0; i < BURST; i++)
			timer_settime(timers[i], TIMER_ABSTIME, &when, NULL);
		while (!has_rung)
			STAY();
	}
}

/* Nearly all of the time goes to the kernel's way into the handler and out of it. */
KEEP void brief(void)
{
	pid_t self = getpid();

	install(SIGUSR1, ring, 0);
	REPEAT()
		kill(self, SIGUSR1);
}

MAIN(MODE(brief), MODE(plain), MODE(nested), MODE(other_stack), MODE(first_instruction), MODE(bad_calls),
	MODE(alarms))
