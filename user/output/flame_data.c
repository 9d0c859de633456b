// SPDX-License-Identifier: GPL-2.0-only
/* Writes the JSON object that flame/profile.js reads. */
#include "output/colours.h"
#include "output/flame_data.h"

/* The headings of a tree's cells */
enum { AFTER, BEFORE };

static void write_number(struct kstrobe_json *json, const char *key, uint64_t number)
{
	kstrobe_json_string(json, key);
	kstrobe_json_integer(json, number);
}

static void write_pair(struct kstrobe_json *json, const char *first, const char *second)
{
	kstrobe_json_open_array(json);
	kstrobe_json_string(json, first);
	kstrobe_json_string(json, second);
	kstrobe_json_close_array(json);
}

int kstrobe_flame_data_init(struct kstrobe_flame_data *data, const struct kstrobe_view *view,
			    const char *gap, FILE *to)
{
	uint64_t shape = kstrobe_flame_data_shape(view);
	struct kstrobe_json *json = &data->json;
	char colour[KSTROBE_COLOUR_SIZE];
	size_t i;

	*data = (struct kstrobe_flame_data) { .packer = { .json = json, .gap = gap } };
	if (kstrobe_json_init(json, to))
		return -ENOMEM;
	kstrobe_json_open_object(json);
	write_number(json, "isDifference", !!view->baseline);
	write_number(json, "isAbsolute", !!(view->compare & KSTROBE_COMPARE_ABSOLUTE));
	write_number(json, "hasFullNames", !!(view->flags & KSTROBE_WRITE_FULL_NAMES));
	write_number(json, "byLibrary", !!(shape & KSTROBE_WRITE_BY_LIBRARY));
	write_number(json, "hidesInlined", !!(shape & KSTROBE_WRITE_NO_INLINED));
	write_number(json, "hidesInterpreter", !!(shape & KSTROBE_WRITE_NO_INTERPRETER));
	kstrobe_json_string(json, "legend");
	kstrobe_json_open_array(json);
	for (i = 0; i < kstrobe_legend_size(view); i++)
		write_pair(json, kstrobe_legend_text(view, i), kstrobe_legend_colour(view, i, colour));
	kstrobe_json_close_array(json);
	return 0;
}

int kstrobe_flame_data_finish(struct kstrobe_flame_data *data, int error)
{
	int json_error;

	if (!error) {
		write_number(&data->json, "nodeCount", data->nr_nodes);
		write_number(&data->json, "cellCount", data->nr_cells);
		kstrobe_json_close_object(&data->json);
	}
	json_error = kstrobe_json_finish(&data->json);
	return error ? error : json_error;
}

void kstrobe_flame_data_open_nodes(struct kstrobe_flame_data *data)
{
	kstrobe_packer_open(&data->packer, "nodes");
}

/* A node starts with the number of steps from the node before it up to its parent. */
void kstrobe_flame_data_add_node(struct kstrobe_flame_data *data, uint32_t depth, uint32_t label)
{
	kstrobe_packer_add(&data->packer, data->height - depth);
	kstrobe_packer_add(&data->packer, label);
	data->height = depth + 1;
	data->nr_nodes++;
}

void kstrobe_flame_data_open_cells(struct kstrobe_flame_data *data)
{
	kstrobe_packer_open(&data->packer, "cells");
}

void kstrobe_flame_data_add_cell(struct kstrobe_flame_data *data, const struct kstrobe_cell *cell)
{
	kstrobe_packer_add(&data->packer, cell->node - data->last_node);
	kstrobe_packer_add(&data->packer, cell->thread);
	kstrobe_packer_add(&data->packer, cell->heading);
	kstrobe_packer_add(&data->packer, cell->slot);
	kstrobe_packer_add(&data->packer, cell->nr_slots);
	kstrobe_packer_add(&data->packer, cell->weight);
	data->last_node = cell->node;
	data->nr_cells++;
}

void kstrobe_flame_data_close_list(struct kstrobe_flame_data *data)
{
	kstrobe_packer_close(&data->packer);
}

void kstrobe_flame_data_add_event(struct kstrobe_flame_data *data, const char *name,
				  const char *unit)
{
	write_pair(&data->json, name, unit);
}

/* Only the labels of a script and of its interpreter have a language. */
static const char *language_of(const struct kstrobe_label *label)
{
	const struct kstrobe_language_traits *traits = &kstrobe_languages[label->language];

	return traits->is_script || label->language == KSTROBE_LANGUAGE_INTERPRETER ? traits->name : "";
}

