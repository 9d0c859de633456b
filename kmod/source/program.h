/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a source's program at its events. */
#ifndef KSTROBE_SOURCE_PROGRAM_H
#define KSTROBE_SOURCE_PROGRAM_H

#include "source/source.h"

/* These two need the session's lock. The first checks the program of @spec, and takes it over. */
int kstrobe_program_attach(struct kstrobe_source *source, const struct kstrobe_ioc_source *request,
			   struct kstrobe_probe_spec *spec);
/* Frees what the programs of a session share. */
void kstrobe_programs_deinit(struct kstrobe_sources *sources);

/*
 * The rest is for a source that has a program. A source in user code calls these where it may sleep, and
 * any other in any context.
 */

/* Does what kstrobe_hook_probe() does, if the filter accepts the hit, and gives the sample its values. */
void kstrobe_hook_program(struct kstrobe_source *source, struct kstrobe_hit *hit);
/* Makes a return probe's fetches at the entry of @function. @to has room for source->kept_size bytes. */
void kstrobe_program_keep(struct kstrobe_source *source, struct pt_regs *regs, unsigned long function,
			  struct kstrobe_values *to);

/* Hands on a hit of any probe or tracepoint. */
static __always_inline void kstrobe_source_hit(struct kstrobe_source *source, struct kstrobe_hit *hit)
{
	if (source->program)
		kstrobe_hook_program(source, hit);
	else
		kstrobe_hook_probe(source, hit);
}

#endif
