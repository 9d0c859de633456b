/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes JSON through yajl, such that it can stand inside an HTML script element. A string may be
 * any bytes: it is made safe to show, and no "<", ">" or "&" is left unescaped.
 */
#ifndef KSTROBE_OUTPUT_JSON_H
#define KSTROBE_OUTPUT_JSON_H

#include <stdio.h>
#include <yajl/yajl_gen.h>

#include "base/util.h"

/* The first error is kept. Errors of the stream are left to the stream. */
struct kstrobe_json {
	yajl_gen generator;
	FILE *to;
	int error;
};

/* Returns 0 or -ENOMEM. */
int kstrobe_json_init(struct kstrobe_json *json, FILE *to);
/* Frees the writer, and returns 0 or its first error. */
int kstrobe_json_finish(struct kstrobe_json *json);

void kstrobe_json_open_object(struct kstrobe_json *json);
void kstrobe_json_close_object(struct kstrobe_json *json);
void kstrobe_json_open_array(struct kstrobe_json *json);
void kstrobe_json_close_array(struct kstrobe_json *json);

/* This writes an object's keys too. */
void kstrobe_json_string(struct kstrobe_json *json, const char *bytes);
void kstrobe_json_integer(struct kstrobe_json *json, uint64_t number);
void kstrobe_json_boolean(struct kstrobe_json *json, bool value);
/* Writes three decimals. */
void kstrobe_json_decimal(struct kstrobe_json *json, double number);

#endif
