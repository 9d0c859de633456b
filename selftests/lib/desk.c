// SPDX-License-Identifier: GPL-2.0-only
/* For the tests that read profiles on the host. */
#include <err.h>
#include <stdarg.h>

#include "lib/desk.h"
#include "lib/profiles.h"

static char *format_text(const char *format, va_list arguments) __printf(1, 0);

static char *format_text(const char *format, va_list arguments)
{
	char *text;

	if (vasprintf(&text, format, arguments) < 0)
		err(1, "vasprintf");
	return text;
}

int kstrobe(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = format_text(format, arguments);
	va_end(arguments);
	return shell("TZ=UTC " KSTROBE " %s >output 2>messages", text);
}

const char *printed(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = format_text(format, arguments);
	va_end(arguments);
	shell("{ %s\n} >printed 2>&1", text);
	return read_file("printed", NULL);
}

const char *browse(const char *place, const char *const *steps)
{
	FILE *file = fopen("steps", "we");

	for (; *steps; steps++)
		fprintf(file, "%s%c", *steps, 0);
	fclose(file);
	return printed("xargs -0a steps $KSTROBE_TOP/selftests/host/browser.py \"%s%s\"",
		       strstr(place, "://") ? "" : "file://$PWD/", place);
}

struct part {
	const char *path, *cgroup;
	uint32_t pid, tid, cpu, event, end;
	unsigned int count, first_ms, step_ms;
};

static void add_part(struct kstrobe_profile *profile, const struct part *part)
{
	struct kstrobe_bucket bucket = named_bucket(profile, part->path);
	struct kstrobe_task task = {
		part->pid, part->tid, bucket.comm,
		part->pid == 10 ? (uint32_t)kstrobe_profile_string(profile, "web") : bucket.comm,
		kstrobe_profile_string(profile, part->cgroup),
	};
	unsigned int i;

	bucket.event = part->event;
	bucket.end = part->end;
	for (i = 0; i < part->count; i++)
		add_sample(profile, &(struct kstrobe_profile_sample) {
			profile->start + (part->first_ms + i * part->step_ms) * NSEC_PER_MSEC,
			NSEC_PER_MSEC, bucket, kstrobe_profile_task(profile, &task), part->cpu,
			.syscall = -1, .nr_values = part->event, .idle = !part->pid,
		}, &(uint64_t) { 42 });
}

void write_story(const char *path, unsigned int second)
{
	static const struct part parts[] = {
		{ "web|main|serve|parse", "/web.service", 10, 10, 0, 0, KSTROBE_END_ROOT, 300, 1, 30 },
		{ "web|main|serve|read|k:vfs_read", "/web.service", 10, 10, 0, 0, KSTROBE_END_ROOT, 100,
		  2, 100 },
		{ "worker|clone|work|parse", "/web.service/pool", 10, 11, 1, 0, KSTROBE_END_ROOT, 200,
		  3000, 5 },
		{ HOSTILE "|" HOSTILE, "/other", 20, 20, 1, 0, KSTROBE_END_NO_RULE, 50, 4, 200 },
		{ "swapper/1|k:do_idle", "/", 0, 0, 1, 0, KSTROBE_END_NO_USER_STACK, 40, 5, 200 },
		{ "web|main|serve|parse", "/web.service", 10, 10, 0, 1, KSTROBE_END_ROOT, 4, 6, 2000 },
	};
	struct kstrobe_profile *profile = timed_profile(second * NSEC_PER_SEC, 10 * NSEC_PER_SEC);
	size_t i;

	profile->title = kstrobe_profile_string(profile, "story " HOSTILE);
	profile->losses.ring = 7;
	kstrobe_profile_add_event(profile, "cpu-clock", &kstrobe_clock_event, 1);
	kstrobe_profile_add_event(profile, "uretprobe:parse", &kstrobe_call_event, 1);
	for (i = 0; i < ARRAY_SIZE(parts); i++)
		add_part(profile, &parts[i]);
	written(profile, "capture");
	if (rename("out", path))
		err(1, "%s", path);
}
