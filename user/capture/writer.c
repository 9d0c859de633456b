// SPDX-License-Identifier: GPL-2.0-only
/* Writes a capture as its samples come. */
#include "base/log.h"
#include "capture/writer.h"

/* Damage costs the rest of a file from its chunk on, and a reader holds one chunk at a time. */
#define FULL_CHUNK	(64U << 10)
#define MAX_STRING	(1U << 20)
/* This much of the limit is kept for the chunks' headers and the last losses. */
#define RESERVE		384
#define NUMBERS_AHEAD	256UL
/* The size of the chunk is looked at after this many samples of a run. */
#define MAX_FOLLOWERS	512UL
#define FRAME_NUMBERS	9
/* A sample has at most this many numbers besides its values. */
#define SAMPLE_NUMBERS	12
#define FOLLOWER_NUMBERS 5

/* This is kstrobe_put_leb(), but quicker for the small numbers of which a capture is made. It may write one byte more. */
static __always_inline uint8_t *put_number(uint8_t *to, uint64_t number)
{
	uint32_t bytes;

	if (number < 1U << 7) {
		*to = number;
		return to + 1;
	}
	/* Adding the higher bits to themselves moves them up by one. */
	bytes = number + (number & -(1U << 7));
	if (number < 1U << 14) {
		bytes |= 0x80;
		memcpy(to, &bytes, 2);
		return to + 2;
	}
	bytes += bytes & -(1U << 15);
	if (number < 1U << 21) {
		bytes |= 0x8080;
		memcpy(to, &bytes, 4);
		return to + 3;
	}
	if (number >= 1U << 28)
		return kstrobe_put_leb(to, number);
	bytes = (bytes + (bytes & -(1U << 23))) | 0x808080;
	memcpy(to, &bytes, 4);
	return to + 4;
}

static inline bool has_room(struct kstrobe_writer *writer, struct kstrobe_buffer *buffer,
			    size_t size)
{
	if (size > buffer->room - buffer->nr && !writer->error)
		writer->error = kstrobe_array_reserve(buffer, buffer->nr + size);
	return !writer->error;
}

static void put_bytes(struct kstrobe_writer *writer, struct kstrobe_buffer *buffer,
		      const void *bytes, size_t size)
{
	if (!writer->error)
		writer->error = kstrobe_array_append(buffer, bytes, size);
}

static inline void put_numbers(struct kstrobe_writer *writer, unsigned int type,
			       const uint64_t *numbers, size_t nr)
{
	struct kstrobe_buffer *buffer = &writer->open[type];
	uint8_t *to;

	if (!has_room(writer, buffer, nr * KSTROBE_MAX_LEB_SIZE))
		return;
	for (to = buffer->at + buffer->nr; nr--;)
		to = kstrobe_put_leb(to, *numbers++);
	buffer->nr = to - buffer->at;
}

#define PUT(writer, type, ...) do {					\
	const uint64_t fields[] = { __VA_ARGS__ };			\
									\
	put_numbers(writer, type, fields, ARRAY_SIZE(fields));		\
} while (0)

static void put_text(struct kstrobe_writer *writer, unsigned int type, const char *text)
{
	put_bytes(writer, &writer->open[type], text, strnlen(text, MAX_STRING));
	put_bytes(writer, &writer->open[type], "", 1);
}

static void seal(struct kstrobe_writer *writer, unsigned int type)
{
	struct kstrobe_buffer *payload = &writer->open[type];
	struct kstrobe_chunk chunk = { .type = type, .size = payload->nr };

	writer->crc = kstrobe_chunk_crc(writer->crc, &chunk, payload->at);
	chunk.crc = writer->crc;
	put_bytes(writer, &writer->sealed, (const uint8_t *)&chunk, sizeof(chunk));
	put_bytes(writer, &writer->sealed, payload->at, payload->nr);
	payload->nr = 0;
	writer->fitting[type] = 0;
}

