// SPDX-License-Identifier: GPL-2.0-only
/* Builds and searches lists of executable ranges. */
#include <linux/hugetlb.h>
#include <linux/mm.h>
#include <linux/sizes.h>

#include "file/special.h"
#include "lib/alloc.h"
#include "track/ranges.h"

/* A search tries each layer in turn, so this bounds a sample's work. */
#define MAX_LAYERS 256

void kstrobe_range_lists_init(struct kstrobe_range_lists *lists, struct kstrobe_files *files,
			      const struct kstrobe_ioc_config *config, struct irq_work *wake_worker)
{
	lists->files = files;
	lists->config = config;
	kstrobe_pool_init(&lists->pool,
			  sizeof(struct kstrobe_ranges) + sizeof(struct kstrobe_code_range),
			  wake_worker);
}

void kstrobe_range_lists_deinit(struct kstrobe_range_lists *lists)
{
	kstrobe_pool_deinit(&lists->pool);
}

void kstrobe_range_lists_refill(struct kstrobe_range_lists *lists)
{
	kstrobe_pool_refill(&lists->pool);
}

/*
 * Shared anonymous memory and huge pages have a file inside the kernel. And a JIT may write its
 * code through one view of a memfd or a temporary file, and run it through another. A loader maps a
 * program privately, even from a memfd.
 */
static bool is_generated(struct vm_area_struct *vma)
{
	return is_vm_hugetlb_page(vma) || vma->vm_flags & VM_SHARED ||
	       (vma->vm_flags & VM_MAYSHARE && !file_inode(vma->vm_file)->i_nlink);
}

/* A frame has 32 bits for the offset. Code past that counts as anonymous. */
static bool has_nameable_file(struct kstrobe_placement placement)
{
	struct vm_area_struct *vma = placement.vma;

	return vma->vm_file && S_ISREG(file_inode(vma->vm_file)->i_mode) && !is_generated(vma) &&
	       placement.pgoff + (placement.size >> PAGE_SHIFT) <= SZ_4G >> PAGE_SHIFT;
}

static int describe(struct kstrobe_range_lists *lists, struct kstrobe_placement placement,
		    struct kstrobe_code_range *code, bool may_sleep)
{
	struct vm_area_struct *vma = placement.vma;
	struct kstrobe_file *file = NULL;

	*code = (struct kstrobe_code_range) {
		.start = placement.start,
		.end = placement.start + placement.size,
		.mapping = vma->vm_file ? vma->vm_file->f_mapping : NULL,
		.has_own_pages = !vma->vm_file || vma->anon_vma,
	};
	if (has_nameable_file(placement))
		file = kstrobe_file_get(lists->files, vma, may_sleep);
	else
		file = kstrobe_special_get(lists->files, vma, may_sleep);

	if (!IS_ERR_OR_NULL(file)) {
		code->file = file;
		code->offset = placement.pgoff << PAGE_SHIFT;
	}
	code->over_limit = file == ERR_PTR(-ENFILE);
	return file == ERR_PTR(-ENOMEM) ? -ENOMEM : 0;
}

static void init_list(struct kstrobe_range_lists *lists, struct kstrobe_ranges *ranges)
{
	ranges->id = atomic64_inc_return(&lists->last_id);
	atomic_set(&ranges->refs, 1);
}

static void append(struct kstrobe_ranges *ranges, const struct kstrobe_code_range *code)
{
	ranges->code[ranges->nr++] = *code;
	ranges->nr_in_files += !!code->file;
	ranges->has_anonymous |= !code->file && !code->over_limit;
}

/*
 * A JIT reserves addresses after its code, and grows into them. Without the hooks nothing would
 * announce that, since exec_vm leaves out code that is writable. So the reserve counts as code.
 */
static void include_reserve(struct kstrobe_ranges *ranges, const struct vm_area_struct *vma)
{
	struct kstrobe_code_range *last;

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

/*
 * If there are too many ranges, a scan keeps both ends, where a program and its first libraries
 * are.
 */
struct kstrobe_ranges *kstrobe_ranges_scan(struct kstrobe_range_lists *lists, struct mm_struct *mm,
					   bool includes_reserves)
{
	u32 total = count_code(mm), wanted = min(total, lists->config->max_ranges);
	struct kstrobe_ranges *ranges = kstrobe_alloc(struct_size(ranges, code, wanted));
	struct vm_area_struct *vma;
	struct kstrobe_code_range code;
	u32 skip = total - wanted;

	VMA_ITERATOR(iterator, mm, 0);

	if (!ranges)
		return NULL;
	init_list(lists, ranges);
	ranges->is_partial = skip;

	for_each_vma(iterator, vma) {
		if (includes_reserves)
			include_reserve(ranges, vma);
		if (!kstrobe_vma_is_code(vma) || ranges->nr == wanted)
			continue;
		if (skip && ranges->nr == wanted / 2) {
			skip--;
			continue;
		}
		if (describe(lists, kstrobe_placement_of(vma), &code, true)) {
			kstrobe_ranges_put(ranges);
			return NULL;
		}
		append(ranges, &code);
		cond_resched();
	}
	return ranges;
}

static bool covers(const struct kstrobe_code_range *old, const struct kstrobe_code_range *code)
{
	return old && old->start <= code->start && old->end >= code->end &&
	       old->file == code->file && old->over_limit == code->over_limit &&
	       (!code->file || old->start - old->offset == code->start - code->offset);
}

struct kstrobe_ranges *kstrobe_ranges_extend(struct kstrobe_range_lists *lists,
					     struct kstrobe_ranges *older,
					     struct kstrobe_placement placement)
{
	struct kstrobe_ranges *ranges = NULL;
	struct kstrobe_code_range code;

	if (describe(lists, placement, &code, false))
		return NULL;

	/* A JIT that toggles its pages between writable and executable adds nothing. */
	if (covers(kstrobe_ranges_find(older, code.start, code.end), &code))
		ranges = older;
	else if (!older || older->layers < MAX_LAYERS)
		ranges = kstrobe_pool_take(&lists->pool);
	if (!ranges || ranges == older) {
		if (code.file)
			kstrobe_file_put(code.file);
		return ranges;
	}

	init_list(lists, ranges);
	ranges->older = older;
	ranges->layers = older ? older->layers + 1 : 1;
	ranges->is_partial = older && older->is_partial;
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

const struct kstrobe_code_range *kstrobe_ranges_find(const struct kstrobe_ranges *ranges,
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

void kstrobe_ranges_copy(struct kstrobe_range *to, u32 wanted, const struct kstrobe_ranges *ranges)
{
	for (; ranges; ranges = ranges->older) {
		u32 i, count = min(ranges->nr, wanted);

		for (i = 0; i < count; i++) {
			const struct kstrobe_code_range *code =
				&ranges->code[i < count / 2 ? i : i + ranges->nr - count];

			*to++ = (struct kstrobe_range) {
				.start = code->start,
				.end = code->end,
				.file_id = code->file ? code->file->id : 0,
				.offset = code->offset,
			};
		}
		wanted -= count;
	}
}
