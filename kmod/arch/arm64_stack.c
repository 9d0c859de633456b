// SPDX-License-Identifier: GPL-2.0-only
/* Unwinds kernel stacks on arm64. */
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>

#include "arch/arch.h"
#include "compat/returns.h"

/* This is "mov xN, sp", by which entry code passes a handler its registers. */
#define MOVE_SP_MASK		0xffffffe0
#define MOVE_SP			0x910003e0
/* No handler of an exception has a larger frame. */
#define MAX_HANDLER_FRAME	512

struct record {
	unsigned long fp, lr;
};

/* Stores the innermost frames, which no record holds, and returns how many there are. */
static u32 list_innermost(const struct kstrobe_hit *hit, unsigned long pc, unsigned long *frames)
{
	u32 count = 0;

	if (hit->function)
		frames[count++] = hit->function;
	frames[count++] = pc;
	if (hit->at_entry)
		frames[count++] = kstrobe_arm64_unsign(hit->regs->regs[30]);
	return count;
}

static noinline unsigned long peek_anywhere(const void *address)
{
	unsigned long word;

	return copy_from_kernel_nofault(&word, address, sizeof(word)) ? 0 : word;
}

/* Reads a word of a kernel stack, or gives zero. Only the task's own stack is sure to be mapped. */
static __always_inline unsigned long peek(struct task_struct *task, const void *address)
{
	if ((unsigned long)address - (unsigned long)task_stack_page(task) <= THREAD_SIZE - 8)
		return READ_ONCE_NOCHECK(*(const unsigned long *)address);
	return peek_anywhere(address);
}

static struct record read_record(struct task_struct *task, unsigned long fp)
{
	const struct record *record = (void *)fp;

	return (struct record) { .fp = peek(task, &record->fp), .lr = peek(task, &record->lr) };
}

/*
 * Returns the registers of the exception in kernel code whose record is at @fp, or NULL. The record
 * repeats their x29 and pc, or since Linux 6.13 it is empty.
 */
static struct pt_regs *exception_at(struct task_struct *task, unsigned long fp,
				    const struct record *record)
{
	struct pt_regs *regs = (void *)(fp - KSTROBE_EXCEPTION_RECORD);
	unsigned long pc;

	if (!KSTROBE_EXCEPTION_RECORD || regs == task_pt_regs(task))
		return NULL;
	pc = peek(task, &regs->pc);
	if (!(pc & KSTROBE_KERNEL_HALF))
		return NULL;
	if (!record->fp && !record->lr)
		return regs;
	return record->lr == pc && record->fp == peek(task, &regs->regs[29]) ? regs : NULL;
}

/*
 * Before 4.14, an exception makes no record, so the chain passes over the function that it has stopped. Returns the
 * registers of such an exception in kernel code, if @fp is the handler's record or the last on an interrupt's stack.
 */
static const struct pt_regs *passed_exception(struct task_struct *task, unsigned long fp, const struct record *record)
{
	const struct pt_regs *regs = (void *)record->lr;
	unsigned long at;

	if (KSTROBE_EXCEPTION_RECORD)
		return NULL;
	if (record->lr - (unsigned long)task_stack_page(task) < THREAD_SIZE)
		return regs == task_pt_regs(task) ? NULL : regs;
	if (record->fp - fp < sizeof(*regs) || !(record->lr & KSTROBE_KERNEL_HALF) ||
	    (peek(task, (void *)record->lr - 8) & MOVE_SP_MASK) != MOVE_SP)
		return NULL;
	for (at = fp + sizeof(*record); at <= fp + MAX_HANDLER_FRAME; at += 16) {
		regs = (void *)at;
		if (peek(task, &regs->sp) == at + sizeof(*regs) && peek(task, &regs->regs[29]) == record->fp)
			return regs;
	}
	return NULL;
}

