/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counts one function's samples by source line and by instruction.
 *
 * A name may stand for several pieces of code: functions of different files, overloads, and inlined
 * copies. Each has a *listing* of its instructions, while their lines are counted together.
 */
#ifndef KSTROBE_ANNOTATE_ANNOTATION_H
#define KSTROBE_ANNOTATE_ANNOTATION_H

#include "annotate/objdump.h"
#include "annotate/source.h"
#include "output/view.h"

/* Self has the samples that were taken there, also in inlined code. Total adds those in calls from there. */
struct kstrobe_weights {
	uint64_t self, total;
	uint64_t last_stack;		/* Under recursion, a stack counts once. */
};

struct kstrobe_annotated_line {
	uint32_t source, line;		/* The source is a number of the annotation's sources. */
	struct kstrobe_weights weights;
	uint64_t source_weight;		/* The sum of the totals of all its source's lines. */
};

struct kstrobe_listing {
	const struct kstrobe_named_frame *frame;	/* This is any one of its frames. */
	bool has_own_code;		/* Without this, the function is inlined into the code of another. */
	uint64_t max_offset;
	struct kstrobe_weights weights;

	const struct kstrobe_code_file *file;
	struct kstrobe_code_range range;
	bool is_wanted;			/* It is one of those that are to be disassembled. */
	char *failure;			/* If it is set, this says why the listing has no instructions. */
	struct kstrobe_instructions instructions;
	struct kstrobe_weights *by_instruction;
};

/* The files that the annotations of several events share. */
struct kstrobe_annotator {
	const struct kstrobe_annotate_opts *opts;
	struct kstrobe_numbers frames;	/* The profile's frames that have the function's name. */
	struct kstrobe_pairs file_keys;
	DECLARE_ARRAY(struct kstrobe_code_file *, files);
	struct kstrobe_sources sources;
};

struct kstrobe_annotation {
	uint64_t whole;			/* The weight of all the view's samples. */
	struct kstrobe_weights weights;
	DECLARE_ARRAY(struct kstrobe_annotated_line, lines);	/* Those of the heaviest source come first. */
	DECLARE_ARRAY(struct kstrobe_listing, listings);	/* The heaviest comes first. */
};

/* These return 0 or a negative errno. Call each deinit even after an error. */

/* Fails with -ENOENT if no frame has the function's name. */
int kstrobe_annotator_init(struct kstrobe_annotator *annotator, const struct kstrobe_profile *profile,
			   const struct kstrobe_annotate_opts *opts);
void kstrobe_annotator_deinit(struct kstrobe_annotator *annotator);

/* The weights are exact, so a time is in nanoseconds. */
int kstrobe_annotation_init(struct kstrobe_annotation *annotation, struct kstrobe_annotator *annotator,
			    const struct kstrobe_view *view);
void kstrobe_annotation_deinit(struct kstrobe_annotation *annotation);

#endif
