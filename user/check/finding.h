/* SPDX-License-Identifier: GPL-2.0-only */
/* What a check found at one site, or in one test. */
#ifndef KSTROBE_CHECK_FINDING_H
#define KSTROBE_CHECK_FINDING_H

#include <stdio.h>

#include "base/array.h"
#include "uapi/kstrobe.h"

enum outcome {
	OUTCOME_VERIFIED,	/* it was armed and hit, and nothing was amiss */
	OUTCOME_UNHIT,		/* it was armed, which proves nothing */
	OUTCOME_REFUSED,
	OUTCOME_WRONG,		/* the kernel did what it should not have */
	OUTCOME_SKIPPED,	/* a test of something that this kernel lacks */
	OUTCOME_UNSAFE,		/* the kernel would accept it, and might not survive */
	NR_OUTCOMES,
};

struct finding {
	char name[KSTROBE_SYMBOL_MAX + 96];	/* safe to print */
	char opcode[32];			/* in hex, or "" */
	char reason[256];			/* safe to print */
	enum outcome outcome;
	bool is_site;				/* it is of one probe, and not of a whole test */
	bool is_return;
	bool armed;
	bool fails;
	bool accepted;				/* it would fail, but for the baseline */
	bool excused;				/* the baseline did not verify it either */
	uint32_t function;			/* the sites of one function share this */
	uint64_t offset;
	int error;				/* the errno of a refusal */
	uint32_t mechanism, handling;
	uint64_t hits, missed;
};

struct findings {
	struct finding *at;
	size_t nr, room;
};

const char *outcome_name(enum outcome outcome);
/* Returns the outcome that has this name, or NR_OUTCOMES. */
enum outcome outcome_named(const char *name);

void finding_set_name(struct finding *finding, const char *format, ...) __printf(2, 3);
void finding_set_reason(struct finding *finding, const char *format, ...) __printf(2, 3);
/* Marks the finding as wrong for this reason, unless it is wrong already. */
void finding_mark_wrong(struct finding *finding, const char *format, ...) __printf(2, 3);

/* A check calls this before each thing that it tries, in case that hangs the machine. */
typedef void (*announce_fn)(const char *verb, const char *name);

#endif
