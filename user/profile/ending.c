// SPDX-License-Identifier: GPL-2.0-only
/* Says how a profile's stacks ended, and in which files they were cut. */
#include "base/log.h"
#include "base/sized.h"
#include "profile/profile.h"
#include "runtime/runtime.h"

/* A stack that was cut by a limit has the name of that limit's option for its reason. */
const char *kstrobe_cut_reason(unsigned int end)
{
	static const char *const reasons[] = {
		[KSTROBE_END_NO_TABLE] = "no table",
		[KSTROBE_END_NO_RULE] = "no unwind info",
		[KSTROBE_END_UNSUPPORTED] = "unsupported unwind info",
		[KSTROBE_END_ANONYMOUS] = "anonymous code",
		[KSTROBE_END_UNREADABLE] = "unreadable stack",
		[KSTROBE_END_BAD_FRAME] = "bad frame",
		[KSTROBE_END_DEPTH] = "max-depth",
		[KSTROBE_END_MAPPINGS] = "unknown mappings",
		[KSTROBE_END_RANGE_LIMIT] = "max-ranges",
		[KSTROBE_END_32_BIT] = "32-bit process",
		[KSTROBE_END_FRAME_POINTER] = "frame pointers",
		[KSTROBE_END_DEFER_LIMIT] = "too many deferred",
		[KSTROBE_END_COPY_LIMIT] = "stack-copy",
		[KSTROBE_END_TRANSITION] = "task in transition",
	};
	const struct kstrobe_runtime_ending *ending;

	if (end == KSTROBE_END_ROOT || end == KSTROBE_END_NO_USER_STACK)
		return NULL;
	if (end == KSTROBE_END_KERNEL_CUT)
		return "kernel stack";
	if (end < ARRAY_SIZE(reasons) && reasons[end])
		return reasons[end];
	ending = kstrobe_runtime_ending(end);
	return ending ? ending->reason : "unknown";
}

unsigned int kstrobe_cut_of_mark(const char *frame)
{
	unsigned int end;

	if (!kstrobe_starts_with(frame, KSTROBE_CUT_MARK))
		return 0;
	for (end = 1; end <= KSTROBE_END_KERNEL_CUT; end++) {
		const char *reason = kstrobe_cut_reason(end), *given = frame + strlen(KSTROBE_CUT_MARK);

		if (reason && kstrobe_starts_with(given, reason) && !strcmp(given + strlen(reason), "]"))
			return end;
	}
	return 0;
}

/* Returns the file of the outermost frame, which is where the walk gave up. */
static uint32_t last_file(const struct kstrobe_profile *profile, uint32_t stack)
{
	const struct kstrobe_named_frame *frame;

	if (stack == KSTROBE_EMPTY_STACK)
		return KSTROBE_NO_STRING;
	while (kstrobe_profile_callers(profile, stack) != KSTROBE_EMPTY_STACK)
		stack = kstrobe_profile_callers(profile, stack);
	frame = kstrobe_profile_leaf_frame(profile, stack);
	return frame->kind == KSTROBE_CODE_KERNEL ? KSTROBE_NO_STRING : frame->file;
}

int kstrobe_profile_tally_cuts(const struct kstrobe_profile *profile, struct kstrobe_tally *cuts)
{
	size_t i;

	for (i = 0; i < profile->buckets.keys.nr; i++) {
		struct kstrobe_bucket bucket;
		uint64_t count = kstrobe_buckets_get(&profile->buckets, i, &bucket).count;

		if (kstrobe_cut_reason(bucket.end) &&
		    kstrobe_tally_add(cuts, bucket.end, last_file(profile, bucket.stack),
				      count) < 0)
			return -ENOMEM;
	}
	return 0;
}

/* Sets @file to where most of the stacks that ended with @end were cut. Returns 0 or -ENOMEM. */
static int find_commonest_file(const struct kstrobe_profile *profile, unsigned int end,
			       const char **file)
{
	const struct kstrobe_tally *past = &profile->past.cuts;
	struct kstrobe_tally cuts = { 0 };
	uint64_t most = 0;
	int error = 0;
	size_t i;

	for (i = 0; i < past->keys.nr && !error; i++) {
		if (kstrobe_tally_add(&cuts, past->keys.at[i].a, past->keys.at[i].b,
				      past->counts.at[i]) < 0)
			error = -ENOMEM;
	}
	if (!error)
		error = kstrobe_profile_tally_cuts(profile, &cuts);
	for (i = 0; i < cuts.keys.nr; i++) {
		const struct kstrobe_pair *key = &cuts.keys.at[i];

		if (key->a == end && cuts.counts.at[i] > most) {
			most = cuts.counts.at[i];
			*file = key->b ? kstrobe_profile_text(profile, key->b) : NULL;
		}
	}
	kstrobe_tally_deinit(&cuts);
	return error;
}

int kstrobe_profile_ending(const struct kstrobe_profile *profile, unsigned int end,
			   struct kstrobe_ending *result)
{
	struct kstrobe_ending ending = {
		.samples = end < ARRAY_SIZE(profile->nr_by_end) ? profile->nr_by_end[end] : 0,
		.reason = kstrobe_cut_reason(end),
	};

	if (ending.samples && ending.reason && find_commonest_file(profile, end, &ending.file))
		return -ENOMEM;
	return kstrobe_sized_export(result, &ending, sizeof(ending));
}
