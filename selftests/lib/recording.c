// SPDX-License-Identifier: GPL-2.0-only
/* Runs "kstrobe record", and checks the folded stacks that it wrote. */
#include <err.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/recording.h"

#define MIN_SAMPLES	20
#define MAX_SHOWN	8
/* This mark is only put on whole user frames, so it belongs to the kernel's part. */
#define KERNEL_CUT	";[cut: kernel stack]"

static struct folded_line parse_line(char *text)
{
	char *space = strrchr(text, ' '), *user, *kernel, *mark;
	struct folded_line line = { text };

	if (!space || !matches(space, "^ [1-9][0-9]*$"))
		errx(1, "not a folded stack: %s", text);
	line.count = strtoull(space, NULL, 10);
	*space = '\0';

	/* A board has no room for a second copy of every line. */
	user = text;
	kernel = strstr(text, "_[k]");
	if (kernel)
		user = text_of("%.*s", (int)((char *)memrchr(text, ';', kernel - text) - text), text);
	mark = strstr(user, KERNEL_CUT);
	if (mark)
		user = text_of("%.*s%s", (int)(mark - user), user, mark + strlen(KERNEL_CUT));
	line.user = user;
	return line;
}

const struct recording *run_recording(const char *format, ...)
{
	struct recording *recording = calloc(1, sizeof(*recording));
	char command[4096], *rest, *line;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(command, sizeof(command), format, arguments);
	va_end(arguments);

	unlink("out.folded");
	recording->status = shell("exec >output 2>messages; %s", command);
	recording->messages = read_file("messages", NULL);
	rest = access("out.folded", F_OK) ? NULL : read_file("out.folded", NULL);
	while ((line = strsep(&rest, "\n")) && *line)
		kstrobe_array_push(&recording->lines, parse_line(line));
	return recording;
}

static const char *part_of(const struct folded_line *line, enum part part)
{
	return part == USER_PART ? line->user : line->stack;
}

static struct recording *choose(const struct recording *from, enum part part, const char *pattern,
				bool wanted, uint64_t *count)
{
	struct recording *chosen = calloc(1, sizeof(*chosen));
	size_t i;

	for (i = 0, *count = 0; i < from->lines.nr; i++) {
		if (matches(part_of(&from->lines.at[i], part), pattern) == wanted) {
			kstrobe_array_push(&chosen->lines, from->lines.at[i]);
			*count += from->lines.at[i].count;
		}
	}
	return chosen;
}

uint64_t samples(const struct recording *recording, enum part part, const char *pattern)
{
	uint64_t count;

	choose(recording, part, pattern, true, &count);
	return count;
}

static int by_count(const void *a, const void *b)
{
	const struct folded_line *left = a, *right = b;

	return COMPARE(right->count, left->count);
}

bool stacks_are(const struct recording *recording, enum part part, const char *chosen,
		const char *expected, unsigned int per_mille)
{
	uint64_t total, wrong;
	struct recording *shown =
		choose(choose(recording, part, chosen, true, &total), part, expected,
					 false, &wrong);
	size_t i;

	if (total >= MIN_SAMPLES && (total - wrong) * 1000 >= total * per_mille)
		return true;

	fprintf(stderr, "# %" PRIu64 " samples match /%s/, and %" PRIu64 " of them not /%s/\n%s",
		total,
		chosen, wrong, expected, recording->messages);
	if (total < MIN_SAMPLES)
		shown = choose(recording, part, "", true, &total);
	kstrobe_array_sort(&shown->lines, by_count);
	for (i = 0; i < MIN(shown->lines.nr, MAX_SHOWN); i++)
		fprintf(stderr, "#   %" PRIu64 " %.900s\n", shown->lines.at[i].count,
			part_of(&shown->lines.at[i], part));
	return false;
}

const char *read_of_zero(void)
{
	if (kernel_is_before("5.10"))
		return "(ksys|sys|SyS)_read_\\[k\\];vfs_read_\\[k\\];((__vfs|new_sync)_read_\\[k\\];)*read_iter_zero_";
	return "(__(x64|arm64)_sys_read|do_syscall_64)_\\[k\\];ksys_read_\\[k\\];vfs_read_\\[k\\];read_zero_";
}
