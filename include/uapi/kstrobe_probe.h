/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/* Where a probe goes, and the arguments of the ioctls that check the kernel's probes. */
#ifndef _UAPI_KSTROBE_PROBE_H
#define _UAPI_KSTROBE_PROBE_H

#include <linux/types.h>

enum kstrobe_source_kind {
	KSTROBE_SOURCE_PERF = 1,	/* perf's counters, timers and tracepoints */
	KSTROBE_SOURCE_KPROBE,
	KSTROBE_SOURCE_KRETPROBE,
	KSTROBE_SOURCE_UPROBE,
	KSTROBE_SOURCE_URETPROBE,	/* the kernel's own, which replaces the return address */
	KSTROBE_SOURCE_OFF_CPU,
	KSTROBE_SOURCE_USER_RETURN,	/* uprobes on a function's entry and exits */
};

#define KSTROBE_SYMBOL_MAX		512	/* with the NUL */
#define KSTROBE_MAX_ACTIVE_MAX		65536

/* What an instruction means to a call that reaches it with the stack pointer of its entry. */
enum kstrobe_point_kind {
	KSTROBE_POINT_ENTRY = 1,	/* the call begins; a function has exactly one */
	KSTROBE_POINT_RETURN,		/* the call returns */
	KSTROBE_POINT_LOOP,		/* it may jump back to the entry, which is no new call */
	KSTROBE_POINT_TAIL_CALL,	/* it may jump to the target, whose exits are listed too */
	KSTROBE_POINT_WATCH,		/* it may return unseen, so probe its return address */
	KSTROBE_POINT_INDIRECT,		/* likewise, and it may jump to any function */
};

/* The point lies in a function that this one jumps to, and counts only after such a jump. */
#define KSTROBE_POINT_FOREIGN		(1U << 0)

/* An instruction may have several points, of different kinds. */
struct kstrobe_point {
	__u64 offset;		/* in the site's file */
	__u64 target;		/* of a tail call, as an offset in that file */
	__u16 kind;		/* enum kstrobe_point_kind */
	__u16 flags;
	__u32 reg;		/* for a return on arm64, the register that it goes through */
};

#define KSTROBE_MAX_POINTS		4096

/* The file is a Go program, whose stacks move. */
#define KSTROBE_SITE_GO			(1U << 0)

/* A field that the kind of probe does not use must be zero. */
struct kstrobe_site {
	__u64 symbol;		/* in the kernel: "function" or "module:function", or 0 */
	__u64 offset;		/* from the symbol; with none, an address, or an offset in fd */
	__s32 fd;		/* a uprobe's file, open for reading */
	__u32 max_active;	/* open calls; 0 for 256 in a kretprobe, and 65536 in a user return */
	union {
		__u64 reserved[2];
		/* For KSTROBE_SOURCE_USER_RETURN, whose offset is the start of the function */
		struct {
			__u64 points;	/* nr_points of struct kstrobe_point */
			__u32 nr_points;
			__u32 flags;
		};
	};
};

/* What became of the calls that a KSTROBE_SOURCE_USER_RETURN has seen begin. */
struct kstrobe_ioc_call_stats {
	__u32 size;
	__u32 flags;
	__u32 id;
	__u32 reserved;
	__u64 returned;		/* out */
	__u64 unfinished;	/* out: still open, or left by an exception, a jump or an exit */
	__u64 unwatched;	/* out: they jumped elsewhere, and their fate is unknown */
	__u64 overflowed;	/* out: too many calls were open */
};

/* Finds the kernel function at a symbol or an address, and reads its code. */
struct kstrobe_ioc_function {
	__u32 size;
	__u32 flags;
	__u64 symbol;		/* as in a site */
	__u64 address;		/* 0 with a symbol. Out: the function's start */
	__u64 code;		/* room for its first code_size bytes */
	__u32 code_size;
	__u32 function_size;	/* out: up to the next symbol */
};

/* Give a kprobe a post-handler too, and keep snapshots of the registers around it. */
#define KSTROBE_CHECK_OBSERVE		(1U << 0)

/* Arms a probe that only counts. A uprobe goes into the caller's process alone. */
struct kstrobe_ioc_check_arm {
	__u32 size;
	__u32 flags;
	__u32 kind;		/* one of the four kinds of probe */
	__u32 reserved;
	__u32 verdict;		/* out: 0 if it is armed, or the errno of the refusal */
	__u32 id;		/* out, if it is armed */
	struct kstrobe_site site;
};

enum kstrobe_mechanism {
	KSTROBE_MECHANISM_BREAKPOINT = 1,
	KSTROBE_MECHANISM_OPTIMIZED,
	KSTROBE_MECHANISM_FTRACE,
};

/* What arm64's kprobes do with the instruction. Zero where the kernel does not tell. */
enum kstrobe_handling {
	KSTROBE_HANDLING_STEPPED = 1,
	KSTROBE_HANDLING_SIMULATED,
};

struct kstrobe_snapshot {
	__u64 reg[32];		/* by DWARF number */
	__u64 pc;
	__u64 status;		/* PSTATE or RFLAGS */
};

struct kstrobe_observation {
	struct kstrobe_snapshot before, after;
};

/* The first hit that went on to the next instruction, and the first that went elsewhere. */
#define KSTROBE_MAX_OBSERVATIONS	2

struct kstrobe_ioc_check_read {
	__u32 size;
	__u32 flags;
	__u32 id;
	__u32 nr_observations;	/* out */
	__u64 observations;	/* room for KSTROBE_MAX_OBSERVATIONS, or 0 */
	__u64 hits;		/* out */
	__u64 post_hits;	/* out */
	__u64 missed;		/* out */
	__u32 mechanism;	/* out: enum kstrobe_mechanism */
	__u32 handling;		/* out: enum kstrobe_handling */
};

#endif /* _UAPI_KSTROBE_PROBE_H */
