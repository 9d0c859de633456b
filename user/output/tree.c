// SPDX-License-Identifier: GPL-2.0-only
/* A profile as the tree of labels that a folded stack or a flame graph shows. */
#include <stdarg.h>

#include "base/log.h"
#include "base/text.h"
#include "output/tree.h"
#include "output/units.h"

#define ROOT 0

struct grower {
	struct kstrobe_tree *tree;
	const struct kstrobe_view *view;
	struct kstrobe_pairs label_keys;	/* a text and a kind */
	int *frame_labels, *root_labels;	/* by frame, and by string; plus one */
	int callee;				/* the string of the view's callers_of */
	bool by_weight;
	struct kstrobe_tally nodes;		/* a parent and a label, with its own samples */
	DECLARE_ARRAY(uint64_t, before);	/* the first nodes' own, in the baseline */
	DECLARE_ARRAY(uint32_t, path);
};

const char *kstrobe_label_suffix(const struct kstrobe_label *label)
{
	return kstrobe_code_suffix(label->kind);
}

static int add_text(struct kstrobe_strings *texts, const char *raw)
{
	char *clean = kstrobe_text_copy(raw);
	int text = clean ? kstrobe_strings_add(texts, clean) : -ENOMEM;

	free(clean);
	return text;
}

__printf(4, 5)
static int add_label(struct grower *grower, unsigned int kind, const char *file, const char *format,
		     ...)
{
	struct kstrobe_tree *tree = grower->tree;
	va_list arguments;
	int text, label;
	char *raw;

	va_start(arguments, format);
	text = vasprintf(&raw, format, arguments);
	va_end(arguments);
	if (text < 0)
		return kstrobe_no_memory();
	text = add_text(&tree->texts, *raw ? raw : "[no name]");
	free(raw);

	label = text < 0 ? text : kstrobe_pairs_intern(&grower->label_keys, text, kind);
	if (label < (int)tree->labels.nr)
		return label;
	return kstrobe_array_push(&tree->labels, (struct kstrobe_label) {
		kstrobe_strings_get(&tree->texts, text), file, kind }) ?: label;
}

static int frame_label(struct grower *grower, uint32_t number)
{
	const struct kstrobe_profile *profile = grower->view->profile;
	const struct kstrobe_named_frame *frame = kstrobe_profile_get_frame(profile, number);
	const char *name = kstrobe_profile_text(profile, frame->name);
	const char *file = kstrobe_profile_text(profile, frame->file);
	int label = grower->frame_labels[number] - 1;

	if (label >= 0)
		return label;
	if (grower->view->flags & KSTROBE_WRITE_LINES && frame->source && frame->line)
		label = add_label(grower, frame->kind, file, "%s (%s:%u)", name,
				  kstrobe_basename(kstrobe_profile_text(profile, frame->source)),
				  frame->line);
	else
		label = add_label(grower, frame->kind, file, "%s", name);
	if (label >= 0)
		grower->tree->labels.at[label].raw = name;
	grower->frame_labels[number] = label + 1;
	return label;
}

static int push(struct grower *grower, int label)
{
	return label < 0 ? label : kstrobe_array_push(&grower->path, label);
}

static int root_label(struct grower *grower, uint32_t comm)
{
	int label = grower->root_labels[comm] - 1;

	if (label < 0)
		label = add_label(grower, KSTROBE_LABEL_THREAD, "", "%s",
				  kstrobe_profile_text(grower->view->profile, comm));
	grower->root_labels[comm] = label + 1;
	return label;
}

/* With callers to show, the stack is cut down to the innermost call of their function. */
static uint32_t shown_stack(const struct grower *grower, uint32_t stack)
{
	const struct kstrobe_profile *profile = grower->view->profile;

	while (grower->view->callers_of && stack != KSTROBE_EMPTY_STACK &&
	       (int)kstrobe_profile_leaf_frame(profile, stack)->name != grower->callee)
		stack = kstrobe_profile_callers(profile, stack);
	return stack;
}

/* Another tool's folded stacks may start with a function, where ours have a thread's name. */
static bool root_is_callee(const struct grower *grower, const struct kstrobe_bucket *bucket)
{
	return (int)bucket->comm == grower->callee && !grower->view->profile->origin.wall;
}

