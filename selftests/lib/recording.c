// SPDX-License-Identifier: GPL-2.0-only
/* Runs "kstrobe record", and checks the folded stacks that it wrote. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/recording.h"

const struct recording *run_recording(const char *format, ...)
{
	struct recording *recording = calloc(1, sizeof(*recording));
	char command[4096];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(command, sizeof(command), format, arguments);
	va_end(arguments);

	unlink("out.folded");
	recording->status = shell("exec >output 2>messages; %s", command);
	recording->messages = read_file("messages", NULL);
	if (!access("out.folded", F_OK))
		recording->folded = folded_read("out.folded");
	return recording;
}

uint64_t samples(const struct recording *recording, enum part part, const char *pattern)
{
	return folded_count(&recording->folded, part, pattern);
}

bool stacks_are(const struct recording *recording, enum part part, const char *chosen,
		const char *expected, unsigned int per_mille)
{
	if (folded_check(&recording->folded, part, chosen, expected, per_mille))
		return true;
	fputs(recording->messages, stderr);
	return false;
}
