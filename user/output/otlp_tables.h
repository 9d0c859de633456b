/* SPDX-License-Identifier: GPL-2.0-only */
/* The dictionary of an OTLP message. It comes last and after its length, so its entries wait in a spill. */
#ifndef KSTROBE_OUTPUT_OTLP_TABLES_H
#define KSTROBE_OUTPUT_OTLP_TABLES_H

#include "otlp.pb-c.h"
#include "output/dictionary.h"
#include "output/tags.h"

/* Errors are kept in @dictionary. */
struct kstrobe_otlp_tables {
	struct kstrobe_dictionary dictionary;
	struct kstrobe_spill packed;

	struct kstrobe_strings texts;		/* the values of attributes */
	struct kstrobe_pairs attributes;	/* A key, with a flag if the value is one of @texts, and a value. */
	/* The latest stacks, as arrays of locations. Older ones are forgotten, and are written again if they come again. */
	struct kstrobe_strings stacks;
	size_t stack_bytes;
	int32_t nr_older_stacks;
};

void kstrobe_otlp_tables_init(struct kstrobe_otlp_tables *tables, const struct kstrobe_view *view);
void kstrobe_otlp_tables_deinit(struct kstrobe_otlp_tables *tables);

/* These return an index. */
int32_t kstrobe_otlp_attribute(struct kstrobe_otlp_tables *tables, const struct kstrobe_tag *tag);
int32_t kstrobe_otlp_stack(struct kstrobe_otlp_tables *tables, const struct kstrobe_sum *sum);

/* Sets @value to a tag's, which is made safe to show. kstrobe_otlp_value_deinit() frees it. */
void kstrobe_otlp_value_init(struct kstrobe_otlp_tables *tables, KstrobeOtlp__Value *value, const struct kstrobe_tag *tag);
void kstrobe_otlp_value_deinit(KstrobeOtlp__Value *value);

/* Writes the dictionary as the last field of a request. */
void kstrobe_otlp_tables_write(struct kstrobe_otlp_tables *tables, FILE *to);

#endif
