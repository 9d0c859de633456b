/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps compiled tables in a directory from one recording to the next. Any thread may use it, and so may
 * several recorders at once. A table that cannot be read or written is only compiled again.
 */
#ifndef KSTROBE_TABLE_CACHE_H
#define KSTROBE_TABLE_CACHE_H

#include "table/table.h"

/* Makes the directory if need be. Fails with -EPERM if anyone but root could write to it. */
int kstrobe_table_cache_check(const char *directory);

/* Is like kstrobe_table_compile(), for the build that is named @build. @input has no prepared table. */
int kstrobe_table_cache_get(const char *directory, const struct kstrobe_table_input *input, const char *build,
			    struct kstrobe_table **table);

#endif
