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
/* A sample has at most this many numbers besides its values. */
#define SAMPLE_NUMBERS	12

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

static uint32_t add_frame(struct kstrobe_writer *writer, uint32_t number)
{
	const struct kstrobe_named_frame *frame =
		kstrobe_profile_get_frame(writer->profile, number);

	PUT(writer, KSTROBE_CHUNK_FRAMES, frame->kind, frame->language,
	    need_string(writer, frame->name), need_string(writer, frame->file),
	    need_string(writer, frame->build), frame->address, frame->offset,
	    need_string(writer, frame->source), frame->line);
	return assign(writer, &writer->frames, number, KSTROBE_CHUNK_FRAMES);
}

/*
 * Lists in writer->path the stack and those of its callers that have not been written, and writes
 * their frames. Returns the capture's number for the nearest caller that has been.
 */
static uint32_t list_new_stacks(struct kstrobe_writer *writer, uint32_t stack)
{
	const struct kstrobe_pair *table = writer->stack_table->at;
	uint32_t number = 0;

	writer->path.nr = 0;
	for (; !number && stack != KSTROBE_EMPTY_STACK; number = known(&writer->stacks, stack)) {
		if (!known(&writer->frames, table[stack].b))
			add_frame(writer, table[stack].b);
		if (kstrobe_array_push(&writer->path, stack)) {
			writer->error = -ENOMEM;
			break;
		}
		stack = table[stack].a;
	}
	return number;
}

/* Writes a stack, after those of its callers that have not been written yet. */
static noinline uint32_t add_stack(struct kstrobe_writer *writer, uint32_t stack)
{
	struct kstrobe_buffer *buffer = &writer->open[KSTROBE_CHUNK_STACKS];
	uint32_t callers = list_new_stacks(writer, stack), last = writer->stacks.last, *numbers;
	const uint32_t *path = writer->path.at, *frames = writer->frames.of.at;
	const struct kstrobe_pair *table = writer->stack_table->at;
	size_t depth = writer->path.nr;
	uint8_t *to;

	/* A stack has a higher number than its callers. */
	if (!depth || !can_number(writer, &writer->stacks, stack) ||
	    !has_room(writer, buffer, depth * 2 * KSTROBE_MAX_LEB_SIZE))
		return 0;
	numbers = writer->stacks.of.at;
	for (to = buffer->at + buffer->nr; depth--; callers = last) {
		to = kstrobe_put_leb(to, last - callers);
		to = kstrobe_put_leb(to, frames[table[path[depth]].b]);
		numbers[path[depth]] = ++last;
	}
	buffer->nr = to - buffer->at;
	writer->stacks.last = last;
	send_if_full(writer, KSTROBE_CHUNK_STACKS);
	return last;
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

	if (!stack)
		stack = add_stack(writer, sample->bucket.stack);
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
	free(writer->path.at);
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
