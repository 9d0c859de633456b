// SPDX-License-Identifier: GPL-2.0-only
/* Numbers stacks by their frame words, in a tree from the root to the leaf. */
#include "base/words.h"
#include "device/records.h"
#include "resolve/stack_tree.h"

void kstrobe_stack_tree_init(struct kstrobe_stack_tree *tree, struct kstrobe_symbolizer *symbolizer)
{
	*tree = (struct kstrobe_stack_tree) { .symbolizer = symbolizer };
}

static void free_last_path(struct kstrobe_stack_tree *tree)
{
	if (!tree->last_room)
		return;
	free(tree->last_words - tree->last_room - KSTROBE_BLOCK_WORDS);
	free(tree->last_nodes - tree->last_room);
}

void kstrobe_stack_tree_deinit(struct kstrobe_stack_tree *tree)
{
	kstrobe_trie_deinit(&tree->nodes);
	free(tree->locations.at);
	free_last_path(tree);
}

/* New nodes */

static inline int reserve_nodes(struct kstrobe_stack_tree *tree, size_t more)
{
	if (kstrobe_trie_reserve(&tree->nodes, more))
		return -ENOMEM;
	return kstrobe_array_reserve(&tree->locations, tree->nodes.room);
}

/* Returns the node, or zero without memory. There is room for it. */
static __always_inline uint32_t add_node(struct kstrobe_stack_tree *tree, uint32_t caller, uint64_t word, uint64_t label,
					 uint32_t pid)
{
	int location = kstrobe_symbolizer_locate(tree->symbolizer, word, pid);

	if (location < 0)
		return 0;
	tree->locations.at[tree->nodes.nr] = location;
	return kstrobe_trie_add(&tree->nodes, caller, label);
}

static inline uint64_t word_of(uint64_t label)
{
	return label - (KSTROBE_FRAME_KIND(label) == KSTROBE_FRAME_KERNEL);
}

static noinline int add_child(struct kstrobe_stack_tree *tree, uint32_t caller, uint64_t label)
{
	bool is_link = KSTROBE_FRAME_KIND(label) == KSTROBE_FRAME_LINK;
	uint64_t word = word_of(is_link ? label | (uint64_t)KSTROBE_FRAME_KERNEL << 60 : label);
	uint32_t node = reserve_nodes(tree, 1) ? 0 : add_node(tree, caller, word, label, 0);

	return node ? (int)node : -ENOMEM;
}

/* Returns the child of @node for @label, or -ENOMEM. @node may be that error too. */
static inline int descend(struct kstrobe_stack_tree *tree, int node, uint64_t label)
{
	uint32_t child;

	if (node < 0)
		return node;
	child = kstrobe_trie_find(&tree->nodes, node, label);
	return child ? (int)child : add_child(tree, node, label);
}

/* Paths. Their steps have negative indexes, from -1 for the outermost frame to -depth for the innermost. */

/* Gives the last path new nodes below @step. A new node has no children to look among. */
static noinline int add_branch(struct kstrobe_stack_tree *tree, const __u64 *end, ssize_t step,
			       const struct kstrobe_sample *sample)
{
	ssize_t leaf = -(ssize_t)tree->last_depth;
	uint32_t node = tree->last_nodes[step];

	if (reserve_nodes(tree, step - leaf))
		goto fail;
	do {
		uint64_t label = end[--step];

		node = add_node(tree, node, word_of(label), label, sample->pid);
		if (!node)
			goto fail;
		tree->last_words[step] = label;
		tree->last_nodes[step] = node;
	} while (step > leaf);
	return (int)node;
fail:
	tree->last_depth = 0;
	return -ENOMEM;
}

/*
 * Returns the innermost step, down to @limit, up to which two paths agree. @old is aligned for a vector. This may read
 * a block beyond the limit: the last path has room for that, and a record has its header there.
 */
static __always_inline ssize_t last_shared_step(const __u64 *old, const __u64 *new, ssize_t limit)
{
	ssize_t step;

	for (step = 0; step - KSTROBE_BLOCK_WORDS >= limit; step -= KSTROBE_BLOCK_WORDS) {
		const struct kstrobe_unaligned_block *b = (const void *)(new + step - KSTROBE_BLOCK_WORDS);
		const struct kstrobe_word_block *a = (const void *)(old + step - KSTROBE_BLOCK_WORDS);
		__auto_type changes = KSTROBE_CHANGES(a, b);

		if (changes[0] | changes[1])
			break;
	}
#pragma GCC unroll 7
	for (int i = 1; i < KSTROBE_BLOCK_WORDS; i++) {
		if (old[step - i] != new[step - i])
			return MAX(step - i + 1, limit);
	}
	return MAX(step - KSTROBE_BLOCK_WORDS + 1, limit);
}

/* Returns whether two paths agree down to @step, which is at least a block deep. This is quicker than finding where they part. */
static __always_inline bool agree_down_to(const __u64 *old, const __u64 *new, ssize_t step)
{
	const struct kstrobe_unaligned_block *first = (const void *)(old + step), *b = (const void *)(new + step);
	const struct kstrobe_word_block *a = (const struct kstrobe_word_block *)old - 1;
	__auto_type changes = KSTROBE_CHANGES(first, b);

	for (b = (const void *)(new - KSTROBE_BLOCK_WORDS); (const void *)a > (const void *)first; a--, b--)
		changes |= KSTROBE_CHANGES(a, b);
	return !(changes[0] | changes[1]);
}

