// SPDX-License-Identifier: GPL-2.0-only
/* Writes folded stacks: "COMM;root;...;leaf COUNT", one to a line, in order. */
#include <inttypes.h>

#include "base/log.h"
#include "output/format.h"
#include "output/tree.h"

/* A semicolon in a name becomes a colon. A line that began with # would be read as a comment. */
static void write_label(const struct kstrobe_label *label, bool is_first, FILE *to)
{
	const char *text = label->text;

	if (is_first && *text == '#')
		fprintf(to, "\\x%02x", *text++);
	for (; *text; text++)
		putc_unlocked(*text == ';' ? ':' : *text, to);
	fputs(kstrobe_label_suffix(label), to);
}

static int write_line(const struct kstrobe_tree_node *node, const struct kstrobe_tree_node *path,
		      void *to)
{
	size_t depth;

	if (!node->self)
		return 0;
	for (depth = 0; depth <= node->depth; depth++) {
		write_label(path[depth].label, !depth, to);
		putc_unlocked(depth < node->depth ? ';' : ' ', to);
	}
	fprintf(to, "%" PRIu64 "\n", node->self);
	return ferror(to) != 0;
}

static int write_folded(const struct kstrobe_view *view, FILE *to)
{
	struct kstrobe_tree tree;
	int error = kstrobe_tree_init(&tree, view);

	if (!error)
		error = kstrobe_tree_walk(&tree, write_line, to);
	kstrobe_tree_deinit(&tree);
	return error;
}

const struct kstrobe_format kstrobe_folded_format = {
	.name = "folded",
	.extensions = { ".folded", ".collapsed" },
	.write = write_folded,
	.traits = KSTROBE_FORMAT_INVERTS | KSTROBE_FORMAT_ONE_UNIT,
};
