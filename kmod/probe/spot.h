/* SPDX-License-Identifier: GPL-2.0-only */
/* A struct kstrobe_site, checked and copied in before any lock is taken. */
#ifndef KSTROBE_PROBE_SPOT_H
#define KSTROBE_PROBE_SPOT_H

#include "uapi/kstrobe_probe.h"

struct kstrobe_spot {
	bool is_return;
	char *symbol;		/* may be NULL */
	u64 offset;
	struct file *file;	/* for a uprobe */
	u32 max_active;

	/* For KSTROBE_SOURCE_USER_RETURN */
	struct kstrobe_point *points;
	u32 nr_points;
	bool is_go;
};

/* For any kind of source. Fails with -EOPNOTSUPP for a probe that this kernel lacks. */
int kstrobe_spot_init(struct kstrobe_spot *spot, u32 kind, const struct kstrobe_site *site);
void kstrobe_spot_deinit(struct kstrobe_spot *spot);

#endif
