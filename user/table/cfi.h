/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads call frame information, in the forms of .eh_frame and .debug_frame. */
#ifndef KSTROBE_TABLE_CFI_H
#define KSTROBE_TABLE_CFI_H

#include "table/builder.h"

/* These two functions add the functions that the builder lacks. A missing section is no error. */
int kstrobe_cfi_add_eh_frame(struct kstrobe_builder *builder);
/* @from is the builder's image, its debug file, or NULL. */
int kstrobe_cfi_add_debug_frame(struct kstrobe_builder *builder, struct kstrobe_image *from);
/* For a builder with no image: adds the function of the first FDE, as if it started at offset zero. */
int kstrobe_cfi_add_function(struct kstrobe_builder *builder, struct kstrobe_bytes eh_frame);

#endif