static void seal_all(struct kstrobe_writer *writer)
{
	unsigned int type;

	for (type = 0; type < KSTROBE_NR_CHUNK_TYPES; type++) {
		if (writer->open[type].nr)
			seal(writer, type);
	}
	writer->last = (struct kstrobe_profile_sample) { .count = 1, .syscall = -1 };
}

static void send_sealed(struct kstrobe_writer *writer)
{
	if (!writer->error)
		writer->error = writer->output(writer->sealed.at, writer->sealed.nr,
					       writer->context);
	writer->sent += writer->sealed.nr;
	writer->sealed.nr = 0;
}

/* Once an item does not fit the limit, it is taken back, and so is every later one. */
static void keep_to_limit(struct kstrobe_writer *writer)
{
	uint64_t size = writer->sent + writer->sealed.nr + RESERVE;
	unsigned int type;

	for (type = 0; type < KSTROBE_NR_CHUNK_TYPES; type++)
		size += writer->open[type].nr;
	writer->is_full |= size > writer->limit;
	for (type = 0; type < KSTROBE_NR_CHUNK_TYPES; type++) {
		if (writer->is_full)
			writer->open[type].nr = writer->fitting[type];
		writer->fitting[type] = writer->open[type].nr;
	}
}

/* Call this only between items. */
static inline void send_if_full(struct kstrobe_writer *writer, unsigned int type)
{
	if (writer->limit)
		keep_to_limit(writer);
	if (writer->open[type].nr >= FULL_CHUNK) {
		seal_all(writer);
		send_sealed(writer);
	}
}

/* Definitions */

static inline uint32_t known(const struct kstrobe_numbering *numbering, uint32_t ours)
{
	return ours < numbering->of.nr ? numbering->of.at[ours] : 0;
}

static inline bool can_number(struct kstrobe_writer *writer, struct kstrobe_numbering *numbering,
			      uint32_t ours)
{
	if (ours >= numbering->of.nr && !writer->error)
		writer->error = kstrobe_array_extend(&numbering->of, ours + NUMBERS_AHEAD);
	return !writer->error;
}

static inline uint32_t assign(struct kstrobe_writer *writer, struct kstrobe_numbering *numbering,
			      uint32_t ours, unsigned int type)
{
	if (!can_number(writer, numbering, ours))
		return 0;
	numbering->of.at[ours] = ++numbering->last;
	send_if_full(writer, type);
	return numbering->last;
}

static uint32_t add_string(struct kstrobe_writer *writer, uint32_t string)
{
	put_text(writer, KSTROBE_CHUNK_STRINGS, kstrobe_profile_text(writer->profile, string));
	return assign(writer, &writer->strings, string, KSTROBE_CHUNK_STRINGS);
}

static inline uint32_t need_string(struct kstrobe_writer *writer, uint32_t string)
{
	uint32_t number = known(&writer->strings, string);

	if (number || string == KSTROBE_NO_STRING)
		return number;
	return add_string(writer, string);
}

/* Returns false if one of the frame's strings has yet to be written. */
static __always_inline bool has_strings(const struct kstrobe_writer *writer, const struct kstrobe_named_frame *frame)
{
	const uint32_t *numbers = writer->strings.of.at;

	return (numbers[frame->name] || !frame->name) && (numbers[frame->file] || !frame->file) &&
	       (numbers[frame->build] || !frame->build) && (!frame->source || numbers[frame->source]);
}

static noinline void add_strings(struct kstrobe_writer *writer, const struct kstrobe_named_frame *frame)
{
	need_string(writer, frame->name);
	need_string(writer, frame->file);
	need_string(writer, frame->build);
	need_string(writer, frame->source);
}

