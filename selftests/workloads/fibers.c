// SPDX-License-Identifier: GPL-2.0-only
/* Work on a stack of its own. $ROUNDS says how long it spins between two switches. */
#include <sys/mman.h>
#include <ucontext.h>

#include "work.h"

#define STACK_SIZE	(1 << 20)
#define SWITCHES	50

/* In bare.S. It saves its caller's context in @own, and resumes @other, or else calls @start. */
void switch_stacks(void **own, void **other, void (*start)(void));

static ucontext_t home, fiber;
static void *home_sp, *fiber_sp;
static long rounds;

KEEP void hot(void)
{
	spin(rounds);
}

INLINE void *new_stack(void)
{
	rounds = atol(getenv("ROUNDS") ?: "2");
	return mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

KEEP void create(void *stack, void (*body)(void))
{
	getcontext(&fiber);
	fiber.uc_stack = (stack_t) { .ss_sp = stack, .ss_size = STACK_SIZE };
	fiber.uc_link = &home;
	makecontext(&fiber, body, 0);
}

KEEP void yielding(void)
{
	for (;;) {
		hot();
		swapcontext(&fiber, &home);
	}
}

KEEP void swapping(void)
{
	create(new_stack(), yielding);
	REPEAT() {
		for (int i = 0; i < SWITCHES; i++)
			swapcontext(&home, &fiber);
	}
}

CALLER(brief, hot)

/* Each fiber runs to its end, and libc then resumes its link. */
KEEP void ending(void)
{
	void *stack = new_stack();

	REPEAT() {
		for (int i = 0; i < SWITCHES; i++) {
			create(stack, brief);
			swapcontext(&home, &fiber);
		}
	}
}

KEEP void yielding_by_hand(void)
{
	for (;;) {
		hot();
		switch_stacks(&fiber_sp, &home_sp, NULL);
	}
}

KEEP void start_fiber(void)
{
	swapcontext(&home, &fiber);
	abort();
}

/* libc starts the fiber. From then on, the two sides take turns by a routine that has no CFI. */
KEEP void by_hand(void)
{
	create(new_stack(), yielding_by_hand);
	switch_stacks(&home_sp, NULL, start_fiber);
	REPEAT() {
		for (int i = 0; i < SWITCHES; i++)
			switch_stacks(&home_sp, &fiber_sp, NULL);
	}
}

MAIN(MODE(swapping), MODE(ending), MODE(by_hand))
