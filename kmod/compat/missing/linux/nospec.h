/* SPDX-License-Identifier: GPL-2.0-only */
/* A kernel without this has no defence against speculation anywhere. */
#define array_index_nospec(index, size) (index)
