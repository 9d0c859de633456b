// SPDX-License-Identifier: GPL-2.0-only
/* Works out the types of events and the languages of frames, which format 1 does not store. */
#include "capture/format1.h"

#define PERIOD_TERM "/period="

const struct kstrobe_event_type *kstrobe_format1_event_type(uint64_t measure)
{
	static const struct kstrobe_event_type *const types[] = {
		&kstrobe_counter_event, &kstrobe_clock_event, &kstrobe_hit_event,
		&kstrobe_call_event, &kstrobe_sleep_event, &kstrobe_wait_event,
	};

	return measure < ARRAY_SIZE(types) ? types[measure] : NULL;
}

uint64_t kstrobe_format1_period(const char *name)
{
	const char *term = strstr(name, PERIOD_TERM);
	uint64_t period = term ? strtoull(term + strlen(PERIOD_TERM), NULL, 0) : 1;

	return MIN(period, UINT32_MAX);
}

enum kstrobe_language kstrobe_format1_language(enum kstrobe_code_kind kind, const char *file)
{
	enum kstrobe_language language;

	for (language = 0; language < KSTROBE_NR_LANGUAGES; language++) {
		if (kstrobe_languages[language].is_generated && !strcmp(file, kstrobe_languages[language].file))
			return language;
	}
	return kstrobe_language_of_kind(kind);
}
