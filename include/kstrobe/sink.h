/* SPDX-License-Identifier: GPL-2.0-only */
/* libkstrobe: writing a recording to files as it runs. Programs include <kstrobe/kstrobe.h>. */
#ifndef KSTROBE_KSTROBE_SINK_H
#define KSTROBE_KSTROBE_SINK_H

#include <sys/types.h>

#include "recorder.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * A sink writes a recorder's outputs as "kstrobe record" does: once at the end, once for each interval,
 * or on a trigger. It writes on a thread of its own, and reports each file to the notice handler.
 */
struct kstrobe_sink;

struct kstrobe_output {
	const char *path;	/* "-" is standard output. */
	const char *format;
};

/* A server to which profiles are pushed. All but @url may be zero. */
struct kstrobe_push_opts {
	size_t size;
	const char *url;		/* The protocol's own path is added, unless the URL ends in it. */
	const char *protocol;		/* "otlp", "pyroscope" or "parca"; by default, that of the URL's path, or "otlp" */
	const char *headers;		/* a file of lines "NAME: VALUE", which is read for each request */
	const char *certificates;	/* a PEM file of the authorities to trust, in place of the system's */
	const char *spool;		/* the directory in which requests wait; /var/spool/kstrobe by default */
	uint64_t spool_size;		/* The oldest are dropped beyond this many bytes; 64 MiB by default. */
};

/* All that these point at has to outlive the sink. */
struct kstrobe_sink_opts {
	size_t size;
	const struct kstrobe_output *outputs;
	size_t nr_outputs;
	const struct kstrobe_write_opts *write;	/* This may be NULL. */
	uint64_t max_size;	/* The bound in bytes on a capture, or on the window. */

	/* At most one of these two is set, in nanoseconds. Each file then has its time in its name. */
	uint64_t interval;	/* Write each output once for each interval. */
	uint64_t window;	/* Hold this much in memory, and write it on a trigger and at the end. */
	uint64_t keep;		/* Remove all but this many of each output's newest files. */

	/* The triggers for a window */
	uint64_t cpu_percent;		/* A second has used this much of one CPU. */
	const char *const *probes;	/* One of these events is hit. The list ends with NULL. */

	/* If this is set, each interval is pushed too, or else the whole recording at its end. There may then be no outputs. */
	const struct kstrobe_push_opts *push;
};

/**
 * kstrobe_sink_create() - have a recorder's samples written to files
 * @recorder: a recorder that has its events, and has not started. It has to outlive the sink.
 * @opts: the outputs, and when to write them
 * @sink: receives the sink, which the caller destroys
 *
 * The sink takes over the recorder's capture. Unless an output needs it, the profile that the recorder
 * gives at its stop may lack earlier stacks. With @opts->probes, give the recorder
 * %KSTROBE_CONFIG_EXCLUDE_SELF, or else a save could trigger the next one.
 *
 * Return: 0, or a negative errno. That is -EDOM if an output cannot hold the recorder's events, and
 * -ENODATA if @opts->cpu_percent is set and no event is a clock.
 */
KSTROBE_API int kstrobe_sink_create(struct kstrobe_recorder *recorder, const struct kstrobe_sink_opts *opts,
				    struct kstrobe_sink **sink);

/**
 * kstrobe_sink_destroy() - free a sink
 * @sink: the sink, or NULL
 *
 * Of the files that have not been finished, only captures that have samples stay.
 */
KSTROBE_API void kstrobe_sink_destroy(struct kstrobe_sink *sink);

struct kstrobe_sink_state {
	size_t size;
	uint64_t next_work;	/* The CLOCK_MONOTONIC time of the next cut, or UINT64_MAX. */
	int32_t capture_error;	/* A negative errno, once every capture of a single recording has failed. */
	uint32_t is_full;	/* This is 1 once such a capture has reached its max_size. */
	/* The samples that the server has taken, that it will never get, and that wait in the spool */
	uint64_t pushed, dropped, waiting;
};

/**
 * kstrobe_sink_work() - end an interval, move the window on, or save it, if it is time
 * @sink: a sink whose recorder is running
 * @state: receives the sink's state; its size must be set
 *
 * Call it after each kstrobe_recorder_work(), and by @state->next_work.
 *
 * Return: 0, or a negative errno if the recording cannot go on. A file that cannot be written is no
 * such error.
 */
KSTROBE_API int kstrobe_sink_work(struct kstrobe_sink *sink, struct kstrobe_sink_state *state);

/**
 * kstrobe_sink_trigger() - have the next kstrobe_sink_work() save the window
 * @sink: the sink, which ignores this if it has no window
 * @reason: completes the notice "saving, since ", and has to last until then
 */
KSTROBE_API void kstrobe_sink_trigger(struct kstrobe_sink *sink, const char *reason);

/* The recording may be worthless, so an output that would replace a file gets ".failed" after its name. */
#define KSTROBE_SINK_SET_ASIDE (1U << 0)

/**
 * kstrobe_sink_finish() - write the last outputs
 * @sink: a sink whose recorder has stopped
 * @profile: what kstrobe_recorder_stop() gave, which may be NULL
 * @flags: 0 or %KSTROBE_SINK_SET_ASIDE
 *
 * If no output can be written, the profile is saved in a temporary directory, and a notice says where.
 *
 * A sink that pushes goes on sending for up to ten seconds, and leaves the rest in its spool.
 *
 * Return: 0, or -EIO if any file of the whole recording could not be written, or if any sample was dropped
 * and not pushed. Without an interval, that is also the result if samples are left in the spool.
 */
KSTROBE_API int kstrobe_sink_finish(struct kstrobe_sink *sink, const struct kstrobe_profile *profile,
				    unsigned int flags);

/**
 * kstrobe_set_file_owner() - give the files that the library makes to another user
 * @uid: that user, whose links and FIFOs in shared directories are then trusted too
 * @gid: the files' group
 */
KSTROBE_API void kstrobe_set_file_owner(uid_t uid, gid_t gid);

#ifdef __cplusplus
}
#endif

#endif
