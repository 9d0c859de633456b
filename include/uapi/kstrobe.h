/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The ioctls of /dev/kstrobe. Documentation/internals/abi.md has their errors.
 *
 * Every argument starts with its size and flags, and may grow at its end. A module accepts each
 * size that has ever been released: it takes the missing fields for zero, and cuts its reply to
 * that size. It accepts a longer argument if the bytes that it does not know are zero.
 *
 * Unknown flags and reserved fields must be zero. Pointers are held in a __u64. A field that is
 * marked "out" is written by the module.
 */
#ifndef _UAPI_KSTROBE_H
#define _UAPI_KSTROBE_H

#include <linux/ioctl.h>
#include <linux/types.h>

#include "kstrobe_jvm.h"
#include "kstrobe_probe.h"
#include "kstrobe_program.h"
#include "kstrobe_python.h"
#include "kstrobe_record.h"
#include "kstrobe_table.h"
#include "kstrobe_v8.h"

#define KSTROBE_DEVICE			"/dev/kstrobe"

/**
 * struct kstrobe_ioc - the start of every argument, and the whole of some
 * @size: the size of the argument, in bytes
 * @flags: KSTROBE_STOP_* for KSTROBE_IOC_STOP, and otherwise zero
 */
struct kstrobe_ioc {
	__u32 size;
	__u32 flags;
};

#define KSTROBE_FEATURE_PERF		(1ULL << 0)	/* KSTROBE_SOURCE_PERF */
#define KSTROBE_FEATURE_MAP_HOOKS	(1ULL << 1)	/* the kernel has kprobes and perf */
#define KSTROBE_FEATURE_TASK_HOOKS	(1ULL << 2)	/* the kernel has tracepoints */
#define KSTROBE_FEATURE_KPROBE		(1ULL << 3)	/* KSTROBE_SOURCE_KPROBE */
#define KSTROBE_FEATURE_KRETPROBE	(1ULL << 4)	/* KSTROBE_SOURCE_KRETPROBE */
#define KSTROBE_FEATURE_UPROBE		(1ULL << 5)	/* KSTROBE_SOURCE_UPROBE and _URETPROBE */
#define KSTROBE_FEATURE_TRACEPOINT	(1ULL << 6)	/* PERF_TYPE_TRACEPOINT */
#define KSTROBE_FEATURE_OFF_CPU		(1ULL << 7)	/* KSTROBE_SOURCE_OFF_CPU */
#define KSTROBE_FEATURE_JVM		(1ULL << 8)	/* KSTROBE_IOC_SPACE and _JVM_LOAD */
#define KSTROBE_FEATURE_USER_RETURN	(1ULL << 9)	/* that source, and _IOC_CALL_STATS */
#define KSTROBE_FEATURE_DEFER_JIT	(1ULL << 10)	/* KSTROBE_CONFIG_DEFER_JIT */
#define KSTROBE_FEATURE_PYTHON		(1ULL << 11)	/* KSTROBE_IOC_PYTHON_LOAD */
#define KSTROBE_FEATURE_V8		(1ULL << 12)	/* KSTROBE_IOC_V8_LOAD */
#define KSTROBE_FEATURE_FILE_WATCH	(1ULL << 13)	/* KSTROBE_IOC_FILE_WATCH and _FILE_NEXT */
#define KSTROBE_FEATURE_32_BIT		(1ULL << 14)	/* the kernel can run 32-bit programs */
/* The kernel has no perf events. KSTROBE_SOURCE_PERF then takes only the two clocks. */
#define KSTROBE_FEATURE_OWN_TIMER	(1ULL << 15)
#define KSTROBE_FEATURE_PROGRAM		(1ULL << 16)	/* a source's program, and the flags for it */
#define KSTROBE_FEATURE_WAKERS		(1ULL << 17)	/* KSTROBE_SOURCE_WAKERS */
#define KSTROBE_FEATURE_SEMAPHORE	(1ULL << 18)	/* a uprobe's semaphore */

/**
 * struct kstrobe_ioc_info - the argument of KSTROBE_IOC_INFO
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @features: out: KSTROBE_FEATURE_*
 * @machine: out: the kernel's ELF machine; a table is for that, or for its 32-bit programs
 * @table_version: out: the newest version of table that the module takes
 */
