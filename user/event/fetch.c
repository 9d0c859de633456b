// SPDX-License-Identifier: GPL-2.0-only
/* Parses fetch arguments, which are written as in tracefs: [NAME=]FETCH[:TYPE]. */
#include <ctype.h>

#include "base/log.h"
#include "event/fetch.h"
#include "event/operand.h"

struct parser {
	struct kstrobe_cursor cursor;
	const struct kstrobe_probe_site *site;
	const struct kstrobe_probe_fields *own;		/* those that the site has by itself */
	struct kstrobe_probe_field field;		/* the one that is being parsed */
	bool is_memory;					/* the user has written a load */
};

static int load(struct parser *parser, uint64_t offset, bool is_user)
{
	struct kstrobe_probe_field *field = &parser->field;

	if (field->fetch.type == KSTROBE_FETCH_STRING)
		return kstrobe_cursor_fail(&parser->cursor, "a string is no address");
	if (!kstrobe_field_load(field, (int64_t)offset, is_user))
		return kstrobe_cursor_fail(&parser->cursor, "a fetch has at most %d offsets, each of 32 bits", KSTROBE_MAX_LOADS);
	field->fetch.type = KSTROBE_FETCH_UNSIGNED;
	field->fetch.size = parser->site->machine->word_size;
	field->is_hex = true;
	field->is_untyped = true;
	parser->is_memory = true;
	return 0;
}

/* Returns whether the next word is @prefix and a number, and if so takes it. */
static bool take_numbered(struct kstrobe_cursor *cursor, const char *prefix, unsigned int *number)
{
	size_t length = kstrobe_identifier_length(cursor->at), digits = length - strlen(prefix);

	if (!kstrobe_starts_with(cursor->at, prefix) || !digits || digits > 4 ||
	    strspn(cursor->at + strlen(prefix), "0123456789") != digits)
		return false;
	*number = strtoul(cursor->at + strlen(prefix), NULL, 10);
	cursor->at += length;
	return true;
}

static bool take_word(struct kstrobe_cursor *cursor, const char *word)
{
	return kstrobe_identifier_length(cursor->at) == strlen(word) && kstrobe_cursor_take(cursor, word);
}

static int parse_probe_variable(struct parser *parser)
{
	const struct kstrobe_probe_site *site = parser->site;
	struct kstrobe_cursor *cursor = &parser->cursor, start = *cursor;
	unsigned int number;

	if (take_numbered(cursor, "arg", &number)) {
		if (site->match->offset)
			return kstrobe_cursor_fail(&start, "the arguments are known only at a function's entry; name a register");
		if (!kstrobe_field_of_argument(&parser->field, site, number))
			return kstrobe_cursor_fail(&start, "the probe has no argument %u; they count from 1", number);
		return 0;
	}
	if (kstrobe_kind_is_return(site->kind) && take_word(cursor, "retval")) {
		parser->field = kstrobe_field_of_base(site, KSTROBE_BASE_RESULT);
		return 0;
	}
	parser->field = kstrobe_field_of_base(site, KSTROBE_BASE_REGISTER);
	parser->field.fetch.reg = kstrobe_stack_register(site->machine);
	if (take_numbered(cursor, "stack", &number)) {
		kstrobe_field_load(&parser->field, (int64_t)number * site->machine->word_size, false);
		return 0;
	}
	if (take_word(cursor, "stack"))
		return 0;
	return kstrobe_cursor_fail(cursor, "this probe's variables are $argN, $stack, $stackN%s and $comm",
				   kstrobe_kind_is_return(site->kind) ? ", $retval" : "");
}

/* On a tracepoint, a variable is one of its fields. */
static int parse_variable(struct parser *parser)
{
	struct kstrobe_cursor *cursor = &parser->cursor;
	size_t length = kstrobe_identifier_length(cursor->at);
	const struct kstrobe_probe_field *own;

	if (cursor->at[length] == '[')
		length = strcspn(cursor->at, "]") + !!strchr(cursor->at, ']');
	own = kstrobe_fields_find(parser->own, cursor->at, length);
	if (parser->site->kind != KSTROBE_SOURCE_PERF && !(own && own->fetch.base == KSTROBE_BASE_COMM))
		return parse_probe_variable(parser);
	if (!own)
		return kstrobe_fields_refuse(parser->own, cursor, length);
	parser->field = *own;
	cursor->at += length;
	return 0;
}

