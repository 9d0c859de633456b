// SPDX-License-Identifier: GPL-2.0-only
/* Reads folded stacks, ours or another tool's. */
#include <float.h>

#include "base/log.h"
#include "capture/folded.h"
#include "uapi/kstrobe_record.h"

#define BLANKS		" \t\r\n"
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
/* The outputs multiply counts by a few thousand. */
#define MAX_TOTAL	(1ULL << 50)
/* Counts with fractions are multiplied by a thousand, or by a million, and then rounded. */
#define SCALE_STEP	1000
#define MAX_SCALE	1000000
#define DIGITS		"0123456789"

struct reader {
	struct kstrobe_importer *importer;
	uint32_t event;
	uint64_t total;
	bool is_shared;		/* The event has a capture's samples too. */
	size_t nr_stacks, nr_two_columns;
};

static int add_frame(struct kstrobe_profile *profile, uint32_t stack, char *name)
{
	enum kstrobe_code_kind kind = KSTROBE_CODE_JIT;
	int frame;

	/* The search ends at the latest with the native kind, whose suffix is empty. */
	while (!kstrobe_ends_with(name, kstrobe_code_suffix(kind)))
		kind--;
	name[strlen(name) - strlen(kstrobe_code_suffix(kind))] = '\0';
	frame = kstrobe_profile_frame(profile, &(struct kstrobe_frame_texts) {
		.language = kstrobe_language_of_kind(kind),
		.is_inlined = kind == KSTROBE_CODE_INLINED,
		.name = name,
	});
	return frame < 0 ? frame : kstrobe_profile_push(profile, stack, frame);
}

static int add_stack(struct reader *reader, char *frames, uint64_t count)
{
	struct kstrobe_profile *profile = reader->importer->profile;
	int comm = kstrobe_profile_string(profile, strsep(&frames, ";"));
	const struct kstrobe_task task = { .name = comm, .process = comm };
	struct kstrobe_bucket bucket = { .event = reader->event };
	struct kstrobe_amount amount = { .count = count };
	int error = kstrobe_profile_end_epoch_if_full(profile);
	int stack = KSTROBE_EMPTY_STACK;
	char *name = strsep(&frames, ";");

	if (comm < 0)
		return comm;
	if (error)
		return error;
	bucket.end = name ? kstrobe_cut_of_mark(name) : 0;
	if (bucket.end)
		name = strsep(&frames, ";");
	for (; name && stack >= 0; name = strsep(&frames, ";"))
		stack = add_frame(profile, stack, name);
	if (stack < 0)
		return stack;
	if (!bucket.end)
		bucket.end = KSTROBE_END_ROOT;
	bucket.stack = stack;
	/* The folded stacks that kstrobe writes for a counter are in that counter's events. */
	if (profile->events.nr && kstrobe_event_is(&profile->events.at[bucket.event], KSTROBE_EVENT_COUNTER))
		amount.sum = count;
	return kstrobe_importer_sum(reader->importer, bucket, &task, amount);
}

/* Removes the blanks at the end of @text, and returns its new length. */
static size_t trim(char *text, size_t length)
{
	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	text[length] = '\0';
	return length;
}

/* Reads digits with an optional fraction and exponent, and nothing else, in any locale. */
static bool parse_count(const char *text, long double *count)
{
	size_t whole = strspn(text, DIGITS), fraction = 0;
	long exponent = 0;
	char *end;

	for (*count = 0; *text && strchr(DIGITS, *text); text++)
		*count = *count * 10 + (*text - '0');
	if (*text == '.') {
		for (text++; *text && strchr(DIGITS, *text); text++, fraction++)
			*count = *count * 10 + (*text - '0');
	}
	if ((*text == 'e' || *text == 'E') && text[1] && !strchr(BLANKS, text[1])) {
		exponent = strtol(text + 1, &end, 10);
		text = end;
	}
	for (exponent = MIN(MAX(exponent, -99), 99) - (long)fraction; exponent > 0; exponent--)
		*count *= 10;
	for (; exponent < 0; exponent++)
		*count /= 10;
	return whole + fraction && !*text;
}

static bool is_nearly_whole(long double count)
{
	long double error = count - (long double)(uint64_t)(count + 0.5L);

	return MAX(error, -error) <= count * MAX(1e-17L, 4 * LDBL_EPSILON);
}

static int refuse_total(void)
{
	return kstrobe_fail(-EBADMSG, "the counts add up to more than 2^50");
}

/* Multiplies the counts that have been read, so that there is room for three more decimals. */
static int rescale(struct reader *reader)
{
	int error;

	if (reader->is_shared)
		return kstrobe_fail(-EBADMSG, "a fraction cannot be added to a capture's samples");
	if (reader->total > MAX_TOTAL / SCALE_STEP)
		return refuse_total();
	error = kstrobe_profile_scale_counts(reader->importer->profile, reader->event, SCALE_STEP);
	if (error)
		return error;
	reader->total *= SCALE_STEP;
	reader->importer->folded_scale *= SCALE_STEP;
	return 0;
}

static int scale_count(struct reader *reader, long double given, uint64_t *count)
{
	for (;;) {
		long double scaled = given * reader->importer->folded_scale;
		int error;

		if (!(scaled <= MAX_TOTAL - reader->total))
			return refuse_total();
		if (is_nearly_whole(scaled) || reader->importer->folded_scale == MAX_SCALE) {
			*count = MAX((uint64_t)(scaled + 0.5L), given > 0);
			return 0;
		}
		error = rescale(reader);
		if (error)
			return error;
	}
}

