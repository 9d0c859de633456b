// SPDX-License-Identifier: GPL-2.0-only
/* Makes the program that the module runs at one probe or tracepoint. */
#include "base/log.h"
#include "event/fetch.h"
#include "event/filter.h"
#include "event/program.h"
#include "probe/validate.h"

static int carry(struct kstrobe_program *program, const struct kstrobe_probe_field *field)
{
	if (program->nr_values == KSTROBE_MAX_FETCHES)
		return kstrobe_fail(-E2BIG, "an event has at most %d fields, with those that it has by itself", KSTROBE_MAX_FETCHES);
	program->fetches[program->nr_values++] = field->fetch;
	program->nr_fetches++;
	return 0;
}

static int carry_fields(struct kstrobe_compiled *compiled, const struct kstrobe_probe_fields *fields, bool is_return)
{
	size_t i;

	for (i = 0; i < fields->nr; i++) {
		if (!fields->at[i].is_carried)
			continue;
		if (carry(&compiled->program, &fields->at[i]))
			return -E2BIG;
		compiled->fields[compiled->nr_fields++] = fields->at[i];
	}
	return is_return ? carry(&compiled->program, kstrobe_fields_find(fields, "duration", strlen("duration"))) : 0;
}

/* Where the strings could take more than a sample has for them, the longest get less. */
static void fit_strings(struct kstrobe_program *program)
{
	unsigned int i, most = KSTROBE_MAX_STRING;

	while (kstrobe_values_max_size(program, 0) > KSTROBE_MAX_VALUES) {
		most -= sizeof(uint64_t);
		for (i = 0; i < program->nr_fetches; i++)
			program->fetches[i].size = MIN(program->fetches[i].size, most);
	}
}

int kstrobe_program_compile(struct kstrobe_compiled *compiled, const struct kstrobe_probe_site *site, const char *fetches,
			    const char *filter)
{
	struct kstrobe_probe_fields fields = { 0 };
	int error = kstrobe_fields_init(&fields, site, !fetches);

	memset(compiled, 0, sizeof(*compiled));
	if (!error && fetches)
		error = kstrobe_fetches_parse(&fields, site, fetches);
	if (!error)
		error = carry_fields(compiled, &fields, kstrobe_kind_is_return(site->kind));
	if (!error && filter)
		error = kstrobe_filter_compile(&compiled->program, &fields, filter);
	free(fields.at);
	fit_strings(&compiled->program);
#ifdef KSTROBE_NO_LIBTRACEEVENT
	if (error == -EINVAL && site->match->directory)
		kstrobe_set_error("%s; a tracepoint's own fields need a build with libtraceevent", kstrobe_last_error());
#endif
	return error;
}
