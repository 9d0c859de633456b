// SPDX-License-Identifier: GPL-2.0-only
/* Visits real ELF files. */
#include <err.h>
#include <fts.h>

#include "lib/corpus.h"
#include "lib/scratch.h"

#define MAX_ROOTS 16

static bool is_wanted(const struct kstrobe_image *image)
{
	return kstrobe_image_machine(image) &&
	       (image->header.e_type == ET_EXEC || image->header.e_type == ET_DYN);
}

size_t corpus_visit_under(const char *paths, void (*visit)(const char *path, struct kstrobe_image *image))
{
	char *list = text_of("%s", paths);
	char *roots[MAX_ROOTS + 1] = { NULL };
	size_t count = 0;
	FTSENT *entry;
	FTS *tree;

	while (list && count < MAX_ROOTS)
		roots[count++] = strsep(&list, ":");
	tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);

	count = 0;
	while (tree && (entry = fts_read(tree))) {
		struct kstrobe_image *image;

		if (entry->fts_info == FTS_NS && !entry->fts_level)
			errx(1, "the corpus has no %s", entry->fts_path);
		if (entry->fts_info != FTS_F || strstr(entry->fts_path, "/lib/debug/") ||
		    kstrobe_image_open(entry->fts_path, &image))
			continue;
		if (is_wanted(image)) {
			visit(entry->fts_path, image);
			count++;
		}
		kstrobe_image_close(image);
	}
	if (tree)
		fts_close(tree);
	return count;
}

size_t corpus_visit(void (*visit)(const char *path, struct kstrobe_image *image))
{
	return corpus_visit_under(getenv("KSTROBE_CORPUS") ?: "/usr/lib", visit);
}
