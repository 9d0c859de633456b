// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recognizes anonymous code that is a copy of a file's. The file's other segments are still mapped
 * around such a copy, and they say which of its bytes belong there.
 */
#include <fcntl.h>
#include <unistd.h>

#include "device/device.h"
#include "device/mapped.h"
#include "elf/image.h"
#include "os/files.h"
#include "runtime/jit/remap.h"

#define MAX_RANGES	4096
/* A linker leaves no more than this between two segments. */
#define MAX_GAP		(4U << 20)
#define LARGEST_PAGE	65536
/* The copy is compared with the file in this many places. One may differ, as with a breakpoint. */
#define NR_PROBES	8
#define PROBE_SIZE	256
/* The module forgets a file that nothing maps, unless it is added again and again. */
#define RENEWAL		NSEC_PER_SEC
/* A copy may still be being filled, so it is compared again, at intervals that double. */
#define FIRST_RETRY	NSEC_PER_MSEC
#define MAX_RETRIES	14

enum verdict { UNRELATED, DIFFERS, IS_COPY };

void kstrobe_remaps_deinit(struct kstrobe_remaps *remaps)
{
	kstrobe_pairs_deinit(&remaps->ranges);
	free(remaps->all.at);
	free(remaps->mappings.at);
}

/* A line is "START-END rwxp OFFSET DEVICE INODE PATH". */
static int add_line(struct kstrobe_remaps *remaps, char *line)
{
	struct kstrobe_file_mapping mapping = { .start = strtoull(line, &line, 16) };

	mapping.end = strtoull(line + !!*line, &line, 16);
	if (strlen(line) < strlen(" rwxp") || line[4] != 'p' || !strchr(line, '/'))
		return 0;
	mapping.offset = strtoull(line + strlen(" rwxp"), NULL, 16);
	return kstrobe_array_push(&remaps->mappings, mapping);
}

static int read_mappings(struct kstrobe_remaps *remaps)
{
	char *line = NULL;
	size_t size = 0;
	int fd, error = 0;
	FILE *file;

	remaps->has_mappings = true;
	remaps->mappings.nr = 0;
	remaps->tid = kstrobe_space_thread(remaps->device, remaps->space);
	fd = kstrobe_open_proc(remaps->tid, "maps", O_RDONLY);
	if (fd < 0)
		return 0;
	file = fdopen(fd, "r");
	if (!file) {
		close(fd);
		return kstrobe_no_memory();
	}
	while (!error && getline(&line, &size, file) > 0)
		error = add_line(remaps, line);
	free(line);
	fclose(file);
	return error;
}

static bool has_same_bytes(struct kstrobe_remaps *remaps, const struct kstrobe_image *image,
			   const struct kstrobe_range *copy)
{
	uint64_t size = copy->end - copy->start, part = MIN(size, PROBE_SIZE);
	uint8_t ours[PROBE_SIZE], theirs[PROBE_SIZE];
	unsigned int i, nr_same = 0;

	for (i = 0; i < NR_PROBES; i++) {
		uint64_t at = (size - part) * i / (NR_PROBES - 1);

		nr_same += kstrobe_remote_read(remaps->remote, copy->start + at, theirs, part) &&
			   !kstrobe_image_read(image, copy->offset + at, ours, part) && !memcmp(ours, theirs, part);
	}
	return nr_same >= NR_PROBES - 1;
}

/* Narrows @copy to the code that the file has there, given what was added to the file's addresses. */
static enum verdict compare(struct kstrobe_remaps *remaps, const struct kstrobe_image *image, uint64_t bias,
			    struct kstrobe_range *copy)
{
	size_t i;

	for (i = 0; i < image->segments.nr; i++) {
		const GElf_Phdr *segment = &image->segments.at[i];
		uint64_t start = bias + segment->p_vaddr;
		struct kstrobe_range part = { .start = MAX(start, copy->start), .end = MIN(start + segment->p_filesz, copy->end) };

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) || part.start >= part.end ||
		    segment->p_offset + (part.end - start) > UINT32_MAX)
			continue;
		part.offset = segment->p_offset + (part.start - start);
		if (!has_same_bytes(remaps, image, &part))
			return DIFFERS;
		*copy = part;
		return IS_COPY;
	}
	return UNRELATED;
}

