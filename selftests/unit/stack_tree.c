// SPDX-License-Identifier: GPL-2.0-only
/* The recorder's tree gives each sample the node that has just its frames, whatever the sample before had. */
#include "lib/profiles.h"
#include "lib/test.h"
#include "resolve/stack_tree.h"

#define MAX_DEPTH	70
#define NR_SAMPLES	4000

struct made_sample {
	struct kstrobe_sample sample;
	__u64 words[MAX_DEPTH];
};

/* It keeps some outer frames of the last path. A user's word may be zero, as much of a record's header is. */
static void make_sample(struct made_sample *made, __u64 *path, size_t *depth, uint64_t *seed)
{
	size_t i, kept = *depth - next_random(seed) % (1 + (next_random(seed) % 4 ? MIN(*depth, 3) : *depth));
	size_t most = next_random(seed) % 8 ? 4 : 40, nr = kept + next_random(seed) % (1 + MIN(MAX_DEPTH - kept, most));
	size_t nr_kernel = next_random(seed) % 3 ? 0 : next_random(seed) % (1 + MIN(nr, 12));

	for (i = kept; i < nr; i++)
		path[i] = next_random(seed) % 3;
	/* A stack may differ from the last in just one of its outer frames. */
	if (nr && next_random(seed) % 8 == 0)
		path[next_random(seed) % nr] ^= 1;
	*depth = nr;
	made->sample = (struct kstrobe_sample) {
		.header.size = sizeof(*made), .frames_offset = sizeof(made->sample), .nr_kernel = nr_kernel, .nr_user = nr - nr_kernel,
	};
	for (i = 0; i < nr; i++)
		made->words[i] = path[nr - 1 - i] + (i < nr_kernel ? 0xffffffff81000010 : 0);
}

/* The kernel's innermost frame was interrupted, and its others have return addresses. */
static bool has_frames_of(const struct kstrobe_stack_tree *tree, uint32_t node, const struct made_sample *made)
{
	for (size_t i = 0; i < made->sample.nr_kernel + made->sample.nr_user; i++) {
		if (node == KSTROBE_NO_NODE || kstrobe_location_word(&tree->symbolizer->locations, tree->locations.at[node]) !=
					       made->words[i] - (i && i < made->sample.nr_kernel))
			return false;
		node = kstrobe_node_caller(tree, node);
	}
	return node == KSTROBE_NO_NODE;
}

TEST(a_node_has_its_samples_frames_and_no_twin)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create();
	struct kstrobe_symbolizer symbolizer = { .device = -1, .profile = profile };
	static struct kstrobe_run_item items[NR_SAMPLES];
	static struct made_sample made[NR_SAMPLES];
	struct kstrobe_stack_tree tree;
	size_t i, nr_nodes, depth = 0;
	__u64 path[MAX_DEPTH];
	uint64_t seed = 1;

	for (i = 0; i < NR_SAMPLES; i++)
		make_sample(&made[i], path, &depth, &seed);
	kstrobe_stack_tree_init(&tree, &symbolizer);
	ASSERT_EQ(items + NR_SAMPLES, kstrobe_stack_tree_add_run(&tree, &made->sample, items, items + NR_SAMPLES));
	nr_nodes = tree.nodes.nr;
	while (i--) {
		ASSERT_TRUE(has_frames_of(&tree, items[i].stack, &made[i])) TH_LOG("sample %zu", i);
		ASSERT_EQ(items[i].stack, kstrobe_stack_tree_add(&tree, &made[i].sample));
	}
	EXPECT_EQ(nr_nodes, tree.nodes.nr);
	kstrobe_stack_tree_deinit(&tree);
	kstrobe_locations_deinit(&symbolizer.locations);
}

TEST_MAIN
