// SPDX-License-Identifier: GPL-2.0-only
/* The rule by which --match, --exclude and the search of "top" find names. */
#include "base/log.h"
#include "capture/search.h"
#include "symbol/short_name.h"

#define IGNORE_CASE "(?i)"

/* regcomp() would take Perl's \d for the letter. */
static bool has_digit_class(const char *pattern)
{
	for (; (pattern = strchr(pattern, '\\')) && pattern[1]; pattern += 2) {
		if (pattern[1] == 'd' || pattern[1] == 'D')
			return true;
	}
	return false;
}

int kstrobe_search_init(struct kstrobe_search *search, const char *query)
{
	char reason[128] = "write [0-9] for a digit";

	*search = (struct kstrobe_search) { .ignores_case = kstrobe_starts_with(query, IGNORE_CASE) };
	search->text = search->ignores_case ? query + strlen(IGNORE_CASE) : query;
	if (!has_digit_class(search->text)) {
		int error = regcomp(&search->regex, search->text,
				    REG_EXTENDED | REG_NOSUB | (search->ignores_case ? REG_ICASE : 0));

		search->is_valid = !error;
		if (!error)
			return 0;
		regerror(error, &search->regex, reason, sizeof(reason));
	}
	return kstrobe_fail(-EINVAL, "'%s' is not a regular expression: %s", query, reason);
}

void kstrobe_search_deinit(struct kstrobe_search *search)
{
	if (search->is_valid)
		regfree(&search->regex);
	search->is_valid = false;
}

static bool finds_as_it_is(const struct kstrobe_search *search, const char *name)
{
	if (search->ignores_case ? strcasestr(name, search->text) : strstr(name, search->text))
		return true;
	return search->is_valid && !regexec(&search->regex, name, 0, NULL, 0);
}

bool kstrobe_search_finds(const struct kstrobe_search *search, const char *name)
{
	char buffer[KSTROBE_NAME_SIZE];

	return finds_as_it_is(search, name) ||
	       (kstrobe_short_name(name, buffer) != name && finds_as_it_is(search, buffer));
}
