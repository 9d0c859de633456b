// SPDX-License-Identifier: GPL-2.0-only
/* Finds functions and lines in programs and libraries, and the places for their probes. */
#include <inttypes.h>

#include "base/log.h"
#include "event/exits.h"
#include "event/hazard.h"
#include "event/scope.h"
#include "event/source_line.h"
#include "event/usdt.h"
#include "symbol/demangle.h"

struct search {
	struct kstrobe_finder *finder;
	const struct kstrobe_spec *spec;
	struct kstrobe_matches *matches;
	struct kstrobe_nearest nearest;
	struct kstrobe_line_search lines;

	/* These are for the file that is being searched. */
	const struct kstrobe_mapped_file *file;
	struct kstrobe_object *object;
	struct kstrobe_exits exits;
};

static bool is_entry_point(struct kstrobe_image *image, uint32_t offset)
{
	uint64_t address;

	return kstrobe_segments_to_address(&image->segments, offset, PF_X, &address) &&
	       address == image->header.e_entry;
}

/*
 * These functions return as another goroutine on the same stack, and that stack cannot move
 * meanwhile.
 */
static bool changes_goroutine(const char *symbol)
{
	static const char *const names[] = {
		"runtime.setg", "runtime.dropm", "runtime.load_g", "setg_gcc",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		if (kstrobe_starts_with(symbol, names[i]) && strchr(".", symbol[strlen(names[i])]))
			return true;
	}
	return false;
}

static int place_return(struct search *search, struct kstrobe_match *match)
{
	struct kstrobe_points *points = &search->finder->points;

	if (match->offset || kstrobe_is_fragment(match->symbol))
		match->objection = "it is not the entry of a function";
	else if (is_entry_point(search->object->image, match->start))
		match->objection = "an entry point has no return address";
	if (match->objection)
		return 0;

	match->first_point = points->nr;
	if (kstrobe_load_cfi(search->object) ||
	    kstrobe_exits_find(&search->exits, match->start, points, &match->objection))
		return -ENOMEM;
	match->nr_points = points->nr - match->first_point;
	if (search->object->is_go && !changes_goroutine(match->symbol))
		match->site_flags = KSTROBE_SITE_GO;
	return 0;
}

/* Checks that a probe may go at the match, and sets its objection if not. Returns 0 or -ENOMEM. */
static int place(struct search *search, struct kstrobe_match *match, struct kstrobe_extent function)
{
	if (match->offset && match->offset >= function.end - function.start) {
		match->objection = "that offset lies past the end of the function";
		return 0;
	}
	if (kstrobe_kind_is_return(search->spec->kind))
		return place_return(search, match);
	return kstrobe_hazard_find(search->object, function.start, function.start + match->offset,
				   search->spec->form == KSTROBE_FORM_LINE, &match->objection);
}

static int offer(struct search *search, enum kstrobe_fit fit, const char *symbol,
		 struct kstrobe_extent function, uint64_t offset, const char *objection)
{
	struct kstrobe_match match = {
		.symbol = symbol, .file = search->file->path, .open_as = search->file->open_as,
		.start = function.start, .offset = offset, .objection = objection,
		.machine = search->object->machine,
	};

	if (!objection && place(search, &match, function))
		return -ENOMEM;
	return kstrobe_matches_offer(search->finder, search->matches, fit, &match);
}

static const char *ifunc_objection(struct search *search, const char *name)
{
	return kstrobe_finder_keep(search->finder, "%s %s; probe those, as in '__%s_*', %s",
				   "it is an IFUNC, which runs once,",
				   "to choose among implementations", name + strspn(name, "_"),
				   "with the library's debug file installed");
}

