/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libkstrobe: compiles unwind tables, records profiles, and writes them out.
 *
 * A function that can fail returns a negative errno, and kstrobe_last_error()
 * then says what failed. The library never prints and never exits. One thread
 * uses a handle at a time.
 *
 * A structure that starts with a size may grow: zero it, and set that to its
 * sizeof. In options, zero asks for the default.
 */
#ifndef KSTROBE_KSTROBE_H
#define KSTROBE_KSTROBE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KSTROBE_API __attribute__((visibility("default")))

/**
 * kstrobe_version() - get the library's version
 *
 * Return: a static string, such as "0.1.0".
 */
KSTROBE_API const char *kstrobe_version(void);

/**
 * kstrobe_last_error() - describe the calling thread's last failure
 *
 * Return: one line that is safe to print. It holds until the thread's next failure.
 */
KSTROBE_API const char *kstrobe_last_error(void);

typedef void (*kstrobe_warning_fn)(const char *message, void *context);

/**
 * kstrobe_set_warning_handler() - receive the library's warnings
 * @handler: gets each warning as one line that is safe to print, on the thread that called the library
 * @context: is passed to @handler
 */
KSTROBE_API void kstrobe_set_warning_handler(kstrobe_warning_fn handler, void *context);

typedef void (*kstrobe_progress_fn)(const char *work, uint64_t done, uint64_t total, void *context);

/**
 * kstrobe_set_progress_handler() - follow work that may take long
 * @handler: is called often during the work, and last with done equal to total
 * @context: is passed to @handler
 */
KSTROBE_API void kstrobe_set_progress_handler(kstrobe_progress_fn handler, void *context);

/* Unwind tables */

struct kstrobe_table;

/* Stands for the calling process's vDSO where a path is expected. */
#define KSTROBE_VDSO_PATH "[vdso]"

/**
 * kstrobe_table_create() - compile the unwind table of an ELF file
 * @elf_path: the file, or %KSTROBE_VDSO_PATH
 * @table: receives the table, which the caller destroys
 *
 * Return: 0, or a negative errno.
 */
KSTROBE_API int kstrobe_table_create(const char *elf_path, struct kstrobe_table **table);

/**
 * kstrobe_table_destroy() - free a table
 * @table: the table, or NULL
 */
KSTROBE_API void kstrobe_table_destroy(struct kstrobe_table *table);

/**
 * kstrobe_table_data() - get the bytes that KSTROBE_IOC_TABLE_LOAD takes
 * @table: the table
 * @size: receives the number of bytes
 *
 * Return: the bytes, which live as long as the table.
 */
KSTROBE_API const void *kstrobe_table_data(const struct kstrobe_table *table, size_t *size);

/**
 * kstrobe_table_print_rows() - print a table's rules, as "kstrobe table" does
 * @table: the table
 * @to: where to print
 */
KSTROBE_API void kstrobe_table_print_rows(const struct kstrobe_table *table, FILE *to);

/**
 * kstrobe_table_print_summary() - print a table's size, and how much code it leaves out
 * @table: the table
 * @to: where to print
 */
KSTROBE_API void kstrobe_table_print_summary(const struct kstrobe_table *table, FILE *to);

/* Profiles */

struct kstrobe_profile;

/* Keep each sample with its time, and not just the sums. */
#define KSTROBE_LOAD_EACH_SAMPLE	(1U << 0)
/* Keep the samples of the idle task. */
#define KSTROBE_LOAD_IDLE		(1U << 1)
/* The range of time is in timestamps, as the "script" format prints them. */
#define KSTROBE_LOAD_TIMESTAMPS		(1U << 2)

/* What stands at the root of each stack. */
enum kstrobe_group {
	KSTROBE_GROUP_COMM,		/* the thread's name */
	KSTROBE_GROUP_PROCESS,
	KSTROBE_GROUP_THREAD,
	KSTROBE_GROUP_CGROUP,
	KSTROBE_GROUP_CPU,
	KSTROBE_GROUP_NONE,
};

/* A sample is kept if it passes every filter that is set. A list ends with NULL or zero. */
struct kstrobe_load_opts {
	size_t size;
	uint32_t flags;			/* KSTROBE_LOAD_* */
	uint32_t group;			/* enum kstrobe_group */

