// SPDX-License-Identifier: GPL-2.0-only
/* Takes apart the name of an event. */
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "event/cursor.h"
#include "event/spec.h"

static const char *const kind_names[] = {
	[KSTROBE_SOURCE_PERF] = "tracepoint",
	[KSTROBE_SOURCE_KPROBE] = "kprobe",
	[KSTROBE_SOURCE_KRETPROBE] = "kretprobe",
	[KSTROBE_SOURCE_UPROBE] = "uprobe",
	[KSTROBE_SOURCE_URETPROBE] = "uretprobe",
	[KSTROBE_SOURCE_OFF_CPU] = KSTROBE_OFF_CPU_NAME,
};

const char *kstrobe_kind_name(enum kstrobe_source_kind kind)
{
	return kind_names[kind];
}

/* Returns what follows the prefix, or NULL if there is none. */
static const char *skip_prefix(const char *text, enum kstrobe_source_kind *kind)
{
	size_t length = strcspn(text, ":");

	for (*kind = KSTROBE_SOURCE_PERF; *kind <= KSTROBE_SOURCE_URETPROBE; (*kind)++) {
		const char *name = kind_names[*kind];

		if (strlen(name) == length && !strncmp(text, name, length))
			return text + length + !!text[length];
	}
	*kind = KSTROBE_SOURCE_PERF;
	return NULL;
}

/* Returns where a "/period=N/" or "/freq=N/" starts, if only modes follow it, or else the end. */
static const char *find_rate(const char *text)
{
	const char *end = text + strlen(text), *last = strrchr(text, '/'), *first;

	if (!last || last[1 + strspn(last + 1, "uk")])
		return end;
	first = memrchr(text, '/', last - text);
	if (first && (kstrobe_starts_with(first, KSTROBE_PERIOD_TERM) ||
		      kstrobe_starts_with(first, KSTROBE_FREQUENCY_TERM)))
		return first;
	return end;
}

static bool is_word(const char *text, size_t length, const char *word)
{
	return length == strlen(word) && kstrobe_starts_with(text, word);
}

/* A function's name may have spaces too, as in "operator new", but no word of it looks like a fetch argument. */
static const char *find_fetches(const char *text)
{
	int depth = 0;

	for (; *text; text++) {
		const char *word = text + 1;
		size_t length = kstrobe_identifier_length(word);

		depth += !!strchr("([{", *text) - !!strchr(")]}", *text);
		if (depth > 0 || !strchr(KSTROBE_SPACES, *text))
			continue;
		if (!word[strspn(word, KSTROBE_SPACES)] || strchr("$%@\\", *word) ||
		    (length && word[length] == '=' && !is_word(word, length, "operator")) ||
		    (strchr("+-", *word) && isdigit((unsigned char)word[1 + (word[1] == 'u')])))
			break;
	}
	return text;
}

/* perf writes a tracepoint as GROUP:NAME, and a counter's modes as :u or :k. */
enum kstrobe_form kstrobe_spec_family(const char *text)
{
	size_t length = MIN(find_rate(text), find_fetches(text)) - text;
	const char *colon = memchr(text, ':', length);
	enum kstrobe_source_kind kind;

	if (skip_prefix(text, &kind))
		return kind == KSTROBE_SOURCE_PERF ? KSTROBE_FORM_TRACEPOINT :
						     KSTROBE_FORM_FUNCTION;
	if (is_word(text, strcspn(text, ":"), KSTROBE_USDT_PREFIX))
		return KSTROBE_FORM_USDT;
	if (is_word(text, length, KSTROBE_OFF_CPU_NAME))
		return KSTROBE_FORM_OFF_CPU;
	if (is_word(text, length, KSTROBE_HEAP_NAME) || is_word(text, length, KSTROBE_HEAP_LIVE_NAME) ||
	    is_word(text, length, KSTROBE_HEAP_RESIDENT_NAME))
		return KSTROBE_FORM_HEAP;
	if (colon && (text + length - colon > 4 || strpbrk(colon, "*?[")))
		return KSTROBE_FORM_TRACEPOINT;
	return KSTROBE_FORM_COUNTER;
}

char *kstrobe_spec_split(char **list)
{
	char *first = *list, *at;
	int depth = 0;

	for (at = first; at && *at && (*at != ',' || depth > 0); at++) {
		if (strchr("<({[", *at))
			depth++;
		else if (strchr(">)}]", *at))
			depth--;
	}
	*list = at && *at ? at + 1 : NULL;
	if (*list)
		*at = '\0';
	return first;
}

