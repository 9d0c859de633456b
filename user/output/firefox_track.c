// SPDX-License-Identifier: GPL-2.0-only
/* The tables of one track of the Firefox Profiler, in version 49 of its processed format. */
#include "output/firefox_track.h"
#include "output/json_string.h"

#define NSEC_PER_USEC	1000
#define MAX_NODES	(1UL << 18)
#define MAX_MARK	64

/* A frame's category is its language, or else one of these. */
enum { SLEEPING = KSTROBE_NR_LANGUAGES, WAITING, NR_CATEGORIES };

/* The viewer takes the first grey category for its default. */
static const char *const colours[NR_CATEGORIES] = {
	[KSTROBE_LANGUAGE_KERNEL] = "orange", [KSTROBE_LANGUAGE_MARK] = "grey", [SLEEPING] = "lightblue", [WAITING] = "red",
};

enum { SAMPLE_STACK, SAMPLE_TIME, SAMPLE_WEIGHT, SAMPLE_CPU_TIME, SAMPLE_WIDTH };
enum { MARKER_NAME, MARKER_START, MARKER_END, MARKER_CATEGORY, MARKER_WIDTH };
enum { STACK_PREFIX, STACK_FRAME, STACK_CATEGORY, STACK_WIDTH };
enum { FRAME_FUNCTION, FRAME_LINE, FRAME_CATEGORY, FRAME_WIDTH };
enum { FUNCTION_NAME, FUNCTION_SOURCE, FUNCTION_RESOURCE, FUNCTION_IS_SCRIPT, FUNCTION_WIDTH };
enum { RESOURCE_LIBRARY, RESOURCE_NAME, RESOURCE_WIDTH };

static const struct kstrobe_column marker_columns[] = {
	{ .name = "name", .cell = MARKER_NAME },
	{ .name = "startTime", .cell = MARKER_START, .type = KSTROBE_CELL_MILLISECONDS },
	{ .name = "endTime", .cell = MARKER_END, .type = KSTROBE_CELL_MILLISECONDS },
	{ .name = "category", .cell = MARKER_CATEGORY },
	{ .name = "phase", .constant = "1" },	/* an interval */
	{ .name = "data", .constant = "null" },
	{ NULL },
};

static const struct kstrobe_column stack_columns[] = {
	{ .name = "prefix", .cell = STACK_PREFIX, .type = KSTROBE_CELL_OPTIONAL },
	{ .name = "frame", .cell = STACK_FRAME },
	{ .name = "category", .cell = STACK_CATEGORY },
	{ .name = "subcategory", .constant = "0" },
	{ NULL },
};

static const struct kstrobe_column frame_columns[] = {
	{ .name = "func", .cell = FRAME_FUNCTION },
	{ .name = "line", .cell = FRAME_LINE, .type = KSTROBE_CELL_OPTIONAL },
	{ .name = "category", .cell = FRAME_CATEGORY },
	{ .name = "subcategory", .constant = "0" },
	{ .name = "address", .constant = "-1" },
	{ .name = "inlineDepth", .constant = "0" },
	{ .name = "column", .constant = "null" },
	{ .name = "nativeSymbol", .constant = "null" },
	{ .name = "innerWindowID", .constant = "0" },
	{ .name = "implementation", .constant = "null" },
	{ NULL },
};

static const struct kstrobe_column function_columns[] = {
	{ .name = "name", .cell = FUNCTION_NAME },
	{ .name = "fileName", .cell = FUNCTION_SOURCE, .type = KSTROBE_CELL_OPTIONAL },
	{ .name = "resource", .cell = FUNCTION_RESOURCE, .type = KSTROBE_CELL_INDEX },
	{ .name = "isJS", .cell = FUNCTION_IS_SCRIPT, .type = KSTROBE_CELL_BOOL },
	{ .name = "relevantForJS", .constant = "false" },
	{ .name = "lineNumber", .constant = "null" },
	{ .name = "columnNumber", .constant = "null" },
	{ NULL },
};

