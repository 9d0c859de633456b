/* SPDX-License-Identifier: GPL-2.0-only */
/* Defines kstrobe_code_locate() of unwind/fill.h, for the ranges of the current walk. */
#ifndef KSTROBE_SAMPLE_LOCATE_H
#define KSTROBE_SAMPLE_LOCATE_H

#include "file/copy.h"
#include "file/table.h"
#include "sample/reads.h"
#include "track/space.h"
#include "unwind/tables.h"

/* Returns the range that has @pc, or NULL. It notes the part round @pc over which no hook has laid a newer one. */
static noinline const struct kstrobe_code_range *search_code(struct kstrobe_user_walk *user, u64 pc)
{
	const struct kstrobe_ranges *ranges = user->ranges;
	unsigned long start = 0, end = ULONG_MAX;
	const struct kstrobe_code_range *code;

	for (; ranges->older; ranges = ranges->older) {
		code = ranges->code;
		if (code->end <= pc)
			start = max(start, code->end);
		else if (code->start > pc)
			end = min(end, code->start);
		else
			break;
	}
	code = kstrobe_ranges_find(ranges, pc, pc + 1);
	if (code) {
		user->last.code = code;
		user->last.start = max(start, code->start);
		user->last.size = min(end, code->end) - user->last.start;
	}
	return code;
}

/* A caller is mostly in its callee's range, and a sample in that of the one before. */
static __always_inline const struct kstrobe_code_range *find_code(struct kstrobe_user_walk *user, u64 pc)
{
	return likely(pc - user->last.start < user->last.size) ? user->last.code : search_code(user, pc);
}

/* The interpreter's frames are among V8's builtins, so the walk has to stop at those as at any generated code. */
static inline bool is_builtin(const struct kstrobe_file *file, u32 offset)
{
	const struct kstrobe_interpreter *interpreter = kstrobe_file_interpreter(file, KSTROBE_FRAME_JAVASCRIPT);

	return interpreter && offset - interpreter->v8.builtins < interpreter->v8.builtins_size;
}

static inline int kstrobe_code_locate(struct kstrobe_walk *walk, u64 pc, struct kstrobe_code_info *info)
{
	struct kstrobe_user_walk *user = user_of(walk);
	const struct kstrobe_code_range *code = find_code(user, pc);
	const struct kstrobe_table *table;

	if (!code)
		return user->ranges->is_partial ? KSTROBE_END_RANGE_LIMIT : KSTROBE_END_BAD_FRAME;
	if (!code->file) {
		info->frame = pc;
		return code->over_limit ? KSTROBE_END_RANGE_LIMIT : KSTROBE_END_ANONYMOUS;
	}

	info->frame = KSTROBE_FRAME_IN_FILE(code->file->id, pc - code->start + code->offset);
	kstrobe_copy_note_sample(user->files, code->file);
	if (unlikely(user->has_builtins) && is_builtin(code->file, KSTROBE_FRAME_OFFSET(info->frame)))
		return KSTROBE_END_ANONYMOUS;
	table = rcu_dereference_sched(code->file->table);
	if (table) {
		info->table = &table->header;
		info->start = user->last.start;
		info->size = user->has_builtins ? 0 : user->last.size;
		return KSTROBE_WALK_ON;
	}
	if (kstrobe_table_note_miss(code->file))
		user->is_urgent = true;
	return KSTROBE_END_NO_TABLE;
}

#endif
