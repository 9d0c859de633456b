// SPDX-License-Identifier: GPL-2.0-only
/* Which frames a view shows, and under which names. */
#include "output/frames.h"

const char *kstrobe_library_name(const char *file, enum kstrobe_language language)
{
	if (*file)
		return kstrobe_basename(file);
	return kstrobe_languages[language].file ?: KSTROBE_UNKNOWN_NAME;
}

const char *kstrobe_frame_name(const struct kstrobe_view *view,
			       const struct kstrobe_named_frame *frame)
{
	if (kstrobe_frame_shows_library(view, frame))
		return kstrobe_library_name(kstrobe_profile_text(view->profile, frame->file),
					    frame->language);
	return kstrobe_profile_text(view->profile, frame->name);
}

void kstrobe_frames_drop_hidden(const struct kstrobe_view *view, struct kstrobe_numbers *frames)
{
	size_t i, kept = 0;

	for (i = 0; i < frames->nr; i++) {
		if (!kstrobe_frame_is_hidden(view, kstrobe_profile_get_frame(view->profile, frames->at[i])))
			frames->at[kept++] = frames->at[i];
	}
	frames->nr = kept;
}

static enum kstrobe_language language_of(const struct kstrobe_profile *profile, uint32_t frame)
{
	return kstrobe_profile_get_frame(profile, frame)->language;
}

void kstrobe_frames_drop_interpreter(const struct kstrobe_profile *profile,
				     struct kstrobe_numbers *frames)
{
	bool has_script = false;
	size_t i, kept = 0;

	for (i = 0; i < frames->nr; i++)
		has_script |= kstrobe_languages[language_of(profile, frames->at[i])].is_script;
	for (i = 0; i < frames->nr; i++) {
		if (!has_script || language_of(profile, frames->at[i]) != KSTROBE_LANGUAGE_INTERPRETER)
			frames->at[kept++] = frames->at[i];
	}
	frames->nr = kept;
}