/* Its labels, from the leaf to the root. */
static int make_path(struct grower *grower, const struct kstrobe_bucket *bucket, bool inverted)
{
	const struct kstrobe_view *view = grower->view;
	const char *state = view->callers_of ? NULL : kstrobe_view_state(view, bucket->event);
	const char *reason = kstrobe_cut_reason(bucket->end);
	uint32_t stack = bucket->stack;
	int error = 0, event = 0;

	grower->path.nr = 0;
	if (view->several && !view->only)
		event = 1 + add_label(grower, KSTROBE_LABEL_EVENT, "", "[%s]",
				      kstrobe_view_heading(view, bucket->event));
	if (event && inverted)
		error = push(grower, event - 1);
	if (state && !error)
		error = push(grower, add_label(grower, KSTROBE_LABEL_STATE, "", "%s", state));
	for (; stack != KSTROBE_EMPTY_STACK && !error;
	     stack = kstrobe_profile_callers(view->profile, stack))
		error = push(grower,
			     frame_label(grower, kstrobe_profile_leaf(view->profile, stack)));
	if (event && !inverted && !error)
		error = push(grower, event - 1);
	if (reason && !error)
		error = push(grower, add_label(grower, KSTROBE_LABEL_CUT, "", "[cut: %s]", reason));
	return error ?: push(grower, root_label(grower, bucket->comm));
}

/* Returns its node, which is the root if it is not shown. */
static int add_bucket(struct grower *grower, size_t index)
{
	const struct kstrobe_view *view = grower->view;
	struct kstrobe_bucket bucket;
	struct kstrobe_amount amount = kstrobe_buckets_get(&view->profile->buckets, index, &bucket);
	bool inverted = view->callers_of || view->flags & KSTROBE_WRITE_INVERTED;
	const char *unit = kstrobe_view_unit(view, bucket.event);
	int node = ROOT;
	size_t i;

	bucket.stack = shown_stack(grower, bucket.stack);
	if ((view->only && kstrobe_view_heading(view, bucket.event) != view->only) ||
	    (view->only_like && !kstrobe_units_alike(view, *view->only_like, bucket.event)) ||
	    (view->callers_of && bucket.stack == KSTROBE_EMPTY_STACK &&
	     !root_is_callee(grower, &bucket)))
		return ROOT;
	grower->tree->unit = !grower->tree->unit || !strcmp(grower->tree->unit, unit) ? unit : "";
	if (make_path(grower, &bucket, inverted))
		return -ENOMEM;
	for (i = 0; i < grower->path.nr && node >= 0; i++)
		node = kstrobe_tally_add(&grower->nodes, node,
					 grower->path.at[inverted ? i : grower->path.nr - 1 - i],
					 0);
	if (node >= 0)
		grower->nodes.counts.at[node] += kstrobe_view_weight(view, bucket.event, amount);
	return node;
}

struct sibling {
	const struct kstrobe_label *label;
	uint64_t weight;	/* zero unless they go by that */
	uint32_t parent, node;
};

/* What a node's subtree holds, and where its next child goes. */
struct extent {
	uint64_t total, total_before, next_left;
	uint32_t nr_nodes, position, next_position, depth;
};

static int compare_siblings(const void *a, const void *b)
{
	const struct sibling *left = a, *right = b;

	return COMPARE(left->parent, right->parent) ?: COMPARE(right->weight, left->weight) ?:
	       strcmp(left->label->text, right->label->text) ?:
	       COMPARE(left->label->kind, right->label->kind);
}

static uint64_t own_before(const struct grower *grower, uint32_t node)
{
	return node < grower->before.nr ? grower->before.at[node] : 0;
}