static __always_inline void add_frame(struct kstrobe_writer *writer, uint32_t number)
{
	const struct kstrobe_named_frame *frame = kstrobe_profile_get_frame(writer->profile, number);
	struct kstrobe_buffer *buffer = &writer->open[KSTROBE_CHUNK_FRAMES];
	const uint32_t *strings = writer->strings.of.at;
	uint8_t *to;

	if (unlikely(!has_strings(writer, frame)))
		add_strings(writer, frame);
	if (!has_room(writer, buffer, FRAME_NUMBERS * (size_t)KSTROBE_MAX_LEB_SIZE))
		return;
	to = put_number(buffer->at + buffer->nr, frame->kind);
	to = put_number(to, frame->language);
	to = put_number(to, strings[frame->name]);
	to = put_number(to, strings[frame->file]);
	to = put_number(to, strings[frame->build]);
	to = put_number(to, frame->address);
	to = put_number(to, frame->offset);
	to = put_number(to, strings[frame->source]);
	to = put_number(to, frame->line);
	buffer->nr = to - buffer->at;
	writer->frames.of.at[number] = ++writer->frames.last;
	send_if_full(writer, KSTROBE_CHUNK_FRAMES);
}

/* Gives the numberings an entry for every string, every frame and every stack. */
static inline bool can_number_stacks(struct kstrobe_writer *writer)
{
	return can_number(writer, &writer->strings, writer->profile->strings.copies.nr) &&
	       can_number(writer, &writer->frames, writer->profile->frames.copies.nr) &&
	       can_number(writer, &writer->stacks, writer->stack_table->nr);
}

/*
 * Writes a stack that is not empty, after those of its callers that have not been written yet. On the way up to
 * the outermost of these, the entry of each in the numbering holds the way back.
 */
static __always_inline void add_stack(struct kstrobe_writer *writer, uint32_t stack)
{
	struct kstrobe_buffer *buffer = &writer->open[KSTROBE_CHUNK_STACKS];
	const struct kstrobe_pair *table = writer->stack_table->at;
	const uint32_t *frames = writer->frames.of.at;
	uint32_t *numbers = writer->stacks.of.at, callee = KSTROBE_EMPTY_STACK, last;
	size_t size = 0;
	uint8_t *to;

	do {
		if (!frames[table[stack].b])
			add_frame(writer, table[stack].b);
		numbers[stack] = callee;
		callee = stack;
		stack = table[stack].a;
		size += 2UL * KSTROBE_MAX_LEB_SIZE;
	} while (!numbers[stack] && stack != KSTROBE_EMPTY_STACK);
	if (!has_room(writer, buffer, size))
		return;

	last = writer->stacks.last;
	to = put_number(buffer->at + buffer->nr, last - numbers[stack]);
	for (;;) {
		stack = callee;
		callee = numbers[stack];
		numbers[stack] = ++last;
		to = put_number(to, frames[table[stack].b]);
		if (callee == KSTROBE_EMPTY_STACK)
			break;
		*to++ = 0;
	}
	buffer->nr = to - buffer->at;
	writer->stacks.last = last;
	send_if_full(writer, KSTROBE_CHUNK_STACKS);
}

/* Writes the stacks of @nr items, as far as they are new. */
static noinline void add_stacks(struct kstrobe_writer *writer, const struct kstrobe_run_item *item, size_t nr)
{
	const struct kstrobe_run_item *end = item + nr;

	if (!can_number_stacks(writer))
		return;
	for (; item < end; item++) {
		if (!writer->stacks.of.at[item->stack] && item->stack != KSTROBE_EMPTY_STACK)
			add_stack(writer, item->stack);
	}
}

static noinline uint32_t add_task(struct kstrobe_writer *writer, uint32_t number)
{
	const struct kstrobe_task *task = kstrobe_profile_get_task(writer->profile, number);

	PUT(writer, KSTROBE_CHUNK_TASKS, task->pid, task->tid, need_string(writer, task->name),
	    need_string(writer, task->process), need_string(writer, task->cgroup));
	return assign(writer, &writer->tasks, number, KSTROBE_CHUNK_TASKS);
}

