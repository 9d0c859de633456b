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

/**
 * enum kstrobe_record_type - what a record is
 * @KSTROBE_RECORD_SAMPLE: a &struct kstrobe_sample
 * @KSTROBE_RECORD_LOST: a &struct kstrobe_lost
 * @KSTROBE_RECORD_WAKE: a &struct kstrobe_switch; the thread wants a CPU again
 * @KSTROBE_RECORD_SWITCH_IN: a &struct kstrobe_switch; the thread has a CPU again
 * @KSTROBE_RECORD_STILL_ASLEEP: a &struct kstrobe_switch; the session stopped before the thread
 *     woke
 * @KSTROBE_RECORD_STILL_WAITING: a &struct kstrobe_switch; the session stopped while the thread
 *     waited for a CPU
 */
enum kstrobe_record_type {
	KSTROBE_RECORD_SAMPLE = 1,
	KSTROBE_RECORD_LOST,
	KSTROBE_RECORD_WAKE,
	KSTROBE_RECORD_SWITCH_IN,
	KSTROBE_RECORD_STILL_ASLEEP,
	KSTROBE_RECORD_STILL_WAITING,
};

/**
 * struct kstrobe_record - the header of every record
 * @size: the size of the whole record, in bytes
 * @type: an &enum kstrobe_record_type
 * @flags: KSTROBE_SAMPLE_* for a sample
 * @time: the opener's CLOCK_MONOTONIC, in nanoseconds
 */
