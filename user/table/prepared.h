/* SPDX-License-Identifier: GPL-2.0-only */
/* Tables that were compiled on another machine, from files that have more to give. */
#ifndef KSTROBE_TABLE_PREPARED_H
#define KSTROBE_TABLE_PREPARED_H

#include <stdio.h>

#include "table/builder.h"

/* Follows the build's name, as kstrobe_image_identify() gives it. */
#define KSTROBE_PREPARED_EXTENSION ".unwind"

/* @table was compiled from @image. A failure to write is left in the stream. */
int kstrobe_prepared_write(const struct kstrobe_table *table, const struct kstrobe_image *image,
			   FILE *to);

/* Fails unless it holds a prepared table. */
int kstrobe_prepared_check_directory(const char *directory);

/*
 * Reads and checks the table for @image, whose build is @build. @prepared is for free(),
 * and NULL if there is none.
 */
int kstrobe_prepared_read(const char *directory, const struct kstrobe_image *image,
			  const char *build, struct kstrobe_prepared **prepared);
/* Adds the functions that the builder lacks. */
int kstrobe_prepared_add(struct kstrobe_builder *builder, const struct kstrobe_prepared *prepared);

#endif
