/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that have "kstrobe record" push its profiles to a server. */
#ifndef KSTROBE_CLI_PUSHING_H
#define KSTROBE_CLI_PUSHING_H

#include "cli/options.h"

/* @opts starts out zeroed. Its size is set once any of the options is given. */
struct option_group pushing_group(struct kstrobe_push_opts *opts);

#endif
