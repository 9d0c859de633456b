// SPDX-License-Identifier: GPL-2.0-only
/* Treats the code that the kernel maps into a process as files. */
#include <linux/auxvec.h>
#include <linux/sched/signal.h>

#include "arch/arch.h"
#include "file/copy.h"
#include "file/name.h"
#include "file/special.h"
#include "file/watch.h"
#include "lib/alloc.h"

#define COPY_TIMEOUT HZ

static const struct {
	u32 id;
	const char *name;
} kinds[KSTROBE_NR_SPECIALS] = {
	{ KSTROBE_FILE_VDSO, "[vdso]" },
	{ KSTROBE_FILE_VDSO_32, "[vdso32]" },
	{ KSTROBE_FILE_SIGPAGE, "[sigpage]" },
	{ KSTROBE_FILE_VECTORS, "[vectors]" },
};

static DEFINE_MUTEX(copy_lock);

static size_t index_of(u32 id)
{
	return id == KSTROBE_FILE_VDSO ? 0 : 1 + id - KSTROBE_FILE_VDSO_32;
}

static u32 vdso_of(const struct mm_struct *mm)
{
	return kstrobe_mm_is_32_bit(mm) ? KSTROBE_FILE_VDSO_32 : KSTROBE_FILE_VDSO;
}

/* A kernel may give 32-bit programs none, and then leaves it out of their auxiliary vector. */
static bool has_vdso(const struct mm_struct *mm)
{
	const u32 *entry = (const u32 *)mm->saved_auxv, *end = (const u32 *)(mm->saved_auxv + AT_VECTOR_SIZE);

	if (!kstrobe_mm_is_32_bit(mm))
		return true;
	while (entry < end && *entry && *entry != AT_SYSINFO_EHDR)
		entry += 2;
	return entry < end && *entry;
}

/* Returns zero for any other mapping. */
static u32 id_of(struct vm_area_struct *vma)
{
	const char *name = !vma->vm_file && vma->vm_ops && vma->vm_ops->name ? vma->vm_ops->name(vma) : NULL;
	size_t i;

	for (i = 0; name && i < ARRAY_SIZE(kinds); i++) {
		if (!strcmp(name, kinds[i].name))
			return i ? kinds[i].id : vdso_of(vma->vm_mm);
	}
	return 0;
}

int kstrobe_specials_add(struct kstrobe_files *files)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(kinds); i++) {
		files->specials[i] = kstrobe_alloc(sizeof(*files->specials[i]));
		if (!files->specials[i])
			goto free_entries;
	}
	for (i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct kstrobe_file *file = files->specials[i];

		file->id = kinds[i].id;
		file->by_id.key = file->id;
		atomic_set(&file->users, 1);
		kref_init(&file->refs);
		kstrobe_copy_never(file);
		kstrobe_set_add(&files->by_id, &file->by_id);
	}
	files->own_vdso = has_vdso(current->mm) ? vdso_of(current->mm) : 0;
	return 0;

free_entries:
	while (i--)
		kstrobe_free(files->specials[i]);
	return -ENOMEM;
}

struct kstrobe_file *kstrobe_special_get(struct kstrobe_files *files, struct vm_area_struct *vma, bool may_sleep)
{
	u32 id = id_of(vma);
	struct kstrobe_file *file;

	if (!id)
		return NULL;
	file = files->specials[index_of(id)];
	atomic_inc(&file->users);
	if (id == files->own_vdso || kstrobe_special_code(file))
		return file;
	if (may_sleep)
		kstrobe_special_copy(file, vma);
	else
		kstrobe_name_soon(file, vma);
	kstrobe_watch_check(files, file, kstrobe_special_name(file));
	return file;
}

bool kstrobe_special_await(const struct kstrobe_file *file)
{
	unsigned long deadline = jiffies + COPY_TIMEOUT;

	while (READ_ONCE(file->naming.mm) && time_before(jiffies, deadline) && !fatal_signal_pending(current))
		schedule_timeout_killable(1);
	/* Pairs with the xchg() by which the request ends, after the copy has been made. */
	smp_rmb();
	return kstrobe_special_code(file);
}

void kstrobe_special_copy(struct kstrobe_file *file, struct vm_area_struct *vma)
{
	size_t size = id_of(vma) == file->id ? kstrobe_arch_special_size(vma) : 0;
	void *code = NULL;

	mutex_lock(&copy_lock);
	if (size && !file->code)
		code = kstrobe_alloc(size);
	if (code) {
		kstrobe_arch_special_read(vma, code);
		file->version.size = size;
		/* Pairs with the acquire in kstrobe_special_code(). */
		smp_store_release(&file->code, code);
	}
	mutex_unlock(&copy_lock);
}

const char *kstrobe_special_name(const struct kstrobe_file *file)
{
	return kinds[index_of(file->id)].name;
}