/* Returns the pc at which such an exception has stopped the kernel, or zero. */
static unsigned long passed_pc(struct task_struct *task, unsigned long fp, const struct record *record)
{
	const struct pt_regs *regs = passed_exception(task, fp, record);
	unsigned long pc = regs ? peek(task, &regs->pc) : 0;

	return pc & KSTROBE_KERNEL_HALF ? pc : 0;
}

/*
 * An exception further out may have stopped a function that has no frame record, whose caller is
 * then only in that exception's x30. A sample can hold one such value.
 */
static void note_outer_link(struct task_struct *task, const struct pt_regs *regs,
			    struct kstrobe_sample *sample)
{
	unsigned long link = kstrobe_arm64_unsign(peek(task, &regs->regs[30]));
	unsigned long pc = peek(task, &regs->pc);
	const u64 *frames = kstrobe_sample_words(sample);
	u32 frame = 1;

	while (frame < sample->nr_kernel && frames[frame] != pc)
		frame++;
	if (frame >= sample->nr_kernel || !(link & KSTROBE_KERNEL_HALF) ||
	    (frame + 1 < sample->nr_kernel && frames[frame + 1] == link))
		return;
	if (sample->outer_link) {
		sample->header.flags |= KSTROBE_SAMPLE_KERNEL_CUT;
		return;
	}
	sample->outer_link = link;
	sample->outer_frame = frame;
}

/* Follows the records from @fp, once the sample has its frames. */
static void find_outer_links(struct task_struct *task, unsigned long fp,
			     struct kstrobe_sample *sample)
{
	unsigned long inner = 0;
	u32 turn;

	for (turn = 0; turn <= sample->nr_kernel && fp & KSTROBE_KERNEL_HALF && !(fp % 8); turn++) {
		const struct record *at = (void *)fp;
		const struct pt_regs *regs = NULL;

		/* Most frames are too small to hold an exception's registers. */
		if (fp - inner >= KSTROBE_EXCEPTION_RECORD) {
			struct record record = read_record(task, fp);

			regs = exception_at(task, fp, &record) ?: passed_exception(task, fp, &record);
		}
		if (regs)
			note_outer_link(task, regs, sample);
		inner = fp;
		fp = regs ? peek(task, &regs->regs[29]) : peek(task, &at->fp);
	}
}

#if defined(CONFIG_STACKTRACE) && defined(KSTROBE_HAS_stack_trace_save)
/* Fewer frames than this lie between an event and this file. */
#define HANDLER_FRAMES 32

static u32 find_frame(const unsigned long *frames, u32 count, unsigned long address)
{
	u32 i = 0;

	while (i < count && frames[i] != address)
		i++;
	return i;
}

/*
 * Counts our own frames, and sets @has_pc if @pc follows them. Before 5.16, a kretprobe's
 * trampoline has no frame record, so the caller shows only by its own return address.
 */
static u32 count_own(const unsigned long *frames, u32 count, const struct kstrobe_hit *hit,
		     unsigned long pc, bool *has_pc)
{
	u32 own = find_frame(frames, count, pc), outer = count;
	struct record record;

	if (hit->function &&
	    !copy_from_kernel_nofault(&record, (void *)hit->regs->regs[29], sizeof(record)))
		outer = find_frame(frames, count, kstrobe_arm64_unsign(record.lr));
	*has_pc = own < count && own <= outer;
	return min(own, outer);
}

/*
 * No exported unwinder starts from a set of registers. So this unwinds from here,
 * and drops what lies before the interrupted pc.
 */
