/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads and stores one of HotSpot's frames, which has made a call. */
#ifndef KSTROBE_UNWIND_HOTSPOT_FRAMES_H
#define KSTROBE_UNWIND_HOTSPOT_FRAMES_H

#include "../../tables.h"
#include "partial.h"

/* These are an interpreted frame's slots, as offsets from its frame pointer. */
#define KSTROBE_JVM_SENDER_SP		(-8)
#define KSTROBE_JVM_LAST_SP		(-16)	/* zero unless it is calling Java code */
#define KSTROBE_JVM_METHOD		(-24)

/* Says what HotSpot does differently on each machine. Registers have DWARF's numbers. */
struct kstrobe_jvm_machine {
	__s32 bytecode_slot;
	__u32 fixed_size;	/* an interpreted frame with no more than this may be unfinished */
	__u32 class_size;	/* of the slots among those that came after JDK 8 */
	__u8 method, bytecode, sender_sp, thread;
	__u8 push_length;	/* of the instruction by which a stub starts to make its record */
	__u8 drop_length;
	__u32 drop_frame;	/* the instruction by which a stub drops a deoptimized frame */
	__u32 store_poll_pc;	/* the instruction by which a stub puts a poll's pc in its record */
};

static const struct kstrobe_jvm_machine kstrobe_jvm_x86_64 = {
	.bytecode_slot = -64, .fixed_size = 64, .class_size = 8,
	.method = 3, .bytecode = 13, .sender_sp = 13, .thread = 15,
	.push_length = 1,
	.drop_frame = 0xe10348, .drop_length = 3,	/* add rsp, rcx */
	.store_poll_pc = 0x085d8948,			/* mov [rbp + 8], rbx */
};

static const struct kstrobe_jvm_machine kstrobe_jvm_arm64 = {
	.bytecode_slot = -72, .fixed_size = 80, .class_size = 16,
	.method = 12, .bytecode = 22, .sender_sp = 13, .thread = 28,
	.push_length = 4,
	.drop_frame = 0x8b2263ff, .drop_length = 4,	/* add sp, sp, x2 */
	.store_poll_pc = 0xf90007b4,			/* str x20, [x29, #8] */
};

static inline const struct kstrobe_jvm_machine *
kstrobe_jvm_machine_find(const struct kstrobe_machine *machine)
{
	switch (machine->isa) {
	case KSTROBE_ISA_X86_64:
		return &kstrobe_jvm_x86_64;
	case KSTROBE_ISA_A64:
		return &kstrobe_jvm_arm64;
	default:
		break;
	}
	return NULL;
}

struct kstrobe_jvm_walk {
	struct kstrobe_jvm_view view;
	struct kstrobe_walk *walk;		/* NULL until the other fields are set */
	const struct kstrobe_machine *machine;
	const struct kstrobe_jvm_machine *abi;
	__u64 interpreter, interpreter_size;
	__u64 call_stub;			/* the pc of its call */
	struct kstrobe_jvm_method method;	/* the last that was read */

	/* These describe the current run. */
	__u64 *first;				/* where its first frame is stored */
	__u64 innermost;			/* the blob of that frame, or zero */
	__u32 guesses;				/* how many have been tried */
	int end;				/* what the walk is to do after it */
};

enum kstrobe_jvm_entry_kind {
	KSTROBE_JVM_CALLER_ENTRY = 1,	/* fast.h */
	KSTROBE_JVM_LEAF_ENTRY,		/* leaf.h */
};

/* Returns the tag for one kind of entry in the walk's cache. It also hashes differently from the walk's own. */
static __always_inline __u64 kstrobe_jvm_tag(const struct kstrobe_walk *walk, enum kstrobe_jvm_entry_kind kind)
{
	return (walk->tag ^ (__u64)kind << 30) + kind * KSTROBE_TAG_END;
}

/* Returns by how much this JVM's interpreted frames are smaller than the machine's description says. */
static inline __u32 kstrobe_jvm_slots_lacking(const struct kstrobe_jvm_walk *java)
{
	return java->view.layout->flags & KSTROBE_JVM_JDK_8 ? java->abi->class_size : 0;
}

static inline bool kstrobe_jvm_in_interpreter(const struct kstrobe_jvm_walk *java, __u64 pc)
{
	return pc - java->interpreter < java->interpreter_size;
}

static inline __u64 kstrobe_jvm_call_site(const struct kstrobe_jvm_walk *java, __u64 address)
{
	return (address & java->walk->regs.address_mask) - 1;
}

/* Returns the caller of a frame whose record is at @record. */
static inline struct kstrobe_jvm_frame kstrobe_jvm_by_record(struct kstrobe_jvm_walk *java,
							     __u64 record)
{
	__u64 address = kstrobe_jvm_word(&java->view, record + KSTROBE_JVM_RECORD_RA);

	return (struct kstrobe_jvm_frame) {
		.pc = kstrobe_jvm_call_site(java, address),
		.sp = record + KSTROBE_JVM_RECORD_SIZE,
		.fp = kstrobe_jvm_word(&java->view, record),
	};
}

/* Stores a frame. Each kind but a bare address has a @detail. */
static inline void kstrobe_jvm_store(struct kstrobe_jvm_walk *java, __u64 kind, __u64 address,
				     __u64 detail)
{
	if (kind == KSTROBE_FRAME_ADDRESS)
		*java->walk->next++ = address;
	else
		kstrobe_walk_store_detailed(java->walk, kind << 60 | address, detail);
}

static inline bool kstrobe_jvm_read_method(struct kstrobe_jvm_walk *java, __u64 address)
{
	return (address && address == java->method.address) ||
	       kstrobe_jvm_method(&java->view, address, &java->method);
}

