// SPDX-License-Identifier: GPL-2.0-only
/*
 * Records one phase of its own work, and prints that profile as folded stacks. Run it as root.
 *
 *	cc profile_self.c -lkstrobe
 */
#include <kstrobe/kstrobe.h>
#include <kstrobe/uapi/kstrobe.h>
#include <unistd.h>

static __attribute__((noipa)) unsigned int simulate(unsigned int state)
{
	for (int step = 0; step < 10000000; step++)
		state = state * 31 + (state >> 7);
	return state;
}

static int record(struct kstrobe_recorder *recorder, struct kstrobe_profile **profile)
{
	int error = kstrobe_recorder_add_target(recorder, KSTROBE_TARGET_THREAD, getpid(), 0);

	if (!error)
		error = kstrobe_recorder_start(recorder);
	for (unsigned int round = 0; round < 20 && !error; round++) {
		simulate(round);
		error = kstrobe_recorder_work(recorder);
	}
	if (error)
		return error;
	return kstrobe_recorder_stop(recorder, profile);
}

int main(void)
{
	struct kstrobe_recorder *recorder = NULL;
	struct kstrobe_profile *profile = NULL;
	int error = kstrobe_recorder_create(NULL, &recorder);

	if (!error)
		error = record(recorder, &profile);
	if (!error)
		error = kstrobe_profile_write(profile, "folded", NULL, stdout);
	if (error)
		fprintf(stderr, "%s\n", kstrobe_last_error());
	kstrobe_profile_destroy(profile);
	kstrobe_recorder_destroy(recorder);
	return error ? 1 : 0;
}
