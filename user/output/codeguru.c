// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes the JSON that Amazon CodeGuru Profiler takes from an agent. Its call graph nests as deep as the stacks do,
 * which is deeper than yajl allows, so yajl writes only the strings.
 */
#include <inttypes.h>

#include "output/format.h"
#include "output/json_string.h"
#include "output/tree.h"

#define USEC_PER_SEC 1e6

enum counter { RUNNABLE, WAITING, IDLE, NR_COUNTERS };

static const char *const counter_names[NR_COUNTERS] = { [RUNNABLE] = "RUNNABLE", [WAITING] = "WAITING", [IDLE] = "IDLE" };

struct exporter {
	FILE *to;
	int error;
	uint32_t nr_open;	/* the nodes whose objects are open, without the root */
	bool last_has_counts;
	bool is_used[NR_COUNTERS];
};

static void close_nodes(struct exporter *exporter, uint32_t depth)
{
	putc('}', exporter->to);
	while (--exporter->nr_open > depth)
		fputs("}}", exporter->to);
}

static enum counter counter_of(const struct kstrobe_tree_node *node, const struct kstrobe_tree_node *path)
{
	if (node->label->kind == KSTROBE_LABEL_STATE)
		return WAITING;
	return kstrobe_starts_with(path[0].label->text, "swapper/") ? IDLE : RUNNABLE;
}

static int write_node(const struct kstrobe_tree_node *node, const struct kstrobe_tree_node *path, void *context)
{
	struct exporter *exporter = context;
	enum counter counter = counter_of(node, path);
	char *name;

	if (node->depth == exporter->nr_open) {
		fprintf(exporter->to, "%s\"children\":{", exporter->last_has_counts ? "," : "");
	} else {
		close_nodes(exporter, node->depth);
		putc(',', exporter->to);
	}
	if (asprintf(&name, "%s%s", node->label->text, kstrobe_label_suffix(node->label)) < 0)
		return kstrobe_no_memory();
	kstrobe_json_write_string(name, exporter->to, &exporter->error);
	free(name);
	fputs(":{", exporter->to);
	if (node->self) {
		fprintf(exporter->to, "\"counts\":{\"%s\":%" PRIu64 "}", counter_names[counter], node->self);
		exporter->is_used[counter] = true;
	}
	exporter->nr_open = node->depth + 1;
	exporter->last_has_counts = node->self;
	return exporter->error;
}

/* A counter's weight is how far it would count in a second of one thread, which lets CodeGuru turn counts into times. */
static double counts_per_second(const struct kstrobe_view *view)
{
	if (!view->clock || !strcmp(kstrobe_view_common_unit(view), KSTROBE_TIME_UNIT))
		return USEC_PER_SEC;
	return view->clock->period ? (double)NSEC_PER_SEC / (double)view->clock->period : 1;
}

static void write_metadata(struct exporter *exporter, const struct kstrobe_view *view)
{
	const struct kstrobe_profile *profile = view->profile;
	uint64_t start = kstrobe_origin_wall(&profile->origin, profile->start) / NSEC_PER_MSEC;
	uint64_t duration = MAX((profile->end - profile->start) / NSEC_PER_MSEC, 1);
	const char *host = kstrobe_origin_host(&profile->origin), *separator = "";
	double rate = counts_per_second(view);
	FILE *to = exporter->to;
	size_t i;

	fprintf(to, "\"start\":%" PRIu64 ",\"end\":%" PRIu64 ",\"agentMetadata\":{\"sampleWeights\":{", start, start + duration);
	for (i = 0; i < NR_COUNTERS; i++) {
		if (exporter->is_used[i]) {
			fprintf(to, "%s\"%s\":%.6f", separator, counter_names[i], rate);
			separator = ",";
		}
	}
	fprintf(to, "},\"durationInMs\":%" PRIu64 ",\"numTimesSampled\":%" PRIu64 ",\"fleetInfo\":{\"fleetInstanceId\":", duration,
		kstrobe_profile_samples(profile));
	kstrobe_json_write_string(*host ? host : "unknown", to, &exporter->error);
	fputs(",\"hostType\":\"unknown\"},\"agentInfo\":{\"type\":\"kstrobe\",\"version\":\"" KSTROBE_VERSION "\"}}", to);
}

int kstrobe_codeguru_write(const struct kstrobe_view *view, FILE *to)
{
	struct exporter exporter = { .to = to };
	struct kstrobe_tree tree;
	int error = kstrobe_tree_init(&tree, view);

	fputs("{\"callgraph\":{", to);
	if (!error)
		error = kstrobe_tree_walk(&tree, write_node, &exporter);
	kstrobe_tree_deinit(&tree);
	if (error)
		return error;
	if (exporter.nr_open) {
		close_nodes(&exporter, 0);
		putc('}', to);
	}
	fputs("},", to);
	write_metadata(&exporter, view);
	fputs("}\n", to);
	return exporter.error;
}

int kstrobe_codeguru_check(const struct kstrobe_view *view)
{
	bool is_time = view->clock || view->has_off_cpu;

	if (view->several || !is_time || (view->has_off_cpu && view->flags & KSTROBE_WRITE_BY_COUNT))
		return kstrobe_fail(-EDOM, "the codeguru format holds only the time of one clock and off-CPU time; %s",
				    "choose those from a capture with 'kstrobe report -e', and give no --weight count");
	if (kstrobe_profile_samples(view->profile) && !view->profile->origin.wall)
		return kstrobe_fail(-ENODATA, "the codeguru format needs the time of the recording, which only captures have");
	return 0;
}