static const struct kstrobe_column resource_columns[] = {
	{ .name = "lib", .cell = RESOURCE_LIBRARY },
	{ .name = "name", .cell = RESOURCE_NAME },
	{ .name = "type", .constant = "1" },	/* a library */
	{ .name = "host", .constant = "null" },
	{ NULL },
};

/* The columns of the samples depend on the event. */
static const struct {
	const char *name;
	unsigned int width;
	const struct kstrobe_column *columns;
} layouts[KSTROBE_FIREFOX_NR_TABLES] = {
	[KSTROBE_FIREFOX_SAMPLES] = { .name = "samples", .width = SAMPLE_WIDTH },
	[KSTROBE_FIREFOX_MARKERS] = { .name = "markers", .width = MARKER_WIDTH, .columns = marker_columns },
	[KSTROBE_FIREFOX_STACKS] = { .name = "stackTable", .width = STACK_WIDTH, .columns = stack_columns },
	[KSTROBE_FIREFOX_FRAMES] = { .name = "frameTable", .width = FRAME_WIDTH, .columns = frame_columns },
	[KSTROBE_FIREFOX_FUNCTIONS] = { .name = "funcTable", .width = FUNCTION_WIDTH, .columns = function_columns },
	[KSTROBE_FIREFOX_RESOURCES] = { .name = "resourceTable", .width = RESOURCE_WIDTH, .columns = resource_columns },
};

static const char *category_name(unsigned int category)
{
	if (category < KSTROBE_NR_LANGUAGES)
		return kstrobe_languages[category].name;
	return category == SLEEPING ? kstrobe_sleep_event.histogram : kstrobe_wait_event.histogram;
}

static const char *category_colour(unsigned int category)
{
	if (colours[category])
		return colours[category];
	return kstrobe_languages[category].kind == KSTROBE_CODE_JIT ? "green" : "yellow";
}

void kstrobe_firefox_write_categories(FILE *to)
{
	unsigned int i;

	for (i = 0; i < NR_CATEGORIES; i++)
		fprintf(to, "%s{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}", i ? "," : "[", category_name(i),
			category_colour(i));
	putc(']', to);
}

void kstrobe_firefox_track_init(struct kstrobe_firefox_track *track, struct kstrobe_firefox *shared, uint32_t event)
{
	size_t i;

	*track = (struct kstrobe_firefox_track) { .shared = shared, .event = event };
	for (i = 0; i < KSTROBE_FIREFOX_NR_TABLES; i++)
		kstrobe_rows_init(&track->tables[i], layouts[i].width, kstrobe_view_spill_limit(shared->view));
}

void kstrobe_firefox_track_deinit(struct kstrobe_firefox_track *track)
{
	size_t i;

	for (i = 0; i < KSTROBE_FIREFOX_NR_TABLES; i++)
		kstrobe_rows_deinit(&track->tables[i]);
	kstrobe_strings_deinit(&track->strings);
	kstrobe_pairs_deinit(&track->resources);
	kstrobe_pairs_deinit(&track->functions);
	kstrobe_pairs_deinit(&track->frames);
	kstrobe_tally_deinit(&track->known_frames);
	kstrobe_pairs_deinit(&track->nodes);
	kstrobe_tally_deinit(&track->known_stacks);
}

/* Keeps an error, and returns 0 in its place. */
static uint64_t checked(struct kstrobe_firefox_track *track, int result)
{
	if (result < 0 && !track->shared->error)
		track->shared->error = result;
	return MAX(result, 0);
}

static uint64_t need_string(struct kstrobe_firefox_track *track, const char *text)
{
	return checked(track, kstrobe_strings_add(&track->strings, text));
}

