/* SPDX-License-Identifier: GPL-2.0-only */
/* Compiles an ELF file's unwind table, from the best source that each function has. */
#ifndef KSTROBE_TABLE_TABLE_H
#define KSTROBE_TABLE_TABLE_H

#include "elf/image.h"
#include "uapi/kstrobe_table.h"
#include "unwind/machine.h"

/* The sources of rules, from the best to the worst. */
enum kstrobe_rule_origin {
	KSTROBE_FROM_EH_FRAME,
	KSTROBE_FROM_GO,
	KSTROBE_FROM_DEBUG_FRAME,
	KSTROBE_FROM_PREPARED,
	KSTROBE_FROM_CODE,
	KSTROBE_NR_ORIGINS,
};

#define KSTROBE_ALL_ORIGINS ((1U << KSTROBE_NR_ORIGINS) - 1)

struct kstrobe_table {
	struct kstrobe_table_header *data;		/* the table, as the module takes it */
	struct kstrobe_extents functions;
	uint64_t bytes_from[KSTROBE_NR_ORIGINS];	/* how much code each source covers */
	uint64_t bytes_unknown;				/* code with no rule, less padding */
	bool lacks_cfi;					/* a fifth of the code or more has no CFI */
};

struct kstrobe_table_input {
	struct kstrobe_image *image;
	struct kstrobe_image *debug;		/* the image's debug file, or NULL */
	unsigned int origins;			/* a bit for each source to use */
	size_t max_rows;			/* 0 for no limit but the format's */
	struct kstrobe_prepared *prepared;	/* the image's prepared table, or NULL */
};

static inline uint64_t kstrobe_table_cfi_bytes(const struct kstrobe_table *table)
{
	return table->bytes_from[KSTROBE_FROM_EH_FRAME] + table->bytes_from[KSTROBE_FROM_GO] +
	       table->bytes_from[KSTROBE_FROM_DEBUG_FRAME] +
	       table->bytes_from[KSTROBE_FROM_PREPARED];
}

/* Fails with -EBADMSG for damage, -EFBIG at a limit, and -ENOTSUP for another machine. */
int kstrobe_table_compile(const struct kstrobe_table_input *input, struct kstrobe_table **table);
/* Makes a table with no rows, for a file that has no rules to give. */
int kstrobe_table_create_empty(const struct kstrobe_machine *machine, struct kstrobe_table **table);

#endif
