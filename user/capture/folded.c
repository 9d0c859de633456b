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

struct reader {
	struct kstrobe_intake *intake;
	uint32_t event;
	uint64_t total;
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

static int add_line(struct reader *reader, char *line)
{
	size_t length = trim(line, strlen(line));
	uint64_t count;
	char *end;

	while (length && !strchr(BLANKS, line[length - 1]))
		length--;
	count = strtoull(line + length, &end, 10);
	if (*end == '.')
		end += 1 + strspn(end + 1, "0");
	if (!length || *end || line[length] < '0' || line[length] > '9')
		return !*line || *line == '#' ? 0 :
		       kstrobe_fail(-EBADMSG, "it does not end in a space and a whole number");
	if (count > MAX_TOTAL - reader->total)
		return kstrobe_fail(-EBADMSG, "the counts add up to more than 2^50");
	reader->total += count;
	trim(line, length);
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
	    (profile->events.nr == 1 && profile->events.at[0].measure <= KSTROBE_MEASURE_CLOCK))
		return 0;
	return kstrobe_intake_event(intake, "folded", KSTROBE_MEASURE_SAMPLES);
}

static int read_lines(struct reader *reader, FILE *from)
{
	size_t room = 0, number = 0;
	char *line = NULL;
	int error = 0;
	ssize_t size;

	while (!error && (size = getline(&line, &room, from)) >= 0) {
		char *rest = line;

		number++;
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
	return feof(from) ? 0 : kstrobe_fail(kstrobe_errno(), "%s", strerror(errno));
}

int kstrobe_folded_read(struct kstrobe_intake *intake, FILE *from)
{
	int event = choose_event(intake);

	return event < 0 ? event : read_lines(&(struct reader) {
		intake, event, kstrobe_profile_samples(intake->profile) }, from);
}
