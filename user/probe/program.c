// SPDX-License-Identifier: GPL-2.0-only
/* An ELF file in which probes may go: its functions, and its source lines. */
#include <inttypes.h>

#include "base/debugfile.h"
#include "base/log.h"
#include "probe/program.h"

int kstrobe_program_init(struct kstrobe_program *program, const struct kstrobe_mapped_file *file)
{
	char root[32];
	int error;

	*program = (struct kstrobe_program) { 0 };
	error = kstrobe_image_open(file->open_as, &program->image);
	if (error)
		return kstrobe_fail(error, "%s: %s", file->path, kstrobe_last_error());

	snprintf(root, sizeof(root), "/proc/%" PRIu32 "/root", file->pid);
	program->debug = kstrobe_debugfile_find(program->image, "", file->path);
	if (!program->debug && file->pid)
		program->debug = kstrobe_debugfile_find(program->image, root, file->path);
	return kstrobe_symbols_load_aliases(&program->symbols, program->image, program->debug);
}

void kstrobe_program_deinit(struct kstrobe_program *program)
{
	kstrobe_symbols_deinit(&program->symbols);
	kstrobe_image_close(program->debug);
	kstrobe_image_close(program->image);
}

const struct kstrobe_symbol *kstrobe_program_function(const struct kstrobe_program *program,
						      uint32_t offset)
{
	const struct kstrobe_symbols *symbols = &program->symbols;
	size_t rank = kstrobe_array_rank(symbols, start, offset);
	const struct kstrobe_symbol *found = NULL;
	uint32_t start = rank ? symbols->at[rank - 1].start : 0;

	/* Of aliases, the first has the best name. */
	for (; rank && symbols->at[rank - 1].start == start; rank--) {
		if (offset == start || offset < symbols->at[rank - 1].end)
			found = &symbols->at[rank - 1];
	}
	return found;
}

int kstrobe_program_find_line(struct kstrobe_program *program, const struct kstrobe_spec *spec,
			      struct kstrobe_line_search *search, struct kstrobe_extents *starts)
{
	struct kstrobe_image *image = program->debug && kstrobe_lines_present(program->debug) ?
				      program->debug : program->image;
	struct kstrobe_lines *lines = kstrobe_lines_present(image) ? kstrobe_lines_create(image) :
								     NULL;
	struct kstrobe_line_starts found = { spec->pattern.text, spec->number };
	struct kstrobe_extent extent;
	int error;
	size_t i;

	if (!lines)
		return 0;
	if (kstrobe_starts_with(found.source, "./"))
		found.source += strlen("./");
	error = kstrobe_lines_locate(lines, &found);
	for (i = 0; i < found.addresses.nr && !error; i++) {
		if (kstrobe_image_code_extent(program->image, found.addresses.at[i], 1, &extent))
			error = kstrobe_array_push(starts, extent);
	}
	search->has_dwarf = true;
	search->has_source |= found.has_source;
	if (found.next_line)
		search->next_line = MIN(search->next_line ?: UINT_MAX, found.next_line);
	free(found.addresses.at);
	kstrobe_lines_destroy(lines);
	return error;
}

int kstrobe_line_search_fail(const struct kstrobe_line_search *search,
			     const struct kstrobe_spec *spec, const char *where)
{
	const char *source = spec->pattern.text;

	if (!search->has_dwarf)
		return kstrobe_fail(-ENOENT, "there is no line information in %s; %s", where,
				    "build with -g, or install the debug file");
	if (!search->has_source)
		return kstrobe_fail(-ENOENT, "no code in %s comes from a file named %s", where,
				    source);
	if (!search->next_line)
		return kstrobe_fail(-ENOENT, "%s has no code at or after line %" PRIu64, source,
				    spec->number);
	return kstrobe_fail(-ENOENT, "line %" PRIu64 " of %s has no code; the next that has is %u",
			    spec->number, source, search->next_line);
}
