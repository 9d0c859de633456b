// SPDX-License-Identifier: GPL-2.0-only
/* Frames of every shape. */
#include <alloca.h>

#include "work.h"

static char **arguments;

LEAF(hot)

/* These are nearly all prologue and epilogue. */
KEEP void tiny_leaf(void)
{
}

KEEP void tiny(void)
{
	volatile char local[40];

	tiny_leaf();
	local[0] = local[1];
}

CALLER(b, tiny)

KEEP void prologues(void)
{
	REPEAT() {
		for (int i = 0; i < 10000; i++)
			b();
	}
}

#define SIZED(name, callee, declaration) KEEP void name(long size)	\
	{								\
		declaration;						\
									\
		__asm__ volatile("" : : "r" (local) : "memory");	\
		callee;							\
		STAY();							\
	}

SIZED(aligned, hot(), char local[64] __attribute__((aligned(256))))
SIZED(dynamic, aligned(size), char *local = alloca(size))
/* On x86_64, both at once make the CFA a value in memory. */
KEEP void both(long size)
{
	char fixed[8] __attribute__((aligned(128)));

	__asm__ volatile("" : : "r" (fixed), "r" (alloca(size)) : "memory");
	dynamic(size);
	STAY();
}

SIZED(large, both(size), char local[40000])
SIZED(huge, large(size), char local[1 << 20])

KEEP void sizes(void)
{
	REPEAT()
		huge(1000);
}

KEEP __attribute__((noreturn)) void never_returns(void)
{
	REPEAT()
		hot();
	exit(0);
}

KEEP void last_call(void)
{
	never_returns();
}

LEAF(neighbour)

KEEP void recurse(long depth)
{
	if (depth > 1) {
		recurse(depth - 1);
	} else {
		REPEAT()
			hot();
	}
	STAY();
}

KEEP void recursion(void)
{
	recurse(atol(arguments[0]));
	STAY();
}

INLINE void innermost(void)
{
	hot();
	STAY();
}

INLINE void outermost(void)
{
	innermost();
	STAY();
}

KEEP void inlining(void)
{
	REPEAT()
		outermost();
}

/* In handmade.S and bare.S. Each calls its argument. */
void old_sp_in_register(void (*callee)(void));
void old_sp_on_stack(void (*callee)(void));
void empty_cfi(void (*callee)(void));
void cfa_in_scratch(void (*callee)(void));
void cfa_in_memory(void (*callee)(void));
void cfa_too_clever(void (*callee)(void));
void cfi_lacks_a_push(void (*callee)(void));
void very_many_rows(void (*callee)(void)) __attribute__((weak));
void bare_leaf(void);

#define ASSEMBLY(name, function) KEEP void name(void) { REPEAT() function(bare_leaf); }

ASSEMBLY(scratch, cfa_in_scratch)
ASSEMBLY(memory, cfa_in_memory)
ASSEMBLY(clever, cfa_too_clever)
ASSEMBLY(misled, cfi_lacks_a_push)
ASSEMBLY(rows, very_many_rows)

KEEP void undescribed(void)
{
	REPEAT() {
		old_sp_in_register(bare_leaf);
		old_sp_on_stack(bare_leaf);
		empty_cfi(bare_leaf);
	}
}

MAIN(MODE(prologues), MODE(sizes), MODE(last_call), MODE(recursion), MODE(inlining),
	MODE(scratch), MODE(memory), MODE(clever), MODE(misled), MODE(rows), MODE(undescribed))
