/* SPDX-License-Identifier: GPL-2.0-only */
/* The values that one probe or tracepoint can give, by their names. */
#ifndef KSTROBE_EVENT_FIELDS_H
#define KSTROBE_EVENT_FIELDS_H

#include "event/cursor.h"
#include "event/finder.h"
#include "kstrobe/kstrobe.h"

#define KSTROBE_FIELD_NAME_SIZE 64

struct kstrobe_probe_field {
	char name[KSTROBE_FIELD_NAME_SIZE];
	struct kstrobe_fetch fetch;
	bool is_hex;
	bool is_untyped;	/* Nothing says whether it is signed, or how wide it is. */
	bool is_carried;	/* Samples have it. Otherwise only a filter can name it. */
};

struct kstrobe_probe_fields {
	struct kstrobe_probe_field *at;
	size_t nr, room;
};

/* Where the values are fetched. */
struct kstrobe_probe_site {
	enum kstrobe_source_kind kind;
	const struct kstrobe_match *match;
	const struct kstrobe_machine *machine;	/* of the probed code */
};

/* Returns the field whose name is the first @length bytes of @name, or NULL. */
struct kstrobe_probe_field *kstrobe_fields_find(const struct kstrobe_probe_fields *fields, const char *name,
						size_t length);
/* Fails, and lists the fields, since the @length bytes at the cursor name none of them. */
int kstrobe_fields_refuse(const struct kstrobe_probe_fields *fields, const struct kstrobe_cursor *cursor, size_t length);
/* Adds a field, in place of any that has its name. Returns 0 or -ENOMEM. */
int kstrobe_fields_put(struct kstrobe_probe_fields *fields, const struct kstrobe_probe_field *field);
/* Lists what a place has by itself. A probe's arguments are carried only if @carries_arguments. */
int kstrobe_fields_init(struct kstrobe_probe_fields *fields, const struct kstrobe_probe_site *place, bool carries_arguments);
/* Makes argument @number, which counts from 1. Returns false if the place has no such argument. */
bool kstrobe_field_of_argument(struct kstrobe_probe_field *field, const struct kstrobe_probe_site *place, unsigned int number);
/* Makes a field of a pointer's size, and of no type, that is just a base. */
struct kstrobe_probe_field kstrobe_field_of_base(const struct kstrobe_probe_site *place, enum kstrobe_base base);
/* Has the field read what lies @offset bytes from its value so far. Returns false if it has too many loads. */
bool kstrobe_field_load(struct kstrobe_probe_field *field, int64_t offset, bool is_user);

static inline enum kstrobe_value_type kstrobe_field_value_type(const struct kstrobe_probe_field *field)
{
	if (field->fetch.type == KSTROBE_FETCH_STRING)
		return KSTROBE_VALUE_STRING;
	if (field->fetch.type == KSTROBE_FETCH_SIGNED)
		return KSTROBE_VALUE_SIGNED;
	return field->is_hex ? KSTROBE_VALUE_HEX : KSTROBE_VALUE_UNSIGNED;
}

/* Adds the fields that tracefs lists for a tracepoint. A build without libtraceevent adds none. */
int kstrobe_fields_add_tracepoint(struct kstrobe_probe_fields *fields, const struct kstrobe_match *match);

#endif
