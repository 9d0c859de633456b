/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* Where a probe goes, and the arguments of the ioctls that check the kernel's probes. */
#ifndef _UAPI_KSTROBE_PROBE_H
#define _UAPI_KSTROBE_PROBE_H

#include <linux/types.h>

/**
 * enum kstrobe_source_kind - where events come from
 * @KSTROBE_SOURCE_PERF: perf's counters, timers and tracepoints
 * @KSTROBE_SOURCE_KPROBE: an instruction in the kernel
 * @KSTROBE_SOURCE_KRETPROBE: the return of a kernel function
 * @KSTROBE_SOURCE_UPROBE: an instruction in a file
 * @KSTROBE_SOURCE_URETPROBE: the kernel's own uretprobe, which replaces the return address
 * @KSTROBE_SOURCE_OFF_CPU: threads that leave their CPUs, wake and come back
 * @KSTROBE_SOURCE_USER_RETURN: the return of a user function, seen by uprobes on its entry and its
 *     exits
 */
enum kstrobe_source_kind {
	KSTROBE_SOURCE_PERF = 1,
	KSTROBE_SOURCE_KPROBE,
	KSTROBE_SOURCE_KRETPROBE,
	KSTROBE_SOURCE_UPROBE,
	KSTROBE_SOURCE_URETPROBE,
	KSTROBE_SOURCE_OFF_CPU,
	KSTROBE_SOURCE_USER_RETURN,
};

#define KSTROBE_SYMBOL_MAX		512	/* with the NUL */
#define KSTROBE_MAX_ACTIVE_MAX		65536

/**
 * enum kstrobe_point_kind - what an instruction means to a call that reaches it with the stack
 *     pointer of its entry
 * @KSTROBE_POINT_ENTRY: the call begins; a function has exactly one such point
 * @KSTROBE_POINT_RETURN: the call returns
 * @KSTROBE_POINT_LOOP: the call may jump back to the entry, which starts no new call
 * @KSTROBE_POINT_TAIL_CALL: the call may jump to the point's target, whose exits are listed too
 * @KSTROBE_POINT_WATCH: the call may return unseen, so the module probes its return address
 * @KSTROBE_POINT_INDIRECT: the call may return unseen, and may jump to any function
 */
enum kstrobe_point_kind {
	KSTROBE_POINT_ENTRY = 1,
	KSTROBE_POINT_RETURN,
	KSTROBE_POINT_LOOP,
	KSTROBE_POINT_TAIL_CALL,
	KSTROBE_POINT_WATCH,
	KSTROBE_POINT_INDIRECT,
};

/* The point lies in a function that this one jumps to, and counts only after such a jump. */
#define KSTROBE_POINT_FOREIGN		(1U << 0)

/**
 * struct kstrobe_point - an instruction that a user return source probes
 * @offset: where the instruction is, in the site's file
 * @target: for a tail call, the offset in that file to which it jumps
 * @kind: an &enum kstrobe_point_kind
 * @flags: %KSTROBE_POINT_FOREIGN, or zero
 * @reg: for a return on arm64, the register that holds the address
 *
 * An instruction may have several points, of different kinds.
 */
struct kstrobe_point {
	__u64 offset;
	__u64 target;
	__u16 kind;
	__u16 flags;
	__u32 reg;
};

#define KSTROBE_MAX_POINTS		4096

/* The file is a Go program, whose stacks move. */
#define KSTROBE_SITE_GO			(1U << 0)

/**
 * struct kstrobe_site - where a probe goes
 * @symbol: for a probe in the kernel, a pointer to "function" or "module:function", or zero
 * @offset: the offset from @symbol; with no symbol, a kernel address or an offset in @fd
 * @fd: a uprobe's file, open for reading
 * @max_active: the most open calls; zero means 256 for a kretprobe, and 65536 for a user return
 *     source
 * @reserved: zero, except for a user return source
 * @points: for a user return source, a pointer to @nr_points of &struct kstrobe_point
 * @nr_points: the number of points
 * @flags: for a user return source, %KSTROBE_SITE_GO or zero
 *
 * A field that the kind of probe does not use must be zero. The @offset of a user return source is
 * the start of its function.
 */
struct kstrobe_site {
	__u64 symbol;
	__u64 offset;
	__s32 fd;
	__u32 max_active;
	union {
		__u64 reserved[2];
		struct {
			__u64 points;
			__u32 nr_points;
			__u32 flags;
		};
	};
};

/**
 * struct kstrobe_ioc_call_stats - the argument of KSTROBE_IOC_CALL_STATS
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @id: the id of a user return source
 * @reserved: zero
 * @returned: out: the calls that were seen to return
 * @unfinished: out: the calls that are still open, or were left by an exception, a jump or an exit
 * @unwatched: out: the calls that jumped elsewhere, and whose end is not known
 * @overflowed: out: the calls that began while too many were open
 */
