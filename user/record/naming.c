// SPDX-License-Identifier: GPL-2.0-only
/* Turns the raw stacks into the profile's named ones. */
#include "base/log.h"
#include "record/naming.h"

void kstrobe_namer_deinit(struct kstrobe_namer *namer)
{
	free(namer->nodes.at);
	free(namer->path.at);
}

static struct kstrobe_profile *profile_of(const struct kstrobe_namer *namer)
{
	return namer->raw->places->profile;
}

static struct kstrobe_named_node node_of(const struct kstrobe_namer *namer, uint32_t node)
{
	if (node == KSTROBE_NO_NODE)
		return (struct kstrobe_named_node) { KSTROBE_EMPTY_STACK, true };
	return namer->nodes.at[node];
}

static uint32_t stack_of(const struct kstrobe_namer *namer, uint32_t node)
{
	return node_of(namer, node).stack;
}

/* The outermost frame of a word. Returns its number or an error. */
static int frame_of(struct kstrobe_namer *namer, uint64_t word, bool *starts_function)
{
	int place = kstrobe_places_add(namer->raw->places, word, 0);
	const struct kstrobe_names *names;

	if (place < 0)
		return place;
	names = &namer->raw->places->names.at[place];
	if (starts_function)
		*starts_function = names->starts_function;
	return names->nr ? (int)namer->raw->places->frames.at[names->first] : kstrobe_no_memory();
}

static const char *name_of(const struct kstrobe_namer *namer, uint32_t frame)
{
	return kstrobe_profile_text(profile_of(namer),
				    kstrobe_profile_get_frame(profile_of(namer), frame)->name);
}

/*
 * The kernel's own unwinder follows frame records, and so skips the caller of a
 * function that has none. If x30 points into another function, that is the caller.
 */
static int insert_link(struct kstrobe_namer *namer, uint32_t stack, uint64_t word)
{
	struct kstrobe_profile *profile = profile_of(namer);
	uint32_t leaf = kstrobe_profile_leaf(profile, stack);
	int callers, frame = frame_of(namer, word, NULL);

	if (frame < 0)
		return frame;
	if (name_of(namer, frame) == name_of(namer, leaf) ||
	    !kstrobe_profile_get_frame(profile, frame)->file)
		return (int)stack;
	callers = kstrobe_profile_push(profile, kstrobe_profile_callers(profile, stack), frame);
	return callers < 0 ? callers : kstrobe_profile_push(profile, callers, leaf);
}

/* The target did not call our hooks, or the code that calls them. Their time goes to its own. */
static bool is_hook(const char *name)
{
	return kstrobe_starts_with(name, "kstrobe_hook_") ||
	       kstrobe_starts_with(name, "__traceiter_") ||
	       (kstrobe_starts_with(name, "perf_trace_") && !strstr(name, "_event_") &&
		!strstr(name, "_init") && !strstr(name, "_destroy"));
}

static bool enters_exception(const char *name)
{
	return kstrobe_starts_with(name, "asm_") || kstrobe_starts_with(name, "el1h_64_") ||
	       !strcmp(name, "el1_irq") || !strcmp(name, "el1_sync");
}

/*
 * Under an exception's entry lies an exact address, and not a return address. If it
 * is a function's first byte, going back by one has named the function before.
 */
static int mend_interrupted(struct kstrobe_namer *namer, uint32_t caller, uint64_t word,
			    bool *hidden)
{
	uint32_t stack = stack_of(namer, caller);
	bool starts_function;
	uint64_t exact;
	int frame;

	if (caller == KSTROBE_NO_NODE || namer->raw->nodes.at[caller].a & KSTROBE_NODE_LINK)
		return (int)stack;
	exact = namer->raw->nodes.at[caller].b + 1;
	frame = frame_of(namer, word, NULL);
	if (frame < 0 || KSTROBE_FRAME_KIND(exact) != KSTROBE_FRAME_KERNEL ||
	    !enters_exception(name_of(namer, frame)))
		return frame < 0 ? frame : (int)stack;

	frame = frame_of(namer, exact, &starts_function);
	if (frame < 0 || !starts_function)
		return frame < 0 ? frame : (int)stack;
	stack = kstrobe_profile_callers(profile_of(namer), stack);
	*hidden = is_hook(name_of(namer, frame));
	return *hidden ? (int)stack : kstrobe_profile_push(profile_of(namer), stack, frame);
}

