/* SPDX-License-Identifier: GPL-2.0-only */
/* Knows the places in a program at which a uprobe would change what the program does. */
#ifndef KSTROBE_EVENT_HAZARD_H
#define KSTROBE_EVENT_HAZARD_H

#include "event/functions.h"

/* Returns why no part of the file can take a uprobe, or NULL. */
const char *kstrobe_hazard_of_file(const struct kstrobe_object *object);

/* Returns true if a file offset lies in the code to which a signal handler returns. */
bool kstrobe_hazard_is_sigreturn(const struct kstrobe_object *object, uint32_t offset);

/*
 * Sets @objection to why no uprobe may go at @offset in the function at @start, or to NULL.
 * @is_code says that the line table has an instruction there. Returns 0 or -ENOMEM.
 */
int kstrobe_hazard_find(struct kstrobe_object *object, uint32_t start, uint32_t offset,
			bool is_code, const char **objection);

#endif
