// SPDX-License-Identifier: GPL-2.0-only
/* Gathers functions and their rules in any order, and lays them out as a table. */
#include "base/log.h"
#include "table/builder.h"
#include "unwind/lookup.h"

void kstrobe_builder_deinit(struct kstrobe_builder *builder)
{
	free(builder->spans.at);
	free(builder->rows.at);
	kstrobe_strings_deinit(&builder->rules);
}

int kstrobe_builder_too_many_rows(const struct kstrobe_builder *builder)
{
	return kstrobe_fail(-EFBIG, "its table has more than %zu rows, the limit (max-rows)",
			    builder->max_rows);
}

static int intern_rule(struct kstrobe_builder *builder, const struct kstrobe_rule *rule)
{
	int number = kstrobe_strings_intern(&builder->rules, rule, sizeof(*rule));

	if (number >= (int)KSTROBE_TABLE_MAX_RULES)
		return kstrobe_fail(-EFBIG, "its table has more than %u distinct rules, the limit",
				    KSTROBE_TABLE_MAX_RULES);
	return number;
}

/* The rule goes by words, since a load of a byte just stored with its neighbours is slow. */
static inline int number_rule(struct kstrobe_builder *builder, const struct kstrobe_rule *rule,
			      uint8_t flags)
{
	const unsigned int flags_shift = 8 * offsetof(struct kstrobe_rule, flags);
	union kstrobe_rule_words own = { *rule };
	struct kstrobe_recent_rule *recent;
	uint64_t first = own.word[0] | (uint64_t)flags << flags_shift;

	recent = &builder->recent[kstrobe_hash(own.word[1], first + 3 * own.word[2]) %
				  ARRAY_SIZE(builder->recent)];
	if (recent->key.word[0] != first || recent->key.word[1] != own.word[1] ||
	    recent->key.word[2] != own.word[2] || recent->number_plus_one <= 0) {
		recent->key.rule = *rule;
		recent->key.rule.flags |= flags;
		recent->number_plus_one = intern_rule(builder, &recent->key.rule) + 1;
	}
	return recent->number_plus_one - 1;
}

static __always_inline int add_row(struct kstrobe_builder *builder, uint32_t offset, int number)
{
	size_t nr = builder->rows.nr;

	if (number < 0)
		return number;
	if (nr > builder->first_open_row && builder->rows.at[nr - 1].offset == offset)
		builder->rows.nr = --nr;
	if (nr > builder->first_open_row && builder->rows.at[nr - 1].rule == (uint32_t)number)
		return 0;
	/* Rows merge across functions later, so the exact count is checked at the end. */
	if (nr / 2 > builder->max_rows)
		return kstrobe_builder_too_many_rows(builder);
	return kstrobe_array_push(&builder->rows, (struct kstrobe_draft_row) { offset, number });
}

int kstrobe_builder_row(struct kstrobe_builder *builder, uint32_t offset,
			const struct kstrobe_rule *rule)
{
	return add_row(builder, offset, number_rule(builder, rule, 0));
}

int kstrobe_builder_rows(struct kstrobe_builder *builder, const struct kstrobe_rule_row *rows,
			 size_t nr, uint8_t flags)
{
	int error = 0;

	for (; nr && !error; nr--, rows++) {
		uint8_t own_flags = rows->rule.kind >= KSTROBE_RULE_OFFSET ? flags : 0;

		error = add_row(builder, rows->offset, number_rule(builder, &rows->rule, own_flags));
	}
	return error;
}

int kstrobe_builder_close(struct kstrobe_builder *builder, uint32_t end,
			  enum kstrobe_rule_origin origin)
{
	size_t first = builder->first_open_row;

	builder->first_open_row = builder->rows.nr;
	if (first == builder->rows.nr || builder->rows.at[first].offset >= end)
		return 0;
	return kstrobe_array_push(&builder->spans, (struct kstrobe_span) {
		builder->rows.at[first].offset, end, first, builder->rows.nr - first, origin });
}

int kstrobe_builder_settle(struct kstrobe_builder *builder)
{
	struct kstrobe_span *spans = builder->spans.at;
	size_t i, kept = 0;

	if (builder->nr_settled == builder->spans.nr)
		return 0;
	if (kstrobe_array_sort_by_start(&builder->spans))
		return -ENOMEM;
	for (i = 0; i < builder->spans.nr; i++) {
		if (kept && spans[kept - 1].start == spans[i].start)
			continue;
		if (kept)
			spans[kept - 1].end = MIN(spans[kept - 1].end, spans[i].start);
		spans[kept++] = spans[i];
	}
	builder->spans.nr = kept;
	builder->nr_settled = kept;
	return 0;
}