static int parse_register(struct parser *parser)
{
	struct kstrobe_cursor *cursor = &parser->cursor;
	bool is_a64 = parser->site->machine->isa == KSTROBE_ISA_A64;
	const char *names = is_a64 ? "%x0 to %x30, %sp and %pc" : "%ax, %bx, %cx, %dx, %si, %di, %bp, %sp, %r8 to %r15 and %ip";
	struct kstrobe_fetch *fetch = &parser->field.fetch;

	if (parser->site->kind == KSTROBE_SOURCE_PERF)
		return kstrobe_cursor_fail(cursor, "a tracepoint has no registers; name one of its fields, as in $comm");
	if (is_a64 ? take_word(cursor, "pc") : take_word(cursor, "ip") || take_word(cursor, "rip")) {
		parser->field = kstrobe_field_of_base(parser->site, KSTROBE_BASE_SITE);
		return 0;
	}
	parser->field = kstrobe_field_of_base(parser->site, KSTROBE_BASE_REGISTER);
	if (kstrobe_register_take(cursor, parser->site->machine, &fetch->reg, &fetch->size))
		return 0;
	return kstrobe_cursor_fail(cursor, "there is no such register; they are %s", names);
}

static int parse_constant(struct parser *parser)
{
	uint64_t number;

	if (!kstrobe_cursor_take_number(&parser->cursor, &number))
		return kstrobe_cursor_fail(&parser->cursor, "a number has to come here");
	parser->field = kstrobe_field_of_base(parser->site, KSTROBE_BASE_CONSTANT);
	parser->field.fetch.addend = number;
	return 0;
}

/* Parses ADDRESS, or SYMBOL with any offset. */
static int parse_address(struct parser *parser)
{
	struct kstrobe_cursor *cursor = &parser->cursor;
	size_t length = kstrobe_identifier_length(cursor->at);
	uint64_t offset = 0;

	if (!length)
		return parse_constant(parser) ?: load(parser, 0, false);
	if (!parser->site->match->open_as)
		return kstrobe_cursor_fail(cursor, "in the kernel, give a variable's address, from /proc/kallsyms");
	if (!kstrobe_field_of_symbol(&parser->field, parser->site, cursor->at, length))
		return kstrobe_cursor_fail(cursor, "%s has no variable of that name, or has several", parser->site->match->file);
	cursor->at += length;
	kstrobe_cursor_take_number(cursor, &offset);
	return load(parser, offset, false);
}

static int parse_base(struct parser *parser)
{
	struct kstrobe_cursor *cursor = &parser->cursor;

	if (kstrobe_cursor_take(cursor, "$"))
		return parse_variable(parser);
	if (kstrobe_cursor_take(cursor, "%"))
		return parse_register(parser);
	if (kstrobe_cursor_take(cursor, "@"))
		return parse_address(parser);
	if (kstrobe_cursor_take(cursor, "\\"))
		return parse_constant(parser);
	return kstrobe_cursor_fail(cursor, "a fetch such as $arg1 or +8($arg1) has to come here; %s",
				   "in a shell, put the event in single quotes");
}

/* Parses a base, inside any number of "+OFFSET(" or "+uOFFSET(" and their closing brackets. */
static int parse_fetch(struct parser *parser)
{
	struct kstrobe_cursor *cursor = &parser->cursor;
	uint64_t offsets[KSTROBE_MAX_LOADS];
	bool is_user[KSTROBE_MAX_LOADS];
	size_t depth;
	int error;

	for (depth = 0; *cursor->at == '+' || *cursor->at == '-'; depth++) {
		bool is_negative = *cursor->at == '-';

		if (depth == KSTROBE_MAX_LOADS)
			return kstrobe_cursor_fail(cursor, "a fetch has at most %d offsets", KSTROBE_MAX_LOADS);
		cursor->at++;
		is_user[depth] = kstrobe_cursor_take(cursor, "u");
		if (!isdigit((unsigned char)*cursor->at) || !kstrobe_cursor_take_number(cursor, &offsets[depth]) ||
		    !kstrobe_cursor_take(cursor, "("))
			return kstrobe_cursor_fail(cursor, "an offset is written as in +8($arg1)");
		offsets[depth] = is_negative ? -offsets[depth] : offsets[depth];
	}
	for (error = parse_base(parser); !error && depth--;) {
		if (!kstrobe_cursor_take(cursor, ")"))
			return kstrobe_cursor_fail(cursor, "a ')' is missing");
		error = load(parser, offsets[depth], is_user[depth]);
	}
	return error;
}

/* "$arg1:string" stands for "+0($arg1):string". */
static int make_string(struct parser *parser, bool is_user)
{
	struct kstrobe_fetch *fetch = &parser->field.fetch;

	if (fetch->type == KSTROBE_FETCH_STRING)
		return 0;
	if (!parser->is_memory && load(parser, 0, false))
		return -EINVAL;
	fetch->user_loads |= is_user << (fetch->nr_loads - 1);
	fetch->type = KSTROBE_FETCH_STRING;
	fetch->size = KSTROBE_MAX_STRING;
	return 0;
}

