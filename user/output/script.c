// SPDX-License-Identifier: GPL-2.0-only
/* Writes each sample in turn, laid out as "perf script -F +pid" does it. */
#include <inttypes.h>

#include "base/text.h"
#include "output/format.h"
#include "profile/fields.h"

#define NSEC_PER_USEC 1000

struct script {
	FILE *to;
	bool has_lines;
	struct kstrobe_iterator *iterator;
	struct kstrobe_sample_info sample;
	struct kstrobe_event_info event;
};

/* Readers take a line that starts with a space for a frame, and one with # for a comment. */
static void write_comm(const char *comm, FILE *to)
{
	if (*comm == ' ' || *comm == '#')
		fprintf(to, "\\x%02x", *comm++);
	else if (!*comm)
		comm = "[no name]";
	kstrobe_text_write(comm, to);
}

static void write_value(const struct kstrobe_value_info *value, FILE *to)
{
	fprintf(to, "%s=", value->name);
	if (value->unreadable) {
		fputs(KSTROBE_UNREADABLE_TEXT, to);
	} else if (value->type == KSTROBE_VALUE_STRING) {
		kstrobe_text_write_quoted(value->text, to);
	} else if (value->type == KSTROBE_VALUE_SIGNED) {
		fprintf(to, "%" PRId64, (int64_t)value->number);
	} else {
		fprintf(to, value->type == KSTROBE_VALUE_HEX ? "0x%" PRIx64 : "%" PRIu64,
			value->number);
	}
}

/* Writes the sample's values, its amount unless that is its period, and its count. */
static int write_details(const struct script *script)
{
	const struct kstrobe_sample_info *sample = &script->sample;
	const char *unit = script->event.unit;
	unsigned int i;

	for (i = 0; i < sample->nr_values; i++) {
		struct kstrobe_value_info value = { .size = sizeof(value) };
		int error = kstrobe_iterator_value(script->iterator, i, &value);

		if (error)
			return error;
		fputs(i ? " " : "", script->to);
		write_value(&value, script->to);
	}
	if (!(script->event.flags & (KSTROBE_EVENT_PERIODIC | KSTROBE_EVENT_INTERVAL)) && *unit &&
	    sample->amount != KSTROBE_NO_AMOUNT)
		fprintf(script->to, " %s=%" PRIu64,
			!strcmp(unit, KSTROBE_NANOSECONDS) ? "duration_ns" : unit, sample->amount);
	if (sample->count > 1)
		fprintf(script->to, " count=%" PRIu64, sample->count);
	fputc('\n', script->to);
	return 0;
}

/* As in perf, a probe that takes every hit has no period. An interval's period is its length. */
static void write_heading(const struct script *script)
{
	const struct kstrobe_sample_info *sample = &script->sample;
	uint64_t period = sample->period * sample->count;
	FILE *to = script->to;

	write_comm(sample->thread, to);
	fprintf(to, " %5" PRIu32 "/%-5" PRIu32 " [%03" PRIu32 "] %5llu.%06llu: ", sample->pid,
		sample->tid, sample->cpu, sample->time / NSEC_PER_SEC,
		sample->time % NSEC_PER_SEC / NSEC_PER_USEC);
	if (period > 1 || !(script->event.flags & KSTROBE_EVENT_PROBE))
		fprintf(to, "%10" PRIu64 " ", period);
	kstrobe_text_write(script->event.name, to);
	fputs(": ", to);
}

/* Readers tell a frame's kind by its file: brackets mean the kernel, and a perf map means a JIT. */
static void write_file(const struct script *script, const struct kstrobe_frame_info *frame)
{
	const struct kstrobe_language_traits *language = &kstrobe_languages[frame->language];
	FILE *to = script->to;

	fputs(" (", to);
	if (frame->inlined)
		fputs("inlined", to);
	else if (frame->language == KSTROBE_LANGUAGE_MARK)
		fputs("kstrobe", to);
	else if (language->is_generated)
		fprintf(to, "/tmp/perf-%" PRIu32 ".map", script->sample.pid);
	else if (frame->language == KSTROBE_LANGUAGE_KERNEL &&
		 (!*frame->file || !strcmp(frame->file, language->file)))
		fputs("[kernel.kallsyms]", to);
	else
		kstrobe_text_write(*frame->file ? frame->file : KSTROBE_UNKNOWN_NAME, to);
	fputs(")\n", to);
}

/* With lines, readers take the line after each named frame for its source, so each has one. */
static void write_source(const struct script *script, const char *source, uint32_t line)
{
	if (!script->has_lines)
		return;
	fputs("  ", script->to);
	kstrobe_text_write(*source ? kstrobe_basename(source) : "??", script->to);
	fprintf(script->to, ":%" PRIu32 "\n", line);
}

static void write_frame(const struct script *script, const struct kstrobe_frame_info *frame)
{
	const char *name = *frame->name ? frame->name : KSTROBE_UNKNOWN_NAME;
	bool is_jit = !frame->inlined &&
		kstrobe_languages[frame->language].kind == KSTROBE_CODE_JIT;

	fprintf(script->to, "\t%16" PRIx64 " ", frame->address);
	kstrobe_text_write(name, script->to);
	if (*frame->file && !is_jit)
		fprintf(script->to, "+0x%" PRIx64, frame->offset);
	write_file(script, frame);
	if (strcmp(name, KSTROBE_UNKNOWN_NAME) != 0)
		write_source(script, frame->source, frame->line);
}

static int write_stack(const struct script *script)
{
	unsigned int i;

	if (*script->event.state) {
		fprintf(script->to, "\t%16x %s (kstrobe)\n", 0, script->event.state);
		write_source(script, "", 0);
	}
	for (i = 0; i < script->sample.nr_frames; i++) {
		struct kstrobe_frame_info frame = { .size = sizeof(frame) };
		int error = kstrobe_iterator_frame(script->iterator, i, &frame);

		if (error)
			return error;
		write_frame(script, &frame);
	}
	if (script->sample.cut) {
		fprintf(script->to, "\t%16x [cut: %s] (kstrobe)\n", 0, script->sample.cut);
		write_source(script, "", 0);
	}
	fputc('\n', script->to);
	return 0;
}

static int write_sample(struct script *script, const struct kstrobe_profile *profile)
{
	int error = kstrobe_profile_event(profile, script->sample.event, &script->event);

	if (error)
		return error;
	write_heading(script);
	error = write_details(script);
	if (error)
		return error;
	return write_stack(script);
}

static int write_script(const struct kstrobe_view *view, FILE *to)
{
	struct script script = {
		.to = to,
		.has_lines = view->flags & KSTROBE_WRITE_LINES,
		.sample.size = sizeof(script.sample),
		.event.size = sizeof(script.event),
	};
	int result = kstrobe_iterator_create(view->profile, 0, &script.iterator);

	while (!result && !ferror(to) &&
	       (result = kstrobe_iterator_next(script.iterator, &script.sample)) > 0)
		result = write_sample(&script, view->profile);
	kstrobe_iterator_destroy(script.iterator);
	return result;
}

const struct kstrobe_format kstrobe_script_format = {
	.name = "script",
	.extensions = { ".script" },
	.write = write_script,
	.traits = KSTROBE_FORMAT_TIME | KSTROBE_FORMAT_SAMPLES,
};
