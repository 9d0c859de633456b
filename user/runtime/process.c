// SPDX-License-Identifier: GPL-2.0-only
/* A process that has generated code, and the runtimes that are attached to it. */
#include "device/records.h"
#include "runtime/process.h"

/* A JIT may compile for ever, so a process starts a new table once it has named this many frames. */
#define MAX_NAMED_FRAMES 65536

struct kstrobe_process *kstrobe_process_create(uint64_t space)
{
	struct kstrobe_process *process = malloc(sizeof(*process));
	size_t i;

	if (!process)
		return NULL;
	*process = (struct kstrobe_process) { .space = space, .code = kstrobe_code_table_create(space) };
	if (!process->code) {
		free(process);
		return NULL;
	}
	for (i = 0; i < KSTROBE_NR_RUNTIMES; i++)
		process->attachments[i].runtime = kstrobe_runtimes[i];
	return process;
}

static void detach(struct kstrobe_attachment *attachment)
{
	if (attachment->state)
		attachment->runtime->detach(attachment->state);
	free(attachment->state);
	attachment->state = NULL;
	attachment->kinds = 0;
}

static void forget_frames(struct kstrobe_process *process)
{
	kstrobe_pairs_deinit(&process->frames);
	process->frames = (struct kstrobe_pairs) { 0 };
	process->named.nr = 0;
	process->last.nr_words = 0;
	process->nameless.nr = 0;
}

void kstrobe_process_destroy(struct kstrobe_process *process)
{
	size_t i;

	if (!process)
		return;
	for (i = 0; i < KSTROBE_NR_RUNTIMES; i++)
		detach(&process->attachments[i]);
	kstrobe_code_table_put(process->code);
	kstrobe_pairs_deinit(&process->frames);
	free(process->named.at);
	kstrobe_last_stack_deinit(&process->last);
	free(process->nameless.at);
	free(process);
}

/* Attaching */

static int attach(struct kstrobe_attachment *attachment, const struct kstrobe_attach_request *request)
{
	int kinds;

	if (!attachment->state)
		attachment->state = calloc(1, attachment->runtime->state_size);
	if (!attachment->state)
		return kstrobe_no_memory();
	kinds = attachment->runtime->attach(attachment->state, request);
	if (kinds < 0)
		return kinds;
	attachment->kinds = kinds;
	return 0;
}

/* Returns the id of the runtime's file in the process, or zero. */
static uint32_t find_file(struct kstrobe_runtime_files *files, const struct kstrobe_runtime *runtime,
			  const struct kstrobe_mappings *mappings)
{
	uint32_t i;

	for (i = 0; i < mappings->nr_ranges; i++) {
		uint32_t id = mappings->ranges[i].file_id;

		if (id && kstrobe_runtime_of_file(files, id) == runtime)
			return id;
	}
	return 0;
}

static int attach_by_file(struct kstrobe_process *process, struct kstrobe_attachment *attachment,
			  struct kstrobe_runtime_files *files, const struct kstrobe_mappings *mappings)
{
	struct kstrobe_attach_request request = {
		.device = files->device, .mappings = mappings,
		.file_id = find_file(files, attachment->runtime, mappings),
	};
	struct kstrobe_runtime_file contents;

	if (!request.file_id)
		return 0;
	process->has_runtime_file = true;
	if (!kstrobe_runtime_read_file(files, attachment->runtime, request.file_id, &contents))
		request.file = &contents;
	return attach(attachment, &request);
}

/* Of the kinds that it claims, the runtime gets those that are not @taken. */
static void assign_kinds(struct kstrobe_process *process, struct kstrobe_attachment *attachment,
			 unsigned int taken)
{
	unsigned int kind;

	for (kind = 0; kind < KSTROBE_NR_FRAME_KINDS; kind++) {
		if (!(attachment->kinds & ~taken & KSTROBE_FRAME_KIND_BIT(kind)) ||
		    process->namers[kind] == attachment)
			continue;
		process->namers[kind] = attachment;
		forget_frames(process);
	}
}

int kstrobe_process_update(struct kstrobe_process *process, struct kstrobe_runtime_files *files,
			   const struct kstrobe_mappings *mappings)
{
	const struct kstrobe_attach_request without_file = { .device = files->device, .mappings = mappings };
	unsigned int taken = 0;
	size_t i;

	for (i = 0; i < KSTROBE_NR_RUNTIMES; i++) {
		struct kstrobe_attachment *attachment = &process->attachments[i];
		int error = 0;

		if (attachment->runtime->is_in)
			continue;
		if (attachment->runtime->recognizes)
			error = attach_by_file(process, attachment, files, mappings);
		else if (taken & KSTROBE_FRAME_KIND_BIT(KSTROBE_FRAME_ADDRESS))
			detach(attachment);
		else
			error = attach(attachment, &without_file);
		if (error)
			return error;
		assign_kinds(process, attachment, taken);
		taken |= attachment->kinds;
	}
	return 0;
}

