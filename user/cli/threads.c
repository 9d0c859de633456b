// SPDX-License-Identifier: GPL-2.0-only
/* Prints the first stack of each thread in a profile that has just been recorded, with equal stacks together. */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/threads.h"
#include "os/files.h"
#include "profile/profile.h"

/* The groups are printed in this order. */
enum state { UNINTERRUPTIBLE, STOPPED, RUNNING, WAITING, SLEEPING, IDLE };

static const char *const state_names[] = {
	[UNINTERRUPTIBLE] = "in uninterruptible sleep (D)", [STOPPED] = "stopped (T)", [RUNNING] = "running (R)",
	[WAITING] = "waiting for a CPU (R)", [SLEEPING] = "sleeping (S)", [IDLE] = "idle (I)",
};

struct thread {
	uint32_t pid, tid;
	const char *name;
	enum state state;
	uint32_t stack;		/* among the texts */
	size_t nr_alike;
};

struct threads {
	struct thread *at;
	size_t nr, room;
	struct kstrobe_pairs seen;
	struct kstrobe_strings texts;
};

/* A record says only that a thread sleeps. For one that is stuck, /proc still has the kind of sleep. */
static enum state kind_of_sleep(uint32_t tid)
{
	int fd = kstrobe_open_proc(tid, "stat", O_RDONLY);
	char text[256] = "";
	const char *state;

	if (fd < 0)
		return SLEEPING;
	state = read(fd, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : NULL;
	close(fd);
	if (state && kstrobe_starts_with(state, ") D"))
		return UNINTERRUPTIBLE;
	if (state && kstrobe_starts_with(state, ") I"))
		return IDLE;
	return state && !strncasecmp(state, ") T", 3) ? STOPPED : SLEEPING;
}

static enum state state_of(const struct kstrobe_profile *profile, const struct kstrobe_sample_info *sample)
{
	const char *state = profile->events.at[sample->event].type.state;

	if (!*state)
		return RUNNING;
	return !strcmp(state, kstrobe_sleep_event.state) ? kind_of_sleep(sample->tid) : WAITING;
}

static void write_frame(const struct kstrobe_frame_info *frame, FILE *to)
{
	fputs("    ", to);
	kstrobe_text_write(frame->name, to);
	fputs(kstrobe_code_suffix(frame->inlined ? KSTROBE_CODE_INLINED : kstrobe_languages[frame->language].kind), to);
	if (*frame->source) {
		fputs(" (", to);
		kstrobe_text_write(kstrobe_basename(frame->source), to);
		if (frame->line)
			fprintf(to, ":%" PRIu32, frame->line);
		fputc(')', to);
	}
	fputc('\n', to);
}

/* The scheduler's innermost frames differ by how a thread was found, and say nothing of it. */
static unsigned int count_switching_frames(const struct kstrobe_iterator *iterator)
{
	struct kstrobe_frame_info frame = { .size = sizeof(frame) };
	unsigned int count = 0;

	while (!kstrobe_iterator_frame(iterator, count, &frame) && frame.language == KSTROBE_LANGUAGE_KERNEL &&
	       (!strcmp(frame.name, "__switch_to") || !strcmp(frame.name, "__schedule")))
		count++;
	return count;
}

/* Returns the number of the stack's text, or -ENOMEM. */
static int take_stack(struct threads *threads, const struct kstrobe_iterator *iterator, const struct kstrobe_sample_info *sample)
{
	struct kstrobe_frame_info frame = { .size = sizeof(frame) };
	unsigned int i = count_switching_frames(iterator);
	char *text = NULL;
	size_t size;
	FILE *to = open_memstream(&text, &size);
	int number;

	if (!to)
		return kstrobe_no_memory();
	while (!kstrobe_iterator_frame(iterator, i++, &frame))
		write_frame(&frame, to);
	if (sample->cut)
		fprintf(to, "    [cut: %s]\n", sample->cut);
	number = fclose(to) ? kstrobe_no_memory() : kstrobe_strings_add(&threads->texts, text);
	free(text);
	return number;
}

static int take_samples(struct threads *threads, const struct kstrobe_profile *profile)
{
	struct kstrobe_sample_info sample = { .size = sizeof(sample) };
	struct kstrobe_iterator *iterator = NULL;
	int result = kstrobe_iterator_create(profile, 0, &iterator);

	while (result >= 0 && (result = kstrobe_iterator_next(iterator, &sample)) > 0) {
		if (!sample.tid || kstrobe_pairs_find(&threads->seen, sample.tid, 0) >= 0)
			continue;
		result = kstrobe_pairs_add(&threads->seen, sample.tid, 0);
		if (result >= 0)
			result = take_stack(threads, iterator, &sample);
		if (result >= 0)
			result = kstrobe_array_push(threads, (struct thread) {
				.pid = sample.pid, .tid = sample.tid, .name = sample.thread, .state = state_of(profile, &sample),
				.stack = result });
	}
	kstrobe_iterator_destroy(iterator);
	return result;
}

static int compare_threads(const void *a, const void *b)
{
	const struct thread *left = a, *right = b;

	return COMPARE(left->state, right->state) ?: COMPARE(right->nr_alike, left->nr_alike) ?:
	       COMPARE(left->stack, right->stack) ?: COMPARE(left->pid, right->pid) ?: COMPARE(left->tid, right->tid);
}

/* Each thread learns the size of its group, so that a second sort puts the larger groups first. */
static void sort_threads(struct threads *threads)
{
	size_t first, end, i;

	kstrobe_array_sort(threads, compare_threads);
	for (first = 0; first < threads->nr; first = end) {
		for (end = first; end < threads->nr && threads->at[end].state == threads->at[first].state &&
		     threads->at[end].stack == threads->at[first].stack;)
			end++;
		for (i = first; i < end; i++)
			threads->at[i].nr_alike = end - first;
	}
	kstrobe_array_sort(threads, compare_threads);
}

/* Each is written as "NAME PID/TID", and the next ones of that name and process only by their TIDs. */
static void print_group(const struct threads *threads, const struct thread *first, FILE *to)
{
	const struct thread *thread;

	fprintf(to, "%zu %s %s:", first->nr_alike, first->nr_alike == 1 ? "thread" : "threads", state_names[first->state]);
	for (thread = first; thread < first + first->nr_alike; thread++) {
		if (thread > first && thread->pid == thread[-1].pid && thread->name == thread[-1].name) {
			fprintf(to, ",%" PRIu32, thread->tid);
			continue;
		}
		fputs(thread > first ? "; " : " ", to);
		kstrobe_text_write(thread->name, to);
		fprintf(to, " %" PRIu32 "/%" PRIu32, thread->pid, thread->tid);
	}
	fprintf(to, "\n%s", kstrobe_strings_get(&threads->texts, first->stack));
}

int threads_print(const struct kstrobe_profile *profile, FILE *to)
{
	struct threads threads = { 0 };
	int error = take_samples(&threads, profile);
	size_t i;

	sort_threads(&threads);
	if (!error && !threads.nr)
		error = kstrobe_fail(-ESRCH, "the target has no threads left");
	for (i = 0; i < threads.nr && !error; i += threads.at[i].nr_alike) {
		fputs(i ? "\n" : "", to);
		print_group(&threads, &threads.at[i], to);
	}
	kstrobe_pairs_deinit(&threads.seen);
	kstrobe_strings_deinit(&threads.texts);
	free(threads.at);
	return error;
}
