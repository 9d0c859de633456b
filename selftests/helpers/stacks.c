// SPDX-License-Identifier: GPL-2.0-only
/* Gives the script tests the checks of lib/folded.h, on the file out.folded. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/folded.h"

#define USAGE "usage: stacks count|show [-k] PATTERN, or stacks check [-k] CHOSEN EXPECTED PER_MILLE"

int main(int argc, char **argv)
{
	enum part part = argc > 2 && !strcmp(argv[2], "-k") ? WITH_KERNEL : USER_PART;
	int first = part == WITH_KERNEL ? 3 : 2, nr_arguments = argc - first;
	struct folded folded = folded_read("out.folded");
	char **arguments = argv + first;

	if (nr_arguments == 3 && !strcmp(argv[1], "check"))
		return !folded_check(&folded, part, arguments[0], arguments[1], atoi(arguments[2]));
	if (nr_arguments == 1 && !strcmp(argv[1], "count"))
		printf("%" PRIu64 "\n", folded_count(&folded, part, arguments[0]));
	else if (nr_arguments == 1 && !strcmp(argv[1], "show"))
		folded_show(&folded, part, arguments[0]);
	else
		errx(2, USAGE);
	return 0;
}
