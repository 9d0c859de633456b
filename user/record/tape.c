// SPDX-License-Identifier: GPL-2.0-only
/* Sends a recording's samples to a capture, as soon as their frames have names. */
#include "base/log.h"
#include "record/recorder.h"

#define FLUSH_INTERVAL	NSEC_PER_SEC
#define MAX_PENDING	16384

static int pass_on(struct kstrobe_recorder *recorder, struct kstrobe_profile_sample *sample,
		   const uint64_t *values)
{
	struct kstrobe_profile *profile = recorder->profile;
	int error = kstrobe_namer_name(&recorder->namer, &sample->bucket);

	if (error)
		return error;
	sample->bucket.comm = kstrobe_profile_get_task(profile, sample->task)->name;
	if (recorder->tape.is_writing)
		kstrobe_writer_add(&recorder->tape.writer, sample, values);
	return kstrobe_profile_count(profile, sample, values);
}

static int pass_on_pending(struct kstrobe_recorder *recorder)
{
	struct kstrobe_sample_list *pending = &recorder->ledger.pending;
	size_t i, kept = 0;
	int error = pending->nr ? kstrobe_places_name_files(&recorder->places) : 0;

	for (i = 0; i < pending->nr && !error; i++) {
		struct kstrobe_profile_sample *sample = &pending->at[i];

		error = pass_on(recorder, sample, kstrobe_sample_values(pending, sample));
		if (error == -EAGAIN) {
			pending->at[kept++] = *sample;
			error = 0;
		}
	}
	pending->nr = kept;
	if (!kept)
		pending->values.nr = 0;
	return error;
}

/* Also brings the profile's own up to date. */
static struct kstrobe_losses new_losses(struct kstrobe_recorder *recorder)
{
	struct kstrobe_losses old = recorder->tape.reported, *now = &recorder->profile->losses;
	struct kstrobe_recorder_stats stats = { sizeof(stats) };

	if (!kstrobe_recorder_stats(recorder, &stats))
		*now = (struct kstrobe_losses) {
			stats.lost_ring, stats.lost_nested, stats.lost_budget, stats.unpaired,
			stats.idle,
		};
	recorder->tape.reported = *now;
	return (struct kstrobe_losses) {
		now->ring - old.ring, now->nested - old.nested, now->budget - old.budget,
		now->unpaired - old.unpaired, now->idle - old.idle,
	};
}

void kstrobe_tape_begin(struct kstrobe_recorder *recorder, const struct kstrobe_origin *origin)
{
	struct kstrobe_tape *tape = &recorder->tape;

	recorder->ledger.keeps_samples = tape->output;
	if (!tape->output)
		return;
	kstrobe_writer_init(&tape->writer, recorder->profile, origin, tape->output, tape->context);
	tape->writer.limit = tape->limit;
	tape->is_writing = true;
	tape->next_flush = origin->monotonic + FLUSH_INTERVAL;
}

int kstrobe_tape_work(struct kstrobe_recorder *recorder, uint64_t now)
{
	struct kstrobe_tape *tape = &recorder->tape;
	struct kstrobe_losses losses;
	int error;

	if (now < tape->next_flush)
		return recorder->ledger.pending.nr < MAX_PENDING ? 0 : pass_on_pending(recorder);
	tape->next_flush = now + FLUSH_INTERVAL;
	error = pass_on_pending(recorder);
	if (!tape->is_writing)
		return error;
	losses = new_losses(recorder);
	kstrobe_writer_flush(&tape->writer, now, &losses);
	return error;
}

int kstrobe_tape_end(struct kstrobe_recorder *recorder, uint64_t now)
{
	struct kstrobe_losses losses = new_losses(recorder);
	struct kstrobe_tape *tape = &recorder->tape;
	int error = pass_on_pending(recorder);

	if (!tape->is_writing)
		return error;
	/* Without its end, a capture that lacks samples reads as one that was cut short. */
	if (error)
		kstrobe_writer_flush(&tape->writer, now, &losses);
	else
		kstrobe_writer_finish(&tape->writer, now, &losses);
	kstrobe_writer_deinit(&tape->writer);
	tape->is_writing = false;
	return error;
}
