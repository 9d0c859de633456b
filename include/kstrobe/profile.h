/* SPDX-License-Identifier: GPL-2.0-only */
/* libkstrobe: reading and writing profiles. Programs include <kstrobe/kstrobe.h>. */
#ifndef KSTROBE_KSTROBE_PROFILE_H
#define KSTROBE_KSTROBE_PROFILE_H

#include "common.h"

#ifdef __cplusplus
extern "C" {
#endif

struct kstrobe_profile;

/* Keep each sample with its time, and not just the sums. */
#define KSTROBE_LOAD_EACH_SAMPLE	(1U << 0)
/* Keep the samples of the idle task. */
#define KSTROBE_LOAD_IDLE		(1U << 1)
/* The range of time is in timestamps, as the "script" format prints them. */
#define KSTROBE_LOAD_TIMESTAMPS		(1U << 2)
/* Apply the list of events only to captures. Without this, folded stacks refuse such a list. */
#define KSTROBE_LOAD_FOLDED_ANY_EVENT	(1U << 3)
/* Keep each sample that has named fields, for the labels of "pprof". */
#define KSTROBE_LOAD_FIELDS		(1U << 4)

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

	/*
	 * POSIX extended patterns or plain text, for the name of a frame or of the thread. Case matters
	 * unless one starts with "(?i)".
	 */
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

	/* An event that lacks one of these fields goes on as it would without. */
	const char *by;			/* fields, with commas; each stack ends in "[FIELD=value]" for each */
	const char *weight;		/* a field whose values weigh the stacks, and add up in a sum's amount */

	/*
	 * Either of these keeps only the slow calls of return probes, and what their threads did inside them.
	 * The files are then read twice, so none may be a pipe.
	 */
	uint64_t slow;			/* the calls that took at least so many nanoseconds */
	uint64_t slowest;		/* so many of the slowest calls */
};

/**
 * kstrobe_profile_load() - read captures, pprof files and folded stacks into one profile
 * @paths: the files; "-" is standard input
 * @nr: the number of paths
 * @opts: filters, the grouping, and where to look for names; may be NULL
 * @profile: receives the profile, which the caller destroys
 *
 * A sample that is in several captures counts once. A capture that is cut short or damaged is
 * read up to the fault, with a warning.
 *
 * A large profile keeps most of its stacks and samples in unlinked temporary files. They are made
 * in $TMPDIR, or else in /var/tmp or /tmp. Writing such a profile, or iterating over it, makes
 * more.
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
/* For "folded", "svg" and "text": leave the interpreter's own frames out of the stacks that have a script's. */
#define KSTROBE_WRITE_NO_INTERPRETER (1U << 8)
/* For "text": list the slowest calls of each return probe, with their times and values. */
#define KSTROBE_WRITE_SLOWEST	(1U << 9)
/* For "folded", "svg" and "text": count each inlined frame as the function that holds its code. */
#define KSTROBE_WRITE_NO_INLINED (1U << 10)
/* For the same formats: show each run of frames of one file as one frame, which has the file's name. */
#define KSTROBE_WRITE_BY_LIBRARY (1U << 11)
/* "text", "svg" and "html" shorten C++ and Rust names, unless this is set. No other format does. */
#define KSTROBE_WRITE_FULL_NAMES (1U << 12)

/*
 * For "text" and "json": compare the weights themselves, in percent of the baseline's total, in
 * place of shares. Give %KSTROBE_WRITE_BY_TIME with this to compare time.
 */
#define KSTROBE_COMPARE_ABSOLUTE	(1U << 0)
/* For "json": list the functions that have grown by more than @fail_above and than their noise. */
#define KSTROBE_COMPARE_GATE		(1U << 1)

