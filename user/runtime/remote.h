/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a running process's memory, without stopping it. A descriptor stays with the address
 * space that it was opened on, so after an exit or an exec it reads nothing.
 */
#ifndef KSTROBE_RUNTIME_REMOTE_H
#define KSTROBE_RUNTIME_REMOTE_H

#include "base/util.h"

#define KSTROBE_REMOTE_BLOCK	2048
#define KSTROBE_REMOTE_BLOCKS	64

struct kstrobe_remote {
	int fd;
	uint64_t cached[KSTROBE_REMOTE_BLOCKS];		/* each block's number, plus one */
	uint8_t (*blocks)[KSTROBE_REMOTE_BLOCK];
};

/* Returns 0 or a negative errno, and sets no message. Call kstrobe_remote_deinit() in either case. */
int kstrobe_remote_init(struct kstrobe_remote *remote, uint32_t tid);
void kstrobe_remote_deinit(struct kstrobe_remote *remote);

/* Small reads come from copies, until this is called. */
void kstrobe_remote_forget(struct kstrobe_remote *remote);
bool kstrobe_remote_read(struct kstrobe_remote *remote, uint64_t address, void *to, size_t size);
/* Reads as many of the first bytes as it can, and returns how many that was. */
size_t kstrobe_remote_read_some(struct kstrobe_remote *remote, uint64_t address, void *to, size_t size);
/* Reads a number of up to 8 bytes. Returns zero if it cannot be read. */
uint64_t kstrobe_remote_uint(struct kstrobe_remote *remote, uint64_t address, size_t size);
/* Returns @to, which is empty if the string cannot be read or does not fit. */
char *kstrobe_remote_string(struct kstrobe_remote *remote, uint64_t address, char *to, size_t room);

#endif
