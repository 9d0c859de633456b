// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compiles a filter into a program's tests:
 *
 *	either:	both [|| both]...
 *	both:	term [&& term]...
 *	term:	!term, (either), or FIELD OPERATOR VALUE
 *
 * Each comparison becomes one test, in the order of the text, so every jump goes forward.
 */
#include <ctype.h>

#include "event/filter.h"

#define MAX_DEPTH 64

struct parser {
	struct kstrobe_cursor cursor;
	const struct kstrobe_probe_fields *fields;
	struct kstrobe_program *program;
	size_t pattern_bytes;
	unsigned int depth;
};

/* The jumps by which an expression is left, which have no target yet. Bit 2N is test N's if_true, and 2N + 1 its if_false. */
struct exits {
	uint64_t if_true, if_false;
};

static void aim(struct kstrobe_program *program, uint64_t jumps, unsigned int target)
{
	for (; jumps; jumps &= jumps - 1) {
		unsigned int bit = __builtin_ctzll(jumps);

		*(bit % 2 ? &program->tests[bit / 2].if_false : &program->tests[bit / 2].if_true) = target;
	}
}

static bool take_token(struct parser *parser, const char *token)
{
	kstrobe_cursor_skip_spaces(&parser->cursor);
	return kstrobe_cursor_take(&parser->cursor, token);
}

/* Comparisons */

static int parse_operator(struct parser *parser, struct kstrobe_test *test, bool is_string)
{
	static const struct {
		const char *token;
		enum kstrobe_comparison comparison;
	} operators[] = {
		{ "==", KSTROBE_TEST_EQ }, { "!=", KSTROBE_TEST_NE }, { "<=", KSTROBE_TEST_LE }, { ">=", KSTROBE_TEST_GE },
		{ "<", KSTROBE_TEST_LT }, { ">", KSTROBE_TEST_GT }, { "&", KSTROBE_TEST_AND }, { "~", KSTROBE_TEST_GLOB },
	};
	struct kstrobe_cursor start;
	size_t i;

	kstrobe_cursor_skip_spaces(&parser->cursor);
	start = parser->cursor;
	for (i = 0; i < ARRAY_SIZE(operators) && !test->comparison && !kstrobe_starts_with(start.at, "&&"); i++) {
		if (kstrobe_cursor_take(&parser->cursor, operators[i].token))
			test->comparison = operators[i].comparison;
	}
	if (test->comparison == KSTROBE_TEST_EQ || test->comparison == KSTROBE_TEST_NE ||
	    (test->comparison && (test->comparison == KSTROBE_TEST_GLOB) == is_string))
		return 0;
	return kstrobe_cursor_fail(&start, is_string ? "a string takes ==, != or ~" : "a number takes ==, !=, <, <=, >, >= or &");
}

/* A string with no quotes ends at a space, a bracket or an operator. */
static int parse_string(struct parser *parser, struct kstrobe_test *test)
{
	struct kstrobe_cursor *cursor = &parser->cursor;
	const char quote[] = { *cursor->at, '\0' };
	bool is_quoted = *quote == '"' || *quote == '\'';
	size_t length = strcspn(cursor->at + is_quoted, is_quoted ? quote : KSTROBE_SPACES "()&|");

	if (is_quoted ? !cursor->at[1 + length] : !length)
		return kstrobe_cursor_fail(cursor, is_quoted ? "this string has no closing quote" : "a string has to come here");
	if (parser->pattern_bytes + length >= KSTROBE_MAX_PATTERNS)
		return kstrobe_cursor_fail(cursor, "a filter's strings have at most %d bytes together", KSTROBE_MAX_PATTERNS - 1);
	test->operand = parser->pattern_bytes;
	memcpy(parser->program->patterns + test->operand, cursor->at + is_quoted, length);
	parser->pattern_bytes += length + 1;
	cursor->at += length + (is_quoted ? 2 : 0);
	return 0;
}