/* Returns the node of the @depth words before @end, or -ENOMEM. The last path has room for them. */
static __always_inline int follow(struct kstrobe_stack_tree *tree, const struct kstrobe_sample *sample, const __u64 *end,
				  size_t depth)
{
	ssize_t step, leaf = -(ssize_t)depth;
	uint32_t node, *nodes = tree->last_nodes;
	__u64 *words = tree->last_words;

	/* A thread that stays in one function changes only its leaf. */
	if (depth == tree->last_depth && depth > KSTROBE_BLOCK_WORDS && words[leaf + 1] == end[leaf + 1] &&
	    agree_down_to(words, end, leaf + 1))
		step = leaf + (words[leaf] != end[leaf]);
	else
		step = last_shared_step(words, end, -(ssize_t)MIN(depth, tree->last_depth));
	node = nodes[step];
	if (step == leaf)
		return (int)node;
	tree->last_depth = depth;
	do {
		node = kstrobe_trie_find(&tree->nodes, node, end[step - 1]);
		if (!node)
			return add_branch(tree, end, step, sample);
		step--;
		words[step] = end[step];
		nodes[step] = node;
	} while (step > leaf);
	return (int)node;
}

static __always_inline int add_user_frames(struct kstrobe_stack_tree *tree, const struct kstrobe_sample *sample)
{
	return follow(tree, sample, kstrobe_sample_frames(sample) + sample->nr_user, sample->nr_user);
}

static uint64_t link_label(uint64_t link)
{
	return (uint64_t)KSTROBE_FRAME_LINK << 60 | KSTROBE_FRAME_VALUE(link);
}

/* The address of an interrupted frame is exact, and the others are return addresses. */
static noinline int add_with_kernel_frames(struct kstrobe_stack_tree *tree, const struct kstrobe_sample *sample)
{
	bool has_outer_link = KSTROBE_FRAME_KIND(sample->outer_link) == KSTROBE_FRAME_KERNEL &&
			      sample->outer_frame < sample->nr_kernel;
	size_t nr = sample->nr_kernel + sample->nr_user, i = has_outer_link ? sample->outer_frame : 0;
	const __u64 *words = kstrobe_sample_frames(sample);
	int node = descend(tree, follow(tree, sample, words + nr, nr - i - 1), words[i] + 1);
	uint64_t link = sample->kernel_link;

	if (has_outer_link) {
		node = descend(tree, node, link_label(sample->outer_link));
		while (i--)
			node = descend(tree, node, words[i] + !i);
	}
	if (KSTROBE_FRAME_KIND(link) != KSTROBE_FRAME_KERNEL || (sample->nr_kernel > 1 && link == words[1]))
		return node;
	return descend(tree, node, link_label(link));
}

/* This leaves the last path empty. */
static noinline int grow_last_path(struct kstrobe_stack_tree *tree, size_t depth)
{
	size_t room = roundup(2 * depth + 1, KSTROBE_BLOCK_WORDS), size = (KSTROBE_BLOCK_WORDS + room) * sizeof(__u64);
	__u64 *words = aligned_alloc(KSTROBE_VECTOR_SIZE, size);
	uint32_t *nodes = malloc((room + 1) * sizeof(*nodes));

	if (!words || !nodes) {
		free(words);
		free(nodes);
		return kstrobe_no_memory();
	}
	free_last_path(tree);
	nodes[room] = KSTROBE_NO_NODE;
	tree->last_words = (__u64 *)memset(words, 0, size) + KSTROBE_BLOCK_WORDS + room;
	tree->last_nodes = nodes + room;
	tree->last_depth = 0;
	tree->last_room = room;
	return 0;
}

int kstrobe_stack_tree_add(struct kstrobe_stack_tree *tree, const struct kstrobe_sample *sample)
{
	size_t depth = (size_t)sample->nr_kernel + sample->nr_user;

	if (unlikely(depth >= tree->last_room) && (reserve_nodes(tree, 1) || grow_last_path(tree, depth)))
		return -ENOMEM;
	return sample->nr_kernel ? add_with_kernel_frames(tree, sample) : add_user_frames(tree, sample);
}

struct kstrobe_run_item *kstrobe_stack_tree_add_run(struct kstrobe_stack_tree *tree, const struct kstrobe_sample *sample,
						    struct kstrobe_run_item *item, const struct kstrobe_run_item *end)
{
	for (; item < end; item++) {
		int node;

		if (unlikely((size_t)sample->nr_kernel + sample->nr_user >= tree->last_room))
			node = kstrobe_stack_tree_add(tree, sample);
		else if (sample->nr_kernel)
			node = add_with_kernel_frames(tree, sample);
		else
			node = add_user_frames(tree, sample);
		if (unlikely(node < 0))
			break;
		item->stack = node;
		sample = kstrobe_record_part(sample, sample->header.size);
	}
	return item;
}

/* Stacks that no single sample has */

static int move_on(struct kstrobe_stack_tree *tree, uint32_t *leaf, uint64_t label)
{
	int node = reserve_nodes(tree, 1) ? -ENOMEM : descend(tree, (int)*leaf, label);

	if (node < 0)
		return node;
	*leaf = node;
	return 0;
}

int kstrobe_stack_tree_mark(struct kstrobe_stack_tree *tree, const char *text, uint32_t *leaf)
{
	int mark = kstrobe_strings_add(&tree->symbolizer->marks, text);

	return mark < 0 ? mark : move_on(tree, leaf, (uint64_t)KSTROBE_FRAME_MARK << 60 | mark);
}

int kstrobe_stack_tree_graft(struct kstrobe_stack_tree *tree, uint32_t *leaf, const struct kstrobe_stack_tree *from, uint32_t node)
{
	struct kstrobe_numbers path = { 0 };
	int error = 0;

	for (; node != KSTROBE_NO_NODE && !error; node = kstrobe_node_caller(from, node))
		error = kstrobe_array_push(&path, node);
	while (path.nr && !error)
		error = move_on(tree, leaf, kstrobe_node_label(from, path.at[--path.nr]));
	free(path.at);
	return error;
}
