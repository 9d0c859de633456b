/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes to a pipe, a terminal or a socket from a thread, so that its reader cannot hold us up. */
#ifndef KSTROBE_SINK_RELAY_H
#define KSTROBE_SINK_RELAY_H

#include <errno.h>
#include <stdio.h>

#include "base/util.h"

/* After the deadline, a reader that takes nothing for this long is given up, with this errno. */
#define KSTROBE_RELAY_PATIENCE_SECONDS	5
#define KSTROBE_RELAY_STALLED		ETIME

/*
 * Each returns a stream or NULL, with errno set. What is written to the stream is queued, and
 * fclose() waits until the reader has it all.
 */

/* "-" is standard output. A write waits only if the reader is megabytes behind. */
FILE *kstrobe_relay_open(const char *path);
/* This one is for standard error. It drops what is written while its reader is far behind. */
FILE *kstrobe_relay_open_messages(void);

/*
 * Until this time, a reader may pause for as long as it likes, as a pager does. The earliest
 * deadline holds. A pending stop signal sets it too.
 */
void kstrobe_relay_set_deadline(uint64_t time);
/* Whether a SIGINT, a SIGTERM or a SIGHUP has come and is blocked. */
bool kstrobe_stop_signal_is_pending(void);

#endif
