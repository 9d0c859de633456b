/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a program, and asks its loader which files it will map when it starts. */
#ifndef KSTROBE_ELF_NEEDED_H
#define KSTROBE_ELF_NEEDED_H

#include "elf/listing.h"

/* A library that loads a language's runtime with dlopen(), which the loader cannot foresee. */
struct kstrobe_launcher {
	const char *library;		/* its own name; a runtime that needs none has only @program */
	const char *program;		/* what scripts usually run it by */
	const char *home;		/* the environment variable whose bin/ has that program */
	/* The next two are looked for in these, which count from the library's own. The list ends with NULL. */
	const char *const *directories;
	const char *runtime;
	const char *const *others;	/* what the runtime loads in turn; the list ends with NULL */
};

struct kstrobe_needed_opts {
	/* The program is about to run. Otherwise, only a loader of the system's is trusted. */
	bool will_run;
	kstrobe_become_fn become;	/* prepares the loader's process; may be NULL */
	/* This returns NULL for a library that is no launcher. It may be NULL itself. */
	const struct kstrobe_launcher *(*find_launcher)(const char *path);
};

/* Adds the real paths of the program, its interpreter and the libraries that its loader lists. */
int kstrobe_needed_files(const char *program, const struct kstrobe_needed_opts *opts,
			 struct kstrobe_strings *paths);

/* Looks for a program in $PATH. The caller frees @path, even after an error. */
int kstrobe_find_program(const char *name, char **path);

#endif
