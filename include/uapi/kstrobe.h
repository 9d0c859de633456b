/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The ioctls of /dev/kstrobe. Documentation/abi.md has their errors.
 *
 * Every argument starts with its size and flags. A later structure may be
 * longer: a module accepts that if the bytes that it does not know are zero.
 * Unknown flags and reserved fields must be zero. Pointers are held in a __u64.
 */
#ifndef _UAPI_KSTROBE_H
#define _UAPI_KSTROBE_H

#include <linux/ioctl.h>
#include <linux/types.h>

#include "kstrobe_jvm.h"
#include "kstrobe_probe.h"
#include "kstrobe_record.h"
#include "kstrobe_table.h"

#define KSTROBE_DEVICE			"/dev/kstrobe"

/* The start of every argument, and all of some. */
struct kstrobe_ioc {
	__u32 size;
	__u32 flags;
};

#define KSTROBE_FEATURE_PERF		(1ULL << 0)	/* KSTROBE_SOURCE_PERF */
#define KSTROBE_FEATURE_MAP_HOOKS	(1ULL << 1)	/* the kernel has kprobes */
#define KSTROBE_FEATURE_TASK_HOOKS	(1ULL << 2)	/* the kernel has tracepoints */
#define KSTROBE_FEATURE_KPROBE		(1ULL << 3)	/* each of these: that kind of source */
#define KSTROBE_FEATURE_KRETPROBE	(1ULL << 4)
#define KSTROBE_FEATURE_UPROBE		(1ULL << 5)	/* return probes too */
#define KSTROBE_FEATURE_TRACEPOINT	(1ULL << 6)	/* PERF_TYPE_TRACEPOINT */
#define KSTROBE_FEATURE_OFF_CPU		(1ULL << 7)
#define KSTROBE_FEATURE_JVM		(1ULL << 8)	/* KSTROBE_IOC_SPACE and _JVM_LOAD */
#define KSTROBE_FEATURE_USER_RETURN	(1ULL << 9)	/* that source, and _IOC_CALL_STATS */

struct kstrobe_ioc_info {
	__u32 size;
	__u32 flags;
	__u64 features;		/* out */
	__u32 machine;		/* out: the ELF machine that tables must be for */
	__u32 table_version;	/* out: the newest that the module takes */
};

#define KSTROBE_CONFIG_FRAME_POINTERS	(1U << 0)	/* walk by frame pointer */
#define KSTROBE_CONFIG_NO_DEFER		(1U << 1)	/* cut a stack that lacks a table */
#define KSTROBE_CONFIG_EXCLUDE_SELF	(1U << 2)	/* leave out the opener's process */
#define KSTROBE_CONFIG_IDLE		(1U << 3)	/* sample the idle task too */

/* A limit of zero asks for the default. The values in force are written back. */
struct kstrobe_ioc_config {
	__u32 size;
	__u32 flags;
	__u32 max_depth;	/* frames in a sample */
	__u32 stack_copy;	/* bytes of stack in a deferred sample */
	__u32 ring_size;	/* bytes for each CPU, a power of two */
	__u32 wakeup_bytes;	/* in one ring, at which the reader wakes at once */
	__u32 max_ranges;	/* executable ranges in one process */
	__u32 max_files;	/* files that have an id at one time */
	__u32 max_rows;		/* in one table */
	__u32 max_rate;		/* samples a second, for one source on one CPU */
	__u32 cpu_share;	/* percent of a CPU that sampling may take */
	__u32 cpus_size;	/* bytes at cpus; 0 for every CPU */
	__u64 cpus;		/* a bitmap, as for sched_setaffinity() */
	__u64 table_bytes;	/* kernel memory for all tables */
	__u32 max_record;	/* out: a read() buffer of this size takes any record */
	__u32 reserved;
};

enum kstrobe_target_type {
	KSTROBE_TARGET_ALL = 1,
	KSTROBE_TARGET_PROCESS,
	KSTROBE_TARGET_THREAD,
	KSTROBE_TARGET_CGROUP,	/* with those below it; the id is a descriptor of its directory */
};

/* Sample this process or thread only from its next exec on. */
#define KSTROBE_TARGET_ON_EXEC		(1U << 0)

struct kstrobe_ioc_target {
	__u32 size;
	__u32 flags;
	__u32 type;
	__u32 id;		/* a PID in the opener's namespace; 0 for KSTROBE_TARGET_ALL */
};

/* These are for perf's counters and timers. */
#define KSTROBE_SOURCE_FREQUENCY	(1U << 0)	/* period is samples a second */
#define KSTROBE_SOURCE_EXCLUDE_USER	(1U << 1)
#define KSTROBE_SOURCE_EXCLUDE_KERNEL	(1U << 2)
/* Fail with EXDEV if only some of the session's CPUs can count the event. */
#define KSTROBE_SOURCE_EVERY_CPU	(1U << 3)

