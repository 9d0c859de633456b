/* SPDX-License-Identifier: GPL-2.0-only */
/* The pages of the terminal view. */
#ifndef KSTROBE_LIVE_TOP_PAGES_H
#define KSTROBE_LIVE_TOP_PAGES_H

#include "live/top_scene.h"

enum { PAGE_FUNCTIONS, PAGE_PROCESSES, PAGE_FLAME, NR_PAGES };

/* A zeroed one is at the top. */
struct position {
	size_t row, first_shown;
};

/* Its functions return 0 or -ENOMEM. */
struct top_page {
	const char *title, *hint;
	int (*draw)(struct scene *scene, struct position *position);
	/* It may turn to another @page. */
	int (*press)(struct scene *scene, struct position *position, int key, unsigned int *page);
};

extern const struct top_page functions_page, processes_page, flame_page;

#endif
