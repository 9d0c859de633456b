// SPDX-License-Identifier: GPL-2.0-only
/* Turns the raw stacks into the profile's named ones. */
#include "base/log.h"
#include "record/naming.h"

struct named_node {
	uint32_t stack;
	bool hidden;
	bool lacks_frame;	/* a kretprobe has replaced one of its return addresses */
};

struct namer {
	const struct kstrobe_stacks *raw;
	struct kstrobe_places *places;
	struct kstrobe_profile *profile;
	struct named_node *nodes;
};

static struct named_node node_of(const struct namer *namer, uint32_t node)
{
	return node == KSTROBE_NO_NODE ? (struct named_node) { KSTROBE_EMPTY_STACK } :
					 namer->nodes[node];
}

static uint32_t stack_of(const struct namer *namer, uint32_t node)
{
	return node_of(namer, node).stack;
}

/* The outermost frame of a word. Returns its number or an error. */
static int frame_of(struct namer *namer, uint64_t word, bool *starts_function)
{
	int place = kstrobe_places_add(namer->places, word, 0);
	const struct kstrobe_names *names;

	if (place < 0)
		return place;
	names = &namer->places->names.at[place];
	if (starts_function)
		*starts_function = names->starts_function;
	return names->nr ? (int)namer->places->frames.at[names->first] : kstrobe_no_memory();
}

static const char *name_of(const struct namer *namer, uint32_t frame)
{
	return kstrobe_profile_text(namer->profile,
				    kstrobe_profile_get_frame(namer->profile, frame)->name);
}

/*
 * The kernel's own unwinder follows frame records, and so skips the caller of a
 * function that has none. If x30 points into another function, that is the caller.
 */
static int insert_link(struct namer *namer, uint32_t stack, uint64_t word)
{
	struct kstrobe_profile *profile = namer->profile;
	uint32_t leaf = kstrobe_profile_leaf(profile, stack);
	int callers, frame = frame_of(namer, word, NULL);

	if (frame < 0)
		return frame;
	if ((uint32_t)frame == leaf || !kstrobe_profile_get_frame(profile, frame)->file)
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
static int mend_interrupted(struct namer *namer, uint32_t caller, uint64_t word, bool *hidden)
{
	uint32_t stack = stack_of(namer, caller);
	bool starts_function;
	uint64_t exact;
	int frame;

	if (caller == KSTROBE_NO_NODE || KSTROBE_FRAME_KIND(word) != KSTROBE_FRAME_KERNEL)
		return (int)stack;
	exact = namer->raw->nodes.at[caller].b + 1;
	frame = frame_of(namer, word, NULL);
	if (frame < 0 || KSTROBE_FRAME_KIND(exact) != KSTROBE_FRAME_KERNEL ||
	    !enters_exception(name_of(namer, frame)))
		return frame < 0 ? frame : (int)stack;

	frame = frame_of(namer, exact, &starts_function);
	if (frame < 0 || !starts_function)
		return frame < 0 ? frame : (int)stack;
	stack = kstrobe_profile_callers(namer->profile, stack);
	*hidden = is_hook(name_of(namer, frame));
	return *hidden ? (int)stack : kstrobe_profile_push(namer->profile, stack, frame);
}

static void inherit(struct namer *namer, size_t index)
{
	const struct kstrobe_pair *node = &namer->raw->nodes.at[index];
	struct named_node *named = &namer->nodes[index];
	int frame;

	*named = node_of(namer, node->a);
	if (named->hidden || KSTROBE_FRAME_KIND(node->b) != KSTROBE_FRAME_KERNEL)
		return;
	frame = frame_of(namer, node->b, NULL);
	if (frame >= 0) {
		named->hidden = is_hook(name_of(namer, frame));
		named->lacks_frame |= kstrobe_is_trampoline(name_of(namer, frame));
	}
}

static int name_node(struct namer *namer, size_t index)
{
	const struct kstrobe_pair *node = &namer->raw->nodes.at[index];
	const struct kstrobe_places *places = namer->places;
	const struct kstrobe_names *names;
	uint32_t i;
	int stack;

	inherit(namer, index);
	if (namer->nodes[index].hidden)
		return (int)stack_of(namer, node->a);
	if (node->a & KSTROBE_NODE_LINK)
		return insert_link(namer, stack_of(namer, node->a), node->b);

	stack = mend_interrupted(namer, node->a, node->b, &namer->nodes[index].hidden);
	if (namer->nodes[index].hidden)
		return stack;
	names = &places->names.at[kstrobe_pairs_find(&places->words, node->b, 0)];
	for (i = 0; i < names->nr && stack >= 0; i++)
		stack = kstrobe_profile_push(namer->profile, stack,
					     places->frames.at[names->first + i]);
	return stack;
}

static int count_bucket(struct namer *namer, const struct kstrobe_buckets *buckets, size_t index)
{
	struct kstrobe_bucket bucket;
	struct kstrobe_amount amount = kstrobe_buckets_get(buckets, index, &bucket);
	struct named_node node = node_of(namer, bucket.stack);
	char name[sizeof(struct kstrobe_pair) + 1] = "";
	int comm;

	memcpy(name, &namer->raw->comms.at[bucket.comm], sizeof(struct kstrobe_pair));
	comm = kstrobe_profile_string(namer->profile, name);
	if (comm < 0)
		return comm;
	bucket.stack = node.stack;
	bucket.comm = comm;
	if (node.lacks_frame && !kstrobe_cut_reason(bucket.end))
		bucket.end = KSTROBE_END_KERNEL_CUT;
	return kstrobe_buckets_add(&namer->profile->buckets, &bucket, amount);
}

int kstrobe_ledger_name(const struct kstrobe_ledger *ledger)
{
	const struct kstrobe_stacks *stacks = ledger->stacks;
	struct namer namer = {
		stacks, stacks->places, ledger->profile,
		calloc(stacks->nodes.nr + 1, sizeof(*namer.nodes)),
	};
	int result = namer.nodes ? 0 : kstrobe_no_memory();
	size_t i;

	/* A node comes after its caller's. */
	for (i = 0; i < stacks->nodes.nr && result >= 0; i++) {
		result = name_node(&namer, i);
		namer.nodes[i].stack = result;
	}
	for (i = 0; i < ledger->buckets.keys.nr && result >= 0; i++)
		result = count_bucket(&namer, &ledger->buckets, i);
	free(namer.nodes);
	return MIN(result, 0);
}
