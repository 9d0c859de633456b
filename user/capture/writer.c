// SPDX-License-Identifier: GPL-2.0-only
/* Writes a capture as it goes. */
#include "base/log.h"
#include "capture/writer.h"

/* Damage costs the rest of a file from its chunk on, and a reader holds one chunk at a time. */
#define FULL_CHUNK	(64U << 10)
#define MAX_NUMBER	10
#define MAX_STRING	(1U << 20)
/* For the chunks' headers, and the last losses */
#define RESERVE		384
#define NUMBERS_AHEAD	256UL
#define MAX_FIELDS	(9 + KSTROBE_MAX_SAMPLE_VALUES)

static inline bool has_room(struct kstrobe_writer *writer, struct kstrobe_buffer *buffer,
			    size_t size)
{
	if (size > buffer->room - buffer->nr)
		writer->error = writer->error ?: kstrobe_array_reserve(buffer, buffer->nr + size);
	return !writer->error;
}

static void put_bytes(struct kstrobe_writer *writer, struct kstrobe_buffer *buffer,
		      const void *bytes, size_t size)
{
	writer->error = writer->error ?: kstrobe_array_append(buffer, bytes, size);
}

static inline uint8_t *encode(uint8_t *to, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*to++ = number | 0x80;
	*to++ = number;
	return to;
}

static inline void put_numbers(struct kstrobe_writer *writer, unsigned int type,
			       const uint64_t *numbers, size_t nr)
{
	struct kstrobe_buffer *buffer = &writer->open[type];
	uint8_t *to;

	if (!has_room(writer, buffer, nr * MAX_NUMBER))
		return;
	for (to = buffer->at + buffer->nr; nr--;)
		to = encode(to, *numbers++);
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
	struct kstrobe_chunk chunk = { type, payload->nr };

	writer->crc = kstrobe_chunk_crc(writer->crc, &chunk, payload->at);
	chunk.crc = writer->crc;
	put_bytes(writer, &writer->sealed, (const uint8_t *)&chunk, sizeof(chunk));
	put_bytes(writer, &writer->sealed, payload->at, payload->nr);
	payload->nr = 0;
	writer->sound[type] = 0;
}

static void seal_all(struct kstrobe_writer *writer)
{
	unsigned int type;

	for (type = 0; type < KSTROBE_NR_CHUNK_TYPES; type++) {
		if (writer->open[type].nr)
			seal(writer, type);
	}
	writer->last = (struct kstrobe_profile_sample) { .syscall = -1 };
}

static void send_sealed(struct kstrobe_writer *writer)
{
	if (!writer->error)
		writer->error = writer->output(writer->sealed.at, writer->sealed.nr,
					       writer->context);
	writer->sent += writer->sealed.nr;
	writer->sealed.nr = 0;
}

/* Once something does not fit, that and all that follows it is taken back. */
static void keep_to_limit(struct kstrobe_writer *writer)
{
	uint64_t size = writer->sent + writer->sealed.nr + RESERVE;
	unsigned int type;

	for (type = 0; type < KSTROBE_NR_CHUNK_TYPES; type++)
		size += writer->open[type].nr;
	writer->is_full |= size > writer->limit;
	for (type = 0; type < KSTROBE_NR_CHUNK_TYPES; type++) {
		if (writer->is_full)
			writer->open[type].nr = writer->sound[type];
		writer->sound[type] = writer->open[type].nr;
	}
}

/* Call it between items. */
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

static inline uint32_t assign(struct kstrobe_writer *writer, struct kstrobe_numbering *numbering,
			      uint32_t ours, unsigned int type)
{
	if (ours >= numbering->of.nr && !writer->error)
		writer->error = kstrobe_array_extend(&numbering->of, ours + NUMBERS_AHEAD);
	if (writer->error)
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
	if (string == KSTROBE_NO_STRING)
		return 0;
	return known(&writer->strings, string) ?: add_string(writer, string);
}

static uint32_t add_frame(struct kstrobe_writer *writer, uint32_t number)
{
	const struct kstrobe_named_frame *frame =
		kstrobe_profile_get_frame(writer->profile, number);

	PUT(writer, KSTROBE_CHUNK_FRAMES, frame->kind, need_string(writer, frame->name),
	    need_string(writer, frame->file), need_string(writer, frame->build), frame->address,
	    frame->offset, need_string(writer, frame->source), frame->line);
	return assign(writer, &writer->frames, number, KSTROBE_CHUNK_FRAMES);
}

/* Returns its number, or zero after an error. */
static inline uint32_t add_call(struct kstrobe_writer *writer, uint32_t stack, uint32_t callers)
{
	uint32_t leaf = kstrobe_profile_leaf(writer->profile, stack);
	uint32_t frame = known(&writer->frames, leaf) ?: add_frame(writer, leaf);
	struct kstrobe_buffer *buffer = &writer->open[KSTROBE_CHUNK_STACKS];

	if (!has_room(writer, buffer, 2UL * MAX_NUMBER))
		return 0;
	buffer->nr = encode(encode(buffer->at + buffer->nr, writer->stacks.last - callers), frame) -
		     buffer->at;
	return assign(writer, &writer->stacks, stack, KSTROBE_CHUNK_STACKS);
}

