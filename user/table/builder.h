/* SPDX-License-Identifier: GPL-2.0-only */
/* Gathers functions and their rules in any order, and lays them out as a table. */
#ifndef KSTROBE_TABLE_BUILDER_H
#define KSTROBE_TABLE_BUILDER_H

#include "base/intern.h"
#include "elf/image.h"
#include "table/table.h"
#include "unwind/machine.h"

struct kstrobe_span {
	uint32_t start, end;
	uint32_t first_row, nr_rows;
	enum kstrobe_rule_origin origin;
};

struct kstrobe_draft_row {
	uint32_t offset, rule;
};

struct kstrobe_rule_row {
	struct kstrobe_rule rule;
	uint32_t offset;
};

union kstrobe_rule_words {
	struct kstrobe_rule rule;
	uint64_t word[3];
};

_Static_assert(sizeof(struct kstrobe_rule) == 3 * sizeof(uint64_t), "a rule is three words");

struct kstrobe_recent_rule {
	union kstrobe_rule_words key;
	int number_plus_one;
};

struct kstrobe_builder {
	struct kstrobe_image *image;
	const struct kstrobe_machine *machine;
	size_t max_rows;
	DECLARE_ARRAY(struct kstrobe_span, spans);
	size_t nr_settled;
	DECLARE_ARRAY(struct kstrobe_draft_row, rows);
	size_t first_open_row;
	struct kstrobe_strings rules;
	struct kstrobe_recent_rule recent[512];	/* by hash; a few rules make up most rows */
};

void kstrobe_builder_deinit(struct kstrobe_builder *builder);

/* Adds to the next function. Offsets do not decrease, and the last at one offset holds. */
int kstrobe_builder_row(struct kstrobe_builder *builder, uint32_t offset,
			const struct kstrobe_rule *rule);
/* Likewise. Each rule that finds a caller gains @flags. */
int kstrobe_builder_rows(struct kstrobe_builder *builder, const struct kstrobe_rule_row *rows,
			 size_t nr, uint8_t flags);
/* Returns -EFBIG, with a message. */
int kstrobe_builder_too_many_rows(const struct kstrobe_builder *builder);
/* Makes a function of the rows since the last, from the first of them up to @end. */
int kstrobe_builder_close(struct kstrobe_builder *builder, uint32_t end,
			  enum kstrobe_rule_origin origin);

/* Sorts the functions so far. Of two that overlap, the first ends where the second starts. */
int kstrobe_builder_settle(struct kstrobe_builder *builder);
/* Whether a settled function holds @offset. */
bool kstrobe_builder_covers(const struct kstrobe_builder *builder, uint32_t offset);

int kstrobe_builder_finish(struct kstrobe_builder *builder, struct kstrobe_table *table);

#endif
