// SPDX-License-Identifier: GPL-2.0-only
/* Tells the reader of the new files whose names it has asked for. */
#include <linux/irq_work.h>

#include "file/watch.h"

int kstrobe_watch_add(struct kstrobe_files *files, const struct kstrobe_ioc_file_watch *request)
{
	size_t length = strnlen(request->text, sizeof(request->text));

	lockdep_assert_held(files->lock);
	if (!length || length == sizeof(request->text))
		return -EINVAL;
	if (files->nr_watched == ARRAY_SIZE(files->watched))
		return -ENOSPC;
	files->watched[files->nr_watched++] = *request;
	return 0;
}

int kstrobe_watch_next(struct kstrobe_files *files, struct kstrobe_ioc_file *request)
{
	struct kstrobe_node *node, *ahead;

	lockdep_assert_held(files->lock);
	if (!xchg(&files->has_pending, false))
		return -ENOENT;
	kstrobe_set_for_each(&files->by_id, node, ahead) {
		struct kstrobe_file *file = container_of(node, struct kstrobe_file, by_id);

		if (READ_ONCE(file->is_pending)) {
			WRITE_ONCE(file->is_pending, false);
			WRITE_ONCE(files->has_pending, true);
			request->file_id = file->id;
			return 0;
		}
	}
	return -ENOENT;
}

void kstrobe_watch_check(struct kstrobe_files *files, struct kstrobe_file *file, const char *name)
{
	bool is_wanted = false;
	unsigned int i;

	for (i = 0; i < files->nr_watched && !is_wanted; i++)
		is_wanted = strstr(name, files->watched[i].text);
	if (!is_wanted)
		return;
	WRITE_ONCE(file->is_pending, true);
	/* Pairs with the xchg() in kstrobe_watch_next(), which must find the file. */
	smp_store_release(&files->has_pending, true);
	irq_work_queue(files->wake_reader);
}
