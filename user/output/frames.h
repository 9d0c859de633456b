/* SPDX-License-Identifier: GPL-2.0-only */
/* Which frames a view shows, and under which names. */
#ifndef KSTROBE_OUTPUT_FRAMES_H
#define KSTROBE_OUTPUT_FRAMES_H

#include "output/view.h"
#include "symbol/short_name.h"

static inline bool kstrobe_frame_is_hidden(const struct kstrobe_view *view,
					   const struct kstrobe_named_frame *frame)
{
	return view->flags & KSTROBE_WRITE_NO_INLINED && frame->kind == KSTROBE_CODE_INLINED;
}

static inline bool kstrobe_frame_shows_library(const struct kstrobe_view *view,
					       const struct kstrobe_named_frame *frame)
{
	return view->flags & KSTROBE_WRITE_BY_LIBRARY && frame->language != KSTROBE_LANGUAGE_MARK;
}

/* Returns the base name of a frame's file, or else a word in brackets. */
const char *kstrobe_library_name(const char *file, enum kstrobe_language language);

/* Returns the frame's full name or its library's, as recorded bytes. */
const char *kstrobe_frame_name(const struct kstrobe_view *view,
			       const struct kstrobe_named_frame *frame);

void kstrobe_frames_drop_hidden(const struct kstrobe_view *view, struct kstrobe_numbers *frames);
/* A stack that has no frame of a script is the interpreter's own work, and stays as it is. */
void kstrobe_frames_drop_interpreter(const struct kstrobe_profile *profile,
				     struct kstrobe_numbers *frames);

#endif
