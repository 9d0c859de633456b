// SPDX-License-Identifier: GPL-2.0-only
/*
 * Records the registers and stacks of a real program, then walks them with our unwinder and with
 * libunwind. Both read the same copies, start each pass with an empty cache, and must agree.
 * usage: unwinder PROGRAM [ARG]...; it must run for a few seconds.
 */
#include <err.h>
#include <inttypes.h>
#include <libunwind.h>
#include <signal.h>
#include <stdio.h>
#include <sys/uio.h>

#include "kstrobe/kstrobe.h"
#include "lib/scratch.h"
#include "lib/stopwatch.h"
#include "lib/tracee.h"
#include "unwind/walk.h"

#define STACKS		4000
#define INTERVAL_US	300
#define TRIES		9
#define BATCH		50
#define CACHE_LINE	64
#define LEAST_RATIO	10
/* In entries. Its default is 128. */
#define THEIR_CACHE	8192

/* It is exported, and in no header. */
int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t space, unw_word_t ip, unw_dyn_info_t *table,
				       unw_proc_info_t *info, int wants_unwind_info, void *context);

struct copy {
	uint64_t start, size;
	uint8_t *bytes;
};

struct stack {
	struct kstrobe_regs regs;
	struct copy copy;
};

struct own_walk {
	struct kstrobe_walk walk;
	struct copy copy;
};

static struct tracee *tracee;
static DECLARE_ARRAY(struct stack, stacks);
static DECLARE_ARRAY(struct copy, segments);
static DECLARE_ARRAY(unw_dyn_info_t, indexes);	/* beside the tracee's maps */

static struct copy copy_memory(uint64_t start, uint64_t size)
{
	struct copy copy = { start, size, malloc(size) };

	if (process_vm_readv(tracee->pid, &(struct iovec) { copy.bytes, size }, 1,
			     &(struct iovec) { (void *)start, size }, 1, 0) != size)
		err(1, "cannot read the program's memory");
	return copy;
}

static __always_inline bool read_copy(const struct copy *copy, uint64_t address, void *value)
{
	if (address - copy->start > copy->size - sizeof(uint64_t))
		return false;
	memcpy(value, copy->bytes + (address - copy->start), sizeof(uint64_t));
	return true;
}

static void record_stacks(void)
{
	uint64_t frames[TRACEE_MAX_FRAMES];
	size_t nr;

	while (stacks.nr < STACKS) {
		uint64_t low;

		tracee_run(tracee, INTERVAL_US);
		low = tracee->regs.reg[NATIVE->sp] - NATIVE->red_zone;
		if (tracee_unwind(tracee, frames, &nr) == KSTROBE_END_ROOT)
			kstrobe_array_push(&stacks, (struct stack) {
				tracee->regs, copy_memory(low, tracee->regs.entry_sp + 16 - low) });
	}
}

/* Ours */

static __always_inline bool kstrobe_stack_open(struct kstrobe_walk *walk)
{
	return true;
}

static __always_inline void kstrobe_stack_close(struct kstrobe_walk *walk)
{
}

static inline int kstrobe_stack_retry(struct kstrobe_walk *walk, __u64 address, __u32 size,
				      __u64 *value)
{
	return KSTROBE_END_UNREADABLE;
}

static __always_inline bool kstrobe_stack_read(struct kstrobe_walk *walk, __u64 address, __u32 size,
					       __u64 *value)
{
	/* Both machines have words of eight bytes. */
	return read_copy(&container_of(walk, struct own_walk, walk)->copy, address, value);
}

static int kstrobe_code_locate(struct kstrobe_walk *walk, __u64 pc, struct kstrobe_code_info *info)
{
	const struct tracee_map *map = tracee_find_map(tracee, pc);

	if (!map)
		return KSTROBE_END_BAD_FRAME;
	info->frame = KSTROBE_FRAME_IN_FILE(map - tracee->maps.at, pc - map->start + map->offset);
	info->table = tracee->files.at[map->file].object->table->data;
	return KSTROBE_WALK_ON;
}

