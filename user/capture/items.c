// SPDX-License-Identifier: GPL-2.0-only
/* Decodes the items of a capture's chunks. A good checksum does not make them trusted. */
#include "base/log.h"
#include "capture/format.h"
#include "capture/items.h"

/* No sum of two times or durations can wrap. */
#define MAX_TIME	(1ULL << 62)
#define MAX_CPU		65535

void kstrobe_decoder_deinit(struct kstrobe_decoder *decoder)
{
	free(decoder->events.at);
	free(decoder->strings.at);
	free(decoder->stacks.at);
	free(decoder->tasks.at);
	free(decoder->frames.at);
	free(decoder->parts.at);
}

static inline uint64_t read_up_to(struct kstrobe_bytes *bytes, uint64_t most)
{
	uint64_t number = kstrobe_read_uleb(bytes);

	bytes->bad |= number > most;
	return number > most ? 0 : number;
}

/* Item 0 is the empty string, or the empty stack. */
static inline uint32_t read_item(struct kstrobe_bytes *bytes, const struct kstrobe_numbers *list)
{
	uint64_t number = read_up_to(bytes, list->nr);

	return number ? list->at[number - 1] : 0;
}

/* From 1 on. Returns its index. */
static size_t read_index(struct kstrobe_bytes *bytes, const struct kstrobe_numbers *list)
{
	uint64_t number = read_up_to(bytes, list->nr);

	bytes->bad |= !number;
	return number - !!number;
}

static int define(struct kstrobe_numbers *list, int number)
{
	return number < 0 ? number : kstrobe_array_push(list, number);
}

static void read_fact(struct kstrobe_bytes *bytes, char fact[KSTROBE_FACT_SIZE])
{
	snprintf(fact, KSTROBE_FACT_SIZE, "%s", kstrobe_read_string(bytes));
}

const char *kstrobe_decode_start(struct kstrobe_bytes *bytes, struct kstrobe_origin *origin)
{
	const char *title;

	*origin = (struct kstrobe_origin) { .wall = read_up_to(bytes, INT64_MAX) ?: 1 };
	origin->monotonic = read_up_to(bytes, MAX_TIME);
	origin->boot = kstrobe_read_uleb(bytes);
	title = kstrobe_read_string(bytes);
	read_fact(bytes, origin->host);
	read_fact(bytes, origin->kernel);
	read_fact(bytes, origin->machine);
	read_fact(bytes, origin->boot_id);
	return title;
}

static int take_start(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	struct kstrobe_origin origin;
	const char *title = kstrobe_decode_start(bytes, &origin);

	decoder->max_values = kstrobe_origin_nr_arguments(&origin);
	bytes->at = bytes->end;
	return bytes->bad ? 0 : kstrobe_intake_start(decoder->intake, &origin, title);
}

static int take_event(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	enum kstrobe_measure measure = read_up_to(bytes, KSTROBE_MEASURE_WAITS);
	const char *name = kstrobe_read_string(bytes);

	return bytes->bad ? 0 :
	       define(&decoder->events, kstrobe_intake_event(decoder->intake, name, measure));
}

static int take_string(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	return define(&decoder->strings,
		      kstrobe_profile_string(decoder->intake->profile, kstrobe_read_string(bytes)));
}

static int take_frame(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	uint32_t parts[KSTROBE_MAX_SCOPES];
	struct kstrobe_named_frame frame;
	int nr;

	frame.kind = read_up_to(bytes, KSTROBE_CODE_JIT);
	frame.name = read_item(bytes, &decoder->strings);
	frame.file = read_item(bytes, &decoder->strings);
	frame.build = read_item(bytes, &decoder->strings);
	frame.address = kstrobe_read_uleb(bytes);
	frame.offset = kstrobe_read_uleb(bytes);
	frame.source = read_item(bytes, &decoder->strings);
	frame.line = read_up_to(bytes, UINT32_MAX);
	nr = bytes->bad ? 0 : kstrobe_copies_name(&decoder->intake->copies, &frame, parts);
	if (nr < 0 || kstrobe_array_append(&decoder->parts, parts, nr))
		return -ENOMEM;
	return kstrobe_array_push(&decoder->frames, decoder->parts.nr);
}

static size_t first_part(const struct kstrobe_decoder *decoder, size_t frame)
{
	return frame ? decoder->frames.at[frame - 1] : 0;
}

static int take_rename(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	size_t frame = read_index(bytes, &decoder->frames);
	enum kstrobe_code_kind kind = read_up_to(bytes, KSTROBE_CODE_JIT);
	uint32_t name = read_item(bytes, &decoder->strings);
	uint32_t file = read_item(bytes, &decoder->strings);

	if (bytes->bad || first_part(decoder, frame) == decoder->frames.at[frame])
		return 0;
	return kstrobe_profile_rename(decoder->intake->profile,
				      decoder->parts.at[first_part(decoder, frame)], kind, name,
				      file);
}

static int take_stack(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	size_t callers = decoder->stacks.nr - read_up_to(bytes, decoder->stacks.nr);
	int stack = callers ? (int)decoder->stacks.at[callers - 1] : KSTROBE_EMPTY_STACK;
	size_t part, frame = read_index(bytes, &decoder->frames);

	if (bytes->bad)
		return 0;
	for (part = first_part(decoder, frame); part < decoder->frames.at[frame] && stack >= 0;
	     part++)
		stack = kstrobe_profile_push(decoder->intake->profile, stack,
					     decoder->parts.at[part]);
	return define(&decoder->stacks, stack);
}