struct kstrobe_ioc_info {
	__u32 size;
	__u32 flags;
	__u64 features;
	__u32 machine;
	__u32 table_version;
};

#define KSTROBE_CONFIG_FRAME_POINTERS	(1U << 0)	/* walk by frame pointer */
#define KSTROBE_CONFIG_NO_DEFER		(1U << 1)	/* cut a stack that lacks a table */
#define KSTROBE_CONFIG_EXCLUDE_SELF	(1U << 2)	/* leave out the opener's process */
#define KSTROBE_CONFIG_IDLE		(1U << 3)	/* sample the idle task too */
#define KSTROBE_CONFIG_DEFER_JIT	(1U << 4)	/* leave a JIT's code to the reader */

/* With KSTROBE_CONFIG_DEFER_JIT, a stack is copied whole if it has no more bytes than this. */
#define KSTROBE_WHOLE_STACK_COPY(stack_copy) ((stack_copy) < 32768 ? 4 * (stack_copy) : 131072)

/**
 * struct kstrobe_ioc_config - the argument of KSTROBE_IOC_CONFIG
 * @size: the size of the argument, in bytes
 * @flags: KSTROBE_CONFIG_*
 * @max_depth: the most frames in a sample
 * @stack_copy: the most bytes of stack in a deferred sample; but see %KSTROBE_WHOLE_STACK_COPY
 * @ring_size: the bytes in each CPU's ring, a power of two
 * @wakeup_bytes: the bytes in one ring at which the reader wakes at once
 * @max_ranges: the most executable ranges in one process
 * @max_files: the most files that have an id at one time
 * @max_rows: the most rows in one table
 * @max_rate: the most samples a second, for one source on one CPU
 * @cpu_share: the percentage of a CPU that sampling may take
 * @cpus_size: the bytes at @cpus, or zero for every CPU
 * @cpus: a pointer to a bitmap of CPUs, as for sched_setaffinity()
 * @table_bytes: the most kernel memory for all tables together
 * @max_record: out: a read() buffer of this size takes any record
 * @reserved: zero
 *
 * A limit of zero asks for the default. The values in force are written back.
 */
struct kstrobe_ioc_config {
	__u32 size;
	__u32 flags;
	__u32 max_depth;
	__u32 stack_copy;
	__u32 ring_size;
	__u32 wakeup_bytes;
	__u32 max_ranges;
	__u32 max_files;
	__u32 max_rows;
	__u32 max_rate;
	__u32 cpu_share;
	__u32 cpus_size;
	__u64 cpus;
	__u64 table_bytes;
	__u32 max_record;
	__u32 reserved;
};

/**
 * enum kstrobe_target_type - what a target is
 * @KSTROBE_TARGET_ALL: every task
 * @KSTROBE_TARGET_PROCESS: a process, and the children that it makes from now on
 * @KSTROBE_TARGET_THREAD: a thread, and the children that it makes from now on
 * @KSTROBE_TARGET_CGROUP: a cgroup, and those below it
 */
enum kstrobe_target_type {
	KSTROBE_TARGET_ALL = 1,
	KSTROBE_TARGET_PROCESS,
	KSTROBE_TARGET_THREAD,
	KSTROBE_TARGET_CGROUP,
};

/* Sample this process or thread only from its next exec on. */
#define KSTROBE_TARGET_ON_EXEC		(1U << 0)

/**
 * struct kstrobe_ioc_target - the argument of KSTROBE_IOC_TARGET
 * @size: the size of the argument, in bytes
 * @flags: %KSTROBE_TARGET_ON_EXEC, or zero
 * @type: an &enum kstrobe_target_type
 * @id: a PID in the opener's namespace, a descriptor of a cgroup's directory, or zero for
 *     %KSTROBE_TARGET_ALL
 */
struct kstrobe_ioc_target {
	__u32 size;
	__u32 flags;
	__u32 type;
	__u32 id;
};

/* These are for perf's counters and timers. */
#define KSTROBE_SOURCE_FREQUENCY	(1U << 0)	/* period is samples a second */
#define KSTROBE_SOURCE_EXCLUDE_USER	(1U << 1)
#define KSTROBE_SOURCE_EXCLUDE_KERNEL	(1U << 2)
/* Fail with EXDEV if only some of the session's CPUs can count the event. */
#define KSTROBE_SOURCE_EVERY_CPU	(1U << 3)
/* For off-CPU records: sample whatever wakes a target, in any process or in an interrupt. */
#define KSTROBE_SOURCE_WAKERS		(1U << 4)
/*
 * For a program that has factors: the period is only the greatest. Each place in the code starts with
 * every event sampled, and its period grows with the weight that it has had.
 */