/* Returns the number of the key in @keys. If that is new, @cells become a new row of the table. */
static uint64_t need_row(struct kstrobe_firefox_track *track, enum kstrobe_firefox_table table, struct kstrobe_pairs *keys,
			 struct kstrobe_pair key, const uint64_t *cells)
{
	size_t known = keys->nr;
	uint64_t number = checked(track, kstrobe_pairs_intern(keys, key.a, key.b));

	if (number == known)
		checked(track, kstrobe_rows_add(&track->tables[table], cells));
	return number;
}

static uint64_t need_resource(struct kstrobe_firefox_track *track, const struct kstrobe_named_frame *frame)
{
	const char *file = kstrobe_profile_text(track->shared->view->profile, frame->file);
	uint64_t cells[RESOURCE_WIDTH];

	cells[RESOURCE_LIBRARY] = checked(track, kstrobe_pairs_intern(&track->shared->libraries, frame->file, frame->build));
	cells[RESOURCE_NAME] = need_string(track, kstrobe_basename(file));
	return need_row(track, KSTROBE_FIREFOX_RESOURCES, &track->resources, (struct kstrobe_pair) { .a = cells[RESOURCE_LIBRARY] }, cells);
}

/* @function is a row of the table of functions. Returns a row of the table of frames. */
static uint64_t need_frame_row(struct kstrobe_firefox_track *track, const uint64_t function[FUNCTION_WIDTH], uint32_t line,
			       unsigned int category)
{
	const struct kstrobe_pair key = { .a = function[FUNCTION_NAME] << 32 | function[FUNCTION_SOURCE], .b = function[FUNCTION_RESOURCE] };
	const uint64_t cells[FRAME_WIDTH] = {
		[FRAME_FUNCTION] = need_row(track, KSTROBE_FIREFOX_FUNCTIONS, &track->functions, key, function),
		[FRAME_LINE] = line ? line + 1ULL : 0,
		[FRAME_CATEGORY] = category,
	};

	return need_row(track, KSTROBE_FIREFOX_FRAMES, &track->frames,
			(struct kstrobe_pair) { .a = cells[FRAME_FUNCTION] << 32 | line, .b = category }, cells);
}

static uint64_t need_frame(struct kstrobe_firefox_track *track, uint32_t number)
{
	const struct kstrobe_profile *profile = track->shared->view->profile;
	const struct kstrobe_named_frame *frame = kstrobe_profile_get_frame(profile, number);
	int row = kstrobe_tally_recall(&track->known_frames, number, 0);
	uint64_t function[FUNCTION_WIDTH] = { [FUNCTION_IS_SCRIPT] = kstrobe_languages[frame->language].kind == KSTROBE_CODE_JIT };

	if (row >= 0)
		return row;
	function[FUNCTION_NAME] = need_string(track, kstrobe_profile_text(profile, frame->name));
	if (frame->source)
		function[FUNCTION_SOURCE] = need_string(track, kstrobe_profile_text(profile, frame->source)) + 1;
	if (frame->file)
		function[FUNCTION_RESOURCE] = need_resource(track, frame) + 1;
	row = (int)need_frame_row(track, function, frame->line, frame->language);
	return checked(track, kstrobe_tally_remember(&track->known_frames, number, 0, row));
}

/* A stack is the number of its node plus one, or 0 if it is empty. Returns the one in which @stack has called @frame. */
static uint64_t push(struct kstrobe_firefox_track *track, uint64_t stack, uint64_t frame, unsigned int category)
{
	const uint64_t cells[STACK_WIDTH] = {
		[STACK_PREFIX] = stack ? track->nr_older_nodes + stack : 0, [STACK_FRAME] = frame, [STACK_CATEGORY] = category,
	};

	return need_row(track, KSTROBE_FIREFOX_STACKS, &track->nodes, (struct kstrobe_pair) { .a = stack, .b = frame }, cells) + 1;
}

static uint64_t push_mark(struct kstrobe_firefox_track *track, uint64_t stack, const char *text, unsigned int category)
{
	const uint64_t function[FUNCTION_WIDTH] = { [FUNCTION_NAME] = need_string(track, text) };

	return push(track, stack, need_frame_row(track, function, 0, category), category);
}

