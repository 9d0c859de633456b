/* SPDX-License-Identifier: GPL-2.0-only */
/* Tables that were compiled on another machine, from files that have more to give. */
#ifndef KSTROBE_TABLE_PREPARED_H
#define KSTROBE_TABLE_PREPARED_H

#include <stdio.h>

#include "table/builder.h"

/* A table's file name is that of the build, from kstrobe_image_identify(), and then this. */
#define KSTROBE_PREPARED_EXTENSION ".unwind"

/* Writes @table, which was compiled from @image. The caller checks the stream for errors. */
int kstrobe_prepared_write(const struct kstrobe_table *table, const struct kstrobe_image *image,
			   FILE *to);

/* Fails unless @directory holds at least one prepared table. */
int kstrobe_prepared_check_directory(const char *directory);

/*
 * Reads and checks the table for @image, whose build is named @build. The caller frees @prepared,
 * which is NULL if the directory has no such table.
 */
int kstrobe_prepared_read(const char *directory, const struct kstrobe_image *image,
			  const char *build, struct kstrobe_prepared **prepared);
/* Adds the functions that the builder lacks. */
int kstrobe_prepared_add(struct kstrobe_builder *builder, const struct kstrobe_prepared *prepared);

#endif
