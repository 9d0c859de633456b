// SPDX-License-Identifier: GPL-2.0-only
/* Reads a jitdump file while its JIT writes it. Nothing in the file is trusted. */
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/jit/dump.h"

#define MAGIC			0x4a695444
#define HEADER_SIZE		40
#define HAS_CYCLE_COUNTS	1
/* V8 signs the header's padding with this, and adds the size of an ELF header to each line's address. */
#define V8_PADDING		0xdeadbeef
#define V8_LINE_BIAS		64

#define PREFIX_SIZE		16	/* a record's type, size and time */
#define MAX_NAME		4096
#define MAX_HEAD		(64 + MAX_NAME)
#define MAX_PART		(4U << 20)
/* This stands in place of a file's name that is the same as the last line's. */
#define SAME_FILE		"\xff"

enum { LOAD, MOVE, LINES, CLOSE, UNWIND_DATA };

struct record {
	uint64_t offset, time;
	uint32_t size;
	const uint8_t *start;
	struct kstrobe_bytes head;	/* the rest of its first bytes */
};

void kstrobe_jitdump_deinit(struct kstrobe_jitdump *dump)
{
	if (dump->fd >= 0)
		close(dump->fd);
	kstrobe_jit_listing_deinit(&dump->listing);
	free(dump->functions.at);
	free(dump->part.at);
}

/* Returns no bytes if the part cannot be read. */
static struct kstrobe_bytes read_part(struct kstrobe_jitdump *dump, struct kstrobe_dump_part part)
{
	if (part.size > MAX_PART || kstrobe_array_reserve(&dump->part, part.size) ||
	    pread(dump->fd, dump->part.at, part.size, (off_t)part.offset) != (ssize_t)part.size)
		part.size = 0;
	return kstrobe_bytes(dump->part.at, part.size);
}

static uint64_t read_u64(struct kstrobe_bytes *bytes)
{
	return kstrobe_read_uint(bytes, sizeof(uint64_t));
}

static void read_header(struct kstrobe_jitdump *dump)
{
	struct kstrobe_bytes bytes = read_part(dump, (struct kstrobe_dump_part) { .size = HEADER_SIZE });
	uint32_t magic = kstrobe_read_u32(&bytes), size;

	kstrobe_read_u32(&bytes);	/* the version */
	size = kstrobe_read_u32(&bytes);
	kstrobe_read_u32(&bytes);	/* the machine */
	dump->line_bias = kstrobe_read_u32(&bytes) == V8_PADDING ? V8_LINE_BIAS : 0;
	kstrobe_read_u32(&bytes);	/* the process */
	read_u64(&bytes);		/* the time */
	dump->has_times = !(read_u64(&bytes) & HAS_CYCLE_COUNTS);
	if (magic != MAGIC || size < HEADER_SIZE)
		dump->refusal = "does not start as a jitdump file does";
	dump->done = size;
}

/* Returns what is left of the record, from where its head has been read up to. */
static struct kstrobe_dump_part rest_of(const struct record *record)
{
	uint32_t used = record->head.at - record->start;

	return (struct kstrobe_dump_part) { .offset = record->offset + used, .size = record->size - used };
}

static int add_function(struct kstrobe_jitdump *dump, struct kstrobe_jit_entry entry,
			struct kstrobe_dumped_function function)
{
	int result;

	if (kstrobe_array_reserve(&dump->functions, dump->functions.nr + 1))
		return -ENOMEM;
	result = kstrobe_jit_listing_add(&dump->listing, entry);
	/* An entry may have been added even after an error. */
	if (dump->functions.nr < dump->listing.entries.nr)
		dump->functions.at[dump->functions.nr++] = function;
	return MIN(result, 0);
}

/* Passes the process, the thread, and an address that only perf uses. */
static void skip_origin(struct record *record)
{
	kstrobe_bytes_take(&record->head, 2 * sizeof(uint64_t));
}

static int take_load(struct kstrobe_jitdump *dump, struct record *record)
{
	struct kstrobe_jit_entry entry = { .since = record->time, .sure_since = record->time };
	struct kstrobe_dumped_function function = dump->next;
	char name[MAX_NAME];

	dump->next = (struct kstrobe_dumped_function) { 0 };
	skip_origin(record);
	entry.start = read_u64(&record->head);
	entry.size = read_u64(&record->head);
	read_u64(&record->head);	/* the function's number */
	if (record->head.bad || entry.size >= rest_of(record).size)
		return 0;
	snprintf(name, sizeof(name), "%.*s", (int)kstrobe_bytes_left(&record->head), record->head.at);
	entry.name = name;

	if (function.first_start != entry.start)
		function.lines.size = 0;
	function.first_start = entry.start;
	/* A record may have padding after its code, so only a name that is too long is measured from the end. */
	function.code_offset = strlen(name) < MAX_NAME - 1 ? rest_of(record).offset + strlen(name) + 1 :
							     record->offset + record->size - entry.size;
	return add_function(dump, entry, function);
}

