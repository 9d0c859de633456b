/* SPDX-License-Identifier: GPL-2.0-only */
/* An ELF file in which probes may go: its functions, and its source lines. */
#ifndef KSTROBE_PROBE_PROGRAM_H
#define KSTROBE_PROBE_PROGRAM_H

#include "probe/finder.h"
#include "symbol/lines.h"
#include "symbol/symbols.h"

struct kstrobe_program {
	struct kstrobe_image *image, *debug;
	struct kstrobe_symbols symbols;
};

/* Call kstrobe_program_deinit() even after an error, which names the file. */
int kstrobe_program_init(struct kstrobe_program *program, const struct kstrobe_mapped_file *file);
void kstrobe_program_deinit(struct kstrobe_program *program);

static inline const char *kstrobe_program_name(const struct kstrobe_program *program,
					       const struct kstrobe_symbol *symbol)
{
	return program->symbols.text.at + symbol->name;
}

/* The function that holds a file offset, or NULL. */
const struct kstrobe_symbol *kstrobe_program_function(const struct kstrobe_program *program,
						      uint32_t offset);

/* What several files say of one line. Zero it first. */
struct kstrobe_line_search {
	bool has_dwarf, has_source;
	unsigned int next_line;
};

/* Stores the file offsets at which the spec's line begins. */
int kstrobe_program_find_line(struct kstrobe_program *program, const struct kstrobe_spec *spec,
			      struct kstrobe_line_search *search, struct kstrobe_extents *starts);
/* Says why a line was not found in @where. */
int kstrobe_line_search_fail(const struct kstrobe_line_search *search,
			     const struct kstrobe_spec *spec, const char *where);

#endif
