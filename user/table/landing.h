/* SPDX-License-Identifier: GPL-2.0-only */
/* Corrects the rules of the functions by which libgcc lands an exception. */
#ifndef KSTROBE_TABLE_LANDING_H
#define KSTROBE_TABLE_LANDING_H

#include "table/builder.h"

/* Does nothing if the builder's function @index turns out not to be one of them. */
int kstrobe_landing_correct(struct kstrobe_builder *builder, size_t index);

#endif
