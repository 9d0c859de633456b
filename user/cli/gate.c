// SPDX-License-Identifier: GPL-2.0-only
/* The verdict of kstrobe diff --fail-above. */
#include <inttypes.h>

#include "cli/cli.h"
#include "cli/gate.h"
#include "output/comparison.h"

#ifdef KSTROBE_RECORD_ONLY
int gate_judge(const struct kstrobe_view *view)
{
	say("this build is only for recording, and has no --fail-above; compare the captures on another machine");
	return EXIT_FAILURE;
}
#else
#define MAX_SAID	5

static void say_change(const struct kstrobe_comparison *comparison, const char *verdict,
		       const struct kstrobe_change *change)
{
	const struct kstrobe_tree *tree = &comparison->tree;
	const struct kstrobe_label *label = change->label;
	const char *measure = change->of_total ? " (total)" : " (self)";
	char range[128];

	if (comparison->is_absolute)
		snprintf(range, sizeof(range), "%" PRIu64 " to %" PRIu64 " %s", change->before, change->after, tree->unit);
	else
		snprintf(range, sizeof(range), "%.2f%% to %.2f%%", kstrobe_percent(change->before, tree->total_before),
			 kstrobe_percent(change->after, tree->total));
	say("%s: %.1000s%s%s grew by %.2f points, from %s; noise explains %.2f", verdict,
	    label ? label->text : "the whole", label ? kstrobe_label_suffix(label) : "", label ? measure : "",
	    change->points, range, change->noise);
}

static void say_changes(const struct kstrobe_comparison *comparison, const char *verdict,
			const struct kstrobe_changes *changes)
{
	size_t i;

	for (i = 0; i < MIN(changes->nr, MAX_SAID); i++)
		say_change(comparison, verdict, &changes->at[i]);
	if (i < changes->nr)
		say("%s: %zu more, which -o FILE.json lists", verdict, changes->nr - i);
}

static int conclude(const struct kstrobe_comparison *comparison, const struct kstrobe_view *view)
{
	if (!kstrobe_profile_has_each_sample(view->profile) || !kstrobe_profile_has_each_sample(view->baseline))
		say("only captures have the times of their samples, so the noise is that of independent samples");
	if (comparison->regressions.nr) {
		say_changes(comparison, "regression", &comparison->regressions);
		return EXIT_REGRESSION;
	}
	say_changes(comparison, "within the noise", &comparison->doubtful);
	if (comparison->doubtful.nr)
		say("passed, but these recordings are too short to tell such a growth from noise");
	else
		say("passed: nothing has grown by more than %g points", view->fail_above);
	return EXIT_SUCCESS;
}

int gate_judge(const struct kstrobe_view *view)
{
	struct kstrobe_comparison comparison;
	int status;

	if (kstrobe_comparison_init(&comparison, view))
		status = fail(NULL);
	else
		status = conclude(&comparison, view);
	kstrobe_comparison_deinit(&comparison);
	return status;
}
#endif
