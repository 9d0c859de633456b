/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The records that read() returns from /dev/kstrobe.
 *
 * Each starts with a header, and is a multiple of 8 bytes long. Skip a type that
 * you do not know, and ignore flags that you do not know. A structure may grow,
 * so find what follows it by the offsets that it holds.
 */
#ifndef _UAPI_KSTROBE_RECORD_H
#define _UAPI_KSTROBE_RECORD_H

#include <linux/types.h>

enum kstrobe_record_type {
	KSTROBE_RECORD_SAMPLE = 1,
	KSTROBE_RECORD_LOST,
	/* Each of these is a struct kstrobe_switch. */
	KSTROBE_RECORD_WAKE,		/* the thread wants a CPU again */
	KSTROBE_RECORD_SWITCH_IN,	/* it has one */
	KSTROBE_RECORD_STILL_ASLEEP,	/* the session stopped before it woke */
	KSTROBE_RECORD_STILL_WAITING,	/* the session stopped while it waited for a CPU */
};

struct kstrobe_record {
	__u32 size;		/* of the whole record */
	__u16 type;
	__u16 flags;
	__u64 time;		/* the opener's CLOCK_MONOTONIC, in nanoseconds */
};

/*
 * A frame is one word, with its kind in the top four bits. In a user frame, a
 * return address has had one subtracted, so that it lies in the call.
 */
#define KSTROBE_FRAME_KIND(frame)	((__u32)((frame) >> 60))
#define KSTROBE_FRAME_ADDRESS		0x0	/* the word is a user address */
#define KSTROBE_FRAME_FILE		0x1	/* a file's id, and an offset in it */
#define KSTROBE_FRAME_INTERPRETED	0x2	/* the address of a HotSpot Method; then a detail */
#define KSTROBE_FRAME_COMPILED		0x3	/* an address in a HotSpot nmethod; then a detail */
#define KSTROBE_FRAME_DETAIL		0x4	/* no frame: it belongs to the word before */
#define KSTROBE_FRAME_KERNEL		0xf	/* the word is a kernel address */

#define KSTROBE_FILE_ID_MAX		0x0fffffff
#define KSTROBE_FRAME_FILE_ID(frame)	((__u32)((frame) >> 32) & KSTROBE_FILE_ID_MAX)
#define KSTROBE_FRAME_OFFSET(frame)	((__u32)(frame))
#define KSTROBE_FRAME_IN_FILE(id, offset) \
	((__u64)KSTROBE_FRAME_FILE << 60 | (__u64)(id) << 32 | (__u32)(offset))

#define KSTROBE_FRAME_VALUE(frame)	((frame) & ((1ULL << 60) - 1))
/* An nmethod's compile id, or a Method's stamp: see include/unwind/runtime/hotspot/memory.h */
#define KSTROBE_DETAIL_ID(word)		((__u32)(word))
/* The index of an interpreted frame's bytecode */
#define KSTROBE_DETAIL_BYTECODE(word)	((__u16)((word) >> 32))

/* The id of the native vDSO, of which every process has a copy. */
#define KSTROBE_FILE_VDSO		1

/* Why the walk of the user stack ended. A value that you do not know means a cut stack. */
enum kstrobe_end {
	KSTROBE_END_ROOT = 1,		/* the stack is whole */
	KSTROBE_END_NO_USER_STACK,	/* a kernel thread, or a task in exec or exit */
	KSTROBE_END_DEFERRED,		/* the reader can finish it: see kstrobe_deferred */
	KSTROBE_END_NO_TABLE,		/* the last frame's file has no table */
	KSTROBE_END_NO_RULE,		/* its table has nothing for that code */
	KSTROBE_END_UNSUPPORTED,	/* its rule is unsupported, or needs a lost register */
	KSTROBE_END_ANONYMOUS,		/* frame pointers led nowhere from a JIT's code */
	KSTROBE_END_UNREADABLE,		/* the stack is unmapped or not resident */
	KSTROBE_END_BAD_FRAME,		/* the next frame made no sense */
	KSTROBE_END_DEPTH,		/* max_depth was reached */
	KSTROBE_END_MAPPINGS,		/* the process's mappings are waiting for a scan */
	KSTROBE_END_RANGE_LIMIT,	/* max_ranges or max_files was reached */
	KSTROBE_END_32_BIT,		/* a 32-bit task: only its pc is given */
	KSTROBE_END_FRAME_POINTER,	/* frame pointers broke off, or may have skipped frames */
	KSTROBE_END_DEFER_LIMIT,	/* too many deferred samples were waiting */
	KSTROBE_END_COPY_LIMIT,		/* for readers: a deferred walk left its copy */
	KSTROBE_END_TRANSITION,		/* the task's registers or memory were being switched */
	KSTROBE_END_JAVA_FRAME,		/* no caller of a JVM's frame checked out */
	KSTROBE_END_VIRTUAL_THREAD,	/* its older frames are on the Java heap */
};

/* The id of KSTROBE_IOC_SAMPLE_NOW as a source. */
#define KSTROBE_SOURCE_NOW		0

