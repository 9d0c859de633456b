/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds and reads the source files that a program's DWARF names. */
#ifndef KSTROBE_ANNOTATE_SOURCE_H
#define KSTROBE_ANNOTATE_SOURCE_H

#include "annotate/code_file.h"

struct kstrobe_source {
	const struct kstrobe_code_file *file;
	const char *path;		/* This is as the program names it, but absolute if that can be known. */
	char *text;			/* This is NULL if the file was not found, or may have changed. */
	bool is_newer;			/* The file was found, but may have changed. */
	DECLARE_ARRAY(char *, lines);
};

struct kstrobe_sources {
	DECLARE_ARRAY(struct kstrobe_source, all);
	struct kstrobe_strings paths;
	struct kstrobe_pairs keys;	/* Beside each source, its file and its path. */
	const struct kstrobe_annotate_opts *opts;
	uint64_t recorded;		/* When the recording began, in nanoseconds since 1970. */
};

void kstrobe_sources_init(struct kstrobe_sources *sources, const struct kstrobe_annotate_opts *opts, uint64_t recorded);
void kstrobe_sources_deinit(struct kstrobe_sources *sources);

/* Returns the number of the source that the code at @address in @file calls @name, or -ENOMEM. */
int kstrobe_sources_get(struct kstrobe_sources *sources, const struct kstrobe_code_file *file, uint64_t address,
			const char *name);

/* Writes a line, which counts from 1, as text that is safe to show. Writes nothing if there is no such line. */
void kstrobe_source_write_line(const struct kstrobe_source *source, uint32_t line, bool drops_indent, FILE *to);

#endif