/* Returns the offset of the last word of @line, which is zero if it has only one. */
static size_t last_word(const char *line, size_t length)
{
	while (length && !strchr(BLANKS, line[length - 1]))
		length--;
	return length;
}

/* A thread's name may start with #, but a comment has no semicolon in its first word. */
static bool is_comment(const char *line)
{
	return *line == '#' && line[strcspn(line, ";" BLANKS)] != ';';
}

static int add_line(struct reader *reader, char *line)
{
	long double given;
	size_t length = last_word(line, trim(line, strlen(line)));
	uint64_t count;
	int error;

	if (!*line || is_comment(line))
		return 0;
	if (!length || !parse_count(line + length, &given))
		return *line == '#' ? 0 :
		       kstrobe_fail(-EBADMSG, "it does not end in a space and a number%s",
				    reader->nr_stacks ? "" : ", so the file is neither a capture nor folded stacks");
	error = scale_count(reader, given, &count);
	if (error)
		return error;
	reader->total += count;

	length = last_word(line, trim(line, length));
	reader->nr_stacks++;
	reader->nr_two_columns += length && parse_count(line + length, &given);
	return count ? add_stack(reader, line, count) : 0;
}

static bool is_plain_recording(const struct kstrobe_profile *profile)
{
	const struct kstrobe_event *event = profile->events.at;

	if (profile->events.nr != 1)
		return false;
	return (kstrobe_event_is(event, KSTROBE_EVENT_COUNTER) && !kstrobe_event_is_in_time(event)) ||
	       (kstrobe_event_is(event, KSTROBE_EVENT_CLOCK) && !event->has_mixed_periods);
}

/*
 * Folded stacks join the event of a plain recording, which is what they are most likely to be of.
 */
static int choose_event(struct kstrobe_importer *importer)
{
	const struct kstrobe_load_opts *opts = &importer->opts;

	if ((opts->events && !(opts->flags & KSTROBE_LOAD_FOLDED_ANY_EVENT)) || opts->cgroups ||
	    opts->pids || opts->tids || opts->cpus || opts->from || opts->until ||
	    (opts->group != KSTROBE_GROUP_COMM && opts->group != KSTROBE_GROUP_NONE))
		return kstrobe_fail(-EINVAL,
				    "folded stacks have no events, ids, cgroups, CPUs or %s",
				    "times to choose or group by; that needs a capture");
	if (!importer->profile->events.nr || is_plain_recording(importer->profile))
		return 0;
	return kstrobe_importer_event(importer, KSTROBE_FOLDED_EVENT, &kstrobe_unknown_event, 1);
}

/* Names the other tools' files that people are likely to try. @line is a file's first. */
static int check_format(const char *line)
{
	if (kstrobe_starts_with(line, "\177ELF"))
		return kstrobe_fail(-ENOEXEC, "it is a program, and not a profile; %s",
				    "make a profile of it with 'kstrobe record'");
	if (kstrobe_starts_with(line, "PERFILE2") || kstrobe_starts_with(line, "2ELIFREP"))
		return kstrobe_fail(-ENOEXEC, "it is a perf.data file; convert it with %s",
				    "'perf script -i FILE | stackcollapse-perf.pl >FILE.folded'");
	return 0;
}

static int read_lines(struct reader *reader, FILE *from)
{
	size_t room = 0, number = 0;
	char *line = NULL;
	int error = 0;
	ssize_t size;

	while (!error && (size = getline(&line, &room, from)) >= 0) {
		char *rest = line;

		if (!number++ && check_format(line)) {
			free(line);
			return -ENOEXEC;
		}
		kstrobe_importer_progress(reader->importer, size);
		/* Files that were joined may each have had a mark. */
		if (kstrobe_starts_with(line, BYTE_ORDER_MARK))
			rest += strlen(BYTE_ORDER_MARK);
		if (strlen(line) != (size_t)size)
			error = kstrobe_fail(-EBADMSG,
					     "it has a NUL byte, so the file is neither %s",
					     "a capture nor folded stacks in UTF-8");
		while (!error && rest) {
			char *part = strsep(&rest, "\r");

			error = add_line(reader, part + strspn(part, BLANKS));
		}
	}
	free(line);
	if (error)
		return kstrobe_fail(error, "line %zu: %s", number, kstrobe_last_error());
	if (!feof(from))
		return kstrobe_fail(kstrobe_errno(), "%s", strerror(errno));
	/* Any one name may end in a number, but not all of them. */
	if (reader->nr_stacks && reader->nr_two_columns == reader->nr_stacks)
		return kstrobe_fail(-EBADMSG,
				    "every line has two counts, as difffolded.pl writes; %s",
				    "give the two original files to 'kstrobe diff'");
	return 0;
}

int kstrobe_folded_read(struct kstrobe_importer *importer, FILE *from)
{
	const struct kstrobe_profile *profile = importer->profile;
	int event = choose_event(importer);

	if (event < 0)
		return event;
	return read_lines(&(struct reader) {
		.importer = importer,
		.event = event,
		.total = kstrobe_profile_samples(profile),
		.is_shared = profile->events.nr &&
			     !kstrobe_event_is_unknown(&profile->events.at[event]),
	}, from);
}