#define KSTROBE_SOURCE_GROWING_PERIOD	(1U << 5)
/* For a source that has a program: do not walk the user stack. */
#define KSTROBE_SOURCE_NO_USER_STACK	(1U << 6)
/* For a user return source: leave out the calls that are made inside those of any source with this flag. */
#define KSTROBE_SOURCE_OUTERMOST	(1U << 7)

/**
 * struct kstrobe_ioc_source - the argument of KSTROBE_IOC_SOURCE
 * @size: the size of the argument, in bytes
 * @flags: the KSTROBE_SOURCE_* flags above
 * @kind: an &enum kstrobe_source_kind
 * @type: as in struct perf_event_attr for %KSTROBE_SOURCE_PERF, and otherwise zero
 * @config: as in struct perf_event_attr for %KSTROBE_SOURCE_PERF, and otherwise zero
 * @period: one sample is taken in so many events on a CPU; it must be 1 for off-CPU records
 * @id: out: the source's id, as samples give it
 * @nr_cpus: out: the number of CPUs that can deliver the event
 * @site: where a probe goes; it is all zero for other kinds
 * @program: a pointer to a &struct kstrobe_program, or zero; for a probe, a tracepoint, or a software
 *     counter that is no clock and has no flags of perf's
 * @program_size: the size of that program, in bytes
 * @reserved: zero
 * @semaphore: for %KSTROBE_SOURCE_UPROBE, the offset in its file of a 16-bit counter, or zero. The kernel
 *     raises that counter in each process for as long as the probe is there.
 *
 * The first release of this structure ended with @site.
 */
struct kstrobe_ioc_source {
	__u32 size;
	__u32 flags;
	__u32 kind;
	__u32 type;
	__u64 config;
	__u64 period;
	__u32 id;
	__u32 nr_cpus;
	struct kstrobe_site site;
	__u64 program;
	__u32 program_size;
	__u32 reserved;
	__u64 semaphore;
};

/* For KSTROBE_IOC_STOP: return once the records are complete, and remove the sources later. */
#define KSTROBE_STOP_NO_WAIT		(1U << 0)

/**
 * struct kstrobe_ioc_source_stats - the argument of KSTROBE_IOC_SOURCE_STATS
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @id: the source's id
 * @reserved: zero
 * @missed: out: the hits, of any task, that came inside another kprobe's handler
 * @unfollowed: out: the calls that were beyond max_active, or beyond a uretprobe's depth
 * @scaled: out, once stopped: a hardware event's overflows whose period includes a gap
 * @nr_refused: out: the CPUs that cannot count a hardware event
 * @nr_silent: out, once stopped: the CPUs that counted a hardware event, but gave no interrupt
 *
 * The first release of this structure ended with @unfollowed.
 */
struct kstrobe_ioc_source_stats {
	__u32 size;
	__u32 flags;
	__u32 id;
	__u32 reserved;
	__u64 missed;
	__u64 unfollowed;
	__u64 scaled;
	__u32 nr_refused;
	__u32 nr_silent;
};

/**
 * struct kstrobe_ioc_file_add - the argument of KSTROBE_IOC_FILE_ADD
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @fd: a descriptor of a regular file
 * @file_id: out: the id that the file will have when it is mapped
 */
struct kstrobe_ioc_file_add {
	__u32 size;
	__u32 flags;
	__s32 fd;
	__u32 file_id;
};

/*
 * For KSTROBE_IOC_FILE_OPEN: give a descriptor that does not hold the file, so that the target can
 * still free its blocks or unmount it. It has read(), lseek() and fstat(), but no mmap().
 */
#define KSTROBE_FILE_OPEN_PROXY		(1U << 0)

/**
 * struct kstrobe_ioc_file - the argument of KSTROBE_IOC_FILE_OPEN, _FILE_NEXT and _TABLE_DROP
 * @size: the size of the argument, in bytes
 * @flags: %KSTROBE_FILE_OPEN_PROXY for KSTROBE_IOC_FILE_OPEN, or zero
 * @file_id: the file's id; out for KSTROBE_IOC_FILE_NEXT
 * @reserved: zero
 */