	/* POSIX extended patterns, for the name of a frame or of the thread */
	const char *match;
	const char *exclude;
	const char *const *events;	/* names or globs */
	const char *const *comms;	/* likewise, of a thread or its process */
	const char *const *cgroups;	/* each with those below it */
	const uint32_t *pids;
	const uint32_t *tids;
	const void *cpus;		/* a cpu_set_t */
	size_t cpus_size;
	uint64_t from;			/* in nanoseconds since the earliest capture began */
	uint64_t until;

	/* Where to look for unstripped copies, which add names, lines and inlined frames */
	const char *symfs;
	const char *const *debug_dirs;
};

/**
 * kstrobe_profile_load() - read captures and files of folded stacks into one profile
 * @paths: the files; "-" is standard input
 * @nr: the number of paths
 * @opts: filters, the grouping, and where to look for names; may be NULL
 * @profile: receives the profile, which the caller destroys
 *
 * A sample that is in several captures counts once. A capture that is cut short or damaged is
 * read up to the fault, with a warning.
 *
 * Return: 0, or a negative errno.
 */
KSTROBE_API int kstrobe_profile_load(const char *const *paths, size_t nr,
				     const struct kstrobe_load_opts *opts,
				     struct kstrobe_profile **profile);

/**
 * kstrobe_profile_destroy() - free a profile
 * @profile: the profile, or NULL
 */
KSTROBE_API void kstrobe_profile_destroy(struct kstrobe_profile *profile);

/**
 * kstrobe_format_for_path() - choose an output format by a file's extension
 * @path: the file
 *
 * Return: the format's name, or NULL if no format has that extension.
 */
KSTROBE_API const char *kstrobe_format_for_path(const char *path);

/**
 * kstrobe_format_name() - list the output formats
 * @index: counts from zero
 *
 * Return: a format's name, or NULL once @index is past the last.
 */
KSTROBE_API const char *kstrobe_format_name(unsigned int index);

/**
 * kstrobe_format_shows_time() - ask whether a format uses the time of each sample
 * @format: the format's name
 *
 * Return: nonzero if a profile for it should be loaded with %KSTROBE_LOAD_EACH_SAMPLE.
 */
KSTROBE_API int kstrobe_format_shows_time(const char *format);

/* Tell frames apart by source line, where that is known. */
#define KSTROBE_WRITE_LINES	(1U << 0)
/*
 * Weigh stacks in microseconds wherever the event has a time, or always by their number of
 * samples. By default, a counter or a probe goes by its period, and off-CPU time by its time. So
 * does a clock beside that, or one that was sampled at several rates.
 */
#define KSTROBE_WRITE_BY_TIME	(1U << 1)
#define KSTROBE_WRITE_BY_COUNT	(1U << 2)
/* For "folded", "svg" and a call tree: start from the leaves. */
#define KSTROBE_WRITE_INVERTED	(1U << 3)
/* For "text": a call tree; the busiest intervals; functions in the order of their totals. */
#define KSTROBE_WRITE_TREE	(1U << 4)
#define KSTROBE_WRITE_BUSIEST	(1U << 5)
#define KSTROBE_WRITE_BY_TOTAL	(1U << 6)
/* For "text": the start, the end and the CPU time of each process, and nothing else. */
#define KSTROBE_WRITE_PROCESSES	(1U << 7)

struct kstrobe_write_opts {
	size_t size;
	uint64_t flags;
	/* If set, "svg" and "text" show how shares have changed since this profile. */
	const struct kstrobe_profile *baseline;
	/* If set, "folded", "svg" and "text" show the callers of the function of this name. */
	const char *callers_of;
	uint64_t interval;	/* in nanoseconds, for the busiest ones */
	uint64_t rows;		/* in a table; 20 by default */
};

/**
 * kstrobe_format_check() - ask whether this build can write an output
 * @format: the format's name
 * @opts: the options that the output is to have; may be NULL
 *
 * Return: 0 if it can, or a negative errno.
 */
KSTROBE_API int kstrobe_format_check(const char *format, const struct kstrobe_write_opts *opts);

/**
 * kstrobe_profile_write() - write a profile in one of the output formats
 * @profile: the profile
 * @format: the format's name
 * @opts: the weight, and what to show; may be NULL
 * @to: where to write
 *
 * Return: 0, or a negative errno. That is -EDOM if the output would have to add up or compare
 * events of different units.
 */
KSTROBE_API int kstrobe_profile_write(const struct kstrobe_profile *profile, const char *format,
				      const struct kstrobe_write_opts *opts, FILE *to);