static int take_move(struct kstrobe_jitdump *dump, struct record *record)
{
	struct kstrobe_jit_entry entry;
	int old;

	skip_origin(record);
	old = kstrobe_jit_listing_find(&dump->listing, read_u64(&record->head), UINT64_MAX);
	if (old < 0)
		return 0;
	entry = dump->listing.entries.at[old];
	entry.start = read_u64(&record->head);
	entry.since = record->time;
	entry.sure_since = record->time;
	return record->head.bad ? 0 : add_function(dump, entry, dump->functions.at[old]);
}

static void take_lines(struct kstrobe_jitdump *dump, struct record *record)
{
	dump->next.first_start = read_u64(&record->head);
	dump->next.lines = rest_of(record);
}

/* The data is an .eh_frame, and then its .eh_frame_hdr. */
static void take_unwind_data(struct kstrobe_jitdump *dump, struct record *record)
{
	uint64_t size = read_u64(&record->head), header_size = read_u64(&record->head);

	read_u64(&record->head);	/* how much of it the JIT has mapped */
	dump->next.eh_frame = rest_of(record);
	dump->next.eh_frame.size = size <= dump->next.eh_frame.size && header_size <= size ? size - header_size : 0;
}

/* Returns 1, or 0 if the next record is not there yet, or -ENOMEM. */
static int read_record(struct kstrobe_jitdump *dump, uint64_t file_size)
{
	struct kstrobe_dump_part head = { .offset = dump->done, .size = MIN(file_size - dump->done, MAX_HEAD) };
	struct kstrobe_bytes bytes = read_part(dump, head);
	struct record record = { .offset = dump->done, .start = bytes.at };
	uint32_t type = kstrobe_read_u32(&bytes);

	record.size = kstrobe_read_u32(&bytes);
	record.time = read_u64(&bytes);
	dump->ends_in_record = bytes.bad || record.size > file_size - dump->done;
	if (dump->ends_in_record)
		return 0;
	if (record.size < PREFIX_SIZE) {
		/* A JIT may extend its file ahead of what it has written. */
		if (type || record.size)
			dump->refusal = "is damaged";
		return 0;
	}
	record.head = kstrobe_bytes_take(&bytes, MIN(record.size, head.size) - PREFIX_SIZE);
	dump->done += record.size;

	/* A time in the future is of some other clock. */
	dump->has_times &= record.time <= kstrobe_now();
	if (!dump->has_times)
		record.time = 0;
	dump->latest = record.time;
	if (type == LINES)
		take_lines(dump, &record);
	if (type == UNWIND_DATA)
		take_unwind_data(dump, &record);
	if ((type == LOAD && take_load(dump, &record)) || (type == MOVE && take_move(dump, &record)))
		return -ENOMEM;
	return 1;
}

int kstrobe_jitdump_read(struct kstrobe_jitdump *dump)
{
	struct stat status;
	int result = 1;

	if (dump->fd < 0 || fstat(dump->fd, &status) || status.st_size < HEADER_SIZE)
		return 0;
	if (!dump->done && !dump->refusal)
		read_header(dump);
	while (result > 0 && !dump->refusal && dump->done < (uint64_t)status.st_size)
		result = read_record(dump, status.st_size);
	return MIN(result, 0);
}

struct kstrobe_bytes kstrobe_jitdump_code(struct kstrobe_jitdump *dump, size_t entry)
{
	return read_part(dump, (struct kstrobe_dump_part) {
		.offset = dump->functions.at[entry].code_offset, .size = dump->listing.entries.at[entry].size,
	});
}

/* Each line holds from its address up to the next higher one. */
void kstrobe_jitdump_find_line(struct kstrobe_jitdump *dump, size_t entry, uint64_t address,
			       struct kstrobe_scope *scope)
{
	const struct kstrobe_dumped_function *function = &dump->functions.at[entry];
	uint64_t wanted = address - dump->listing.entries.at[entry].start, best = 0;
	struct kstrobe_bytes bytes = read_part(dump, function->lines);
	uint64_t count = read_u64(&bytes);
	const char *source = NULL;

	while (count-- && !bytes.bad) {
		uint64_t offset = read_u64(&bytes) - dump->line_bias - function->first_start;
		uint32_t line = kstrobe_read_u32(&bytes);
		const char *name;

		kstrobe_read_u32(&bytes);	/* the column */
		name = kstrobe_read_string(&bytes);
		if (strcmp(name, SAME_FILE) != 0)
			source = name;
		if (bytes.bad || offset > wanted || offset < best || !source || !*source)
			continue;
		best = offset;
		scope->source = source;
		scope->line = line <= INT32_MAX ? line : 0;
	}
}

struct kstrobe_bytes kstrobe_jitdump_eh_frame(struct kstrobe_jitdump *dump, size_t entry)
{
	return read_part(dump, dump->functions.at[entry].eh_frame);
}
