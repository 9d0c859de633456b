// SPDX-License-Identifier: GPL-2.0-only
/* The names of generated code, in a form that can be handed to another thread. */
#include "runtime/code.h"

struct kstrobe_code_table *kstrobe_code_table_create(uint64_t space)
{
	struct kstrobe_code_table *table = malloc(sizeof(*table));

	if (table)
		*table = (struct kstrobe_code_table) { .references = 1, .space = space };
	return table;
}

struct kstrobe_code_table *kstrobe_code_table_get(struct kstrobe_code_table *table)
{
	table->references++;
	return table;
}

void kstrobe_code_table_put(struct kstrobe_code_table *table)
{
	if (!table || --table->references)
		return;
	kstrobe_strings_deinit(&table->storage);
	free(table);
}

/* Points @text at the table's own copy of it. */
static int keep_text(struct kstrobe_code_table *table, const char **text)
{
	int number;

	if (!*text)
		return 0;
	number = kstrobe_strings_add(&table->storage, *text);
	if (number < 0)
		return number;
	*text = kstrobe_strings_get(&table->storage, number);
	return 0;
}

uint64_t kstrobe_code_add(struct kstrobe_code_table *table, const struct kstrobe_code_name *name,
			  uint64_t address)
{
	static const char blank[sizeof(struct kstrobe_named_code) + sizeof(name->scopes)];
	size_t i, size = sizeof(struct kstrobe_named_code) + name->nr_scopes * sizeof(*name->scopes);
	int number = kstrobe_strings_append(&table->storage, blank, size);
	struct kstrobe_named_code *code;

	if (number < 0)
		return 0;
	code = (void *)kstrobe_strings_get(&table->storage, number);
	code->table = table;
	code->language = name->language;
	code->pending_address = name->may_come_late ? address : 0;
	code->nr_scopes = name->nr_scopes;
	for (i = 0; i < name->nr_scopes; i++) {
		code->scopes[i] = name->scopes[i];
		if (keep_text(table, &code->scopes[i].function) || keep_text(table, &code->scopes[i].source))
			return 0;
	}
	return (uint64_t)KSTROBE_FRAME_NAMED << 60 | (uintptr_t)code;
}
