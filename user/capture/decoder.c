// SPDX-License-Identifier: GPL-2.0-only
/* Decodes the items in a capture's chunks. A good checksum does not make them trusted. */
#include "base/log.h"
#include "capture/decoder.h"
#include "capture/format.h"
#include "capture/format1.h"

/* With this bound, no sum of two times or durations can wrap. */
#define MAX_TIME	(1ULL << 62)
#define MAX_CPU		65535
#define MAX_MAPPINGS	KSTROBE_EPOCH_STACKS

void kstrobe_decoder_init(struct kstrobe_decoder *decoder, struct kstrobe_importer *importer)
{
	*decoder = (struct kstrobe_decoder) { .importer = importer };
	kstrobe_stack_store_init(&decoder->stacks, kstrobe_profile_buffer_limit(importer->profile));
}

void kstrobe_decoder_deinit(struct kstrobe_decoder *decoder)
{
	free(decoder->events.at);
	free(decoder->strings.at);
	free(decoder->tasks.at);
	free(decoder->frame_ends.at);
	free(decoder->frames.at);
	kstrobe_stack_store_deinit(&decoder->stacks);
	kstrobe_stack_cache_clear(&decoder->stack_cache);
	free(decoder->mappings.at);
	free(decoder->path.at);
}

static inline uint64_t read_up_to(struct kstrobe_bytes *bytes, uint64_t most)
{
	uint64_t number = kstrobe_read_uleb(bytes);

	bytes->bad |= number > most;
	return number > most ? 0 : number;
}

/* Reads the capture's number for a string, and returns the profile's. */
static inline uint32_t read_string_number(const struct kstrobe_decoder *decoder,
					  struct kstrobe_bytes *bytes)
{
	uint64_t number = read_up_to(bytes, decoder->strings.nr);

	return number ? decoder->strings.at[number - 1] : KSTROBE_NO_STRING;
}

/* Reads the number of a recorded frame, and returns its index in decoder->frame_ends. */
static size_t read_frame_index(const struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	uint64_t number = read_up_to(bytes, decoder->frame_ends.nr);

	bytes->bad |= !number;
	return number ? number - 1 : 0;
}

/* Appends the profile's @number for a new item to @list, unless @number is an error. */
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

	*origin = (struct kstrobe_origin) { .wall = read_up_to(bytes, INT64_MAX) };
	origin->wall = MAX(origin->wall, 1);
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

	decoder->nr_arguments = kstrobe_origin_nr_arguments(&origin);
	bytes->at = bytes->end;
	return bytes->bad ? 0 : kstrobe_importer_start(decoder->importer, &origin, title);
}

/* Events */

static int define_event(struct kstrobe_decoder *decoder, const char *name,
			const struct kstrobe_event_type *type, uint64_t period)
{
	int number = kstrobe_importer_event(decoder->importer, name, type, period);
	struct kstrobe_decoded_event event = {
		.number = number,
		.is_interval = type->flags & KSTROBE_EVENT_INTERVAL,
		.nr_fields = type->nr_fields,
	};
	size_t i;

	if (number < 0)
		return number;
	for (i = 0; i < type->nr_fields; i++)
		event.types[i] = type->fields[i].type;
	return kstrobe_array_push(&decoder->events, event);
}

static int take_format1_event(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	const struct kstrobe_event_type *type =
		kstrobe_format1_event_type(kstrobe_read_uleb(bytes));
	const char *name = kstrobe_read_string(bytes);

	if (bytes->bad || !type)
		return -EBADMSG;
	return define_event(decoder, name, type, kstrobe_format1_period(name));
}