/* The samples whose stacks ended in one way. */
struct kstrobe_ending {
	size_t size;
	uint64_t samples;
	const char *reason;	/* as in "[cut: REASON]"; NULL unless they are cut */
	const char *file;	/* where most of them ended, or NULL */
};

/* Beside the values of enum kstrobe_end: only the kernel's frames are incomplete. */
#define KSTROBE_END_KERNEL_CUT	255

/**
 * kstrobe_profile_ending() - count the samples whose stacks ended in one way
 * @profile: the profile
 * @end: an enum kstrobe_end, or %KSTROBE_END_KERNEL_CUT
 * @ending: receives the result, whose strings live as long as the profile
 *
 * Return: 0, or a negative errno.
 */
KSTROBE_API int kstrobe_profile_ending(const struct kstrobe_profile *profile, unsigned int end,
				       struct kstrobe_ending *ending);

/* Recording */

struct kstrobe_recorder;

/* Read no DWARF, and so find no source lines or inlined frames. */
#define KSTROBE_NAMING_NO_DWARF	(1U << 0)

/*
 * For a recording with no end, whose samples go to captures. Its memory stays bounded, and
 * its profile is good only for kstrobe_profile_ending().
 */
#define KSTROBE_NAMING_FORGET	(1U << 1)

/* The limits are those of struct kstrobe_ioc_config. */
struct kstrobe_recorder_opts {
	size_t size;
	const char *title;	/* for the outputs that have one */
	const void *cpus;	/* a cpu_set_t, or NULL for all */
	size_t cpus_size;
	uint64_t table_bytes;
	uint32_t flags;		/* KSTROBE_CONFIG_* */
	uint32_t max_depth;
	uint32_t stack_copy;
	uint32_t ring_size;
	uint32_t max_ranges;
	uint32_t max_files;
	uint32_t max_rows;
	uint32_t max_rate;
	uint32_t cpu_share;
	uint32_t naming;	/* KSTROBE_NAMING_* */
	uint64_t max_capture;	/* in bytes; a capture leaves out the samples that would not fit */
	const char *tables;	/* a directory from "kstrobe table --sysroot" */
};

/**
 * kstrobe_recorder_create() - open a session, and load the module if need be
 * @opts: the limits and the CPUs; may be NULL
 * @recorder: receives the recorder, which the caller destroys
 *
 * Return: 0, or a negative errno. Among those are:
 *
 * * -EPERM: the caller lacks the privilege.
 * * -ENOPKG: the module is not installed.
 * * -ENOEXEC: the module was built for another kernel.
 * * -EKEYREJECTED: the kernel wants the module signed.
 * * -ENODEV: /dev lacks the module's node, and none can be made.
 */
KSTROBE_API int kstrobe_recorder_create(const struct kstrobe_recorder_opts *opts,
					struct kstrobe_recorder **recorder);

/**
 * kstrobe_recorder_destroy() - end a session, and wait until the kernel has removed its probes
 * @recorder: the recorder, or NULL
 */
KSTROBE_API void kstrobe_recorder_destroy(struct kstrobe_recorder *recorder);

/* An event ignores what does not apply to it. */
struct kstrobe_event_opts {
	size_t size;
	uint64_t frequency;	/* of a counter or timer, if there is no period; 999 by default */
	uint64_t period;	/* 1 by default for a probe */
	uint64_t min_block;	/* in nanoseconds, for "off-cpu" */
	uint64_t max_block;
	uint64_t max_active;	/* calls that each return probe follows at one time */
};

/**
 * kstrobe_recorder_add_event() - add a counter, a probe or off-CPU time
 * @recorder: a recorder that has not started
 * @name: the event, as for "kstrobe record -e"
 * @opts: its rate and limits; may be NULL
 *
 * A uprobe that names no file is looked for in the targets and the programs that have been given
 * so far. No probe is armed before the start.
 *
 * Return: 0, or a negative errno. That is -EPROTONOSUPPORT if the kernel lacks the kind of event,
 * and -ENOENT if nothing matches the name.
 */
KSTROBE_API int kstrobe_recorder_add_event(struct kstrobe_recorder *recorder, const char *name,
					   const struct kstrobe_event_opts *opts);

/**
 * kstrobe_recorder_add_target() - add tasks to be sampled
 * @recorder: the recorder
 * @type: the type of target, as in struct kstrobe_ioc_target
 * @id: the process, the thread or the cgroup, as in that structure
 * @flags: the flags of that structure
 *
 * Return: 0, or a negative errno.
 */
