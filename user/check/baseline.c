// SPDX-License-Identifier: GPL-2.0-only
/* The results of an earlier check, against which a failure may be a known one. */
#ifndef KSTROBE_NO_JANSSON
#include <jansson.h>
#endif

#include "base/log.h"
#include "check/baseline.h"
#include "os/files.h"

#define BLANKS " \t\r"

void baseline_deinit(struct baseline *baseline)
{
	kstrobe_strings_deinit(&baseline->names);
	free(baseline->outcomes.at);
}

static int add(struct baseline *baseline, const char *name, enum outcome outcome)
{
	int number = kstrobe_strings_add(&baseline->names, name);

	if (number < 0)
		return number;
	if ((size_t)number == baseline->outcomes.nr)
		return kstrobe_array_push(&baseline->outcomes, outcome);
	baseline->outcomes.at[number] = outcome;
	return 0;
}

#ifdef KSTROBE_NO_JANSSON
static int read_json(struct baseline *baseline, const char *path, const char *text)
{
	return kstrobe_fail(-ENOTSUP, "%s is JSON, which this build cannot read", path);
}
#else
static int read_json(struct baseline *baseline, const char *path, const char *text)
{
	json_error_t why;
	json_t *whole = json_loads(text, 0, &why), *sites = json_object_get(whole, "sites");
	int error = 0;
	size_t i;

	if (!whole)
		return kstrobe_fail(-EINVAL, "%s:%d: %s", path, why.line, why.text);
	if (!json_is_array(sites))
		error = kstrobe_fail(-EINVAL, "%s has no array named \"sites\"", path);
	for (i = 0; i < json_array_size(sites) && !error; i++) {
		const char *name, *result;

		if (json_unpack(json_array_get(sites, i), "{s:s, s:s}", "site", &name, "result",
				&result) ||
		    outcome_named(result) == NR_OUTCOMES)
			error = kstrobe_fail(-EINVAL,
					     "%s: entry %zu lacks a site or a known result",
					     path, i + 1);
		else
			error = add(baseline, name, outcome_named(result));
	}
	json_decref(whole);
	return error;
}
#endif

static bool is_heading(const char *word)
{
	return word[0] == '#' || !strcmp(word, "SITE") || !strcmp(word, "TAP") ||
	       kstrobe_starts_with(word, "1..");
}

/* Returns 0, an error, or 1 for a line that has no site and result. */
static int read_line(struct baseline *baseline, char *line)
{
	char *rest, *word, *name = strtok_r(line, BLANKS, &rest);

	if (!name || is_heading(name))
		return 0;
	if (!strcmp(name, "not"))
		name = strtok_r(NULL, BLANKS, &rest);
	if (name && !strcmp(name, "ok") && strtok_r(NULL, BLANKS, &rest))
		name = strtok_r(NULL, BLANKS, &rest);
	while (name && (word = strtok_r(NULL, BLANKS, &rest))) {
		if (outcome_named(word) != NR_OUTCOMES)
			return add(baseline, name, outcome_named(word));
	}
	return 1;
}

/* Cuts the next line off @text. A line ends in LF, CRLF or CR. */
static char *cut_line(char **text)
{
	char *line = *text, *end = line ? strpbrk(line, "\r\n") : NULL;

	*text = end ? end + 1 + kstrobe_starts_with(end, "\r\n") : NULL;
	if (end)
		*end = '\0';
	return line;
}

static int read_lines(struct baseline *baseline, const char *path, char *text)
{
	size_t number = 0;
	int result = 0;
	char *line;

	while (!result && (line = cut_line(&text))) {
		number++;
		result = read_line(baseline, line);
	}
	if (result <= 0)
		return result;
	return kstrobe_fail(-EINVAL, "%s:%zu: expected a site and its result, as in '%s'", path,
			    number, "vfs_read+0x4 refused");
}

int baseline_read(struct baseline *baseline, const char *path)
{
	char *whole = NULL, *text;
	ssize_t size = kstrobe_read_whole(path, &whole);
	int error;

	text = whole;
	if (size >= 0 && kstrobe_starts_with(text, "\xef\xbb\xbf"))
		text += 3;
	if (size < 0)
		error = kstrobe_fail((int)size, "cannot read %s: %s", path, strerror((int)-size));
	else if (strlen(whole) != (size_t)size)
		error = kstrobe_fail(-EINVAL, "%s is not UTF-8 text; it may be UTF-16", path);
	else if (text[strspn(text, BLANKS "\n")] == '{')
		error = read_json(baseline, path, text);
	else
		error = read_lines(baseline, path, text);
	free(whole);
	if (!error && !baseline->outcomes.nr)
		return kstrobe_fail(-EINVAL, "%s names no site", path);
	return error;
}

void baseline_apply(struct baseline *baseline, struct findings *findings)
{
	size_t i;

	for (i = 0; i < findings->nr; i++) {
		struct finding *finding = &findings->at[i];
		int number = kstrobe_strings_add(&baseline->names, finding->name);
		enum outcome before;

		if (number < 0 || (size_t)number >= baseline->outcomes.nr)
			continue;
		before = baseline->outcomes.at[number];
		if (before == finding->outcome && before != OUTCOME_VERIFIED) {
			finding->accepted = finding->fails;
			finding->excused = true;
			finding->fails = false;
		} else if (finding->outcome == OUTCOME_REFUSED && before <= OUTCOME_UNHIT) {
			finding->fails = true;
			finding_set_reason(finding, "%s; the baseline had it armed",
					   finding->reason);
		}
	}
}
