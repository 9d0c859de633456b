/* SPDX-License-Identifier: GPL-2.0-only */
/* Estimates from one profile how much each function's share would vary from run to run. */
#ifndef KSTROBE_OUTPUT_VARIANCE_H
#define KSTROBE_OUTPUT_VARIANCE_H

#include "output/labels.h"

/* No share can stand out from the noise with fewer samples than this. */
#define KSTROBE_FEW_SAMPLES 8

/* The variances are those of a fraction of the profile's total weight. */
struct kstrobe_variance {
	uint64_t samples;
	double share;
	double independent;	/* What it would be if every sample were drawn by itself. */
	double observed;	/* What the order of the samples shows, or 0 if that is unknown. */
};

struct kstrobe_variances {
	/* Each label has two: that of its own weight, and then that of its total. */
	struct kstrobe_variance *at;
	size_t nr, room;
	struct kstrobe_variance whole;	/* That of the total weight itself. */
	double granularity;		/* This is 1/N for N samples of equal weight. */
	unsigned int freedom;		/* The degrees of freedom of each observed variance. */
};

static inline size_t kstrobe_variance_index(size_t label, bool of_total)
{
	return 2 * label + of_total;
}

/*
 * @labels must already have all of the view's, as those of its tree do. Returns 0 or a negative
 * errno. Call free(variances->at) even after an error.
 */
int kstrobe_variances_init(struct kstrobe_variances *variances, struct kstrobe_labels *labels,
			   const struct kstrobe_view *view);

#endif
