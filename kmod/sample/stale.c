// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds out that a list of ranges is out of date, where no hook has said so.
 *
 * One library can take the place of another, and leave every count in the mm as it was. But code
 * that is on a stack has just run, so its page is mapped, and that page knows its file. Only
 * the leaf's may be missing, while the kernel is handling the fault for it.
 */
#include <linux/mm.h>

#include "file/special.h"
#include "sample/resident.h"
#include "sample/stale.h"
#include "uapi/kstrobe_record.h"

/* These bound a sample's work, in a process with very many ranges. */
#define MAX_RANGES_SEARCHED	32768
#define MAX_PAGES_OF_FRAME	4

static bool page_differs(const struct kstrobe_code_range *code, unsigned long address, bool is_leaf)
{
	struct kstrobe_page_owner owner;

	if (!kstrobe_resident_owner(address, &owner)) {
		if (!is_leaf || !code->file)
			return false;
		/* The range's first page stands in, since a file's start-up code is there. */
		address = code->start;
		if (!kstrobe_resident_owner(address, &owner))
			return true;
	}
	if (owner.is_anonymous)
		return !code->has_own_pages;
	return owner.mapping != code->mapping ||
	       (code->file && owner.index != (address - code->start + code->offset) >> PAGE_SHIFT);
}

/* A frame in a file has no address, so this tries each range in which it may lie. */
static bool file_frame_is_stale(const struct kstrobe_ranges *ranges, u64 frame, bool is_leaf)
{
	u32 i, tried = 0;

	for (i = 0; i < ranges->nr && tried < MAX_PAGES_OF_FRAME; i++) {
		const struct kstrobe_code_range *code = &ranges->code[i];
		unsigned long at = (unsigned long)KSTROBE_FRAME_OFFSET(frame) - code->offset;

		if (at >= code->end - code->start || !code->file ||
		    code->file->id != KSTROBE_FRAME_FILE_ID(frame))
			continue;
		if (page_differs(code, code->start + at, is_leaf))
			return true;
		tried++;
	}
	return false;
}

static bool is_stale(const struct kstrobe_ranges *ranges, u64 frame, bool is_leaf)
{
	const struct kstrobe_code_range *code;

	if (KSTROBE_FRAME_KIND(frame) == KSTROBE_FRAME_FILE)
		return !kstrobe_is_special(KSTROBE_FRAME_FILE_ID(frame)) &&
		       file_frame_is_stale(ranges, frame, is_leaf);
	if (KSTROBE_FRAME_KIND(frame) != KSTROBE_FRAME_ADDRESS)
		return false;
	code = kstrobe_ranges_find(ranges, frame, frame + 1);
	return code && page_differs(code, frame, is_leaf);
}

u64 *kstrobe_find_stale_frame(const struct kstrobe_ranges *ranges, u64 *frames, u64 *end)
{
	u32 searched = 0;
	u64 *frame;

	for (frame = frames; frame < end && searched < MAX_RANGES_SEARCHED; frame++) {
		/* One frame stands for the callers that share its file, or lie near its address. */
		if (frame > frames && frame[0] >> 32 == frame[-1] >> 32)
			continue;
		if (is_stale(ranges, *frame, frame == frames))
			return frame;
		searched += ranges->nr;
	}
	return end;
}
