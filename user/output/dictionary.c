// SPDX-License-Identifier: GPL-2.0-only
/* Numbers the strings, functions, locations and mappings that pprof and OTLP both have. */
#include "base/text.h"
#include "elf/identity.h"
#include "output/dictionary.h"

#define MAX_MARK	64
/* This is added to the build of a mapping whose frames have no symbols. */
#define NAMELESS	(1ULL << 32)
/* This is added to a language, in place of the file of a frame that has none. */
#define FILELESS	(1ULL << 32)
/* This stands in place of the inner frames' chain, in the chain of a mark. */
#define MARK_CHAIN	UINT64_MAX

void kstrobe_dictionary_init(struct kstrobe_dictionary *dictionary, const struct kstrobe_view *view,
			     const struct kstrobe_dictionary_ops *ops)
{
	*dictionary = (struct kstrobe_dictionary) { .view = view, .ops = ops };
	kstrobe_stack_reader_init(&dictionary->stacks, view->profile);
	kstrobe_dictionary_string(dictionary, "");
}

void kstrobe_dictionary_deinit(struct kstrobe_dictionary *dictionary)
{
	kstrobe_strings_deinit(&dictionary->strings);
	kstrobe_tally_deinit(&dictionary->mappings);
	kstrobe_pairs_deinit(&dictionary->functions);
	kstrobe_pairs_deinit(&dictionary->chains);
	kstrobe_stack_reader_deinit(&dictionary->stacks);
	free(dictionary->location_of.at);
	free(dictionary->path.at);
}

uint32_t kstrobe_dictionary_string(struct kstrobe_dictionary *dictionary, const char *text)
{
	size_t known = dictionary->strings.copies.nr;
	int index = kstrobe_strings_add(&dictionary->strings, text);

	kstrobe_dictionary_note(dictionary, index);
	if (index == (int)known) {
		char *clean = kstrobe_text_copy(text);

		if (clean)
			dictionary->ops->put_string(dictionary, clean);
		else
			kstrobe_dictionary_note(dictionary, -ENOMEM);
		free(clean);
	}
	return MAX(index, 0);
}

static uint32_t id_of(struct kstrobe_dictionary *dictionary, int number)
{
	kstrobe_dictionary_note(dictionary, number);
	return MAX(number, 0) + 1;
}

static uint32_t need_function(struct kstrobe_dictionary *dictionary, const char *name_text, const char *source_text)
{
	uint32_t name = kstrobe_dictionary_string(dictionary, name_text);
	uint32_t source = kstrobe_dictionary_string(dictionary, source_text);
	size_t known = dictionary->functions.nr;
	uint32_t id = id_of(dictionary, kstrobe_pairs_intern(&dictionary->functions, name, source));

	if (id > known)
		dictionary->ops->put_function(dictionary, id, name, source);
	return id;
}

/* A frame that has no symbol is named for its file and an offset. */
static bool is_nameless(const struct kstrobe_profile *profile, const struct kstrobe_named_frame *frame)
{
	const char *file = kstrobe_basename(kstrobe_profile_text(profile, frame->file));
	const char *name = kstrobe_profile_text(profile, frame->name);

	return frame->kind == KSTROBE_CODE_NATIVE && kstrobe_starts_with(name, file) &&
	       kstrobe_starts_with(name + strlen(file), "+0");
}

/*
 * pprof looks for the names of all the frames in a mapping that lacks some, and may find worse ones
 * than ours. So the frames that have no symbol get a mapping of their own.
 */
static uint32_t need_mapping(struct kstrobe_dictionary *dictionary, const struct kstrobe_named_frame *frame)
{
	uint64_t flag = is_nameless(dictionary->view->profile, frame) ? NAMELESS : 0;
	uint64_t file = frame->file ? frame->file : FILELESS | frame->language;

	return id_of(dictionary, kstrobe_tally_add(&dictionary->mappings, file, frame->build | flag, !!frame->line));
}

static uint32_t need_chain(struct kstrobe_dictionary *dictionary, uint64_t inner, uint64_t frame)
{
	return id_of(dictionary, kstrobe_pairs_intern(&dictionary->chains, inner, frame));
}

/* Adds a chain's location to the path. Returns its id if it is new, and otherwise 0. */
static uint32_t add_to_path(struct kstrobe_dictionary *dictionary, uint32_t chain)
{
	uint32_t new_id = 0;

	kstrobe_dictionary_note(dictionary, kstrobe_array_extend(&dictionary->location_of, chain + 1UL));
	if (dictionary->error)
		return 0;
	if (!dictionary->location_of.at[chain]) {
		new_id = ++dictionary->nr_locations;
		dictionary->location_of.at[chain] = new_id;
	}
	kstrobe_dictionary_note(dictionary, kstrobe_array_push(&dictionary->path, dictionary->location_of.at[chain]));
	return new_id;
}

/* @frames has the innermost first. */
static void put_location(struct kstrobe_dictionary *dictionary, uint32_t id, const uint32_t *frames, size_t nr)
{
	const struct kstrobe_profile *profile = dictionary->view->profile;
	struct kstrobe_dictionary_location location = { .id = id, .nr_lines = nr };
	size_t i;

	for (i = 0; i < nr; i++) {
		const struct kstrobe_named_frame *frame = kstrobe_profile_get_frame(profile, frames[i]);

		location.lines[i].function = need_function(dictionary, kstrobe_profile_text(profile, frame->name),
							   kstrobe_profile_text(profile, frame->source));
		location.lines[i].line = frame->line;
		location.address = frame->address;
		location.language = frame->language;
		if (frame->file || kstrobe_languages[frame->language].file)
			location.mapping = need_mapping(dictionary, frame);
	}
	dictionary->ops->put_location(dictionary, &location);
}

