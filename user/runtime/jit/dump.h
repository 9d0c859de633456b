/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a jitdump file while its JIT writes it. Beside each function's name, the file has the time
 * at which it was made and a copy of its code, and may have its lines and its unwind data.
 */
#ifndef KSTROBE_RUNTIME_JIT_DUMP_H
#define KSTROBE_RUNTIME_JIT_DUMP_H

#include "base/bytes.h"
#include "runtime/jit/listing.h"
#include "symbol/lines.h"

/* A part of the file. It is empty if the JIT did not write it. */
struct kstrobe_dump_part {
	uint64_t offset;
	uint32_t size;
};

struct kstrobe_dumped_function {
	uint64_t first_start;		/* where it lay before any move; its lines count from here */
	uint64_t code_offset;
	struct kstrobe_dump_part lines, eh_frame;
};

struct kstrobe_jitdump {
	int fd;
	const char *refusal;		/* why the rest of the file is not used, or NULL */
	uint64_t done;			/* how much of it has been read */
	bool ends_in_record;		/* the rest is only a part of one */
	bool has_times;			/* they are of CLOCK_MONOTONIC */
	uint64_t latest;		/* the time of the last record */
	uint64_t line_bias;		/* what the JIT has added to the address of each line */

	struct kstrobe_jit_listing listing;
	DECLARE_ARRAY(struct kstrobe_dumped_function, functions);	/* one for each of its entries */
	struct kstrobe_dumped_function next;	/* what has come ahead of the next function */
	struct kstrobe_buffer part;		/* the one that was read last */
};

#define KSTROBE_NO_JITDUMP ((struct kstrobe_jitdump) { .fd = -1 })

/* Closes the file too. */
void kstrobe_jitdump_deinit(struct kstrobe_jitdump *dump);
/* Takes in the records that have been written whole since the last call. Returns 0 or -ENOMEM. */
int kstrobe_jitdump_read(struct kstrobe_jitdump *dump);

/* These take an entry's number. What they give holds until the next call, and is empty if it cannot be read. */

struct kstrobe_bytes kstrobe_jitdump_code(struct kstrobe_jitdump *dump, size_t entry);
/* Sets the source and the line in @scope, if the file has them. */
void kstrobe_jitdump_find_line(struct kstrobe_jitdump *dump, size_t entry, uint64_t address,
			       struct kstrobe_scope *scope);
struct kstrobe_bytes kstrobe_jitdump_eh_frame(struct kstrobe_jitdump *dump, size_t entry);

#endif
