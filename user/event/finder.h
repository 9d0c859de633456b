/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the places that the name of a probe or tracepoint stands for. */
#ifndef KSTROBE_EVENT_FINDER_H
#define KSTROBE_EVENT_FINDER_H

#include "base/intern.h"
#include "event/spec.h"
#include "unwind/machine.h"

/* One place for a probe. The strings belong to the finder. */
struct kstrobe_match {
	const char *name;	/* the function's name as users write it, or GROUP:NAME */
	const char *symbol;	/* the function's name in the symbol table; NULL for a tracepoint */
	const char *file;	/* a uprobe's file, or a kprobe's module; may be NULL */
	const char *open_as;	/* the path by which a uprobe's file opens */
	uint64_t start;		/* the function's start, or 0 to go by @symbol; a tracepoint's id */
	uint64_t offset;	/* from the function's start */
	const char *objection;	/* why no probe may go there, or NULL */
	const char *directory;	/* a tracepoint's, in tracefs */
	const struct kstrobe_machine *machine;	/* that a uprobe's file is for; may be NULL */

	/* A USDT probe has its operands, which may be "", and the file offset of any semaphore. */
	const char *arguments;
	uint64_t semaphore;

	/* A uretprobe has some of the finder's points, and KSTROBE_SITE_* flags. */
	size_t first_point;
	uint32_t nr_points, site_flags;
};

struct kstrobe_points {
	struct kstrobe_point *at;
	size_t nr, room;
};

struct kstrobe_matches {
	struct kstrobe_match *at;
	size_t nr, room;
	enum kstrobe_fit fit;
};

struct kstrobe_mapped_file {
	const char *path, *open_as;
	uint32_t pid;		/* the process in whose root @path lies, or 0 */
};

struct kstrobe_kernel_symbol {
	uint64_t address;	/* 0 if the kernel hides it */
	const char *name, *module;
};

/* A zeroed finder is ready. It keeps what it has read for the next search. */
struct kstrobe_finder {
	struct kstrobe_strings strings;
	DECLARE_ARRAY(struct kstrobe_mapped_file, files);	/* the target's files */
	DECLARE_ARRAY(uint32_t, unread_processes);
	DECLARE_ARRAY(struct kstrobe_kernel_symbol, kernel);
	char *kernel_text;
	struct kstrobe_points points;
};

void kstrobe_finder_deinit(struct kstrobe_finder *finder);

/* These add to the files that are searched for a uprobe that names no file. */
int kstrobe_finder_add_file(struct kstrobe_finder *finder, const char *path);
int kstrobe_finder_add_process(struct kstrobe_finder *finder, uint32_t pid);

/* @matches starts out zeroed, and the caller frees its array. Fails with -ENOENT if none match. */
int kstrobe_find(struct kstrobe_finder *finder, const struct kstrobe_spec *spec,
		 struct kstrobe_matches *matches);

/* The rest is for the finder's own files. */

int kstrobe_find_in_kernel(struct kstrobe_finder *finder, const struct kstrobe_spec *spec,
			   struct kstrobe_matches *matches);
int kstrobe_find_in_files(struct kstrobe_finder *finder, const struct kstrobe_spec *spec,
			  struct kstrobe_matches *matches);
int kstrobe_find_tracepoints(struct kstrobe_finder *finder, const struct kstrobe_spec *spec,
			     struct kstrobe_matches *matches);

/* Formats a string that lives as long as the finder. Returns NULL if memory ran out. */
const char *kstrobe_finder_keep(struct kstrobe_finder *finder, const char *format, ...)
	__printf(2, 3);
/* Keeps the match, with copies of its strings, unless a better fit is known. */
int kstrobe_matches_offer(struct kstrobe_finder *finder, struct kstrobe_matches *matches,
			  enum kstrobe_fit fit, const struct kstrobe_match *match);

#endif
