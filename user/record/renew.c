// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps an endless recording's memory bounded. Its samples have gone to captures, so it starts
 * its names and stacks afresh, with only those of the threads that are still off their CPUs.
 */
#include "base/log.h"
#include "record/recorder.h"

/* Naming everything again is not cheap, so only this many items bring it on early. */
#define MANY_ITEMS	50000
#define LEAST_INTERVAL	(5 * NSEC_PER_SEC)
#define USUAL_INTERVAL	(60 * NSEC_PER_SEC)

/* What is left of the old, while the new is filled */
struct past {
	struct kstrobe_profile *profile;
	struct kstrobe_pairs comms;
	struct kstrobe_numbers frames;
};

static size_t count_items(const struct kstrobe_recorder *recorder)
{
	return recorder->stacks.nodes.nr + recorder->places.words.nr +
	       recorder->profile->buckets.keys.nr + recorder->profile->tasks.copies.nr;
}

/* The whole of a named stack becomes one place. Returns its node in @stack. */
static int copy_stack(struct kstrobe_recorder *recorder, struct past *past, uint32_t *stack)
{
	struct kstrobe_numbers *frames = &past->frames;
	uint64_t word;
	size_t i;

	if (kstrobe_profile_unroll(past->profile, *stack, frames))
		return -ENOMEM;
	*stack = KSTROBE_NO_NODE;
	if (!frames->nr)
		return 0;
	for (i = 0; i < frames->nr; i++) {
		int frame = kstrobe_profile_copy_frame(recorder->profile, past->profile,
						       frames->at[i]);

		if (frame < 0)
			return frame;
		frames->at[i] = frame;
	}
	kstrobe_numbers_reverse(frames);
	return kstrobe_places_make(&recorder->places, &word) ?:
	       kstrobe_places_set(&recorder->places, word, frames->at, frames->nr) ?:
	       kstrobe_stacks_add_root(&recorder->stacks, word, stack);
}

static int copy_edge(struct kstrobe_recorder *recorder, struct past *past,
		     struct kstrobe_edge *edge)
{
	struct kstrobe_pair name = past->comms.at[edge->bucket.comm];
	int comm = kstrobe_pairs_intern(&recorder->stacks.comms, name.a, name.b);
	int number = kstrobe_profile_copy_task(recorder->profile, past->profile, edge->task);

	if (comm < 0 || number < 0)
		return -ENOMEM;
	edge->task = number;
	edge->bucket.comm = comm;
	return copy_stack(recorder, past, &edge->bucket.stack);
}

/* With @for_good, the edges' stacks are the profile's from then on. */
static int name_edges(struct kstrobe_recorder *recorder, bool for_good)
{
	struct kstrobe_intervals *intervals = &recorder->ledger.intervals;
	int error = 0;
	size_t i;

	for (i = 0; i < intervals->edges.nr && !error; i++) {
		struct kstrobe_edge *edge = &intervals->edges.at[i];
		struct kstrobe_bucket trial = edge->bucket;

		if (edge->type == KSTROBE_RECORD_SAMPLE)
			error = kstrobe_namer_name(&recorder->namer,
						   for_good ? &edge->bucket : &trial);
	}
	return error;
}

static int start_afresh(struct kstrobe_recorder *recorder, struct past *past)
{
	struct kstrobe_intervals *intervals = &recorder->ledger.intervals;
	int error = kstrobe_jits_forget(&recorder->jits) ?: name_edges(recorder, true);
	size_t i;

	if (recorder->tape.is_writing)
		kstrobe_writer_forget_all(&recorder->tape.writer);
	if (kstrobe_profile_forget(recorder->profile, &past->profile))
		return -ENOMEM;
	past->comms = recorder->stacks.comms;
	recorder->stacks.comms = (struct kstrobe_pairs) { 0 };
	kstrobe_recorder_free_names(recorder);
	kstrobe_recorder_init_names(recorder, recorder->profile);
	error = error ?: kstrobe_catalog_compact(&recorder->catalog);

	for (i = 0; i < intervals->edges.nr && !error; i++) {
		if (intervals->edges.at[i].type == KSTROBE_RECORD_SAMPLE)
			error = copy_edge(recorder, past, &intervals->edges.at[i]);
	}
	if (error)
		intervals->edges.nr = 0;
	return error;
}

static bool is_due(const struct kstrobe_recorder *recorder, uint64_t now)
{
	uint64_t age = now - (recorder->renewed ?: recorder->profile->start);
	size_t items = count_items(recorder);

	return items > 2 * recorder->renewed_items &&
	       age >= (items < MANY_ITEMS ? USUAL_INTERVAL : LEAST_INTERVAL);
}

int kstrobe_recorder_renew(struct kstrobe_recorder *recorder, uint64_t now)
{
	struct past past = { 0 };
	int error;

	if (!is_due(recorder, now) || recorder->ledger.pending.nr ||
	    recorder->ledger.buckets.keys.nr)
		return 0;
	error = kstrobe_places_name_files(&recorder->places) ?: name_edges(recorder, false);
	if (error)
		return error == -EAGAIN ? 0 : error;

	error = start_afresh(recorder, &past);
	kstrobe_profile_destroy(past.profile);
	kstrobe_pairs_deinit(&past.comms);
	free(past.frames.at);
	recorder->renewed = now;
	recorder->renewed_items = count_items(recorder);
	return error;
}
