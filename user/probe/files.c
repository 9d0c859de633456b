// SPDX-License-Identifier: GPL-2.0-only
/* Finds functions and lines in programs and libraries, and objects to probes that would harm. */
#include <inttypes.h>

#include "base/gotable.h"
#include "base/log.h"
#include "probe/a64_decode.h"
#include "probe/code.h"
#include "probe/program.h"
#include "probe/scope.h"
#include "symbol/demangle.h"
#include "table/table.h"

struct search {
	struct kstrobe_finder *finder;
	const struct kstrobe_spec *spec;
	struct kstrobe_matches *matches;
	struct kstrobe_nearest nearest;
	struct kstrobe_line_search lines;

	/* The file in hand */
	const struct kstrobe_mapped_file *file;
	struct kstrobe_program program;
	bool is_go;
};

/* The kernel patches whatever byte it is given, and a wrong one corrupts the program. */
static const char *object_to_place(struct search *search, struct kstrobe_extent function,
				   uint64_t offset)
{
	struct kstrobe_image *image = search->program.image;
	struct kstrobe_code code = { image->header.e_machine };
	uint8_t opcode[4];

	if (offset && offset >= function.end - function.start)
		return "that offset lies past the end of the function";
	if (offset) {
		code.bytes = kstrobe_image_bytes(image, function.start,
						 function.end - function.start);
		if (!kstrobe_code_is_boundary(&code, offset))
			return "no instruction starts at that offset";
	}
	if (code.machine != EM_AARCH64 ||
	    kstrobe_image_read(image, function.start + offset, opcode, sizeof(opcode)))
		return NULL;
	code.bytes = kstrobe_bytes(opcode, sizeof(opcode));
	if (kstrobe_a64_decode(kstrobe_read_u32(&code.bytes)).class == KSTROBE_A64_LOAD_LITERAL)
		return "it is a literal load, on which older kernels can crash";
	return NULL;
}

static const char *object_to_return(struct search *search, const char *symbol, uint32_t start,
				    uint64_t offset)
{
	struct kstrobe_image *image = search->program.image;
	uint64_t address;

	if (search->is_go)
		return "a return probe crashes a Go program, which moves its stacks; use uprobe";
	if (offset || kstrobe_is_fragment(symbol))
		return "it is not the entry of a function";
	if (kstrobe_image_code_address(image, start, &address) && address == image->header.e_entry)
		return "an entry point has no return address";
	if (strstr(symbol, "setjmp") || kstrobe_ends_with(symbol, "getcontext"))
		return "it returns twice, and a return probe would crash the program";
	return NULL;
}

static int offer(struct search *search, enum kstrobe_fit fit, const char *symbol,
		 struct kstrobe_extent function, uint64_t offset, const char *objection)
{
	struct kstrobe_match match = {
		.symbol = symbol, .file = search->file->path, .open_as = search->file->open_as,
		.start = function.start, .offset = offset,
		.objection = objection ?: object_to_place(search, function, offset),
	};

	if (!match.objection && kstrobe_kind_is_return(search->spec->kind))
		match.objection = object_to_return(search, symbol, function.start, offset);
	return kstrobe_matches_offer(search->finder, search->matches, fit, &match);
}

static const char *object_to_indirect(struct search *search, const char *name)
{
	return kstrobe_finder_keep(search->finder, "%s %s; probe those, as in '__%s_*', %s",
				   "it is an IFUNC, which runs once,",
				   "to choose among implementations", name,
				   "with the library's debug file installed");
}

static int find_functions(struct search *search)
{
	const struct kstrobe_program *program = &search->program;
	char buffer[KSTROBE_NAME_SIZE];
	int error = 0;
	size_t i;

	for (i = 0; i < program->symbols.nr && !error; i++) {
		const struct kstrobe_symbol *symbol = &program->symbols.at[i];
		const char *name = kstrobe_program_name(program, symbol);
		enum kstrobe_fit fit = kstrobe_pattern_fit_symbol(&search->spec->pattern, name);

		if (!fit && !search->matches->nr && !kstrobe_is_fragment(name))
			kstrobe_nearest_offer(&search->nearest, kstrobe_demangle(name, buffer));
		if (!fit)
			continue;
		error = offer(search, symbol->rank & KSTROBE_RANK_OLD_VERSION ?
			      KSTROBE_FIT_FALLBACK : fit, name,
			      (struct kstrobe_extent) { symbol->start, symbol->end },
			      search->spec->number,
			      symbol->indirect ? object_to_indirect(search, name) : NULL);
	}
	return error;
}

static int offer_offset(struct search *search, uint32_t offset)
{
	const struct kstrobe_symbol *symbol = kstrobe_program_function(&search->program, offset);

	if (!symbol)
		return 0;
	return offer(search, KSTROBE_FIT_EXACT, kstrobe_program_name(&search->program, symbol),
		     (struct kstrobe_extent) { symbol->start, symbol->end }, offset - symbol->start,
		     NULL);
}

static int find_line(struct search *search)
{
	struct kstrobe_extents starts = { 0 };
	int error = kstrobe_program_find_line(&search->program, search->spec, &search->lines,
					      &starts);
	size_t i;

	for (i = 0; i < starts.nr && !error; i++)
		error = offer_offset(search, starts.at[i].start);
	free(starts.at);
	return error;
}

/* In a stripped file, the unwind table still tells where functions start. */
static int find_address(struct search *search)
{
	const struct kstrobe_table_input input = {
		search->program.image, search->program.debug, KSTROBE_ALL_ORIGINS,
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

static int search_file(struct search *search)
{
	struct kstrobe_gotable go;

	kstrobe_gotable_init(&go, search->program.image);
	search->is_go = go.nr;
	if (search->spec->form == KSTROBE_FORM_LINE)
		return find_line(search);
	return search->spec->form == KSTROBE_FORM_ADDRESS ? find_address(search) :
							    find_functions(search);
}

static int no_match(struct search *search, const char *where)
{
	const struct kstrobe_spec *spec = search->spec;

	if (spec->form == KSTROBE_FORM_LINE)
		return kstrobe_line_search_fail(&search->lines, spec, where);
	if (spec->form == KSTROBE_FORM_ADDRESS)
		return kstrobe_fail(-ENOENT, "no function in %s holds the file offset %#" PRIx64,
				    where, spec->number);
	return kstrobe_fail(-ENOENT, "no function in %s matches '%s'%s", where, spec->pattern.text,
			    search->nearest.nr ? kstrobe_nearest_hint(&search->nearest) :
			    "; it may be inlined or stripped, or in a library that loads later");
}

int kstrobe_find_in_files(struct kstrobe_finder *finder, const struct kstrobe_spec *spec,
			  struct kstrobe_matches *matches)
{
	struct search search = { finder, spec, matches, { spec->pattern.text } };
	struct kstrobe_scope_files files = { 0 };
	int error;
	size_t i;

	if (spec->form == KSTROBE_FORM_ADDRESS && !spec->file)
		return kstrobe_fail(-EINVAL, "%s: an offset needs its file before it", spec->text);
	error = kstrobe_scope_files(finder, spec->file, &files);
	for (i = 0; i < files.nr && !error; i++) {
		search.file = &files.at[i];
		error = kstrobe_program_init(&search.program, search.file);
		/* A target's files may include a script. */
		if (!error)
			error = search_file(&search);
		else if (error != -ENOMEM && (!spec->file || files.nr > 1))
			error = 0;
		kstrobe_program_deinit(&search.program);
	}
	if (!error && !matches->nr)
		error = no_match(&search, spec->file ? files.at[0].path :
				 "the target or its libraries");
	free(files.at);
	return error;
}