struct kstrobe_ioc_call_stats {
	__u32 size;
	__u32 flags;
	__u32 id;
	__u32 reserved;
	__u64 returned;
	__u64 unfinished;
	__u64 unwatched;
	__u64 overflowed;
};

/**
 * struct kstrobe_ioc_function - the argument of KSTROBE_IOC_FUNCTION
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @symbol: a pointer to the function's name, as in &struct kstrobe_site, or zero
 * @address: an address in the function, or zero with @symbol; out: the function's start
 * @code: a pointer to a buffer for the function's first @code_size bytes
 * @code_size: the size of that buffer
 * @function_size: out: the bytes from the function's start to the next symbol
 */
struct kstrobe_ioc_function {
	__u32 size;
	__u32 flags;
	__u64 symbol;
	__u64 address;
	__u64 code;
	__u32 code_size;
	__u32 function_size;
};

/* Give a kprobe a post-handler too, and keep snapshots of the registers around it. */
#define KSTROBE_CHECK_OBSERVE		(1U << 0)

/**
 * struct kstrobe_ioc_check_arm - the argument of KSTROBE_IOC_CHECK_ARM
 * @size: the size of the argument, in bytes
 * @flags: %KSTROBE_CHECK_OBSERVE, or zero
 * @kind: %KSTROBE_SOURCE_KPROBE, %KSTROBE_SOURCE_KRETPROBE, %KSTROBE_SOURCE_UPROBE or
 *     %KSTROBE_SOURCE_URETPROBE
 * @reserved: zero
 * @verdict: out: zero if the probe is armed, or the errno of the refusal
 * @id: out: the probe's id, if it is armed
 * @site: where the probe goes
 *
 * The probe only counts its hits. A uprobe goes into the caller's process alone.
 */
struct kstrobe_ioc_check_arm {
	__u32 size;
	__u32 flags;
	__u32 kind;
	__u32 reserved;
	__u32 verdict;
	__u32 id;
	struct kstrobe_site site;
};

/**
 * enum kstrobe_mechanism - how the kernel has armed a probe
 * @KSTROBE_MECHANISM_BREAKPOINT: with a breakpoint instruction
 * @KSTROBE_MECHANISM_OPTIMIZED: with a jump
 * @KSTROBE_MECHANISM_FTRACE: through ftrace
 */
enum kstrobe_mechanism {
	KSTROBE_MECHANISM_BREAKPOINT = 1,
	KSTROBE_MECHANISM_OPTIMIZED,
	KSTROBE_MECHANISM_FTRACE,
};

/**
 * enum kstrobe_handling - what arm64's kprobes do with the probed instruction
 * @KSTROBE_HANDLING_STEPPED: the kernel steps a copy of it
 * @KSTROBE_HANDLING_SIMULATED: the kernel simulates it
 */
enum kstrobe_handling {
	KSTROBE_HANDLING_STEPPED = 1,
	KSTROBE_HANDLING_SIMULATED,
};

/**
 * struct kstrobe_snapshot - the kernel's registers at one moment
 * @reg: the general registers, by DWARF number
 * @pc: the program counter
 * @status: PSTATE or RFLAGS
 */
struct kstrobe_snapshot {
	__u64 reg[32];
	__u64 pc;
	__u64 status;
};

/**
 * struct kstrobe_observation - the registers around one hit of a kprobe
 * @before: as the pre-handler saw them
 * @after: as the post-handler saw them
 */
struct kstrobe_observation {
	struct kstrobe_snapshot before, after;
};

/*
 * A probe keeps the first hit that went on to the next instruction, and the first that went
 * elsewhere.
 */
#define KSTROBE_MAX_OBSERVATIONS	2

/**
 * struct kstrobe_ioc_check_read - the argument of KSTROBE_IOC_CHECK_READ
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @id: the id that KSTROBE_IOC_CHECK_ARM gave
 * @nr_observations: out: the number of observations that were stored
 * @observations: a pointer to a buffer for %KSTROBE_MAX_OBSERVATIONS of &struct
 *     kstrobe_observation, or zero
 * @hits: out: the calls of the probe's handler
 * @post_hits: out: the calls of its post-handler
 * @missed: out: the hits for which the kernel could not call the handler
 * @mechanism: out: an &enum kstrobe_mechanism
 * @handling: out: an &enum kstrobe_handling, or zero where the kernel does not tell
 */
struct kstrobe_ioc_check_read {
	__u32 size;
	__u32 flags;
	__u32 id;
	__u32 nr_observations;
	__u64 observations;
	__u64 hits;
	__u64 post_hits;
	__u64 missed;
	__u32 mechanism;
	__u32 handling;
};

#endif /* _UAPI_KSTROBE_PROBE_H */
