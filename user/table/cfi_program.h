/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the instructions of a CIE or an FDE, in one pass, and makes rules of them. */
#ifndef KSTROBE_TABLE_CFI_PROGRAM_H
#define KSTROBE_TABLE_CFI_PROGRAM_H

#include "table/builder.h"
#include "table/cfi_state.h"

struct kstrobe_cfi_section {
	struct kstrobe_bytes bytes;
	uint64_t address;
	unsigned int word_size;
	enum kstrobe_rule_origin origin;
};

/* A common information entry, which holds what several functions' entries (FDEs) share. */
struct kstrobe_cie {
	uint64_t code_align;
	int64_t data_align;
	uint64_t ra_column;
	uint8_t encoding;	/* how its FDEs encode their addresses */
	bool has_sizes;		/* its FDEs give the size of their augmentation data */
	bool signal;		/* its functions are signal trampolines */
	bool unsupported;
	struct kstrobe_cfi_state initial;
};

/* The runner's arrays serve one function at a time, and keep their memory in between. */
struct kstrobe_cfi_runner {
	struct kstrobe_builder *builder;
	const struct kstrobe_cfi_section *section;
	DECLARE_ARRAY(struct kstrobe_cfi_state, remembered);
	DECLARE_ARRAY(struct kstrobe_rule_row, rows);
};

void kstrobe_cfi_runner_init(struct kstrobe_cfi_runner *runner, struct kstrobe_builder *builder,
			     const struct kstrobe_cfi_section *section);
void kstrobe_cfi_runner_deinit(struct kstrobe_cfi_runner *runner);

/* Reads an encoded pointer from @bytes, which lie in @section. */
uint64_t kstrobe_cfi_pointer(const struct kstrobe_cfi_section *section, struct kstrobe_bytes *bytes,
			     uint8_t encoding);

/*
 * The first function sets a CIE's initial state. The second adds the function at @address to the
 * builder. Both return -EBADMSG, with no message, if the program is damaged.
 */
int kstrobe_cfi_run_cie(struct kstrobe_cfi_runner *runner, struct kstrobe_cie *cie,
			struct kstrobe_bytes program);
int kstrobe_cfi_run_fde(struct kstrobe_cfi_runner *runner, const struct kstrobe_cie *cie,
			struct kstrobe_bytes program, uint64_t address,
			struct kstrobe_extent extent);

#endif