/* Aliases lie side by side. A constructor's variants have one name, and are no surprise. */
static void warn_if_shared(const struct kstrobe_object *object, size_t index)
{
	const struct kstrobe_symbols *symbols = &object->symbols;
	const struct kstrobe_symbol *symbol = &symbols->at[index];
	char buffer[KSTROBE_NAME_SIZE], other_buffer[KSTROBE_NAME_SIZE];
	const char *name = kstrobe_demangle(kstrobe_symbol_name(&object->symbols, symbol), buffer);
	const char *other;

	while (index && symbols->at[index - 1].start == symbol->start)
		index--;
	for (; index < symbols->nr && symbols->at[index].start == symbol->start; index++) {
		if (!kstrobe_symbols_may_be_folded(symbols, symbol, &symbols->at[index]))
			continue;
		other = kstrobe_demangle(kstrobe_symbol_name(&object->symbols, &symbols->at[index]),
					 other_buffer);
		if (strcmp(name, other) != 0) {
			kstrobe_warn("%s shares its code with %s, so its probe counts the calls of both",
				     name, other);
			return;
		}
	}
}

static int find_functions(struct search *search)
{
	const struct kstrobe_object *object = search->object;
	char buffer[KSTROBE_NAME_SIZE];
	int error = 0;
	size_t i;

	for (i = 0; i < object->symbols.nr && !error; i++) {
		const struct kstrobe_symbol *symbol = &object->symbols.at[i];
		const char *name = kstrobe_symbol_name(&object->symbols, symbol);
		enum kstrobe_fit fit = kstrobe_pattern_fit_symbol(&search->spec->pattern, name);

		if (!fit && !search->matches->nr && !kstrobe_is_fragment(name))
			kstrobe_nearest_offer(&search->nearest, kstrobe_demangle(name, buffer));
		if (!fit)
			continue;
		if (fit == KSTROBE_FIT_EXACT)
			warn_if_shared(object, i);
		error = offer(search, symbol->rank & KSTROBE_RANK_OLD_VERSION ?
			      KSTROBE_FIT_FALLBACK : fit, name,
			      kstrobe_symbol_extent(symbol),
			      search->spec->number,
			      symbol->indirect ? ifunc_objection(search, name) : NULL);
	}
	return error;
}

static int offer_offset(struct search *search, uint32_t offset)
{
	const struct kstrobe_symbol *symbol = kstrobe_function_at(search->object, offset);

	if (!symbol)
		return 0;
	return offer(search, KSTROBE_FIT_EXACT,
		     kstrobe_symbol_name(&search->object->symbols, symbol),
		     kstrobe_symbol_extent(symbol), offset - symbol->start, NULL);
}

static int find_line(struct search *search)
{
	struct kstrobe_numbers offsets = { 0 };
	int error = kstrobe_line_search_in(&search->lines, search->object, &offsets);
	size_t i;

	for (i = 0; i < offsets.nr && !error; i++)
		error = offer_offset(search, offsets.at[i]);
	free(offsets.at);
	return error;
}

/* In a stripped file, the unwind table still tells where functions start. */
static int find_address(struct search *search)
{
	const struct kstrobe_table_input input = {
		.image = search->object->image,
		.debug = search->object->debug,
		.origins = KSTROBE_ALL_ORIGINS,
	};
	uint64_t offset = search->spec->number;
	const struct kstrobe_extent *function;
	struct kstrobe_table *table;
	int error = offset <= UINT32_MAX ? offer_offset(search, offset) : 0;

	if (error || search->matches->nr || offset > UINT32_MAX ||
	    kstrobe_table_compile(&input, &table))
		return error;
	function = kstrobe_extent_find(&table->functions, offset);
	if (function)
		error = offer(search, KSTROBE_FIT_EXACT, search->spec->pattern.text, *function,
			      offset - function->start, NULL);
	kstrobe_table_destroy(table);
	return error;
}

/* DTrace writes a name's "__" as a dash, and so do the manuals of many programs. */
static enum kstrobe_fit fit_usdt(const struct kstrobe_pattern *pattern, const char *name)
{
	char dashed[KSTROBE_NAME_SIZE], *to = dashed;
	const char *from;

	for (from = name; *from && to < dashed + sizeof(dashed) - 1; from++) {
		bool is_dash = kstrobe_starts_with(from, "__");

		*to++ = (char)(is_dash ? '-' : *from);
		from += is_dash;
	}
	*to = '\0';
	return kstrobe_pattern_fit(pattern, name) ?: kstrobe_pattern_fit(pattern, dashed);
}