KSTROBE_API int kstrobe_recorder_add_target(struct kstrobe_recorder *recorder, uint32_t type,
					    uint32_t id, uint32_t flags);

/**
 * kstrobe_recorder_expect() - have a program's unwind tables ready at the start
 * @recorder: a recorder that has not started
 * @path: the program that is about to run
 *
 * The program's libraries are included. To find them, this runs the program's loader with --list,
 * in a child process.
 *
 * Return: 0, or a negative errno.
 */
KSTROBE_API int kstrobe_recorder_expect(struct kstrobe_recorder *recorder, const char *path);

/* Takes whole chunks of a capture. After an error, it is not called again. */
typedef int (*kstrobe_output_fn)(const void *data, size_t size, void *context);

/**
 * kstrobe_recorder_capture() - end any capture, and begin a new one
 * @recorder: a recorder that has not stopped
 * @output: takes the new capture; NULL for none
 * @context: is passed to @output
 *
 * No sample falls between the two captures. A thread that is off its CPU has its time so far in
 * the old one. kstrobe_recorder_stop() ends the last capture.
 *
 * Return: 0, or a negative errno. An error of @output's is not returned, and does not stop the
 * recording.
 */
KSTROBE_API int kstrobe_recorder_capture(struct kstrobe_recorder *recorder,
					 kstrobe_output_fn output, void *context);

/**
 * kstrobe_recorder_start() - start to record, with cpu-clock if no event has been added
 * @recorder: a recorder that has a target
 *
 * Return: 0, or a negative errno.
 */
KSTROBE_API int kstrobe_recorder_start(struct kstrobe_recorder *recorder);

/**
 * kstrobe_recorder_fd() - get the descriptor to poll
 * @recorder: the recorder
 *
 * Return: a descriptor that is readable when kstrobe_recorder_work() has something to do.
 */
KSTROBE_API int kstrobe_recorder_fd(const struct kstrobe_recorder *recorder);

/**
 * kstrobe_recorder_work() - take in the samples that have come
 * @recorder: a recorder that is running
 *
 * Call it when the recorder's descriptor is readable, and at least once a second.
 *
 * Return: 0, or a negative errno.
 */
KSTROBE_API int kstrobe_recorder_work(struct kstrobe_recorder *recorder);

/**
 * kstrobe_recorder_stop() - stop recording, and finish the profile
 * @recorder: a recorder that is running
 * @profile: receives the profile, which the caller destroys. It is set if anything could be saved,
 *	  even after an error, and is otherwise NULL.
 *
 * Return: 0, or a negative errno.
 */
KSTROBE_API int kstrobe_recorder_stop(struct kstrobe_recorder *recorder,
				      struct kstrobe_profile **profile);

/* As in struct kstrobe_ioc_stats. */
struct kstrobe_recorder_stats {
	size_t size;
	uint64_t taken;
	uint64_t delivered;
	uint64_t lost_ring;
	uint64_t lost_nested;
	uint64_t lost_budget;
	uint64_t deferred;
	uint64_t idle;
	uint64_t state;		/* KSTROBE_STATE_* */
	uint64_t unpaired;	/* times off the CPU that were left out, for a missing record */
	uint64_t unnamed_jits;	/* once stopped: processes whose JIT wrote no names */
	uint64_t capture_is_full;
	/*
	 * Once stopped: the probes and counters that the kernel has yet to remove, which can take
	 * it some seconds. kstrobe_recorder_destroy() waits for that.
	 */
	uint64_t probes_left;
	uint64_t unfinished;	/* once stopped: calls that a uretprobe saw begin, and not return */
	uint64_t threads_left;	/* the targets of KSTROBE_TARGET_THREAD that have not exited */
};

/**
 * kstrobe_recorder_stats() - get the counts of samples and losses
 * @recorder: the recorder
 * @stats: receives them; its size must be set
 *
 * Return: 0, or a negative errno.
 */
KSTROBE_API int kstrobe_recorder_stats(struct kstrobe_recorder *recorder,
				       struct kstrobe_recorder_stats *stats);

/**
 * kstrobe_recorder_file_without_cfi() - list the sampled files in which much code has no CFI
 * @recorder: a recorder that has stopped
 * @index: counts from zero
 *
 * Return: a file's path, or NULL once @index is past the last.
 */
KSTROBE_API const char *kstrobe_recorder_file_without_cfi(const struct kstrobe_recorder *recorder,
							  unsigned int index);

#ifdef __cplusplus
}
#endif

#endif