static int parse_type(struct parser *parser)
{
	struct kstrobe_cursor *cursor = &parser->cursor, start = *cursor;
	struct kstrobe_probe_field *field = &parser->field;
	const char letter[] = { *cursor->at, '\0' };
	unsigned int bits;

	if (take_word(cursor, "string") || take_word(cursor, "ustring"))
		return make_string(parser, *letter == 'u');
	if (!*letter || !strchr("usx", *letter) || !take_numbered(cursor, letter, &bits) ||
	    (bits != 8 && bits != 16 && bits != 32 && bits != 64))
		return kstrobe_cursor_fail(&start, "the types are u8 to u64, s8 to s64, x8 to x64, string and ustring");
	if (field->fetch.type == KSTROBE_FETCH_STRING)
		return kstrobe_cursor_fail(&start, "that value is a string");

	/* A variable that is narrower than the type has nothing to give in the bytes beyond it. */
	field->fetch.size = parser->is_memory ? bits / 8 : MIN(field->fetch.size, bits / 8);
	field->fetch.type = *letter == 's' ? KSTROBE_FETCH_SIGNED : KSTROBE_FETCH_UNSIGNED;
	field->is_hex = *letter == 'x';
	field->is_untyped = false;
	return 0;
}

/* One with no name is called after its variable, or else by its position. */
static int take_name(struct kstrobe_cursor *cursor, unsigned int position, char name[KSTROBE_FIELD_NAME_SIZE])
{
	bool is_variable = *cursor->at == '$';
	size_t length = kstrobe_identifier_length(cursor->at + is_variable);
	bool is_named = !is_variable && length && cursor->at[length] == '=';

	if (length >= KSTROBE_FIELD_NAME_SIZE)
		return kstrobe_cursor_fail(cursor, "a name has at most %d characters", KSTROBE_FIELD_NAME_SIZE - 1);
	if (is_named || (is_variable && length))
		snprintf(name, KSTROBE_FIELD_NAME_SIZE, "%.*s", (int)length, cursor->at + is_variable);
	else
		snprintf(name, KSTROBE_FIELD_NAME_SIZE, "arg%u", position);
	cursor->at += is_named ? length + 1 : 0;
	return 0;
}

/* The outputs give these two a meaning of their own. */
static bool is_reserved(const struct parser *parser)
{
	const struct kstrobe_probe_field *field = &parser->field;
	bool is_result = field->fetch.base == KSTROBE_BASE_RESULT && !field->fetch.nr_loads;

	return kstrobe_kind_is_return(parser->site->kind) &&
	       (!strcmp(field->name, "duration") || (!strcmp(field->name, "retval") && !is_result));
}

static int parse_field(struct parser *parser, struct kstrobe_probe_fields *given)
{
	struct kstrobe_cursor *cursor = &parser->cursor, start = *cursor;
	char name[KSTROBE_FIELD_NAME_SIZE];
	int error = take_name(cursor, given->nr + 1, name);

	parser->is_memory = false;
	if (!error)
		error = parse_fetch(parser);
	if (!error && kstrobe_cursor_take(cursor, ":"))
		error = parse_type(parser);
	if (error)
		return error;
	if (!strchr(KSTROBE_SPACES, *cursor->at))
		return kstrobe_cursor_fail(cursor, "the fetch should end here");

	memcpy(parser->field.name, name, sizeof(name));
	parser->field.is_carried = true;
	if (kstrobe_fields_find(given, name, strlen(name)) || is_reserved(parser))
		return kstrobe_cursor_fail(&start, "the name '%s' is taken; give another, as in NAME=FETCH", name);
	if (given->nr == KSTROBE_MAX_FETCHES)
		return kstrobe_cursor_fail(&start, "an event has at most %d fields", KSTROBE_MAX_FETCHES);
	return kstrobe_array_push(given, parser->field);
}

int kstrobe_fetches_parse(struct kstrobe_probe_fields *fields, const struct kstrobe_probe_site *site, const char *text)
{
	struct parser parser = { .cursor = { .text = text, .at = text }, .site = site, .own = fields };
	struct kstrobe_probe_fields given = { 0 };
	int error = 0;
	size_t i;

	for (kstrobe_cursor_skip_spaces(&parser.cursor); *parser.cursor.at && !error; kstrobe_cursor_skip_spaces(&parser.cursor))
		error = parse_field(&parser, &given);
	for (i = 0; i < given.nr && !error; i++)
		error = kstrobe_fields_put(fields, &given.at[i]);
	free(given.at);
	return error;
}
