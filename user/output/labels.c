// SPDX-License-Identifier: GPL-2.0-only
/* Turns a profile's sums into paths of labels. */
#include <stdarg.h>

#include "base/log.h"
#include "base/text.h"
#include "output/labels.h"

/* What tells frames of one name apart, if the view keeps locations. The first two are texts. */
struct location {
	uint32_t file, source, line, language;
};

void kstrobe_labels_deinit(struct kstrobe_labels *labels)
{
	free(labels->at);
	kstrobe_strings_deinit(&labels->texts);
	kstrobe_pairs_deinit(&labels->keys);
	kstrobe_struct_set_deinit(&labels->locations);
}

static int compare_labels(uint32_t a, uint32_t b, const void *context)
{
	const struct kstrobe_labels *labels = context;
	const struct kstrobe_label *left = &labels->at[a], *right = &labels->at[b];

	if (left->full != right->full)
		return strcmp(left->full, right->full);
	return left->kind != right->kind ? COMPARE(left->kind, right->kind) : COMPARE(a, b);
}

struct kstrobe_sort_order kstrobe_labels_order(const struct kstrobe_labels *labels,
					       bool is_descending)
{
	return (struct kstrobe_sort_order) {
		.compare = compare_labels, .context = labels, .is_descending = is_descending,
	};
}

static int add_text(struct kstrobe_strings *texts, const char *raw)
{
	char *clean = kstrobe_text_copy(*raw ? raw : "[no name]");
	int text = clean ? kstrobe_strings_add(texts, clean) : kstrobe_no_memory();

	free(clean);
	return text;
}

/* Returns the number of the label's location, or -ENOMEM. */
static int add_location(struct kstrobe_labels *labels, const struct kstrobe_label *label)
{
	int file = kstrobe_strings_add(&labels->texts, label->file);
	int source = kstrobe_strings_add(&labels->texts, label->source ? label->source : "");
	const struct location location = {
		.file = file, .source = source, .line = label->line, .language = label->language,
	};

	if (file < 0 || source < 0)
		return -ENOMEM;
	return kstrobe_struct_set_add(&labels->locations, &location);
}

/* @whole is the label's full text before it was made safe, and starts with its frame's name. */
static int shorten(struct kstrobe_labels *labels, struct kstrobe_label *label, const char *whole)
{
	char buffer[KSTROBE_NAME_SIZE], *raw;
	int text;

	if (kstrobe_short_name(label->raw, buffer) == label->raw)
		return 0;
	if (asprintf(&raw, "%s%s", buffer, whole + strlen(label->raw)) < 0)
		return kstrobe_no_memory();
	text = add_text(&labels->texts, raw);
	free(raw);
	if (text < 0)
		return text;
	label->text = kstrobe_strings_get(&labels->texts, text);
	return 0;
}

/* Returns the number of the label that is like @label and has the text @whole, or -ENOMEM. */
static int intern_label(struct kstrobe_labeler *labeler, struct kstrobe_label label,
			const char *whole)
{
	struct kstrobe_labels *labels = labeler->labels;
	int location = labeler->view->keeps_locations ? add_location(labels, &label) : 0;
	int number, text = add_text(&labels->texts, whole);

	if (location < 0 || text < 0 || kstrobe_array_reserve(labels, labels->nr + 1))
		return -ENOMEM;
	number = kstrobe_pairs_intern(&labels->keys, text, (uint64_t)location << 32 | label.kind);
	if (number < 0 || (size_t)number < labels->nr)
		return number;

	label.full = kstrobe_strings_get(&labels->texts, text);
	label.text = label.full;
	labels->at[labels->nr++] = label;
	if (labeler->view->shortens_names && kstrobe_label_search_name(&label) && label.raw &&
	    shorten(labels, &labels->at[number], whole))
		return -ENOMEM;
	return number;
}