/* Returns what the unit after a number stands for, which is 1 if there is none, or 0 if it is not known. */
static uint64_t take_unit(struct kstrobe_cursor *cursor, bool is_time)
{
	static const struct {
		const char *name;
		uint64_t scale;
		bool is_time;
	} units[] = {
		{ "ns", 1, true }, { "us", 1000, true }, { "ms", NSEC_PER_MSEC, true }, { "s", NSEC_PER_SEC, true },
		{ "K", 1 << 10 }, { "k", 1 << 10 }, { "KB", 1 << 10 }, { "KiB", 1 << 10 },
		{ "M", 1 << 20 }, { "MB", 1 << 20 }, { "MiB", 1 << 20 },
		{ "G", 1 << 30 }, { "GB", 1 << 30 }, { "GiB", 1 << 30 },
	};
	size_t i, length = kstrobe_identifier_length(cursor->at);

	for (i = 0; i < ARRAY_SIZE(units); i++) {
		if (units[i].is_time == is_time && strlen(units[i].name) == length && kstrobe_cursor_take(cursor, units[i].name))
			return units[i].scale;
	}
	return !length;
}

/* Takes a number with its unit. One that has a unit may have decimals, as in 1.5ms. */
static bool take_quantity(struct kstrobe_cursor *cursor, bool is_time, uint64_t *number)
{
	bool is_negative = *cursor->at == '-';
	uint64_t scale, fraction = 0, whole = 1;
	const char *decimals = "";

	if (!kstrobe_cursor_take_number(cursor, number))
		return false;
	if (!is_negative && kstrobe_cursor_take(cursor, ".")) {
		decimals = cursor->at;
		cursor->at += strspn(decimals, "0123456789");
	}
	scale = take_unit(cursor, is_time);
	if (!scale || (scale == 1 && *decimals) || (scale > 1 && (is_negative || *number > INT64_MAX / scale)))
		return false;
	for (; isdigit((unsigned char)*decimals) && whole < NSEC_PER_SEC; whole *= 10)
		fraction = 10 * fraction + (*decimals++ - '0');
	*number = *number * scale + fraction * scale / whole;
	return true;
}

/* A register may hold an int or a long, so an error's number is found in either, unless the operand is a kernel address. */
static int parse_number(struct parser *parser, struct kstrobe_test *test, struct kstrobe_probe_field *field)
{
	struct kstrobe_cursor *cursor = &parser->cursor, start = *cursor;
	bool is_time = field->fetch.base == KSTROBE_BASE_DURATION, is_negative = *start.at == '-';
	bool is_order = test->comparison >= KSTROBE_TEST_LT && test->comparison <= KSTROBE_TEST_GE;
	uint64_t number;

	if (!take_quantity(cursor, is_time, &number))
		return kstrobe_cursor_fail(&start, "%s is %s", field->name, is_time ? "a time, such as 500us, 5ms or 1.5s" :
					   "a number, such as 42, -2, 0x1f or 4K; to compare text, fetch it with :string");
	test->operand = number;
	if (field->is_untyped && test->comparison != KSTROBE_TEST_AND && (is_negative || number <= INT32_MAX))
		field->fetch.type = KSTROBE_FETCH_UNTYPED;
	if (field->fetch.type != KSTROBE_FETCH_UNSIGNED)
		return 0;
	if ((is_negative && is_order) || (!number && test->comparison == KSTROBE_TEST_LT))
		return kstrobe_cursor_fail(&start, "%s is unsigned, and never below zero; fetch it with a type such as :s32", field->name);
	if (is_negative)
		test->operand &= UINT64_MAX >> (64 - 8 * field->fetch.size);
	return 0;
}

static int need_fetch(struct parser *parser, const struct kstrobe_fetch *fetch, struct kstrobe_test *test)
{
	struct kstrobe_program *program = parser->program;

	while (test->fetch < program->nr_fetches && memcmp(&program->fetches[test->fetch], fetch, sizeof(*fetch)) != 0)
		test->fetch++;
	if (test->fetch == KSTROBE_MAX_FETCHES)
		return kstrobe_cursor_fail(&parser->cursor, "an event and its filter have at most %d fields", KSTROBE_MAX_FETCHES);
	if (test->fetch == program->nr_fetches)
		program->fetches[program->nr_fetches++] = *fetch;
	return 0;
}

