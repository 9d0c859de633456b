/* SPDX-License-Identifier: GPL-2.0-only */
/* Names each distinct frame word, once. */
#ifndef KSTROBE_RECORD_PLACES_H
#define KSTROBE_RECORD_PLACES_H

#include "profile/profile.h"
#include "record/catalog.h"

/* The profile's frames for one word, outermost first: several if calls were inlined. */
struct kstrobe_names {
	uint32_t first, nr;
	bool starts_function;	/* the word is a kernel function's first byte */
	bool are_own;		/* no other word has these frames */
};

struct kstrobe_places {
	struct kstrobe_catalog *catalog;
	struct kstrobe_profile *profile;
	struct kstrobe_pairs words;
	DECLARE_ARRAY(struct kstrobe_names, names);	/* beside the words */
	DECLARE_ARRAY(uint32_t, frames);
};

void kstrobe_places_deinit(struct kstrobe_places *places);

/*
 * Returns the word's number. A kernel address is named at once, before its module
 * can go, and a place in a file by kstrobe_places_name_file().
 */
int kstrobe_places_add(struct kstrobe_places *places, uint64_t word, uint32_t pid);
/* Makes up a word for a place that the caller names. These return 0 or -ENOMEM. */
int kstrobe_places_make(struct kstrobe_places *places, uint64_t *word);
int kstrobe_places_set(struct kstrobe_places *places, uint64_t word, const uint32_t *frames,
		       size_t nr);
/* For a place whose one frame stood for an unknown name. */
int kstrobe_places_rename(struct kstrobe_places *places, uint64_t word, enum kstrobe_language language,
			  const char *name, const char *file);
/* For every entry that is ready; for one. */
int kstrobe_places_name_files(struct kstrobe_places *places);
int kstrobe_places_name_file(struct kstrobe_places *places, struct kstrobe_entry *entry);

/* Whether a kernel function is the one that kretprobes return to. */
bool kstrobe_is_trampoline(const char *name);

#endif
