/* SPDX-License-Identifier: GPL-2.0-only */
/* Lets "kstrobe top" quit even if its terminal takes no output, as after Ctrl-S. */
#ifndef KSTROBE_CLI_WATCHDOG_H
#define KSTROBE_CLI_WATCHDOG_H

#include "live/feed.h"

void watchdog_start(const struct feed *feed);
void watchdog_stop(void);

#endif
