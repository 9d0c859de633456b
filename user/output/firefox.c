// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a profile for the Firefox Profiler, with a track for each heading of each thread. The version of the format
 * is an old one, which the viewer upgrades as it loads.
 */
#include <inttypes.h>

#include "elf/identity.h"
#include "output/firefox_track.h"
#include "output/format.h"
#include "output/gzip.h"
#include "output/json_string.h"
#include "profile/fields.h"

/* Times off the CPU are cut into at most so many samples for each thread, and about so many for all of them. */
#define MAX_STEPS	1000
#define MAX_ALL_STEPS	500000

/* The words before KEY_TIME choose the track. */
enum { KEY_PID, KEY_TID, KEY_HEADING, KEY_NAME, KEY_TIME, KEY_TIME_LOW, KEY_LENGTH };
enum { STACK_ID, EVENT, END, TASK, AMOUNT, COUNT, SUM, PAYLOAD_LENGTH };

struct exporter {
	struct kstrobe_firefox shared;
	struct kstrobe_sorter sorter;
	const struct kstrobe_task *last_task;	/* of the track before */
	unsigned int nr_earlier;		/* the tracks that the thread has had already */
};

/* Stores for each event the first that has its heading. */
static int find_headings(const struct kstrobe_view *view, struct kstrobe_numbers *firsts)
{
	struct kstrobe_tally known = { 0 };
	int first = 0;
	size_t event;

	for (event = 0; event < view->profile->events.nr && first >= 0; event++) {
		uintptr_t heading = (uintptr_t)kstrobe_view_heading(view, event);

		first = kstrobe_tally_recall(&known, heading, 0);
		if (first < 0)
			first = kstrobe_tally_remember(&known, heading, 0, (int)event);
		if (kstrobe_array_push(firsts, first))
			first = -ENOMEM;
	}
	kstrobe_tally_deinit(&known);
	return first < 0 ? first : 0;
}

static int sort_sample(struct exporter *exporter, const struct kstrobe_logged_sample *logged, uint32_t heading)
{
	const struct kstrobe_profile *profile = exporter->shared.view->profile;
	const struct kstrobe_profile_sample *sample = &logged->sample;
	const struct kstrobe_task *task = kstrobe_profile_get_task(profile, sample->task);
	struct kstrobe_amount amount = kstrobe_sample_weight(&profile->events.at[sample->bucket.event], sample, logged->values);
	const uint32_t key[KEY_LENGTH] = {
		[KEY_PID] = task->pid, [KEY_TID] = task->tid, [KEY_HEADING] = heading, [KEY_NAME] = task->name,
		[KEY_TIME] = sample->time >> 32, [KEY_TIME_LOW] = sample->time,
	};
	const uint64_t payload[PAYLOAD_LENGTH] = {
		[STACK_ID] = logged->stack_id, [EVENT] = sample->bucket.event, [END] = sample->bucket.end, [TASK] = sample->task,
		[AMOUNT] = sample->amount, [COUNT] = amount.count, [SUM] = amount.sum,
	};

	return kstrobe_sorter_add(&exporter->sorter, key, KEY_LENGTH, payload, PAYLOAD_LENGTH);
}

static int sort_samples(struct exporter *exporter)
{
	const struct kstrobe_view *view = exporter->shared.view;
	struct kstrobe_numbers headings = { 0 };
	struct kstrobe_sample_reader samples;
	int result = find_headings(view, &headings);

	kstrobe_sample_reader_init(&samples, &view->profile->samples, NULL);
	while (!result && headings.nr && (result = kstrobe_sample_reader_next(&samples)) > 0)
		result = sort_sample(exporter, &samples.current, headings.at[samples.current.sample.bucket.event]);
	kstrobe_sample_reader_deinit(&samples);
	free(headings.at);
	return result ? result : kstrobe_sorter_rewind(&exporter->sorter);
}

static void add_sample(struct kstrobe_firefox_track *track, const struct kstrobe_sort_item *item)
{
	const uint64_t *payload = item->payload.at;
	const struct kstrobe_logged_sample logged = {
		.sample = {
			.time = (uint64_t)item->key.at[KEY_TIME] << 32 | item->key.at[KEY_TIME_LOW],
			.amount = payload[AMOUNT],
			.bucket = { .event = payload[EVENT], .end = payload[END] },
			.count = payload[COUNT],
		},
		.stack_id = payload[STACK_ID],
	};

	kstrobe_firefox_track_add(track, &logged, (struct kstrobe_amount) { .count = payload[COUNT], .sum = payload[SUM] });
}

static void write_member(struct kstrobe_firefox *shared, const char *key, const char *text)
{
	fprintf(shared->to, "\"%s\":", key);
	kstrobe_json_write_string(text, shared->to, &shared->error);
	putc(',', shared->to);
}

static void write_track_name(struct kstrobe_firefox *shared, const char *thread, uint32_t event)
{
	char *name;

	if (!shared->view->several) {
		write_member(shared, "name", thread);
	} else if (asprintf(&name, "%s [%s]", thread, kstrobe_view_heading(shared->view, event)) >= 0) {
		write_member(shared, "name", name);
		free(name);
	} else {
		shared->error = kstrobe_no_memory();
	}
}

