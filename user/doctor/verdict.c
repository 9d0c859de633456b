// SPDX-License-Identifier: GPL-2.0-only
/* Prints what a check has found. */
#include "base/text.h"
#include "doctor/doctor.h"

void doctor_begin(const char *subject)
{
	printf("%-14s ", subject);
	fflush(stdout);
}

void doctor_end(struct doctor *doctor, enum verdict verdict, const char *cure, const char *format,
		...)
{
	static const char *const words[] = {
		[VERDICT_OK] = "ok",
		[VERDICT_ABSENT] = "absent",
		[VERDICT_UNKNOWN] = "unknown",
		[VERDICT_FAILED] = "FAILED",
	};
	char finding[PATH_MAX];
	va_list arguments;

	va_start(arguments, format);
	kstrobe_text_format(finding, sizeof(finding), format, arguments);
	va_end(arguments);
	printf("%-8s %s\n", words[verdict], finding);
	if (cure && verdict != VERDICT_OK)
		printf("%24s%s\n", "to mend: ", cure);
	if (verdict == VERDICT_FAILED)
		doctor->nr_failed++;
}
