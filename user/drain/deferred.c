// SPDX-License-Identifier: GPL-2.0-only
/* Finishes the walks that the module has deferred, once their tables have been compiled. */
#include "drain/deferred.h"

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

/* Walks the newest sample of @samples as far as the tables go. If one is missing, the stack ends there with @reason. */
static int cut_short(struct kstrobe_deferred_walks *walks, struct kstrobe_kept_samples *samples, enum kstrobe_end reason)
{
	const struct kstrobe_sample *sample = kstrobe_kept_samples_pop(samples, &walks->cut);
	struct kstrobe_user_stack stack;

	if (!sample || kstrobe_copy_walk(&walks->walker, sample, &stack))
		return -ENOMEM;
	if (stack.end == KSTROBE_END_NO_TABLE)
		stack.end = reason;
	return finish(walks, sample, &stack);
}

/* Takes a list out of the array. The caller frees its samples. */
static struct kstrobe_kept_samples remove_list(struct kstrobe_deferred_walks *walks, size_t index)
{
	struct kstrobe_wait_list list = walks->lists.at[index];

	walks->lists.at[index] = walks->lists.at[--walks->lists.nr];
	walks->bytes -= list.samples.bytes;
	kstrobe_file_put(list.file);
	return list.samples;
}

void kstrobe_deferred_walks_deinit(struct kstrobe_deferred_walks *walks)
{
	while (walks->lists.nr) {
		struct kstrobe_kept_samples samples = remove_list(walks, 0);

		kstrobe_kept_samples_deinit(&samples);
	}
	free(walks->lists.at);
	free(walks->resumed.at);
	free(walks->cut.at);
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
	size_t before = list->samples.bytes;

	if (!kstrobe_kept_samples_push(&list->samples, sample))
		return false;
	list->oldest = MIN(list->oldest, sample->header.time);
	walks->bytes += list->samples.bytes - before;
	return true;
}

/* Unless @of_all is set, this passes over the files that are being read. It returns NULL if that leaves none. */
static struct kstrobe_wait_list *largest_list(const struct kstrobe_deferred_walks *walks, bool of_all)
{
	struct kstrobe_wait_list *list, *largest = NULL;

	for (list = walks->lists.at; list < walks->lists.at + walks->lists.nr; list++) {
		if ((of_all || !list->is_being_read) && (!largest || list->samples.bytes > largest->samples.bytes))
			largest = list;
	}
	return largest;
}

/* A program's start has a few samples in each of many libraries, and its main loop must not wait for them all. */
static void hasten_most_wanted(struct kstrobe_deferred_walks *walks)
{
	struct kstrobe_wait_list *list;

	while ((list = largest_list(walks, false)) && !kstrobe_workers_hasten(walks->files->workers, &list->file->job))
		list->is_being_read = true;
}

/* Past the bound, the file whose samples take the most memory pays, so that a slow one cannot crowd out the others. */
static int keep_to_bound(struct kstrobe_deferred_walks *walks)
{
	int error = 0;

	while (walks->bytes > walks->max_bytes && !error) {
		struct kstrobe_wait_list *list = largest_list(walks, true);
		bool is_stalled = list->file->state == KSTROBE_FILE_STALLED;
		size_t before = list->samples.bytes;

		error = cut_short(walks, &list->samples, is_stalled ? KSTROBE_END_NO_TABLE : KSTROBE_END_DEFER_LIMIT);
		walks->bytes -= before - list->samples.bytes;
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
	if (!list || !keep(walks, list, sample)) {
		stack.end = KSTROBE_END_DEFER_LIMIT;
		return finish(walks, sample, &stack);
	}
	hasten_most_wanted(walks);
	return keep_to_bound(walks);
}

static int resume_list(struct kstrobe_deferred_walks *walks, size_t index, uint64_t now)
{
	struct kstrobe_kept_samples samples = remove_list(walks, index);
	int error = 0;

	while (samples.newest && !error) {
		const struct kstrobe_sample *sample = kstrobe_kept_samples_pop(&samples, &walks->resumed);

		error = sample ? kstrobe_deferred_walks_add(walks, sample, now) : -ENOMEM;
	}
	kstrobe_kept_samples_deinit(&samples);
	return error;
}

int kstrobe_deferred_walks_resume(struct kstrobe_deferred_walks *walks, uint64_t now)
{
	int error = 0;
	size_t i = 0;

	while (i < walks->lists.nr && !error) {
		if (walks->lists.at[i].file->state == KSTROBE_FILE_READY)
			error = resume_list(walks, i, now);
		else
			i++;
	}
	return error;
}

int kstrobe_deferred_walks_give_up(struct kstrobe_deferred_walks *walks)
{
	int error = 0;

	while (walks->lists.nr && !error) {
		struct kstrobe_kept_samples samples = remove_list(walks, 0);

		while (samples.newest && !error)
			error = cut_short(walks, &samples, KSTROBE_END_NO_TABLE);
		kstrobe_kept_samples_deinit(&samples);
	}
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