/* A node comes after its parent, so no pass needs recursion. */
static void lay_out(struct grower *grower, struct sibling *siblings, struct extent *extents)
{
	const struct kstrobe_tally *nodes = &grower->nodes;
	struct kstrobe_tree *tree = grower->tree;
	uint32_t i, nr = nodes->keys.nr - 1;

	for (i = nr; i; i--) {
		const struct kstrobe_pair *key = &nodes->keys.at[i];

		extents[i].total += nodes->counts.at[i];
		extents[key->a].total += extents[i].total;
		extents[i].total_before += own_before(grower, i);
		extents[key->a].total_before += extents[i].total_before;
		extents[key->a].nr_nodes += ++extents[i].nr_nodes;
		siblings[i - 1] = (struct sibling) {
			&tree->labels.at[key->b], grower->by_weight ? extents[i].total : 0,
			key->a, i,
		};
	}
	qsort(siblings, nr, sizeof(*siblings), compare_siblings);

	for (i = 0; i < nr; i++) {
		struct extent *parent = &extents[siblings[i].parent],
			*own = &extents[siblings[i].node];

		tree->nodes.at[parent->next_position] = (struct kstrobe_tree_node) {
			siblings[i].label, parent->depth, nodes->counts.at[siblings[i].node],
			own->total, parent->next_left,
			own_before(grower, siblings[i].node), own->total_before,
		};
		own->depth = parent->depth + 1;
		own->position = parent->next_position;
		own->next_position = parent->next_position + 1;
		own->next_left = parent->next_left;
		parent->next_position += own->nr_nodes;
		parent->next_left += own->total;
		tree->height = MAX(tree->height, own->depth);
	}
	for (i = 0; i < tree->leaves.nr; i++)
		tree->leaves.at[i] = extents[tree->leaves.at[i]].position;
	tree->nodes.nr = nr;
	tree->total = extents[ROOT].total;
	tree->total_before = extents[ROOT].total_before;
}

static int finish(struct grower *grower)
{
	size_t nr = grower->nodes.keys.nr;
	struct sibling *siblings = calloc(nr, sizeof(*siblings));
	struct extent *extents = calloc(nr, sizeof(*extents));
	int error = siblings && extents ? kstrobe_array_reserve(&grower->tree->nodes, nr) :
					  kstrobe_no_memory();

	if (!error)
		lay_out(grower, siblings, extents);
	free(siblings);
	free(extents);
	return error;
}

static int add_profile(struct grower *grower, const struct kstrobe_view *view)
{
	const struct kstrobe_profile *profile = view->profile;
	int error;
	size_t i;

	grower->view = view;
	grower->frame_labels = calloc(profile->frames.copies.nr + 1, sizeof(*grower->frame_labels));
	grower->root_labels = calloc(profile->strings.copies.nr, sizeof(*grower->root_labels));
	grower->callee =
		view->callers_of ? kstrobe_strings_find(&profile->strings, view->callers_of) : -1;
	grower->tree->leaves.nr = 0;
	error = grower->frame_labels && grower->root_labels ? 0 : -ENOMEM;
	for (i = 0; i < profile->buckets.keys.nr && !error; i++) {
		int node = add_bucket(grower, i);

		error = node < 0 ? node : kstrobe_array_push(&grower->tree->leaves, node);
	}
	free(grower->frame_labels);
	free(grower->root_labels);
	return error;
}

/* Its nodes stay, and their counts are set aside. */
static int add_baseline(struct grower *grower, const struct kstrobe_view *main_view)
{
	struct kstrobe_view view;
	int error;
	size_t i;

	if (!main_view->baseline)
		return 0;
	kstrobe_view_init(&view, main_view->baseline,
			  &(struct kstrobe_write_opts) { .flags = main_view->flags,
							 .callers_of = main_view->callers_of });
	error = add_profile(grower, &view);
	grower->view = NULL;
	grower->tree->unit_before = grower->tree->unit;
	grower->tree->unit = NULL;
	for (i = 0; i < grower->nodes.counts.nr && !error; i++) {
		error = kstrobe_array_push(&grower->before, grower->nodes.counts.at[i]);
		grower->nodes.counts.at[i] = 0;
	}
	return error;
}

int kstrobe_tree_init(struct kstrobe_tree *tree, const struct kstrobe_view *view)
{
	struct grower grower = { tree, .by_weight = view->by_weight };
	int error;

	*tree = (struct kstrobe_tree) { 0 };
	error = kstrobe_tally_add(&grower.nodes, UINT64_MAX, UINT64_MAX, 0) ?:
		add_baseline(&grower, view) ?: add_profile(&grower, view);
	error = error ? kstrobe_no_memory() : finish(&grower);
	tree->unit = tree->unit ?: kstrobe_view_unit(view, 0);
	tree->unit_before = tree->unit_before ?: tree->unit;

	kstrobe_pairs_deinit(&grower.label_keys);
	kstrobe_tally_deinit(&grower.nodes);
	free(grower.before.at);
	free(grower.path.at);
	return error;
}

void kstrobe_tree_deinit(struct kstrobe_tree *tree)
{
	kstrobe_strings_deinit(&tree->texts);
	free(tree->labels.at);
	free(tree->nodes.at);
	free(tree->leaves.at);
}