struct kstrobe_ioc_source {
	__u32 size;
	__u32 flags;
	__u32 kind;		/* enum kstrobe_source_kind */
	__u32 type;		/* as in perf_event_attr; 0 for other kinds */
	__u64 config;		/* likewise */
	__u64 period;		/* one sample in so many events on a CPU; 1 for off-CPU */
	__u32 id;		/* out: as samples give it */
	__u32 nr_cpus;		/* out: the CPUs that can deliver it */
	struct kstrobe_site site;
};

/* For KSTROBE_IOC_STOP: return once the records are complete, and remove the sources later. */
#define KSTROBE_STOP_NO_WAIT		(1U << 0)

struct kstrobe_ioc_source_stats {
	__u32 size;
	__u32 flags;
	__u32 id;
	__u32 reserved;
	__u64 missed;		/* out: hits, of any task, inside another kprobe's handler */
	__u64 unfollowed;	/* out: calls beyond max_active, or a uretprobe's depth */
	/* The structure may also end here. The rest is for hardware events. */
	__u64 scaled;		/* out, once stopped: overflows whose period includes a gap */
	__u32 nr_refused;	/* out: CPUs that cannot count the event */
	__u32 nr_silent;	/* out, once stopped: CPUs that counted it, but gave no interrupt */
};

struct kstrobe_ioc_file_add {
	__u32 size;
	__u32 flags;
	__s32 fd;
	__u32 file_id;		/* out */
};

/*
 * For KSTROBE_IOC_FILE_OPEN: give a descriptor that does not hold the file, so that the target can
 * still free its blocks or unmount it. It has read(), lseek() and fstat(), but no mmap().
 */
#define KSTROBE_FILE_OPEN_PROXY		(1U << 0)

/* The argument of KSTROBE_IOC_FILE_OPEN and KSTROBE_IOC_TABLE_DROP. */
struct kstrobe_ioc_file {
	__u32 size;
	__u32 flags;
	__u32 file_id;
	__u32 reserved;
};

#define KSTROBE_FILE_MAPPED		(1U << 0)
#define KSTROBE_FILE_HAS_TABLE		(1U << 1)

struct kstrobe_ioc_file_info {
	__u32 size;
	__u32 flags;
	__u32 file_id;
	__u32 state;		/* out: KSTROBE_FILE_* */
	__u64 path;		/* room for the path and its NUL */
	__u32 path_size;	/* 0 if the path is not wanted */
	__u32 reserved;
};

/* Forgets the files, and their tables, that nothing has mapped since a given time. */
struct kstrobe_ioc_file_prune {
	__u32 size;
	__u32 flags;
	__u64 before;		/* the opener's CLOCK_MONOTONIC, in nanoseconds */
	__u64 ids;		/* room for max_ids of __u32 */
	__u32 max_ids;
	__u32 nr_ids;		/* out: files forgotten */
};

struct kstrobe_ioc_table {
	__u32 size;
	__u32 flags;
	__u32 file_id;
	__u32 data_size;
	__u64 data;
	__u32 fault;		/* out, also with ENOEXEC: enum kstrobe_table_fault */
	__u32 fault_index;	/* out: which rule, page or row */
};

/* Names a kernel address: "function", or "function [module]". */
struct kstrobe_ioc_symbol {
	__u32 size;
	__u32 flags;
	__u64 address;
	__u64 name;		/* room for the name and its NUL */
	__u32 name_size;
	__u32 offset;		/* out: of the address in the function */
	__u32 function_size;	/* out: up to the next symbol */
	__u32 reserved;
};

/*
 * Describes an address space. An id of zero asks for one that is news: it has anonymous code,
 * and either that or one of its files is new. poll() gives POLLPRI while there may be one.
 */
struct kstrobe_ioc_space {
	__u32 size;
	__u32 flags;
	__u64 space;		/* in and out: as samples give it */
	__u32 pid;		/* out: a process that has it; 0 if none is visible */
	__u32 tid;		/* out: a thread of that process */
	__u64 ranges;		/* room for max_ranges of struct kstrobe_range; the first holds */
	__u32 max_ranges;
	__u32 nr_ranges;	/* out */
};

/* Says that an address space holds a HotSpot JVM. */
struct kstrobe_ioc_jvm {
	__u32 size;
	__u32 flags;
	__u64 space;
	struct kstrobe_jvm_layout layout;
};

/* For some of the session, mappings were found by scanning alone. */
#define KSTROBE_STATE_NO_MAP_HOOKS	(1U << 0)
/* For some of it, children were found by their ancestry alone. */
#define KSTROBE_STATE_NO_TASK_HOOKS	(1U << 1)

