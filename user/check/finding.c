// SPDX-License-Identifier: GPL-2.0-only
/* What a check found at one site, or in one test. */
#include "base/text.h"
#include "check/finding.h"

static const char *const names[] = {
	[OUTCOME_VERIFIED] = "verified",
	[OUTCOME_UNHIT] = "unhit",
	[OUTCOME_REFUSED] = "refused",
	[OUTCOME_WRONG] = "wrong",
	[OUTCOME_SKIPPED] = "skipped",
	[OUTCOME_UNSAFE] = "unsafe",
};

const char *outcome_name(enum outcome outcome)
{
	return names[outcome];
}

enum outcome outcome_named(const char *name)
{
	enum outcome outcome = 0;

	while (outcome < NR_OUTCOMES && strcmp(names[outcome], name) != 0)
		outcome++;
	return outcome;
}

#define FORMAT_INTO(field, format) do {					\
	va_list arguments;						\
									\
	va_start(arguments, format);					\
	kstrobe_text_format(field, sizeof(field), format, arguments);	\
	va_end(arguments);						\
} while (0)

void finding_set_name(struct finding *finding, const char *format, ...)
{
	FORMAT_INTO(finding->name, format);
}

void finding_set_reason(struct finding *finding, const char *format, ...)
{
	FORMAT_INTO(finding->reason, format);
}

void finding_mark_wrong(struct finding *finding, const char *format, ...)
{
	if (finding->outcome == OUTCOME_WRONG)
		return;
	finding->outcome = OUTCOME_WRONG;
	finding->fails = true;
	FORMAT_INTO(finding->reason, format);
}
