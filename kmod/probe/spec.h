/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks a struct kstrobe_site, and copies in what it points to, before any lock is taken. */
#ifndef KSTROBE_PROBE_SPEC_H
#define KSTROBE_PROBE_SPEC_H

#include "uapi/kstrobe.h"

struct kstrobe_probe_spec {
	bool is_return;
	char *symbol;		/* may be NULL */
	u64 offset;
	struct file *file;	/* for a uprobe */
	bool is_32_bit;		/* that file is a 32-bit program or library */
	u32 max_active;
	u64 semaphore;
	struct kstrobe_program *program;	/* may be NULL; it has not been checked */

	/* Only a KSTROBE_SOURCE_USER_RETURN has these. */
	struct kstrobe_point *points;
	u32 nr_points;
	bool is_go;
};

/* This takes any kind of source. It fails with -EOPNOTSUPP for a probe that this kernel lacks. */
int kstrobe_probe_spec_init(struct kstrobe_probe_spec *spec, u32 kind,
			    const struct kstrobe_site *site);
/* This takes a source's program and its semaphore too. */
int kstrobe_probe_spec_init_source(struct kstrobe_probe_spec *spec, const struct kstrobe_ioc_source *request);
void kstrobe_probe_spec_deinit(struct kstrobe_probe_spec *spec);

#endif
