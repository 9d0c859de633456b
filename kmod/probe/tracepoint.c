// SPDX-License-Identifier: GPL-2.0-only
/* Attaches handlers to the kernel's tracepoints by name. */
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "probe/tracepoint.h"

struct search {
	const char *name;
	struct tracepoint *found;
};

static void consider(struct tracepoint *point, void *context)
{
	struct search *search = context;

	if (!strcmp(point->name, search->name))
		search->found = point;
}

static struct tracepoint *find(const char *name)
{
	struct search search = { .name = name };

	for_each_kernel_tracepoint(consider, &search);
	return search.found;
}

static void detach_until(const struct kstrobe_tracepoint *list,
			 const struct kstrobe_tracepoint *end, void *data)
{
	for (; list != end && list->name; list++)
		tracepoint_probe_unregister(find(list->name), list->handler, data);
	tracepoint_synchronize_unregister();
}

int kstrobe_tracepoints_attach(const struct kstrobe_tracepoint *list, void *data)
{
	const struct kstrobe_tracepoint *next;

	for (next = list; next->name; next++) {
		struct tracepoint *point = find(next->name);
		int error = point ? tracepoint_probe_register(point, next->handler, data) : -ENOENT;

		if (error) {
			detach_until(list, next, data);
			return error;
		}
	}
	return 0;
}

void kstrobe_tracepoints_detach(const struct kstrobe_tracepoint *list, void *data)
{
	detach_until(list, NULL, data);
}
