// SPDX-License-Identifier: GPL-2.0-only
/* Counts and checks folded stacks. This uses nothing of kstrobe, whose output it judges. */
#include <err.h>
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/folded.h"

#define MIN_SAMPLES	20
#define MAX_SHOWN	8
/* This mark is only put on whole user frames, so it belongs to the kernel's part. */
#define KERNEL_CUT	";[cut: kernel stack]"

static void *allocated(void *memory)
{
	if (!memory)
		errx(2, "out of memory");
	return memory;
}

static char *user_part(char *stack)
{
	char *kernel = strstr(stack, "_[k]"), *user, *mark;

	/* A board has no room for a second copy of every line. */
	if (!kernel && !strstr(stack, KERNEL_CUT))
		return stack;
	if (kernel)
		kernel = memrchr(stack, ';', kernel - stack);
	user = allocated(strndup(stack, kernel ? (size_t)(kernel - stack) : strlen(stack)));
	mark = strstr(user, KERNEL_CUT);
	if (mark)
		memmove(mark, mark + strlen(KERNEL_CUT), strlen(mark + strlen(KERNEL_CUT)) + 1);
	return user;
}

static struct folded_line parse_line(const char *text)
{
	const char *space = strrchr(text, ' ');
	struct folded_line line;
	char *end;

	if (!space || space[1] < '1' || space[1] > '9')
		errx(2, "not a folded stack: %s", text);
	line.count = strtoull(space + 1, &end, 10);
	if (*end != '\n')
		errx(2, "not a folded stack: %s", text);
	line.stack = allocated(strndup(text, space - text));
	line.user = user_part(line.stack);
	return line;
}

static int heaviest_first(const void *a, const void *b)
{
	const struct folded_line *left = a, *right = b;

	return (left->count < right->count) - (left->count > right->count);
}

struct folded folded_read(const char *path)
{
	struct folded folded = { .lines = NULL };
	FILE *file = fopen(path, "re");
	size_t text_size = 0, room = 0;
	char *text = NULL;

	if (!file)
		err(2, "%s", path);
	while (getline(&text, &text_size, file) > 0) {
		if (folded.nr_lines == room) {
			room = 2 * room + 64;
			folded.lines = allocated(reallocarray(folded.lines, room, sizeof(*folded.lines)));
		}
		folded.lines[folded.nr_lines++] = parse_line(text);
	}
	free(text);
	fclose(file);
	if (folded.lines)
		qsort(folded.lines, folded.nr_lines, sizeof(*folded.lines), heaviest_first);
	return folded;
}

static const char *part_of(const struct folded_line *line, enum part part)
{
	return part == USER_PART ? line->user : line->stack;
}

/* Returns the lines that match, or those that do not. The caller frees only their array. */
static struct folded choose(const struct folded *from, enum part part, const char *pattern,
			    bool matching)
{
	struct folded chosen = { .lines = allocated(calloc(from->nr_lines + 1, sizeof(*from->lines))) };
	regex_t regex;
	size_t i;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
		errx(2, "bad pattern: %s", pattern);
	for (i = 0; i < from->nr_lines; i++) {
		if (!regexec(&regex, part_of(&from->lines[i], part), 0, NULL, 0) == matching)
			chosen.lines[chosen.nr_lines++] = from->lines[i];
	}
	regfree(&regex);
	return chosen;
}

static uint64_t total_of(const struct folded *folded)
{
	uint64_t total = 0;
	size_t i;

	for (i = 0; i < folded->nr_lines; i++)
		total += folded->lines[i].count;
	return total;
}

static void print_heaviest(const struct folded *folded, enum part part)
{
	size_t i;

	for (i = 0; i < folded->nr_lines && i < MAX_SHOWN; i++)
		printf("#   %" PRIu64 " %.900s\n", folded->lines[i].count, part_of(&folded->lines[i], part));
	fflush(stdout);
}

uint64_t folded_count(const struct folded *folded, enum part part, const char *pattern)
{
	struct folded chosen = choose(folded, part, pattern, true);
	uint64_t count = total_of(&chosen);

	free(chosen.lines);
	return count;
}

void folded_show(const struct folded *folded, enum part part, const char *pattern)
{
	struct folded chosen = choose(folded, part, pattern, true);

	print_heaviest(chosen.nr_lines ? &chosen : folded, part);
	free(chosen.lines);
}

bool folded_check(const struct folded *folded, enum part part, const char *chosen,
		  const char *expected, unsigned int per_mille)
{
	struct folded judged = choose(folded, part, chosen, true);
	struct folded wrong = choose(&judged, part, expected, false);
	uint64_t total = total_of(&judged), nr_wrong = total_of(&wrong);
	bool passes = total >= MIN_SAMPLES && (total - nr_wrong) * 1000 >= total * per_mille;

	if (!passes) {
		printf("# %" PRIu64 " samples match /%s/, and %" PRIu64 " of them not /%s/\n",
		       total, chosen, nr_wrong, expected);
		print_heaviest(total < MIN_SAMPLES ? folded : &wrong, part);
	}
	free(judged.lines);
	free(wrong.lines);
	return passes;
}
