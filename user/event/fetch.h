/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses fetch arguments, which are written as in tracefs: [NAME=]FETCH[:TYPE]. */
#ifndef KSTROBE_EVENT_FETCH_H
#define KSTROBE_EVENT_FETCH_H

#include "event/fields.h"

/* Adds a field for each of the words of @text, to those that the site has by itself. */
int kstrobe_fetches_parse(struct kstrobe_probe_fields *fields, const struct kstrobe_probe_site *site, const char *text);

#endif
