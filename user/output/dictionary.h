/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Numbers the strings, functions, locations and mappings that pprof and OTLP both have. String 0 is empty, and all
 * else counts from 1 without gaps. Each but a mapping is handed to the format as it is first needed.
 */
#ifndef KSTROBE_OUTPUT_DICTIONARY_H
#define KSTROBE_OUTPUT_DICTIONARY_H

#include "output/view.h"
#include "profile/readers.h"

/* More inlined frames than this go on in a location of their own. */
#define KSTROBE_MAX_LOCATION_LINES 256

struct kstrobe_dictionary_location {
	uint32_t id;
	uint32_t mapping;	/* This is 0 if it has none. */
	uint64_t address;
	enum kstrobe_language language;
	size_t nr_lines;
	struct {
		uint32_t function, line;
	} lines[KSTROBE_MAX_LOCATION_LINES];	/* the innermost first */
};

struct kstrobe_dictionary_mapping {
	const char *file;
	const char *build_id;	/* This is "" if the file has none. */
	bool has_functions, has_lines;
};

struct kstrobe_dictionary;

struct kstrobe_dictionary_ops {
	void (*put_string)(struct kstrobe_dictionary *dictionary, char *text);
	void (*put_function)(struct kstrobe_dictionary *dictionary, uint32_t id, uint32_t name, uint32_t source);
	void (*put_location)(struct kstrobe_dictionary *dictionary, const struct kstrobe_dictionary_location *location);
};

struct kstrobe_dictionary {
	/* The first error is kept, here and by the format. The numbers that are given after it mean nothing. */
	int error;
	struct kstrobe_numbers path;	/* the locations of the last stack, leaf first */

	const struct kstrobe_view *view;
	const struct kstrobe_dictionary_ops *ops;
	struct kstrobe_strings strings;
	struct kstrobe_tally mappings;		/* A file and a build, with the number of its frames that have a line. */
	struct kstrobe_pairs functions;		/* A name and a source. */
	struct kstrobe_pairs chains;		/* The chain of the inner frames, and a frame. */
	struct kstrobe_numbers location_of;	/* For each chain, its location, or 0. */
	uint32_t nr_locations;
	struct kstrobe_stack_reader stacks;
};

void kstrobe_dictionary_init(struct kstrobe_dictionary *dictionary, const struct kstrobe_view *view,
			     const struct kstrobe_dictionary_ops *ops);
void kstrobe_dictionary_deinit(struct kstrobe_dictionary *dictionary);

static inline void kstrobe_dictionary_note(struct kstrobe_dictionary *dictionary, int result)
{
	if (result < 0 && !dictionary->error)
		dictionary->error = result;
}

/* Returns the number of @text, which is made safe to show. */
uint32_t kstrobe_dictionary_string(struct kstrobe_dictionary *dictionary, const char *text);
/* Sets dictionary->path. */
void kstrobe_dictionary_make_path(struct kstrobe_dictionary *dictionary, const struct kstrobe_sum *sum);

/* Gives the first mapping to the file that is most likely to be the program's own. */
void kstrobe_dictionary_choose_main_file(struct kstrobe_dictionary *dictionary);
/* Describes a mapping, once no more paths are to be made. Returns false if @id is past the last. */
bool kstrobe_dictionary_get_mapping(const struct kstrobe_dictionary *dictionary, uint32_t id,
				    struct kstrobe_dictionary_mapping *mapping);

#endif
