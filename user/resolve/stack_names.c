// SPDX-License-Identifier: GPL-2.0-only
/* Turns the nodes of a stack tree into the profile's stacks, and repairs the kernel's part of each. */
#include "resolve/stack_names.h"

void kstrobe_stack_names_init(struct kstrobe_stack_names *names, const struct kstrobe_stack_tree *tree)
{
	*names = (struct kstrobe_stack_names) {
		.tree = tree, .symbolizer = tree->symbolizer, .profile = tree->symbolizer->profile,
	};
}

void kstrobe_stack_names_deinit(struct kstrobe_stack_names *names)
{
	free(names->nodes.at);
	free(names->path.at);
}

static const struct kstrobe_location *location_of(const struct kstrobe_stack_names *names, uint32_t node)
{
	return &names->symbolizer->locations.all.at[names->tree->locations.at[node]];
}

/* Returns @stack with the node's frames on it, or -ENOMEM. */
static __always_inline int push_frames(struct kstrobe_stack_names *names, int stack, uint32_t node)
{
	const struct kstrobe_location *location = location_of(names, node);
	const uint32_t *frame = kstrobe_location_frames(&names->symbolizer->locations, names->tree->locations.at[node]);
	const uint32_t *end = frame + location->nr_frames;

	for (; frame < end && stack >= 0; frame++) {
		if (location->is_unique)
			stack = kstrobe_profile_push_new(names->profile, stack, *frame);
		else
			stack = kstrobe_profile_push(names->profile, stack, *frame);
	}
	return stack;
}

/* Kernel frames. A kernel location has exactly one frame. */

static uint32_t kernel_frame(const struct kstrobe_stack_names *names, uint32_t location)
{
	return *kstrobe_location_frames(&names->symbolizer->locations, location);
}

static const char *name_of(const struct kstrobe_stack_names *names, uint32_t frame)
{
	return kstrobe_profile_text(names->profile, kstrobe_profile_get_frame(names->profile, frame)->name);
}

/*
 * The kernel's own unwinder follows frame records, and so skips the caller of a function that has
 * none. If the link register points into another function, that is the caller.
 */
static int insert_link(struct kstrobe_stack_names *names, uint32_t stack, uint32_t link)
{
	struct kstrobe_profile *profile = names->profile;
	uint32_t leaf = kstrobe_profile_leaf(profile, stack);
	int callers;

	if (name_of(names, link) == name_of(names, leaf) || !kstrobe_profile_get_frame(profile, link)->file)
		return (int)stack;
	callers = kstrobe_profile_push(profile, kstrobe_profile_callers(profile, stack), link);
	return callers < 0 ? callers : kstrobe_profile_push(profile, callers, leaf);
}

/*
 * The caller of an exception's entry is an exact address, and not a return address. If it is a function's
 * first byte, then going back by one has named the function before. Returns the caller's true stack.
 */
static int repair_interrupted(struct kstrobe_stack_names *names, uint32_t caller, bool *is_hidden)
{
	uint32_t frame, stack = names->nodes.at[caller].stack;
	int location;

	if (kstrobe_node_kind(names->tree, caller) != KSTROBE_FRAME_KERNEL)
		return (int)stack;
	location = kstrobe_symbolizer_locate(names->symbolizer, kstrobe_node_label(names->tree, caller), 0);
	if (location < 0)
		return location;
	if (!names->symbolizer->locations.all.at[location].starts_function)
		return (int)stack;

	frame = kernel_frame(names, location);
	stack = kstrobe_profile_callers(names->profile, stack);
	*is_hidden = names->symbolizer->locations.all.at[location].is_hook;
	return *is_hidden ? (int)stack : kstrobe_profile_push(names->profile, stack, frame);
}

