/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the code that a new thread shares with the one that has started it. */
#ifndef KSTROBE_TABLE_CLONE_H
#define KSTROBE_TABLE_CLONE_H

#include "table/builder.h"

/* Gives that code's rules %KSTROBE_RULE_CLONED. The builder's functions are sorted, and stay so. */
int kstrobe_clone_flag_rules(struct kstrobe_builder *builder);

#endif