static unsigned int category_of_state(const char *state)
{
	return strcmp(state, kstrobe_wait_event.state) == 0 ? WAITING : SLEEPING;
}

static uint64_t make_stack(struct kstrobe_firefox_track *track, const struct kstrobe_logged_sample *logged)
{
	struct kstrobe_firefox *shared = track->shared;
	const struct kstrobe_numbers *frames = &shared->stacks.frames;
	const struct kstrobe_bucket *bucket = &logged->sample.bucket;
	const char *state = kstrobe_view_state(shared->view, bucket->event), *reason = kstrobe_cut_reason(bucket->end);
	char mark[MAX_MARK];
	uint64_t stack = 0;
	size_t i;

	checked(track, kstrobe_stack_reader_unroll(&shared->stacks, logged->stack_id));
	if (reason) {
		snprintf(mark, sizeof(mark), KSTROBE_CUT_MARK "%s]", reason);
		stack = push_mark(track, stack, mark, KSTROBE_LANGUAGE_MARK);
	}
	for (i = frames->nr; i--;)
		stack = push(track, stack, need_frame(track, frames->at[i]),
			     kstrobe_profile_get_frame(shared->view->profile, frames->at[i])->language);
	if (state)
		stack = push_mark(track, stack, state, category_of_state(state));
	/* The viewer does not count a sample that has no stack. */
	return stack ? stack : push_mark(track, stack, KSTROBE_UNKNOWN_NAME, KSTROBE_LANGUAGE_MARK);
}

/* Returns a row of the table of stacks. */
static uint64_t need_stack(struct kstrobe_firefox_track *track, const struct kstrobe_logged_sample *logged)
{
	uint64_t labels = (uint64_t)logged->sample.bucket.event << 32 | logged->sample.bucket.end;
	int stack;

	if (track->nodes.nr >= MAX_NODES || track->known_stacks.keys.nr >= MAX_NODES) {
		kstrobe_tally_deinit(&track->known_stacks);
		track->known_stacks = (struct kstrobe_tally) { 0 };
	}
	if (track->nodes.nr >= MAX_NODES) {
		track->nr_older_nodes += track->nodes.nr;
		kstrobe_pairs_deinit(&track->nodes);
		track->nodes = (struct kstrobe_pairs) { 0 };
	}
	stack = kstrobe_tally_recall(&track->known_stacks, logged->stack_id, labels);
	if (stack < 0)
		stack = kstrobe_tally_remember(&track->known_stacks, logged->stack_id, labels, (int)make_stack(track, logged));
	return track->nr_older_nodes + checked(track, stack) - 1;
}

/* The viewer searches the times, so none may come before that of the row above. */
static void add_row(struct kstrobe_firefox_track *track, uint64_t cells[SAMPLE_WIDTH], uint64_t time)
{
	track->last_time = MAX(track->last_time, time);
	cells[SAMPLE_TIME] = track->last_time;
	checked(track, kstrobe_rows_add(&track->tables[KSTROBE_FIREFOX_SAMPLES], cells));
}

static void add_marker(struct kstrobe_firefox_track *track, const char *state, uint64_t start, uint64_t length)
{
	unsigned int category = category_of_state(state);
	const uint64_t cells[MARKER_WIDTH] = {
		[MARKER_NAME] = need_string(track, category_name(category)), [MARKER_START] = start, [MARKER_END] = start + length,
		[MARKER_CATEGORY] = category,
	};

	checked(track, kstrobe_rows_add(&track->tables[KSTROBE_FIREFOX_MARKERS], cells));
}

