// SPDX-License-Identifier: GPL-2.0-only
/* Keeps a growing string of bytes in memory at first, and then in a temporary file. */
#include <fcntl.h>
#include <unistd.h>

#include "base/log.h"
#include "os/spill.h"

/* A spill that has a file writes to it whenever this many bytes have gathered. */
#define WRITE_SIZE (64UL << 10)

/* /var/tmp comes before /tmp, because /tmp is often in RAM. */
static const char *temporary_directory(void)
{
	const char *chosen = secure_getenv("TMPDIR");

	if (chosen && *chosen)
		return chosen;
	return access("/var/tmp", W_OK | X_OK) ? "/tmp" : "/var/tmp";
}

int kstrobe_temporary_file_failed(int error)
{
	return kstrobe_fail(error, "a large profile needs a temporary file in %s: %s; %s",
			    temporary_directory(), strerror(-error),
			    "set TMPDIR to a directory that has room");
}

int kstrobe_temporary_file(void)
{
	char path[PATH_MAX];
	int fd;

	if (snprintf(path, sizeof(path), "%s/kstrobe-XXXXXX", temporary_directory()) >= PATH_MAX)
		return kstrobe_temporary_file_failed(-ENAMETOOLONG);
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return kstrobe_temporary_file_failed(kstrobe_errno());
	unlink(path);
	return fd;
}

void kstrobe_spill_init(struct kstrobe_spill *spill, size_t memory_limit)
{
	*spill = (struct kstrobe_spill) { .tail_limit = memory_limit, .fd = -1 };
}

void kstrobe_spill_deinit(struct kstrobe_spill *spill)
{
	if (kstrobe_spill_has_file(spill))
		close(spill->fd);
	free(spill->tail.at);
}

int kstrobe_spill_flush(struct kstrobe_spill *spill)
{
	size_t done = 0;

	if (!spill->tail.nr)
		return 0;
	if (!kstrobe_spill_has_file(spill)) {
		int fd = kstrobe_temporary_file();

		if (fd < 0)
			return fd;
		spill->fd = fd;
	}
	while (done < spill->tail.nr) {
		ssize_t size = pwrite(spill->fd, spill->tail.at + done, spill->tail.nr - done,
				      (off_t)(spill->file_size + done));

		if (size < 0 && errno != EINTR)
			return kstrobe_temporary_file_failed(kstrobe_errno());
		done += MAX(size, 0);
	}
	spill->file_size += done;
	spill->tail.nr = 0;
	spill->tail_limit = MIN(spill->tail_limit, WRITE_SIZE);
	if (spill->tail.room > 4 * WRITE_SIZE) {
		free(spill->tail.at);
		spill->tail = (struct kstrobe_buffer) { 0 };
	}
	return 0;
}

int kstrobe_spill_read(const struct kstrobe_spill *spill, uint64_t offset, void *to, size_t size)
{
	uint8_t *at = to;

	while (size && offset < spill->file_size) {
		ssize_t part = pread(spill->fd, at, MIN(size, spill->file_size - offset),
				     (off_t)offset);

		if (part < 0 && errno == EINTR)
			continue;
		if (part <= 0)
			return kstrobe_fail(-EIO, "cannot read a temporary file back: %s",
					    part ? strerror(errno) : "it has been truncated");
		at += part;
		offset += part;
		size -= part;
	}
	if (size)
		memcpy(at, spill->tail.at + (offset - spill->file_size), size);
	return 0;
}

void kstrobe_spill_reader_init(struct kstrobe_spill_reader *reader,
			       const struct kstrobe_spill *spill, uint64_t start, uint64_t end)
{
	reader->spill = spill;
	reader->offset = start;
	reader->end = end;
	reader->at = 0;
	reader->filled = 0;
	reader->error = 0;
}

void kstrobe_spill_reader_refill(struct kstrobe_spill_reader *reader)
{
	size_t size = MIN(sizeof(reader->buffer), reader->end - reader->offset);

	if (!size && !reader->error)
		reader->error = kstrobe_fail(-EIO, "a temporary file ends too soon");
	if (!reader->error)
		reader->error = kstrobe_spill_read(reader->spill, reader->offset, reader->buffer,
						   size);
	reader->offset += size;
	reader->at = 0;
	reader->filled = size;
	if (reader->error) {
		reader->buffer[0] = 0;
		reader->filled = 1;
	}
}
