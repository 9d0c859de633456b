/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns frame words into the profile's frames, each distinct word once. */
#ifndef KSTROBE_RESOLVE_SYMBOLIZER_H
#define KSTROBE_RESOLVE_SYMBOLIZER_H

#include "drain/batch.h"
#include "resolve/file_names.h"
#include "resolve/kernel_names.h"

/* The module does not use this kind of frame. The word has the number of one of the symbolizer's marks. */
#define KSTROBE_FRAME_MARK 0xd

/* A word of KSTROBE_FRAME_NAMED is an address, so its table is held for as long as the word is known. */
struct kstrobe_code_tables {
	struct kstrobe_pairs addresses;
};

struct kstrobe_symbolizer {
	int device;
	struct kstrobe_profile *profile;
	struct kstrobe_locations locations;
	struct kstrobe_file_names files;
	struct kstrobe_kernel_names kernel;
	struct kstrobe_code_tables code;
	struct kstrobe_strings marks;
	char kernel_build[KSTROBE_BUILD_SIZE];
};

int kstrobe_symbolizer_init(struct kstrobe_symbolizer *symbolizer, struct kstrobe_file_cache *cache,
			    struct kstrobe_profile *profile);
void kstrobe_symbolizer_deinit(struct kstrobe_symbolizer *symbolizer);

int kstrobe_symbolizer_add(struct kstrobe_symbolizer *symbolizer, uint64_t word, uint32_t pid);

/*
 * Returns a word's location, or a negative errno. A location in a file gets its frames later, from
 * kstrobe_file_names_work(). Any other has them at once, since a kernel module may soon be unloaded.
 */
static inline int kstrobe_symbolizer_locate(struct kstrobe_symbolizer *symbolizer, uint64_t word, uint32_t pid)
{
	int location = kstrobe_locations_find(&symbolizer->locations, word);

	return location >= 0 ? location : kstrobe_symbolizer_add(symbolizer, word, pid);
}

/* Returns 0 or -ENOMEM. */
int kstrobe_symbolizer_rename(struct kstrobe_symbolizer *symbolizer, const struct kstrobe_rename *rename);

/* Drops every location. The words stay good until the caller releases the tables that this stores in @code. */
void kstrobe_symbolizer_forget(struct kstrobe_symbolizer *symbolizer, struct kstrobe_code_tables *code);
void kstrobe_code_tables_release(struct kstrobe_code_tables *code);

#endif
