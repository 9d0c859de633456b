/* SPDX-License-Identifier: GPL-2.0-only */
/* The requests of Pyroscope and of Parca. Each is JSON that holds one series: its labels, and a pprof profile in base64. */
#ifndef KSTROBE_PUSH_RAW_SERIES_H
#define KSTROBE_PUSH_RAW_SERIES_H

#include "output/part.h"

/* The part has an id, and its sums are of one event. These return 0 or a negative errno. */
int kstrobe_pyroscope_write(struct kstrobe_part *part, FILE *to);
int kstrobe_parca_write(struct kstrobe_part *part, FILE *to);

#endif
