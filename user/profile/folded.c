// SPDX-License-Identifier: GPL-2.0-only
/* Reads folded stacks, ours or another tool's. */
#include "base/log.h"
#include "profile/folded.h"
#include "uapi/kstrobe_record.h"

#define BLANKS		" \t\r\n"
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define CUT_MARK	"[cut: "
/* The outputs multiply counts by a few thousand. */
#define MAX_TOTAL	(1ULL << 50)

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

static int add_stack(struct kstrobe_profile *profile, char *frames, uint64_t count)
{
	int comm = kstrobe_profile_string(profile, strsep(&frames, ";"));
	struct kstrobe_bucket bucket = { .comm = comm };
	int stack = MIN(comm, KSTROBE_EMPTY_STACK);
	char *name = strsep(&frames, ";");

	bucket.end = name ? ending_of(name) : 0;
	if (bucket.end)
		name = strsep(&frames, ";");
	for (; name && stack >= 0; name = strsep(&frames, ";"))
		stack = add_frame(profile, stack, name);
	bucket.end = bucket.end ?: KSTROBE_END_ROOT;
	bucket.stack = stack;
	return MIN(stack, 0) ?:
	       kstrobe_buckets_add(&profile->buckets, &bucket, (struct kstrobe_amount) { count });
}

/* Returns the new length. */
static size_t trim(char *text, size_t length)
{
	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	text[length] = '\0';
	return length;
}

static int add_line(struct kstrobe_profile *profile, char *line, uint64_t *total)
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
	if (count > MAX_TOTAL - *total)
		return kstrobe_fail(-EBADMSG, "the counts add up to more than 2^50");
	*total += count;
	trim(line, length);
	return count ? add_stack(profile, line, count) : 0;
}

int kstrobe_folded_read(struct kstrobe_profile *profile, FILE *from)
{
	uint64_t total = kstrobe_profile_samples(profile);
	size_t room = 0, number = 0;
	char *line = NULL;
	int error = 0;
	ssize_t size;

	while (!error && (size = getline(&line, &room, from)) >= 0) {
		char *rest = line;

		number++;
		/* Files that were joined may each have had a mark. */
		if (kstrobe_starts_with(line, BYTE_ORDER_MARK))
			rest += strlen(BYTE_ORDER_MARK);
		if (strlen(line) != (size_t)size)
			error = kstrobe_fail(-EBADMSG,
					     "it has a NUL byte; save the stacks as UTF-8 text");
		while (!error && rest) {
			char *part = strsep(&rest, "\r");

			error = add_line(profile, part + strspn(part, BLANKS), &total);
		}
	}
	free(line);
	if (error)
		return kstrobe_fail(error, "line %zu: %s", number, kstrobe_last_error());
	return feof(from) ? 0 : kstrobe_fail(kstrobe_errno(), "%s", strerror(errno));
}
