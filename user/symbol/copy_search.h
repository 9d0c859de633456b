/* SPDX-License-Identifier: GPL-2.0-only */
/* Looks for a copy of a recorded file. Only a file of the recorded build is ever taken. */
#ifndef KSTROBE_SYMBOL_COPY_SEARCH_H
#define KSTROBE_SYMBOL_COPY_SEARCH_H

#include "symbol/object.h"

/* Take the first copy that has the code. Without this, the one with the most names is taken. */
#define KSTROBE_COPY_WITH_CODE	(1U << 0)
/* Compile no unwind table, which only tells where the functions with no size end. */
#define KSTROBE_COPY_NO_TABLE	(1U << 1)

struct kstrobe_copy_search {
	/* The caller may take these two over, and leave NULL in their place. */
	struct kstrobe_object *best;
	struct kstrobe_image *code;	/* With KSTROBE_COPY_WITH_CODE, this is the open file of @best. */
	char *refusal;			/* This says why the first file of a wrong build was not used. */

	const char *path, *build;
	unsigned int flags;
	int best_worth;			/* This is INT_MAX once no copy could be better. */
};

/* The strings must outlive the search. */
void kstrobe_copy_search_init(struct kstrobe_copy_search *search, const char *path, const char *build, unsigned int flags);
void kstrobe_copy_search_deinit(struct kstrobe_copy_search *search);

/* Each of these does nothing once no copy could be better. */

void kstrobe_copy_search_file(struct kstrobe_copy_search *search, const char *path);
/* Looks for @path in a copy of a machine's root, which is "" for this machine's own. */
void kstrobe_copy_search_root(struct kstrobe_copy_search *search, const char *root, const char *path);
/* Looks for @path in what --symfs and --debug-dir gave. Either may be NULL, and the list ends in NULL. */
void kstrobe_copy_search_directories(struct kstrobe_copy_search *search, const char *symfs, const char *const *debug_dirs,
				     const char *path);
void kstrobe_copy_search_debuginfod(struct kstrobe_copy_search *search);

#endif