static int parse_comparison(struct parser *parser, struct exits *exits)
{
	struct kstrobe_cursor *cursor = &parser->cursor;
	struct kstrobe_program *program = parser->program;
	size_t length = kstrobe_identifier_length(cursor->at);
	const struct kstrobe_probe_field *found;
	struct kstrobe_probe_field field;
	struct kstrobe_test test = { 0 };
	bool is_string;

	if (length && cursor->at[length] == '[')
		length = strcspn(cursor->at, "]") + !!strchr(cursor->at, ']');
	found = kstrobe_fields_find(parser->fields, cursor->at, length);
	if (!found)
		return kstrobe_fields_refuse(parser->fields, cursor, length);
	if (program->nr_tests == KSTROBE_MAX_TESTS)
		return kstrobe_cursor_fail(cursor, "a filter has at most %d comparisons", KSTROBE_MAX_TESTS);
	cursor->at += length;
	field = *found;
	is_string = field.fetch.type == KSTROBE_FETCH_STRING;

	if (parse_operator(parser, &test, is_string))
		return -EINVAL;
	kstrobe_cursor_skip_spaces(cursor);
	if ((is_string ? parse_string(parser, &test) : parse_number(parser, &test, &field)) ||
	    need_fetch(parser, &field.fetch, &test))
		return -EINVAL;
	*exits = (struct exits) { .if_true = 1ULL << 2 * program->nr_tests, .if_false = 2ULL << 2 * program->nr_tests };
	program->tests[program->nr_tests++] = test;
	return 0;
}

/* Expressions */

static int parse_either(struct parser *parser, struct exits *exits);

static int parse_term(struct parser *parser, struct exits *exits)
{
	bool is_negated = false;
	int error;

	while (take_token(parser, "!"))
		is_negated = !is_negated;
	if (take_token(parser, "(")) {
		if (++parser->depth > MAX_DEPTH)
			return kstrobe_cursor_fail(&parser->cursor, "brackets nest at most %d deep", MAX_DEPTH);
		error = parse_either(parser, exits);
		if (!error && !take_token(parser, ")"))
			error = kstrobe_cursor_fail(&parser->cursor, "&&, || or ')' has to come here");
		parser->depth--;
	} else {
		error = parse_comparison(parser, exits);
	}
	if (!error && is_negated)
		*exits = (struct exits) { .if_true = exits->if_false, .if_false = exits->if_true };
	return error;
}

static int parse_both(struct parser *parser, struct exits *exits)
{
	int error = parse_term(parser, exits);

	while (!error && take_token(parser, "&&")) {
		uint64_t if_false = exits->if_false;

		aim(parser->program, exits->if_true, parser->program->nr_tests);
		error = parse_term(parser, exits);
		exits->if_false |= if_false;
	}
	return error;
}

static int parse_either(struct parser *parser, struct exits *exits)
{
	int error = parse_both(parser, exits);

	while (!error && take_token(parser, "||")) {
		uint64_t if_true = exits->if_true;

		aim(parser->program, exits->if_false, parser->program->nr_tests);
		error = parse_both(parser, exits);
		exits->if_true |= if_true;
	}
	return error;
}

int kstrobe_filter_compile(struct kstrobe_program *program, const struct kstrobe_probe_fields *fields, const char *text)
{
	struct parser parser = { .cursor = { .text = text, .at = text }, .fields = fields, .program = program };
	struct exits exits = { 0 };
	int error = parse_either(&parser, &exits);

	if (error)
		return error;
	if (*parser.cursor.at)
		return kstrobe_cursor_fail(&parser.cursor, "&&, || or the end has to come here");
	aim(program, exits.if_true, KSTROBE_ACCEPT);
	aim(program, exits.if_false, KSTROBE_REJECT);
	return 0;
}
