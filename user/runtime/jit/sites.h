/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gathers the evidence by which a deferred walk crosses generated code: a site for each address of
 * code in the sample. This is done at once, since the process may be gone before the walk has its tables.
 */
#ifndef KSTROBE_RUNTIME_JIT_SITES_H
#define KSTROBE_RUNTIME_JIT_SITES_H

#include "runtime/jit/changes.h"
#include "runtime/jit/remap.h"
#include "runtime/jit/rules.h"

struct kstrobe_known_site {
	struct kstrobe_code_site site;
	/* The site holds for as long as these three do. */
	uint64_t listed_version;	/* what the JIT's files gave, which the site has only if that was sure */
	uint64_t generation;		/* of the code around it */
	uint64_t until;			/* a sample's time; zero if the site has yet to be described */
	/* A sample shows by its fingerprint that it is of this code, or else by being later than @since. */
	uint64_t fingerprint, since;
	uint64_t changed;		/* when the rules were seen to change, for which a fingerprint is too small */
};

struct kstrobe_site_finder {
	struct kstrobe_jit_names *names;
	struct kstrobe_remote remote;
	struct kstrobe_jit_rules rules;
	struct kstrobe_remaps remaps;
	struct kstrobe_code_changes changes;

	struct kstrobe_pairs keys;	/* Each is an address, and its file's id with whether it is a pc. */
	DECLARE_ARRAY(struct kstrobe_known_site, known);	/* one for each of those */
};

/* If the process has gone, its sites have only what its JIT's files say. */
void kstrobe_site_finder_init(struct kstrobe_site_finder *finder, const struct kstrobe_machine *machine,
			      struct kstrobe_jit_names *names, int device, uint64_t space, uint32_t tid);
void kstrobe_site_finder_deinit(struct kstrobe_site_finder *finder);

/* Call this before each run of samples, since the code may have changed. */
void kstrobe_site_finder_refresh(struct kstrobe_site_finder *finder);
/* This is as find_sites() of a runtime. */
int kstrobe_site_finder_find(struct kstrobe_site_finder *finder, struct kstrobe_sample *sample,
			     struct kstrobe_code_sites *sites);

#endif
