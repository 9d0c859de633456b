/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes rules from the frame sizes in a Go program's own table. */
#ifndef KSTROBE_TABLE_GOLANG_H
#define KSTROBE_TABLE_GOLANG_H

#include "table/builder.h"

/* Adds the Go functions that the builder lacks. A file that is not from Go is no error. */
int kstrobe_go_add_rules(struct kstrobe_builder *builder);

#endif
