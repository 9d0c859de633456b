/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a program, and asks its loader which files it will map when it starts. */
#ifndef KSTROBE_ELF_NEEDED_H
#define KSTROBE_ELF_NEEDED_H

#include "elf/listing.h"

struct kstrobe_needed_opts {
	/* The program is about to run. Otherwise, only a loader of the system's is trusted. */
	bool will_run;
	kstrobe_become_fn become;	/* prepares the loader's process; may be NULL */
};

/* Adds the real paths of the program, its interpreter and the libraries that its loader lists. */
int kstrobe_needed_files(const char *program, const struct kstrobe_needed_opts *opts,
			 struct kstrobe_strings *paths);

/* Looks for a program in $PATH. The caller frees @path, even after an error. */
int kstrobe_find_program(const char *name, char **path);

#endif