static void add_renames(struct kstrobe_writer *writer)
{
	const struct kstrobe_profile *profile = writer->profile;

	for (; writer->nr_renamed < profile->renamed.nr; writer->nr_renamed++) {
		uint32_t number = profile->renamed.at[writer->nr_renamed];
		const struct kstrobe_named_frame *frame =
			kstrobe_profile_get_frame(profile, number);

		if (!known(&writer->frames, number))
			continue;
		PUT(writer, KSTROBE_CHUNK_RENAMES, known(&writer->frames, number), frame->kind,
		    frame->language, need_string(writer, frame->name),
		    need_string(writer, frame->file));
		if (frame->source != KSTROBE_NO_STRING)
			PUT(writer, KSTROBE_CHUNK_LATE_LINES, known(&writer->frames, number),
			    need_string(writer, frame->source), frame->line);
		send_if_full(writer, KSTROBE_CHUNK_RENAMES);
	}
}

/* Samples */

/* Returns the numbers that the capture has for a sample's values. They may be put in @numbers. */
static inline const uint64_t *convert_values(struct kstrobe_writer *writer,
					     const struct kstrobe_profile_sample *sample,
					     const uint64_t *values, uint64_t *numbers)
{
	const struct kstrobe_event *event = &writer->profile->events.at[sample->bucket.event];
	size_t i;

	if (sample->nr_values > event->type.nr_fields)
		writer->error = kstrobe_fail(-EINVAL, "a sample has more values than its event");
	if (writer->error || event->has_only_unsigned_fields)
		return values;
	for (i = 0; i < sample->nr_values; i++) {
		if (event->type.fields[i].type == KSTROBE_VALUE_STRING)
			numbers[i] = need_string(writer, values[i]);
		else if (event->type.fields[i].type == KSTROBE_VALUE_SIGNED)
			numbers[i] = kstrobe_zigzag(values[i]);
		else
			numbers[i] = values[i];
	}
	return numbers;
}

static inline uint8_t *put_if_new(uint8_t *to, uint8_t *flags, unsigned int flag, uint64_t value,
				  uint64_t before)
{
	if (value == before)
		return to;
	*flags |= flag;
	return kstrobe_put_leb(to, value);
}

/* Returns the flags that do not fit the first byte of their LEB128. Few samples have any. */
static inline unsigned int high_flags(const struct kstrobe_profile_sample *sample,
				      const struct kstrobe_profile_sample *last)
{
	return (sample->idle ? KSTROBE_IS_IDLE : 0) |
	       (sample->count != last->count ? KSTROBE_NEW_COUNT : 0) |
	       (sample->unreadable ? KSTROBE_HAS_UNREADABLE : 0);
}

/* @stack and @task are the capture's numbers. */
static noinline void add_any_sample(struct kstrobe_writer *writer,
				    const struct kstrobe_profile_sample *sample,
				    const uint64_t *values, uint32_t stack, uint32_t task)
{
	struct kstrobe_buffer *buffer = &writer->open[KSTROBE_CHUNK_SAMPLES];
	const struct kstrobe_profile_sample *last = &writer->last;
	uint64_t numbers[KSTROBE_MAX_SAMPLE_VALUES];
	unsigned int left, high;
	uint8_t *to, *flags;

	if (sample->nr_values)
		values = convert_values(writer, sample, values, numbers);
	if (!has_room(writer, buffer,
		      (SAMPLE_NUMBERS + KSTROBE_MAX_SAMPLE_VALUES) * (size_t)KSTROBE_MAX_LEB_SIZE))
		return;

	high = high_flags(sample, last);
	flags = buffer->at + buffer->nr;
	to = kstrobe_put_leb(flags, high);
	to = kstrobe_put_leb(to, kstrobe_zigzag(sample->time - last->time));
	to = kstrobe_put_leb(to, stack);
	to = put_if_new(to, flags, KSTROBE_NEW_TASK, task, last->task);
	to = put_if_new(to, flags, KSTROBE_NEW_CPU, sample->cpu, last->cpu);
	to = put_if_new(to, flags, KSTROBE_NEW_EVENT, sample->bucket.event, last->bucket.event);
	to = put_if_new(to, flags, KSTROBE_NEW_END, sample->bucket.end, last->bucket.end);
	to = put_if_new(to, flags, KSTROBE_NEW_AMOUNT, sample->amount, last->amount);
	to = put_if_new(to, flags, KSTROBE_NEW_SYSCALL, sample->syscall + 1, last->syscall + 1);
	to = put_if_new(to, flags, KSTROBE_HAS_VALUES, sample->nr_values, 0);
	for (left = sample->nr_values; left; left--)
		to = kstrobe_put_leb(to, *values++);
	if (high & KSTROBE_NEW_COUNT)
		to = kstrobe_put_leb(to, sample->count);
	if (high & KSTROBE_HAS_UNREADABLE)
		to = kstrobe_put_leb(to, sample->unreadable);
	buffer->nr = to - buffer->at;

	writer->last = *sample;
	writer->last.task = task;
	send_if_full(writer, KSTROBE_CHUNK_SAMPLES);
}

