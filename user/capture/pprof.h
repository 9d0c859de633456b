/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a profile in pprof's format, ours or another tool's. */
#ifndef KSTROBE_CAPTURE_PPROF_H
#define KSTROBE_CAPTURE_PPROF_H

#include "capture/importer.h"

#ifdef KSTROBE_NO_PROTOBUF_C
static inline int kstrobe_pprof_read(struct kstrobe_importer *importer, FILE *from)
{
	return kstrobe_fail(-EOPNOTSUPP, "it looks like a pprof file, and this build lacks the library for those");
}
#else
/* The file may be compressed with gzip. Returns 0 or a negative errno. */
int kstrobe_pprof_read(struct kstrobe_importer *importer, FILE *from);
#endif

#endif
