/* SPDX-License-Identifier: GPL-2.0-only */
/* Single-steps a program, keeps a shadow of its call stack from what the CPU does, and compares a walk with that. */
#ifndef KSTROBE_TEST_STEPPER_H
#define KSTROBE_TEST_STEPPER_H

#include <sched.h>

#include "base/intern.h"
#include "lib/scratch.h"
#include "lib/tracee.h"

/* Two stack pointers that are further apart than this are on different stacks. */
#define STACK_REACH	(1 << 19)
#define MAX_STACKS	2
#define MAX_DOUBTED	256

struct shadow_frame {
	uint64_t resume;	/* where control comes back to */
	uint64_t sp;		/* and with which sp */
	bool exact;		/* no call lies before @resume */
};

/* The calls that are under way on one stack. */
struct shadow {
	struct shadow_frame at[TRACEE_MAX_FRAMES];
	size_t nr;
	uint64_t some_sp;
	uint64_t planted;	/* the return address with which a fiber has started */
};

struct walked {
	uint64_t frames[TRACEE_MAX_FRAMES];
	size_t nr;
};

struct oracle {
	struct tracee *tracee;
	unsigned int program;
	bool is_go;		/* its stacks move, and one chain of calls runs over several */
	struct shadow stacks[MAX_STACKS], *shadow;
	/* These differ from the shadow. They are right if they show the frame that is resumed next. */
	struct walked doubted[MAX_DOUBTED];
	size_t nr_doubted;
};

enum verdict { EXACT, CUT, WRONG, NR_VERDICTS };

struct step_results {
	uint64_t steps[NR_VERDICTS], signals, switches;
	struct kstrobe_pairs pcs, inexact_pcs;
	struct kstrobe_strings names;
	struct kstrobe_tally causes;	/* a function's name, and a verdict */
};

extern struct step_results results;

struct oracle *oracle_start(char *const *argv);
void shadow_push(struct shadow *shadow, uint64_t resume, uint64_t sp, bool exact);
/* Steps until the process exits or stops itself. Returns the id that it had. */
pid_t step_through(struct oracle *oracle);
pid_t trace(char *const *argv);
uint64_t nr_steps(void);

/* Prints the share of exact walks, and the functions at which the others went astray. */
void print_step_results(void);

/* Waking the tracee on another CPU costs far more than its instruction. */
static inline void share_one_cpu(void)
{
	pin_to_cpu(sched_getcpu());
}

#endif
