// SPDX-License-Identifier: GPL-2.0-only
/*
 * Probes every function that "kstrobe list 'kprobe:*'" offers, a batch at a time, while
 * workloads/commotion.sh keeps the kernel busy. The rig fails on any warning from the kernel.
 *
 * KSTROBE_SWEEP=FIRST-LAST keeps to the functions with those numbers, to narrow a crash down.
 */
#include "event/finder.h"
#include "lib/session.h"
#include "lib/test.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT (24 * 3600)

#define BATCH 500

struct batch {
	const struct kstrobe_match *functions;
	size_t count;
};

struct totals {
	size_t probed, unsafe, refused, hit;
};

static int add_probe(int fd, enum kstrobe_source_kind kind, const struct kstrobe_match *match)
{
	return CALL(fd, SOURCE, ARGUMENT(source, .kind = kind, .period = 1,
					 .site.offset = match->start,
					 .site.max_active = kind == KSTROBE_SOURCE_KPROBE ? 0 : 32));
}

/* Returns how many of the probes have a sample in the rings. */
static size_t count_hit(int fd)
{
	const struct kstrobe_sample *sample;
	bool was_hit[BATCH + 1] = { false };
	size_t count = 0;

	while ((sample = next_sample(fd, NULL))) {
		count += !was_hit[sample->source];
		was_hit[sample->source] = true;
	}
	return count;
}

/* Returns a running session with a probe on each function that takes one. */
static int arm(TEST_CONTEXT, enum kstrobe_source_kind kind, const struct batch *batch,
	       struct totals *totals)
{
	struct kstrobe_ioc_config config = {
		.flags = KSTROBE_CONFIG_NO_DEFER | KSTROBE_CONFIG_EXCLUDE_SELF, .ring_size = 4 << 20,
	};
	int fd = open_session();
	size_t i;

	ASSERT_EQ(0, CALL(fd, CONFIG, &config));
	ASSERT_EQ(0, CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_ALL)));
	for (i = 0; i < batch->count; i++) {
		int error = add_probe(fd, kind, &batch->functions[i]);

		totals->probed += !error;
		totals->unsafe += error == -EDEADLK;
		totals->refused += error && error != -EDEADLK;
	}
	ASSERT_EQ(0, PLAIN(fd, START));
	return fd;
}

static void disarm(TEST_CONTEXT, int fd, struct totals *totals)
{
	ASSERT_EQ(0, PLAIN(fd, STOP));
	totals->hit += count_hit(fd);
	close(fd);
}

/*
 * The kretprobes are armed before the kprobes go. Where ftrace carries a probe, patching its place
 * takes a pass over all the kernel's functions, and this needs half as many.
 */
static void probe_batch(TEST_CONTEXT, const struct batch *batch, struct totals *entries,
			struct totals *returns)
{
	int kretprobes, kprobes = arm(_metadata, KSTROBE_SOURCE_KPROBE, batch, entries);

	ASSERT_EQ(0, shell("$W/commotion.sh"));
	kretprobes = arm(_metadata, KSTROBE_SOURCE_KRETPROBE, batch, returns);
	disarm(_metadata, kprobes, entries);
	ASSERT_EQ(0, shell("$W/commotion.sh"));
	disarm(_metadata, kretprobes, returns);
}

static void report(const char *kind, const struct totals *totals)
{
	printf("# %s so far: %zu probed, of which %zu gave samples; %zu refused as unsafe, %zu by the kernel\n",
	       kind, totals->probed, totals->hit, totals->unsafe, totals->refused);
	fflush(stdout);
}

TEST(every_function_bears_a_probe_or_is_refused)
{
	struct totals entries = { 0 }, returns = { 0 };
	struct kstrobe_matches matches = { 0 };
	struct kstrobe_finder finder = { 0 };
	size_t first = 0, last = SIZE_MAX;
	struct kstrobe_spec spec;
	struct batch batch;

	ASSERT_EQ(0, kstrobe_spec_init(&spec, "kprobe:*"));
	ASSERT_EQ(0, kstrobe_find(&finder, &spec, &matches));
	ASSERT_EQ(0, shell("test $(kstrobe list 'kprobe:*' | wc -l) = %zu", matches.nr));
	if (getenv("KSTROBE_SWEEP"))
		ASSERT_EQ(2, sscanf(getenv("KSTROBE_SWEEP"), "%zu-%zu", &first, &last));
	last = MIN(last, matches.nr - 1);
	/* Removing a probe waits for several grace periods. */
	ASSERT_EQ(0, shell("echo 1 >/sys/kernel/rcu_expedited"));

	for (; first <= last; first += batch.count) {
		batch = (struct batch) { &matches.at[first], MIN(BATCH, last - first + 1) };
		printf("# functions %zu-%zu of %zu, from %s to %s\n", first, first + batch.count - 1,
		       matches.nr, batch.functions[0].symbol, batch.functions[batch.count - 1].symbol);
		fflush(stdout);
		probe_batch(_metadata, &batch, &entries, &returns);
		report("kprobes", &entries);
		report("kretprobes", &returns);
	}
	EXPECT_GT(entries.hit, 0);
	EXPECT_GT(returns.hit, 0);
}

TEST_MAIN
