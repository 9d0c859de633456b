// SPDX-License-Identifier: GPL-2.0-only
/* Reads a Java method's name and its lines, once. */
#include <stdio.h>

#include "runtime/hotspot/state.h"

#define MAX_SYMBOL	1024
#define MAX_LINE_TABLE	(256 << 10)
/* Once a JVM has given this many lines, further methods have none. */
#define MAX_LINES	(4 << 20)
/* In a line table: two signed numbers follow, in place of one byte for both steps. */
#define LONG_STEP	0xff

/* A symbol that does not fit is cut short. */
static bool read_symbol(struct kstrobe_jvm *jvm, uint64_t symbol, char to[MAX_SYMBOL])
{
	size_t length = kstrobe_jvm_read(&jvm->view, symbol + jvm->names.symbol_length, 2);

	length = MIN(length, MAX_SYMBOL - 1);
	to[length] = '\0';
	return length &&
	       kstrobe_remote_read(&jvm->remote, symbol + jvm->names.symbol_body, to, length);
}

/* A hidden class's name ends in its address, which would keep runs from merging. */
static void tidy_class(char *name)
{
	char *plus = strrchr(name, '+');

	if (plus && kstrobe_starts_with(plus, "+0x") &&
	    !plus[3 + strspn(plus + 3, "0123456789abcdef")])
		*plus = '\0';
	while ((name = strchr(name, '/')))
		*name = '.';
}

static const char *read_name(struct kstrobe_jvm *jvm, const struct kstrobe_jvm_method *method)
{
	char holder[MAX_SYMBOL], own[MAX_SYMBOL], name[2 * MAX_SYMBOL];

	if (!read_symbol(jvm, method->class_name, holder) || !read_symbol(jvm, method->name, own))
		return NULL;
	tidy_class(holder);
	snprintf(name, sizeof(name), "%s.%s", holder, own);
	return kstrobe_jvm_keep(jvm, name);
}

static const char *read_source(struct kstrobe_jvm *jvm, const struct kstrobe_jvm_method *method)
{
	uint64_t owner = jvm->names.source_in_class ? method->holder : method->pool;
	uint32_t index = kstrobe_jvm_read(&jvm->view, owner + jvm->names.source_name, 2);
	char name[MAX_SYMBOL];

	if (!index || !read_symbol(jvm, kstrobe_jvm_symbol(&jvm->view, method->pool, index), name))
		return NULL;
	return kstrobe_jvm_keep(jvm, name);
}

static uint32_t read_signed(const struct kstrobe_jvm *jvm, struct kstrobe_bytes *bytes)
{
	uint32_t value = kstrobe_jvm_number(jvm, bytes);

	return value >> 1 ^ -(value & 1);
}

static void decode_lines(struct kstrobe_jvm *jvm, struct kstrobe_bytes bytes)
{
	struct kstrobe_jvm_line at = { 0, 0 };
	uint8_t step;

	while ((step = kstrobe_read_u8(&bytes))) {
		at.bytecode += step == LONG_STEP ? read_signed(jvm, &bytes) : step >> 3;
		at.line += step == LONG_STEP ? read_signed(jvm, &bytes) : step & 7;
		if (bytes.bad || kstrobe_array_push(&jvm->lines, at))
			break;
	}
}

/* The table follows the bytecodes, and other tables follow it. */
static void read_lines(struct kstrobe_jvm *jvm, const struct kstrobe_jvm_method *method)
{
	const struct kstrobe_jvm_names *names = &jvm->names;
	uint64_t start = (uint64_t)jvm->layout.const_size + method->code_size;
	uint64_t end = 8 * kstrobe_jvm_read(&jvm->view, method->constant + names->const_words, 4);
	size_t size = MIN(end - start, MAX_LINE_TABLE);
	void *table;

	if (end <= start || jvm->lines.nr > MAX_LINES ||
	    !(kstrobe_jvm_read(&jvm->view, method->constant + names->const_flags, 2) &
	      names->has_lines))
		return;
	table = malloc(size);
	if (table && kstrobe_remote_read(&jvm->remote, method->constant + start, table, size))
		decode_lines(jvm, kstrobe_bytes(table, size));
	free(table);
}

/* Its class may have been unloaded while it was being read. */
static bool is_unchanged(struct kstrobe_jvm *jvm, const struct kstrobe_jvm_method *method)
{
	struct kstrobe_jvm_method again;

	kstrobe_jvm_refresh(jvm);
	return kstrobe_jvm_method(&jvm->view, method->address, &again) &&
	       again.stamp == method->stamp;
}

int kstrobe_jvm_find_method(struct kstrobe_jvm *jvm, const struct kstrobe_jvm_method *method)
{
	int number = kstrobe_pairs_find(&jvm->method_keys, method->address, method->stamp);
	struct kstrobe_jvm_named named = { .first_line = jvm->lines.nr };

	if (number >= 0)
		return number;
	named.name = read_name(jvm, method);
	if (!named.name)
		return -1;
	named.source = read_source(jvm, method);
	read_lines(jvm, method);
	named.nr_lines = jvm->lines.nr - named.first_line;

	if (is_unchanged(jvm, method) && !kstrobe_array_reserve(&jvm->methods, jvm->methods.nr + 1))
		number = kstrobe_pairs_add(&jvm->method_keys, method->address, method->stamp);
	if (number < 0) {
		jvm->lines.nr = named.first_line;
		return -1;
	}
	jvm->methods.at[jvm->methods.nr++] = named;
	return number;
}

/* The table is in the class file's order, which need not be that of the bytecodes. */
struct kstrobe_scope kstrobe_jvm_scope(const struct kstrobe_jvm *jvm, int method,
				       uint32_t bytecode)
{
	const struct kstrobe_jvm_named *named = &jvm->methods.at[method];
	struct kstrobe_jvm_line best = { 0, 0 };
	uint32_t i;

	for (i = 0; i < named->nr_lines; i++) {
		const struct kstrobe_jvm_line *entry = &jvm->lines.at[named->first_line + i];

		if (entry->bytecode <= bytecode && (!best.line || entry->bytecode > best.bytecode))
			best = *entry;
	}
	return (struct kstrobe_scope) { .function = named->name, .source = named->source, .line = best.line };
}

size_t kstrobe_jvm_name_interpreted(struct kstrobe_jvm *jvm, uint64_t address, uint32_t stamp,
				    uint32_t bytecode, struct kstrobe_scope *scope)
{
	int number = kstrobe_pairs_find(&jvm->method_keys, address, stamp);
	struct kstrobe_jvm_method method;

	if (number < 0 && kstrobe_jvm_method(&jvm->view, address, &method) &&
	    (stamp == method.stamp || stamp == method.weak_stamp))
		number = kstrobe_jvm_find_method(jvm, &method);
	if (number < 0)
		return 0;
	*scope = kstrobe_jvm_scope(jvm, number, bytecode);
	return 1;
}
