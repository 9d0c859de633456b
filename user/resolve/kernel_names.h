/* SPDX-License-Identifier: GPL-2.0-only */
/* Names the kernel's addresses, and asks the module only once for each of the functions that cannot go away. */
#ifndef KSTROBE_RESOLVE_KERNEL_NAMES_H
#define KSTROBE_RESOLVE_KERNEL_NAMES_H

#include "base/array.h"

#define KSTROBE_MAX_KERNEL_NAME 1024

struct kstrobe_known_function {
	uint64_t start;
	uint32_t size;
	uint32_t name;		/* an offset in the text */
};

/* It starts out zeroed. */
struct kstrobe_kernel_names {
	DECLARE_ARRAY(struct kstrobe_known_function, functions);	/* by start */
	DECLARE_ARRAY(char, text);
};

struct kstrobe_kernel_place {
	uint32_t offset, function_size;
	char name[KSTROBE_MAX_KERNEL_NAME];	/* A module's function is named "function [module]". */
};

void kstrobe_kernel_names_deinit(struct kstrobe_kernel_names *names);
/* Returns false if no function has @address. */
bool kstrobe_kernel_names_find(struct kstrobe_kernel_names *names, int device, uint64_t address,
			       struct kstrobe_kernel_place *symbol);

#endif