/* In a sample's header: the kernel frames are not complete. */
#define KSTROBE_SAMPLE_KERNEL_CUT	(1U << 0)
/* What lies from detail_offset up to frames_offset. */
#define KSTROBE_SAMPLE_ARGUMENTS	(1U << 1)	/* struct kstrobe_arguments */
#define KSTROBE_SAMPLE_RETURN		(1U << 2)	/* struct kstrobe_return */
#define KSTROBE_SAMPLE_SWITCH_OUT	(1U << 3)	/* struct kstrobe_switch_out */
/* The user stack has generated code, which was crossed by a JVM's layout; by frame pointers. */
#define KSTROBE_SAMPLE_JVM		(1U << 4)
#define KSTROBE_SAMPLE_JIT		(1U << 5)
/* The idle task, outside a softirq; only with KSTROBE_CONFIG_IDLE. */
#define KSTROBE_SAMPLE_IDLE		(1U << 6)

/* A sample with generated code wakes the reader, if its CPU has had none for so long, in ns. */
#define KSTROBE_GENERATED_QUIET		5000000

/* The frames run from the leaf to the root: nr_kernel words, then nr_user. */
struct kstrobe_sample {
	struct kstrobe_record header;
	__u32 pid;		/* in the opener's namespace; 0 if not visible there */
	__u32 tid;
	__u32 cpu;
	__s32 syscall;		/* the system call in progress, or -1 */
	__u16 source;
	__u16 end;		/* enum kstrobe_end */
	__u16 nr_kernel;
	__u16 nr_user;
	__u16 frames_offset;	/* from the start of the record */
	__u16 detail_offset;	/* likewise; 0 if the source has no detail */
	__u32 deferred_offset;	/* likewise; 0 unless the walk was deferred */
	__u64 period;		/* events that this sample stands for */
	__u64 kernel_link;	/* arm64's x30, if the kernel was interrupted; else 0 */
	char comm[16];		/* padded with NULs */
	__u64 space;		/* the id of the address space, never reused; 0 if unknown */
	__u64 cgroup;		/* its id in the unified hierarchy; 0 without cgroups */
	/* arm64's x30 where an exception further out stopped the kernel, at this frame; else 0 */
	__u64 outer_link;
	__u32 outer_frame;
	__u32 reserved;
};

/* At a kprobe or uprobe: x0 to x7; or rdi, rsi, rdx, rcx, r8, r9 and two zeros. */
struct kstrobe_arguments {
	__u64 reg[8];
};

#define KSTROBE_DURATION_UNKNOWN	(~0ULL)

/* At a return probe. The walk's first frame is the start of the function that has returned. */
struct kstrobe_return {
	__u64 value;		/* x0 or rax */
	__u64 duration;		/* in nanoseconds */
};

#define KSTROBE_SWITCH_PREEMPTED	(1U << 0)	/* it wants a CPU; ignore any wake-up */
#define KSTROBE_SWITCH_AT_START		(1U << 1)	/* it was off already, at the start */

/* A thread leaves its CPU. */
struct kstrobe_switch_out {
	__u64 number;		/* counts the thread's switches */
	__u32 flags;
	__u32 reserved;
};

/* Belongs to the switch-out with the same tid and number, which any CPU may have recorded. */
struct kstrobe_switch {
	struct kstrobe_record header;
	__u32 tid;
	__u16 source;
	__u16 reserved;
	__u64 number;
};

/* Stands for records that one CPU could not deliver since its last such record. */
struct kstrobe_lost {
	struct kstrobe_record header;
	__u32 cpu;
	__u32 reserved;
	__u64 count;
};

#define KSTROBE_NR_REGS			32

/* The frame was interrupted: pc is exact. Otherwise it is a return address less one. */
#define KSTROBE_REGS_INTERRUPTED	(1U << 0)
/* sp is only a lower bound, as after an arm64 frame record. */
#define KSTROBE_REGS_LOOSE_SP		(1U << 1)

/* The registers of one frame. */
struct kstrobe_regs {
	__u64 pc;
	__u64 address_mask;	/* strips tags and signatures from a pointer */
	__u64 entry_sp;		/* sp at the program's entry point */
	__u32 known;		/* bit N: reg[N] is valid */
	__u32 flags;
	__u64 reg[KSTROBE_NR_REGS];	/* by DWARF number */
};

/* Executable memory. */
struct kstrobe_range {
	__u64 start;
	__u64 end;
	__u32 file_id;		/* 0 for anonymous code */
	__u32 offset;		/* of start in the file */
};

/* A return address that a uretprobe has replaced with the start of its trampoline's page. */
struct kstrobe_hijack {
	__u64 sp;		/* the caller's, after the return */
	__u64 address;
};

#define KSTROBE_STACK_BLOCK		4096

/* A list has no more than this. It leaves out the middle of a longer one. */
#define KSTROBE_MAX_LISTED_RANGES	2048

/* The process has further ranges. */
#define KSTROBE_DEFERRED_MORE_RANGES	(1U << 0)
/* It has anonymous code, and is not known to be a JVM. */
#define KSTROBE_DEFERRED_HAS_JIT	(1U << 1)

/*
 * What a reader needs to go on with a walk that reached a file with no table.
 * regs belongs to the sample's last frame. Where ranges overlap, the first holds.
 */
struct kstrobe_deferred {
	struct kstrobe_regs regs;
	__u64 stack_start;	/* the address of the copy's first byte */
	__u64 stack_valid;	/* bit N: the Nth aligned block that the copy touches was read */
	__u32 stack_offset;	/* from the start of the record */
	__u32 stack_size;
	__u32 ranges_offset;	/* from the start of the record */
	__u32 nr_ranges;
	__u32 hijacks_offset;	/* likewise; the innermost comes first */
	__u32 nr_hijacks;
	__u32 flags;
	__u32 reserved;
};

#endif /* _UAPI_KSTROBE_RECORD_H */
