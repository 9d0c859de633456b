/* SPDX-License-Identifier: GPL-2.0-only */
/* Visits real ELF files: those under the paths in $KSTROBE_CORPUS, or under /usr/lib. */
#ifndef KSTROBE_TEST_CORPUS_H
#define KSTROBE_TEST_CORPUS_H

#include "elf/image.h"

/* Calls @visit for each program and library that kstrobe can unwind. Returns how many. */
size_t corpus_visit(void (*visit)(const char *path, struct kstrobe_image *image));
/* Likewise, under other @paths, which colons separate. */
size_t corpus_visit_under(const char *paths, void (*visit)(const char *path, struct kstrobe_image *image));

#endif
