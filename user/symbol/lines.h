/* SPDX-License-Identifier: GPL-2.0-only */
/* Source lines and inlined calls, through libdw. */
#ifndef KSTROBE_SYMBOL_LINES_H
#define KSTROBE_SYMBOL_LINES_H

#include "base/intern.h"
#include "elf/image.h"

#define KSTROBE_MAX_SCOPES 64

struct kstrobe_lines;

/* The strings live as long as the struct kstrobe_lines. Each may be NULL. */
struct kstrobe_scope {
	const char *function;	/* still mangled */
	const char *source;
	unsigned int line;
};

bool kstrobe_lines_present(struct kstrobe_image *image);
/* NULL, with a warning, if its DWARF cannot be used. The image must outlive the result. */
struct kstrobe_lines *kstrobe_lines_create(struct kstrobe_image *image);
void kstrobe_lines_destroy(struct kstrobe_lines *lines);

/* Stores the function at @address, then those inlined into it. Returns how many. */
size_t kstrobe_lines_find(struct kstrobe_lines *lines, uint64_t address,
			  struct kstrobe_scope scopes[KSTROBE_MAX_SCOPES]);

/* Adds the demangled names of the functions that start at @address. Returns 0 or -ENOMEM. */
int kstrobe_lines_list_functions(struct kstrobe_lines *lines, uint64_t address,
				 struct kstrobe_strings *names);

/* Where a source line's code begins: once in each function, or inlined copy, that has it. */
struct kstrobe_line_starts {
	const char *source;		/* the end of a path */
	unsigned int line;

	DECLARE_ARRAY(uint64_t, addresses);
	bool has_source;
	unsigned int next_line;		/* the nearest later one that has code, or 0 */
};

/* Set the first two fields, and zero the rest. Returns 0 or -ENOMEM. */
int kstrobe_lines_locate(struct kstrobe_lines *lines, struct kstrobe_line_starts *starts);

#endif
