// SPDX-License-Identifier: GPL-2.0-only
/* Reads folded stacks, ours or another tool's. */
#include "base/log.h"
#include "capture/folded.h"
#include "uapi/kstrobe_record.h"

#define BLANKS		" \t\r\n"
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define CUT_MARK	"[cut: "
/* The outputs multiply counts by a few thousand. */
#define MAX_TOTAL	(1ULL << 50)
/* Counts with fractions are multiplied by a thousand, or by a million, and then rounded. */
#define SCALE_STEP	1000
#define MAX_SCALE	1000000
#define DIGITS		"0123456789"

struct reader {
	struct kstrobe_intake *intake;
	uint32_t event;
	uint64_t total;
	bool is_shared;		/* the event has a capture's samples too */
	size_t nr_stacks, nr_two_columns;
};

/* The ending that a frame stands for, or zero. */
static unsigned int ending_of(const char *frame)
{
	unsigned int end;

	if (!kstrobe_starts_with(frame, CUT_MARK))
		return 0;
	for (end = 1; end <= KSTROBE_END_KERNEL_CUT; end++) {
		const char *reason = kstrobe_cut_reason(end), *given = frame + strlen(CUT_MARK);

		if (reason && kstrobe_starts_with(given, reason) &&
		    !strcmp(given + strlen(reason), "]"))
			return end;
	}
	return 0;
}

static int add_frame(struct kstrobe_profile *profile, uint32_t stack, char *name)
{
	enum kstrobe_code_kind kind = KSTROBE_CODE_JIT;
	int frame;

	/* A native frame has no suffix, and comes first. */
	while (!kstrobe_ends_with(name, kstrobe_code_suffix(kind)))
		kind--;
	name[strlen(name) - strlen(kstrobe_code_suffix(kind))] = '\0';
	frame = kstrobe_profile_frame(profile, kind, name, NULL, NULL, 0);
	return frame < 0 ? frame : kstrobe_profile_push(profile, stack, frame);
}

static int add_stack(struct reader *reader, char *frames, uint64_t count)
{
	struct kstrobe_profile *profile = reader->intake->profile;
	int comm = kstrobe_profile_string(profile, strsep(&frames, ";"));
	struct kstrobe_bucket bucket = { .comm = comm, .event = reader->event };
	int stack = MIN(comm, KSTROBE_EMPTY_STACK);
	char *name = strsep(&frames, ";");

	bucket.end = name ? ending_of(name) : 0;
	if (bucket.end)
		name = strsep(&frames, ";");
	for (; name && stack >= 0; name = strsep(&frames, ";"))
		stack = add_frame(profile, stack, name);
	bucket.end = bucket.end ?: KSTROBE_END_ROOT;
	bucket.stack = stack;
	return MIN(stack, 0) ?: kstrobe_intake_sum(reader->intake, bucket, count);
}

/* Returns the new length. */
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

	return MAX(error, -error) <= count * 1e-17L;
}

static int refuse_total(void)
{
	return kstrobe_fail(-EBADMSG, "the counts add up to more than 2^50");
}

/* Multiplies the counts that have been read, so that there is room for three more decimals. */
static int rescale(struct reader *reader)
{
	struct kstrobe_buckets *buckets = &reader->intake->profile->buckets;
	size_t i;

	if (reader->is_shared)
		return kstrobe_fail(-EBADMSG, "a fraction cannot be added to a capture's samples");
	if (reader->total > MAX_TOTAL / SCALE_STEP)
		return refuse_total();
	for (i = 0; i < buckets->keys.nr; i++) {
		struct kstrobe_bucket bucket;

		kstrobe_buckets_get(buckets, i, &bucket);
		if (bucket.event == reader->event)
			buckets->amounts.at[i].count *= SCALE_STEP;
	}
	reader->total *= SCALE_STEP;
	reader->intake->folded_scale *= SCALE_STEP;
	return 0;
}

static int scale_count(struct reader *reader, long double given, uint64_t *count)
{
	for (;;) {
		long double scaled = given * reader->intake->folded_scale;
		int error;

		if (!(scaled <= MAX_TOTAL - reader->total))
			return refuse_total();
		if (is_nearly_whole(scaled) || reader->intake->folded_scale == MAX_SCALE) {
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
		       kstrobe_fail(-EBADMSG, "it does not end in a space and a number");
	error = scale_count(reader, given, &count);
	if (error)
		return error;
	reader->total += count;

	length = last_word(line, trim(line, length));
	reader->nr_stacks++;
	reader->nr_two_columns += length && parse_count(line + length, &given);
	return count ? add_stack(reader, line, count) : 0;
}

/* They join the event of a plain recording, which is what they are most likely to be of. */
static int choose_event(struct kstrobe_intake *intake)
{
	const struct kstrobe_load_opts *opts = &intake->opts;
	const struct kstrobe_profile *profile = intake->profile;

	if (opts->events || opts->cgroups || opts->pids || opts->tids || opts->cpus || opts->from ||
	    opts->until || (opts->group != KSTROBE_GROUP_COMM && opts->group != KSTROBE_GROUP_NONE))
		return kstrobe_fail(-EINVAL,
				    "folded stacks have no events, ids, cgroups, CPUs or %s",
				    "times to choose or group by; that needs a capture");
	if (!profile->events.nr ||
	    (profile->events.nr == 1 && profile->events.at[0].measure <= KSTROBE_MEASURE_CLOCK &&
	     !profile->events.at[0].has_mixed_periods))
		return 0;
	return kstrobe_intake_event(intake, "folded", KSTROBE_MEASURE_FOLDED);
}

/* Names the other tools' files that people are likely to try. @line is a file's first. */
static int check_format(const char *line)
{
	if (kstrobe_starts_with(line, "PERFILE2") || kstrobe_starts_with(line, "2ELIFREP"))
		return kstrobe_fail(-ENOEXEC, "it is a perf.data file; convert it with %s",
				    "'perf script -i FILE | stackcollapse-perf.pl >FILE.folded'");
	if (kstrobe_starts_with(line, "\x1f\x8b"))
		return kstrobe_fail(-ENOEXEC, "it is compressed with gzip, as a pprof file is; %s",
				    "kstrobe reads only captures and plain folded stacks");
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
		kstrobe_intake_progress(reader->intake, size);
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
		return kstrobe_fail(-EBADMSG, "every line has two counts, as difffolded.pl writes; %s",
				    "give the two original files to 'kstrobe diff'");
	return 0;
}

int kstrobe_folded_read(struct kstrobe_intake *intake, FILE *from)
{
	const struct kstrobe_profile *profile = intake->profile;
	int event = choose_event(intake);

	if (event < 0)
		return event;
	return read_lines(&(struct reader) {
		.intake = intake,
		.event = event,
		.total = kstrobe_profile_samples(profile),
		.is_shared = profile->events.nr &&
			     profile->events.at[event].measure != KSTROBE_MEASURE_FOLDED,
	}, from);
}
