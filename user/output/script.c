// SPDX-License-Identifier: GPL-2.0-only
/* Each sample in turn, laid out as "perf script -F +pid" does it. */
#include <inttypes.h>

#include "base/text.h"
#include "output/format.h"

#define NSEC_PER_USEC 1000

/* Readers take a line that starts with a space for a frame, and one with # for a comment. */
static void write_comm(const char *comm, FILE *to)
{
	if (*comm == ' ' || *comm == '#')
		fprintf(to, "\\x%02x", *comm++);
	else if (!*comm)
		comm = "[no name]";
	kstrobe_text_write(comm, to);
}

static void write_detail(const struct kstrobe_profile *profile, const struct kstrobe_profile_sample *sample,
			 FILE *to)
{
	const struct kstrobe_event *event = &profile->events.at[sample->bucket.event];
	const uint64_t *values = kstrobe_sample_values(&profile->samples, sample);
	unsigned int i;

	if (event->measure == KSTROBE_MEASURE_CALLS && values)
		fprintf(to, "retval=0x%" PRIx64, values[0]);
	if (event->measure == KSTROBE_MEASURE_CALLS && sample->amount != KSTROBE_NO_AMOUNT)
		fprintf(to, " duration_ns=%" PRIu64, sample->amount);
	for (i = 0; event->measure != KSTROBE_MEASURE_CALLS && i < sample->nr_values; i++)
		fprintf(to, "%sarg%u=0x%" PRIx64, i ? " " : "", i + 1, values[i]);
}

/* As in perf, a probe that takes every hit has no period. An interval's is its length. */
static void write_heading(const struct kstrobe_profile *profile,
			  const struct kstrobe_profile_sample *sample, FILE *to)
{
	const struct kstrobe_task *task = kstrobe_profile_get_task(profile, sample->task);
	const struct kstrobe_event *event = &profile->events.at[sample->bucket.event];
	bool is_call = event->measure == KSTROBE_MEASURE_CALLS;
	uint64_t period = is_call ? event->period : sample->amount;

	write_comm(kstrobe_profile_text(profile, task->name), to);
	fprintf(to, " %5" PRIu32 "/%-5" PRIu32 " [%03" PRIu32 "] %5llu.%06llu: ", task->pid,
		task->tid, sample->cpu, sample->time / NSEC_PER_SEC,
		sample->time % NSEC_PER_SEC / NSEC_PER_USEC);
	if (period > 1 || (event->measure != KSTROBE_MEASURE_HITS && !is_call))
		fprintf(to, "%10" PRIu64 " ", period);
	kstrobe_text_write(kstrobe_profile_text(profile, event->name), to);
	fputs(": ", to);
	write_detail(profile, sample, to);
	fputc('\n', to);
}

/* Readers tell a frame's kind by its file: brackets mean the kernel, and a perf map means a JIT. */
static void write_file(const struct kstrobe_profile *profile,
		       const struct kstrobe_named_frame *frame, uint32_t pid, FILE *to)
{
	const char *file = kstrobe_profile_text(profile, frame->file);

	fputs(" (", to);
	if (frame->kind == KSTROBE_CODE_INLINED)
		fputs("inlined", to);
	else if (frame->kind == KSTROBE_CODE_JIT || !strcmp(file, KSTROBE_JVM_STUBS))
		fprintf(to, "/tmp/perf-%" PRIu32 ".map", pid);
	else if (frame->kind == KSTROBE_CODE_KERNEL && (!*file || !strcmp(file, KSTROBE_KERNEL_CODE)))
		fputs("[kernel.kallsyms]", to);
	else
		kstrobe_text_write(*file ? file : KSTROBE_UNKNOWN_NAME, to);
	fputs(")\n", to);
}

/* With lines, readers take the line after each named frame for its source, so each has one. */
static void write_source(const struct kstrobe_view *view, const char *source, uint32_t line, FILE *to)
{
	if (!(view->flags & KSTROBE_WRITE_LINES))
		return;
	fputs("  ", to);
	kstrobe_text_write(*source ? kstrobe_basename(source) : "??", to);
	fprintf(to, ":%" PRIu32 "\n", line);
}

static void write_frame(const struct kstrobe_view *view, const struct kstrobe_named_frame *frame,
			uint32_t pid, FILE *to)
{
	const struct kstrobe_profile *profile = view->profile;
	const char *name = kstrobe_profile_text(profile, frame->name);

	if (!*name)
		name = KSTROBE_UNKNOWN_NAME;
	fprintf(to, "\t%16" PRIx64 " ", frame->address);
	kstrobe_text_write(name, to);
	if (frame->file && frame->kind != KSTROBE_CODE_JIT)
		fprintf(to, "+0x%" PRIx64, frame->offset);
	write_file(profile, frame, pid, to);
	if (strcmp(name, KSTROBE_UNKNOWN_NAME) != 0)
		write_source(view, kstrobe_profile_text(profile, frame->source), frame->line, to);
}

static void write_sample(const struct kstrobe_view *view, const struct kstrobe_profile_sample *sample,
			 FILE *to)
{
	const char *state = kstrobe_view_state(view, sample->bucket.event);
	const char *reason = kstrobe_cut_reason(sample->bucket.end);
	const struct kstrobe_profile *profile = view->profile;
	uint32_t pid = kstrobe_profile_get_task(profile, sample->task)->pid;
	uint32_t stack = sample->bucket.stack;

	write_heading(profile, sample, to);
	if (state) {
		fprintf(to, "\t%16x %s (kstrobe)\n", 0, state);
		write_source(view, "", 0, to);
	}
	for (; stack != KSTROBE_EMPTY_STACK; stack = kstrobe_profile_callers(profile, stack))
		write_frame(view, kstrobe_profile_leaf_frame(profile, stack), pid, to);
	if (reason) {
		fprintf(to, "\t%16x [cut: %s] (kstrobe)\n", 0, reason);
		write_source(view, "", 0, to);
	}
	fputc('\n', to);
}

static int write_script(const struct kstrobe_view *view, FILE *to)
{
	const struct kstrobe_sample_list *samples = &view->profile->samples;
	size_t i;

	for (i = 0; i < samples->nr && !ferror(to); i++)
		write_sample(view, &samples->at[i], to);
	return 0;
}

const struct kstrobe_format kstrobe_script_format = {
	"script", { ".script" }, write_script, KSTROBE_FORMAT_TIME | KSTROBE_FORMAT_SAMPLES,
};
