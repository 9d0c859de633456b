/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes apart the name of an event. */
#ifndef KSTROBE_EVENT_SPEC_H
#define KSTROBE_EVENT_SPEC_H

#include "event/pattern.h"
#include "uapi/kstrobe.h"

#define KSTROBE_OFF_CPU_NAME "off-cpu"
#define KSTROBE_HEAP_NAME "heap"
#define KSTROBE_HEAP_LIVE_NAME "heap-live"
#define KSTROBE_HEAP_RESIDENT_NAME "heap-resident"
#define KSTROBE_USDT_PREFIX "usdt"
/* As in perf, an event's name may end with its rate: one of these, a number and a slash. */
#define KSTROBE_PERIOD_TERM "/period="
#define KSTROBE_FREQUENCY_TERM "/freq="

enum kstrobe_form {
	KSTROBE_FORM_COUNTER,		/* one of perf's counters or timers */
	KSTROBE_FORM_OFF_CPU,
	KSTROBE_FORM_HEAP,
	KSTROBE_FORM_USDT,		/* @pattern is for PROVIDER:NAME, or for NAME */
	KSTROBE_FORM_TRACEPOINT,	/* @pattern is for GROUP:NAME */
	KSTROBE_FORM_FUNCTION,		/* @pattern, and @number as the offset */
	KSTROBE_FORM_LINE,		/* @pattern is the source file, and @number the line */
	KSTROBE_FORM_ADDRESS,		/* @number is a kernel address, or an offset in @file */
};

struct kstrobe_spec {
	char *text;			/* the name as it was given, without its fetch arguments */
	const char *fetches;		/* those, or NULL */
	enum kstrobe_form form;
	enum kstrobe_source_kind kind;
	const char *file;		/* a program, library, module or vmlinux; may be NULL */
	struct kstrobe_pattern pattern;
	uint64_t number;
	uint64_t period, frequency;	/* its own rate, if it has one */
	char *name;			/* @text without that rate */
	char *copy;			/* the memory that @file and @pattern point into */
};

/* @text must outlive @spec. The caller calls kstrobe_spec_deinit() even after an error. */
int kstrobe_spec_init(struct kstrobe_spec *spec, const char *text);
void kstrobe_spec_deinit(struct kstrobe_spec *spec);

/* Returns the form of a name without parsing it. Every probe on code counts as a function. */
enum kstrobe_form kstrobe_spec_family(const char *text);
/* Cuts the first event off a list with commas. Those inside brackets are part of a name. */
char *kstrobe_spec_split(char **list);
/* Returns "kprobe", "tracepoint" and so on. */
const char *kstrobe_kind_name(enum kstrobe_source_kind kind);

static inline const char *kstrobe_spec_prefix(const struct kstrobe_spec *spec)
{
	return spec->form == KSTROBE_FORM_USDT ? KSTROBE_USDT_PREFIX : kstrobe_kind_name(spec->kind);
}

static inline bool kstrobe_kind_is_return(enum kstrobe_source_kind kind)
{
	return kind == KSTROBE_SOURCE_KRETPROBE || kind == KSTROBE_SOURCE_URETPROBE;
}

static inline bool kstrobe_kind_is_user(enum kstrobe_source_kind kind)
{
	return kind == KSTROBE_SOURCE_UPROBE || kind == KSTROBE_SOURCE_URETPROBE;
}

#endif