/* @named is so far a copy of the caller's. Returns the node's stack, or -ENOMEM. */
static noinline int name_kernel_node(struct kstrobe_stack_names *names, uint32_t node, struct kstrobe_named_node *named)
{
	struct kstrobe_location location = *location_of(names, node);
	int stack = (int)named->stack;

	named->is_hidden = location.is_hook;
	named->lacks_frame |= location.is_trampoline;
	if (named->is_hidden)
		return stack;
	if (kstrobe_node_kind(names->tree, node) == KSTROBE_FRAME_LINK)
		return insert_link(names, stack, kernel_frame(names, names->tree->locations.at[node]));
	if (location.enters_exception)
		stack = repair_interrupted(names, kstrobe_node_caller(names->tree, node), &named->is_hidden);
	return named->is_hidden ? stack : push_frames(names, stack, node);
}

/* The node's caller is named, and its location has frames. */
static __always_inline int name_node(struct kstrobe_stack_names *names, uint32_t node)
{
	unsigned int kind = kstrobe_node_kind(names->tree, node);
	struct kstrobe_named_node *named = &names->nodes.at[node];
	int stack;

	*named = names->nodes.at[kstrobe_node_caller(names->tree, node)];
	/* A mark starts another stack. */
	named->is_hidden &= kind != KSTROBE_FRAME_MARK;
	if (named->is_hidden)
		return 0;
	if (kind == KSTROBE_FRAME_KERNEL || kind == KSTROBE_FRAME_LINK)
		stack = name_kernel_node(names, node, named);
	else
		stack = push_frames(names, (int)named->stack, node);
	named->is_named = stack >= 0;
	named->stack = stack;
	return stack < 0 ? stack : 0;
}

/*
 * Most new nodes have a single frame that no other location has, and so each becomes one new stack.
 * Names a run of those from @node on, and returns its end. The profile has room for the stacks.
 */
static noinline size_t name_plain_nodes(struct kstrobe_stack_names *names, size_t node)
{
	const struct kstrobe_location *locations = names->symbolizer->locations.all.at;
	const struct kstrobe_stack_tree tree = *names->tree;
	struct kstrobe_pairs *stacks = &names->profile->stacks;
	struct kstrobe_named_node *named = names->nodes.at;
	struct kstrobe_pair *pair = stacks->at + stacks->nr;
	uint32_t stack = stacks->nr;

	for (; node < tree.nodes.nr; node++) {
		const struct kstrobe_location *location = &locations[tree.locations.at[node]];
		const struct kstrobe_named_node *caller = &named[kstrobe_node_caller(&tree, node)];

		if (!location->is_unique || location->nr_frames != 1 || !caller->is_named || caller->is_hidden)
			break;
		pair->a = caller->stack;
		pair++->b = location->frame;
		named[node] = *caller;
		named[node].stack = stack++;
	}
	stacks->nr = stack;
	return node;
}

/* One pass in the order of the nodes names most of them, and is kind to the CPU's caches. */
int kstrobe_stack_names_update(struct kstrobe_stack_names *names)
{
	size_t node = MAX(names->nodes.nr, KSTROBE_NO_NODE + 1), nr = names->tree->nodes.nr;
	struct kstrobe_pairs *stacks = &names->profile->stacks;
	int error = 0;

	if (kstrobe_array_extend(&names->nodes, MAX(node, nr)))
		return -ENOMEM;
	names->nodes.at[KSTROBE_NO_NODE] = (struct kstrobe_named_node) { .stack = KSTROBE_EMPTY_STACK, .is_named = true };
	for (; node < nr && !error; node++) {
		if (kstrobe_array_reserve(stacks, stacks->nr + nr - node))
			return -ENOMEM;
		node = name_plain_nodes(names, node);
		if (node < nr && names->nodes.at[kstrobe_node_caller(names->tree, node)].is_named &&
		    location_of(names, node)->nr_frames)
			error = name_node(names, node);
	}
	return error;
}

int kstrobe_stack_names_add(struct kstrobe_stack_names *names, uint32_t node)
{
	int error = 0;

	names->path.nr = 0;
	for (; !error && !names->nodes.at[node].is_named; node = kstrobe_node_caller(names->tree, node))
		error = location_of(names, node)->nr_frames ? kstrobe_array_push(&names->path, node) : -EAGAIN;
	while (!error && names->path.nr)
		error = name_node(names, names->path.at[--names->path.nr]);
	return error;
}
