/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes one profile of several files. */
#ifndef KSTROBE_CAPTURE_LOAD_H
#define KSTROBE_CAPTURE_LOAD_H

#include "capture/importer.h"

/* Reads captures and folded stacks, the earliest first. Returns 0 or a negative errno. */
int kstrobe_import_files(struct kstrobe_importer *importer, const char *const *paths, size_t nr);

#endif
