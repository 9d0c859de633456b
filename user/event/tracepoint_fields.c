// SPDX-License-Identifier: GPL-2.0-only
/* Reads a tracepoint's fields from its format in tracefs. */
#include "base/log.h"
#include "event/fields.h"
#include "os/files.h"
#include "probe/validate.h"

#ifdef KSTROBE_NO_LIBTRACEEVENT
int kstrobe_fields_add_tracepoint(struct kstrobe_probe_fields *fields, const struct kstrobe_match *match)
{
	return 0;
}
#else
#include <traceevent/event-parse.h>

/* An array of up to so many numbers becomes a field for each. */
#define MAX_ELEMENTS 16
/* The rest of a program's fetches are left for the user's own. */
#define MAX_CARRIED (KSTROBE_MAX_FETCHES - 8)

static bool is_address(const struct tep_format_field *from)
{
	if (from->flags & TEP_FIELD_IS_POINTER)
		return true;
	return from->size == sizeof(uint64_t) && (!strcmp(from->name, "ip") || kstrobe_ends_with(from->name, "addr") ||
						  !strcmp(from->name, "address") || !strcmp(from->name, "call_site"));
}

/* A system call's record has a whole register for each argument, and calls none of them signed. */
static void narrow_to_int(struct kstrobe_fetch *fetch, const char *type)
{
	if (!strcmp(type, "int") || !strcmp(type, "pid_t"))
		fetch->type = KSTROBE_FETCH_SIGNED;
	else if (strcmp(type, "unsigned int") != 0)
		return;
	fetch->size = MIN(fetch->size, sizeof(int));
}

static int add(struct kstrobe_probe_fields *fields, struct kstrobe_probe_field *field)
{
	field->is_carried = fields->nr < MAX_CARRIED && !kstrobe_starts_with(field->name, "__");
	return kstrobe_array_push(fields, *field);
}

static int add_numbers(struct kstrobe_probe_fields *fields, const struct tep_format_field *from)
{
	bool is_array = from->flags & TEP_FIELD_IS_ARRAY;
	unsigned int i, nr = is_array ? from->arraylen : 1, size = nr ? from->size / nr : 0;

	for (i = 0; i < nr && nr <= MAX_ELEMENTS && kstrobe_is_number_size(size); i++) {
		struct kstrobe_probe_field field = {
			.fetch = {
				.base = KSTROBE_BASE_FIELD,
				.type = from->flags & TEP_FIELD_IS_SIGNED ? KSTROBE_FETCH_SIGNED : KSTROBE_FETCH_UNSIGNED,
				.size = size,
				.field_offset = from->offset + i * size,
				.field_size = size,
			},
			.is_hex = is_address(from) || (is_array && size == sizeof(uint64_t)),
		};

		if (field.is_hex)
			field.fetch.type = KSTROBE_FETCH_UNSIGNED;
		narrow_to_int(&field.fetch, from->type);
		if (is_array)
			snprintf(field.name, sizeof(field.name), "%.50s[%u]", from->name, i);
		else
			snprintf(field.name, sizeof(field.name), "%s", from->name);
		if (add(fields, &field))
			return -ENOMEM;
	}
	return 0;
}

/* An array of numbers whose length varies is left out. */
static int add_field(struct kstrobe_probe_fields *fields, const struct tep_format_field *from)
{
	bool is_dynamic = from->flags & TEP_FIELD_IS_DYNAMIC;
	struct kstrobe_probe_field field = {
		.fetch = {
			.base = KSTROBE_BASE_FIELD,
			.type = KSTROBE_FETCH_STRING,
			.size = is_dynamic ? KSTROBE_MAX_STRING : MIN(from->size + 1, KSTROBE_MAX_STRING),
			.field_offset = from->offset,
			.field_size = from->size,
		},
	};

	if (!(from->flags & TEP_FIELD_IS_STRING) || !strstr(from->type, "char") || strstr(from->type, "unsigned"))
		return is_dynamic ? 0 : add_numbers(fields, from);
	if (!from->size)
		return 0;
	if (is_dynamic)
		field.fetch.base = kstrobe_starts_with(from->type, "__rel_loc") ? KSTROBE_BASE_REL_LOC : KSTROBE_BASE_DATA_LOC;
	snprintf(field.name, sizeof(field.name), "%s", from->name);
	return add(fields, &field);
}

static int add_format(struct kstrobe_probe_fields *fields, const char *format, size_t size)
{
	struct tep_handle *tep = tep_alloc();
	const struct tep_format_field *from;
	struct tep_event *event = NULL;
	int error = 0;

	if (!tep)
		return kstrobe_no_memory();
	tep_parse_format(tep, &event, format, size, "");
	for (from = event ? event->format.fields : NULL; from && !error; from = from->next)
		error = add_field(fields, from);
	tep_free(tep);
	return error;
}

int kstrobe_fields_add_tracepoint(struct kstrobe_probe_fields *fields, const struct kstrobe_match *match)
{
	static const char no_printing[] = "\nprint fmt: \"\"\n";
	char path[PATH_MAX], *format, *printing;
	ssize_t size;
	int error;

	snprintf(path, sizeof(path), "%s/format", match->directory);
	size = kstrobe_read_whole(path, &format);
	if (size < 0)
		return kstrobe_fail((int)size, "cannot read %s: %s", path, strerror((int)-size));
	/* How the kernel prints the fields is of no use here, and libtraceevent cannot parse all of it. */
	printing = strstr(format, "\nprint fmt:");
	if (printing && strlen(printing) >= strlen(no_printing))
		size = stpcpy(printing, no_printing) - format;
	error = add_format(fields, format, size);
	free(format);
	return error;
}
#endif
