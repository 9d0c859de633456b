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
	KSTROBE_SOURCE_URETPROBE,
	KSTROBE_SOURCE_OFF_CPU,
};

#define KSTROBE_SYMBOL_MAX		512	/* with the NUL */
#define KSTROBE_MAX_ACTIVE_MAX		65536

/* A field that the kind of probe does not use must be zero. */
struct kstrobe_site {
	__u64 symbol;		/* in the kernel: "function" or "module:function", or 0 */
	__u64 offset;		/* from the symbol; with none, an address, or an offset in fd */
	__s32 fd;		/* a uprobe's file, open for reading */
	__u32 max_active;	/* calls that a kretprobe follows at one time; 0 for 256 */
	__u64 reserved[2];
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