static noinline void unwind_anywhere(const struct kstrobe_hit *hit, struct kstrobe_sample *sample, u32 max_frames)
{
	unsigned long *frames = (unsigned long *)kstrobe_sample_words(sample), inner[3];
	unsigned long pc = hit->kernel_pc ?: hit->regs->pc, link = hit->regs->regs[30];
	u32 nr_inner = min(list_innermost(hit, pc, inner), max_frames), count, own = 0;
	bool has_pc;

	/* A small @max_frames could fill up with our own frames, so count those first. */
	if (max_frames < 2 * HANDLER_FRAMES) {
		unsigned long head[HANDLER_FRAMES];

		own = count_own(head, stack_trace_save(head, HANDLER_FRAMES, 0), hit, pc, &has_pc);
	}
	count = stack_trace_save(frames, max_frames, own);
	own = count_own(frames, count, hit, pc, &has_pc);
	if (count == max_frames || own == count || count - own - has_pc > max_frames - nr_inner)
		sample->header.flags |= KSTROBE_SAMPLE_KERNEL_CUT;

	own += has_pc;
	count = min(count - own, max_frames - nr_inner);
	memmove(frames + nr_inner, frames + own, count * sizeof(*frames));
	memcpy(frames, inner, nr_inner * sizeof(*frames));
	sample->nr_kernel = nr_inner + count;

	/* A function that has no frame record yet has its caller only here. */
	if (nr_inner == 1 && has_pc && link & KSTROBE_KERNEL_HALF)
		sample->kernel_link = kstrobe_arm64_unsign(link);
	find_outer_links(current, hit->regs->regs[29], sample);
}
#else
/* The chain ends with a zero fp, or with an empty record among the user's saved registers. */
static bool is_last(unsigned long fp, const struct record *record)
{
	return !record->fp && (record->lr ||
			       fp - (unsigned long)task_pt_regs(current) < sizeof(struct pt_regs));
}

/*
 * Once @low is on the task's stack, the chain only climbs that. Before 4.14, the way back from an
 * interrupt keeps an fp into the interrupt's stack, whose records have been written again since.
 */
static bool is_stale(unsigned long fp, unsigned long low, unsigned long stack)
{
	return low - stack < THREAD_SIZE && (fp < low || fp - stack >= THREAD_SIZE);
}

/*
 * Returns whether an interrupt's registers would not fit above @low, so that it came from the user.
 */
static bool is_outermost(unsigned long low)
{
	return (unsigned long)task_pt_regs(current) - low < sizeof(struct pt_regs);
}

/* A small or an old kernel has no unwinder to offer, so this follows the frame records. */
static noinline void unwind_anywhere(const struct kstrobe_hit *hit, struct kstrobe_sample *sample, u32 max_frames)
{
	unsigned long *frames = (unsigned long *)kstrobe_sample_words(sample), inner[3];
	unsigned long pc = hit->kernel_pc ?: hit->regs->pc, link = hit->regs->regs[30];
	unsigned long fp = hit->regs->regs[29], stack = (unsigned long)task_stack_page(current);
	u32 count = min(list_innermost(hit, pc, inner), max_frames), turn;
	unsigned long low = hit->regs->sp, stopped;
	struct record record;

	memcpy(frames, inner, count * sizeof(*frames));
	if (count == 1 && link & KSTROBE_KERNEL_HALF)
		sample->kernel_link = kstrobe_arm64_unsign(link);

	for (turn = 0; fp; turn++, low = fp + 8, fp = record.fp) {
		bool stale = is_stale(fp, low, stack);

		if (stale && is_outermost(low))
			break;
		if (stale || count == max_frames || turn > 2 * max_frames || fp % 8 ||
		    !(fp & KSTROBE_KERNEL_HALF) ||
		    copy_from_kernel_nofault(&record, (void *)fp, sizeof(record)) ||
		    (!record.fp && !is_last(fp, &record))) {
			sample->header.flags |= KSTROBE_SAMPLE_KERNEL_CUT;
			break;
		}
		record.lr = kstrobe_arm64_unsign(record.lr);
		/*
		 * A tracepoint's made-up registers start one record early. Before 4.14, an
		 * interrupt's stack ends in a record that points at the task's.
		 */
		if (record.lr & KSTROBE_KERNEL_HALF && (turn || link || record.lr != pc) &&
		    record.lr - stack >= THREAD_SIZE)
			frames[count++] = record.lr;
		stopped = passed_pc(current, fp, &record);
		if (stopped && count < max_frames)
			frames[count++] = stopped;
	}
	sample->nr_kernel = count;
	find_outer_links(current, hit->regs->regs[29], sample);
}
#endif

