/* SPDX-License-Identifier: GPL-2.0-only */
/* Notes the path of each new file, by which it can be found once nothing maps it. */
#ifndef KSTROBE_FILE_NAME_H
#define KSTROBE_FILE_NAME_H

#include "file/file.h"

/* These start and stop the naming threads, as the module is loaded and unloaded. */
int kstrobe_naming_init(void);
void kstrobe_naming_exit(void);

/* Names @file, unless it has a name. It may sleep, and leaves @file unnamed if memory is short. */
void kstrobe_name_now(struct kstrobe_file *file, const struct path *path);
/* A hook calls this to have this CPU's thread name @file, or copy its code if it is special, provided that @vma is still there. */
void kstrobe_name_soon(struct kstrobe_file *file, struct vm_area_struct *vma);

/* Returns NULL if @file has no name yet, or ERR_PTR(-ENAMETOOLONG). A name never changes. */
static inline const char *kstrobe_name_get(struct kstrobe_file *file)
{
	return READ_ONCE(file->name);
}

#endif
