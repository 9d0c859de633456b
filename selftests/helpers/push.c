// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pushes captures as a recorder does its intervals, so that pushing can be tested without the module. Each line of the
 * input names a capture, or is "drain", which waits until the spool is empty. The pusher is finished at the input's end.
 *
 * usage: push URL [protocol=NAME] [headers=FILE] [ca=FILE] [size=BYTES] [KEY=VALUE]...
 */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "push/pusher.h"

#define MAX_LABELS	8
#define POLL_USEC	10000

static void print(const char *message, void *context)
{
	fprintf(stderr, "%s\n", message);
}

static void add(struct kstrobe_pusher *pusher, const char *path, const struct kstrobe_write_opts *write)
{
	const struct kstrobe_load_opts opts = { .size = sizeof(opts), .flags = KSTROBE_LOAD_EACH_SAMPLE };
	struct kstrobe_profile *profile;

	if (kstrobe_profile_load(&path, 1, &opts, &profile))
		errx(1, "%s", kstrobe_last_error());
	kstrobe_pusher_add(pusher, profile, write);
	kstrobe_profile_destroy(profile);
	fprintf(stderr, "added %s\n", path);
}

static void drain(const struct kstrobe_pusher *pusher)
{
	while (kstrobe_pusher_count(pusher).waiting) {
		usleep(POLL_USEC);
		kstrobe_deliver_messages();
	}
}

int main(int argc, char **argv)
{
	struct kstrobe_push_opts opts = { .size = sizeof(opts), .url = argv[1], .spool = "spool" };
	const char *labels[MAX_LABELS + 1] = { NULL };
	const struct kstrobe_write_opts write = { .size = sizeof(write), .labels = labels };
	struct kstrobe_pusher *pusher;
	int i, nr_labels = 0;
	char line[PATH_MAX];

	for (i = 2; i < argc; i++) {
		const char *value = strchr(argv[i], '=') + 1;

		if (kstrobe_starts_with(argv[i], "protocol="))
			opts.protocol = value;
		else if (kstrobe_starts_with(argv[i], "headers="))
			opts.headers = value;
		else if (kstrobe_starts_with(argv[i], "ca="))
			opts.certificates = value;
		else if (kstrobe_starts_with(argv[i], "size="))
			opts.spool_size = strtoull(value, NULL, 10);
		else if (nr_labels < MAX_LABELS)
			labels[nr_labels++] = argv[i];
	}
	kstrobe_set_warning_handler(print, NULL);
	kstrobe_set_notice_handler(print, NULL);
	if (kstrobe_pusher_create(&opts, &pusher))
		errx(1, "%s", kstrobe_last_error());
	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		if (!strcmp(line, "drain"))
			drain(pusher);
		else if (*line)
			add(pusher, line, &write);
	}
	kstrobe_pusher_finish(pusher);
	kstrobe_pusher_destroy(pusher);
	return 0;
}
