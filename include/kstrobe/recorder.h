/* SPDX-License-Identifier: GPL-2.0-only */
/* libkstrobe: recording. Programs include <kstrobe/kstrobe.h>. */
#ifndef KSTROBE_KSTROBE_RECORDER_H
#define KSTROBE_KSTROBE_RECORDER_H

#include "profile.h"

#ifdef __cplusplus
extern "C" {
#endif

struct kstrobe_recorder;

/* Read no DWARF, and so find no source lines or inlined frames. */
#define KSTROBE_NAMING_NO_DWARF	(1U << 0)

/*
 * For a recording with no end, whose samples go to captures. Its memory stays bounded, and
 * its profile is good only for kstrobe_profile_ending().
 */
#define KSTROBE_NAMING_FORGET	(1U << 1)

/* Show an interpreter's own functions, and not those of the script that it runs. */
#define KSTROBE_NAMING_NO_SCRIPTS (1U << 2)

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
	/* These are as in struct kstrobe_load_opts. They change the profile, and not a capture. */
	const char *by;
	const char *weight;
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

/* For "off-cpu": each sleep's stack goes on with that of whatever woke it. */
#define KSTROBE_OFF_CPU_WAKERS	(1U << 0)

/* An event ignores what does not apply to it. */
struct kstrobe_event_opts {
	size_t size;
	uint64_t frequency;	/* of a counter or timer, if there is no period; 999 by default */
	uint64_t period;	/* 1 by default for a probe; for the heap, in bytes */
	uint64_t min_block;	/* in nanoseconds, for "off-cpu" */
	uint64_t max_block;
	uint64_t max_active;	/* calls that each return probe follows at one time */
	uint64_t flags;		/* KSTROBE_OFF_CPU_WAKERS, or zero */
	const char *filter;	/* as for "kstrobe record --filter"; only a probe or a tracepoint can have one */
};

/**
 * kstrobe_recorder_add_event() - add a counter, a probe, off-CPU time or a view of the heap
 * @recorder: a recorder that has not started
 * @name: the event, as for "kstrobe record -e", with any fetch arguments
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
