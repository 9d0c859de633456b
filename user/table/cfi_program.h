/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the instructions of a CIE or an FDE, in one pass, and makes rules of them. */
#ifndef KSTROBE_TABLE_CFI_PROGRAM_H
#define KSTROBE_TABLE_CFI_PROGRAM_H

#include "table/builder.h"
#include "table/cfi_state.h"

struct kstrobe_cfi_section {
	struct kstrobe_bytes bytes;
	uint64_t address;
	enum kstrobe_rule_origin origin;
};

struct kstrobe_cie {
	uint64_t code_align;
	int64_t data_align;
	uint64_t ra_column;
	uint8_t encoding;	/* of its FDEs' addresses */
	bool has_sizes;		/* its FDEs give the size of their augmentation data */
	bool signal;
	bool unsupported;
	struct kstrobe_cfi_state initial;
};

/* Keeps its memory from one function to the next. */
struct kstrobe_cfi_runner {
	struct kstrobe_builder *builder;
	const struct kstrobe_cfi_section *section;
	DECLARE_ARRAY(struct kstrobe_cfi_state, remembered);
	DECLARE_ARRAY(struct kstrobe_rule_row, rows);
};

void kstrobe_cfi_runner_deinit(struct kstrobe_cfi_runner *runner);

uint64_t kstrobe_cfi_pointer(const struct kstrobe_cfi_section *section, struct kstrobe_bytes *bytes,
			     uint8_t encoding);

/* These return -EBADMSG, with no message, for a damaged program. */
int kstrobe_cfi_run_cie(struct kstrobe_cfi_runner *runner, struct kstrobe_cie *cie,
			struct kstrobe_bytes program);
int kstrobe_cfi_run_fde(struct kstrobe_cfi_runner *runner, const struct kstrobe_cie *cie,
			struct kstrobe_bytes program, uint64_t address,
			struct kstrobe_extent extent);

#endif
