/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns an offset in a file into a profile's frames. */
#ifndef KSTROBE_PROFILE_SYMBOLIZE_H
#define KSTROBE_PROFILE_SYMBOLIZE_H

#include "profile/profile.h"
#include "symbol/object.h"

/* The state of naming offsets in one file. */
struct kstrobe_naming {
	struct kstrobe_object *object;	/* NULL if the file could not be read */
	const char *path;
	struct kstrobe_profile *profile;
	/*
	 * This saves demangling a name again. It serves one profile, and one path for each object.
	 */
	struct kstrobe_tally *strings;
	/*
	 * If the caller sets this, frames get no lines or inlined calls, and the object is only
	 * read. Another thread may then be reading the same object's DWARF.
	 */
	bool symbols_only;
	enum kstrobe_language language;	/* of the frames */

	bool is_prepared;		/* the fields below have been set */
	bool is_first;			/* the profile had no file with this path before */
	int file, build;		/* strings in the profile */
	const GElf_Phdr *segment;	/* that held the last offset, or NULL */
};

void kstrobe_naming_init(struct kstrobe_naming *naming, struct kstrobe_object *object,
			 const char *path, struct kstrobe_profile *profile,
			 struct kstrobe_tally *strings);

/* Stores the frames at @offset, outermost first. Returns how many, or -ENOMEM. */
int kstrobe_object_name(struct kstrobe_naming *naming, uint32_t offset,
			uint32_t frames[KSTROBE_MAX_SCOPES]);

#endif
