// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a capture of a made-up busy machine to standard output: 100,000 distinct stacks of up to
 * 64 frames, over 5,000 functions and 64 threads, for 1,000 s. usage: crowd SAMPLES
 */
#include "capture/writer.h"
#include "lib/profiles.h"
#include "lib/scratch.h"

#define STACKS		100000
#define FUNCTIONS	5000
#define THREADS		64
#define MAX_DEPTH	64
#define LENGTH		(1000 * NSEC_PER_SEC)

static uint64_t seed = 1;
static uint32_t stacks[STACKS], frames[FUNCTIONS], tasks[THREADS];

static int put(const void *data, size_t size, void *context)
{
	return fwrite(data, 1, size, stdout) == size ? 0 : -1;
}

/* Each leaves a recent one near its leaf, and goes on for up to eight frames. */
static void make_stacks(struct kstrobe_profile *profile)
{
	struct kstrobe_numbers path = { 0 };
	size_t i, back, more;

	for (i = 0; i < STACKS; i++) {
		uint32_t stack = i ? stacks[i - 1 - next_random(&seed) % MIN(i, 2000)] : 0;

		kstrobe_profile_unroll(profile, stack, &path);
		back = next_random(&seed) % 8 + (path.nr + 8 > MAX_DEPTH ? 8 : 0);
		for (; back && stack; back--)
			stack = kstrobe_profile_callers(profile, stack);
		for (more = next_random(&seed) % 8; more; more--)
			stack = kstrobe_profile_push(profile, stack,
						     frames[next_random(&seed) % FUNCTIONS]);
		do {
			more = profile->stacks.nr;
			stacks[i] = kstrobe_profile_push(profile, stack,
							 frames[next_random(&seed) % FUNCTIONS]);
		} while (stacks[i] != more);
	}
	free(path.at);
}

int main(int argc, char **argv)
{
	struct kstrobe_profile *profile = timed_profile(0, LENGTH);
	uint64_t i, samples = argc > 1 ? strtoull(argv[1], NULL, 10) : STACKS;
	uint32_t name = kstrobe_profile_string(profile, "server");
	struct kstrobe_writer writer;

	kstrobe_profile_add_event(profile, "cpu-clock", &kstrobe_clock_event, 1);
	for (i = 0; i < FUNCTIONS; i++)
		frames[i] = kstrobe_profile_frame(profile, &(struct kstrobe_frame_texts) {
			.name = text_of("module%d::function%d", (int)i % 50, (int)i),
			.file = text_of("/lib/lib%d.so", (int)i % 50),
		});
	for (i = 0; i < THREADS; i++)
		tasks[i] = kstrobe_profile_task(profile, &(struct kstrobe_task) { 100, 100 + i,
										  name, name });
	make_stacks(profile);

	kstrobe_writer_init(&writer, profile, &profile->origin, put, NULL);
	for (i = 0; i < samples; i++)
		kstrobe_writer_add(&writer, &(struct kstrobe_profile_sample) {
			profile->start + LENGTH / samples * i, NSEC_PER_MSEC,
			{ stacks[i < STACKS ? i : next_random(&seed) % STACKS], name, 0,
			  KSTROBE_END_ROOT },
			tasks[next_random(&seed) % THREADS], i % 8, .count = 1, .syscall = -1 },
			NULL);
	return kstrobe_writer_finish(&writer, profile->end, &profile->losses) || fflush(stdout);
}