/*
 * These count samples and switch records alike. Once stopped,
 * taken = delivered + lost_ring + lost_nested + lost_budget.
 */
struct kstrobe_ioc_stats {
	__u32 size;
	__u32 flags;
	__u64 taken;
	__u64 delivered;	/* written to a ring */
	__u64 lost_ring;	/* the ring was full */
	__u64 lost_nested;	/* the CPU was in no state to take a sample */
	__u64 lost_budget;	/* cpu_share was used up */
	__u64 deferred;		/* among the delivered */
	__u64 idle;		/* ticks of the idle task that were only counted */
	__u64 table_bytes;	/* in use */
	__u32 nr_files;
	__u32 last_file_id;	/* ids count up from KSTROBE_FILE_VDSO */
	__u32 nr_spaces;	/* address spaces being followed */
	__u32 state;		/* KSTROBE_STATE_* */
	/* The structure may also end here. */
	__u32 nr_sources;	/* those that have not yet been removed from the kernel */
	__u32 nr_threads;	/* those of KSTROBE_TARGET_THREAD that have not exited */
};

/* The numbers hold no size, since the arguments may grow. */
#define KSTROBE_IOC_MAGIC		0xd3

#define KSTROBE_IOC_INFO	_IO(KSTROBE_IOC_MAGIC, 0)	/* kstrobe_ioc_info */
#define KSTROBE_IOC_CONFIG	_IO(KSTROBE_IOC_MAGIC, 1)	/* kstrobe_ioc_config */
#define KSTROBE_IOC_TARGET	_IO(KSTROBE_IOC_MAGIC, 2)	/* kstrobe_ioc_target */
#define KSTROBE_IOC_SOURCE	_IO(KSTROBE_IOC_MAGIC, 3)	/* kstrobe_ioc_source */
#define KSTROBE_IOC_START	_IO(KSTROBE_IOC_MAGIC, 4)	/* kstrobe_ioc */
#define KSTROBE_IOC_STOP	_IO(KSTROBE_IOC_MAGIC, 5)	/* kstrobe_ioc */
#define KSTROBE_IOC_SAMPLE_NOW	_IO(KSTROBE_IOC_MAGIC, 6)	/* kstrobe_ioc */
#define KSTROBE_IOC_STATS	_IO(KSTROBE_IOC_MAGIC, 7)	/* kstrobe_ioc_stats */
#define KSTROBE_IOC_FILE_ADD	_IO(KSTROBE_IOC_MAGIC, 8)	/* kstrobe_ioc_file_add */
#define KSTROBE_IOC_FILE_INFO	_IO(KSTROBE_IOC_MAGIC, 9)	/* kstrobe_ioc_file_info */
#define KSTROBE_IOC_FILE_OPEN	_IO(KSTROBE_IOC_MAGIC, 10)	/* kstrobe_ioc_file */
#define KSTROBE_IOC_FILE_PRUNE	_IO(KSTROBE_IOC_MAGIC, 11)	/* kstrobe_ioc_file_prune */
#define KSTROBE_IOC_TABLE_LOAD	_IO(KSTROBE_IOC_MAGIC, 12)	/* kstrobe_ioc_table */
#define KSTROBE_IOC_TABLE_DROP	_IO(KSTROBE_IOC_MAGIC, 13)	/* kstrobe_ioc_file */
#define KSTROBE_IOC_SYMBOL	_IO(KSTROBE_IOC_MAGIC, 14)	/* kstrobe_ioc_symbol */
#define KSTROBE_IOC_SOURCE_STATS _IO(KSTROBE_IOC_MAGIC, 15)	/* kstrobe_ioc_source_stats */
#define KSTROBE_IOC_FUNCTION	_IO(KSTROBE_IOC_MAGIC, 16)	/* kstrobe_ioc_function */
#define KSTROBE_IOC_CHECK_ARM	_IO(KSTROBE_IOC_MAGIC, 17)	/* kstrobe_ioc_check_arm */
#define KSTROBE_IOC_CHECK_READ	_IO(KSTROBE_IOC_MAGIC, 18)	/* kstrobe_ioc_check_read */
#define KSTROBE_IOC_SPACE	_IO(KSTROBE_IOC_MAGIC, 19)	/* kstrobe_ioc_space */
#define KSTROBE_IOC_JVM_LOAD	_IO(KSTROBE_IOC_MAGIC, 20)	/* kstrobe_ioc_jvm */
#define KSTROBE_IOC_CALL_STATS	_IO(KSTROBE_IOC_MAGIC, 21)	/* kstrobe_ioc_call_stats */

#endif /* _UAPI_KSTROBE_H */
