// SPDX-License-Identifier: GPL-2.0-only
/* Follows the processes that generate code, and tells the module of those that are JVMs. */
#include "base/log.h"
#include "device/device.h"
#include "record/jits.h"

#define LIBJVM		"libjvm.so"
#define MAX_ATTEMPTS	32

void kstrobe_jits_deinit(struct kstrobe_jits *jits)
{
	while (jits->all.nr)
		kstrobe_jit_destroy(jits->all.at[--jits->all.nr].jit);
	free(jits->all.at);
	free(jits->frames.at);
	kstrobe_tally_deinit(&jits->files);
	kstrobe_strings_deinit(&jits->warned);
}

static int device_of(const struct kstrobe_jits *jits)
{
	return jits->places->catalog->device;
}

/* A thread that has the space, or zero. */
static uint32_t find_thread(const struct kstrobe_jits *jits, uint64_t space)
{
	struct kstrobe_ioc_space request = { .space = space };

	return kstrobe_device_call(device_of(jits), KSTROBE_IOC_SPACE, &request) ? 0 : request.tid;
}

/* NULL without memory. */
static struct kstrobe_jit *find_or_add(struct kstrobe_jits *jits, uint64_t space)
{
	size_t rank = kstrobe_array_rank(&jits->all, space, space);
	struct kstrobe_jit *jit;

	if (rank && jits->all.at[rank - 1].space == space)
		return jits->all.at[rank - 1].jit;
	jit = kstrobe_jit_create(space);
	if (!jit || kstrobe_array_reserve(&jits->all, jits->all.nr + 1)) {
		free(jit);
		kstrobe_no_memory();
		return NULL;
	}
	memmove(&jits->all.at[rank + 1], &jits->all.at[rank],
		(jits->all.nr++ - rank) * sizeof(*jits->all.at));
	jits->all.at[rank] = (struct kstrobe_jit_slot) { space, jit };
	return jit;
}

/* Discovery */

static bool is_libjvm(struct kstrobe_jits *jits, uint32_t id)
{
	int known = kstrobe_pairs_find(&jits->files.keys, id, 0);
	char path[PATH_MAX];
	bool is;

	if (known >= 0)
		return jits->files.counts.at[known];
	is = kstrobe_device_file_path(device_of(jits), id, path, sizeof(path)) >= 0 &&
	     kstrobe_starts_with(kstrobe_basename(path), LIBJVM);
	kstrobe_tally_add(&jits->files, id, 0, is);
	return is;
}

static uint64_t find_bias(const struct kstrobe_image *image, const struct kstrobe_range *range)
{
	size_t i;

	for (i = 0; i < image->segments.nr; i++) {
		const GElf_Phdr *segment = &image->segments.at[i];

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    range->offset < segment->p_offset + segment->p_filesz)
			return range->start - range->offset + segment->p_offset - segment->p_vaddr;
	}
	return 0;
}

static int read_jvm(struct kstrobe_jits *jits, const struct kstrobe_ioc_space *space,
		    const struct kstrobe_range *range, struct kstrobe_jvm **jvm)
{
	struct kstrobe_image *image;
	int error = kstrobe_open_mapped(device_of(jits), range->file_id, &image);

	if (error)
		return kstrobe_fail(error, "cannot read a JVM's " LIBJVM ": %s",
				    kstrobe_last_error());
	error = kstrobe_jvm_create(space->tid, image, find_bias(image, range), jvm);
	kstrobe_image_close(image);
	return error;
}

/* If the thread has the space both before and after, its memory is what has been opened. */
static int attach(struct kstrobe_jits *jits, struct kstrobe_jit *jit,
		  const struct kstrobe_ioc_space *space, const struct kstrobe_range *libjvm)
{
	struct kstrobe_ioc_jvm request = { .space = space->space };
	struct kstrobe_jvm *jvm = NULL;
	int error = read_jvm(jits, space, libjvm, &jvm);

	free(jit->problem);
	jit->problem = error ? strdup(kstrobe_last_error()) : NULL;
	if (find_thread(jits, space->space) != space->tid) {
		free(jit->problem);
		jit->problem = NULL;
	} else if (!error) {
		request.layout = *kstrobe_jvm_layout(jvm);
		error = kstrobe_device_call(device_of(jits), KSTROBE_IOC_JVM_LOAD, &request);
		jit->jvm = error ? NULL : jvm;
	}
	if (!jit->jvm)
		kstrobe_jvm_destroy(jvm);
	return error == -ENOMEM ? kstrobe_no_memory() : 0;
}

