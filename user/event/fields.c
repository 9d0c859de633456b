// SPDX-License-Identifier: GPL-2.0-only
/* The values that one probe or tracepoint can give, by their names. */
#include "base/log.h"
#include "event/operand.h"

#define COMM_SIZE 16

struct kstrobe_probe_field *kstrobe_fields_find(const struct kstrobe_probe_fields *fields, const char *name,
						size_t length)
{
	size_t i;

	for (i = 0; i < fields->nr; i++) {
		if (strlen(fields->at[i].name) == length && !strncmp(fields->at[i].name, name, length))
			return &fields->at[i];
	}
	return NULL;
}

int kstrobe_fields_refuse(const struct kstrobe_probe_fields *fields, const struct kstrobe_cursor *cursor, size_t length)
{
	size_t i, used = 0;
	char list[640] = "";

	for (i = 0; i < fields->nr && used < sizeof(list); i++)
		used += snprintf(list + used, sizeof(list) - used, "%s%s", i ? ", " : "", fields->at[i].name);
	if (!length)
		return kstrobe_cursor_fail(cursor, "a field has to come here; the fields are %s", list);
	return kstrobe_cursor_fail(cursor, "there is no field '%.*s'; the fields are %s",
				   (int)MIN(length, KSTROBE_FIELD_NAME_SIZE), cursor->at, list);
}

int kstrobe_fields_put(struct kstrobe_probe_fields *fields, const struct kstrobe_probe_field *field)
{
	struct kstrobe_probe_field *old = kstrobe_fields_find(fields, field->name, strlen(field->name));

	/* A return probe's first value has to stay its result. Other fields go in the order in which they were given. */
	if (old && old->is_carried) {
		*old = *field;
		return 0;
	}
	if (old)
		memmove(old, old + 1, (fields->at + --fields->nr - old) * sizeof(*old));
	return kstrobe_array_push(fields, *field);
}

struct kstrobe_probe_field kstrobe_field_of_base(const struct kstrobe_probe_site *site, enum kstrobe_base base)
{
	return (struct kstrobe_probe_field) {
		.fetch = { .base = base, .type = KSTROBE_FETCH_UNSIGNED, .size = site->machine->word_size },
		.is_hex = true,
		.is_untyped = true,
	};
}

bool kstrobe_field_load(struct kstrobe_probe_field *field, int64_t offset, bool is_user)
{
	struct kstrobe_fetch *fetch = &field->fetch;

	if (fetch->nr_loads == KSTROBE_MAX_LOADS || offset != (int32_t)offset)
		return false;
	fetch->user_loads |= is_user << fetch->nr_loads;
	fetch->offsets[fetch->nr_loads++] = (int32_t)offset;
	return true;
}

static unsigned int count_register_arguments(const struct kstrobe_machine *machine)
{
	if (machine->isa == KSTROBE_ISA_I386)
		return 0;
	return machine->isa == KSTROBE_ISA_X86_64 ? 6 : 8;
}

bool kstrobe_field_of_argument(struct kstrobe_probe_field *field, const struct kstrobe_probe_site *site,
			       unsigned int number)
{
	static const uint8_t x86_64_registers[] = { 5, 4, 1, 2, 8, 9 };
	const struct kstrobe_machine *machine = site->machine;
	unsigned int in_registers = count_register_arguments(machine);

	if (site->match->arguments)
		return kstrobe_operand_parse(field, site, number);
	if (!number || number > KSTROBE_MAX_FETCHES || site->kind == KSTROBE_SOURCE_PERF)
		return false;

	*field = kstrobe_field_of_base(site, KSTROBE_BASE_REGISTER);
	if (kstrobe_kind_is_return(site->kind))
		field->fetch.flags = KSTROBE_FETCH_AT_ENTRY;
	if (number <= in_registers) {
		field->fetch.reg = machine->isa == KSTROBE_ISA_X86_64 ? x86_64_registers[number - 1] : number - 1;
		return true;
	}
	field->fetch.reg = kstrobe_stack_register(machine);
	return kstrobe_field_load(field, machine->call_pushes + (number - 1 - in_registers) * machine->word_size, false);
}

static int add_arguments(struct kstrobe_probe_fields *fields, const struct kstrobe_probe_site *site, bool is_carried)
{
	unsigned int number, most = site->match->arguments ? KSTROBE_MAX_FETCHES / 2 : MAX(count_register_arguments(site->machine), 6);
	struct kstrobe_probe_field field;

	for (number = 1; number <= most && kstrobe_field_of_argument(&field, site, number); number++) {
		snprintf(field.name, sizeof(field.name), "arg%u", number);
		field.is_carried = is_carried;
		if (kstrobe_array_push(fields, field))
			return -ENOMEM;
	}
	return 0;
}

static int add_results(struct kstrobe_probe_fields *fields)
{
	static const struct kstrobe_probe_field results[] = {
		{ .name = "retval", .fetch = { KSTROBE_BASE_RESULT, KSTROBE_FETCH_UNSIGNED, sizeof(uint64_t) },
		  .is_hex = true, .is_untyped = true, .is_carried = true },
		{ .name = "duration", .fetch = { KSTROBE_BASE_DURATION, KSTROBE_FETCH_UNSIGNED, sizeof(uint64_t) } },
	};

	return kstrobe_array_append(fields, results, ARRAY_SIZE(results));
}

/* As in tracefs, a tracepoint's own field of such a name comes first. */
static int add_common(struct kstrobe_probe_fields *fields)
{
	static const struct kstrobe_probe_field common[] = {
		{ .name = "comm", .fetch = { KSTROBE_BASE_COMM, KSTROBE_FETCH_STRING, COMM_SIZE } },
		{ .name = "cpu", .fetch = { KSTROBE_BASE_CPU, KSTROBE_FETCH_UNSIGNED, sizeof(uint32_t) } },
		{ .name = "common_pid", .fetch = { KSTROBE_BASE_TID, KSTROBE_FETCH_UNSIGNED, sizeof(uint32_t) } },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(common); i++) {
		if (!kstrobe_fields_find(fields, common[i].name, strlen(common[i].name)) &&
		    kstrobe_array_push(fields, common[i]))
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_fields_init(struct kstrobe_probe_fields *fields, const struct kstrobe_probe_site *site, bool carries_arguments)
{
	bool is_return = kstrobe_kind_is_return(site->kind);
	int error = 0;

	if (is_return)
		error = add_results(fields);
	else if (site->match->directory)
		error = kstrobe_fields_add_tracepoint(fields, site->match);
	if (!error)
		error = add_arguments(fields, site, carries_arguments && !is_return);
	return error ? error : add_common(fields);
}