static inline void kstrobe_jvm_store_method(struct kstrobe_jvm_walk *java, __u64 index)
{
	kstrobe_jvm_store(java, KSTROBE_FRAME_INTERPRETED, java->method.address,
			  index << 32 | java->method.stamp);
}

/*
 * Returns a bytecode's index in the method that was read last, or -1. A native method has no code.
 */
static inline int kstrobe_jvm_index(const struct kstrobe_jvm_walk *java, __u64 bytecode)
{
	__u64 index = bytecode - java->method.constant - java->view.layout->const_size;

	if (index <= java->method.code_size)
		return (int)index;
	return bytecode || java->method.code_size ? -1 : 0;
}

/* Reads the method of a finished interpreted frame. Returns its bytecode's index, or -1. */
static inline int kstrobe_jvm_interpreted(struct kstrobe_jvm_walk *java,
					  const struct kstrobe_jvm_frame *frame)
{
	struct kstrobe_jvm_view *view = &java->view;

	if (frame->fp < frame->sp ||
	    !kstrobe_jvm_read_method(java, kstrobe_jvm_word(view, frame->fp + KSTROBE_JVM_METHOD)))
		return -1;
	return kstrobe_jvm_index(java, kstrobe_jvm_word(view, frame->fp + java->abi->bytecode_slot +
							kstrobe_jvm_slots_lacking(java)));
}

/* An interpreted callee extends a compiled caller's frame, and remembers where that began. */
static inline struct kstrobe_jvm_frame kstrobe_jvm_sender(struct kstrobe_jvm_walk *java, __u64 fp)
{
	struct kstrobe_jvm_frame sender = kstrobe_jvm_by_record(java, fp);
	__u64 sp;

	if (kstrobe_jvm_in_interpreter(java, sender.pc) || sender.pc == java->call_stub)
		return sender;
	sp = kstrobe_jvm_word(&java->view, fp + KSTROBE_JVM_SENDER_SP);
	sender.pc = sp >= sender.sp ? sender.pc : 0;
	sender.sp = sp;
	return sender;
}

static __always_inline void kstrobe_jvm_read_blob(struct kstrobe_burst *burst, const struct kstrobe_jvm_view *view, __u64 pc,
						  struct kstrobe_jvm_blob *blob)
{
	__u32 words;

	blob->address = KSTROBE_FRAME_KIND(pc) ? 0 : kstrobe_jvm_follow_map(burst, view, pc);
	if (!blob->address)
		return;
	words = kstrobe_burst_read(burst, blob->address + view->layout->blob_frame_size, 4);
	blob->size = words > 1 && words <= KSTROBE_JVM_MAX_FRAME_WORDS ? 8 * words : 0;
	blob->is_nmethod = kstrobe_jvm_has_nmethod_size(burst, view->layout, blob->address);
	blob->compile_id = blob->is_nmethod ? kstrobe_burst_read(burst, blob->address + view->layout->nmethod_id, 4) : 0;
}

static noinline __maybe_unused bool kstrobe_jvm_find_blob(struct kstrobe_jvm_walk *java, __u64 pc, struct kstrobe_jvm_blob *blob)
{
	kstrobe_in_one_burst(java->view.memory, KSTROBE_JVM_FAST_HOPS + 4, kstrobe_jvm_read_blob, &java->view, pc, blob);
	return blob->address;
}

static inline void kstrobe_jvm_store_blob(struct kstrobe_jvm_walk *java,
					  const struct kstrobe_jvm_blob *blob, __u64 pc)
{
	if (blob->is_nmethod)
		kstrobe_jvm_store(java, KSTROBE_FRAME_COMPILED, pc, blob->compile_id);
	else
		kstrobe_jvm_store(java, KSTROBE_FRAME_ADDRESS, pc, 0);
}

/* A deoptimized frame returns to a handler, and keeps its real pc in a slot. */
static inline bool kstrobe_jvm_undo_deopt(struct kstrobe_jvm_walk *java, __u64 blob,
					  struct kstrobe_jvm_frame *frame)
{
	const struct kstrobe_jvm_layout *layout = java->view.layout;
	struct kstrobe_jvm_view *view = &java->view;
	__u64 slot;

	if (frame->pc + 1 != kstrobe_jvm_blob_address(view, blob, layout->nmethod_deopt) &&
	    frame->pc + 1 != kstrobe_jvm_blob_address(view, blob, layout->nmethod_deopt_handle))
		return true;
	slot = frame->sp + kstrobe_jvm_read(view, blob + layout->nmethod_original_pc, 4);
	frame->pc = kstrobe_jvm_call_site(java, kstrobe_jvm_word(view, slot));
	return !KSTROBE_FRAME_KIND(frame->pc) && kstrobe_jvm_blob(view, frame->pc) == blob;
}

/* Hands the walk back to the tables, if @frame is native. */
static inline bool kstrobe_jvm_leave(struct kstrobe_jvm_walk *java, struct kstrobe_jvm_frame frame)
{
	const struct kstrobe_machine *machine = java->machine;
	struct kstrobe_walk *walk = java->walk;

	/* Only code in a file has an entry under the walk's own tag, and that is quicker to find than its range. */
	if (!kstrobe_cache_find(walk->cache, frame.pc + 1, walk->tag) && !kstrobe_code_in_file(walk, frame.pc))
		return false;
	walk->regs.pc = frame.pc;
	walk->regs.reg[machine->sp] = frame.sp;
	walk->regs.reg[machine->fp] = frame.fp;
	walk->regs.known = kstrobe_reg_bit(machine->sp) | kstrobe_reg_bit(machine->fp);
	walk->regs.flags = 0;
	walk->fp_slot = 0;
	walk->bx_slot = 0;
	java->end = KSTROBE_WALK_ON;
	return true;
}

#endif
