// SPDX-License-Identifier: GPL-2.0-only
/* Finishes the walks that the module has deferred, once their tables have been compiled. */
#include "drain/deferred.h"

struct kstrobe_waiting_sample {
	struct kstrobe_waiting_sample *next;
	struct kstrobe_sample sample;	/* The rest of its record follows. */
};

static const struct kstrobe_table_header *find_table(void *context, uint32_t file_id, uint32_t pid)
{
	struct kstrobe_deferred_walks *walks = context;

	if (!walks->last_file || walks->last_file->id != file_id) {
		kstrobe_file_put(walks->last_file);
		walks->last_file = kstrobe_file_cache_get(walks->files, file_id, pid);
	}
	if (!walks->last_file || walks->last_file->state != KSTROBE_FILE_READY)
		return NULL;
	return kstrobe_file_cache_use_table(walks->files, walks->last_file, walks->now);
}

void kstrobe_deferred_walks_init(struct kstrobe_deferred_walks *walks, struct kstrobe_file_cache *files,
				 uint32_t max_depth, size_t max_bytes, kstrobe_finished_fn take, void *context)
{
	*walks = (struct kstrobe_deferred_walks) {
		.files = files, .take = take, .context = context, .max_bytes = max_bytes,
	};
	kstrobe_copy_walker_init(&walks->walker, files->loader->opts.machine, max_depth, find_table, walks);
}

/* Hands on the sample with @stack in place of its own user frames, and without its copy of the stack. */
static int finish(struct kstrobe_deferred_walks *walks, const struct kstrobe_sample *sample,
		  const struct kstrobe_user_stack *stack)
{
	size_t head = sample->frames_offset + sample->nr_kernel * sizeof(*stack->frames);
	struct kstrobe_buffer *buffer = &walks->finished;
	struct kstrobe_sample *finished;

	buffer->nr = 0;
	if (kstrobe_array_append(buffer, (const uint8_t *)sample, head) ||
	    kstrobe_array_append(buffer, (const uint8_t *)stack->frames, stack->nr * sizeof(*stack->frames)))
		return -ENOMEM;
	finished = (void *)buffer->at;
	finished->header.size = buffer->nr;
	finished->nr_user = stack->nr;
	finished->end = stack->end;
	finished->deferred_offset = 0;
	if (stack->has_jit)
		finished->header.flags |= KSTROBE_SAMPLE_JIT;
	return walks->take(walks->context, finished);
}

/* Walks as far as the tables go. If one is missing, the stack ends there with @reason. */
static int cut_short(struct kstrobe_deferred_walks *walks, const struct kstrobe_sample *sample,
		     enum kstrobe_end reason)
{
	struct kstrobe_user_stack stack;

	if (kstrobe_copy_walk(&walks->walker, sample, &stack))
		return -ENOMEM;
	if (stack.end == KSTROBE_END_NO_TABLE)
		stack.end = reason;
	return finish(walks, sample, &stack);
}

/* Takes a list out of the array. The caller frees its samples. */
static struct kstrobe_waiting_sample *remove_list(struct kstrobe_deferred_walks *walks, size_t index)
{
	struct kstrobe_wait_list list = walks->lists.at[index];

	walks->lists.at[index] = walks->lists.at[--walks->lists.nr];
	walks->bytes -= list.bytes;
	kstrobe_file_put(list.file);
	return list.first;
}

static struct kstrobe_waiting_sample *free_first(struct kstrobe_waiting_sample *first)
{
	struct kstrobe_waiting_sample *next = first->next;

	free(first);
	return next;
}

static int cut_list(struct kstrobe_deferred_walks *walks, size_t index, enum kstrobe_end reason)
{
	struct kstrobe_waiting_sample *waiting = remove_list(walks, index);
	int error = 0;

	for (; waiting; waiting = free_first(waiting)) {
		if (!error)
			error = cut_short(walks, &waiting->sample, reason);
	}
	return error;
}

void kstrobe_deferred_walks_deinit(struct kstrobe_deferred_walks *walks)
{
	size_t i;

	for (i = 0; i < walks->lists.nr; i++) {
		struct kstrobe_waiting_sample *waiting = walks->lists.at[i].first;

		while (waiting)
			waiting = free_first(waiting);
		kstrobe_file_put(walks->lists.at[i].file);
	}
	free(walks->lists.at);
	free(walks->finished.at);
	kstrobe_file_put(walks->last_file);
	kstrobe_copy_walker_deinit(&walks->walker);
}

