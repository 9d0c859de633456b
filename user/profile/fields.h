/* SPDX-License-Identifier: GPL-2.0-only */
/* Splits and weighs a profile's stacks by the values of their samples' fields. */
#ifndef KSTROBE_PROFILE_FIELDS_H
#define KSTROBE_PROFILE_FIELDS_H

#include "profile/profile.h"

/* A number takes this many bytes as text. */
#define KSTROBE_NUMBER_SIZE 24
/* As in tracefs, this stands for a value that could not be read. */
#define KSTROBE_UNREADABLE_TEXT "(fault)"

/*
 * Before the first event, this says which fields end each stack, as a list with commas, and which weighs it. Either
 * may be NULL. Returns 0 or a negative errno.
 */
int kstrobe_profile_choose_fields(struct kstrobe_profile *profile, const char *by, const char *weight);
/* Fails, and lists the fields that there are, unless some event has each of those that were chosen. */
int kstrobe_profile_check_fields(const struct kstrobe_profile *profile);
/* Finds the chosen fields among those of a new event. */
void kstrobe_event_find_fields(struct kstrobe_event *event, const struct kstrobe_field_choice *choice);

/* Returns value @index of a sample as text, which is either in @number or the recorded bytes of a string. */
const char *kstrobe_value_text(const struct kstrobe_profile *profile, const struct kstrobe_profile_sample *sample,
			       const uint64_t *values, unsigned int index, char number[KSTROBE_NUMBER_SIZE]);
/* Puts a mark for each chosen field at the end of the sample's stack. Returns 0 or -ENOMEM. */
int kstrobe_sample_mark_fields(struct kstrobe_profile *profile, struct kstrobe_profile_sample *sample, const uint64_t *values);
/* Returns what a sample adds to its bucket, where a field may weigh it. */
struct kstrobe_amount kstrobe_sample_weight(const struct kstrobe_event *event, const struct kstrobe_profile_sample *sample,
					    const uint64_t *values);

#endif