static noinline uint32_t add_stack(struct kstrobe_writer *writer, uint32_t stack)
{
	uint32_t number, callers = kstrobe_profile_callers(writer->profile, stack);
	size_t depth = 0;

	if (stack == KSTROBE_EMPTY_STACK)
		return 0;
	while (!(number = known(&writer->stacks, callers)) && callers != KSTROBE_EMPTY_STACK) {
		if (kstrobe_array_reserve(&writer->path, depth + 1)) {
			writer->error = writer->error ?: -ENOMEM;
			return 0;
		}
		writer->path.at[depth++] = stack;
		stack = callers;
		callers = kstrobe_profile_callers(writer->profile, stack);
	}
	for (;; stack = writer->path.at[--depth]) {
		number = add_call(writer, stack, number);
		if (!depth)
			return number;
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
		    need_string(writer, frame->name), need_string(writer, frame->file));
		send_if_full(writer, KSTROBE_CHUNK_RENAMES);
	}
}

/* Samples */

static inline uint8_t *encode_if(uint8_t *to, uint8_t *changes, unsigned int bit, uint64_t value,
				 uint64_t before)
{
	if (value == before)
		return to;
	*changes |= bit;
	return encode(to, value);
}

void kstrobe_writer_add(struct kstrobe_writer *writer, const struct kstrobe_profile_sample *sample,
			const uint64_t *values)
{
	uint32_t stack = known(&writer->stacks, sample->bucket.stack) ?:
			 add_stack(writer, sample->bucket.stack);
	uint32_t task = known(&writer->tasks, sample->task) ?: add_task(writer, sample->task);
	struct kstrobe_buffer *buffer = &writer->open[KSTROBE_CHUNK_SAMPLES];
	const struct kstrobe_profile_sample *last = &writer->last;
	uint64_t step = sample->time - last->time;
	uint8_t *to, *changes;
	size_t i;

	if (!has_room(writer, buffer, 1 + MAX_FIELDS * MAX_NUMBER))
		return;
	changes = buffer->at + buffer->nr;
	*changes = sample->idle ? KSTROBE_IS_IDLE : 0;
	to = encode(changes + 1, step << 1 ^ -(step >> 63));
	to = encode(to, stack);
	to = encode_if(to, changes, KSTROBE_NEW_TASK, task, last->task);
	to = encode_if(to, changes, KSTROBE_NEW_CPU, sample->cpu, last->cpu);
	to = encode_if(to, changes, KSTROBE_NEW_EVENT, sample->bucket.event, last->bucket.event);
	to = encode_if(to, changes, KSTROBE_NEW_END, sample->bucket.end, last->bucket.end);
	to = encode_if(to, changes, KSTROBE_NEW_AMOUNT, sample->amount, last->amount);
	to = encode_if(to, changes, KSTROBE_NEW_SYSCALL, sample->syscall + 1, last->syscall + 1);
	to = encode_if(to, changes, KSTROBE_HAS_VALUES, sample->nr_values, 0);
	for (i = 0; i < sample->nr_values; i++)
		to = encode(to, values[i]);
	buffer->nr = to - buffer->at;

	writer->last = *sample;
	writer->last.task = task;
	send_if_full(writer, KSTROBE_CHUNK_SAMPLES);
}

/* The whole */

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
		profile, output, context, .crc = header.crc, .nr_renamed = profile->renamed.nr,
	};
	put_bytes(writer, &writer->sealed, (const uint8_t *)&header, sizeof(header));

	PUT(writer, KSTROBE_CHUNK_START, origin->wall, origin->monotonic, origin->boot);
	for (i = 0; i < ARRAY_SIZE(facts); i++)
		put_text(writer, KSTROBE_CHUNK_START, facts[i]);
	for (i = 0; i < profile->events.nr; i++) {
		PUT(writer, KSTROBE_CHUNK_EVENTS, profile->events.at[i].measure);
		put_text(writer, KSTROBE_CHUNK_EVENTS,
			 kstrobe_profile_text(profile, profile->events.at[i].name));
		send_if_full(writer, KSTROBE_CHUNK_EVENTS);
	}
	seal_all(writer);
	send_sealed(writer);
}

static void forget_numbers(struct kstrobe_writer *writer)
{
	struct kstrobe_numbering *all[] = {
		&writer->strings, &writer->frames, &writer->stacks, &writer->tasks,
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(all); i++) {
		free(all[i]->of.at);
		*all[i] = (struct kstrobe_numbering) { 0 };
	}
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

void kstrobe_writer_switch(struct kstrobe_writer *writer, const struct kstrobe_profile *profile)
{
	add_renames(writer);
	seal_all(writer);
	seal(writer, KSTROBE_CHUNK_FORGET);
	forget_numbers(writer);
	writer->profile = profile;
	writer->nr_renamed = profile->renamed.nr;
}

int kstrobe_writer_finish(struct kstrobe_writer *writer, uint64_t time,
			  const struct kstrobe_losses *losses)
{
	seal_with_losses(writer, time, losses);
	seal(writer, KSTROBE_CHUNK_END);
	send_sealed(writer);
	return writer->error;
}