struct kstrobe_ioc_file {
	__u32 size;
	__u32 flags;
	__u32 file_id;
	__u32 reserved;
};

#define KSTROBE_MAX_WATCHED_NAMES	8

/**
 * struct kstrobe_ioc_file_watch - the argument of KSTROBE_IOC_FILE_WATCH
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @text: a part of a file's name, and its NUL
 *
 * When a file whose name has @text in it gets its id, poll() gives POLLPRI, and KSTROBE_IOC_FILE_NEXT
 * gives that id once. The code that the kernel maps, such as "[vdso32]", counts when a target first has it.
 */
struct kstrobe_ioc_file_watch {
	__u32 size;
	__u32 flags;
	char text[24];
};

#define KSTROBE_FILE_MAPPED		(1U << 0)
#define KSTROBE_FILE_HAS_TABLE		(1U << 1)

/**
 * struct kstrobe_ioc_file_info - the argument of KSTROBE_IOC_FILE_INFO
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @file_id: the file's id
 * @state: out: %KSTROBE_FILE_MAPPED and %KSTROBE_FILE_HAS_TABLE
 * @path: a pointer to a buffer for the path and its NUL
 * @path_size: the size of that buffer, or zero if the path is not wanted
 * @reserved: zero
 */
struct kstrobe_ioc_file_info {
	__u32 size;
	__u32 flags;
	__u32 file_id;
	__u32 state;
	__u64 path;
	__u32 path_size;
	__u32 reserved;
};

/* Keep the files that have not changed lately, and so may run again, while they take little memory. */
#define KSTROBE_PRUNE_SPARE_INSTALLED	(1U << 0)

/**
 * struct kstrobe_ioc_file_prune - the argument of KSTROBE_IOC_FILE_PRUNE
 * @size: the size of the argument, in bytes
 * @flags: KSTROBE_PRUNE_*
 * @before: a time of the opener's CLOCK_MONOTONIC, in nanoseconds
 * @ids: a pointer to a buffer for @max_ids ids, each a __u32
 * @max_ids: the most files to forget
 * @nr_ids: out: the number of files that were forgotten
 *
 * The module forgets the files, and their tables, that nothing has mapped since @before.
 */
struct kstrobe_ioc_file_prune {
	__u32 size;
	__u32 flags;
	__u64 before;
	__u64 ids;
	__u32 max_ids;
	__u32 nr_ids;
};

/**
 * struct kstrobe_ioc_table - the argument of KSTROBE_IOC_TABLE_LOAD
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @file_id: the file's id
 * @data_size: the size of the table, in bytes
 * @data: a pointer to the table, which starts with a &struct kstrobe_table_header
 * @fault: out, also with ENOEXEC: an &enum kstrobe_table_fault
 * @fault_index: out: the rule, page or row that is at fault
 */
struct kstrobe_ioc_table {
	__u32 size;
	__u32 flags;
	__u32 file_id;
	__u32 data_size;
	__u64 data;
	__u32 fault;
	__u32 fault_index;
};

/**
 * struct kstrobe_ioc_symbol - the argument of KSTROBE_IOC_SYMBOL
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @address: the kernel address to name
 * @name: a pointer to a buffer for "function" or "function [module]", and its NUL
 * @name_size: the size of that buffer
 * @offset: out: how far @address lies into the function
 * @function_size: out: the bytes from the function's start to the next symbol
 * @reserved: zero
 */
struct kstrobe_ioc_symbol {
	__u32 size;
	__u32 flags;
	__u64 address;
	__u64 name;
	__u32 name_size;
	__u32 offset;
	__u32 function_size;
	__u32 reserved;
};

/**
 * struct kstrobe_ioc_space - the argument of KSTROBE_IOC_SPACE
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @space: in and out: the id of an address space, as samples give it, or zero for the next pending
 *     one
 * @pid: out: a process that has the address space, or zero if none is visible
 * @tid: out: a thread of that process
 * @ranges: a pointer to a buffer for @max_ranges of &struct kstrobe_range; where two overlap, the
 *     first holds
 * @max_ranges: the most ranges to store
 * @nr_ranges: out: the number of ranges that were stored
 *
 * An address space becomes pending when it first has anonymous code, and again whenever it maps a
 * file after that. poll() gives POLLPRI while one may be pending.
 */
