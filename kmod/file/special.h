/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Treats the code that the kernel maps into a process as files: the two vDSOs, and AArch32's signal
 * trampolines and kuser helpers. A reader has only the vDSO of its own kind, so the others are copied
 * from the first target that maps them.
 */
#ifndef KSTROBE_FILE_SPECIAL_H
#define KSTROBE_FILE_SPECIAL_H

#include "file/file.h"

/* Gives each its entry, which stays until the session ends. The opener is the current task. */
int kstrobe_specials_add(struct kstrobe_files *files);

/* Returns the entry for @vma, with a user added, or NULL. The context is as for kstrobe_file_get(). */
struct kstrobe_file *kstrobe_special_get(struct kstrobe_files *files, struct vm_area_struct *vma, bool may_sleep);
/* Copies the code, if @vma maps it. This may sleep, and the caller holds mmap_lock. */
void kstrobe_special_copy(struct kstrobe_file *file, struct vm_area_struct *vma);
/* Waits for a copy that a hook has asked for. Returns true if there is one. */
bool kstrobe_special_await(const struct kstrobe_file *file);

const char *kstrobe_special_name(const struct kstrobe_file *file);

static inline bool kstrobe_is_special(u32 id)
{
	return id == KSTROBE_FILE_VDSO || id >= KSTROBE_FILE_VDSO_32;
}

/* Returns the copy, whose size is in @file->version, or NULL. A copy never changes. */
static inline const void *kstrobe_special_code(const struct kstrobe_file *file)
{
	/* Pairs with the release in kstrobe_special_copy(). */
	return smp_load_acquire(&file->code);
}

#endif
