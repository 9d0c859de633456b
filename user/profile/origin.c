// SPDX-License-Identifier: GPL-2.0-only
/* Finds out where and when a profile is being recorded. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "os/files.h"
#include "profile/origin.h"

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/*
 * A time namespace has a monotonic clock of its own, so its captures line up as another boot's do.
 */
static void add_clock_offset(char boot_id[KSTROBE_FACT_SIZE])
{
	size_t length = strlen(boot_id);
	long long seconds, nanoseconds;
	char *offsets, *rest;

	if (kstrobe_read_whole("/proc/self/timens_offsets", &offsets) < 0)
		return;
	seconds = strtoll(offsets + strcspn(offsets, " "), &rest, 10);
	nanoseconds = strtoll(rest, NULL, 10);
	if (seconds || nanoseconds)
		snprintf(boot_id + length, KSTROBE_FACT_SIZE - length, "%+lld.%09lld", seconds,
			 nanoseconds);
	free(offsets);
}

void kstrobe_origin_init(struct kstrobe_origin *origin)
{
	struct utsname names;
	char *boot_id;

	*origin = (struct kstrobe_origin) { 0 };
	if (!uname(&names)) {
		snprintf(origin->host, KSTROBE_FACT_SIZE, "%s", names.nodename);
		snprintf(origin->kernel, KSTROBE_FACT_SIZE, "%s", names.release);
		snprintf(origin->machine, KSTROBE_FACT_SIZE, "%s", names.machine);
	}
	if (kstrobe_read_whole("/proc/sys/kernel/random/boot_id", &boot_id) >= 0) {
		snprintf(origin->boot_id, KSTROBE_FACT_SIZE, "%.*s", (int)strcspn(boot_id, "\n"),
			 boot_id);
		free(boot_id);
		add_clock_offset(origin->boot_id);
	}
	origin->wall = read_clock(CLOCK_REALTIME);
	if (!origin->wall)
		origin->wall = 1;
	origin->monotonic = kstrobe_now();
	origin->boot = read_clock(CLOCK_BOOTTIME);
}

const char *kstrobe_origin_date(const struct kstrobe_origin *origin, uint64_t monotonic,
				bool has_day, char text[KSTROBE_DATE_SIZE])
{
	time_t seconds = (time_t)(kstrobe_origin_wall(origin, monotonic) / NSEC_PER_SEC);
	struct tm parts;

	if (!localtime_r(&seconds, &parts) ||
	    !strftime(text, KSTROBE_DATE_SIZE, has_day ? "%F %T %Z" : "%T", &parts))
		*text = '\0';
	return text;
}
