// SPDX-License-Identifier: GPL-2.0-only
/* Reads a running process's memory, without stopping it. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "os/files.h"
#include "runtime/remote.h"

int kstrobe_remote_init(struct kstrobe_remote *remote, uint32_t tid)
{
	*remote = (struct kstrobe_remote) { .fd = kstrobe_open_proc(tid, "mem", O_RDONLY) };
	if (remote->fd < 0)
		return remote->fd;
	remote->blocks = calloc(KSTROBE_REMOTE_BLOCKS, sizeof(*remote->blocks));
	return remote->blocks ? 0 : -ENOMEM;
}

void kstrobe_remote_deinit(struct kstrobe_remote *remote)
{
	if (remote->fd >= 0)
		close(remote->fd);
	free(remote->blocks);
}

void kstrobe_remote_forget(struct kstrobe_remote *remote)
{
	memset(remote->cached, 0, sizeof(remote->cached));
}

static bool read_afresh(const struct kstrobe_remote *remote, uint64_t address, void *to,
			size_t size)
{
	return address <= INT64_MAX && pread(remote->fd, to, size, (off_t)address) == (ssize_t)size;
}

static const uint8_t *get_block(struct kstrobe_remote *remote, uint64_t number)
{
	size_t slot = number % KSTROBE_REMOTE_BLOCKS;

	if (!remote->blocks)
		return NULL;
	if (remote->cached[slot] != number + 1) {
		remote->cached[slot] = 0;
		if (!read_afresh(remote, number * KSTROBE_REMOTE_BLOCK, remote->blocks[slot],
				 KSTROBE_REMOTE_BLOCK))
			return NULL;
		remote->cached[slot] = number + 1;
	}
	return remote->blocks[slot];
}

bool kstrobe_remote_read(struct kstrobe_remote *remote, uint64_t address, void *to, size_t size)
{
	size_t offset = address % KSTROBE_REMOTE_BLOCK;
	const uint8_t *block;

	if (size > KSTROBE_REMOTE_BLOCK - offset)
		return read_afresh(remote, address, to, size);
	block = get_block(remote, address / KSTROBE_REMOTE_BLOCK);
	if (block)
		memcpy(to, block + offset, size);
	return block;
}

size_t kstrobe_remote_read_some(struct kstrobe_remote *remote, uint64_t address, void *to, size_t size)
{
	size_t done, part;

	for (done = 0; done < size; done += part) {
		part = MIN(KSTROBE_REMOTE_BLOCK - (address + done) % KSTROBE_REMOTE_BLOCK, size - done);
		if (!kstrobe_remote_read(remote, address + done, (char *)to + done, part))
			break;
	}
	return done;
}

uint64_t kstrobe_remote_uint(struct kstrobe_remote *remote, uint64_t address, size_t size)
{
	uint64_t value = 0;

	return kstrobe_remote_read(remote, address, &value, size) ? value : 0;
}

char *kstrobe_remote_string(struct kstrobe_remote *remote, uint64_t address, char *to, size_t room)
{
	size_t done, part;

	for (done = 0; done < room; done += part) {
		part = KSTROBE_REMOTE_BLOCK - (address + done) % KSTROBE_REMOTE_BLOCK;
		part = MIN(part, room - done);
		if (!kstrobe_remote_read(remote, address + done, to + done, part))
			break;
		if (memchr(to + done, '\0', part))
			return to;
	}
	*to = '\0';
	return to;
}