/* A JVM that is not ready is tried again as it loads its next library. */
static int take_news(struct kstrobe_jits *jits, const struct kstrobe_ioc_space *space,
		     const struct kstrobe_range *ranges)
{
	const struct kstrobe_range *range = ranges, *end = ranges + space->nr_ranges;
	struct kstrobe_jit *jit = find_or_add(jits, space->space);

	if (!jit)
		return -ENOMEM;
	while (range < end && !is_libjvm(jits, range->file_id))
		range++;
	if (range == end) {
		/* The process may be gone by the time that its samples are read and finished. */
		if (!jit->round)
			kstrobe_jit_locate_map(jit, space->tid);
		return 0;
	}
	jit->has_libjvm = true;
	if (!jit->jvm && jit->attempts++ < MAX_ATTEMPTS && attach(jits, jit, space, range))
		return -ENOMEM;

	/* A sample that waits for a table cannot go on through Java frames. */
	for (range = ranges; range < end; range++) {
		if (range->file_id &&
		    !kstrobe_catalog_need(jits->places->catalog, range->file_id, space->pid))
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_jits_discover(struct kstrobe_jits *jits, size_t limit)
{
	struct kstrobe_range ranges[KSTROBE_MAX_LISTED_RANGES];
	int error = 0;

	for (; limit && !error; limit--) {
		struct kstrobe_ioc_space space = {
			.ranges = (uintptr_t)ranges, .max_ranges = ARRAY_SIZE(ranges),
		};

		if (kstrobe_device_call(device_of(jits), KSTROBE_IOC_SPACE, &space))
			break;
		if (space.tid)
			error = take_news(jits, &space, ranges);
	}
	return error;
}

/* Samples */

static void warn_once(struct kstrobe_jits *jits, const char *problem)
{
	size_t before = jits->warned.copies.nr;

	if (kstrobe_strings_add(&jits->warned, problem) == (int)before)
		kstrobe_warn("%s; only its native frames are kept", problem);
}

static int replace_words(struct kstrobe_jits *jits, struct kstrobe_jit *jit,
			 struct kstrobe_user_stack *stack)
{
	const __u64 *word = stack->frames, *end = word + stack->nr;
	__u64 *to;

	if (kstrobe_array_reserve(&jits->frames, stack->nr))
		return -ENOMEM;
	for (to = jits->frames.at; word < end; to++) {
		uint64_t detail = 0;

		*to = *word++;
		if (word < end && KSTROBE_FRAME_KIND(*word) == KSTROBE_FRAME_DETAIL)
			detail = *word++;
		if (KSTROBE_FRAME_KIND(*to) != KSTROBE_FRAME_FILE &&
		    kstrobe_jit_name(jit, jits->places, to, detail))
			return -ENOMEM;
	}
	stack->frames = jits->frames.at;
	stack->nr = to - jits->frames.at;
	return 0;
}

static bool has_address(const struct kstrobe_user_stack *stack)
{
	size_t i = 0;

	while (i < stack->nr && KSTROBE_FRAME_KIND(stack->frames[i]) != KSTROBE_FRAME_ADDRESS)
		i++;
	return i < stack->nr;
}

/* Frame pointers are sound only in a JIT's code, and not in all of HotSpot's. */
static int judge_crossing(struct kstrobe_jit *jit, struct kstrobe_user_stack *stack)
{
	if (!stack->has_jit || stack->end != KSTROBE_END_ROOT)
		return 0;
	if (jit->has_libjvm) {
		stack->end = KSTROBE_END_ANONYMOUS;
	} else if (!has_address(stack)) {
		/* Anonymous code may be a mere trampoline. A map shows that there is a JIT. */
		if (kstrobe_jit_read_map(jit))
			return -ENOMEM;
		if (!jit->map.entries.nr)
			stack->end = KSTROBE_END_FRAME_POINTER;
	}
	return 0;
}

int kstrobe_jits_name(struct kstrobe_jits *jits, const struct kstrobe_sample *sample,
		      struct kstrobe_user_stack *stack)
{
	struct kstrobe_jit *jit = find_or_add(jits, sample->space);

	if (!jit)
		return -ENOMEM;
	/* It may have changed its user or its root since it was news. */
	if (!jit->round && !jit->jvm)
		kstrobe_jit_locate_map(jit, find_thread(jits, jit->space));
	if (jit->round != jits->round)
		kstrobe_jit_refresh(jit);
	jit->round = jits->round;
	if (jit->problem)
		warn_once(jits, jit->problem);
	return judge_crossing(jit, stack) ?: replace_words(jits, jit, stack);
}

static int finish(struct kstrobe_jits *jits, struct kstrobe_jit *jit)
{
	int error;

	jit->map.is_finished = true;
	error = kstrobe_jit_name_late(jit, jits->places);
	if (jit->map.refusal)
		kstrobe_warn("/tmp/%s %s, so its names are not used", jit->map.name,
			     jit->map.refusal);
	else if (!jit->map.entries.nr && jit->known.keys.nr && !jit->has_libjvm)
		jits->unnamed++;
	kstrobe_jit_destroy(jit);
	return error;
}

int kstrobe_jits_forget(struct kstrobe_jits *jits)
{
	int error = 0;
	size_t i;

	for (i = 0; i < jits->all.nr; i++) {
		struct kstrobe_jit *jit = jits->all.at[i].jit;

		error = kstrobe_jit_name_late(jit, jits->places) ?: error;
		kstrobe_tally_deinit(&jit->known);
		jit->known = (struct kstrobe_tally) { 0 };
	}
	kstrobe_tally_deinit(&jits->files);
	jits->files = (struct kstrobe_tally) { 0 };
	return error;
}

int kstrobe_jits_reap(struct kstrobe_jits *jits, uint64_t before)
{
	size_t i, kept = 0;
	int error = 0;

	for (i = 0; i < jits->all.nr; i++) {
		struct kstrobe_jit_slot slot = jits->all.at[i];

		if (!slot.jit->found_gone &&
		    (before == UINT64_MAX || !find_thread(jits, slot.space)))
			slot.jit->found_gone = kstrobe_now();
		if (slot.jit->found_gone && slot.jit->found_gone < before)
			error = finish(jits, slot.jit) ?: error;
		else
			jits->all.at[kept++] = slot;
	}
	jits->all.nr = kept;
	return error;
}
