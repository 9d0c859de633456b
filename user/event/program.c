// SPDX-License-Identifier: GPL-2.0-only
/* An ELF file in which probes may go: its functions, and its source lines. */
#include <inttypes.h>

#include "base/log.h"
#include "elf/debugfile.h"
#include "elf/dynamic.h"
#include "elf/gotable.h"
#include "event/program.h"
#include "unwind/lookup.h"

/* The size of a struct rseq_cs, and where it has the address and the length of its code */
#define RSEQ_CS_SIZE	32
#define RSEQ_CS_START	8
#define RSEQ_CS_LENGTH	16

static int add_restartable(struct kstrobe_program *program, const struct kstrobe_section *section)
{
	struct kstrobe_bytes all = kstrobe_section_bytes(section);
	struct kstrobe_pointers pointers;
	int error = kstrobe_pointers_init(&pointers, program->image);
	size_t at;

	for (at = 0; at + RSEQ_CS_SIZE <= kstrobe_bytes_left(&all) && !error; at += RSEQ_CS_SIZE) {
		struct kstrobe_bytes start = kstrobe_bytes_from(all, at + RSEQ_CS_START);
		struct kstrobe_bytes length = kstrobe_bytes_from(all, at + RSEQ_CS_LENGTH);
		uint64_t address = section->header.sh_addr + at + RSEQ_CS_START;
		struct kstrobe_extent extent;

		if (kstrobe_image_code_extent(program->image,
					      kstrobe_pointers_read(&pointers, &start, address),
					      kstrobe_read_uint(&length, 8), &extent))
			error = kstrobe_array_push(&program->restartable, extent);
	}
	kstrobe_pointers_deinit(&pointers);
	return error;
}

static int read_sections(struct kstrobe_program *program)
{
	struct kstrobe_section section = { 0 };
	struct kstrobe_extent extent;
	int error = 0;

	while (!error && kstrobe_image_next_section(program->image, &section)) {
		if (!strcmp(section.name, "__rseq_cs"))
			error = add_restartable(program, &section);
		else if (section.name[0] == '.' && strstr(section.name, "plt") &&
			 kstrobe_image_code_extent(program->image, section.header.sh_addr,
						   section.header.sh_size, &extent))
			error = kstrobe_array_push(&program->stubs, extent);
	}
	return error;
}

static int read_image(struct kstrobe_program *program)
{
	const GElf_Ehdr *header = &program->image->header;

	if (header->e_ident[EI_CLASS] == ELFCLASS64)
		program->machine = kstrobe_machine_find(header->e_machine);
	program->is_go = kstrobe_image_is_go(program->image);
	if (read_sections(program))
		return -ENOMEM;
	return kstrobe_symbols_load_aliases(&program->symbols, program->image, program->debug);
}

int kstrobe_program_init_image(struct kstrobe_program *program, struct kstrobe_image *image)
{
	*program = (struct kstrobe_program) { .image = image };
	return read_image(program);
}

int kstrobe_program_init(struct kstrobe_program *program, const struct kstrobe_mapped_file *file)
{
	char root[32];
	int error;

	*program = (struct kstrobe_program) { 0 };
	error = kstrobe_image_open(file->open_as, &program->image);
	if (error)
		return kstrobe_fail(error, "%s: %s", file->path, kstrobe_last_error());

	snprintf(root, sizeof(root), "/proc/%" PRIu32 "/root", file->pid);
	kstrobe_image_set_place(program->image, file->path, file->pid ? root : NULL);
	program->debug = kstrobe_debugfile_find(program->image, "", file->path);
	if (!program->debug && file->pid)
		program->debug = kstrobe_debugfile_find(program->image, root, file->path);
	return read_image(program);
}

void kstrobe_program_deinit(struct kstrobe_program *program)
{
	kstrobe_table_destroy(program->table);
	free(program->stubs.at);
	free(program->restartable.at);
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

static bool any_holds(const struct kstrobe_extent *extents, size_t nr, uint32_t offset)
{
	size_t i;

	for (i = 0; i < nr; i++) {
		if (offset >= extents[i].start && offset < extents[i].end)
			return true;
	}
	return false;
}

bool kstrobe_program_is_stub(const struct kstrobe_program *program, uint32_t offset)
{
	return any_holds(program->stubs.at, program->stubs.nr, offset);
}

bool kstrobe_program_is_restartable(const struct kstrobe_program *program, uint32_t offset)
{
	return any_holds(program->restartable.at, program->restartable.nr, offset);
}

/* What is inferred from the code is a good guess, but no proof. */
int kstrobe_program_load_table(struct kstrobe_program *program)
{
	const struct kstrobe_table_input input = {
		.image = program->image,
		.debug = program->debug,
		.origins = KSTROBE_ALL_ORIGINS & ~(1U << KSTROBE_FROM_CODE),
	};

	if (program->tried_table)
		return 0;
	program->tried_table = true;
	return kstrobe_table_compile(&input, &program->table) == -ENOMEM ? -ENOMEM : 0;
}

bool kstrobe_program_extent(const struct kstrobe_program *program, uint32_t offset,
			    struct kstrobe_extent *extent)
{
	const struct kstrobe_symbol *symbol = kstrobe_program_function(program, offset);
	const struct kstrobe_extent *found;

	if (symbol && offset < symbol->end) {
		*extent = (struct kstrobe_extent) { symbol->start, symbol->end };
		return true;
	}
	found = program->table ? kstrobe_extent_find(&program->table->functions, offset) : NULL;
	if (found)
		*extent = *found;
	return found;
}

enum kstrobe_frame_state kstrobe_program_frame(const struct kstrobe_program *program,
					       uint32_t offset)
{
	const struct kstrobe_machine *machine = program->machine;
	const struct kstrobe_rule *rule;
	int32_t empty;

	if (!program->table)
		return KSTROBE_FRAME_UNKNOWN;
	rule = kstrobe_table_lookup(program->table->data, offset);
	if (rule->kind == KSTROBE_RULE_NONE || rule->kind == KSTROBE_RULE_UNSUPPORTED)
		return KSTROBE_FRAME_UNKNOWN;
	if (rule->kind == KSTROBE_RULE_ROOT || rule->kind == KSTROBE_RULE_SIGNAL)
		return KSTROBE_FRAME_OUTERMOST;
	if (rule->kind != KSTROBE_RULE_OFFSET || rule->cfa_reg == machine->fp)
		return KSTROBE_FRAME_BY_POINTER;

	empty = machine->link == KSTROBE_NO_REG ? sizeof(uint64_t) : 0;
	if (rule->cfa_reg != machine->sp || rule->cfa_offset < empty)
		return KSTROBE_FRAME_ELSEWHERE;
	return rule->cfa_offset == empty ? KSTROBE_FRAME_EMPTY : KSTROBE_FRAME_BY_SP;
}

bool kstrobe_program_row_starts(const struct kstrobe_program *program, uint32_t offset)
{
	return kstrobe_program_frame(program, offset) != KSTROBE_FRAME_UNKNOWN &&
	       kstrobe_table_lookup(program->table->data, offset) !=
	       kstrobe_table_lookup(program->table->data, offset - 1);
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
