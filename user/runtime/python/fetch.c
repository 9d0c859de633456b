// SPDX-License-Identifier: GPL-2.0-only
/* Runs the module's own code for describing a code object, on the memory of a running process. */
#include <stdlib.h>

#include "runtime/python/fetch.h"
#include "unwind/runtime/python/describe.h"

#define MAX_LINES	(1U << 20)
#define MAX_SIZE	(sizeof(struct kstrobe_description) + KSTROBE_PYTHON_MAX_NAME + KSTROBE_PYTHON_MAX_SOURCE + \
			 MAX_LINES)

struct fetch {
	struct kstrobe_walk walk;
	struct kstrobe_remote *remote;
};

static __always_inline bool kstrobe_stack_open(struct kstrobe_walk *walk)
{
	return false;
}

static __always_inline bool kstrobe_stack_read(struct kstrobe_walk *walk, __u64 address, __u32 size, __u64 *value)
{
	return false;
}

static __always_inline void kstrobe_stack_close(struct kstrobe_walk *walk)
{
}

static inline int kstrobe_stack_retry(struct kstrobe_walk *walk, __u64 address, __u32 size, __u64 *value)
{
	*value = 0;
	return kstrobe_remote_read(container_of(walk, struct fetch, walk)->remote, address, value, size) ?
		       KSTROBE_WALK_ON : KSTROBE_END_UNREADABLE;
}

static bool has_stamp(const struct kstrobe_python *python, struct kstrobe_walk *walk, uint64_t object, uint64_t stamp)
{
	struct kstrobe_python_reader reader = { .walk = walk, .layout = python->layout };
	__u64 found = kstrobe_python_stamp(&reader, kstrobe_python_object(object), python->layout->minor >= 12,
					   &(struct kstrobe_python_last_source) { 0 });

	return stamp && !reader.has_failed &&
	       (stamp == found || stamp == kstrobe_python_stamp_of_pointers(walk, python->layout, object));
}

struct kstrobe_description *kstrobe_python_fetch(const struct kstrobe_python *python, struct kstrobe_remote *remote,
						 uint64_t frame, uint64_t stamp)
{
	struct fetch fetch = { .walk.memory.budget = UINT32_MAX, .remote = remote };
	struct kstrobe_description *description;

	kstrobe_remote_forget(remote);
	if (!has_stamp(python, &fetch.walk, KSTROBE_FRAME_VALUE(frame), stamp))
		return NULL;
	description = malloc(MAX_SIZE);
	if (!description)
		return NULL;
	kstrobe_python_describe(python, &fetch.walk, frame, stamp, MAX_LINES, description, MAX_SIZE);

	/* The object may have been freed meanwhile. */
	kstrobe_remote_forget(remote);
	if (has_stamp(python, &fetch.walk, KSTROBE_FRAME_VALUE(frame), stamp))
		return description;
	free(description);
	return NULL;
}