static const char *library_of(const struct kstrobe_label *label)
{
	if (!label->raw || label->language == KSTROBE_LANGUAGE_MARK)
		return "";
	return kstrobe_library_name(label->file, label->language);
}

/* A label is the numbers of seven texts, its line and its kind. */
static int pack_label(struct kstrobe_flame_data *data, struct kstrobe_strings *texts,
		      const struct kstrobe_label *label)
{
	struct kstrobe_packer *packer = &data->packer;
	char colour[KSTROBE_COLOUR_SIZE], buffer[KSTROBE_NAME_SIZE];
	const char *name = kstrobe_label_search_name(label) ?: "";
	const char *const fields[] = {
		label->full, name, kstrobe_short_name(name, buffer), library_of(label),
		data->has_sources && label->source ? label->source : "", language_of(label),
		kstrobe_label_colour(label, colour),
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(fields); i++) {
		int text = kstrobe_strings_add(texts, fields[i]);

		if (text < 0)
			return text;
		kstrobe_packer_add(packer, text);
	}
	kstrobe_packer_add(packer, label->line);
	kstrobe_packer_add(packer, label->kind);
	return 0;
}

int kstrobe_flame_data_write_labels(struct kstrobe_flame_data *data,
				    const struct kstrobe_labels *labels)
{
	struct kstrobe_strings texts = { 0 };
	int error = 0;
	size_t i;

	write_number(&data->json, "labelCount", labels->nr);
	kstrobe_packer_open(&data->packer, "labels");
	for (i = 0; i < labels->nr && !error; i++)
		error = pack_label(data, &texts, &labels->at[i]);
	kstrobe_packer_close(&data->packer);

	kstrobe_json_string(&data->json, "texts");
	kstrobe_json_open_array(&data->json);
	for (i = 0; i < texts.copies.nr; i++) {
		kstrobe_json_string(&data->json, kstrobe_strings_get(&texts, i));
		if (i % 64 == 63)
			fputs(data->packer.gap, data->json.to);
	}
	kstrobe_json_close_array(&data->json);
	kstrobe_strings_deinit(&texts);
	return error;
}

struct tree_walk {
	struct kstrobe_flame_data *data;
	const struct kstrobe_tree *tree;
};

static int add_tree_node(const struct kstrobe_tree_node *node, const struct kstrobe_tree_node *path,
			 void *context)
{
	const struct tree_walk *walk = context;

	kstrobe_flame_data_add_node(walk->data, node->depth, node->label - walk->tree->labels.at);
	return 0;
}

static int add_tree_cells(const struct kstrobe_tree_node *node, const struct kstrobe_tree_node *path,
			  void *data)
{
	const uint64_t weights[] = { [AFTER] = node->self, [BEFORE] = node->self_before };
	struct kstrobe_cell cell = { .node = node->index, .nr_slots = 1 };

	for (; cell.heading < ARRAY_SIZE(weights); cell.heading++) {
		cell.weight = weights[cell.heading];
		if (cell.weight)
			kstrobe_flame_data_add_cell(data, &cell);
	}
	return 0;
}

int kstrobe_flame_data_write_tree(struct kstrobe_flame_data *data, const struct kstrobe_tree *tree,
				  const struct kstrobe_view *view, const char *name)
{
	struct tree_walk walk = { .data = data, .tree = tree };
	int error;

	if (tree->nr_nodes >= INT32_MAX)
		return kstrobe_fail(-ERANGE, "the profile has too many stacks for one graph");
	kstrobe_json_string(&data->json, "events");
	kstrobe_json_open_array(&data->json);
	kstrobe_flame_data_add_event(data, name, tree->unit);
	if (view->baseline)
		kstrobe_flame_data_add_event(data, kstrobe_view_baseline_name(view), tree->unit_before);
	kstrobe_json_close_array(&data->json);

	kstrobe_flame_data_open_nodes(data);
	error = kstrobe_tree_walk(tree, add_tree_node, &walk);
	kstrobe_flame_data_close_list(data);
	if (error)
		return error;
	kstrobe_flame_data_open_cells(data);
	error = kstrobe_tree_walk(tree, add_tree_cells, data);
	kstrobe_flame_data_close_list(data);
	return error ? error : kstrobe_flame_data_write_labels(data, &tree->labels);
}
