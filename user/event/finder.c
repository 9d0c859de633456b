// SPDX-License-Identifier: GPL-2.0-only
/* Finds the places that the name of a probe or tracepoint stands for. */
#include <stdarg.h>

#include "base/log.h"
#include "event/finder.h"
#include "symbol/demangle.h"

void kstrobe_finder_deinit(struct kstrobe_finder *finder)
{
	kstrobe_strings_deinit(&finder->strings);
	free(finder->files.at);
	free(finder->unread_processes.at);
	free(finder->kernel.at);
	free(finder->kernel_text);
	free(finder->points.at);
}

const char *kstrobe_finder_keep(struct kstrobe_finder *finder, const char *format, ...)
{
	va_list arguments;
	char *text;
	int number;

	va_start(arguments, format);
	number = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (number < 0) {
		kstrobe_no_memory();
		return NULL;
	}
	number = kstrobe_strings_add(&finder->strings, text);
	free(text);
	return number < 0 ? NULL : kstrobe_strings_get(&finder->strings, number);
}

/* Replaces a string, which may be NULL, by the finder's copy. Returns false if memory ran out. */
static bool keep(struct kstrobe_finder *finder, const char **text)
{
	if (!*text)
		return true;
	*text = kstrobe_finder_keep(finder, "%s", *text);
	return *text;
}

int kstrobe_matches_offer(struct kstrobe_finder *finder, struct kstrobe_matches *matches,
			  enum kstrobe_fit fit, const struct kstrobe_match *match)
{
	struct kstrobe_match kept = *match;
	char buffer[KSTROBE_NAME_SIZE];

	if (!fit || fit < matches->fit)
		return 0;
	if (fit > matches->fit)
		matches->nr = 0;
	matches->fit = fit;

	if (!kept.name) {
		kept.name = kstrobe_finder_keep(finder, "%.*s",
						(int)kstrobe_plain_length(kept.symbol),
						kept.symbol);
		if (!kept.name)
			return -ENOMEM;
		kept.name = kstrobe_demangle(kept.name, buffer);
	}
	if (!keep(finder, &kept.name) || !keep(finder, &kept.symbol) || !keep(finder, &kept.file) ||
	    !keep(finder, &kept.open_as) || !keep(finder, &kept.objection) || !keep(finder, &kept.directory) ||
	    !keep(finder, &kept.arguments))
		return -ENOMEM;
	return kstrobe_array_push(matches, kept);
}

/* Aliases share their code, and a second probe there would count each call twice. */
static int drop_aliases(struct kstrobe_matches *matches)
{
	struct kstrobe_pairs seen = { 0 };
	size_t i, kept = 0;
	int error = 0;

	for (i = 0; i < matches->nr && !error; i++) {
		const struct kstrobe_match *match = &matches->at[i];
		/* The strings are interned, so equal ones have the same address. */
		uint64_t file = (uintptr_t)(match->open_as ?: match->file);
		uint64_t site = (match->start ?: (uintptr_t)match->symbol) + match->offset;

		if (kstrobe_pairs_find(&seen, file, site) >= 0)
			continue;
		if (kstrobe_pairs_add(&seen, file, site) < 0)
			error = -ENOMEM;
		matches->at[kept++] = *match;
	}
	matches->nr = kept;
	kstrobe_pairs_deinit(&seen);
	return error;
}

int kstrobe_find(struct kstrobe_finder *finder, const struct kstrobe_spec *spec,
		 struct kstrobe_matches *matches)
{
	int error;

	if (spec->form == KSTROBE_FORM_TRACEPOINT)
		return kstrobe_find_tracepoints(finder, spec, matches);
	if (kstrobe_kind_is_user(spec->kind))
		error = kstrobe_find_in_files(finder, spec, matches);
	else
		error = kstrobe_find_in_kernel(finder, spec, matches);
	if (error)
		return error;
	return drop_aliases(matches);
}
