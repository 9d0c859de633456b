// SPDX-License-Identifier: GPL-2.0-only
/* Tells from the headers of its chunks whether a capture is worth keeping. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/format.h"
#include "capture/survey.h"

static bool has_header(int fd)
{
	struct kstrobe_capture_header header;

	return pread(fd, &header, sizeof(header), 0) == sizeof(header) &&
	       !memcmp(header.magic, KSTROBE_CAPTURE_MAGIC, sizeof(header.magic)) &&
	       kstrobe_capture_version_is_known(header.version);
}

/* What cannot be understood, or follows the end as another capture would, counts as contents. */
static struct kstrobe_survey survey_chunks(int fd, off_t size)
{
	off_t at = sizeof(struct kstrobe_capture_header);
	struct kstrobe_survey survey = { 0 };
	struct kstrobe_chunk chunk;

	while (!survey.is_whole && at + (off_t)sizeof(chunk) <= size) {
		if (pread(fd, &chunk, sizeof(chunk), at) != sizeof(chunk) || !chunk.type ||
		    chunk.size > KSTROBE_MAX_CHUNK)
			return (struct kstrobe_survey) { .has_contents = true };
		at += (off_t)sizeof(chunk) + chunk.size;
		survey.has_contents |= chunk.type == KSTROBE_CHUNK_SAMPLES && at <= size;
		survey.is_whole = chunk.type == KSTROBE_CHUNK_END;
	}
	survey.goes_on = survey.is_whole && at < size;
	survey.has_contents |= survey.goes_on;
	return survey;
}

struct kstrobe_survey kstrobe_capture_survey(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	struct kstrobe_survey survey = { .has_contents = true };
	struct stat status;

	if (fd < 0)
		return (struct kstrobe_survey) { .has_contents = errno != ENOENT };
	if (!fstat(fd, &status)) {
		if (has_header(fd))
			survey = survey_chunks(fd, status.st_size);
		else
			survey.has_contents = status.st_size;
	}
	close(fd);
	return survey;
}