/* A @base of 0 takes decimal, or hexadecimal after 0x, but never octal. */
static bool is_number(const char *text, int base, uint64_t *number)
{
	char *end;

	errno = 0;
	if (!base)
		base = kstrobe_starts_with(text, "0x") ? 16 : 10;
	*number = strtoull(text, &end, base);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

/* Returns the last colon that is not part of a name, as in "a::b" or "f[abi:cxx11]". */
static char *last_separator(char *text)
{
	char *at, *found = NULL;
	int depth = 0;

	for (at = text; *at; at++) {
		depth += (*at == '[') - (*at == ']');
		if (at[0] == ':' && at[1] == ':')
			at++;
		else if (*at == ':' && depth <= 0)
			found = at;
	}
	return found;
}

/* A regex and an absolute path both start with a slash, but only the path exists. */
static char *separator_before_regex(char *text)
{
	char *colon = strstr(text, ":/");
	bool is_file;

	if (!colon || !colon[2])
		return NULL;
	*colon = '\0';
	is_file = text[0] != '/' || !access(text, F_OK);
	*colon = ':';
	return is_file ? colon : NULL;
}

/* Parses [FILE:]FUNCTION[+OFFSET], [FILE:]/REGEX/, [FILE:]SOURCE:LINE or [FILE:]0xADDRESS. */
static int parse_site(struct kstrobe_spec *spec, char *text)
{
	bool is_regex = kstrobe_ends_with(text, "/");
	char *plus, *colon = is_regex ? separator_before_regex(text) : last_separator(text);
	uint64_t number;

	if (colon && is_number(colon + 1, 10, &spec->number)) {
		spec->form = KSTROBE_FORM_LINE;
		*colon = '\0';
		colon = last_separator(text);
	} else {
		spec->number = 0;
	}
	if (colon) {
		*colon = '\0';
		spec->file = *text ? text : NULL;
		text = colon + 1;
	}

	plus = strrchr(text, '+');
	if (spec->form == KSTROBE_FORM_LINE) {
		if (!spec->number || spec->number > INT_MAX)
			return kstrobe_fail(-EINVAL, "%s: there is no such line", spec->text);
	} else if (kstrobe_starts_with(text, "0x") && is_number(text, 16, &number)) {
		spec->form = KSTROBE_FORM_ADDRESS;
		spec->number = number;
	} else if (plus && is_number(plus + 1, 0, &number)) {
		spec->number = number;
		*plus = '\0';
	}
	if (!*text)
		return kstrobe_fail(-EINVAL, "%s names no function", spec->text);
	if (kstrobe_kind_is_return(spec->kind) && spec->form != KSTROBE_FORM_ADDRESS &&
	    spec->number)
		return kstrobe_fail(-EINVAL, "%s: a return probe takes a whole function, %s",
				    spec->text, "with no offset or line");
	return kstrobe_pattern_init(&spec->pattern, text);
}

/* Parses [FILE:][PROVIDER:]NAME. A file that comes with no provider is told by its slash, and alone it means all its probes. */
static int parse_usdt(struct kstrobe_spec *spec, char *text)
{
	char *last = strrchr(text, ':'), *colon = last ? memrchr(text, ':', last - text) : NULL;

	spec->kind = KSTROBE_SOURCE_UPROBE;
	if (!colon && strchr(text, '/'))
		colon = last ?: text + strlen(text);
	if (colon) {
		spec->file = colon > text ? text : NULL;
		text = colon + !!*colon;
		*colon = '\0';
	}
	return kstrobe_pattern_init(&spec->pattern, *text ? text : "*");
}

/* As in perf, a counter's modes may follow its rate, with no colon. */
static int parse_rate(struct kstrobe_spec *spec)
{
	const char *rate = find_rate(spec->text), *modes = *rate ? strrchr(rate, '/') + 1 : "";
	uint64_t *value = kstrobe_starts_with(rate, KSTROBE_FREQUENCY_TERM) ? &spec->frequency :
									      &spec->period;
	char *end;

	if (asprintf(&spec->name, "%.*s%s%s", (int)(rate - spec->text), spec->text,
		     *modes ? ":" : "", modes) < 0) {
		spec->name = NULL;
		return kstrobe_no_memory();
	}
	if (!*rate)
		return 0;
	rate = strchr(rate, '=') + 1;
	*value = strtoull(rate, &end, kstrobe_starts_with(rate, "0x") ? 16 : 10);
	if (!isdigit((unsigned char)*rate) || *end != '/' || !*value || *value > INT64_MAX)
		return kstrobe_fail(-EINVAL,
				    "%s: a period or a frequency is a whole number above 0",
				    spec->text);
	if (spec->form == KSTROBE_FORM_OFF_CPU)
		return kstrobe_fail(-EINVAL, "%s: off-CPU time takes no rate", spec->text);
	if (spec->form != KSTROBE_FORM_COUNTER && (spec->frequency || *modes))
		return kstrobe_fail(-EINVAL, "%s: a probe takes only a period, as in /period=10/",
				    spec->text);
	return 0;
}

int kstrobe_spec_init(struct kstrobe_spec *spec, const char *text)
{
	const char *rest, *fetches = find_fetches(text);
	size_t length = fetches - text;
	int error;

	while (length && strchr(KSTROBE_SPACES, text[length - 1]))
		length--;
	fetches += strspn(fetches, KSTROBE_SPACES);
	*spec = (struct kstrobe_spec) { .text = strndup(text, length), .fetches = *fetches ? fetches : NULL };
	if (!spec->text)
		return kstrobe_no_memory();
	spec->form = kstrobe_spec_family(spec->text);
	error = parse_rate(spec);
	if (error)
		return error;
	rest = skip_prefix(spec->name, &spec->kind);
	spec->copy = strdup(rest ?: spec->name);
	if (!spec->copy)
		return kstrobe_no_memory();

	if (spec->form == KSTROBE_FORM_OFF_CPU)
		spec->kind = KSTROBE_SOURCE_OFF_CPU;
	if (spec->form == KSTROBE_FORM_USDT)
		return parse_usdt(spec, spec->copy + strlen(KSTROBE_USDT_PREFIX) + !!spec->copy[strlen(KSTROBE_USDT_PREFIX)]);
	if (spec->form == KSTROBE_FORM_FUNCTION)
		return parse_site(spec, spec->copy);
	return kstrobe_pattern_init(&spec->pattern, spec->copy);
}

void kstrobe_spec_deinit(struct kstrobe_spec *spec)
{
	kstrobe_pattern_deinit(&spec->pattern);
	free(spec->text);
	free(spec->name);
	free(spec->copy);
}
