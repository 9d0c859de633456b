// SPDX-License-Identifier: GPL-2.0-only
/* Copies the API's size-led structures, for callers built against any release. */
#include "base/log.h"
#include "base/sized.h"

#define MAX_SIZE 4096

static int check_size(size_t size)
{
	if (size < sizeof(size_t) || size > MAX_SIZE)
		return kstrobe_fail(-EINVAL, "a structure's size field is not set");
	return 0;
}

int kstrobe_sized_import(void *ours, size_t size, const void *theirs)
{
	size_t i, their_size;

	memset(ours, 0, size);
	if (!theirs)
		return 0;
	their_size = *(const size_t *)theirs;
	if (check_size(their_size))
		return -EINVAL;
	for (i = size; i < their_size; i++) {
		if (((const char *)theirs)[i])
			return kstrobe_fail(-E2BIG, "an option needs a newer libkstrobe");
	}
	memcpy(ours, theirs, MIN(size, their_size));
	return 0;
}

int kstrobe_sized_export(void *theirs, const void *ours, size_t size)
{
	size_t their_size = *(size_t *)theirs;

	if (check_size(their_size))
		return -EINVAL;
	memset(theirs, 0, their_size);
	memcpy(theirs, ours, MIN(size, their_size));
	*(size_t *)theirs = their_size;
	return 0;
}
