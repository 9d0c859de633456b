// SPDX-License-Identifier: GPL-2.0-only
/* Gathers functions and their rules in any order, and lays them out as a table. */
#include "base/log.h"
#include "table/builder.h"
#include "unwind/lookup.h"

#define MAX_REGION_SIZE	(16U << 20)
#define MIN_REGION_SIZE	(1U << 20)

void kstrobe_builder_init(struct kstrobe_builder *builder, struct kstrobe_image *image,
			  const struct kstrobe_machine *machine, size_t max_rows)
{
	*builder = (struct kstrobe_builder) {
		.image = image,
		.machine = machine,
		.max_rows = max_rows,
	};
}

void kstrobe_builder_deinit(struct kstrobe_builder *builder)
{
	free(builder->spans.at);
	free(builder->rows.at);
	kstrobe_struct_set_deinit(&builder->rules);
}

static int too_many_rows(const struct kstrobe_builder *builder)
{
	return kstrobe_fail(-EFBIG, "its table has more than %zu rows, the limit (max-rows)",
			    builder->max_rows);
}

static int intern_rule(struct kstrobe_builder *builder, const struct kstrobe_rule *rule)
{
	int number = kstrobe_struct_set_add(&builder->rules, rule);

	if (number >= (int)KSTROBE_TABLE_MAX_RULES)
		return kstrobe_fail(-EFBIG, "its table has more than %u distinct rules, the limit",
				    KSTROBE_TABLE_MAX_RULES);
	return number;
}

/*
 * Returns the number of @rule with @flags added, or an error. Rules are compared by whole words,
 * since it is slow to load a word of which one byte has just been stored.
 */
static inline int number_rule(struct kstrobe_builder *builder, const struct kstrobe_rule *rule,
			      uint8_t flags)
{
	const unsigned int flags_shift = 8 * offsetof(struct kstrobe_rule, flags);
	union kstrobe_rule_words own = { .rule = *rule };
	struct kstrobe_cached_rule *cached;
	uint64_t first = own.word[0] | (uint64_t)flags << flags_shift;

	cached = &builder->cache[kstrobe_hash(own.word[1], first + 3 * own.word[2]) %
				  ARRAY_SIZE(builder->cache)];
	if (cached->key.word[0] != first || cached->key.word[1] != own.word[1] ||
	    cached->key.word[2] != own.word[2] || cached->number_plus_one <= 0) {
		cached->key.rule = *rule;
		cached->key.rule.flags |= flags;
		cached->number_plus_one = intern_rule(builder, &cached->key.rule) + 1;
	}
	return cached->number_plus_one - 1;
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
	/*
	 * This check bounds the builder's memory. It allows for the rows that merge across
	 * functions later, and the exact count is checked at the end.
	 */
	if (nr / 2 > builder->max_rows || nr - builder->first_open_row > builder->max_rows)
		return too_many_rows(builder);
	return kstrobe_array_push(&builder->rows,
				  (struct kstrobe_draft_row) { .offset = offset, .rule = number });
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
		uint8_t own_flags = kstrobe_rule_has_cfa(&rows->rule) ? flags : 0;

		error = add_row(builder, rows->offset,
				number_rule(builder, &rows->rule, own_flags));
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
		.start = builder->rows.at[first].offset,
		.end = end,
		.first_row = first,
		.nr_rows = builder->rows.nr - first,
		.origin = origin,
	});
}

void kstrobe_builder_replace(struct kstrobe_builder *builder, size_t index)
{
	struct kstrobe_span *function = &builder->spans.at[index];

	function->first_row = builder->first_open_row;
	function->nr_rows = builder->rows.nr - builder->first_open_row;
	builder->first_open_row = builder->rows.nr;
}

int kstrobe_builder_patch(struct kstrobe_builder *builder, size_t index, struct kstrobe_patches *patches)
{
	const struct kstrobe_span span = builder->spans.at[index];
	size_t row = span.first_row, last = row + span.nr_rows - 1, i = 0;
	uint32_t at = span.start;
	int error = kstrobe_array_sort_by_start(patches);

	while (patches->nr && at < span.end && !error) {
		uint32_t next_patch = i < patches->nr ? span.start + patches->at[i].start : span.end;

		while (row < last && builder->rows.at[row + 1].offset <= at)
			row++;
		if (next_patch <= at) {
			error = kstrobe_builder_row(builder, at, &patches->at[i].rule);
			at = MAX(at, span.start + patches->at[i].end);
			i++;
		} else {
			error = add_row(builder, at, (int)builder->rows.at[row].rule);
			at = row < last ? MIN(next_patch, builder->rows.at[row + 1].offset) : next_patch;
		}
	}
	if (patches->nr && !error)
		kstrobe_builder_replace(builder, index);
	patches->nr = 0;
	return error;
}

int kstrobe_builder_add_uniform(struct kstrobe_builder *builder, struct kstrobe_extent function,
				const struct kstrobe_rule *rule, enum kstrobe_rule_origin origin)
{
	int error = kstrobe_builder_row(builder, function.start, rule);

	if (error)
		return error;
	return kstrobe_builder_close(builder, function.end, origin);
}

const struct kstrobe_rule *kstrobe_builder_rule_at(const struct kstrobe_builder *builder,
						   const struct kstrobe_span *function,
						   uint32_t at)
{
	__typeof__(builder->rows) rows = {
		.at = builder->rows.at + function->first_row,
		.nr = function->nr_rows,
	};

	return kstrobe_builder_rule(builder, function->first_row +
				    kstrobe_array_rank(&rows, offset, at) - 1);
}

int kstrobe_builder_sort(struct kstrobe_builder *builder)
{
	struct kstrobe_span *spans = builder->spans.at;
	size_t i, kept = 0;

	if (builder->nr_sorted == builder->spans.nr)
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
	builder->nr_sorted = kept;
	return 0;
}

bool kstrobe_builder_covers(const struct kstrobe_builder *builder, uint32_t offset)
{
	__typeof__(builder->spans) in_order = { .at = builder->spans.at, .nr = builder->nr_sorted };
	size_t rank = kstrobe_array_rank(&in_order, start, offset);

	return rank && offset < in_order.at[rank - 1].end;
}

/*
 * A region takes up to five bytes of memory for each byte of code. The limit on rows follows the
 * machine's memory, so a machine with a low limit gets smaller regions.
 */
uint32_t kstrobe_builder_region_size(const struct kstrobe_builder *builder)
{
	uint32_t size = MAX_REGION_SIZE;

	while (size > MIN_REGION_SIZE && size / 4 > builder->max_rows)
		size /= 2;
	return size;
}

/* The state of writing the rows and the page index into the finished table. */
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

		table->functions.at[i] = (struct kstrobe_extent) {
			.start = span->start,
			.end = span->end,
		};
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
		.nr_rules = kstrobe_struct_set_count(&builder->rules),
	};
	struct layout layout = { 0 };
	struct kstrobe_rule *rules;
	uint32_t i;

	if (none < 0)
		return none;
	if (kstrobe_builder_sort(builder))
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
		memcpy(&rules[i], kstrobe_struct_set_get(&builder->rules, i), sizeof(*rules));

	layout.header = table->data;
	layout.index = (uint32_t *)(rules + header.nr_rules);
	layout.rows = layout.index + header.nr_pages + 1;
	put_spans(builder, &layout, none);
	if (table->data->nr_rows > builder->max_rows)
		return too_many_rows(builder);
	return list_functions(builder, table);
}