static int take_task(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	struct kstrobe_task task;

	task.pid = read_up_to(bytes, UINT32_MAX);
	task.tid = read_up_to(bytes, UINT32_MAX);
	task.name = read_item(bytes, &decoder->strings);
	task.process = read_item(bytes, &decoder->strings);
	task.cgroup = read_item(bytes, &decoder->strings);
	return define(&decoder->tasks, kstrobe_profile_task(decoder->intake->profile, &task));
}

/* @sample has the fields of the sample before, and its task and event are the capture's. */
static void read_sample(const struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes,
			struct kstrobe_profile_sample *sample, uint64_t *values)
{
	uint8_t i, changes = kstrobe_read_u8(bytes);
	uint64_t step = kstrobe_read_uleb(bytes);

	sample->time += step >> 1 ^ -(step & 1);
	sample->bucket.stack = read_item(bytes, &decoder->stacks);
	if (changes & KSTROBE_NEW_TASK)
		sample->task = read_up_to(bytes, decoder->tasks.nr);
	if (changes & KSTROBE_NEW_CPU)
		sample->cpu = read_up_to(bytes, MAX_CPU);
	if (changes & KSTROBE_NEW_EVENT)
		sample->bucket.event = read_up_to(bytes, UINT32_MAX);
	if (changes & KSTROBE_NEW_END)
		sample->bucket.end = read_up_to(bytes, KSTROBE_END_KERNEL_CUT);
	if (changes & KSTROBE_NEW_AMOUNT)
		sample->amount = kstrobe_read_uleb(bytes);
	if (changes & KSTROBE_NEW_SYSCALL)
		sample->syscall = (int16_t)(read_up_to(bytes, INT16_MAX + 1) - 1);
	sample->nr_values = changes & KSTROBE_HAS_VALUES ?
			    read_up_to(bytes, KSTROBE_MAX_SAMPLE_VALUES) : 0;
	for (i = 0; i < sample->nr_values; i++)
		values[i] = kstrobe_read_uleb(bytes);
	sample->idle = changes & KSTROBE_IS_IDLE;
	bytes->bad |= !sample->task || sample->bucket.event >= decoder->events.nr ||
		      sample->time > MAX_TIME;
}

static int take_samples(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	const struct kstrobe_profile *profile = decoder->intake->profile;
	struct kstrobe_profile_sample recorded = { .syscall = -1 }, ours;
	uint64_t values[KSTROBE_MAX_SAMPLE_VALUES];
	int error = 0;

	while (kstrobe_bytes_left(bytes) && !error) {
		read_sample(decoder, bytes, &recorded, values);
		if (bytes->bad)
			break;
		ours = recorded;
		ours.nr_values = MIN(ours.nr_values, decoder->max_values);
		ours.task = decoder->tasks.at[recorded.task - 1];
		ours.bucket.event = decoder->events.at[recorded.bucket.event];
		if (ours.bucket.event != KSTROBE_UNWANTED && ours.amount > MAX_TIME &&
		    kstrobe_event_is_off_cpu(&profile->events.at[ours.bucket.event]))
			return -EBADMSG;
		error = kstrobe_intake_sample(decoder->intake, ours, values);
	}
	return error;
}

static int take_losses(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	uint64_t time = read_up_to(bytes, MAX_TIME);
	struct kstrobe_losses losses;

	losses.ring = kstrobe_read_uleb(bytes);
	losses.nested = kstrobe_read_uleb(bytes);
	losses.budget = kstrobe_read_uleb(bytes);
	losses.unpaired = kstrobe_read_uleb(bytes);
	losses.idle = kstrobe_read_uleb(bytes);
	bytes->at = bytes->end;
	if (!bytes->bad)
		kstrobe_intake_losses(decoder->intake, time, &losses);
	return 0;
}

static void forget(struct kstrobe_decoder *decoder)
{
	decoder->strings.nr = 0;
	decoder->frames.nr = 0;
	decoder->parts.nr = 0;
	decoder->stacks.nr = 0;
	decoder->tasks.nr = 0;
}

int kstrobe_decoder_take(struct kstrobe_decoder *decoder, uint32_t type, struct kstrobe_bytes bytes)
{
	static int (*const takers[])(struct kstrobe_decoder *, struct kstrobe_bytes *) = {
		[KSTROBE_CHUNK_START] = take_start,
		[KSTROBE_CHUNK_EVENTS] = take_event,
		[KSTROBE_CHUNK_STRINGS] = take_string,
		[KSTROBE_CHUNK_FRAMES] = take_frame,
		[KSTROBE_CHUNK_RENAMES] = take_rename,
		[KSTROBE_CHUNK_STACKS] = take_stack,
		[KSTROBE_CHUNK_TASKS] = take_task,
		[KSTROBE_CHUNK_SAMPLES] = take_samples,
		[KSTROBE_CHUNK_LOSSES] = take_losses,
	};
	int error = 0;

	if (type == KSTROBE_CHUNK_START && !kstrobe_bytes_left(&bytes))
		return -EBADMSG;
	if (type == KSTROBE_CHUNK_START)
		decoder->events.nr = 0;
	if (type == KSTROBE_CHUNK_START || type == KSTROBE_CHUNK_FORGET)
		forget(decoder);
	if (type >= ARRAY_SIZE(takers) || !takers[type])
		return 0;
	while (kstrobe_bytes_left(&bytes) && !bytes.bad && !error)
		error = takers[type](decoder, &bytes);
	return error ?: bytes.bad ? -EBADMSG : 0;
}
