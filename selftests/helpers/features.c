// SPDX-License-Identifier: GPL-2.0-only
/* Exits with 0 if the loaded module has the named feature, with 1 if not, and with 2 on an error. */
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>

#include "uapi/kstrobe.h"

static const struct {
	const char *name;
	unsigned long long bit;
} features[] = {
	{ .name = "map-hooks", .bit = KSTROBE_FEATURE_MAP_HOOKS },
	{ .name = "task-hooks", .bit = KSTROBE_FEATURE_TASK_HOOKS },
	{ .name = "kprobe", .bit = KSTROBE_FEATURE_KPROBE },
	{ .name = "kretprobe", .bit = KSTROBE_FEATURE_KRETPROBE },
	{ .name = "uprobe", .bit = KSTROBE_FEATURE_UPROBE },
	{ .name = "tracepoint", .bit = KSTROBE_FEATURE_TRACEPOINT },
	{ .name = "off-cpu", .bit = KSTROBE_FEATURE_OFF_CPU },
	{ .name = "own-timer", .bit = KSTROBE_FEATURE_OWN_TIMER },
	{ .name = "program", .bit = KSTROBE_FEATURE_PROGRAM },
	{ .name = "wakers", .bit = KSTROBE_FEATURE_WAKERS },
	{ .name = "semaphore", .bit = KSTROBE_FEATURE_SEMAPHORE },
};

int main(int argc, char **argv)
{
	struct kstrobe_ioc_info info = { .size = sizeof(info) };
	int fd = open("/dev/kstrobe", O_RDWR);
	size_t i;

	if (fd < 0 || ioctl(fd, KSTROBE_IOC_INFO, &info) < 0)
		err(2, "/dev/kstrobe");
	for (i = 0; argc == 2 && i < sizeof(features) / sizeof(*features); i++) {
		if (!strcmp(argv[1], features[i].name))
			return !(info.features & features[i].bit);
	}
	errx(2, "usage: features NAME");
}