void kstrobe_firefox_track_add(struct kstrobe_firefox_track *track, const struct kstrobe_logged_sample *logged,
			       struct kstrobe_amount amount)
{
	const struct kstrobe_view *view = track->shared->view;
	const struct kstrobe_profile_sample *sample = &logged->sample;
	const struct kstrobe_event *event = kstrobe_view_event(view, sample->bucket.event);
	uint64_t weight = kstrobe_view_exact_weight(view, sample->bucket.event, amount);
	uint64_t time = sample->time - MIN(sample->time, view->profile->start), step = track->shared->max_sleep;
	uint64_t cells[SAMPLE_WIDTH] = {
		[SAMPLE_STACK] = need_stack(track, logged),
		[SAMPLE_CPU_TIME] = kstrobe_event_is(event, KSTROBE_EVENT_CLOCK) ? amount.sum / NSEC_PER_USEC : 0,
	};
	uint64_t length = 0;

	if (kstrobe_event_is(event, KSTROBE_EVENT_INTERVAL) && sample->amount != KSTROBE_NO_AMOUNT) {
		add_marker(track, event->type.state, time, sample->amount);
		if (kstrobe_view_is_timed(view, sample->bucket.event))
			length = MIN(sample->amount, view->profile->end - view->profile->start);
	}
	/* The viewer puts all of a sample's weight at its time, so a range within a long sleep needs samples of its own. */
	for (; length > step; length -= step) {
		cells[SAMPLE_WEIGHT] = step * sample->count;
		add_row(track, cells, time);
		weight -= cells[SAMPLE_WEIGHT];
		time += step;
	}
	cells[SAMPLE_WEIGHT] = weight;
	add_row(track, cells, time);
}

static void write_samples(struct kstrobe_firefox_track *track)
{
	const struct kstrobe_view *view = track->shared->view;
	bool is_timed = kstrobe_view_is_timed(view, track->event);
	bool has_cpu_time = kstrobe_event_is(kstrobe_view_event(view, track->event), KSTROBE_EVENT_CLOCK) ||
			    (view->wall_clock && !strcmp(kstrobe_view_heading(view, track->event), KSTROBE_WALL_CLOCK_NAME));
	const char *weight_type = strcmp(kstrobe_view_unit(view, track->event), KSTROBE_BYTES) == 0 ? "bytes" : "samples";
	const struct kstrobe_column columns[] = {
		{ .name = "stack", .cell = SAMPLE_STACK },
		{ .name = "time", .cell = SAMPLE_TIME, .type = KSTROBE_CELL_MILLISECONDS },
		{ .name = "weight", .cell = SAMPLE_WEIGHT, .type = is_timed ? KSTROBE_CELL_MILLISECONDS : KSTROBE_CELL_NUMBER },
		{ .name = has_cpu_time ? "threadCPUDelta" : NULL, .cell = SAMPLE_CPU_TIME },
		{ NULL },
	};

	fprintf(track->shared->to, "\"weightType\":\"%s\",", is_timed ? "tracing-ms" : weight_type);
	checked(track, kstrobe_rows_write(&track->tables[KSTROBE_FIREFOX_SAMPLES], columns, track->shared->to));
}

void kstrobe_firefox_track_write(struct kstrobe_firefox_track *track)
{
	FILE *to = track->shared->to;
	size_t i;

	for (i = 0; i < KSTROBE_FIREFOX_NR_TABLES; i++) {
		fprintf(to, "\"%s\":{", layouts[i].name);
		if (i == KSTROBE_FIREFOX_SAMPLES)
			write_samples(track);
		else
			checked(track, kstrobe_rows_write(&track->tables[i], layouts[i].columns, to));
		fputs("},", to);
	}
	fputs("\"nativeSymbols\":{\"address\":[],\"functionSize\":[],\"libIndex\":[],\"name\":[],\"length\":0},\"stringArray\":[", to);
	for (i = 0; i < track->strings.copies.nr; i++) {
		fputs(i ? "," : "", to);
		kstrobe_json_write_string(kstrobe_strings_get(&track->strings, i), to, &track->shared->error);
	}
	putc(']', to);
}