bool kstrobe_builder_covers(const struct kstrobe_builder *builder, uint32_t offset)
{
	__typeof__(builder->spans) settled = { builder->spans.at, builder->nr_settled, 0 };
	size_t rank = kstrobe_array_rank(&settled, start, offset);

	return rank && offset < settled.at[rank - 1].end;
}

/* Where the rows go, in order. */
struct layout {
	struct kstrobe_table_header *header;
	uint32_t *index, *rows;
	uint32_t nr_indexed;
	uint32_t last_rule;
};

static inline void put_row(struct layout *layout, uint32_t offset, uint32_t rule)
{
	struct kstrobe_table_header *header = layout->header;
	uint32_t page = (offset >> KSTROBE_TABLE_PAGE_SHIFT) - header->first_page;

	if (rule == layout->last_rule)
		return;
	while (layout->nr_indexed <= page)
		layout->index[layout->nr_indexed++] = header->nr_rows;
	layout->rows[header->nr_rows++] = KSTROBE_ROW(offset, rule);
	layout->last_rule = rule;
}

static void put_spans(const struct kstrobe_builder *builder, struct layout *layout, uint32_t none)
{
	size_t i, row;

	layout->last_rule = none;
	for (i = 0; i < builder->spans.nr; i++) {
		const struct kstrobe_span *span = &builder->spans.at[i];
		const struct kstrobe_draft_row *rows = &builder->rows.at[span->first_row];

		for (row = 0; row < span->nr_rows && rows[row].offset < span->end; row++)
			put_row(layout, rows[row].offset, rows[row].rule);
		if (i + 1 == builder->spans.nr || span[1].start != span->end)
			put_row(layout, span->end, none);
	}
	while (layout->nr_indexed <= layout->header->nr_pages)
		layout->index[layout->nr_indexed++] = layout->header->nr_rows;
}

static int list_functions(const struct kstrobe_builder *builder, struct kstrobe_table *table)
{
	size_t i;

	if (kstrobe_array_reserve(&table->functions, builder->spans.nr))
		return -ENOMEM;
	for (i = 0; i < builder->spans.nr; i++) {
		const struct kstrobe_span *span = &builder->spans.at[i];

		table->functions.at[i] = (struct kstrobe_extent) { span->start, span->end };
		table->bytes_from[span->origin] += span->end - span->start;
	}
	table->functions.nr = builder->spans.nr;
	return 0;
}

int kstrobe_builder_finish(struct kstrobe_builder *builder, struct kstrobe_table *table)
{
	int none = intern_rule(builder, &(struct kstrobe_rule) { .kind = KSTROBE_RULE_NONE });
	struct kstrobe_table_header header = {
		.magic = KSTROBE_TABLE_MAGIC,
		.version = KSTROBE_TABLE_VERSION,
		.machine = builder->machine->elf_machine,
		.nr_rules = builder->rules.copies.nr,
	};
	struct layout layout = { 0 };
	struct kstrobe_rule *rules;
	uint32_t i;

	if (none < 0)
		return none;
	if (kstrobe_builder_settle(builder))
		return -ENOMEM;
	if (builder->spans.nr) {
		header.first_page = builder->spans.at[0].start >> KSTROBE_TABLE_PAGE_SHIFT;
		header.nr_pages = (builder->spans.at[builder->spans.nr - 1].end >>
				   KSTROBE_TABLE_PAGE_SHIFT) - header.first_page + 1;
	}
	if (builder->image) {
		header.build_id_size = builder->image->build_id_size;
		memcpy(header.build_id, builder->image->build_id, header.build_id_size);
	}

	table->data = malloc(kstrobe_table_size(&header) +
			     (builder->rows.nr + builder->spans.nr) * sizeof(uint32_t));
	if (!table->data)
		return kstrobe_no_memory();
	*table->data = header;
	rules = (struct kstrobe_rule *)(table->data + 1);
	for (i = 0; i < header.nr_rules; i++)
		memcpy(&rules[i], kstrobe_strings_get(&builder->rules, i), sizeof(*rules));

	layout.header = table->data;
	layout.index = (uint32_t *)(rules + header.nr_rules);
	layout.rows = layout.index + header.nr_pages + 1;
	put_spans(builder, &layout, none);
	if (table->data->nr_rows > builder->max_rows)
		return kstrobe_builder_too_many_rows(builder);
	return list_functions(builder, table);
}