static int attach_interpreter(struct kstrobe_process *process, struct kstrobe_runtime_files *files,
			      const struct kstrobe_description *description)
{
	const struct kstrobe_mappings mappings = { .space = process->space };
	struct kstrobe_attach_request request = {
		.device = files->device, .mappings = &mappings, .file_id = description->file_id,
	};
	struct kstrobe_runtime_file contents;
	size_t i;

	for (i = 0; i < KSTROBE_NR_RUNTIMES; i++) {
		struct kstrobe_attachment *attachment = &process->attachments[i];

		if (attachment->runtime->described_kind != KSTROBE_FRAME_KIND(description->frame))
			continue;
		if (!kstrobe_runtime_read_file(files, attachment->runtime, request.file_id, &contents))
			request.file = &contents;
		if (attach(attachment, &request))
			return -ENOMEM;
		assign_kinds(process, attachment, 0);
		process->has_runtime_file |= attachment->runtime->generates_code;
	}
	return 0;
}

int kstrobe_process_take_description(struct kstrobe_process *process, struct kstrobe_runtime_files *files,
				     const struct kstrobe_description *description)
{
	struct kstrobe_attachment *const *namer = &process->namers[KSTROBE_FRAME_KIND(description->frame)];

	if (!*namer && attach_interpreter(process, files, description))
		return -ENOMEM;
	return *namer ? (*namer)->runtime->take_description((*namer)->state, description) : 0;
}

/* Naming */

const char *kstrobe_process_refresh(struct kstrobe_process *process)
{
	const char *first_problem = NULL;
	size_t i;

	for (i = 0; i < KSTROBE_NR_RUNTIMES; i++) {
		const struct kstrobe_attachment *attachment = &process->attachments[i];
		const char *problem = attachment->state ? attachment->runtime->refresh(attachment->state) : NULL;

		if (!first_problem)
			first_problem = problem;
	}
	return first_problem;
}

static __u64 *user_frames(struct kstrobe_sample *sample)
{
	return (__u64 *)((char *)sample + sample->frames_offset) + sample->nr_kernel;
}

int kstrobe_process_find_sites(struct kstrobe_process *process, struct kstrobe_sample *sample,
			       struct kstrobe_code_sites *sites)
{
	const struct kstrobe_attachment *owner = process->namers[KSTROBE_FRAME_ADDRESS];

	sites->nr = 0;
	return owner && owner->runtime->find_sites ? owner->runtime->find_sites(owner->state, sample, sites) : 0;
}

/* Returns the frame's number, or -ENOMEM. */
static noinline int add_frame(struct kstrobe_process *process, const struct kstrobe_attachment *namer,
			      uint64_t word, uint64_t detail)
{
	struct kstrobe_nameless_frame nameless = { .word = word, .detail = detail };
	struct kstrobe_code_name name;
	uint64_t named;
	int number;

	name.may_come_late = false;
	namer->runtime->name_frame(namer->state, word, detail, &name);
	named = kstrobe_code_add(process->code, &name, word);
	if (!named || kstrobe_array_reserve(&process->named, process->named.nr + 1))
		return -ENOMEM;
	nameless.named = named;
	if (name.may_come_late && kstrobe_array_push(&process->nameless, nameless))
		return -ENOMEM;
	number = kstrobe_pairs_add(&process->frames, word, detail);
	if (number >= 0)
		process->named.at[process->named.nr++] = named;
	return number;
}

/*
 * Stores the frame's new word in @named. One that no runtime claims is left as it is. Returns -ENOMEM, or else 1 if
 * the name depends on the time, and 0 if it does not.
 */
static int name_frame(struct kstrobe_process *process, uint64_t word, uint64_t detail, uint64_t time, __u64 *named)
{
	const struct kstrobe_attachment *namer = process->namers[KSTROBE_FRAME_KIND(word)];
	bool depends_on_time = namer && !detail && namer->runtime->find_version;
	int number;

	*named = word;
	if (!namer)
		return 0;
	if (depends_on_time)
		detail = namer->runtime->find_version(namer->state, word, time);
	number = kstrobe_pairs_find(&process->frames, word, detail);
	if (number < 0)
		number = add_frame(process, namer, word, detail);
	if (number < 0)
		return number;
	*named = process->named.at[number];
	return depends_on_time;
}

