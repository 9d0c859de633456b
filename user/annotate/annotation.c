// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts one function's samples by source line and by instruction. The stacks are read twice. The
 * first reading tells which listings have samples, and so which files are worth looking for.
 */
#include "annotate/annotation.h"
#include "annotate/matching.h"
#include "profile/readers.h"

#define NONE UINT32_MAX

/* Where the samples of one of the function's frames are counted. Each index may be NONE. */
struct site {
	const struct kstrobe_named_frame *frame;
	bool is_sampled;
	uint32_t listing, instruction, line;
};

struct counter {
	struct kstrobe_annotation *annotation;
	struct kstrobe_annotator *annotator;
	const struct kstrobe_view *view;
	DECLARE_ARRAY(struct site, sites);
	struct kstrobe_numbers by_frame;	/* For each of the profile's frames, its site plus one. */
	struct kstrobe_pairs listing_keys, line_keys;
	uint64_t nr_stacks;
};

int kstrobe_annotator_init(struct kstrobe_annotator *annotator, const struct kstrobe_profile *profile,
			   const struct kstrobe_annotate_opts *opts)
{
	*annotator = (struct kstrobe_annotator) { .opts = opts };
	kstrobe_sources_init(&annotator->sources, opts, profile->origin.wall);
	return kstrobe_match_frames(&annotator->frames, profile, opts->function);
}

void kstrobe_annotator_deinit(struct kstrobe_annotator *annotator)
{
	size_t i;

	kstrobe_sources_deinit(&annotator->sources);
	for (i = 0; i < annotator->files.nr; i++)
		kstrobe_code_file_destroy(annotator->files.at[i]);
	free(annotator->files.at);
	kstrobe_pairs_deinit(&annotator->file_keys);
	free(annotator->frames.at);
}

static uint64_t file_key(const struct kstrobe_named_frame *frame)
{
	return (uint64_t)frame->file << 32 | frame->build;
}

/* Returns NULL if memory ran out. */
static const struct kstrobe_code_file *get_file(struct kstrobe_annotator *annotator, const struct kstrobe_profile *profile,
						const struct kstrobe_named_frame *frame)
{
	int index = kstrobe_pairs_find(&annotator->file_keys, file_key(frame), frame->language);
	struct kstrobe_code_file *file;

	if (index >= 0)
		return annotator->files.at[index];
	if (kstrobe_array_reserve(&annotator->files, annotator->files.nr + 1))
		return NULL;
	file = kstrobe_code_file_create(profile, frame, annotator->opts);
	if (!file)
		return NULL;
	annotator->files.at[annotator->files.nr++] = file;
	return kstrobe_pairs_add(&annotator->file_keys, file_key(frame), frame->language) < 0 ? NULL : file;
}

/* Reading the stacks */

static void weigh(struct kstrobe_weights *weights, uint64_t stack, uint64_t weight, bool is_self)
{
	if (weights->last_stack == stack)
		return;
	weights->last_stack = stack;
	weights->total += weight;
	weights->self += is_self ? weight : 0;
}

typedef void (*count_fn)(struct counter *counter, struct site *site, uint64_t weight, bool is_self);

static void count_listing(struct counter *counter, struct site *site, uint64_t weight, bool is_self)
{
	struct kstrobe_listing *listing = &counter->annotation->listings.at[site->listing];

	site->is_sampled = true;
	listing->has_own_code |= site->frame->kind != KSTROBE_CODE_INLINED;
	listing->max_offset = MAX(listing->max_offset, site->frame->offset);
	weigh(&listing->weights, counter->nr_stacks, weight, is_self);
	weigh(&counter->annotation->weights, counter->nr_stacks, weight, is_self);
}

static void count_location(struct counter *counter, struct site *site, uint64_t weight, bool is_self)
{
	struct kstrobe_annotation *annotation = counter->annotation;

	if (site->line != NONE)
		weigh(&annotation->lines.at[site->line].weights, counter->nr_stacks, weight, is_self);
	if (site->instruction != NONE)
		weigh(&annotation->listings.at[site->listing].by_instruction[site->instruction], counter->nr_stacks,
		      weight, is_self);
}

static void count_stack(struct counter *counter, const struct kstrobe_numbers *frames, uint64_t weight, count_fn count)
{
	bool is_self = true;
	size_t i;

	counter->nr_stacks++;
	counter->annotation->whole += weight;
	for (i = 0; i < frames->nr; i++) {
		uint32_t site_plus_one = counter->by_frame.at[frames->at[i]];

		if (site_plus_one)
			count(counter, &counter->sites.at[site_plus_one - 1], weight, is_self);
		if (kstrobe_profile_get_frame(counter->view->profile, frames->at[i])->kind != KSTROBE_CODE_INLINED)
			is_self = false;
	}
}

