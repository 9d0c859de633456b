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

#ifdef __cplusplus
}
#endif

#endif