static int take_event(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	struct kstrobe_field fields[KSTROBE_MAX_SAMPLE_VALUES];
	struct kstrobe_event_type type = { .fields = fields };
	const char *name;
	uint64_t period;
	size_t i;

	if (decoder->version == 1)
		return take_format1_event(decoder, bytes);
	name = kstrobe_read_string(bytes);
	type.unit = kstrobe_read_string(bytes);
	type.noun = kstrobe_read_string(bytes);
	type.state = kstrobe_read_string(bytes);
	type.histogram = kstrobe_read_string(bytes);
	type.flags = kstrobe_read_uleb(bytes) & KSTROBE_EVENT_FLAGS;
	period = read_up_to(bytes, INT64_MAX);
	type.nr_fields = read_up_to(bytes, ARRAY_SIZE(fields));
	for (i = 0; i < type.nr_fields; i++) {
		fields[i].name = kstrobe_read_string(bytes);
		fields[i].type = read_up_to(bytes, KSTROBE_VALUE_STRING);
	}
	if (bytes->bad || !kstrobe_event_type_is_valid(&type))
		return -EBADMSG;
	return define_event(decoder, name, &type, period);
}

/* Strings, frames and tasks */

static int take_string(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	return define(&decoder->strings,
		      kstrobe_profile_string(decoder->importer->profile,
					     kstrobe_read_string(bytes)));
}

/* Reads the fields with which both a frame and a frame's new name begin. */
static void read_naming(const struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes,
			struct kstrobe_named_frame *frame)
{
	const struct kstrobe_profile *profile = decoder->importer->profile;
	uint64_t language = 0;

	frame->kind = read_up_to(bytes, KSTROBE_NR_CODE_KINDS - 1);
	if (decoder->version > 1)
		language = kstrobe_read_uleb(bytes);
	frame->name = read_string_number(decoder, bytes);
	frame->file = read_string_number(decoder, bytes);

	if (decoder->version == 1)
		language = kstrobe_format1_language(frame->kind,
						    kstrobe_profile_text(profile, frame->file));
	else if (language >= KSTROBE_NR_LANGUAGES)
		language = kstrobe_language_of_kind(frame->kind);
	frame->language = language;
}

static int take_frame(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	struct kstrobe_named_frame frame = { 0 };
	uint32_t frames[KSTROBE_MAX_SCOPES];
	int nr;

	read_naming(decoder, bytes, &frame);
	frame.build = read_string_number(decoder, bytes);
	frame.address = kstrobe_read_uleb(bytes);
	frame.offset = kstrobe_read_uleb(bytes);
	frame.source = read_string_number(decoder, bytes);
	frame.line = read_up_to(bytes, UINT32_MAX);
	if (bytes->bad)
		return -EBADMSG;
	nr = kstrobe_copies_name(&decoder->importer->copies, &frame, frames);
	if (nr < 0 || kstrobe_array_append(&decoder->frames, frames, nr))
		return -ENOMEM;
	return kstrobe_array_push(&decoder->frame_ends, decoder->frames.nr);
}

/* Returns where the profile's frames for a recorded frame start in decoder->frames. */
static size_t frame_start(const struct kstrobe_decoder *decoder, size_t index)
{
	return index ? decoder->frame_ends.at[index - 1] : 0;
}

/* Takes a frame's new name, or its new line. */
static int take_change(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes, bool is_line)
{
	struct kstrobe_profile *profile = decoder->importer->profile;
	size_t index = read_frame_index(decoder, bytes);
	size_t at = frame_start(decoder, index);
	bool is_kept = !bytes->bad && at < decoder->frame_ends.at[index];
	struct kstrobe_named_frame naming = { 0 };

	if (is_kept)
		naming = *kstrobe_profile_get_frame(profile, decoder->frames.at[at]);
	if (is_line) {
		naming.source = read_string_number(decoder, bytes);
		naming.line = read_up_to(bytes, UINT32_MAX);
	} else {
		read_naming(decoder, bytes, &naming);
	}
	return is_kept && !bytes->bad ? kstrobe_profile_rename(profile, decoder->frames.at[at], &naming) : 0;
}

static int take_rename(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	return take_change(decoder, bytes, false);
}

static int take_late_line(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	return take_change(decoder, bytes, true);
}

