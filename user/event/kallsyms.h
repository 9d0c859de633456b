/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the kernel's functions from /proc/kallsyms. */
#ifndef KSTROBE_EVENT_KALLSYMS_H
#define KSTROBE_EVENT_KALLSYMS_H

#include "event/finder.h"

/*
 * Adds the functions in @text, which is in the format of kallsyms, to the finder. The names stay in
 * @text, which this changes. Returns 0 or -ENOMEM.
 */
int kstrobe_kallsyms_parse(struct kstrobe_finder *finder, char *text);
/* Reads the running kernel's functions, unless the finder has them already. */
int kstrobe_kallsyms_read(struct kstrobe_finder *finder);

#endif