static int count_stacks(struct counter *counter, count_fn count)
{
	const struct kstrobe_view *view = counter->view;
	bool *events = kstrobe_view_shown_events(view);
	struct kstrobe_stack_reader stacks;
	struct kstrobe_sum_reader sums;
	int result;

	if (!events)
		return -ENOMEM;
	counter->annotation->whole = 0;
	kstrobe_sum_reader_init(&sums, view->profile, events);
	kstrobe_stack_reader_init(&stacks, view->profile);
	while ((result = kstrobe_sum_reader_next(&sums)) > 0) {
		const struct kstrobe_sum *sum = &sums.current;

		result = kstrobe_stack_reader_unroll(&stacks, sum->stack_id);
		if (result)
			break;
		count_stack(counter, &stacks.frames, kstrobe_view_exact_weight(view, sum->bucket.event, sum->amount), count);
	}
	kstrobe_stack_reader_deinit(&stacks);
	kstrobe_sum_reader_deinit(&sums);
	free(events);
	return result;
}

/* Making the places to count in */

/* Only code from a file has an address. The other kinds go by their names. */
static int add_site(struct counter *counter, uint32_t number)
{
	const struct kstrobe_named_frame *frame = kstrobe_profile_get_frame(counter->view->profile, number);
	uint64_t start = frame->address && frame->build ? frame->address - frame->offset : frame->name;
	int listing = kstrobe_pairs_intern(&counter->listing_keys, file_key(frame), start);
	struct kstrobe_annotation *annotation = counter->annotation;

	if (listing < 0)
		return listing;
	if (kstrobe_array_extend(&annotation->listings, listing + 1UL))
		return -ENOMEM;
	annotation->listings.at[listing].frame = frame;
	counter->by_frame.at[number] = counter->sites.nr + 1;
	return kstrobe_array_push(&counter->sites, (struct site) {
		.frame = frame, .listing = listing, .instruction = NONE, .line = NONE,
	});
}

static int heaviest_first(const void *a, const void *b)
{
	const struct kstrobe_listing *left = a, *right = b;

	if (left->weights.total != right->weights.total)
		return COMPARE(right->weights.total, left->weights.total);
	if (left->frame->address != right->frame->address)
		return COMPARE(left->frame->address, right->frame->address);
	return COMPARE(left->frame, right->frame);
}

static int heaviest_index_first(const void *a, const void *b, void *context)
{
	const struct kstrobe_listing *listings = context;

	return heaviest_first(&listings[*(const uint32_t *)a], &listings[*(const uint32_t *)b]);
}

/* The sites have the listings' indexes, so the listings themselves are not sorted yet. */
static int choose_listings(struct kstrobe_annotation *annotation, uint64_t most)
{
	size_t i, nr = annotation->listings.nr;
	uint32_t *order = calloc(nr + 1, sizeof(*order));

	if (!order)
		return kstrobe_no_memory();
	for (i = 0; i < nr; i++)
		order[i] = i;
	qsort_r(order, nr, sizeof(*order), heaviest_index_first, annotation->listings.at);
	for (i = 0; i < MIN(nr, most); i++) {
		struct kstrobe_listing *listing = &annotation->listings.at[order[i]];

		listing->is_wanted = listing->weights.total;
	}
	free(order);
	return 0;
}

/* A listing that cannot be disassembled keeps the reason. Returns 0 or -ENOMEM. */
static int prepare_listing(const struct counter *counter, struct kstrobe_listing *listing)
{
	const struct kstrobe_profile *profile = counter->view->profile;
	int error;

	listing->file = get_file(counter->annotator, profile, listing->frame);
	if (!listing->file)
		return kstrobe_no_memory();
	error = kstrobe_code_file_locate(listing->file, profile, listing->frame, listing->max_offset, &listing->range);
	if (!error && listing->is_wanted)
		error = kstrobe_objdump(&listing->instructions, counter->annotator->opts->objdump, listing->file,
					&listing->range);
	if (error) {
		listing->failure = strdup(kstrobe_last_error());
		return listing->failure ? 0 : kstrobe_no_memory();
	}
	listing->by_instruction = calloc(listing->instructions.nr + 1, sizeof(*listing->by_instruction));
	return listing->by_instruction ? 0 : kstrobe_no_memory();
}

/* A frame keeps its recorded line. One that has none gets it from the file, as every kernel frame does. */
static int find_line(struct counter *counter, struct site *site, uint64_t address)
{
	const struct kstrobe_listing *listing = &counter->annotation->listings.at[site->listing];
	struct kstrobe_lines *lines = kstrobe_code_file_lines(listing->file);
	struct kstrobe_scope scopes[KSTROBE_MAX_SCOPES];
	int source, line;

	scopes[0] = (struct kstrobe_scope) { .line = site->frame->line };
	if (site->frame->source)
		scopes[0].source = kstrobe_profile_text(counter->view->profile, site->frame->source);
	else if (lines && listing->range.base && site->frame->kind != KSTROBE_CODE_INLINED)
		kstrobe_lines_find(lines, address, scopes);
	if (!scopes[0].source)
		return 0;

	source = kstrobe_sources_get(&counter->annotator->sources, listing->file, address, scopes[0].source);
	line = source < 0 ? source : kstrobe_pairs_intern(&counter->line_keys, source, scopes[0].line);
	if (line < 0)
		return line;
	site->line = line;
	if ((size_t)line < counter->annotation->lines.nr)
		return 0;
	return kstrobe_array_push(&counter->annotation->lines,
				  (struct kstrobe_annotated_line) { .source = source, .line = scopes[0].line });
}