/* Finds or adds the label that is like @label and has the formatted text, and fills @cache. */
__printf(4, 5)
static int add_label(struct kstrobe_labeler *labeler, uint32_t *cache, struct kstrobe_label label,
		     const char *format, ...)
{
	va_list arguments;
	char *whole;
	int result;

	va_start(arguments, format);
	result = vasprintf(&whole, format, arguments);
	va_end(arguments);
	if (result < 0)
		return kstrobe_no_memory();
	result = intern_label(labeler, label, whole);
	free(whole);
	if (result < 0)
		return result;
	*cache = result + 1;
	return 0;
}

/* The marks of --by are added after the filters, but a waker's mark is part of the capture. */
const char *kstrobe_label_search_name(const struct kstrobe_label *label)
{
	if (label->kind == KSTROBE_LABEL_THREAD)
		return label->full;
	if (label->language == KSTROBE_LANGUAGE_MARK &&
	    !kstrobe_starts_with(label->raw, KSTROBE_WAKER_MARK))
		return NULL;
	return label->raw;
}

int kstrobe_labeler_init(struct kstrobe_labeler *labeler, struct kstrobe_labels *labels,
			 const struct kstrobe_view *view)
{
	const struct kstrobe_profile *profile = view->profile;

	*labeler = (struct kstrobe_labeler) { .labels = labels, .view = view, .callee = -1 };
	kstrobe_stack_reader_init(&labeler->stacks, profile);
	if (view->callers_of)
		labeler->callee = kstrobe_strings_find(&profile->strings, view->callers_of);
	if (kstrobe_array_extend(&labeler->by_frame, profile->frames.copies.nr) ||
	    (view->flags & KSTROBE_WRITE_BY_LIBRARY &&
	     kstrobe_array_extend(&labeler->by_library, profile->frames.copies.nr)) ||
	    kstrobe_array_extend(&labeler->by_comm, profile->strings.copies.nr) ||
	    kstrobe_array_extend(&labeler->by_event, profile->events.nr + 1) ||
	    kstrobe_array_extend(&labeler->by_state, profile->events.nr + 1) ||
	    kstrobe_array_extend(&labeler->by_end, KSTROBE_END_KERNEL_CUT + 1))
		return -ENOMEM;
	return 0;
}

void kstrobe_labeler_deinit(struct kstrobe_labeler *labeler)
{
	kstrobe_stack_reader_deinit(&labeler->stacks);
	free(labeler->path.at);
	free(labeler->by_frame.at);
	free(labeler->by_library.at);
	free(labeler->by_comm.at);
	free(labeler->by_event.at);
	free(labeler->by_state.at);
	free(labeler->by_end.at);
}

static noinline int label_frame(struct kstrobe_labeler *labeler, uint32_t number)
{
	const struct kstrobe_profile *profile = labeler->view->profile;
	const struct kstrobe_named_frame *frame = kstrobe_profile_get_frame(profile, number);
	const char *path = kstrobe_profile_text(profile, frame->source), *source = kstrobe_basename(path);
	uint32_t *cache = &labeler->by_frame.at[number];
	bool is_script = kstrobe_languages[frame->language].is_script;
	bool keeps_location = labeler->view->keeps_locations;
	struct kstrobe_label label = {
		.file = kstrobe_profile_text(profile, frame->file),
		.raw = kstrobe_profile_text(profile, frame->name),
		.source = (is_script || keeps_location) && frame->source ? path : NULL,
		.line = keeps_location ? frame->line : 0,
		.kind = frame->kind,
		.language = frame->language,
	};

	if (labeler->view->flags & KSTROBE_WRITE_LINES && frame->source && frame->line)
		return add_label(labeler, cache, label, "%s (%s:%u)", label.raw, source, frame->line);
	if (is_script && label.source)
		return add_label(labeler, cache, label, "%s (%s)", label.raw, source);
	return add_label(labeler, cache, label, "%s", label.raw);
}

