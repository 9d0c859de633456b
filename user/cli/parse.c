// SPDX-License-Identifier: GPL-2.0-only
/* Reads numbers, sizes, durations and lists as people type them. */
#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "cli/parse.h"

#define MAX_SECONDS 1e9
/* "kstrobe script" prints times to this many nanoseconds. */
#define TIMESTAMP_STEP 1000

static bool take_number(const char **text, uint64_t *number)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	errno = 0;
	*number = strtoull(*text, &end, 10);
	*text = end;
	return !errno;
}

/* Moves past a comma and its spaces. False at the end of the list, or on anything else. */
static bool take_separator(const char **text)
{
	size_t length = strspn(*text, ", \t\n");

	*text += length;
	return length && **text;
}

bool parse_count(const char *text, uint64_t *count)
{
	return take_number(&text, count) && !*text && *count;
}

bool parse_size(const char *text, uint64_t *bytes)
{
	static const char units[] = "KMG";
	const char *unit;

	if (!take_number(&text, bytes))
		return false;
	unit = *text ? strchr(units, toupper((unsigned char)*text)) : NULL;
	if (unit && __builtin_mul_overflow(*bytes, 1ULL << 10 * (unit - units + 1), bytes))
		return false;
	if (unit)
		text += 1 + !strcasecmp(text + 1, "iB");
	return (!*text || !strcasecmp(text, "B")) && *bytes;
}

static bool take_time_unit(const char **text, double *seconds)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "ms", 1e-3 }, { "us", 1e-6 }, { "ns", 1e-9 }, { "s", 1 }, { "min", 60 },
		      { "m", 60 }, { "h", 3600 }, { "d", 86400 } };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(units); i++) {
		if (kstrobe_starts_with(*text, units[i].name)) {
			*text += strlen(units[i].name);
			*seconds = units[i].seconds;
			return true;
		}
	}
	*seconds = 1;
	return !**text;
}

static bool parse_time(const char *text, uint64_t *nanoseconds)
{
	double seconds = 0;

	while (*text) {
		size_t length = strspn(text, "0123456789.");
		char *end;
		double unit, number = strtod(text, &end);

		if (!length || end != text + length)
			return false;
		text = end;
		if (!take_time_unit(&text, &unit))
			return false;
		seconds += number * unit;
	}
	*nanoseconds = seconds <= MAX_SECONDS ? (uint64_t)(seconds * 1e9 + 0.5) : 0;
	return seconds <= MAX_SECONDS;
}

bool parse_duration(const char *text, uint64_t *nanoseconds)
{
	return parse_time(text, nanoseconds) && *nanoseconds;
}

/* Reads seconds with up to nine decimals exactly, and sets @step to the value of the last digit. */
static bool take_timestamp(const char **text, uint64_t *nanoseconds, uint64_t *step)
{
	uint64_t seconds;

	if (!take_number(text, &seconds) || seconds > UINT32_MAX)
		return false;
	*nanoseconds = seconds * NSEC_PER_SEC;
	*step = NSEC_PER_SEC;
	if (**text != '.')
		return true;
	for ((*text)++; isdigit((unsigned char)**text) && *step > 1; (*text)++) {
		*step /= 10;
		*nanoseconds += (**text - '0') * *step;
	}
	return true;
}

bool parse_timestamps(const char *text, uint64_t *from, uint64_t *until)
{
	uint64_t from_step = NSEC_PER_SEC, until_step = NSEC_PER_SEC;
	bool has_comma;

	*from = 0;
	*until = 0;
	if (isdigit((unsigned char)*text) && !take_timestamp(&text, from, &from_step))
		return false;
	has_comma = *text == ',';
	if (!has_comma && *text != '-')
		return false;
	text++;
	if (*text && !take_timestamp(&text, until, &until_step))
		return false;
	if (*text || (!*from && !*until) || (*until && *until < *from))
		return false;
	/* A sample that is printed with the last time lies within a microsecond after it. */
	if (*until)
		*until += MIN(until_step, TIMESTAMP_STEP);
	return has_comma || MIN(from_step, until_step) <= TIMESTAMP_STEP;
}

bool parse_range(const char *text, uint64_t *from, uint64_t *until)
{
	size_t length = strcspn(text, "-,");
	char *first = text[length] ? strndup(text, length) : NULL;
	const char *second = text + length + !!first;
	bool is_good = first && parse_time(first, from) && parse_time(second, until);

	free(first);
	return is_good && (*second ? *from < *until : length > 0);
}

/* Spaces separate too, so that $(pidof NAME) works. */
bool parse_ids(const char *text, struct id_list *ids)
{
	uint64_t id;

	do {
		if (!take_number(&text, &id) || !id || id > INT32_MAX ||
		    kstrobe_array_push(ids, id))
			return false;
	} while (take_separator(&text));
	return !*text;
}

bool parse_cpus(const char *text, cpu_set_t *cpus)
{
	uint64_t first, last;

	do {
		if (!take_number(&text, &first))
			return false;
		last = first;
		if (*text == '-' && (text++, !take_number(&text, &last)))
			return false;
		if (last < first || last >= MAX_CPUS)
			return false;
		for (; first <= last; first++)
			CPU_SET_S(first, CPU_ALLOC_SIZE(MAX_CPUS), cpus);
	} while (take_separator(&text));
	return !*text;
}

char **split_command(int *argc, char **argv)
{
	int i;

	for (i = 1; i < *argc; i++) {
		if (!strcmp(argv[i], "--")) {
			*argc = i;
			return argv[i + 1] ? argv + i + 1 : NULL;
		}
	}
	return NULL;
}
