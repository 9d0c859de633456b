// SPDX-License-Identifier: GPL-2.0-only
/* Writes a report or a difference as JSON. Documentation/json.md has the schema. */
#include "output/comparison.h"
#include "output/headings.h"
#include "output/json.h"
#include "output/json_report.h"

#ifndef KSTROBE_RECORD_ONLY
#define SCHEMA_VERSION 1

static void put_string(struct kstrobe_json *json, const char *key, const char *value)
{
	kstrobe_json_string(json, key);
	kstrobe_json_string(json, value);
}

static void put_integer(struct kstrobe_json *json, const char *key, uint64_t value)
{
	kstrobe_json_string(json, key);
	kstrobe_json_integer(json, value);
}

static void put_decimal(struct kstrobe_json *json, const char *key, double value)
{
	kstrobe_json_string(json, key);
	kstrobe_json_decimal(json, value);
}

static void put_boolean(struct kstrobe_json *json, const char *key, bool value)
{
	kstrobe_json_string(json, key);
	kstrobe_json_boolean(json, value);
}

static void open_object(struct kstrobe_json *json, const char *key)
{
	kstrobe_json_string(json, key);
	kstrobe_json_open_object(json);
}

static void open_array(struct kstrobe_json *json, const char *key)
{
	kstrobe_json_string(json, key);
	kstrobe_json_open_array(json);
}

static void put_profile(struct kstrobe_json *json, const char *key, const struct kstrobe_profile *profile)
{
	const struct kstrobe_origin *origin = &profile->origin;

	open_object(json, key);
	put_string(json, "title", kstrobe_profile_text(profile, profile->title));
	put_string(json, "host", origin->host);
	put_string(json, "kernel", origin->kernel);
	put_string(json, "machine", origin->machine);
	/* Nanoseconds since 1970 would lose digits in a reader that has only doubles. */
	put_integer(json, "start_ms", origin->wall ? kstrobe_origin_wall(origin, profile->start) / NSEC_PER_MSEC : 0);
	put_integer(json, "duration_ns", profile->end - profile->start);
	put_integer(json, "samples", kstrobe_profile_samples(profile));
	put_integer(json, "lost", kstrobe_losses_total(&profile->losses));
	put_boolean(json, "incomplete", profile->incomplete);
	kstrobe_json_close_object(json);
}

static void put_name(struct kstrobe_json *json, const struct kstrobe_label *label)
{
	static const char *const kinds[] = {
		[KSTROBE_CODE_NATIVE] = "native", [KSTROBE_CODE_INLINED] = "inlined",
		[KSTROBE_CODE_KERNEL] = "kernel", [KSTROBE_CODE_JIT] = "jit",
		[KSTROBE_LABEL_THREAD] = "root",
	};
	bool is_marker = label->kind >= ARRAY_SIZE(kinds) || label->language == KSTROBE_LANGUAGE_MARK;

	put_string(json, "name", label->full);
	put_string(json, "kind", is_marker ? "marker" : kinds[label->kind]);
	put_string(json, "file", label->file);
}

/* A report */

static void put_weight(struct kstrobe_json *json, const char *key, uint64_t weight, uint64_t whole)
{
	open_object(json, key);
	put_integer(json, "weight", weight);
	put_decimal(json, "percent", kstrobe_percent(weight, whole));
	kstrobe_json_close_object(json);
}

struct root_writer {
	struct kstrobe_json *json;
	uint64_t whole;
};

static int write_root(const struct kstrobe_tree_node *node, const struct kstrobe_tree_node *path, void *context)
{
	const struct root_writer *writer = context;

	if (node->depth)
		return 0;
	kstrobe_json_open_object(writer->json);
	put_string(writer->json, "name", node->label->text);
	put_weight(writer->json, "total", node->total, writer->whole);
	kstrobe_json_close_object(writer->json);
	return 0;
}

static int put_tables(struct kstrobe_json *json, const struct kstrobe_tree *tree, bool by_total)
{
	struct root_writer writer = { .json = json, .whole = tree->total };
	struct kstrobe_functions functions = { 0 };
	int error;
	size_t i;

	open_array(json, "groups");
	error = kstrobe_tree_walk(tree, write_root, &writer);
	kstrobe_json_close_array(json);
	if (!error)
		error = kstrobe_functions_list(&functions, tree, NULL, by_total);
	open_array(json, "functions");
	for (i = 0; i < functions.nr && !error; i++) {
		const struct kstrobe_function *function = &functions.at[i];

		kstrobe_json_open_object(json);
		put_name(json, function->label);
		put_weight(json, "self", function->self, tree->total);
		put_weight(json, "total", function->total, tree->total);
		kstrobe_json_close_object(json);
	}
	kstrobe_json_close_array(json);
	free(functions.at);
	return error;
}

