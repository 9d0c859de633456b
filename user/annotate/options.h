/* SPDX-License-Identifier: GPL-2.0-only */
/* What an annotation is to show, and where it may find code and sources. */
#ifndef KSTROBE_ANNOTATE_OPTIONS_H
#define KSTROBE_ANNOTATE_OPTIONS_H

#include "base/util.h"

/* Each pointer but @function may be NULL, and each list ends in NULL. */
struct kstrobe_annotate_opts {
	const char *function;
	bool shows_lines, shows_instructions;
	uint64_t max_listings;		/* Of the copies of the function, this many are disassembled. */

	const char *symfs;
	const char *const *debug_dirs;
	const char *const *source_dirs;
	const char *vmlinux;
	const char *objdump;
};

#endif
