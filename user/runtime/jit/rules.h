/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out the rules at an address in a process's code, from the code and from what its JIT has said. */
#ifndef KSTROBE_RUNTIME_JIT_RULES_H
#define KSTROBE_RUNTIME_JIT_RULES_H

#include "runtime/jit/names.h"
#include "runtime/remote.h"
#include "table/infer/region.h"
#include "unwind/runtime/jit/site.h"

#define KSTROBE_KEPT_FUNCTIONS 16

/* A function whose code has been followed from its start. */
struct kstrobe_explored_function {
	uint64_t version;	/* is zero if the entry is free */
	uint64_t generation;
	uint64_t start, size;	/* the size is zero if the code could not be read */
	uint8_t *code;
	struct kstrobe_region region;
};

struct kstrobe_jit_rules {
	const struct kstrobe_isa *isa;
	struct kstrobe_remote *remote;
	struct kstrobe_jit_names *names;
	struct kstrobe_explored_function functions[KSTROBE_KEPT_FUNCTIONS];
	size_t nr_explored;
};

void kstrobe_jit_rules_deinit(struct kstrobe_jit_rules *rules);

struct kstrobe_site_request {
	uint64_t address, version;
	uint64_t generation;	/* differs from the last request's for this version, if the code may too */
	bool is_pc;		/* the address is an exact pc, and not a word that was found somewhere */
	bool is_in_file;
};

/*
 * Fills in @site. The code is the copy in the jitdump file if there is one, and otherwise the process's.
 * Returns 0 or -ENOMEM, or -EFAULT if the code cannot be read; the site may then still have a rule.
 */
int kstrobe_jit_rules_find(struct kstrobe_jit_rules *rules, const struct kstrobe_site_request *request,
			   struct kstrobe_code_site *site);

#endif