/* Whether a sample differs from the one before in no more than its time, stack, task and CPU. */
static inline bool is_plain(const struct kstrobe_profile_sample *sample,
			    const struct kstrobe_profile_sample *last)
{
	return sample->amount == last->amount && sample->bucket.event == last->bucket.event &&
	       sample->bucket.end == last->bucket.end && sample->count == last->count &&
	       sample->syscall == last->syscall && !sample->unreadable && !sample->nr_values &&
	       !sample->idle;
}

/*
 * Most samples are plain, and take a short cut. Any definition may seal the open chunks, and so
 * reset writer->last.
 */
void kstrobe_writer_add(struct kstrobe_writer *writer, const struct kstrobe_profile_sample *sample,
			const uint64_t *values)
{
	struct kstrobe_buffer *buffer = &writer->open[KSTROBE_CHUNK_SAMPLES];
	uint32_t stack = known(&writer->stacks, sample->bucket.stack);
	uint32_t task = known(&writer->tasks, sample->task);
	struct kstrobe_profile_sample *last = &writer->last;
	uint8_t *to, *flags;

	if (!stack) {
		add_stacks(writer, &(struct kstrobe_run_item) { .stack = sample->bucket.stack }, 1);
		stack = known(&writer->stacks, sample->bucket.stack);
	}
	if (!task)
		task = add_task(writer, sample->task);
	if (!is_plain(sample, last) || writer->error ||
	    buffer->room - buffer->nr < SAMPLE_NUMBERS * (size_t)KSTROBE_MAX_LEB_SIZE) {
		add_any_sample(writer, sample, values, stack, task);
		return;
	}
	flags = buffer->at + buffer->nr;
	*flags = 0;
	to = kstrobe_put_leb(flags + 1, kstrobe_zigzag(sample->time - last->time));
	to = kstrobe_put_leb(to, stack);
	to = put_if_new(to, flags, KSTROBE_NEW_TASK, task, last->task);
	to = put_if_new(to, flags, KSTROBE_NEW_CPU, sample->cpu, last->cpu);
	buffer->nr = to - buffer->at;

	last->time = sample->time;
	last->task = task;
	last->cpu = sample->cpu;
	send_if_full(writer, KSTROBE_CHUNK_SAMPLES);
}

/* Puts a mask of the @nr values that differ from the @nr before them, and then those values. */
static __always_inline uint8_t *put_new_values(uint8_t *to, const uint64_t *values, size_t nr)
{
	const uint64_t *before = values - nr;
	uint32_t changed = 0;

#pragma GCC unroll 8
	while (nr--)
		changed = 2 * changed + (values[nr] != before[nr]);
	to = kstrobe_put_leb(to, changed);
	for (; changed; changed &= changed - 1)
		to = kstrobe_put_leb(to, values[__builtin_ctz(changed)]);
	return to;
}

/*
 * Writes the samples from @first on, until one needs a definition. The sample before is the last in the open chunk,
 * and there is room for all up to @end. Returns where it has stopped.
 */