static noinline int label_library(struct kstrobe_labeler *labeler, uint32_t number)
{
	const struct kstrobe_profile *profile = labeler->view->profile;
	const struct kstrobe_named_frame *frame = kstrobe_profile_get_frame(profile, number);
	const char *file = kstrobe_profile_text(profile, frame->file);
	const struct kstrobe_label label = {
		.file = file,
		.raw = kstrobe_library_name(file, frame->language),
		.kind = kstrobe_languages[frame->language].kind,
		.language = frame->language,
	};

	return add_label(labeler, &labeler->by_library.at[number], label, "%s", label.raw);
}

/* Makes sure of a label that is no frame. Its text is @text between @prefix and @suffix. */
static int need_marker(struct kstrobe_labeler *labeler, uint32_t *cache, unsigned int kind,
		       const char *prefix, const char *text, const char *suffix)
{
	if (*cache)
		return 0;
	return add_label(labeler, cache,
			 (struct kstrobe_label) { .file = "", .kind = kind },
			 "%s%s%s", prefix, text, suffix);
}

/* The path has room for the label. */
static void push(struct kstrobe_labeler *labeler, const uint32_t *cache)
{
	labeler->path.at[labeler->path.nr++] = *cache - 1;
}

bool kstrobe_frame_is_called(const struct kstrobe_profile *profile, const struct kstrobe_named_frame *frame,
			     const char *text)
{
	const char *name = kstrobe_profile_text(profile, frame->name), *source;
	char buffer[KSTROBE_NAME_SIZE];

	if (!kstrobe_starts_with(text, name))
		return *text == *name && strstr(text, KSTROBE_ELLIPSIS) &&
		       !strcmp(text, kstrobe_short_name(name, buffer));
	text += strlen(name);
	if (!kstrobe_languages[frame->language].is_script || !kstrobe_starts_with(text, " ("))
		return !*text;
	source = kstrobe_basename(kstrobe_profile_text(profile, frame->source));
	return kstrobe_starts_with(text + 2, source) && !strcmp(text + 2 + strlen(source), ")");
}

bool kstrobe_frame_is_callee(const struct kstrobe_view *view, const struct kstrobe_named_frame *frame)
{
	return kstrobe_frame_is_called(view->profile, frame, view->callers_of) ||
	       (kstrobe_frame_shows_library(view, frame) && !strcmp(kstrobe_frame_name(view, frame), view->callers_of));
}

/* Returns how many frames at the leaf's end lie inside the innermost call of the callee. */
static size_t count_hidden_frames(const struct kstrobe_labeler *labeler)
{
	const struct kstrobe_numbers *frames = &labeler->stacks.frames;
	const struct kstrobe_profile *profile = labeler->view->profile;
	size_t hidden = 0;

	while (labeler->view->callers_of && hidden < frames->nr &&
	       !kstrobe_frame_is_callee(labeler->view, kstrobe_profile_get_frame(profile, frames->at[hidden])))
		hidden++;
	return hidden;
}

/* Another tool's folded stacks may start with a function, where ours have a thread's name. */
static bool root_is_callee(const struct kstrobe_labeler *labeler,
			   const struct kstrobe_bucket *bucket)
{
	return (int)bucket->comm == labeler->callee && !labeler->view->profile->origin.wall;
}

static int push_function(struct kstrobe_labeler *labeler, uint32_t frame)
{
	const uint32_t *cache = &labeler->by_frame.at[frame];

	if (!*cache && label_frame(labeler, frame))
		return -ENOMEM;
	push(labeler, cache);
	return 0;
}

/* Pushes a frame as the view's flags show it, which may be not at all. */
static int push_frame(struct kstrobe_labeler *labeler, uint32_t number)
{
	const struct kstrobe_view *view = labeler->view;
	const struct kstrobe_named_frame *frame = kstrobe_profile_get_frame(view->profile, number);
	const struct kstrobe_numbers *path = &labeler->path;
	const uint32_t *cache;

	if (kstrobe_frame_is_hidden(view, frame))
		return 0;
	if (!kstrobe_frame_shows_library(view, frame))
		return push_function(labeler, number);
	cache = &labeler->by_library.at[number];
	if (!*cache && label_library(labeler, number))
		return -ENOMEM;
	if (!path->nr || path->at[path->nr - 1] != *cache - 1)
		push(labeler, cache);
	return 0;
}

