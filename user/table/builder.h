/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gathers functions and their rules in any order, and lays them out as a table.
 *
 * A source adds the rows of one function, and then closes that function. Until the table is laid
 * out, a row takes 8 bytes and a function takes 20.
 */
#ifndef KSTROBE_TABLE_BUILDER_H
#define KSTROBE_TABLE_BUILDER_H

#include "base/intern.h"
#include "elf/image.h"
#include "table/table.h"

/* One function: its file offsets, and its rows among the builder's. */
struct kstrobe_span {
	uint32_t start, end;
	uint32_t first_row, nr_rows;
	uint8_t origin;		/* an enum kstrobe_rule_origin */
	bool saves_results;	/* its CFI saves the two registers in which a function returns values */
};

/* A row as the builder keeps it. @rule is a number in the builder's set of rules. */
struct kstrobe_draft_row {
	uint32_t offset, rule;
};

/* A row as a source gives it. */
struct kstrobe_rule_row {
	struct kstrobe_rule rule;
	uint32_t offset;
};

/* A rule for a part of a function, in place of what the function has there. */
struct kstrobe_patch {
	uint32_t start, end;	/* count from the function's start */
	struct kstrobe_rule rule;
};

struct kstrobe_patches {
	struct kstrobe_patch *at;
	size_t nr, room;
};

union kstrobe_rule_words {
	struct kstrobe_rule rule;
	uint64_t word[3];
};

_Static_assert(sizeof(struct kstrobe_rule) == 3 * sizeof(uint64_t), "a rule is three words");

struct kstrobe_cached_rule {
	union kstrobe_rule_words key;
	int number_plus_one;
};

struct kstrobe_builder {
	struct kstrobe_image *image;		/* may be NULL */
	const struct kstrobe_machine *machine;
	size_t max_rows;
	DECLARE_ARRAY(struct kstrobe_span, spans);
	size_t nr_sorted;			/* this many of the first spans are in order */
	DECLARE_ARRAY(struct kstrobe_draft_row, rows);
	size_t first_open_row;			/* the first row of the open function */
	struct kstrobe_struct_set rules;
	struct kstrobe_cached_rule cache[512];	/* a few rules make up most rows */
};

void kstrobe_builder_init(struct kstrobe_builder *builder, struct kstrobe_image *image,
			  const struct kstrobe_machine *machine, size_t max_rows);
void kstrobe_builder_deinit(struct kstrobe_builder *builder);

/*
 * Adds a row to the open function. Offsets must not decrease, and of several rows at one offset the
 * last holds. Fails with -EFBIG if there are too many rows or rules.
 */
int kstrobe_builder_row(struct kstrobe_builder *builder, uint32_t offset,
			const struct kstrobe_rule *rule);
/* Adds several rows in that way, and adds @flags to each rule that finds a caller. */
int kstrobe_builder_rows(struct kstrobe_builder *builder, const struct kstrobe_rule_row *rows,
			 size_t nr, uint8_t flags);
/* Closes the open function, which runs from its first row up to @end. */
int kstrobe_builder_close(struct kstrobe_builder *builder, uint32_t end,
			  enum kstrobe_rule_origin origin);
/* Closes the open function by giving its rows to the function @index, in place of that one's own. */
void kstrobe_builder_replace(struct kstrobe_builder *builder, size_t index);
/* Lays @patches over the function @index, and empties them. No function may be open. */
int kstrobe_builder_patch(struct kstrobe_builder *builder, size_t index, struct kstrobe_patches *patches);
/* Adds and closes a function that has one rule throughout. */
int kstrobe_builder_add_uniform(struct kstrobe_builder *builder, struct kstrobe_extent function,
				const struct kstrobe_rule *rule, enum kstrobe_rule_origin origin);

/* These two return a rule that stays where it is only until the next row is added. */
static inline const struct kstrobe_rule *kstrobe_builder_rule(const struct kstrobe_builder *builder,
							      size_t row)
{
	return kstrobe_struct_set_get(&builder->rules, builder->rows.at[row].rule);
}

const struct kstrobe_rule *kstrobe_builder_rule_at(const struct kstrobe_builder *builder,
						   const struct kstrobe_span *function,
						   uint32_t at);

/* Sorts the functions so far. Of two that overlap, the first then ends where the second starts. */
int kstrobe_builder_sort(struct kstrobe_builder *builder);
/* Returns true if a function that has been sorted holds @offset. */
bool kstrobe_builder_covers(const struct kstrobe_builder *builder, uint32_t offset);

/* No more of a file's code than this is read for its rules. */
#define KSTROBE_MAX_CODE_READ (128U << 20)

/* Returns the most code that is read at a time. */
uint32_t kstrobe_builder_region_size(const struct kstrobe_builder *builder);

/* Lays out the table in @table, which starts out zeroed. */
int kstrobe_builder_finish(struct kstrobe_builder *builder, struct kstrobe_table *table);

#endif