static __always_inline size_t put_followers(struct kstrobe_writer *writer, const struct kstrobe_sample_run *run, size_t first,
					    size_t end, size_t nr_values)
{
	const struct kstrobe_run_item *item = run->items + first, *last = run->items + end;
	struct kstrobe_buffer *buffer = &writer->open[KSTROBE_CHUNK_SAMPLES];
	const uint64_t *values = kstrobe_run_values(run, first);
	const uint32_t *stacks = writer->stacks.of.at;
	uint8_t *to = buffer->at + buffer->nr;

	for (; item < last; item++) {
		uint32_t stack = stacks[item->stack];
		uint8_t *flags = to;

		if (unlikely(!stack))
			break;
		to = kstrobe_put_leb(to, nr_values ? KSTROBE_NEW_VALUES : 0);
		to = put_number(to, kstrobe_zigzag(item->time - item[-1].time));
		to = put_number(to, stack);
		to = put_if_new(to, flags, KSTROBE_NEW_AMOUNT, item->amount, item[-1].amount);
		if (nr_values) {
			to = put_new_values(to, values, nr_values);
			values += nr_values;
		}
	}
	buffer->nr = to - buffer->at;
	writer->last.time = item[-1].time;
	writer->last.amount = item[-1].amount;
	return item - run->items;
}

/* The sample before @first has just been added. Adds some more by a short cut, and returns where it has stopped. */
static noinline size_t add_followers(struct kstrobe_writer *writer, const struct kstrobe_sample_run *run, size_t first)
{
	const struct kstrobe_profile_sample *shared = &run->shared;
	struct kstrobe_buffer *buffer = &writer->open[KSTROBE_CHUNK_SAMPLES];
	size_t end = MIN(run->nr, first + MAX_FOLLOWERS);

	if (!buffer->nr || shared->idle || shared->unreadable ||
	    (shared->nr_values && !writer->profile->events.at[shared->bucket.event].has_only_unsigned_fields) ||
	    !can_number_stacks(writer) ||
	    !has_room(writer, buffer, (end - first) * (FOLLOWER_NUMBERS + shared->nr_values) * KSTROBE_MAX_LEB_SIZE))
		return first;
	if (shared->nr_values)
		end = put_followers(writer, run, first, end, shared->nr_values);
	else
		end = put_followers(writer, run, first, end, 0);
	send_if_full(writer, KSTROBE_CHUNK_SAMPLES);
	return end;
}

/* A capture that has a limit takes its samples one by one, so that it has as many as fit. */
void kstrobe_writer_add_run(struct kstrobe_writer *writer, const struct kstrobe_sample_run *run)
{
	bool has_stacks = writer->limit;
	size_t i = 0;

	while (i < run->nr) {
		struct kstrobe_profile_sample sample = kstrobe_run_sample(run, i);

		if (!has_stacks && !known(&writer->stacks, sample.bucket.stack)) {
			add_stacks(writer, run->items + i, run->nr - i);
			has_stacks = true;
		}
		kstrobe_writer_add(writer, &sample, kstrobe_run_values(run, i));
		if (++i < run->nr && !writer->limit)
			i = add_followers(writer, run, i);
	}
}

/* The capture as a whole */

static void add_event(struct kstrobe_writer *writer, const struct kstrobe_event *event)
{
	const struct kstrobe_event_type *type = &event->type;
	const char *const texts[] = {
		kstrobe_profile_text(writer->profile, event->name), type->unit, type->noun,
		type->state, type->histogram,
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(texts); i++)
		put_text(writer, KSTROBE_CHUNK_EVENTS, texts[i]);
	PUT(writer, KSTROBE_CHUNK_EVENTS, type->flags,
	    kstrobe_event_is(event, KSTROBE_EVENT_PERIODIC) ? 0 : event->period, type->nr_fields);
	for (i = 0; i < type->nr_fields; i++) {
		put_text(writer, KSTROBE_CHUNK_EVENTS, type->fields[i].name);
		PUT(writer, KSTROBE_CHUNK_EVENTS, type->fields[i].type);
	}
	send_if_full(writer, KSTROBE_CHUNK_EVENTS);
}

