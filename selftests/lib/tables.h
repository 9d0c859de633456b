/* SPDX-License-Identifier: GPL-2.0-only */
/* A small valid table, and ways to break exactly one thing in it. */
#ifndef KSTROBE_TEST_TABLES_H
#define KSTROBE_TEST_TABLES_H

#include "base/util.h"
#include "uapi/kstrobe_table.h"
#include "unwind/machine.h"

struct small_table {
	struct kstrobe_table_header header;
	struct kstrobe_rule rules[2];
	uint32_t index[3];
	uint32_t rows[3];
};

struct breakage {
	const char *what;
	size_t offset, size;
	uint32_t value;
	enum kstrobe_table_fault fault;
	uint32_t fault_index;
};

extern const struct breakage breakages[];
extern const size_t nr_breakages;

/* @breakage may be NULL. */
struct small_table small_table(const struct kstrobe_machine *machine,
			       const struct breakage *breakage);

#endif