struct kstrobe_ioc_space {
	__u32 size;
	__u32 flags;
	__u64 space;
	__u32 pid;
	__u32 tid;
	__u64 ranges;
	__u32 max_ranges;
	__u32 nr_ranges;
};

/**
 * struct kstrobe_ioc_jvm - the argument of KSTROBE_IOC_JVM_LOAD
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @space: the id of an address space that holds a HotSpot JVM
 * @layout: where that JVM keeps its state
 */
struct kstrobe_ioc_jvm {
	__u32 size;
	__u32 flags;
	__u64 space;
	struct kstrobe_jvm_layout layout;
};

/**
 * struct kstrobe_ioc_python - the argument of KSTROBE_IOC_PYTHON_LOAD
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @file_id: the id of a file that holds CPython
 * @reserved: zero
 * @layout: where that build keeps its state, in any process that maps the file
 */
struct kstrobe_ioc_python {
	__u32 size;
	__u32 flags;
	__u32 file_id;
	__u32 reserved;
	struct kstrobe_python_layout layout;
};

/**
 * struct kstrobe_ioc_v8 - the argument of KSTROBE_IOC_V8_LOAD
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @file_id: the id of a file that holds V8
 * @reserved: zero
 * @layout: where that build keeps its state, in any process that maps the file
 */
struct kstrobe_ioc_v8 {
	__u32 size;
	__u32 flags;
	__u32 file_id;
	__u32 reserved;
	struct kstrobe_v8_layout layout;
};

/* For some of the session, mappings were found by scanning alone. */
#define KSTROBE_STATE_NO_MAP_HOOKS	(1U << 0)
/* For some of the session, children were found by their ancestry alone. */
#define KSTROBE_STATE_NO_TASK_HOOKS	(1U << 1)

/**
 * struct kstrobe_ioc_stats - the argument of KSTROBE_IOC_STATS
 * @size: the size of the argument, in bytes
 * @flags: zero
 * @taken: out: the samples and switch records that were due
 * @delivered: out: those that were written to a ring
 * @lost_ring: out: those that were lost because the ring was full
 * @lost_nested: out: those that were lost because the CPU was in no state to take a sample
 * @lost_budget: out: those that were lost because cpu_share was used up
 * @deferred: out: the deferred samples among the delivered
 * @idle: out: the ticks of the idle task, which were only counted
 * @table_bytes: out: the memory that tables take
 * @nr_files: out: the files that have an id
 * @last_file_id: out: the newest id; ids count up from %KSTROBE_FILE_VDSO
 * @nr_spaces: out: the address spaces that are being followed
 * @state: out: KSTROBE_STATE_*
 * @nr_sources: out: the sources that have not yet been removed from the kernel
 * @nr_threads: out: the targets of %KSTROBE_TARGET_THREAD that have not exited
 *
 * Once the session has stopped, @taken is the sum of @delivered and the three kinds of loss.
 *
 * The first release of this structure ended with @state.
 */
struct kstrobe_ioc_stats {
	__u32 size;
	__u32 flags;
	__u64 taken;
	__u64 delivered;
	__u64 lost_ring;
	__u64 lost_nested;
	__u64 lost_budget;
	__u64 deferred;
	__u64 idle;
	__u64 table_bytes;
	__u32 nr_files;
	__u32 last_file_id;
	__u32 nr_spaces;
	__u32 state;
	__u32 nr_sources;
	__u32 nr_threads;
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
#define KSTROBE_IOC_PYTHON_LOAD	_IO(KSTROBE_IOC_MAGIC, 22)	/* kstrobe_ioc_python */
#define KSTROBE_IOC_V8_LOAD	_IO(KSTROBE_IOC_MAGIC, 23)	/* kstrobe_ioc_v8 */
#define KSTROBE_IOC_FILE_WATCH	_IO(KSTROBE_IOC_MAGIC, 24)	/* kstrobe_ioc_file_watch */
#define KSTROBE_IOC_FILE_NEXT	_IO(KSTROBE_IOC_MAGIC, 25)	/* kstrobe_ioc_file */

#endif /* _UAPI_KSTROBE_H */
