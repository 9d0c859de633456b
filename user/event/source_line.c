// SPDX-License-Identifier: GPL-2.0-only
/* Finds the code of a probe that names a source line, in one file or in several. */
#include "base/log.h"
#include "event/source_line.h"

void kstrobe_line_search_init(struct kstrobe_line_search *search, const struct kstrobe_spec *spec)
{
	const char *source = spec->pattern.text;

	if (kstrobe_starts_with(source, "./"))
		source += strlen("./");
	*search = (struct kstrobe_line_search) { .spec = spec };
	kstrobe_line_starts_init(&search->starts, source, spec->number);
}

void kstrobe_line_search_deinit(struct kstrobe_line_search *search)
{
	kstrobe_line_starts_deinit(&search->starts);
}

int kstrobe_line_search_in(struct kstrobe_line_search *search, struct kstrobe_object *object,
			   struct kstrobe_numbers *offsets)
{
	struct kstrobe_lines *lines = kstrobe_object_lines(object);
	struct kstrobe_line_starts *starts = &search->starts;
	struct kstrobe_extent code;
	size_t i;

	if (!lines)
		return 0;
	search->has_dwarf = true;
	starts->addresses.nr = 0;
	if (kstrobe_lines_locate(lines, starts))
		return -ENOMEM;
	for (i = 0; i < starts->addresses.nr; i++) {
		if (kstrobe_image_code_extent(object->image, starts->addresses.at[i], 1, &code) &&
		    kstrobe_array_push(offsets, code.start))
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_line_search_fail(const struct kstrobe_line_search *search, const char *where)
{
	const struct kstrobe_line_starts *starts = &search->starts;
	const char *source = search->spec->pattern.text;

	if (!search->has_dwarf)
		return kstrobe_fail(-ENOENT, "there is no line information in %s; %s", where,
				    "build with -g, or install the debug file");
	if (!starts->has_source)
		return kstrobe_fail(-ENOENT, "no code in %s comes from a file named %s", where,
				    source);
	if (!starts->next_line)
		return kstrobe_fail(-ENOENT, "%s has no code at or after line %u", source,
				    starts->line);
	return kstrobe_fail(-ENOENT, "line %u of %s has no code; the next that has is %u",
			    starts->line, source, starts->next_line);
}