static int take_task(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	struct kstrobe_task task;

	task.pid = read_up_to(bytes, UINT32_MAX);
	task.tid = read_up_to(bytes, UINT32_MAX);
	task.name = read_string_number(decoder, bytes);
	task.process = read_string_number(decoder, bytes);
	task.cgroup = read_string_number(decoder, bytes);
	return define(&decoder->tasks, kstrobe_profile_task(decoder->importer->profile, &task));
}

/* Stacks */

static int take_stack(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	struct kstrobe_stack_store *stacks = &decoder->stacks;
	uint64_t callers = stacks->nr - read_up_to(bytes, stacks->nr);
	size_t index = read_frame_index(decoder, bytes);

	if (bytes->bad || stacks->nr == UINT32_MAX)
		return -EBADMSG;
	if (kstrobe_stack_store_add(stacks, callers, index))
		return -ENOMEM;
	return kstrobe_stack_store_flush_if_full(stacks);
}

/* Returns the profile's stack for one of the capture's, or -1 if that is not in the cache. */
static inline int find_mapping(const struct kstrobe_decoder *decoder, uint32_t recorded)
{
	size_t slot = recorded % MAX_MAPPINGS;

	if (!recorded)
		return KSTROBE_EMPTY_STACK;
	if (slot >= decoder->mappings.nr || decoder->mappings.at[slot].recorded != recorded)
		return -1;
	return (int)decoder->mappings.at[slot].ours;
}

/* Pushes the frames that stand for a recorded one, and caches the result. Returns the stack. */
static int push_recorded(struct kstrobe_decoder *decoder, int stack, uint32_t recorded,
			 uint32_t index)
{
	size_t at, slot = recorded % MAX_MAPPINGS;

	for (at = frame_start(decoder, index); at < decoder->frame_ends.at[index]; at++) {
		stack = kstrobe_profile_push(decoder->importer->profile, stack,
					     decoder->frames.at[at]);
		if (stack < 0)
			return stack;
	}
	if (kstrobe_array_extend(&decoder->mappings, slot + 1))
		return -ENOMEM;
	decoder->mappings.at[slot] =
		(struct kstrobe_stack_mapping) { .recorded = recorded, .ours = stack };
	return stack;
}

/* Climbs to the nearest caller that the profile has, and pushes the frames below that. */
static noinline int map_stack(struct kstrobe_decoder *decoder, uint64_t recorded)
{
	struct kstrobe_numbers *path = &decoder->path;
	int stack;

	path->nr = 0;
	while ((stack = find_mapping(decoder, recorded)) < 0) {
		uint32_t step[2] = { recorded };
		int error = kstrobe_stack_store_pop(&decoder->stacks, &decoder->stack_cache,
						    &recorded, &step[1]);

		if (error)
			return error;
		if (kstrobe_array_append(path, step, ARRAY_SIZE(step)))
			return -ENOMEM;
	}
	for (; path->nr && stack >= 0; path->nr -= 2)
		stack = push_recorded(decoder, stack, path->at[path->nr - 2],
				      path->at[path->nr - 1]);
	return stack;
}

/* Returns the profile's stack for one of the capture's, or an error. It may end the epoch first. */
static int need_stack(struct kstrobe_decoder *decoder, uint32_t recorded)
{
	struct kstrobe_profile *profile = decoder->importer->profile;
	int stack, error = kstrobe_profile_end_epoch_if_full(profile);

	if (error)
		return error;
	if (decoder->mapped_epoch != profile->past.nr) {
		decoder->mapped_epoch = profile->past.nr;
		decoder->mappings.nr = 0;
	}
	stack = find_mapping(decoder, recorded);
	return stack >= 0 ? stack : map_stack(decoder, recorded);
}

/* Samples */

/* @sample comes with the fields of the sample before. Its numbers are the capture's. */
static unsigned int read_sample(const struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes,
				struct kstrobe_profile_sample *sample)
{
	unsigned int flags = decoder->version == 1 ? kstrobe_read_u8(bytes) :
						     read_up_to(bytes, KSTROBE_SAMPLE_FLAGS);

