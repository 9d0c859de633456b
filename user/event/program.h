/* SPDX-License-Identifier: GPL-2.0-only */
/* An ELF file in which probes may go: its functions, and its source lines. */
#ifndef KSTROBE_EVENT_PROGRAM_H
#define KSTROBE_EVENT_PROGRAM_H

#include "event/finder.h"
#include "symbol/lines.h"
#include "symbol/symbols.h"
#include "table/table.h"

struct kstrobe_program {
	struct kstrobe_image *image, *debug;
	struct kstrobe_symbols symbols;
	const struct kstrobe_machine *machine;	/* NULL unless it is x86_64 or arm64 */
	bool is_go;
	DECLARE_ARRAY(struct kstrobe_extent, stubs);		/* the sections of the PLT */
	DECLARE_ARRAY(struct kstrobe_extent, restartable);	/* rseq's critical sections */
	struct kstrobe_table *table;		/* from its unwind information alone, or NULL */
	bool tried_table;
};

/* What the unwind information says of the frame at an instruction. */
enum kstrobe_frame_state {
	KSTROBE_FRAME_UNKNOWN,
	KSTROBE_FRAME_EMPTY,		/* the stack is as it was at the entry */
	KSTROBE_FRAME_BY_SP,		/* the function has a frame of a fixed size */
	KSTROBE_FRAME_BY_POINTER,	/* it has one that the frame pointer leads to */
	KSTROBE_FRAME_ELSEWHERE,	/* it has popped its return address, or is switching stacks */
	KSTROBE_FRAME_OUTERMOST,
};

static inline bool kstrobe_frame_is_built(enum kstrobe_frame_state state)
{
	return state == KSTROBE_FRAME_BY_SP || state == KSTROBE_FRAME_BY_POINTER;
}

/* Call kstrobe_program_deinit() even after an error, which names the file. */
int kstrobe_program_init(struct kstrobe_program *program, const struct kstrobe_mapped_file *file);
/* Likewise for an image that is open, which it then owns. It looks for no debug file. */
int kstrobe_program_init_image(struct kstrobe_program *program, struct kstrobe_image *image);
void kstrobe_program_deinit(struct kstrobe_program *program);

static inline const char *kstrobe_program_name(const struct kstrobe_program *program,
					       const struct kstrobe_symbol *symbol)
{
	return program->symbols.text.at + symbol->name;
}

/* The function that holds a file offset, or NULL. */
const struct kstrobe_symbol *kstrobe_program_function(const struct kstrobe_program *program,
						      uint32_t offset);

/* These say whether a file offset lies in the PLT, and in a critical section of rseq. */
bool kstrobe_program_is_stub(const struct kstrobe_program *program, uint32_t offset);
bool kstrobe_program_is_restartable(const struct kstrobe_program *program, uint32_t offset);

/* The three functions after it know more once this has been called. It fails only for memory. */
int kstrobe_program_load_table(struct kstrobe_program *program);
/* Finds the function or the fragment that holds a file offset. */
bool kstrobe_program_extent(const struct kstrobe_program *program, uint32_t offset,
			    struct kstrobe_extent *extent);
enum kstrobe_frame_state kstrobe_program_frame(const struct kstrobe_program *program,
					       uint32_t offset);
/* Whether the unwind information changes at this file offset. */
bool kstrobe_program_row_starts(const struct kstrobe_program *program, uint32_t offset);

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
