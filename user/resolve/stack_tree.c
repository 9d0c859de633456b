// SPDX-License-Identifier: GPL-2.0-only
/* Numbers stacks by their frame words, in a tree from the root to the leaf. */
#include "device/records.h"
#include "resolve/stack_tree.h"

/* A sample has a kernel_link and an outer_link. */
#define MAX_LINKS 2

void kstrobe_stack_tree_init(struct kstrobe_stack_tree *tree, struct kstrobe_symbolizer *symbolizer)
{
	*tree = (struct kstrobe_stack_tree) { .symbolizer = symbolizer };
}

void kstrobe_stack_tree_deinit(struct kstrobe_stack_tree *tree)
{
	kstrobe_pairs_deinit(&tree->nodes);
	free(tree->locations.at);
	free(tree->last.at);
}

static noinline int add_node(struct kstrobe_stack_tree *tree, uint64_t caller, uint64_t word, uint32_t pid)
{
	int node, location = kstrobe_symbolizer_locate(tree->symbolizer, word, pid);

	if (location < 0 || kstrobe_array_reserve(&tree->locations, tree->nodes.nr + 1))
		return -ENOMEM;
	node = kstrobe_pairs_add_child(&tree->nodes, caller, word);
	if (node >= 0)
		tree->locations.at[tree->locations.nr++] = location;
	return node;
}

/* Moves @node to its child for @word. */
static inline int descend(struct kstrobe_stack_tree *tree, uint32_t *node, uint64_t flags, uint64_t word, uint32_t pid)
{
	int child = kstrobe_pairs_find_child(&tree->nodes, *node | flags, word);

	if (child < 0)
		child = add_node(tree, *node | flags, word, pid);
	if (child < 0)
		return -ENOMEM;
	*node = child;
	return 0;
}

/* The steps run from the root, and the words run back from @end. */
static size_t count_shared(const struct kstrobe_tree_step *steps, const __u64 *end, size_t most)
{
	const struct kstrobe_tree_step *step = steps, *last_block = steps + most / 4 * 4;

	while (step < last_block && step[0].word == end[-1] && step[1].word == end[-2] &&
	       step[2].word == end[-3] && step[3].word == end[-4]) {
		step += 4;
		end -= 4;
	}
	while (step < steps + most && step->word == *--end)
		step++;
	return step - steps;
}

/* Drops the last path from step @depth on, and goes to the child of @node instead. */
static inline int branch_off(struct kstrobe_stack_tree *tree, size_t depth, uint32_t *node, bool is_link,
			     uint64_t word, uint32_t pid)
{
	tree->last.nr = depth;
	if (descend(tree, node, is_link ? KSTROBE_NODE_IS_LINK : 0, word, pid))
		return -ENOMEM;
	tree->last.at[tree->last.nr++] = (struct kstrobe_tree_step) { .word = word, .node = *node, .is_link = is_link };
	return 0;
}

static int add_user_frames(struct kstrobe_stack_tree *tree, const struct kstrobe_sample *sample, uint32_t *leaf)
{
	const __u64 *first = kstrobe_sample_frames(sample) + sample->nr_kernel, *word = first + sample->nr_user;
	size_t depth = count_shared(tree->last.at, word, MIN(tree->last.nr, sample->nr_user));
	struct kstrobe_tree_step *step = tree->last.at + depth;
	uint32_t node = depth ? step[-1].node : KSTROBE_NO_NODE;
	const struct kstrobe_pairs nodes = tree->nodes;
	int child;

	word -= depth;
	if (word > first)
		tree->last.nr = sample->nr_user;
	while (word > first && (child = kstrobe_pairs_find_child(&nodes, node, word[-1])) >= 0) {
		node = child;
		*step++ = (struct kstrobe_tree_step) { .word = *--word, .node = node };
	}
	/* A new node has no children to look among. */
	while (word > first) {
		child = add_node(tree, node, word[-1], sample->pid);
		if (child < 0) {
			tree->last.nr = 0;
			return child;
		}
		node = child;
		*step++ = (struct kstrobe_tree_step) { .word = *--word, .node = node };
	}
	*leaf = node;
	return 0;
}

static inline int add_kernel_step(struct kstrobe_stack_tree *tree, size_t depth, uint32_t *node, bool is_link,
				  uint64_t word)
{
	const struct kstrobe_tree_step *step = &tree->last.at[depth];

	if (depth >= tree->last.nr || step->word != word || step->is_link != is_link)
		return branch_off(tree, depth, node, is_link, word, 0);
	*node = step->node;
	return 0;
}

/* A frame that was not interrupted has a return address, which is moved back into its call. */
static noinline int add_kernel_frames(struct kstrobe_stack_tree *tree, const struct kstrobe_sample *sample,
				      uint32_t *node)
{
	size_t i = sample->nr_kernel, depth = sample->nr_user, linked = sample->outer_link ? sample->outer_frame : i;
	const __u64 *words = kstrobe_sample_frames(sample);
	const struct kstrobe_tree_step *step = tree->last.at + depth, *end = tree->last.at + tree->last.nr;
	uint64_t link = sample->kernel_link;

	/* Most samples start as the last one did, with plain return addresses. */
	for (; i > 1 && linked == sample->nr_kernel && step < end && step->word == words[i - 1] - 1 && !step->is_link; i--)
		step++;
	if (i < sample->nr_kernel) {
		depth = step - tree->last.at;
		*node = step[-1].node;
	}

	while (i--) {
		bool was_interrupted = !i || i == linked;

		if (add_kernel_step(tree, depth++, node, false, words[i] - !was_interrupted))
			return -ENOMEM;
		if (i == linked && add_kernel_step(tree, depth++, node, true, sample->outer_link - 1))
			return -ENOMEM;
	}
	if (KSTROBE_FRAME_KIND(link) != KSTROBE_FRAME_KERNEL || (sample->nr_kernel > 1 && link == words[1]))
		return 0;
	return add_kernel_step(tree, depth, node, true, link - 1);
}

int kstrobe_stack_tree_add(struct kstrobe_stack_tree *tree, const struct kstrobe_sample *sample, uint32_t *leaf)
{
	*leaf = KSTROBE_NO_NODE;
	if (kstrobe_array_reserve(&tree->last, (size_t)sample->nr_user + sample->nr_kernel + MAX_LINKS) ||
	    (sample->nr_user && add_user_frames(tree, sample, leaf)))
		return -ENOMEM;
	return sample->nr_kernel ? add_kernel_frames(tree, sample, leaf) : 0;
}

int kstrobe_stack_tree_mark(struct kstrobe_stack_tree *tree, const char *text, uint32_t *leaf)
{
	int mark = kstrobe_strings_add(&tree->symbolizer->marks, text);

	return mark < 0 ? mark : descend(tree, leaf, 0, (uint64_t)KSTROBE_FRAME_MARK << 60 | mark, 0);
}

int kstrobe_stack_tree_graft(struct kstrobe_stack_tree *tree, uint32_t *leaf, const struct kstrobe_stack_tree *from, uint32_t node)
{
	struct kstrobe_numbers path = { 0 };
	int error = 0;

	for (; node != KSTROBE_NO_NODE && !error; node = kstrobe_node_caller(from, node))
		error = kstrobe_array_push(&path, node);
	while (path.nr && !error) {
		node = path.at[--path.nr];
		error = descend(tree, leaf, kstrobe_node_is_link(from, node) ? KSTROBE_NODE_IS_LINK : 0,
				kstrobe_node_word(from, node), 0);
	}
	free(path.at);
	return error;
}