static bool is_inlined(const struct kstrobe_dictionary *dictionary, uint32_t frame)
{
	return kstrobe_profile_get_frame(dictionary->view->profile, frame)->kind == KSTROBE_CODE_INLINED;
}

/* A frame and those that are inlined into it make one location. */
static void add_frames(struct kstrobe_dictionary *dictionary)
{
	const uint32_t *frames = dictionary->stacks.frames.at;
	size_t at = 0, nr = dictionary->stacks.frames.nr;

	while (at < nr) {
		uint32_t chain = 0, new_id;
		size_t first = at;

		do {
			chain = need_chain(dictionary, chain, frames[at]);
		} while (is_inlined(dictionary, frames[at++]) && at < nr && at - first < KSTROBE_MAX_LOCATION_LINES);
		new_id = add_to_path(dictionary, chain);
		if (new_id)
			put_location(dictionary, new_id, frames + first, at - first);
	}
}

/* Adds a frame that stands for no code. */
static void add_mark(struct kstrobe_dictionary *dictionary, const char *text)
{
	uint32_t function = need_function(dictionary, text, "");
	uint32_t new_id = add_to_path(dictionary, need_chain(dictionary, MARK_CHAIN, function));

	if (new_id)
		dictionary->ops->put_location(dictionary, &(struct kstrobe_dictionary_location) {
			.id = new_id, .language = KSTROBE_LANGUAGE_MARK, .nr_lines = 1, .lines = { { .function = function } },
		});
}

void kstrobe_dictionary_make_path(struct kstrobe_dictionary *dictionary, const struct kstrobe_sum *sum)
{
	const struct kstrobe_profile *profile = dictionary->view->profile;
	const struct kstrobe_bucket *bucket = &sum->bucket;
	const char *state = kstrobe_view_state(dictionary->view, bucket->event);
	char mark[MAX_MARK];

	dictionary->path.nr = 0;
	kstrobe_dictionary_note(dictionary, kstrobe_stack_reader_unroll(&dictionary->stacks, sum->stack_id));
	if (state)
		add_mark(dictionary, state);
	add_frames(dictionary);
	if (kstrobe_cut_reason(bucket->end)) {
		snprintf(mark, sizeof(mark), KSTROBE_CUT_MARK "%s]", kstrobe_cut_reason(bucket->end));
		add_mark(dictionary, mark);
	}
	/* Another tool's folded stacks may have a function in place of the thread. */
	if (!dictionary->path.nr || profile->group != KSTROBE_GROUP_COMM || !profile->origin.wall)
		add_mark(dictionary, kstrobe_profile_text(profile, bucket->comm));
}

static const struct kstrobe_named_frame *find_program_frame(const struct kstrobe_profile *profile)
{
	uint32_t i;

	for (i = 0; i < profile->frames.copies.nr; i++) {
		const struct kstrobe_named_frame *frame = kstrobe_profile_get_frame(profile, i);
		const char *file = kstrobe_profile_text(profile, frame->file);

		if (*file == '/' && !strstr(kstrobe_basename(file), ".so"))
			return frame;
	}
	return NULL;
}

/*
 * Readers take the first mapping for the program's own, and a whole stack starts in that. It is the
 * one that "pprof BINARY" names from BINARY, so it has the program's nameless frames if there are
 * any.
 */
void kstrobe_dictionary_choose_main_file(struct kstrobe_dictionary *dictionary)
{
	const struct kstrobe_profile *profile = dictionary->view->profile;
	const struct kstrobe_named_frame *chosen = find_program_frame(profile);
	uint32_t i;

	for (i = 0; chosen && i < profile->frames.copies.nr && !is_nameless(profile, chosen); i++) {
		const struct kstrobe_named_frame *frame = kstrobe_profile_get_frame(profile, i);

		if (frame->file == chosen->file && frame->build == chosen->build && is_nameless(profile, frame))
			chosen = frame;
	}
	if (chosen)
		need_mapping(dictionary, chosen);
}

bool kstrobe_dictionary_get_mapping(const struct kstrobe_dictionary *dictionary, uint32_t id,
				    struct kstrobe_dictionary_mapping *mapping)
{
	const struct kstrobe_profile *profile = dictionary->view->profile;
	const struct kstrobe_pair *key;
	const char *build;

	if (id > dictionary->mappings.keys.nr)
		return false;
	key = &dictionary->mappings.keys.at[id - 1];
	build = kstrobe_profile_text(profile, (uint32_t)key->b);
	*mapping = (struct kstrobe_dictionary_mapping) {
		.file = key->a & FILELESS ? kstrobe_languages[(uint32_t)key->a].file : kstrobe_profile_text(profile, key->a),
		.build_id = kstrobe_starts_with(build, KSTROBE_BUILD_BY_CODE) ? "" : build,
		.has_functions = !(key->b & NAMELESS),
		.has_lines = !(key->b & NAMELESS) && dictionary->mappings.counts.at[id - 1],
	};
	return true;
}
