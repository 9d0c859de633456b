// SPDX-License-Identifier: GPL-2.0-only
/* Holds samples, in runs, until their stacks have names. */
#include "resolve/pending.h"

void kstrobe_pending_deinit(struct kstrobe_pending *pending)
{
	free(pending->runs.at);
	free(pending->items.at);
	free(pending->values.at);
	*pending = (struct kstrobe_pending) { 0 };
}

int kstrobe_pending_add(struct kstrobe_pending *pending, const struct kstrobe_profile_sample *sample, const uint64_t *values)
{
	if (kstrobe_array_reserve(&pending->runs, pending->runs.nr + 1) ||
	    kstrobe_array_reserve(&pending->items, pending->items.nr + 1) ||
	    (values && kstrobe_array_append(&pending->values, values, sample->nr_values)))
		return -ENOMEM;
	if (!pending->runs.nr || !kstrobe_samples_are_alike(&pending->runs.at[pending->runs.nr - 1].shared, sample))
		pending->runs.at[pending->runs.nr++] =
			(struct kstrobe_pending_run) { .shared = *sample, .first_item = pending->items.nr };
	pending->items.at[pending->items.nr++] =
		(struct kstrobe_run_item) { .time = sample->time, .amount = sample->amount, .stack = sample->bucket.stack };
	return 0;
}

struct pass {
	struct kstrobe_stack_names *names;
	kstrobe_take_run_fn take;
	void *context;
	struct kstrobe_pending waiting;
	int first_error;
};

static void note_error(struct pass *pass, int error)
{
	if (!pass->first_error)
		pass->first_error = error;
}

/* Gives items the profile's stacks, for as long as that is all that they need. Returns where it has stopped. */
static struct kstrobe_run_item *apply_names(const struct kstrobe_named_node *nodes, struct kstrobe_run_item *item,
					    const struct kstrobe_run_item *end)
{
	for (; item < end && nodes[item->stack].is_named && !nodes[item->stack].lacks_frame; item++)
		item->stack = nodes[item->stack].stack;
	return item;
}

/* This is for a sample that may have to go on waiting, or whose stack turns out to be cut. */
static int pass_on_alone(struct pass *pass, struct kstrobe_sample_run run)
{
	struct kstrobe_profile_sample sample = kstrobe_run_sample(&run, 0);
	struct kstrobe_run_item item = *run.items;
	int error = kstrobe_stack_names_add(pass->names, item.stack);
	const struct kstrobe_named_node *named;

	if (error)
		return error == -EAGAIN ? kstrobe_pending_add(&pass->waiting, &sample, kstrobe_run_values(&run, 0)) : error;
	named = &pass->names->nodes.at[item.stack];
	item.stack = named->stack;
	if (named->lacks_frame && !kstrobe_cut_reason(run.shared.bucket.end))
		run.shared.bucket.end = KSTROBE_END_KERNEL_CUT;
	run.items = &item;
	return pass->take(pass->context, &run);
}

/* Moves the values of @run on past the items. */
static void pass_on_run(struct pass *pass, struct kstrobe_sample_run *run, struct kstrobe_run_item *item,
			const struct kstrobe_run_item *end)
{
	for (; item < end; item += run->nr) {
		run->items = item;
		run->nr = apply_names(pass->names->nodes.at, item, end) - item;
		if (run->nr) {
			note_error(pass, pass->take(pass->context, run));
		} else {
			run->nr = 1;
			note_error(pass, pass_on_alone(pass, *run));
		}
		if (run->shared.nr_values)
			run->values += run->nr * run->shared.nr_values;
	}
}

int kstrobe_pending_pass_on(struct kstrobe_pending *pending, struct kstrobe_stack_names *names, kstrobe_take_run_fn take,
			    void *context)
{
	struct pass pass = { .names = names, .take = take, .context = context };
	struct kstrobe_sample_run run = { .values = pending->values.at };
	size_t i;

	if (kstrobe_stack_names_update(names))
		return -ENOMEM;
	for (i = 0; i < pending->runs.nr; i++) {
		const struct kstrobe_pending_run *next = &pending->runs.at[i];
		size_t end = i + 1 < pending->runs.nr ? next[1].first_item : pending->items.nr;

		run.shared = next->shared;
		pass_on_run(&pass, &run, pending->items.at + next->first_item, pending->items.at + end);
	}

	/* Those that wait are no more than there were, so they fit the memory that is in use already. */
	pending->runs.nr = 0;
	pending->items.nr = 0;
	pending->values.nr = 0;
	kstrobe_array_append(&pending->runs, pass.waiting.runs.at, pass.waiting.runs.nr);
	kstrobe_array_append(&pending->items, pass.waiting.items.at, pass.waiting.items.nr);
	kstrobe_array_append(&pending->values, pass.waiting.values.at, pass.waiting.values.nr);
	kstrobe_pending_deinit(&pass.waiting);
	return pass.first_error;
}