static size_t walk_ours(const struct stack *stack, __u64 *frames)
{
	struct own_walk own;

	own.walk.regs = stack->regs;
	own.walk.fp_slot = 0;
	own.walk.bx_slot = 0;
	own.walk.next = frames;
	own.walk.limit = frames + TRACEE_MAX_FRAMES;
	own.walk.cache = &tracee->cache;
	own.walk.tag = tracee->tag;
	own.walk.by_frame_pointers = false;
	own.walk.nr_hijacks = 0;
	own.walk.nr_anchored = 0;
	own.copy = stack->copy;
	kstrobe_walk_set_runtimes(&own.walk, NULL, false);
	kstrobe_walk_stack(&own.walk, NATIVE);
	return own.walk.next - frames;
}

/* libunwind's, set up as perf does it */

static unw_addr_space_t space;

/* Its cache's lock blocks signals, by two system calls a frame. That is not unwinding. */
int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
	return 0;
}

static void index_file(const struct tracee_map *map)
{
	unw_dyn_info_t index = { .start_ip = map->start, .end_ip = map->end,
				 .format = UNW_INFO_FORMAT_REMOTE_TABLE };
	const GElf_Phdr *header, *segment;
	struct kstrobe_image *image;
	uint64_t bias = 0;
	size_t i;

	if (kstrobe_image_open(tracee->files.at[map->file].path, &image))
		errx(1, "%s", kstrobe_last_error());
	for (i = 0; i < image->segments.nr; i++) {
		segment = &image->segments.at[i];
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			bias = map->start - map->offset + segment->p_offset - segment->p_vaddr;
	}
	for (i = 0; i < image->segments.nr; i++) {
		segment = &image->segments.at[i];
		if (segment->p_type == PT_LOAD && segment->p_filesz >= sizeof(uint64_t))
			kstrobe_array_push(&segments, copy_memory(bias + segment->p_vaddr,
								  roundup(segment->p_filesz, 8)));
	}
	/* Every linker writes 12 bytes of header, the last four a count of 8-byte entries. */
	header = kstrobe_image_segment(image, PT_GNU_EH_FRAME);
	if (header) {
		index.u.rti.segbase = bias + header->p_vaddr;
		index.u.rti.table_data = index.u.rti.segbase + 12;
		index.u.rti.table_len = (uint32_t)tracee_peek(tracee, index.u.rti.segbase + 8);
	}
	kstrobe_array_push(&indexes, index);
	kstrobe_image_close(image);
}

static int find_proc_info(unw_addr_space_t as, unw_word_t ip, unw_proc_info_t *info, int wanted,
			  void *stack)
{
	const struct tracee_map *map = tracee_find_map(tracee, ip);

	if (!map)
		return -UNW_ENOINFO;
	return UNW_OBJ(dwarf_search_unwind_table)(as, ip, &indexes.at[map - tracee->maps.at], info,
						  wanted, stack);
}

static void put_unwind_info(unw_addr_space_t as, unw_proc_info_t *info, void *stack)
{
}

static int get_dyn_info_list_addr(unw_addr_space_t as, unw_word_t *address, void *stack)
{
	return -UNW_ENOINFO;
}

static int access_mem(unw_addr_space_t as, unw_word_t address, unw_word_t *value, int writes,
		      void *stack)
{
	size_t rank;

	if (read_copy(&((struct stack *)stack)->copy, address, value))
		return 0;
	rank = kstrobe_array_rank(&segments, start, address);
	return rank && read_copy(&segments.at[rank - 1], address, value) ? 0 : -UNW_EINVAL;
}

static int access_reg(unw_addr_space_t as, unw_regnum_t reg, unw_word_t *value, int writes,
		      void *stack)
{
	const struct kstrobe_regs *regs = &((struct stack *)stack)->regs;

	if (reg > NATIVE->nr_regs)
		return -UNW_EBADREG;
	*value = reg == NATIVE->nr_regs ? regs->pc : regs->reg[reg];
	return 0;
}

static int by_start(const void *a, const void *b)
{
	return COMPARE(((const struct copy *)a)->start, ((const struct copy *)b)->start);
}

