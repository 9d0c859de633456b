/* SPDX-License-Identifier: GPL-2.0-only */
/* Hands a match to the module, and puts the kernel's refusal of it into words. */
#ifndef KSTROBE_EVENT_REFUSAL_H
#define KSTROBE_EVENT_REFUSAL_H

#include "event/code.h"
#include "event/finder.h"

/* What ESTALE means for a kprobe. */
#define KSTROBE_STALE_BUG "the kernel still lists a BUG() there, from another module's freed init code"

/* A site for an ioctl, with the name or the descriptor that it points to. It must not be moved. */
struct kstrobe_held_site {
	struct kstrobe_site site;
	char symbol[KSTROBE_SYMBOL_MAX];
	bool has_file;
};

int kstrobe_held_site_init(struct kstrobe_held_site *held, const struct kstrobe_match *match);
void kstrobe_held_site_deinit(struct kstrobe_held_site *held);

struct kstrobe_kernel_function {
	uint64_t address;
	struct kstrobe_code code;
	void *memory;
};

/* Reads the function that holds the match. The caller calls the deinit even after an error. */
int kstrobe_kernel_function_init(struct kstrobe_kernel_function *function, int device,
				 const struct kstrobe_match *match);
void kstrobe_kernel_function_deinit(struct kstrobe_kernel_function *function);

/* Fails, and names the kernel's option, unless the kernel has this kind of source. */
int kstrobe_kind_check(int device, enum kstrobe_source_kind kind);

/*
 * Returns true if a kprobe has changed the function's code. It waits for any that are being
 * removed.
 */
bool kstrobe_function_is_probed(const struct kstrobe_match *match);
/* Returns why no instruction of the function can be probed, or NULL. */
const char *kstrobe_function_refusal(const struct kstrobe_match *match);

/* Puts the kernel's negative errno @error into words, in @reason. @code may be NULL. */
void kstrobe_refusal_explain(enum kstrobe_source_kind kind, const struct kstrobe_match *match,
			     const struct kstrobe_code *code, int error, char *reason, size_t room);

#endif