struct kstrobe_write_opts {
	size_t size;
	uint64_t flags;
	/* If set, "svg", "html" and "text" show how shares have changed since this profile. */
	const struct kstrobe_profile *baseline;
	/* If set, "folded", "svg" and "text" show the callers of the function of this name. */
	const char *callers_of;
	uint64_t interval;	/* in nanoseconds, for the busiest ones */
	uint64_t rows;		/* in a table; 20 by default */
	/* "pprof" and "otlp" give each of these, as "KEY=VALUE", to every sample. The list ends with NULL. */
	const char *const *labels;
	uint64_t compare;	/* KSTROBE_COMPARE_*, which need a baseline */
	double fail_above;	/* in percentage points */
	/* What "svg" and "html" call the two profiles of a difference; by default, their titles. */
	const char *name, *baseline_name;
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

/* A profile as a whole. Its strings, and those of the structures below, are the recorded bytes. */
struct kstrobe_profile_info {
	size_t size;
	const char *title;
	uint64_t samples;
	uint64_t lost;
	uint64_t start, end;	/* Nanoseconds on the clock of the samples' times. */
	uint64_t wall_start;	/* The start in nanoseconds since 1970, or 0 for folded stacks. */
	uint64_t nr_files;	/* The files for which an unstripped copy was looked for. */
	uint64_t nr_copies;	/* The files for which a copy was found. */
	uint32_t nr_events;	/* This is 0 if the profile has only folded stacks. */
	uint32_t incomplete;	/* This is 1 if a capture was cut short or damaged. */
};

/**
 * kstrobe_profile_describe() - get the totals of a profile
 * @profile: the profile
 * @info: receives the result, whose strings live as long as the profile
 *
 * Return: 0, or a negative errno.
 */
KSTROBE_API int kstrobe_profile_describe(const struct kstrobe_profile *profile,
					 struct kstrobe_profile_info *info);

/* A sample's amount is the period that it stands for. */
#define KSTROBE_EVENT_PERIODIC	(1U << 0)
/* By default, stacks are weighed by their samples' amounts, and not by their number. */
#define KSTROBE_EVENT_WEIGHED	(1U << 1)
/* The event samples CPU time. */
#define KSTROBE_EVENT_CLOCK	(1U << 2)
/* The event is a counter, whose unit only events of the same name share. */
#define KSTROBE_EVENT_COUNTER	(1U << 3)
/* The event counts how often a place in the code is reached. */
#define KSTROBE_EVENT_PROBE	(1U << 4)
/* A sample is a stretch of time off the CPU, which begins at its time and lasts for its amount. */
#define KSTROBE_EVENT_INTERVAL	(1U << 5)
/* A sample's first value is what a call returned. */
#define KSTROBE_EVENT_RETURNS	(1U << 6)

struct kstrobe_event_info {
	size_t size;
	const char *name;	/* Off-CPU time is two events with one name. */
	const char *unit;	/* The unit of its samples' amounts, such as "ns", or "". */
	const char *state;	/* What the thread was doing, such as "[sleeping]", or "". */
	uint64_t flags;		/* KSTROBE_EVENT_* */
	uint64_t samples;
	uint64_t unfinished;	/* The calls that never returned, which only a recorder knows. */
};

/**
 * kstrobe_profile_event() - describe one of a profile's events
 * @profile: the profile
 * @index: counts from zero, in the order in which the events were added
 * @info: receives the result, whose strings live as long as the profile
 *
 * Return: 0, -ENOENT once @index is past the last event, or another negative errno.
 */
KSTROBE_API int kstrobe_profile_event(const struct kstrobe_profile *profile, unsigned int index,
				      struct kstrobe_event_info *info);

struct kstrobe_iterator;

/*
 * Give one entry for all the samples that have the same stack, group, event and ending. Such an
 * entry has no time, task, CPU or values, and its amount is the sum of theirs.
 */
#define KSTROBE_ITERATE_SUMS	(1U << 0)

/**
 * kstrobe_iterator_create() - begin to go through a profile's samples
 * @profile: the profile, which has to outlive the iterator
 * @flags: %KSTROBE_ITERATE_SUMS, or 0 for each sample in the order of time
 * @iterator: receives the iterator, which the caller destroys
 *
 * Return: 0, or a negative errno. That is -ENODATA if @flags asks for each sample, and the profile
 * was not loaded from captures with %KSTROBE_LOAD_EACH_SAMPLE.
 */
KSTROBE_API int kstrobe_iterator_create(const struct kstrobe_profile *profile, unsigned int flags,
					struct kstrobe_iterator **iterator);

/**
 * kstrobe_iterator_destroy() - free an iterator
 * @iterator: the iterator, or NULL
 */
KSTROBE_API void kstrobe_iterator_destroy(struct kstrobe_iterator *iterator);

/* The amount of a sample for which that is unknown, such as a call whose entry was not seen. */
#define KSTROBE_NO_AMOUNT	UINT64_MAX

struct kstrobe_sample_info {
	size_t size;
	uint64_t count;		/* The entry stands for this many samples. */
	uint64_t time;		/* Nanoseconds on the recorded machine's monotonic clock. */
	uint64_t amount;	/* This is in the event's unit, or is KSTROBE_NO_AMOUNT. */
	/* What one sample stands for: nanoseconds, events, hits or calls. */
	uint64_t period;
	const char *group;	/* The root of the stack, by enum kstrobe_group. */
	const char *thread, *process, *cgroup;
	/* The reason in "[cut: REASON]", or NULL if the stack is not cut. */
	const char *cut;
	uint32_t event;		/* An index for kstrobe_profile_event(). */
	uint32_t end;		/* An enum kstrobe_end, or KSTROBE_END_KERNEL_CUT. */
	uint32_t pid, tid, cpu;
	int32_t syscall;	/* This is -1 outside a system call. */
	uint32_t nr_frames, nr_values;
};

/**
 * kstrobe_iterator_next() - move to the next sample
 * @iterator: the iterator
 * @info: receives the sample, whose strings live as long as the profile
 *
 * Return: 1 if there was a sample, 0 at the end, or a negative errno.
 */
KSTROBE_API int kstrobe_iterator_next(struct kstrobe_iterator *iterator,
				      struct kstrobe_sample_info *info);

/* Later releases will add languages. */
enum kstrobe_language {
	KSTROBE_LANGUAGE_NATIVE,	/* Machine code from a file, or code that nothing names. */
	KSTROBE_LANGUAGE_KERNEL,
	KSTROBE_LANGUAGE_JIT,		/* Code of an unknown language, which a perf map names. */
	KSTROBE_LANGUAGE_JAVA,
	KSTROBE_LANGUAGE_STUB,		/* Machine code that a runtime made for its own use. */
	KSTROBE_LANGUAGE_INTERPRETER,	/* Machine code from the file of a script's interpreter. */
	KSTROBE_LANGUAGE_PYTHON,
	KSTROBE_LANGUAGE_JAVASCRIPT,
	KSTROBE_LANGUAGE_MARK,		/* No code, but a note such as "[woken by COMM]" or "[FIELD=value]". */
};

/* A text that is unknown is "". */
struct kstrobe_frame_info {
	size_t size;
	const char *name;
	/* A path, a kernel module, or a word in brackets such as "[kernel]". */
	const char *file;
	const char *build;	/* The file's build id in hex, or a checksum of its code. */
	const char *source;
	uint64_t address;	/* The address as the file was linked. Kernel frames have none. */
	uint64_t offset;	/* The offset in the function. */
	uint32_t line;
	uint32_t language;	/* enum kstrobe_language */
	uint32_t inlined;	/* This is 1 if the frame is inlined into the next one. */
	uint32_t reserved;
};

/**
 * kstrobe_iterator_frame() - describe one frame of the current sample
 * @iterator: the iterator
 * @index: counts from zero, which is the leaf
 * @info: receives the frame, whose strings live as long as the profile
 *
 * Return: 0, -ENOENT once @index is past the outermost frame, or another negative errno.
 */
KSTROBE_API int kstrobe_iterator_frame(const struct kstrobe_iterator *iterator, unsigned int index,
				       struct kstrobe_frame_info *info);

enum kstrobe_value_type {
	KSTROBE_VALUE_UNSIGNED,
	KSTROBE_VALUE_SIGNED,		/* The number is to be read as an int64_t. */
	KSTROBE_VALUE_HEX,		/* A register or an address, which is best shown in hex. */
	KSTROBE_VALUE_STRING,
};

struct kstrobe_value_info {
	size_t size;
	const char *name;
	const char *text;	/* The value of a string, and NULL for the other types. */
	uint64_t number;
	uint32_t type;		/* enum kstrobe_value_type */
	uint32_t unreadable;	/* This is 1 if the value could not be read. */
};

/**
 * kstrobe_iterator_value() - get one value of the current sample, such as a probe's argument
 * @iterator: the iterator
 * @index: counts from zero
 * @info: receives the value, whose strings live as long as the profile
 *
 * Return: 0, -ENOENT once @index is past the last value, or another negative errno.
 */
KSTROBE_API int kstrobe_iterator_value(const struct kstrobe_iterator *iterator, unsigned int index,
				       struct kstrobe_value_info *info);

#ifdef __cplusplus
}
#endif

#endif