static void set_up_libunwind(void)
{
	static unw_accessors_t accessors = {
		find_proc_info, put_unwind_info, get_dyn_info_list_addr, access_mem, access_reg,
	};
	size_t i;

	for (i = 0; i < tracee->maps.nr; i++)
		index_file(&tracee->maps.at[i]);
	kstrobe_array_sort(&segments, by_start);
	space = unw_create_addr_space(&accessors, 0);
	if (!space || unw_set_caching_policy(space, UNW_CACHE_GLOBAL) ||
	    unw_set_cache_size(space, THEIR_CACHE, 0))
		errx(1, "cannot set up libunwind");
}

static size_t walk_theirs(const struct stack *stack, __u64 *frames)
{
	unw_cursor_t cursor;
	unw_word_t ip;
	size_t nr = 0;

	if (unw_init_remote(&cursor, space, (void *)stack))
		return 0;
	do {
		unw_get_reg(&cursor, UNW_REG_IP, &ip);
		frames[nr++] = ip;
	} while (nr < TRACEE_MAX_FRAMES && unw_step(&cursor) > 0);
	return nr;
}

static bool agree(const struct stack *stack)
{
	__u64 ours[TRACEE_MAX_FRAMES], theirs[TRACEE_MAX_FRAMES];
	size_t i, nr = walk_ours(stack, ours);

	if (walk_theirs(stack, theirs) != nr)
		return false;
	for (i = 0; i < nr; i++) {
		const struct tracee_map *map = &tracee->maps.at[KSTROBE_FRAME_FILE_ID(ours[i])];

		if (map->start - map->offset + KSTROBE_FRAME_OFFSET(ours[i]) + !!i != theirs[i])
			return false;
	}
	return true;
}

static void touch(const struct stack *stack)
{
	size_t at;

	for (at = 0; at < stack->copy.size; at += CACHE_LINE)
		(void)*(volatile uint8_t *)(stack->copy.bytes + at);
}

/* Adds a try to @watch, and returns the frames. */
static size_t walk_all(size_t (*walk)(const struct stack *, __u64 *), bool touched,
		       struct stopwatch *watch)
{
	__u64 frames[TRACEE_MAX_FRAMES];
	size_t first, i, total = 0;

	tracee->tag++;
	unw_flush_cache(space, 0, 0);
	for (first = 0; first < stacks.nr; first += BATCH) {
		size_t end = MIN(first + BATCH, stacks.nr);

		for (i = first; i < end && touched; i++)
			touch(&stacks.at[i]);
		stopwatch_start(watch);
		for (i = first; i < end; i++)
			total += walk(&stacks.at[i], frames);
		stopwatch_pause(watch);
	}
	stopwatch_end_try(watch);
	return total;
}

/* The CPU that is sampled has the stack in its caches, and thousands of copies do not fit there. */
static double measure(bool touched)
{
	struct stopwatch ours = { 0 }, theirs = { 0 };
	size_t i, frames = 0;

	for (i = 0; i < TRIES; i++) {
		frames = walk_all(walk_ours, touched, &ours);
		walk_all(walk_theirs, touched, &theirs);
	}
	printf("  %zu frames, %s: %.1f ns each; libunwind %.1f ns; %.1f times as fast\n", frames,
	       touched ? "in the CPU's caches" : "from main memory", (double)ours.least / frames,
	       (double)theirs.least / frames, (double)theirs.least / ours.least);
	return (double)theirs.least / ours.least;
}

int main(int argc, char **argv)
{
	size_t i, kept = 0;
	double ratio;

	if (argc < 2)
		errx(2, "usage: unwinder PROGRAM [ARG]...");
	tracee = tracee_start(argv + 1);
	record_stacks();
	set_up_libunwind();

	/* libunwind cannot leave code that has no CFI, such as the C runtime's stubs. */
	for (i = 0; i < stacks.nr; i++) {
		if (agree(&stacks.at[i]))
			stacks.at[kept++] = stacks.at[i];
	}
	if (kept < stacks.nr * 99 / 100)
		errx(1, "the unwinders agree on only %zu of %zu stacks", kept, stacks.nr);
	stacks.nr = kept;

	printf("%s: %zu stacks\n", kstrobe_basename(argv[1]), kept);
	ratio = measure(false);
	if (measure(true) < LEAST_RATIO || ratio < LEAST_RATIO)
		errx(1, "the bar is %d times as fast", LEAST_RATIO);
	return 0;
}