static int offer_usdt(void *context, const struct kstrobe_usdt *probe)
{
	struct search *search = context;
	char name[KSTROBE_NAME_SIZE];
	const struct kstrobe_match match = {
		.name = name, .file = search->file->path, .open_as = search->file->open_as, .start = probe->offset,
		.objection = kstrobe_hazard_of_file(search->object), .machine = search->object->machine,
		.arguments = probe->arguments, .semaphore = probe->semaphore,
	};
	enum kstrobe_fit fit;

	snprintf(name, sizeof(name), "%s:%s", probe->provider, probe->name);
	fit = fit_usdt(&search->spec->pattern, name) ?: fit_usdt(&search->spec->pattern, probe->name);
	if (!fit)
		kstrobe_nearest_offer(&search->nearest, strchr(search->spec->pattern.text, ':') ? name : probe->name);
	return kstrobe_matches_offer(search->finder, search->matches, fit, &match);
}

static int search_file(struct search *search)
{
	int error;

	kstrobe_exits_init(&search->exits, search->object);
	if (search->spec->form == KSTROBE_FORM_USDT)
		error = kstrobe_usdt_visit(search->object->image, offer_usdt, search);
	else if (search->spec->form == KSTROBE_FORM_LINE)
		error = find_line(search);
	else if (search->spec->form == KSTROBE_FORM_ADDRESS)
		error = find_address(search);
	else
		error = find_functions(search);
	kstrobe_exits_deinit(&search->exits);
	return error;
}

static int no_match(struct search *search, const char *where)
{
	const struct kstrobe_spec *spec = search->spec;

	if (spec->form == KSTROBE_FORM_LINE)
		return kstrobe_line_search_fail(&search->lines, where);
	if (spec->form == KSTROBE_FORM_ADDRESS)
		return kstrobe_fail(-ENOENT, "no function in %s holds the file offset %#" PRIx64,
				    where, spec->number);
	if (spec->form == KSTROBE_FORM_USDT)
		return kstrobe_fail(-ENOENT, "no USDT probe in %s matches '%s'%s", where, spec->pattern.text,
				    search->nearest.nr ? kstrobe_nearest_hint(&search->nearest) :
				    "; the form is usdt:FILE:PROVIDER:NAME, and 'kstrobe list usdt:FILE:*:*' shows those of a file");
	return kstrobe_fail(-ENOENT, "no function in %s matches '%s'%s", where, spec->pattern.text,
			    search->nearest.nr ? kstrobe_nearest_hint(&search->nearest) :
			    "; it may be inlined or stripped, or in a library that loads later");
}

static int search_files(struct search *search, const struct kstrobe_mapped_files *files)
{
	bool is_only_file = search->spec->file && files->nr == 1;
	size_t i;

	for (i = 0; i < files->nr; i++) {
		int error = kstrobe_mapped_file_open(&files->at[i], &search->object);

		/* A target's files may include a script, which is no error. */
		if (error && error != -ENOMEM && !is_only_file)
			continue;
		if (error)
			return error;
		search->file = &files->at[i];
		error = search_file(search);
		kstrobe_object_destroy(search->object);
		if (error)
			return error;
	}
	if (search->matches->nr)
		return 0;
	return no_match(search,
			search->spec->file ? files->at[0].path : "the target or its libraries");
}

int kstrobe_find_in_files(struct kstrobe_finder *finder, const struct kstrobe_spec *spec,
			  struct kstrobe_matches *matches)
{
	struct search search = { .finder = finder, .spec = spec, .matches = matches };
	struct kstrobe_mapped_files files = { 0 };
	int error;

	if (spec->form == KSTROBE_FORM_ADDRESS && !spec->file)
		return kstrobe_fail(-EINVAL, "%s: an offset needs its file before it", spec->text);
	kstrobe_nearest_init(&search.nearest, spec->pattern.text);
	kstrobe_line_search_init(&search.lines, spec);
	error = kstrobe_scope_files(finder, spec->file, &files);
	if (!error)
		error = search_files(&search, &files);
	kstrobe_line_search_deinit(&search.lines);
	free(files.at);
	return error;
}