static int write_event(struct kstrobe_json *json, const struct kstrobe_view *view, uint64_t samples)
{
	struct kstrobe_tree tree;
	int error = kstrobe_tree_init(&tree, view);

	if (!error) {
		kstrobe_json_open_object(json);
		put_string(json, "name", view->only);
		put_string(json, "unit", kstrobe_view_common_unit(view));
		put_integer(json, "samples", samples);
		put_integer(json, "weight", tree.total);
		error = put_tables(json, &tree, view->flags & KSTROBE_WRITE_BY_TOTAL);
		kstrobe_json_close_object(json);
	}
	kstrobe_tree_deinit(&tree);
	return error;
}

static int put_report(struct kstrobe_json *json, const struct kstrobe_view *whole)
{
	struct kstrobe_tally headings = { 0 };
	int error = kstrobe_headings_count(&headings, whole);
	struct kstrobe_view view = *whole;
	size_t i;

	put_profile(json, "profile", whole->profile);
	open_array(json, "events");
	for (i = 0; i < headings.keys.nr && !error; i++) {
		view.only = kstrobe_headings_get(&headings, i);
		error = write_event(json, &view, headings.counts.at[i]);
	}
	kstrobe_json_close_array(json);
	kstrobe_tally_deinit(&headings);
	return error;
}

/* A difference */

static void put_change(struct kstrobe_json *json, const char *key, const struct kstrobe_tree *tree,
		       struct kstrobe_change change)
{
	open_object(json, key);
	put_weight(json, "before", change.before, tree->total_before);
	put_weight(json, "after", change.after, tree->total);
	put_decimal(json, "points", change.points);
	put_decimal(json, "noise", change.noise);
	kstrobe_json_close_object(json);
}

static void put_findings(struct kstrobe_json *json, const char *key, const struct kstrobe_tree *tree,
			 const struct kstrobe_changes *changes)
{
	static const struct kstrobe_label whole = { .full = "[all]", .file = "", .kind = KSTROBE_LABEL_EVENT };
	size_t i;

	open_array(json, key);
	for (i = 0; i < changes->nr; i++) {
		const struct kstrobe_change *change = &changes->at[i];

		kstrobe_json_open_object(json);
		put_name(json, change->label ? change->label : &whole);
		put_string(json, "measure", change->of_total ? "total" : "self");
		put_change(json, "change", tree, *change);
		kstrobe_json_close_object(json);
	}
	kstrobe_json_close_array(json);
}

static void put_comparison(struct kstrobe_json *json, const struct kstrobe_comparison *comparison,
			   const struct kstrobe_view *view)
{
	const struct kstrobe_tree *tree = &comparison->tree;
	size_t i;

	put_profile(json, "before", view->baseline);
	put_profile(json, "after", view->profile);
	put_string(json, "unit_before", tree->unit_before);
	put_string(json, "unit_after", tree->unit);
	put_boolean(json, "absolute", comparison->is_absolute);
	put_change(json, "whole", tree, kstrobe_comparison_whole(comparison));
	if (view->compare & KSTROBE_COMPARE_GATE) {
		open_object(json, "gate");
		put_decimal(json, "fail_above", view->fail_above);
		put_boolean(json, "failed", comparison->regressions.nr);
		put_findings(json, "regressions", tree, &comparison->regressions);
		put_findings(json, "within_noise", tree, &comparison->doubtful);
		kstrobe_json_close_object(json);
	}
	open_array(json, "functions");
	for (i = 0; i < comparison->functions.nr; i++) {
		const struct kstrobe_function *function = &comparison->functions.at[i];

		kstrobe_json_open_object(json);
		put_name(json, function->label);
		put_change(json, "self", tree, kstrobe_comparison_change(comparison, function, false));
		put_change(json, "total", tree, kstrobe_comparison_change(comparison, function, true));
		kstrobe_json_close_object(json);
	}
	kstrobe_json_close_array(json);
}

static int put_difference(struct kstrobe_json *json, const struct kstrobe_view *view)
{
	struct kstrobe_comparison comparison;
	int error = kstrobe_comparison_init(&comparison, view);

	if (!error)
		put_comparison(json, &comparison, view);
	kstrobe_comparison_deinit(&comparison);
	return error;
}

static int write_json(const struct kstrobe_view *view, FILE *to)
{
	struct kstrobe_json json;
	int error = kstrobe_json_init(&json, to), json_error;

	if (error)
		return error;
	kstrobe_json_open_object(&json);
	put_string(&json, "schema", view->baseline ? "kstrobe-diff" : "kstrobe-report");
	put_integer(&json, "version", SCHEMA_VERSION);
	error = view->baseline ? put_difference(&json, view) : put_report(&json, view);
	kstrobe_json_close_object(&json);
	fputc('\n', to);
	json_error = kstrobe_json_finish(&json);
	return error ? error : json_error;
}
#endif

const struct kstrobe_format kstrobe_json_report = {
	.name = "json",
	.extensions = { ".json" },
#ifndef KSTROBE_RECORD_ONLY
	.write = write_json,
#endif
	.traits = KSTROBE_FORMAT_COMPARES,
};