/* Two segments can share a page of the file, so each one that @neighbour could be of is tried. */
static enum verdict try_file(struct kstrobe_remaps *remaps, const struct kstrobe_file_mapping *neighbour,
			     struct kstrobe_range *copy)
{
	struct kstrobe_ioc_file_add adding = { .fd = kstrobe_open_mapping(remaps->tid, neighbour->start, neighbour->end) };
	enum verdict verdict = UNRELATED;
	struct kstrobe_image *image;
	size_t i;

	if (adding.fd < 0 || kstrobe_image_open_fd(adding.fd, &image))
		return UNRELATED;
	for (i = 0; i < image->segments.nr && verdict != IS_COPY; i++) {
		const GElf_Phdr *segment = &image->segments.at[i];
		uint64_t bias = neighbour->start - neighbour->offset - (segment->p_vaddr - segment->p_offset);
		enum verdict found;

		if (segment->p_type != PT_LOAD || neighbour->offset + LARGEST_PAGE <= segment->p_offset ||
		    neighbour->offset >= segment->p_offset + segment->p_filesz)
			continue;
		found = compare(remaps, image, bias, copy);
		verdict = MAX(verdict, found);
	}
	if (verdict == IS_COPY && !kstrobe_device_call(remaps->device, KSTROBE_IOC_FILE_ADD, &adding))
		copy->file_id = adding.file_id;
	kstrobe_image_close(image);
	return verdict;
}

static void look(struct kstrobe_remaps *remaps, const struct kstrobe_range *range, struct kstrobe_remap *remap,
		 uint64_t now)
{
	size_t before = kstrobe_array_rank(&remaps->mappings, end, range->start);
	size_t after = kstrobe_array_rank(&remaps->mappings, start, range->end - 1);
	enum verdict verdict = UNRELATED, second = UNRELATED;
	struct kstrobe_range copy = *range;
	uint8_t code[KSTROBE_REMOTE_BLOCK + 1];

	if (before && range->start - remaps->mappings.at[before - 1].end <= MAX_GAP)
		verdict = try_file(remaps, &remaps->mappings.at[before - 1], &copy);
	if (verdict != IS_COPY && after < remaps->mappings.nr && remaps->mappings.at[after].start - range->end <= MAX_GAP)
		second = try_file(remaps, &remaps->mappings.at[after], &copy);
	verdict = MAX(verdict, second);

	/* Once the process has gone, what was found before stands. A read of this size is not cached. */
	if (verdict != IS_COPY && !kstrobe_remote_read(remaps->remote, range->start, code, sizeof(code)))
		return;
	remap->copy = copy;
	if (verdict == IS_COPY)
		remap->next_look = now + RENEWAL;
	else if (verdict == DIFFERS && remap->nr_mismatches < MAX_RETRIES)
		remap->next_look = now + (FIRST_RETRY << remap->nr_mismatches++);
	else
		remap->next_look = UINT64_MAX;
}

int kstrobe_remaps_apply(struct kstrobe_remaps *remaps, struct kstrobe_range *range, uint64_t now)
{
	struct kstrobe_remap *remap;
	int index;

	if (remaps->all.nr == MAX_RANGES) {
		kstrobe_pairs_deinit(&remaps->ranges);
		remaps->ranges = (struct kstrobe_pairs) { 0 };
		remaps->all.nr = 0;
	}
	index = kstrobe_pairs_intern(&remaps->ranges, range->start, range->end);
	if (index < 0 || kstrobe_array_extend(&remaps->all, index + 1UL))
		return -ENOMEM;
	remap = &remaps->all.at[index];

	if (now >= remap->next_look && !remaps->has_mappings && read_mappings(remaps))
		return -ENOMEM;
	if (now >= remap->next_look && remaps->mappings.nr)
		look(remaps, range, remap, now);
	if (remap->copy.file_id)
		*range = remap->copy;
	return 0;
}
