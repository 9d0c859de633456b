// SPDX-License-Identifier: GPL-2.0-only
/* How a profile's stacks ended. */
#include "base/log.h"
#include "base/sized.h"
#include "profile/profile.h"
#include "uapi/kstrobe_record.h"

/* A limit goes by the name of its option. */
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
		[KSTROBE_END_JAVA_FRAME] = "java frame",
		[KSTROBE_END_VIRTUAL_THREAD] = "virtual thread",
	};

	if (end == KSTROBE_END_ROOT || end == KSTROBE_END_NO_USER_STACK)
		return NULL;
	if (end == KSTROBE_END_KERNEL_CUT)
		return "kernel stack";
	return end < ARRAY_SIZE(reasons) && reasons[end] ? reasons[end] : "unknown";
}

/* The file of the outermost frame, where the walk gave up. */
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

int kstrobe_profile_ending(const struct kstrobe_profile *profile, unsigned int end,
			   struct kstrobe_ending *result)
{
	struct kstrobe_ending ending = { .reason = kstrobe_cut_reason(end) };
	struct kstrobe_tally files = { 0 };
	uint64_t most = 0;
	int file = 0;
	size_t i;

	for (i = 0; i < profile->buckets.keys.nr && file >= 0; i++) {
		struct kstrobe_bucket bucket;
		uint64_t count = kstrobe_buckets_get(&profile->buckets, i, &bucket).count;
		uint32_t name;

		if (bucket.end != end)
			continue;
		ending.samples += count;
		if (!ending.reason)
			continue;
		name = last_file(profile, bucket.stack);
		file = kstrobe_tally_add(&files, name, 0, count);
		if (file >= 0 && files.counts.at[file] > most) {
			most = files.counts.at[file];
			ending.file = name ? kstrobe_profile_text(profile, name) : NULL;
		}
	}
	kstrobe_tally_deinit(&files);
	return file < 0 ? file : kstrobe_sized_export(result, &ending, sizeof(ending));
}