/*
 * Pushes the thread's state, and then the frames from number @first on, which is nearest the leaf.
 * The function whose callers are shown is never hidden or grouped.
 */
static int push_frames(struct kstrobe_labeler *labeler, uint32_t event, size_t first)
{
	const struct kstrobe_numbers *frames = &labeler->stacks.frames;
	const char *state = kstrobe_view_state(labeler->view, event), *callee = labeler->view->callers_of;
	const struct kstrobe_profile *profile = labeler->view->profile;
	bool is_plain = !(labeler->view->flags & (KSTROBE_WRITE_NO_INLINED | KSTROBE_WRITE_BY_LIBRARY));
	size_t i;

	if (state && !callee) {
		if (need_marker(labeler, &labeler->by_state.at[event], KSTROBE_LABEL_STATE, "",
				state, ""))
			return -ENOMEM;
		push(labeler, &labeler->by_state.at[event]);
	}
	for (i = first; i < frames->nr; i++) {
		bool is_as_it_is = is_plain || (i == first && callee &&
			kstrobe_frame_is_called(profile, kstrobe_profile_get_frame(profile, frames->at[i]), callee));

		if (is_as_it_is ? push_function(labeler, frames->at[i]) :
				  push_frame(labeler, frames->at[i]))
			return -ENOMEM;
	}
	return 0;
}

/* Pushes the marker of a stack that is cut, and then the thread's name. */
static int push_root(struct kstrobe_labeler *labeler, const struct kstrobe_bucket *bucket)
{
	uint32_t *cut = &labeler->by_end.at[(uint8_t)bucket->end];
	uint32_t *root = &labeler->by_comm.at[bucket->comm];
	const char *reason = kstrobe_cut_reason(bucket->end);

	if (reason) {
		if (need_marker(labeler, cut, KSTROBE_LABEL_CUT, "[cut: ", reason, "]"))
			return -ENOMEM;
		push(labeler, cut);
	}
	if (need_marker(labeler, root, KSTROBE_LABEL_THREAD, "",
			kstrobe_profile_text(labeler->view->profile, bucket->comm), ""))
		return -ENOMEM;
	push(labeler, root);
	return 0;
}

int kstrobe_labeler_make_path(struct kstrobe_labeler *labeler, const struct kstrobe_sum *sum)
{
	const struct kstrobe_view *view = labeler->view;
	const struct kstrobe_bucket *bucket = &sum->bucket;
	bool is_inverted = view->callers_of || view->flags & KSTROBE_WRITE_INVERTED;
	bool has_event = view->several && !view->only;
	uint32_t *event = &labeler->by_event.at[bucket->event];
	int error = kstrobe_stack_reader_unroll(&labeler->stacks, sum->stack_id);
	size_t hidden, nr_frames;

	if (error)
		return error;
	if (view->flags & KSTROBE_WRITE_NO_INTERPRETER)
		kstrobe_frames_drop_interpreter(view->profile, &labeler->stacks.frames);
	nr_frames = labeler->stacks.frames.nr;
	hidden = count_hidden_frames(labeler);
	if (view->callers_of && hidden == nr_frames && !root_is_callee(labeler, bucket))
		return 0;

	/* Besides its frames, a path may have one marker of each of the four kinds. */
	labeler->path.nr = 0;
	if (kstrobe_array_reserve(&labeler->path, nr_frames + 4))
		return -ENOMEM;
	if (has_event && need_marker(labeler, event, KSTROBE_LABEL_EVENT, "[",
				     kstrobe_view_heading(view, bucket->event), "]"))
		return -ENOMEM;

	if (has_event && is_inverted)
		push(labeler, event);
	if (push_frames(labeler, bucket->event, hidden))
		return -ENOMEM;
	if (has_event && !is_inverted)
		push(labeler, event);
	if (push_root(labeler, bucket))
		return -ENOMEM;
	if (!is_inverted)
		kstrobe_numbers_reverse(&labeler->path);
	return 1;
}