/* Returns NULL without memory. */
static struct kstrobe_wait_list *find_list(struct kstrobe_deferred_walks *walks, struct kstrobe_file *file)
{
	const struct kstrobe_wait_list empty = { .file = file, .oldest = UINT64_MAX };
	size_t i;

	for (i = 0; i < walks->lists.nr; i++) {
		if (walks->lists.at[i].file == file)
			return &walks->lists.at[i];
	}
	if (kstrobe_array_push(&walks->lists, empty))
		return NULL;
	kstrobe_file_get(file);
	return &walks->lists.at[i];
}

static bool keep(struct kstrobe_deferred_walks *walks, struct kstrobe_wait_list *list,
		 const struct kstrobe_sample *sample)
{
	size_t size = sample->header.size;
	struct kstrobe_waiting_sample *waiting = malloc(offsetof(struct kstrobe_waiting_sample, sample) + size);

	if (!waiting)
		return false;
	memcpy(&waiting->sample, sample, size);
	waiting->next = list->first;
	list->first = waiting;
	list->oldest = MIN(list->oldest, sample->header.time);
	list->bytes += size;
	walks->bytes += size;
	return true;
}

static struct kstrobe_wait_list *largest_list(const struct kstrobe_deferred_walks *walks)
{
	struct kstrobe_wait_list *largest = walks->lists.at;
	size_t i;

	for (i = 1; i < walks->lists.nr; i++) {
		if (walks->lists.at[i].bytes > largest->bytes)
			largest = &walks->lists.at[i];
	}
	return largest;
}

/* Past the bound, the file that has the most samples pays, so that a slow one cannot crowd out the others. */
static int keep_to_bound(struct kstrobe_deferred_walks *walks)
{
	int error = 0;

	while (walks->bytes > walks->max_bytes && !error) {
		struct kstrobe_wait_list *list = largest_list(walks);
		struct kstrobe_waiting_sample *newest = list->first;
		bool is_stalled = list->file->state == KSTROBE_FILE_STALLED;

		list->first = newest->next;
		list->bytes -= newest->sample.header.size;
		walks->bytes -= newest->sample.header.size;
		error = cut_short(walks, &newest->sample, is_stalled ? KSTROBE_END_NO_TABLE : KSTROBE_END_DEFER_LIMIT);
		free(newest);
	}
	return error;
}

int kstrobe_deferred_walks_add(struct kstrobe_deferred_walks *walks, const struct kstrobe_sample *sample,
			       uint64_t now)
{
	struct kstrobe_wait_list *list;
	struct kstrobe_user_stack stack;

	walks->now = now;
	if (kstrobe_copy_walk(&walks->walker, sample, &stack))
		return -ENOMEM;
	if (stack.end != KSTROBE_END_NO_TABLE)
		return finish(walks, sample, &stack);

	list = walks->last_file ? find_list(walks, walks->last_file) : NULL;
	if (list && keep(walks, list, sample))
		return keep_to_bound(walks);
	stack.end = KSTROBE_END_DEFER_LIMIT;
	return finish(walks, sample, &stack);
}

int kstrobe_deferred_walks_resume(struct kstrobe_deferred_walks *walks, uint64_t now)
{
	int error = 0;
	size_t i = 0;

	while (i < walks->lists.nr && !error) {
		struct kstrobe_waiting_sample *waiting;

		if (walks->lists.at[i].file->state != KSTROBE_FILE_READY) {
			i++;
			continue;
		}
		for (waiting = remove_list(walks, i); waiting; waiting = free_first(waiting)) {
			if (!error)
				error = kstrobe_deferred_walks_add(walks, &waiting->sample, now);
		}
	}
	return error;
}

int kstrobe_deferred_walks_give_up(struct kstrobe_deferred_walks *walks)
{
	int error = 0;

	while (walks->lists.nr && !error)
		error = cut_list(walks, 0, KSTROBE_END_NO_TABLE);
	return error;
}

uint64_t kstrobe_deferred_walks_oldest(const struct kstrobe_deferred_walks *walks, bool with_stalled_files)
{
	uint64_t oldest = UINT64_MAX;
	size_t i;

	for (i = 0; i < walks->lists.nr; i++) {
		if (with_stalled_files || walks->lists.at[i].file->state != KSTROBE_FILE_STALLED)
			oldest = MIN(oldest, walks->lists.at[i].oldest);
	}
	return oldest;
}
