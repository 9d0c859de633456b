/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Source lines and inlined calls, from a file's DWARF. The files named dwarf_*.c implement this
 * through libdw, and no_dwarf.c stands in for them in a build without libdw.
 */
#ifndef KSTROBE_SYMBOL_LINES_H
#define KSTROBE_SYMBOL_LINES_H

#include "base/intern.h"
#include "elf/image.h"

#define KSTROBE_MAX_SCOPES 64

struct kstrobe_lines;

/* A function, or an inlined call of one. Each string may be NULL, and belongs to the lines. */
struct kstrobe_scope {
	const char *function;	/* still mangled */
	const char *source;
	unsigned int line;
};

/* Returns true if the file has DWARF that this build could try to read. It reads none of it. */
bool kstrobe_lines_present(struct kstrobe_image *image);
/* @image must outlive the result. Warns, and returns NULL, if the DWARF cannot be used. */
struct kstrobe_lines *kstrobe_lines_create(struct kstrobe_image *image);
void kstrobe_lines_destroy(struct kstrobe_lines *lines);

/* Stores the function at @address, and then those that are inlined there. Returns how many. */
size_t kstrobe_lines_find(struct kstrobe_lines *lines, uint64_t address,
			  struct kstrobe_scope scopes[KSTROBE_MAX_SCOPES]);

/* Returns the directory in which the code at @address was compiled, or NULL. Its sources may be relative to that. */
const char *kstrobe_lines_directory(struct kstrobe_lines *lines, uint64_t address);

/* Adds the demangled names of the functions that start at @address. Returns 0 or -ENOMEM. */
int kstrobe_lines_list_functions(struct kstrobe_lines *lines, uint64_t address,
				 struct kstrobe_strings *names);

/* Returns true if the DWARF can tell a function from an alias, for the code at @address. */
bool kstrobe_lines_know_definitions(struct kstrobe_lines *lines, uint64_t address);
/*
 * These two functions ask whether the source has a body for the function @name, which an alias does
 * not have. The first asks the compile unit that holds @address. The second asks every unit, and
 * knows only of names that are not mangled. Both return 1, 0 or -ENOMEM.
 */
int kstrobe_lines_unit_defines(struct kstrobe_lines *lines, uint64_t address, const char *name);
int kstrobe_lines_file_defines(struct kstrobe_lines *lines, const char *name);

/* A search for where a source line's code begins, in each function or inlined copy that has it. */
struct kstrobe_line_starts {
	const char *source;		/* the last components of the source file's path */
	unsigned int line;

	DECLARE_ARRAY(uint64_t, addresses);
	bool has_source;		/* some code comes from that source file */
	unsigned int next_line;		/* the nearest later line that has code, or 0 */
};

static inline void kstrobe_line_starts_init(struct kstrobe_line_starts *starts, const char *source,
					    unsigned int line)
{
	*starts = (struct kstrobe_line_starts) { .source = source, .line = line };
}

static inline void kstrobe_line_starts_deinit(struct kstrobe_line_starts *starts)
{
	free(starts->addresses.at);
}

/* Adds what this file has to the results in @starts. Returns 0 or -ENOMEM. */
int kstrobe_lines_locate(struct kstrobe_lines *lines, struct kstrobe_line_starts *starts);

#endif