static void end_frames_at(struct kstrobe_sample *sample, const __u64 *end)
{
	sample->nr_user = end - user_frames(sample);
	sample->header.size = (const char *)end - (const char *)sample;
}

static int place_script_frames(struct kstrobe_process *process, const __u64 **words, int nr, __u64 *to)
{
	const struct kstrobe_attachment *jit = process->namers[KSTROBE_FRAME_ADDRESS];
	bool has_listing = jit && jit->runtime->has_listing && jit->runtime->has_listing(jit->state);
	size_t i;

	for (i = 0; i < KSTROBE_NR_RUNTIMES && nr >= 0; i++) {
		const struct kstrobe_attachment *attachment = &process->attachments[i];

		if (attachment->kinds && attachment->runtime->place_frames)
			nr = attachment->runtime->place_frames(attachment->state, words, nr, to, has_listing);
	}
	return nr;
}

int kstrobe_process_name_frames(struct kstrobe_process *process, const struct kstrobe_sample *sample,
				struct kstrobe_sample *copy)
{
	const __u64 *from, *first = kstrobe_sample_frames(sample) + sample->nr_kernel;
	struct kstrobe_last_stack *last = &process->last;
	__u64 *to = mempcpy(copy, sample, (const char *)first - (const char *)sample);
	int nr = sample->nr_user;

	if (sample->header.flags & KSTROBE_SAMPLE_SCRIPT)
		nr = place_script_frames(process, &first, nr, to);
	if (nr < 0 || kstrobe_last_stack_keep_shared(last, first, nr))
		return -ENOMEM;
	for (from = first + nr - last->nr_words; from > first;) {
		size_t size = from - 1 > first && KSTROBE_FRAME_KIND(from[-1]) == KSTROBE_FRAME_DETAIL ? 2 : 1;
		__u64 named;
		int result;

		from -= size;
		result = name_frame(process, *from, size == 2 ? from[1] : 0, sample->header.time, &named);
		if (result < 0)
			return result;
		kstrobe_last_stack_push(last, from, size, named, !result);
	}
	end_frames_at(copy, kstrobe_last_stack_copy_named(last, to));
	return 0;
}

void kstrobe_leave_frames_unnamed(struct kstrobe_sample *sample)
{
	__u64 *to = user_frames(sample);
	const __u64 *from = to, *end = from + sample->nr_user;

	for (; from < end; from++) {
		if (KSTROBE_FRAME_KIND(*from) != KSTROBE_FRAME_DETAIL)
			*to++ = *from;
	}
	end_frames_at(sample, to);
}

int kstrobe_process_name_late(struct kstrobe_process *process, kstrobe_rename_fn rename, void *context)
{
	struct kstrobe_code_name name;
	size_t i = 0;

	while (i < process->nameless.nr) {
		struct kstrobe_nameless_frame *frame = &process->nameless.at[i];
		const struct kstrobe_attachment *namer = process->namers[KSTROBE_FRAME_KIND(frame->word)];
		uint64_t named;

		name.may_come_late = false;
		if (!namer->runtime->name_late(namer->state, frame->word, frame->detail, &name)) {
			i++;
			continue;
		}
		named = kstrobe_code_add(process->code, &name, frame->word);
		if (!named || rename(context, frame->named, named))
			return -ENOMEM;
		*frame = process->nameless.at[--process->nameless.nr];
	}
	return 0;
}

int kstrobe_process_trim(struct kstrobe_process *process)
{
	struct kstrobe_code_table *code;

	if (process->named.nr < MAX_NAMED_FRAMES)
		return 0;
	code = kstrobe_code_table_create(process->space);
	if (!code)
		return kstrobe_no_memory();
	kstrobe_code_table_put(process->code);
	process->code = code;
	forget_frames(process);
	return 0;
}

bool kstrobe_process_finish(struct kstrobe_process *process)
{
	bool lacks_names = false;
	size_t i;

	for (i = 0; i < KSTROBE_NR_RUNTIMES; i++) {
		const struct kstrobe_attachment *attachment = &process->attachments[i];

		if (attachment->state && attachment->runtime->finish)
			lacks_names |= attachment->runtime->finish(attachment->state);
	}
	return lacks_names && !process->has_runtime_file;
}
