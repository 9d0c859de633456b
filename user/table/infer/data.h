/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the large tables of constants that assembly keeps among its code. */
#ifndef KSTROBE_TABLE_INFER_DATA_H
#define KSTROBE_TABLE_INFER_DATA_H

#include "table/infer/region.h"

/* Lists them in @region->data. Returns 0 or -ENOMEM. */
int kstrobe_region_find_data(struct kstrobe_region *region);

#endif