	sample->time += kstrobe_unzigzag(kstrobe_read_uleb(bytes));
	sample->bucket.stack = read_up_to(bytes, decoder->stacks.nr);
	if (flags & KSTROBE_NEW_TASK)
		sample->task = read_up_to(bytes, decoder->tasks.nr);
	if (flags & KSTROBE_NEW_CPU)
		sample->cpu = read_up_to(bytes, MAX_CPU);
	if (flags & KSTROBE_NEW_EVENT)
		sample->bucket.event = read_up_to(bytes, UINT32_MAX);
	if (flags & KSTROBE_NEW_END)
		sample->bucket.end = read_up_to(bytes, KSTROBE_END_KERNEL_CUT);
	if (flags & KSTROBE_NEW_AMOUNT)
		sample->amount = kstrobe_read_uleb(bytes);
	if (flags & KSTROBE_NEW_SYSCALL)
		sample->syscall = (int16_t)(read_up_to(bytes, INT16_MAX + 1) - 1);
	sample->idle = flags & KSTROBE_IS_IDLE;
	bytes->bad |= !sample->task || sample->bucket.event >= decoder->events.nr ||
		      sample->time > MAX_TIME;
	return flags;
}

/* Returns how many values there are. Format 1 may have more than its event has a use for. */
static unsigned int read_format1_values(const struct kstrobe_decoder *decoder,
					const struct kstrobe_decoded_event *event,
					struct kstrobe_bytes *bytes, uint64_t *values)
{
	unsigned int i, nr = read_up_to(bytes, KSTROBE_FORMAT1_MAX_VALUES);

	for (i = 0; i < nr; i++)
		values[i] = kstrobe_read_uleb(bytes);
	nr = MIN(nr, decoder->nr_arguments);
	return MIN(nr, event->nr_fields);
}

static uint64_t read_value(const struct kstrobe_decoder *decoder, enum kstrobe_value_type type, struct kstrobe_bytes *bytes)
{
	if (type == KSTROBE_VALUE_STRING)
		return read_string_number(decoder, bytes);
	return type == KSTROBE_VALUE_SIGNED ? kstrobe_unzigzag(kstrobe_read_uleb(bytes)) : kstrobe_read_uleb(bytes);
}

/* Returns how many values there are. */
static unsigned int read_values(const struct kstrobe_decoder *decoder,
				const struct kstrobe_decoded_event *event,
				struct kstrobe_bytes *bytes, uint64_t *values)
{
	unsigned int i, nr;

	if (decoder->version == 1)
		return read_format1_values(decoder, event, bytes, values);
	nr = read_up_to(bytes, event->nr_fields);
	for (i = 0; i < nr; i++)
		values[i] = read_value(decoder, event->types[i], bytes);
	return nr;
}

/* Replaces some of the @nr values of the sample before. */
static void read_new_values(const struct kstrobe_decoder *decoder, const struct kstrobe_decoded_event *event,
			    struct kstrobe_bytes *bytes, uint64_t *values, unsigned int nr)
{
	uint32_t changed = read_up_to(bytes, (1ULL << nr) - 1);

	for (; changed; changed &= changed - 1)
		values[__builtin_ctz(changed)] = read_value(decoder, event->types[__builtin_ctz(changed)], bytes);
}

/* @recorded and @values come as those of the sample before. */
static int take_sample(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes,
		       struct kstrobe_profile_sample *recorded, uint64_t *values)
{
	unsigned int flags = read_sample(decoder, bytes, recorded);
	const struct kstrobe_decoded_event *event;
	struct kstrobe_profile_sample ours = *recorded;
	int stack = KSTROBE_EMPTY_STACK;

