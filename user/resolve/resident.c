// SPDX-License-Identifier: GPL-2.0-only
/* Finds out which of the pages that were touched in a recording are still resident, from /proc. */
#include <fcntl.h>
#include <linux/kernel-page-flags.h>
#include <unistd.h>

#include "os/files.h"
#include "resolve/resident.h"

/* The bits of an entry in /proc/PID/pagemap */
#define PAGE_IS_PRESENT		(1ULL << 63)
#define PAGE_IS_IN_FILE		(1ULL << 61)
#define PAGE_FRAME(entry)	((entry) & ((1ULL << 55) - 1))

struct touched {
	uint32_t pid;
	struct kstrobe_block *block;
};

struct scale {
	const struct kstrobe_heap *heap;
	int pagemap, page_flags;
	uint64_t page_size;
};

static uint64_t read_entry(int fd, uint64_t index)
{
	uint64_t entry;

	return pread(fd, &entry, sizeof(entry), (off_t)(index * sizeof(entry))) == sizeof(entry) ? entry : 0;
}

static bool has_flag(const struct scale *scale, uint64_t frame, unsigned int flag)
{
	return read_entry(scale->page_flags, frame) >> flag & 1;
}

/*
 * One fault can bring in a huge page. This counts its other pages in one @direction from the block's own, as far as
 * they are mapped and have had no fault. Going down, it gives none if it meets such a page, which has counted them.
 */
static uint64_t count_neighbours(const struct scale *scale, struct kstrobe_span_of_memory span, uint64_t frame, int direction)
{
	uint64_t count;

	for (count = 0; has_flag(scale, direction > 0 ? frame + 1 : frame, KPF_COMPOUND_TAIL); count++) {
		frame += direction;
		span.start += direction * scale->page_size;
		span.end += direction * scale->page_size;
		if (PAGE_FRAME(read_entry(scale->pagemap, span.start / scale->page_size)) != frame)
			break;
		if (kstrobe_heap_find(scale->heap, span))
			return direction > 0 ? count : 0;
	}
	return count;
}

static uint64_t weigh(const struct scale *scale, struct kstrobe_span_of_memory span)
{
	uint64_t entry = read_entry(scale->pagemap, span.start / scale->page_size), frame = PAGE_FRAME(entry);
	uint64_t flags = read_entry(scale->page_flags, frame), pages = 1;

	if (!(entry & PAGE_IS_PRESENT) || entry & PAGE_IS_IN_FILE || flags >> KPF_ZERO_PAGE & 1)
		return 0;
	if (flags & (1ULL << KPF_COMPOUND_HEAD | 1ULL << KPF_COMPOUND_TAIL))
		pages += count_neighbours(scale, span, frame, 1) + count_neighbours(scale, span, frame, -1);
	return pages * scale->page_size;
}

/* Within a process, the newest address space comes first. */
static int compare_touched(const void *a, const void *b)
{
	const struct touched *left = a, *right = b;

	return COMPARE(left->pid, right->pid) ?: COMPARE(right->block->span.space, left->block->span.space);
}

/* Returns the end of the process's blocks. Those from before an exec, and all of a process that has gone, weigh nothing. */
static const struct touched *weigh_process(struct scale *scale, const struct touched *first, const struct touched *end)
{
	const struct touched *touched;

	scale->pagemap = kstrobe_open_proc(first->pid, "pagemap", O_RDONLY);
	if (scale->pagemap < 0 && scale->pagemap != -ENOENT && scale->pagemap != -ESRCH)
		kstrobe_warn("the memory of process %u is left out, since its pagemap cannot be read: %s", first->pid,
			     strerror(-scale->pagemap));
	for (touched = first; touched < end && touched->pid == first->pid; touched++) {
		struct kstrobe_block *block = touched->block;

		block->sample.amount = scale->pagemap >= 0 && block->span.space == first->block->span.space ?
				       weigh(scale, block->span) : 0;
	}
	if (scale->pagemap >= 0)
		close(scale->pagemap);
	return touched;
}

static int weigh_all(const struct kstrobe_heap *heap, const struct touched *touched, const struct touched *end)
{
	struct scale scale = {
		.heap = heap, .page_flags = open("/proc/kpageflags", O_RDONLY | O_CLOEXEC), .page_size = sysconf(_SC_PAGESIZE),
	};

	if (scale.page_flags < 0)
		return kstrobe_fail(kstrobe_errno(), "cannot tell what is resident, for want of /proc/kpageflags: %s", strerror(errno));
	while (touched < end)
		touched = weigh_process(&scale, touched, end);
	close(scale.page_flags);
	return 0;
}

int kstrobe_resident_weigh(struct kstrobe_heap *heap, const struct kstrobe_profile *profile)
{
	DECLARE_ARRAY(struct touched, all) = { 0 };
	struct kstrobe_block *block;
	int error = 0;

	LIST_FOREACH(block, &heap->blocks, link) {
		const struct touched touched = { .pid = kstrobe_profile_get_task(profile, block->sample.task)->pid, .block = block };

		if (block->role == KSTROBE_ROLE_TOUCH && !error)
			error = kstrobe_array_push(&all, touched);
	}
	kstrobe_array_sort(&all, compare_touched);
	if (!error && all.nr)
		error = weigh_all(heap, all.at, all.at + all.nr);
	free(all.at);
	return error;
}
