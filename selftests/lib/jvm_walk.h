/* SPDX-License-Identifier: GPL-2.0-only */
/* Binds the HotSpot walk to a made-up JVM, and lays out its usual frames. */
#ifndef KSTROBE_TEST_JVM_WALK_H
#define KSTROBE_TEST_JVM_WALK_H

#include "lib/jvm.h"
#include "lib/test.h"
#include "unwind/runtime/dispatch.h"

#define NATIVE_CALLER	0x400100
#define MAX_DEPTH		8
#define GUARD		0x5a5a5a5a5a5a5a5aULL
/* This is the index of a compiled frame's record in the JVM's stack. */
#define COMPILED_RECORD	58

static struct fake_jvm jvm;
static struct kstrobe_jvm_layout layout;
static const struct kstrobe_machine *machine;
static struct kstrobe_walk walk;
static __u64 frames[2 * MAX_DEPTH + 1];
static unsigned int reads;
static uint64_t tag;
/* User access cannot be opened, so each read takes the slower way, and no frame takes the short cut. */
static bool is_slow;
static struct fake_blob *const nmethod = &jvm.blob[FAKE_NMETHOD];

static __always_inline bool kstrobe_stack_open(struct kstrobe_walk *unused)
{
	return !is_slow;
}

static __always_inline void kstrobe_stack_close(struct kstrobe_walk *unused)
{
}

static inline int kstrobe_stack_retry(struct kstrobe_walk *unused, __u64 address, __u32 size,
				      __u64 *value)
{
	return is_slow && kstrobe_stack_read(unused, address, size, value) ? KSTROBE_WALK_ON :
									      KSTROBE_END_UNREADABLE;
}

static __always_inline bool kstrobe_stack_read(struct kstrobe_walk *unused, __u64 address,
					       __u32 size, __u64 *value)
{
	reads++;
	if (address - ADDRESS(jvm) > sizeof(jvm) - size)
		return false;
	*value = 0;
	memcpy(value, (char *)&jvm + (address - ADDRESS(jvm)), size);
	return true;
}

static int kstrobe_code_locate(struct kstrobe_walk *unused, __u64 pc,
			       struct kstrobe_code_info *info)
{
	return pc == NATIVE_CALLER - 1 ? KSTROBE_END_NO_TABLE : KSTROBE_END_BAD_FRAME;
}

static inline bool is_x86(void)
{
	return machine == &kstrobe_x86_64;
}

/* The interpreted outer() has made a call, whose frame is yet to be laid out. */
static inline void prepare(const struct kstrobe_machine *chosen)
{
	machine = chosen;
	tag++;
	fake_jvm_init(&jvm, 0, &layout, &(struct kstrobe_jvm_names) { 0 });
	fake_jvm_call(&jvm, machine, NATIVE_CALLER);
	jvm.stack[FAKE_OUTER_RECORD - 2] = ADDRESS(jvm.stack[COMPILED_RECORD + 2]);
}

/* Puts a frame of the nmethod, of which @depth bytes exist, under a caller whose sp is @above. */
static inline uint64_t stand(size_t offset, size_t above, uint64_t address, size_t depth, bool saved)
{
	uint64_t fp = ADDRESS(jvm.stack[FAKE_OUTER_RECORD]);

	walk = (struct kstrobe_walk) {
		.regs = {
			.pc = ADDRESS(nmethod->code[offset]), .address_mask = UINT64_MAX,
			.known = kstrobe_all_regs(machine), .flags = KSTROBE_REGS_INTERRUPTED,
		},
	};
	walk.regs.reg[machine->sp] = ADDRESS(jvm.stack[above]) - depth;
	walk.regs.reg[machine->fp] = saved ? 0 : fp;
	memset(&jvm.stack[above - 2 * FAKE_FRAME_SIZE / 8], 0, 2 * FAKE_FRAME_SIZE);
	if (!is_x86())
		walk.regs.reg[machine->link] = saved ? ADDRESS(nmethod->code[60]) : address;
	jvm.stack[above - 1] = saved || is_x86() ? address : 0;
	jvm.stack[above - 2] = saved ? fp : 0;
	return walk.regs.pc;
}

static inline int cross(size_t depth)
{
	static struct kstrobe_rule_cache cache;
	struct kstrobe_jvm_walk java;

	walk.cache = &cache;
	walk.tag = tag;
	frames[2 * depth] = GUARD;
	walk.next = frames + 1;
	walk.limit = frames + depth;
	reads = 0;
	kstrobe_walk_set_runtimes(&walk, NULL, true);
	kstrobe_jvm_walk_init(&java);
	return kstrobe_jvm_cross(&java, &walk, machine, &layout, KSTROBE_END_ANONYMOUS);
}

/* The nmethod calls itself, so a wrong guess at its frame finds a real one, and skips that. */
static inline uint64_t recurse(size_t offset, size_t depth, bool saved)
{
	const size_t above = COMPILED_RECORD + 2;

	stand(60, above, ADDRESS(jvm.blob[FAKE_INTERPRETER].code[9]), FAKE_FRAME_SIZE, true);
	return stand(offset, above - FAKE_FRAME_SIZE / 8, ADDRESS(nmethod->code[60]), depth, saved);
}

static inline bool has_true_frames(uint64_t pc)
{
	const uint64_t compiled = (uint64_t)KSTROBE_FRAME_COMPILED << 60;

	return walk.next == frames + 7 && frames[0] == (compiled | pc) &&
	       KSTROBE_DETAIL_ID(frames[1]) == FAKE_COMPILE_ID &&
	       frames[2] == (compiled | ADDRESS(nmethod->code[59])) &&
	       KSTROBE_FRAME_VALUE(frames[4]) == ADDRESS(jvm.outer) &&
	       KSTROBE_DETAIL_BYTECODE(frames[5]) == 5 && frames[6] == jvm.call_stub - 1 &&
	       walk.regs.pc == NATIVE_CALLER - 1 &&
	       walk.regs.reg[machine->sp] == ADDRESS(jvm.stack[FAKE_STUB_RECORD + 2]);
}

#define FOR_EACH_MACHINE() \
	for (int turn = 0; prepare(turn ? &kstrobe_arm64 : &kstrobe_x86_64), turn < 2; turn++)

#endif