struct kstrobe_record {
	__u32 size;
	__u16 type;
	__u16 flags;
	__u64 time;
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
#define KSTROBE_FRAME_PYTHON		0x5	/* the address of a code object; then a detail */
#define KSTROBE_FRAME_JAVASCRIPT	0x6	/* a reference to V8's SharedFunctionInfo; then a detail */
#define KSTROBE_FRAME_KERNEL		0xf	/* the word is a kernel address */

#define KSTROBE_FILE_ID_MAX		0x0fffffff
#define KSTROBE_FRAME_FILE_ID(frame)	((__u32)((frame) >> 32) & KSTROBE_FILE_ID_MAX)
#define KSTROBE_FRAME_OFFSET(frame)	((__u32)(frame))
#define KSTROBE_FRAME_IN_FILE(id, offset) \
	((__u64)KSTROBE_FRAME_FILE << 60 | (__u64)(id) << 32 | (__u32)(offset))

#define KSTROBE_FRAME_VALUE(frame)	((frame) & ((1ULL << 60) - 1))
/*
 * This gives an nmethod's compile id, or the stamp that unwind/runtime/hotspot/memory.h gives a
 * Method.
 */
#define KSTROBE_DETAIL_ID(word)		((__u32)(word))
/* This gives the index of an interpreted frame's bytecode. */
#define KSTROBE_DETAIL_BYTECODE(word)	((__u16)((word) >> 32))

/* These ids stand for the code that the kernel itself maps into a process. */
#define KSTROBE_FILE_VDSO		1
#define KSTROBE_FILE_VDSO_32		(KSTROBE_FILE_ID_MAX - 2)
#define KSTROBE_FILE_SIGPAGE		(KSTROBE_FILE_ID_MAX - 1)	/* AArch32's signal trampolines */
#define KSTROBE_FILE_VECTORS		KSTROBE_FILE_ID_MAX		/* AArch32's kuser helpers */

/**
 * enum kstrobe_end - why the walk of a user stack ended
 * @KSTROBE_END_ROOT: the stack is whole
 * @KSTROBE_END_NO_USER_STACK: the task is a kernel thread, or is in exec or exit; or none was asked for
 * @KSTROBE_END_DEFERRED: the reader can finish the walk from the &struct kstrobe_deferred
 * @KSTROBE_END_NO_TABLE: the last frame's file has no table
 * @KSTROBE_END_NO_RULE: the last frame's table has nothing for its code
 * @KSTROBE_END_UNSUPPORTED: the last frame's rule is unsupported, or needs a lost register
 * @KSTROBE_END_ANONYMOUS: frame pointers led nowhere from a JIT's code
 * @KSTROBE_END_UNREADABLE: the stack is unmapped or not resident
 * @KSTROBE_END_BAD_FRAME: the next frame made no sense
 * @KSTROBE_END_DEPTH: max_depth was reached
 * @KSTROBE_END_MAPPINGS: the process's mappings are waiting for a scan
 * @KSTROBE_END_RANGE_LIMIT: max_ranges or max_files was reached
 * @KSTROBE_END_32_BIT: the task runs 16-bit code, or in a segment of its own, so only its pc is given
 * @KSTROBE_END_FRAME_POINTER: frame pointers broke off, or may have skipped frames
 * @KSTROBE_END_DEFER_LIMIT: too many deferred samples were waiting
 * @KSTROBE_END_COPY_LIMIT: a reader's walk of a deferred sample left the copy of the stack
 * @KSTROBE_END_TRANSITION: the task's registers or memory were being switched
 * @KSTROBE_END_JAVA_FRAME: no caller of a JVM's frame checked out
 * @KSTROBE_END_VIRTUAL_THREAD: a virtual thread's older frames on the Java heap could not be followed
 * @KSTROBE_END_SCRIPT_FRAME: the native frames are all there, but some of a script's could not be read
 *
 * A value that you do not know means a cut stack.
 */
enum kstrobe_end {
	KSTROBE_END_ROOT = 1,
	KSTROBE_END_NO_USER_STACK,
	KSTROBE_END_DEFERRED,
	KSTROBE_END_NO_TABLE,
	KSTROBE_END_NO_RULE,
	KSTROBE_END_UNSUPPORTED,
	KSTROBE_END_ANONYMOUS,
	KSTROBE_END_UNREADABLE,
	KSTROBE_END_BAD_FRAME,
	KSTROBE_END_DEPTH,
	KSTROBE_END_MAPPINGS,
	KSTROBE_END_RANGE_LIMIT,
	KSTROBE_END_32_BIT,
	KSTROBE_END_FRAME_POINTER,
	KSTROBE_END_DEFER_LIMIT,
	KSTROBE_END_COPY_LIMIT,
	KSTROBE_END_TRANSITION,
	KSTROBE_END_JAVA_FRAME,
	KSTROBE_END_VIRTUAL_THREAD,
	KSTROBE_END_SCRIPT_FRAME,
};

/* The id of KSTROBE_IOC_SAMPLE_NOW as a source. */
#define KSTROBE_SOURCE_NOW		0

/* In a sample's header: the kernel frames are not complete. */
#define KSTROBE_SAMPLE_KERNEL_CUT	(1U << 0)
/* These say what lies from detail_offset up to frames_offset. */
#define KSTROBE_SAMPLE_ARGUMENTS	(1U << 1)	/* struct kstrobe_arguments */
#define KSTROBE_SAMPLE_RETURN		(1U << 2)	/* struct kstrobe_return */
#define KSTROBE_SAMPLE_SWITCH_OUT	(1U << 3)	/* struct kstrobe_switch_out */
/* The user stack has generated code that the walk crossed by a JVM's layout. */
#define KSTROBE_SAMPLE_JVM		(1U << 4)
/*
 * The user stack has other generated code. The walk has been deferred there, or else has crossed it
 * by frame pointers, and so may have skipped the caller of a function that keeps none.
 */
#define KSTROBE_SAMPLE_JIT		(1U << 5)
/* The sample is of the idle task, outside a softirq. It comes only with KSTROBE_CONFIG_IDLE. */
#define KSTROBE_SAMPLE_IDLE		(1U << 6)
/* The thread was running a script, in an interpreter whose layout has been loaded. */
#define KSTROBE_SAMPLE_SCRIPT		(1U << 7)
/* The thread was running i386 or AArch32 code. Its system call and its registers are numbered as there. */
#define KSTROBE_SAMPLE_32_BIT		(1U << 8)
/* These too say what the detail is. */
#define KSTROBE_SAMPLE_VALUES		(1U << 9)	/* struct kstrobe_values */
#define KSTROBE_SAMPLE_WAKER		(1U << 10)	/* struct kstrobe_waker */

/* A sample with generated code wakes the reader, if for so long, in ns, its CPU has had none and no other has woken it. */
#define KSTROBE_GENERATED_QUIET		5000000

/**
 * struct kstrobe_sample - one sample, with its stack
 * @header: its size, type, flags and time
 * @pid: the process, in the opener's namespace, or zero if it is not visible there
 * @tid: the thread, in the same way
 * @cpu: the CPU
 * @syscall: the system call in progress, or -1
 * @source: the id of the source
 * @end: an &enum kstrobe_end
 * @nr_kernel: the number of words that hold kernel frames
 * @nr_user: the number of words that hold user frames
 * @frames_offset: where the frames are
 * @detail_offset: where the source's detail is, or zero if it has none
 * @deferred_offset: where the &struct kstrobe_deferred is, or zero unless the walk was deferred
 * @period: the number of events that the sample stands for
 * @kernel_link: arm64's x30 if the kernel was interrupted, and otherwise zero
 * @comm: the thread's name, padded with NULs
 * @space: the id of the address space, which is never reused, or zero if it is not known
 * @cgroup: the id of the thread's cgroup in the unified hierarchy, or zero without cgroups
 * @outer_link: arm64's x30 where an exception further out stopped the kernel, or zero
 * @outer_frame: the index of the frame that this exception stopped
 * @reserved: the first release's name for @descriptions_offset
 * @descriptions_offset: where the first &struct kstrobe_description is, or zero; they end the record
 *
 * The offsets count from the start of the record. The frames run from the leaf to the root, so
 * those of the kernel come first.
 */
struct kstrobe_sample {
	struct kstrobe_record header;
	__u32 pid;
	__u32 tid;
	__u32 cpu;
	__s32 syscall;
	__u16 source;
	__u16 end;
	__u16 nr_kernel;
	__u16 nr_user;
	__u16 frames_offset;
	__u16 detail_offset;
	__u32 deferred_offset;
	__u64 period;
	__u64 kernel_link;
	char comm[16];
	__u64 space;
	__u64 cgroup;
	__u64 outer_link;
	__u32 outer_frame;
	union {
		__u32 reserved;
		__u32 descriptions_offset;
	};
};

/**
 * struct kstrobe_arguments - the detail of a kprobe or a uprobe
 * @reg: x0 to x7; or rdi, rsi, rdx, rcx, r8, r9 and two zeros; or in i386 code, six words of the stack
 */
struct kstrobe_arguments {
	__u64 reg[8];
};

#define KSTROBE_DURATION_UNKNOWN	(~0ULL)

/**
 * struct kstrobe_return - the detail of a return probe
 * @value: x0 or rax
 * @duration: the time that the call took, in nanoseconds, or %KSTROBE_DURATION_UNKNOWN
 *
 * The walk's first frame is the start of the function that has returned.
 */
struct kstrobe_return {
	__u64 value;
	__u64 duration;
};

#define KSTROBE_SWITCH_PREEMPTED	(1U << 0)	/* it wants a CPU; ignore any wake-up */
#define KSTROBE_SWITCH_AT_START		(1U << 1)	/* it was off already, at the start */

/**
 * struct kstrobe_switch_out - the detail of a sample taken as a thread leaves its CPU
 * @number: the thread's count of context switches
 * @flags: KSTROBE_SWITCH_*
 * @reserved: zero
 */
struct kstrobe_switch_out {
	__u64 number;
	__u32 flags;
	__u32 reserved;
};

/* The thread had yet to leave its CPU, so its switch-out has this number or the next. */
#define KSTROBE_WAKER_EARLY		(1U << 0)
/* The waker is a hard interrupt. The sample's task was only interrupted, and its user stack is left out. */
#define KSTROBE_WAKER_INTERRUPT		(1U << 1)

/**
 * struct kstrobe_waker - the detail of a sample of whatever wakes a thread
 * @number: the woken thread's count of context switches
 * @tid: the woken thread, in the opener's namespace
 * @flags: KSTROBE_WAKER_*
 *
 * A thread can be woken in time not to leave its CPU at all, and then no switch-out belongs to this.
 */
struct kstrobe_waker {
	__u64 number;
	__u32 tid;
	__u32 flags;
};

/**
 * struct kstrobe_switch - a change in the state of a thread that is off its CPU
 * @header: its size, type and time
 * @tid: the thread, in the opener's namespace
 * @source: the id of the source
 * @reserved: zero
 * @number: the thread's count of context switches
 *
 * The record belongs to the switch-out with the same @tid and @number, which any CPU may have
 * recorded.
 */
struct kstrobe_switch {
	struct kstrobe_record header;
	__u32 tid;
	__u16 source;
	__u16 reserved;
	__u64 number;
};

/**
 * struct kstrobe_lost - records that one CPU could not deliver
 * @header: its size, type and time
 * @cpu: the CPU
 * @reserved: zero
 * @count: the records that were lost since this CPU's last such record
 */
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

/**
 * struct kstrobe_regs - the registers of one frame
 * @pc: the program counter
 * @address_mask: a mask that strips tags and signatures from a pointer
 * @entry_sp: the stack pointer at the program's entry point
 * @known: bit N says that entry N of @reg is valid
 * @flags: KSTROBE_REGS_*
 * @reg: the general registers, by DWARF number
 */
struct kstrobe_regs {
	__u64 pc;
	__u64 address_mask;
	__u64 entry_sp;
	__u32 known;
	__u32 flags;
	__u64 reg[KSTROBE_NR_REGS];
};

/**
 * struct kstrobe_range - a range of executable memory
 * @start: its first address
 * @end: the address after its last
 * @file_id: the id of its file, or zero for anonymous code
 * @offset: the offset of @start in the file
 */
struct kstrobe_range {
	__u64 start;
	__u64 end;
	__u32 file_id;
	__u32 offset;
};

/**
 * struct kstrobe_hijack - a return address that a uretprobe has replaced with the start of its
 *     trampoline's page
 * @sp: the caller's stack pointer after the return
 * @address: the real return address
 */
struct kstrobe_hijack {
	__u64 sp;
	__u64 address;
};

/**
 * struct kstrobe_anchored_frame - an interpreter's frame that is yet to be merged with the native
 *     frames
 * @anchor: an address on the stack, within the native frame that runs this frame
 * @frame: the frame's first word
 * @detail: the value of its second word, whose kind is %KSTROBE_FRAME_DETAIL
 */
struct kstrobe_anchored_frame {
	__u64 anchor;
	__u64 frame;
	__u64 detail;
};

/* This is added to an anchor that is a frame pointer. The native frame is then kept, after the listed one. */
#define KSTROBE_ANCHOR_RECORD		1ULL
/* The last entry of a list has this anchor if the interpreter's older frames could not be read. */
#define KSTROBE_ANCHOR_BROKEN		(~0ULL)

/*
 * The detail of a script's frame has a position in its function, and above that a stamp. The stamp tells
 * apart the functions that have had one address.
 */
#define KSTROBE_SCRIPT_POSITION_BITS	24
#define KSTROBE_SCRIPT_STAMP(detail)	(KSTROBE_FRAME_VALUE(detail) >> KSTROBE_SCRIPT_POSITION_BITS)

/* One sample's descriptions have no more bytes than this. */
#define KSTROBE_MAX_DESCRIPTIONS	32768
/* These are the indexes of a description's texts. */
#define KSTROBE_TEXT_NAME		0
#define KSTROBE_TEXT_SOURCE		1
#define KSTROBE_TEXT_LINES		2
/* A text takes this many bytes of its description. */
#define KSTROBE_TEXT_ROOM(size)		(((size) + 7) & ~7U)
/* A text was not in memory, and is empty here; or the table of lines was too long, and is cut. */
#define KSTROBE_DESCRIPTION_PARTIAL	(1U << 0)

/**
 * struct kstrobe_text - one of the texts that follow a description
 * @size: its size, in bytes
 * @width: the bytes in one of its characters, each of which is a Unicode code point
 */
struct kstrobe_text {
	__u32 size;
	__u32 width;
};

/**
 * struct kstrobe_description - what a script's function was at the time of a sample
 * @size: the size of this structure and its texts, in bytes
 * @file_id: the interpreter's file
 * @frame: the first word of the function's frames
 * @stamp: the stamp in their detail
 * @first_line: the line at which the function starts
 * @flags: KSTROBE_DESCRIPTION_*
 * @texts: its name, its source file, and its table of lines in the interpreter's own format
 *
 * A CPU describes a function when it first finds it in an address space, and may do so again later.
 */
struct kstrobe_description {
	__u32 size;
	__u32 file_id;
	__u64 frame;
	__u64 stamp;
	__u32 first_line;
	__u32 flags;
	struct kstrobe_text texts[3];
};

#define KSTROBE_FINGERPRINT_SIZE	128
#define KSTROBE_NR_FINGERPRINTS		32

/**
 * struct kstrobe_fingerprint - what some generated code was at the time of a sample
 * @address: the start of %KSTROBE_FINGERPRINT_SIZE aligned bytes, or zero in an unused entry
 * @hash: of those bytes, by kstrobe_fingerprint_hash()
 */
struct kstrobe_fingerprint {
	__u64 address;
	__u64 hash;
};

#define KSTROBE_STACK_BLOCK		4096

/* A list of ranges has no more than this. The middle of a longer one is left out. */
#define KSTROBE_MAX_LISTED_RANGES	2048

/* The process has further ranges. */
#define KSTROBE_DEFERRED_MORE_RANGES	(1U << 0)
/* The process has anonymous code, and is not known to be a JVM. */
#define KSTROBE_DEFERRED_HAS_JIT	(1U << 1)
/* %KSTROBE_NR_FINGERPRINTS of &struct kstrobe_fingerprint end where the copy of the stack starts. */
#define KSTROBE_DEFERRED_FINGERPRINTS	(1U << 2)

/**
 * struct kstrobe_deferred - what a reader needs to go on with a walk that reached a file with no
 *     table, or a JIT's code
 * @regs: the registers of the sample's last frame
 * @stack_start: the address of the first byte in the copy of the stack
 * @stack_valid: bit N says that the Nth aligned %KSTROBE_STACK_BLOCK that the copy touches was read
 * @stack_offset: where the copy is
 * @stack_size: the size of the copy, in bytes
 * @ranges_offset: where the process's &struct kstrobe_range entries are; where two overlap, the
 *     first holds
 * @nr_ranges: the number of ranges
 * @hijacks_offset: where the &struct kstrobe_hijack entries are, innermost first
 * @nr_hijacks: the number of hijacks
 * @flags: KSTROBE_DEFERRED_*
 * @reserved: the first release's name for @nr_anchored
 * @nr_anchored: the number of &struct kstrobe_anchored_frame entries that follow the hijacks,
 *     innermost first
 *
 * The offsets count from the start of the record.
 */
struct kstrobe_deferred {
	struct kstrobe_regs regs;
	__u64 stack_start;
	__u64 stack_valid;
	__u32 stack_offset;
	__u32 stack_size;
	__u32 ranges_offset;
	__u32 nr_ranges;
	__u32 hijacks_offset;
	__u32 nr_hijacks;
	__u32 flags;
	union {
		__u32 reserved;
		__u32 nr_anchored;
	};
};

#endif /* _UAPI_KSTROBE_RECORD_H */
