/* SPDX-License-Identifier: GPL-2.0-only */
/* The verdict of kstrobe diff --fail-above. */
#ifndef KSTROBE_CLI_GATE_H
#define KSTROBE_CLI_GATE_H

#include "output/view.h"

#define EXIT_REGRESSION 3

/* Says what has grown by more than the view's fail_above. Returns the exit status. */
int gate_judge(const struct kstrobe_view *view);

#endif
