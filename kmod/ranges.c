// SPDX-License-Identifier: GPL-2.0-only
/* Builds and searches lists of executable ranges. */
#include <linux/mm.h>
#include <linux/sizes.h>

#include "alloc.h"
#include "ranges.h"
#include "session.h"

/* A search tries each layer in turn, so this bounds a sample's work. */
#define MAX_LAYERS 256

static bool is_vdso(struct vm_area_struct *vma)
{
	const char *name = vma->vm_ops && vma->vm_ops->name ? vma->vm_ops->name(vma) : NULL;

	return name && !strcmp(name, "[vdso]");
}

/* A frame has 32 bits for the offset. Code past that counts as anonymous. */
static bool has_nameable_file(struct vm_area_struct *vma)
{
	return vma->vm_file && S_ISREG(file_inode(vma->vm_file)->i_mode) &&
	       vma->vm_pgoff + vma_pages(vma) <= SZ_4G >> PAGE_SHIFT;
}

static int describe(struct kstrobe_session *session, struct vm_area_struct *vma,
		    struct kstrobe_code *code, bool may_sleep)
{
	struct kstrobe_file *file = NULL;

	*code = (struct kstrobe_code) { .start = vma->vm_start, .end = vma->vm_end };
	if (has_nameable_file(vma)) {
		file = kstrobe_file_get(session, vma, may_sleep);
	} else if (!vma->vm_file && is_vdso(vma)) {
		file = session->files.vdso;
		atomic_inc(&file->users);
	}

	if (!IS_ERR_OR_NULL(file)) {
		code->file = file;
		code->offset = vma->vm_pgoff << PAGE_SHIFT;
	}
	code->over_limit = file == ERR_PTR(-ENFILE);
	return file == ERR_PTR(-ENOMEM) ? -ENOMEM : 0;
}

static void init_list(struct kstrobe_session *session, struct kstrobe_ranges *ranges)
{
	ranges->id = atomic64_inc_return(&session->spaces.last_list_id);
	atomic_set(&ranges->refs, 1);
}

static void append(struct kstrobe_ranges *ranges, const struct kstrobe_code *code)
{
	ranges->code[ranges->nr++] = *code;
	ranges->nr_in_files += !!code->file;
	ranges->has_anonymous |= !code->file && !code->over_limit;
}

/*
 * A JIT reserves room after its code, and grows into that. Without the hooks nothing would
 * announce it, since exec_vm leaves out code that is writable. So the room counts as code.
 */
static void include_reserve(struct kstrobe_ranges *ranges, const struct vm_area_struct *vma)
{
	struct kstrobe_code *last;

	if (!ranges->nr || vma->vm_file || vma->vm_flags & (VM_READ | VM_WRITE | VM_EXEC))
		return;
	last = &ranges->code[ranges->nr - 1];
	if (!last->file && !last->over_limit && last->end == vma->vm_start)
		last->end = vma->vm_end;
}

static u32 count_code(struct mm_struct *mm)
{
	VMA_ITERATOR(iterator, mm, 0);
	struct vm_area_struct *vma;
	u32 count = 0;

	for_each_vma(iterator, vma)
		count += kstrobe_vma_is_code(vma);
	return count;
}

/* Over the limit it keeps both ends, where a program and its first libraries are. */
struct kstrobe_ranges *kstrobe_ranges_scan(struct kstrobe_session *session, struct mm_struct *mm)
{
	u32 total = count_code(mm), room = min(total, session->config.max_ranges);
	struct kstrobe_ranges *ranges = kstrobe_alloc(struct_size(ranges, code, room));
	struct vm_area_struct *vma;
	struct kstrobe_code code;
	u32 skip = total - room;

	VMA_ITERATOR(iterator, mm, 0);

	if (!ranges)
		return NULL;
	init_list(session, ranges);
	ranges->partial = skip;

	for_each_vma(iterator, vma) {
		if (session->spaces.blind)
			include_reserve(ranges, vma);
		if (!kstrobe_vma_is_code(vma) || ranges->nr == room)
			continue;
		if (skip && ranges->nr == room / 2) {
			skip--;
			continue;
		}
		if (describe(session, vma, &code, true)) {
			kstrobe_ranges_put(ranges);
			return NULL;
		}
		append(ranges, &code);
		cond_resched();
	}
	return ranges;
}

static bool covers(const struct kstrobe_code *old, const struct kstrobe_code *code)
{
	return old && old->start <= code->start && old->end >= code->end &&
	       old->file == code->file && old->over_limit == code->over_limit &&
	       (!code->file || old->start - old->offset == code->start - code->offset);
}

struct kstrobe_ranges *kstrobe_ranges_extend(struct kstrobe_session *session,
					     struct kstrobe_ranges *older,
					     struct vm_area_struct *vma)
{
	struct kstrobe_ranges *ranges = NULL;
	struct kstrobe_code code;

	if (describe(session, vma, &code, false))
		return NULL;

	/* A JIT that toggles its pages between writable and executable adds nothing. */
	if (covers(kstrobe_ranges_find(older, code.start, code.end), &code))
		ranges = older;
	else if (!older || older->layers < MAX_LAYERS)
		ranges = kstrobe_pool_take(&session->spaces.range_pool);
	if (!ranges || ranges == older) {
		if (code.file)
			kstrobe_file_put(code.file);
		return ranges;
	}

	init_list(session, ranges);
	ranges->older = older;
	ranges->layers = older ? older->layers + 1 : 1;
	ranges->partial = older && older->partial;
	ranges->has_anonymous = older && older->has_anonymous;
	ranges->nr_in_files = older ? older->nr_in_files : 0;
	append(ranges, &code);
	return ranges;
}

void kstrobe_ranges_put(struct kstrobe_ranges *ranges)
{
	while (ranges && atomic_dec_and_test(&ranges->refs)) {
		struct kstrobe_ranges *older = ranges->older;
		u32 i;

		for (i = 0; i < ranges->nr; i++) {
			if (ranges->code[i].file)
				kstrobe_file_put(ranges->code[i].file);
		}
		kstrobe_free_rcu(&ranges->rcu);
		ranges = older;
	}
}

const struct kstrobe_code *kstrobe_ranges_find(const struct kstrobe_ranges *ranges,
					       unsigned long start, unsigned long end)
{
	for (; ranges; ranges = ranges->older) {
		u32 low = 0, high = ranges->nr;

		while (low < high) {
			u32 middle = (low + high) / 2;

			if (ranges->code[middle].end <= start)
				low = middle + 1;
			else
				high = middle;
		}
		if (low < ranges->nr && ranges->code[low].start < end)
			return &ranges->code[low];
	}
	return NULL;
}

u32 kstrobe_ranges_count(const struct kstrobe_ranges *ranges)
{
	u32 count = 0;

	for (; ranges; ranges = ranges->older)
		count += ranges->nr;
	return count;
}

void kstrobe_ranges_copy(struct kstrobe_range *to, u32 room, const struct kstrobe_ranges *ranges)
{
	for (; ranges; ranges = ranges->older) {
		u32 i, count = min(ranges->nr, room);

		for (i = 0; i < count; i++) {
			const struct kstrobe_code *code =
				&ranges->code[i < count / 2 ? i : i + ranges->nr - count];

			*to++ = (struct kstrobe_range) {
				.start = code->start,
				.end = code->end,
				.file_id = code->file ? code->file->id : 0,
				.offset = code->offset,
			};
		}
		room -= count;
	}
}