void kstrobe_writer_init(struct kstrobe_writer *writer, const struct kstrobe_profile *profile,
			 const struct kstrobe_origin *origin, kstrobe_output_fn output,
			 void *context)
{
	struct kstrobe_capture_header header = { .version = KSTROBE_CAPTURE_VERSION };
	const char *const facts[] = {
		kstrobe_profile_text(profile, profile->title), origin->host, origin->kernel,
		origin->machine, origin->boot_id, KSTROBE_VERSION,
	};
	size_t i;

	memcpy(header.magic, KSTROBE_CAPTURE_MAGIC, sizeof(header.magic));
	header.crc = kstrobe_capture_header_crc(&header);
	*writer = (struct kstrobe_writer) {
		.stack_table = &profile->stacks,
		.profile = profile,
		.output = output,
		.context = context,
		.crc = header.crc,
		.nr_renamed = profile->renamed.nr,
	};
	put_bytes(writer, &writer->sealed, (const uint8_t *)&header, sizeof(header));

	PUT(writer, KSTROBE_CHUNK_START, origin->wall, origin->monotonic, origin->boot);
	for (i = 0; i < ARRAY_SIZE(facts); i++)
		put_text(writer, KSTROBE_CHUNK_START, facts[i]);
	for (i = 0; i < profile->events.nr; i++)
		add_event(writer, &profile->events.at[i]);
	seal_all(writer);
	send_sealed(writer);
}

static void reset_numbering(struct kstrobe_numbering *numbering)
{
	free(numbering->of.at);
	*numbering = (struct kstrobe_numbering) { 0 };
}

static void forget_numbers(struct kstrobe_writer *writer)
{
	reset_numbering(&writer->strings);
	reset_numbering(&writer->frames);
	reset_numbering(&writer->stacks);
	reset_numbering(&writer->tasks);
}

void kstrobe_writer_deinit(struct kstrobe_writer *writer)
{
	size_t i;

	forget_numbers(writer);
	for (i = 0; i < ARRAY_SIZE(writer->open); i++)
		free(writer->open[i].at);
	free(writer->sealed.at);
}

static void seal_with_losses(struct kstrobe_writer *writer, uint64_t time,
			     const struct kstrobe_losses *losses)
{
	add_renames(writer);
	PUT(writer, KSTROBE_CHUNK_LOSSES, time, losses->ring, losses->nested, losses->budget,
	    losses->unpaired, losses->idle);
	seal_all(writer);
}

void kstrobe_writer_flush(struct kstrobe_writer *writer, uint64_t time,
			  const struct kstrobe_losses *losses)
{
	if (writer->limit)
		keep_to_limit(writer);
	if (writer->is_full)
		return;
	seal_with_losses(writer, time, losses);
	send_sealed(writer);
}

/* Writes a chunk with no payload, after all that is open. A full capture needs no such mark. */
static void put_mark(struct kstrobe_writer *writer, unsigned int type)
{
	if (writer->limit)
		keep_to_limit(writer);
	if (writer->is_full)
		return;
	seal_all(writer);
	seal(writer, type);
	send_sealed(writer);
}

void kstrobe_writer_forget_stacks(struct kstrobe_writer *writer)
{
	put_mark(writer, KSTROBE_CHUNK_FORGET_STACKS);
	reset_numbering(&writer->stacks);
}

void kstrobe_writer_forget_all(struct kstrobe_writer *writer)
{
	add_renames(writer);
	put_mark(writer, KSTROBE_CHUNK_FORGET);
	forget_numbers(writer);
	writer->nr_renamed = 0;
}

int kstrobe_writer_finish(struct kstrobe_writer *writer, uint64_t time,
			  const struct kstrobe_losses *losses)
{
	seal_with_losses(writer, time, losses);
	seal(writer, KSTROBE_CHUNK_END);
	send_sealed(writer);
	return writer->error;
}