/* The viewer wants a different id for each track, and shows a main thread under the name of its process. */
static void write_track_facts(struct exporter *exporter, const struct kstrobe_task *task, uint32_t event)
{
	struct kstrobe_firefox *shared = &exporter->shared;
	const struct kstrobe_task *last = exporter->last_task;

	exporter->nr_earlier = last && last->pid == task->pid && last->tid == task->tid ? exporter->nr_earlier + 1 : 0;
	exporter->last_task = task;
	fputs(last ? ",{" : "{", shared->to);
	write_track_name(shared, kstrobe_profile_text(shared->view->profile, task->name), event);
	write_member(shared, "processName", kstrobe_profile_text(shared->view->profile, task->process));
	fprintf(shared->to, "\"pid\":\"%" PRIu32 "\",\"tid\":\"%" PRIu32, task->pid, task->tid);
	if (exporter->nr_earlier)
		fprintf(shared->to, ".%u", exporter->nr_earlier);
	fprintf(shared->to, "\",\"isMainThread\":%s,",
		task->pid == task->tid && !exporter->nr_earlier && !shared->view->several ? "true" : "false");
	fputs("\"processType\":\"default\",\"processStartupTime\":0,\"processShutdownTime\":null,", shared->to);
	fputs("\"registerTime\":0,\"unregisterTime\":null,\"pausedRanges\":[],", shared->to);
}

/* Writes the track that the sorter's item begins. Returns what kstrobe_sorter_next() last did. */
static int write_track(struct exporter *exporter)
{
	struct kstrobe_sorter *sorter = &exporter->sorter;
	struct kstrobe_firefox *shared = &exporter->shared;
	uint32_t event = sorter->item.payload.at[EVENT];
	struct kstrobe_firefox_track track;
	int result;

	write_track_facts(exporter, kstrobe_profile_get_task(shared->view->profile, sorter->item.payload.at[TASK]), event);
	kstrobe_firefox_track_init(&track, shared, event);
	do {
		add_sample(&track, &sorter->item);
		result = kstrobe_sorter_next(sorter);
	} while (result > 0 && sorter->nr_shared >= KEY_TIME && !shared->error);
	kstrobe_firefox_track_write(&track);
	kstrobe_firefox_track_deinit(&track);
	putc('}', shared->to);
	return result;
}

static void write_libraries(struct kstrobe_firefox *shared)
{
	const struct kstrobe_profile *profile = shared->view->profile;
	size_t i;

	for (i = 0; i < shared->libraries.nr; i++) {
		const char *file = kstrobe_profile_text(profile, shared->libraries.at[i].a);
		const char *build = kstrobe_profile_text(profile, shared->libraries.at[i].b);

		fputs(i ? ",{" : "{", shared->to);
		write_member(shared, "name", kstrobe_basename(file));
		write_member(shared, "debugName", kstrobe_basename(file));
		write_member(shared, "path", file);
		write_member(shared, "debugPath", file);
		write_member(shared, "codeId", kstrobe_starts_with(build, KSTROBE_BUILD_BY_CODE) ? "" : build);
		fputs("\"breakpadId\":\"\",\"arch\":null}", shared->to);
	}
}

static void write_meta(struct kstrobe_firefox *shared)
{
	const struct kstrobe_view *view = shared->view;
	const struct kstrobe_profile *profile = view->profile;
	uint64_t interval = view->clock && view->clock->period ? view->clock->period : NSEC_PER_MSEC;
	char facts[KSTROBE_FACTS_SIZE];

	write_member(shared, "product", profile->title ? kstrobe_profile_text(profile, profile->title) : "kstrobe");
	write_member(shared, "oscpu", kstrobe_view_facts(view, facts));
	fprintf(shared->to, "\"interval\":%.6f,\"startTime\":%.3f,\"profilingStartTime\":0,\"profilingEndTime\":%.6f,",
		(double)interval / NSEC_PER_MSEC, (double)kstrobe_origin_wall(&profile->origin, profile->start) / NSEC_PER_MSEC,
		(double)(profile->end - profile->start + interval) / NSEC_PER_MSEC);
	fputs("\"preprocessedProfileVersion\":49,\"version\":24,\"processType\":0,\"symbolicated\":true,", shared->to);
	fputs("\"sourceCodeIsNotOnSearchfox\":true,\"usesOnlyOneStackType\":false,\"markerSchema\":[],", shared->to);
	fputs("\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"\\u00b5s\"},\"categories\":", shared->to);
	kstrobe_firefox_write_categories(shared->to);
}

static int write_profile(struct exporter *exporter)
{
	struct kstrobe_firefox *shared = &exporter->shared;
	int result = kstrobe_sorter_next(&exporter->sorter);

	fputs("{\"meta\":{", shared->to);
	write_meta(shared);
	fputs("},\"threads\":[", shared->to);
	while (result > 0 && !shared->error)
		result = write_track(exporter);
	fputs("],\"libs\":[", shared->to);
	write_libraries(shared);
	fputs("]}\n", shared->to);
	return shared->error ? shared->error : result;
}

int kstrobe_firefox_write(const struct kstrobe_view *view, FILE *to)
{
	const struct kstrobe_profile *profile = view->profile;
	uint64_t steps = MIN(MAX_ALL_STEPS / MAX(profile->tasks.copies.nr, 1) + 1, MAX_STEPS);
	struct exporter exporter = {
		.shared = {
			.view = view, .to = kstrobe_gzip_open(to),
			.max_sleep = MAX((profile->end - profile->start) / steps, NSEC_PER_MSEC),
		},
	};
	int error;

	if (!exporter.shared.to)
		return -ENOMEM;
	kstrobe_stack_reader_init(&exporter.shared.stacks, profile);
	kstrobe_sorter_init(&exporter.sorter, NULL, kstrobe_view_spill_limit(view));
	error = sort_samples(&exporter);
	if (!error)
		error = write_profile(&exporter);
	fclose(exporter.shared.to);
	kstrobe_sorter_deinit(&exporter.sorter);
	kstrobe_stack_reader_deinit(&exporter.shared.stacks);
	kstrobe_pairs_deinit(&exporter.shared.libraries);
	return error;
}