/* A caller's address lies within its call, so the instruction is the last one that starts at or before it. */
static int prepare_site(struct counter *counter, struct site *site)
{
	const struct kstrobe_listing *listing = &counter->annotation->listings.at[site->listing];
	uint64_t address = listing->range.base + site->frame->offset;
	size_t rank = listing->failure ? 0 : kstrobe_array_rank(&listing->instructions, address, address);

	if (rank)
		site->instruction = rank - 1;
	return counter->annotator->opts->shows_lines ? find_line(counter, site, address) : 0;
}

static int prepare(struct counter *counter)
{
	const struct kstrobe_annotate_opts *opts = counter->annotator->opts;
	struct kstrobe_annotation *annotation = counter->annotation;
	int error = choose_listings(annotation, opts->shows_instructions ? opts->max_listings : 0);
	size_t i;

	for (i = 0; i < annotation->listings.nr && !error; i++) {
		if (annotation->listings.at[i].weights.total)
			error = prepare_listing(counter, &annotation->listings.at[i]);
	}
	for (i = 0; i < counter->sites.nr && !error; i++) {
		const struct site *site = &counter->sites.at[i];

		if (site->is_sampled && annotation->listings.at[site->listing].file)
			error = prepare_site(counter, &counter->sites.at[i]);
	}
	return error;
}

static int by_line(const void *a, const void *b)
{
	const struct kstrobe_annotated_line *left = a, *right = b;

	if (left->source_weight != right->source_weight)
		return COMPARE(right->source_weight, left->source_weight);
	return left->source != right->source ? COMPARE(left->source, right->source) : COMPARE(left->line, right->line);
}

static int sort_lines(struct kstrobe_annotation *annotation, size_t nr_sources)
{
	uint64_t *by_source = calloc(nr_sources + 1, sizeof(*by_source));
	size_t i;

	if (!by_source)
		return kstrobe_no_memory();
	for (i = 0; i < annotation->lines.nr; i++)
		by_source[annotation->lines.at[i].source] += annotation->lines.at[i].weights.total;
	for (i = 0; i < annotation->lines.nr; i++)
		annotation->lines.at[i].source_weight = by_source[annotation->lines.at[i].source];
	free(by_source);
	kstrobe_array_sort(&annotation->lines, by_line);
	return 0;
}

static int count_all(struct counter *counter)
{
	const struct kstrobe_numbers *frames = &counter->annotator->frames;
	struct kstrobe_annotation *annotation = counter->annotation;
	int error = kstrobe_array_extend(&counter->by_frame, counter->view->profile->frames.copies.nr);
	size_t i;

	for (i = 0; i < frames->nr && !error; i++)
		error = add_site(counter, frames->at[i]);
	if (error || !counter->by_frame.at || !counter->sites.at)
		return error;
	error = count_stacks(counter, count_listing);
	if (!error)
		error = prepare(counter);
	if (!error)
		error = count_stacks(counter, count_location);
	if (!error)
		error = sort_lines(annotation, counter->annotator->sources.all.nr);
	if (error)
		return error;

	kstrobe_array_sort(&annotation->listings, heaviest_first);
	while (annotation->listings.nr && !annotation->listings.at[annotation->listings.nr - 1].weights.total)
		annotation->listings.nr--;
	return 0;
}

int kstrobe_annotation_init(struct kstrobe_annotation *annotation, struct kstrobe_annotator *annotator,
			    const struct kstrobe_view *view)
{
	struct counter counter = { .annotation = annotation, .annotator = annotator, .view = view };
	int error;

	*annotation = (struct kstrobe_annotation) { 0 };
	error = count_all(&counter);
	free(counter.sites.at);
	free(counter.by_frame.at);
	kstrobe_pairs_deinit(&counter.listing_keys);
	kstrobe_pairs_deinit(&counter.line_keys);
	return error;
}

void kstrobe_annotation_deinit(struct kstrobe_annotation *annotation)
{
	size_t i;

	for (i = 0; i < annotation->listings.nr; i++) {
		struct kstrobe_listing *listing = &annotation->listings.at[i];

		kstrobe_instructions_deinit(&listing->instructions);
		free(listing->by_instruction);
		free(listing->failure);
	}
	free(annotation->listings.at);
	free(annotation->lines.at);
}
