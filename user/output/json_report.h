/* SPDX-License-Identifier: GPL-2.0-only */
/* A report or a difference as JSON, for programs to read. Documentation/json.md has the schema. */
#ifndef KSTROBE_OUTPUT_JSON_REPORT_H
#define KSTROBE_OUTPUT_JSON_REPORT_H

#include "output/format.h"

extern const struct kstrobe_format kstrobe_json_report;

#endif
