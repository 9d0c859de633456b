/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Turns a profile's sums into the paths of labels that a folded stack or a flame graph shows. A
 * path has the thread's name, a marker if the stack is cut, the event if there are several, the
 * frames, and the state of a thread that is off its CPU. An inverted path has the event first, and
 * the rest in reverse.
 */
#ifndef KSTROBE_OUTPUT_LABELS_H
#define KSTROBE_OUTPUT_LABELS_H

#include "output/frames.h"
#include "profile/readers.h"

/* These kinds of label go on from enum kstrobe_code_kind. flame/profile.js has their numbers too. */
enum {
	KSTROBE_LABEL_THREAD = KSTROBE_NR_CODE_KINDS,
	KSTROBE_LABEL_CUT,
	KSTROBE_LABEL_EVENT,
	KSTROBE_LABEL_STATE,
};

/*
 * Frames that have the same full text and kind share a label, which has the file of the first. So
 * two labels may have the same short text, and shortening changes no figure.
 */
struct kstrobe_label {
	const char *text;	/* This is safe to show, and has no suffix for its kind. */
	const char *full;	/* Likewise, but never shortened. */
	const char *file;	/* The recorded bytes, or "" if there is no file. */
	const char *raw;	/* A frame's name as it was recorded, or NULL if it is no frame. */
	/* The full path of a script's frame, or of any frame if the view keeps locations, or NULL. */
	const char *source;
	uint32_t line;		/* This is 0 unless the view keeps locations. */
	unsigned int kind;
	enum kstrobe_language language;
};

/* A zeroed set of labels is empty. */
struct kstrobe_labels {
	struct kstrobe_label *at;
	size_t nr, room;
	struct kstrobe_strings texts;
	struct kstrobe_pairs keys;	/* Beside each label, its full text, its kind and its location. */
	struct kstrobe_struct_set locations;
};

void kstrobe_labels_deinit(struct kstrobe_labels *labels);
/* Returns the order in which paths go by their labels' texts. */
struct kstrobe_sort_order kstrobe_labels_order(const struct kstrobe_labels *labels,
					       bool is_descending);

/* Returns "_[k]" and so on, or "". */
static inline const char *kstrobe_label_suffix(const struct kstrobe_label *label)
{
	return kstrobe_code_suffix(label->kind);
}

/* Returns the name in which --match would look, or NULL for a marker. */
const char *kstrobe_label_search_name(const struct kstrobe_label *label);

/*
 * Returns whether @text is the frame's full or short name, or for a script's frame, its label
 * without a line.
 */
bool kstrobe_frame_is_called(const struct kstrobe_profile *profile, const struct kstrobe_named_frame *frame,
			     const char *text);
/* Whether the view shows the callers of this frame's function or, among libraries, of its library. */
bool kstrobe_frame_is_callee(const struct kstrobe_view *view, const struct kstrobe_named_frame *frame);

struct kstrobe_labeler {
	struct kstrobe_numbers path;	/* The labels of the last sum, from the tree's root on. */

	struct kstrobe_labels *labels;
	const struct kstrobe_view *view;
	struct kstrobe_stack_reader stacks;
	int callee;			/* The string for the view's callers_of, or -1. */
	/* These cache a label's number plus one. */
	struct kstrobe_numbers by_frame, by_library, by_comm, by_event, by_state, by_end;
};

/* Returns 0 or -ENOMEM. Call kstrobe_labeler_deinit() even after an error. */
int kstrobe_labeler_init(struct kstrobe_labeler *labeler, struct kstrobe_labels *labels,
			 const struct kstrobe_view *view);
void kstrobe_labeler_deinit(struct kstrobe_labeler *labeler);

/*
 * Sets labeler->path. Returns 1, or 0 if the view shows the callers of a function that the stack
 * does not have, or a negative errno.
 */
int kstrobe_labeler_make_path(struct kstrobe_labeler *labeler, const struct kstrobe_sum *sum);

#endif