static const struct kstrobe_names *names_of(const struct kstrobe_namer *namer, size_t index)
{
	return &namer->raw->places->names.at[namer->raw->node_places.at[index]];
}

static __always_inline int push_frames(struct kstrobe_namer *namer, int stack, size_t index)
{
	const struct kstrobe_names *names = names_of(namer, index);
	const uint32_t *frame = &namer->raw->places->frames.at[names->first];
	const uint32_t *end = frame + names->nr;

	for (; frame < end && stack >= 0; frame++)
		stack = names->are_own ? kstrobe_profile_push_new(profile_of(namer), stack, *frame) :
					 kstrobe_profile_push(profile_of(namer), stack, *frame);
	return stack;
}

/* Its named node is a copy of its caller's so far. */
static noinline int name_kernel_node(struct kstrobe_namer *namer, size_t index)
{
	const struct kstrobe_pair *node = &namer->raw->nodes.at[index];
	struct kstrobe_named_node *named = &namer->nodes.at[index];
	int stack, frame = frame_of(namer, node->b, NULL);

	if (frame < 0)
		return frame;
	named->hidden = is_hook(name_of(namer, frame));
	named->lacks_frame |= kstrobe_is_trampoline(name_of(namer, frame));
	if (named->hidden)
		return (int)named->stack;
	if (node->a & KSTROBE_NODE_LINK)
		return insert_link(namer, named->stack, node->b);
	stack = mend_interrupted(namer, node->a, node->b, &named->hidden);
	return named->hidden ? stack : push_frames(namer, stack, index);
}

/* Its caller is named, and its word has names. */
static __always_inline int name_node(struct kstrobe_namer *namer, size_t index)
{
	const struct kstrobe_pair *node = &namer->raw->nodes.at[index];
	struct kstrobe_named_node *named = &namer->nodes.at[index];
	int stack;

	*named = node_of(namer, node->a);
	if (named->hidden)
		return 0;
	stack = KSTROBE_FRAME_KIND(node->b) == KSTROBE_FRAME_KERNEL ?
		name_kernel_node(namer, index) : push_frames(namer, (int)named->stack, index);
	named->is_named = stack >= 0;
	named->stack = stack;
	return MIN(stack, 0);
}

/* A caller has a lower number than its callees. */
static int name_new_nodes(struct kstrobe_namer *namer)
{
	size_t node = namer->nodes.nr;
	int error = kstrobe_array_extend(&namer->nodes, namer->raw->nodes.nr);

	for (; node < namer->nodes.nr && !error; node++) {
		if (node_of(namer, namer->raw->nodes.at[node].a).is_named && names_of(namer, node)->nr)
			error = name_node(namer, node);
	}
	return error;
}

int kstrobe_namer_name_path(struct kstrobe_namer *namer, uint32_t node)
{
	int error = name_new_nodes(namer);

	for (namer->path.nr = 0; !error && !node_of(namer, node).is_named;
	     node = (uint32_t)namer->raw->nodes.at[node].a)
		error = names_of(namer, node)->nr ? kstrobe_array_push(&namer->path, node) : -EAGAIN;
	while (!error && namer->path.nr)
		error = name_node(namer, namer->path.at[--namer->path.nr]);
	return error;
}

int kstrobe_namer_count(struct kstrobe_namer *namer, const struct kstrobe_buckets *buckets)
{
	struct kstrobe_profile *profile = profile_of(namer);
	int result = 0;
	size_t i;

	for (i = 0; i < buckets->keys.nr && !result; i++) {
		struct kstrobe_bucket bucket;
		struct kstrobe_amount amount = kstrobe_buckets_get(buckets, i, &bucket);
		char name[sizeof(struct kstrobe_pair) + 1] = "";

		memcpy(name, &namer->raw->comms.at[bucket.comm], sizeof(struct kstrobe_pair));
		result = kstrobe_profile_string(profile, name);
		bucket.comm = result;
		result = MIN(result, 0) ?: kstrobe_namer_name(namer, &bucket) ?:
			 kstrobe_profile_add_sum(profile, &bucket, amount);
	}
	return result;
}