	if (bytes->bad || (flags & KSTROBE_NEW_VALUES && flags & (KSTROBE_HAS_VALUES | KSTROBE_NEW_EVENT)))
		return -EBADMSG;
	event = &decoder->events.at[recorded->bucket.event];
	if (flags & KSTROBE_HAS_VALUES)
		ours.nr_values = read_values(decoder, event, bytes, values);
	else if (!(flags & KSTROBE_NEW_VALUES))
		ours.nr_values = 0;
	recorded->nr_values = ours.nr_values;
	if (flags & KSTROBE_NEW_COUNT)
		recorded->count = read_up_to(bytes, UINT32_MAX);
	if (flags & KSTROBE_HAS_UNREADABLE)
		ours.unreadable = read_up_to(bytes, (1ULL << ours.nr_values) - 1);
	if (flags & KSTROBE_NEW_VALUES)
		read_new_values(decoder, event, bytes, values, ours.nr_values);
	if (bytes->bad || !recorded->count || (event->is_interval && ours.amount > MAX_TIME))
		return -EBADMSG;

	if (event->number != KSTROBE_UNWANTED)
		stack = need_stack(decoder, recorded->bucket.stack);
	if (stack < 0)
		return stack;
	ours.bucket.stack = stack;
	ours.bucket.event = event->number;
	ours.task = decoder->tasks.at[recorded->task - 1];
	ours.count = recorded->count;
	return kstrobe_importer_sample(decoder->importer, &ours, values);
}

static int take_samples(struct kstrobe_decoder *decoder, struct kstrobe_bytes *bytes)
{
	struct kstrobe_profile_sample recorded = { .count = 1, .syscall = -1 };
	uint64_t values[KSTROBE_MAX_SAMPLE_VALUES];
	int error = 0;

	while (kstrobe_bytes_left(bytes) && !error)
		error = take_sample(decoder, bytes, &recorded, values);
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
		kstrobe_importer_losses(decoder->importer, time, &losses);
	return 0;
}

/* Chunks */

static void forget_stacks(struct kstrobe_decoder *decoder)
{
	kstrobe_stack_store_deinit(&decoder->stacks);
	kstrobe_stack_store_init(&decoder->stacks,
				 kstrobe_profile_buffer_limit(decoder->importer->profile));
	kstrobe_stack_cache_clear(&decoder->stack_cache);
	decoder->mappings.nr = 0;
}

static void forget_all(struct kstrobe_decoder *decoder)
{
	decoder->strings.nr = 0;
	decoder->frame_ends.nr = 0;
	decoder->frames.nr = 0;
	decoder->tasks.nr = 0;
	forget_stacks(decoder);
}

int kstrobe_decoder_take(struct kstrobe_decoder *decoder, uint32_t type, struct kstrobe_bytes bytes)
{
	static int (*const decoders[])(struct kstrobe_decoder *, struct kstrobe_bytes *) = {
		[KSTROBE_CHUNK_START] = take_start,
		[KSTROBE_CHUNK_EVENTS] = take_event,
		[KSTROBE_CHUNK_STRINGS] = take_string,
		[KSTROBE_CHUNK_FRAMES] = take_frame,
		[KSTROBE_CHUNK_RENAMES] = take_rename,
		[KSTROBE_CHUNK_STACKS] = take_stack,
		[KSTROBE_CHUNK_TASKS] = take_task,
		[KSTROBE_CHUNK_SAMPLES] = take_samples,
		[KSTROBE_CHUNK_LOSSES] = take_losses,
		[KSTROBE_CHUNK_LATE_LINES] = take_late_line,
	};
	int error = 0;

	if (type == KSTROBE_CHUNK_START && !kstrobe_bytes_left(&bytes))
		return -EBADMSG;
	if (type == KSTROBE_CHUNK_START)
		decoder->events.nr = 0;
	if (type == KSTROBE_CHUNK_START || type == KSTROBE_CHUNK_FORGET)
		forget_all(decoder);
	if (type == KSTROBE_CHUNK_FORGET_STACKS && decoder->version > 1)
		forget_stacks(decoder);
	if (type >= ARRAY_SIZE(decoders) || !decoders[type])
		return 0;
	while (kstrobe_bytes_left(&bytes) && !bytes.bad && !error)
		error = decoders[type](decoder, &bytes);
	if (error)
		return error;
	return bytes.bad ? -EBADMSG : 0;
}
