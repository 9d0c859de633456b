// SPDX-License-Identifier: GPL-2.0-only
/* Copies the files that have been sampled, in case they go before the reader has read them. */
#include "access/locate.h"
#include "access/preserve.h"
#include "file/copy.h"
#include "file/name.h"

static void hold_if_cached(const struct path *path, void *hold)
{
	kstrobe_hold_if_cached(hold, path);
}

/* Finding a mapping also names the file, in case the naming thread has not been able to run. */
static void preserve(struct kstrobe_access *access, struct kstrobe_file *file)
{
	struct kstrobe_hold hold;

	if (kstrobe_copy_is_wanted(file)) {
		if (!kstrobe_locate_mapped(access, file, hold_if_cached, &hold) && hold.inode)
			kstrobe_copy_make(file, &hold);
	} else if (!kstrobe_name_get(file)) {
		kstrobe_locate_mapped(access, file, NULL, NULL);
	}
}

void kstrobe_preserve_sampled(struct kstrobe_access *access)
{
	struct llist_node *requests = kstrobe_copies_take_requests(access->files);
	struct kstrobe_file *file, *next;

	llist_for_each_entry_safe(file, next, requests, to_copy) {
		preserve(access, file);
		kstrobe_file_unref(file);
	}
}
