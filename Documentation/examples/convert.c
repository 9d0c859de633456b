// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints a capture as folded stacks.
 *
 *	cc convert.c $(pkg-config --cflags --libs kstrobe)
 */
#include <kstrobe/kstrobe.h>

int main(int argc, const char *const *argv)
{
	struct kstrobe_profile *profile = NULL;
	int error = kstrobe_profile_load(argv + 1, argc - 1, NULL, &profile);

	if (!error)
		error = kstrobe_profile_write(profile, "folded", NULL, stdout);
	if (error)
		fprintf(stderr, "%s\n", kstrobe_last_error());
	kstrobe_profile_destroy(profile);
	return error ? 1 : 0;
}