/*
 * Follows the records of a stack that climbs the task's own straight to the user's registers, as most do.
 * Returns false for any other, and for one that does not fit.
 */
static bool unwind_plain(const struct kstrobe_hit *hit, struct kstrobe_sample *sample, u32 max_frames)
{
	const unsigned long last = (unsigned long)task_pt_regs(current) + KSTROBE_EXCEPTION_RECORD;
	unsigned long *frames = (unsigned long *)kstrobe_sample_words(sample);
	unsigned long pc = hit->kernel_pc ?: hit->regs->pc, link = hit->regs->regs[30];
	unsigned long fp = hit->regs->regs[29], low = hit->regs->sp;
	u32 nr_inner, count;

	if (!KSTROBE_EXCEPTION_RECORD || hit->function || max_frames < 2 || kstrobe_has_hooked_returns(current) ||
	    low - (unsigned long)task_stack_page(current) >= THREAD_SIZE)
		return false;
	nr_inner = list_innermost(hit, pc, frames);
	for (count = nr_inner; fp != last; count++) {
		const struct record *at = (void *)fp;
		struct record record;

		if (fp < low || fp > last || fp % 8 || count == max_frames)
			return false;
		record = (struct record) { .fp = READ_ONCE_NOCHECK(at->fp), .lr = READ_ONCE_NOCHECK(at->lr) };
		if (!(record.lr & KSTROBE_KERNEL_HALF) ||
		    (fp - low >= KSTROBE_EXCEPTION_RECORD && exception_at(current, fp, &record)))
			return false;
		frames[count] = kstrobe_arm64_unsign(record.lr);
		/* A tracepoint's made-up registers start one record early. */
		if (!link && fp == hit->regs->regs[29] && frames[count] == pc)
			count--;
		low = fp + sizeof(record);
		fp = record.fp;
	}
	sample->nr_kernel = count;
	if (nr_inner == 1 && link & KSTROBE_KERNEL_HALF)
		sample->kernel_link = kstrobe_arm64_unsign(link);
	return true;
}

void kstrobe_arch_kernel_stack(const struct kstrobe_hit *hit, struct kstrobe_sample *sample, u32 max_frames)
{
	if (!unwind_plain(hit, sample, max_frames))
		unwind_anywhere(hit, sample, max_frames);
}

/* No unwinder for another task is exported either. The outermost record is zero. */
void kstrobe_arch_task_stack(struct task_struct *task, struct kstrobe_sample *sample,
			     u32 max_frames)
{
	unsigned long low = (unsigned long)task_stack_page(task), fp = thread_saved_fp(task);
	unsigned long last = low + THREAD_SIZE - sizeof(struct record);

	while (fp) {
		const struct pt_regs *regs;
		unsigned long stopped;
		struct record record;

		if (fp < low || fp > last || fp % 8 || sample->nr_kernel == max_frames) {
			sample->header.flags |= KSTROBE_SAMPLE_KERNEL_CUT;
			break;
		}
		record = read_record(task, fp);
		regs = exception_at(task, fp, &record);
		if (regs)
			record = (struct record) {
				.fp = peek(task, &regs->regs[29]), .lr = peek(task, &regs->pc),
			};
		if (record.lr & KSTROBE_KERNEL_HALF)
			kstrobe_sample_words(sample)[sample->nr_kernel++] =
				kstrobe_arm64_unsign(record.lr);
		stopped = passed_pc(task, fp, &record);
		if (stopped && sample->nr_kernel < max_frames)
			kstrobe_sample_words(sample)[sample->nr_kernel++] = stopped;
		low = fp + sizeof(record);
		fp = record.fp;
	}
	find_outer_links(task, thread_saved_fp(task), sample);
}
