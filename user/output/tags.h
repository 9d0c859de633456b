/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The keys and values that pprof calls labels and OTLP calls attributes: where a sample was taken, its fields, and
 * the user's own. They are called tags here, as in pprof's options, since a label is a frame's text in the other outputs.
 */
#ifndef KSTROBE_OUTPUT_TAGS_H
#define KSTROBE_OUTPUT_TAGS_H

#include "output/task_sums.h"
#include "profile/fields.h"

/* Pyroscope takes 30 labels for a series, and these leave room for those of the host and the task. */
#define KSTROBE_MAX_USER_LABELS		16
#define KSTROBE_MAX_LABEL_KEY		63
#define KSTROBE_MAX_LABEL_VALUE		1024
#define KSTROBE_CONTAINER_ID_LENGTH	64
#define KSTROBE_MAX_TAGS		(16 + KSTROBE_MAX_USER_LABELS + KSTROBE_MAX_SAMPLE_VALUES)

/* What a tag describes */
#define KSTROBE_TAGS_OF_PROFILE	(1U << 0)	/* the host, and the user's labels */
#define KSTROBE_TAGS_OF_PROCESS	(1U << 1)
#define KSTROBE_TAGS_OF_SAMPLE	(1U << 2)	/* the thread, the event and the fields */
/* Use the names of OpenTelemetry's semantic conventions. */
#define KSTROBE_TAGS_FOR_OTLP	(1U << 3)

struct kstrobe_tag {
	const char *key;
	const char *text;	/* These are the recorded bytes. It is NULL if the tag is a number. */
	int64_t number;
};

struct kstrobe_tags {
	struct kstrobe_tag at[KSTROBE_MAX_TAGS];
	size_t nr;

	unsigned int flags;
	char user_keys[KSTROBE_MAX_USER_LABELS][KSTROBE_MAX_LABEL_KEY + 1];
	char field_texts[KSTROBE_MAX_SAMPLE_VALUES][KSTROBE_NUMBER_SIZE];
	char container[KSTROBE_CONTAINER_ID_LENGTH + 1];
};

/* Checks a list of "KEY=VALUE", which may be NULL. Returns 0 or -EINVAL. */
int kstrobe_tags_check_labels(const char *const *labels);

/* Lists the tags that @flags asks for, each key once. @sum may be NULL for those of the profile alone. */
void kstrobe_tags_list(struct kstrobe_tags *tags, const struct kstrobe_view *view, const struct kstrobe_task_sum *sum,
		       unsigned int flags);

#endif
