// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a table of the calls in which threads were off their CPUs. Every such stack ends in the scheduler, so a row
 * has the place where the program's own code calls into the system, and the same for whoever woke it.
 */
#include <inttypes.h>

#include "base/text.h"
#include "output/call_sites.h"
#include "output/tree.h"

struct table {
	const struct kstrobe_view *view;
	struct kstrobe_stack_reader stacks;
	struct kstrobe_strings texts;
	DECLARE_ARRAY(struct row, rows);	/* one for each of the texts */
};

struct row {
	const char *text;
	uint64_t weight;
};

static const struct kstrobe_named_frame *frame_at(const struct table *table, size_t index)
{
	return kstrobe_profile_get_frame(table->view->profile, table->stacks.frames.at[index]);
}

static const char *name_at(const struct table *table, size_t index)
{
	return kstrobe_profile_text(table->view->profile, frame_at(table, index)->name);
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !kstrobe_starts_with(text, *prefixes))
		prefixes++;
	return *prefixes;
}

/* A static program's library is known only by its names, and so are those of other languages. */
static bool is_system(const struct table *table, size_t index)
{
	const struct kstrobe_named_frame *frame = frame_at(table, index);

	return frame->language == KSTROBE_LANGUAGE_KERNEL || frame->language == KSTROBE_LANGUAGE_MARK ||
	       frame->language == KSTROBE_LANGUAGE_STUB || frame->language == KSTROBE_LANGUAGE_INTERPRETER ||
	       starts_with_any(kstrobe_basename(kstrobe_profile_text(table->view->profile, frame->file)), kstrobe_runtime_files) ||
	       starts_with_any(name_at(table, index), kstrobe_runtime_names);
}

static bool is_scheduler(const char *name)
{
	static const char *const names[] = { "try_to_wake_up", "wake_up", "__wake_up", "default_wake", "autoremove_wake", "[", NULL };

	return strstr(name, "schedule") || strstr(name, "switch_to") || starts_with_any(name, names);
}

static void write_name(const struct table *table, size_t index, FILE *to)
{
	const struct kstrobe_named_frame *frame = frame_at(table, index);
	bool is_library = kstrobe_frame_shows_library(table->view, frame);

	fprintf(to, "%s%s", kstrobe_frame_name(table->view, frame),
		kstrobe_code_suffix(is_library ? kstrobe_languages[frame->language].kind : frame->kind));
}

/* The frames from @leaf up to @end are one stack. One that has none of a program's code goes by its innermost work. */
static void write_site(const struct table *table, size_t leaf, size_t end, FILE *to)
{
	size_t caller = leaf;

	while (caller < end && is_system(table, caller))
		caller++;
	if (caller == end) {
		for (caller = leaf; caller + 1 < end && is_scheduler(name_at(table, caller));)
			caller++;
		leaf = caller;
	}
	if (caller == end)
		return;
	write_name(table, caller, to);
	if (caller > leaf) {
		fputs(" > ", to);
		write_name(table, caller - 1, to);
	}
}

static void write_row(const struct table *table, const struct kstrobe_bucket *bucket, FILE *to)
{
	const char *state = kstrobe_view_state(table->view, bucket->event);
	size_t mark = 0, nr = table->stacks.frames.nr;

	while (mark < nr && !(frame_at(table, mark)->language == KSTROBE_LANGUAGE_MARK &&
			      kstrobe_starts_with(name_at(table, mark), KSTROBE_WAKER_MARK)))
		mark++;
	write_site(table, mark < nr ? mark + 1 : 0, nr, to);
	fprintf(to, " %s", mark < nr ? name_at(table, mark) : state ?: "");
	if (mark < nr && strcmp(name_at(table, mark), KSTROBE_WAKER_MARK "a timer]") != 0) {
		fputc(' ', to);
		write_site(table, 0, mark, to);
	}
}

static int add_sum(struct table *table, const struct kstrobe_sum *sum)
{
	int row, error = kstrobe_stack_reader_unroll(&table->stacks, sum->stack_id);
	char *text = NULL;
	size_t size;
	FILE *to;

	if (error)
		return error;
	kstrobe_frames_drop_hidden(table->view, &table->stacks.frames);
	to = open_memstream(&text, &size);
	if (!to)
		return kstrobe_no_memory();
	write_row(table, &sum->bucket, to);
	row = fclose(to) ? kstrobe_no_memory() : kstrobe_strings_add(&table->texts, text);
	free(text);
	if (row < 0 || kstrobe_array_extend(&table->rows, row + 1UL))
		return -ENOMEM;
	table->rows.at[row].text = kstrobe_strings_get(&table->texts, row);
	table->rows.at[row].weight += kstrobe_view_weight(table->view, sum->bucket.event, sum->amount);
	return 0;
}

static int add_sums(struct table *table)
{
	const struct kstrobe_view *view = table->view;
	bool *events = kstrobe_view_shown_events(view);
	struct kstrobe_sum_reader sums;
	int result;
	size_t i;

	if (!events)
		return -ENOMEM;
	for (i = 0; i < view->profile->events.nr; i++)
		events[i] &= kstrobe_event_is(&view->profile->events.at[i], KSTROBE_EVENT_INTERVAL);
	kstrobe_sum_reader_init(&sums, view->profile, events);
	result = kstrobe_sum_reader_merge(&sums);
	while (!result && (result = kstrobe_sum_reader_next(&sums)) > 0)
		result = add_sum(table, &sums.current);
	kstrobe_sum_reader_deinit(&sums);
	free(events);
	return result;
}

static int heaviest_first(const void *a, const void *b)
{
	const struct row *left = a, *right = b;

	return COMPARE(right->weight, left->weight) ?: strcmp(left->text, right->text);
}

int kstrobe_call_sites_write(const struct kstrobe_view *view, uint64_t total, const char *unit, FILE *to)
{
	struct table table = { .view = view };
	char buffer[KSTROBE_NAME_SIZE];
	int error;
	size_t i;

	kstrobe_stack_reader_init(&table.stacks, view->profile);
	error = add_sums(&table);
	kstrobe_array_sort(&table.rows, heaviest_first);
	if (!error && table.rows.nr)
		fprintf(to, "\n%8s %12s  %s\n", "Total", unit, "Off the CPU in this call");
	for (i = 0; i < MIN(table.rows.nr, view->rows) && !error; i++) {
		const char *text = table.rows.at[i].text;

		fprintf(to, "%7.2f%% %12" PRIu64 "  ", kstrobe_percent(table.rows.at[i].weight, total), table.rows.at[i].weight);
		kstrobe_text_write(view->shortens_names ? kstrobe_short_name(text, buffer) : text, to);
		fputc('\n', to);
	}
	kstrobe_stack_reader_deinit(&table.stacks);
	kstrobe_strings_deinit(&table.texts);
	free(table.rows.at);
	return error;
}
