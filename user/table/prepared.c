// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tables that were compiled on another machine. Stripping can move code within its file, and a
 * debug file has no offsets at all, so each function carries the address that it was linked at.
 */
#include <dirent.h>
#include <zlib.h>

#include "base/log.h"
#include "elf/identity.h"
#include "os/files.h"
#include "table/prepared.h"
#include "table/rows.h"
#include "unwind/validate.h"

#define MAGIC	0x5054534b	/* "KSTP" */
#define VERSION	1

struct function {
	uint64_t address;
	struct kstrobe_extent extent;	/* the function's offsets in the table */
};

/* Documentation/internals/tables.md describes this format. The table follows the functions. */
struct kstrobe_prepared {
	uint32_t magic, version;
	uint32_t crc;			/* covers the build's name, and all that follows */
	uint32_t nr_functions;
	struct function functions[];
};

#define CHECKED_FROM offsetof(struct kstrobe_prepared, nr_functions)

static const struct kstrobe_table_header *table_of(const struct kstrobe_prepared *prepared)
{
	return (const void *)(prepared->functions + prepared->nr_functions);
}

static uint32_t checksum(const struct kstrobe_prepared *prepared, size_t size, const char *build)
{
	return crc32_z(crc32_z(0, (const Bytef *)build, strlen(build)),
		       (const Bytef *)prepared + CHECKED_FROM, size - CHECKED_FROM);
}

int kstrobe_prepared_write(const struct kstrobe_table *table, const struct kstrobe_image *image,
			   FILE *to)
{
	size_t i, nr = table->functions.nr, table_size = kstrobe_table_size(table->data);
	size_t size = sizeof(struct kstrobe_prepared) + nr * sizeof(struct function) + table_size;
	struct kstrobe_prepared *prepared = calloc(1, size);
	char build[KSTROBE_BUILD_SIZE];

	if (!prepared)
		return kstrobe_no_memory();
	*prepared = (struct kstrobe_prepared) {
		.magic = MAGIC,
		.version = VERSION,
		.nr_functions = nr,
	};
	for (i = 0; i < nr; i++) {
		prepared->functions[i].extent = table->functions.at[i];
		kstrobe_segments_to_address(&image->segments, table->functions.at[i].start, PF_X,
					    &prepared->functions[i].address);
	}
	memcpy(prepared->functions + nr, table->data, table_size);
	kstrobe_image_identify(image, build);
	prepared->crc = checksum(prepared, size, build);
	fwrite(prepared, size, 1, to);
	free(prepared);
	return 0;
}

int kstrobe_prepared_check_directory(const char *path)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;
	bool found = false;

	if (!directory)
		return kstrobe_fail(-EINVAL, "%s: %s", path, strerror(errno));
	while (!found && (entry = readdir(directory)))
		found = kstrobe_ends_with(entry->d_name, KSTROBE_PREPARED_EXTENSION);
	closedir(directory);
	if (!found)
		return kstrobe_fail(-EINVAL, "%s has no tables from 'kstrobe table --sysroot'",
				    path);
	return 0;
}

/* Returns what is wrong with a file's contents, as the end of a sentence, or NULL. */
static const char *find_fault(const struct kstrobe_prepared *prepared, size_t size,
			      const struct kstrobe_image *image, const char *build)
{
	const struct kstrobe_machine *machine = kstrobe_image_machine(image);
	size_t before_table;
	uint32_t i, at = 0;

	if (size < sizeof(*prepared) || prepared->magic != MAGIC)
		return "is no table";
	if (prepared->version != VERSION)
		return "needs a newer kstrobe";
	before_table = sizeof(*prepared) + prepared->nr_functions * sizeof(struct function);
	if (prepared->crc != checksum(prepared, size, build) || before_table > size || !machine ||
	    kstrobe_table_validate(table_of(prepared), size - before_table, machine, &at))
		return "is damaged, or is another build's";
	for (i = 0; i < prepared->nr_functions; i++) {
		const struct kstrobe_extent *extent = &prepared->functions[i].extent;

		if (extent->start < at || extent->end <= extent->start)
			return "has functions that are out of order";
		at = extent->end;
	}
	return NULL;
}

int kstrobe_prepared_read(const char *directory, const struct kstrobe_image *image,
			  const char *build, struct kstrobe_prepared **prepared)
{
	char *bytes = NULL, path[PATH_MAX];
	const char *fault;
	ssize_t size;

	*prepared = NULL;
	snprintf(path, sizeof(path), "%s/%s" KSTROBE_PREPARED_EXTENSION, directory, build);
	size = kstrobe_read_whole(path, &bytes);
	if (size < 0) {
		free(bytes);
		if (size == -ENOENT)
			return 0;
		return kstrobe_fail((int)size, "%s: %s", path, strerror((int)-size));
	}
	fault = find_fault((const void *)bytes, size, image, build);
	if (fault) {
		free(bytes);
		return kstrobe_fail(-EBADMSG, "%s %s, so it is not used", path, fault);
	}
	*prepared = (void *)bytes;
	return 0;
}

/*
 * Copies the rows of one function, which lies at @from in the prepared table and at @to in the
 * file. @cursor must not be past the function's start, and moves along.
 */
static int add_function(struct kstrobe_builder *builder, const struct kstrobe_table_header *table,
			struct kstrobe_cursor *cursor, struct kstrobe_extent from,
			struct kstrobe_extent to)
{
	int error = kstrobe_builder_row(builder, to.start, kstrobe_table_lookup(table, from.start));
	struct kstrobe_cursor next = *cursor;

	while (!error && kstrobe_next_row(table, &next) &&
	       next.offset < from.start + (to.end - to.start)) {
		*cursor = next;
		if (next.offset > from.start)
			error = kstrobe_builder_row(builder, to.start + (next.offset - from.start),
						    next.rule);
	}
	if (error)
		return error;
	return kstrobe_builder_close(builder, to.end, KSTROBE_FROM_PREPARED);
}

int kstrobe_prepared_add(struct kstrobe_builder *builder, const struct kstrobe_prepared *prepared)
{
	struct kstrobe_cursor cursor = { 0 };
	int error = 0;
	uint32_t i;

	for (i = 0; prepared && i < prepared->nr_functions && !error; i++) {
		const struct function *function = &prepared->functions[i];
		struct kstrobe_extent here;

		if (kstrobe_image_code_extent(builder->image, function->address,
					      function->extent.end - function->extent.start,
					      &here) &&
		    !kstrobe_builder_covers(builder, here.start))
			error = add_function(builder, table_of(prepared), &cursor, function->extent,
					     here);
	}
	return error;
}
