/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a place in a file into a profile's frames. */
#ifndef KSTROBE_PROFILE_SYMBOLIZE_H
#define KSTROBE_PROFILE_SYMBOLIZE_H

#include "object/object.h"
#include "profile/profile.h"

/* Set the first four fields, and zero the rest. */
struct kstrobe_naming {
	struct kstrobe_object *object;	/* may be NULL */
	const char *path;
	struct kstrobe_profile *profile;
	/* Saves demangling a name again. It holds for one profile, and one path for each object. */
	struct kstrobe_tally *strings;

	bool is_prepared;
	bool is_first;		/* the profile had no file of that path */
	int file, build;
};

/* Stores the frames, outermost first. Returns how many, or an error. */
int kstrobe_object_name(struct kstrobe_naming *naming, uint32_t offset,
			uint32_t frames[KSTROBE_MAX_SCOPES]);

#endif
