/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives a recorder the targets and the events that the command line asks for. */
#ifndef KSTROBE_CLI_RECORD_SETUP_H
#define KSTROBE_CLI_RECORD_SETUP_H

#include "cli/child.h"
#include "cli/record_options.h"

/* Prints its own errors, and returns 0 or an exit status. */
int record_setup(struct kstrobe_recorder *recorder, struct record_options *options,
		 const struct child *child);

#endif
