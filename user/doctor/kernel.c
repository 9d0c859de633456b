// SPDX-License-Identifier: GPL-2.0-only
/* Checks our privileges, and the running kernel's options and lockdown. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <zlib.h>

#include "device/module.h"
#include "doctor/doctor.h"
#include "os/files.h"

static const struct kernel_option {
	const char *name, *serves;
	bool is_needed;
} options[] = {
	{ .name = "MODULES", .serves = "everything", .is_needed = true },
	{ .name = "PERF_EVENTS", .serves = "counters, tracepoints, and exact stacks in brief processes" },
	{ .name = "KALLSYMS", .serves = "the names of kernel frames" },
	{ .name = "KPROBES", .serves = "kprobes, and exact stacks in brief processes" },
	{ .name = "KRETPROBES", .serves = "kretprobes" },
	{ .name = "UPROBES", .serves = "uprobes and uretprobes" },
	{ .name = "TRACEPOINTS", .serves = "off-CPU time" },
	{ .name = "EVENT_TRACING", .serves = "tracepoints" },
	{ .name = "CGROUPS", .serves = "--cgroup and --unit" },
};

/* Only the initial user namespace has a map that covers all 2^32 - 1 ids. */
static bool in_user_namespace(void)
{
	char *map = NULL;
	bool is_inner = kstrobe_read_whole("/proc/self/uid_map", &map) >= 0 &&
			!strstr(map, " 4294967295");

	free(map);
	return is_inner;
}

static void check_privileges(struct doctor *doctor)
{
	doctor_begin("privileges");
	if (!kstrobe_is_admin())
		doctor_end(doctor, VERDICT_FAILED, "run it with sudo", "no CAP_SYS_ADMIN");
	else if (in_user_namespace())
		doctor_end(doctor, VERDICT_FAILED, "run it as the host's root",
			   "root only in a user namespace");
	else
		doctor_end(doctor, VERDICT_OK, NULL, "CAP_SYS_ADMIN");
}

/* Returns a bit for each option that is set. */
static unsigned int read_options(gzFile config)
{
	char line[256], wanted[64];
	unsigned int set = 0;
	size_t i;

	while (gzgets(config, line, sizeof(line))) {
		for (i = 0; i < ARRAY_SIZE(options) && kstrobe_ends_with(line, "=y\n"); i++) {
			snprintf(wanted, sizeof(wanted), "CONFIG_%s=y\n", options[i].name);
			if (!strcmp(line, wanted))
				set |= 1U << i;
		}
	}
	return set;
}

static void judge_options(struct doctor *doctor, unsigned int set, const char *path)
{
	size_t i;

	doctor_end(doctor, VERDICT_OK, NULL, "read from %s", path);
	for (i = 0; i < ARRAY_SIZE(options); i++) {
		if (set >> i & 1)
			continue;
		doctor_begin("option");
		doctor_end(doctor, options[i].is_needed ? VERDICT_FAILED : VERDICT_ABSENT,
			   "build the kernel with it", "CONFIG_%s, which is for %s",
			   options[i].name, options[i].serves);
	}
}

static void check_options(struct doctor *doctor)
{
	struct utsname system = { 0 };
	char paths[3][128] = { "/proc/config.gz" };
	size_t i;

	uname(&system);
	snprintf(paths[1], sizeof(paths[1]), "/boot/config-%s", system.release);
	snprintf(paths[2], sizeof(paths[2]), "/lib/modules/%s/build/.config", system.release);
	doctor_begin("kernel options");
	for (i = 0; i < ARRAY_SIZE(paths); i++) {
		gzFile config = gzopen(paths[i], "re");

		if (!config)
			continue;
		judge_options(doctor, read_options(config), paths[i]);
		gzclose(config);
		return;
	}
	doctor_end(doctor, VERDICT_UNKNOWN, NULL, "there is no %s or %s", paths[0], paths[1]);
}

static void check_lockdown(struct doctor *doctor)
{
	char *modes = NULL;

	doctor_begin("lockdown");
	if (kstrobe_read_whole("/sys/kernel/security/lockdown", &modes) < 0)
		doctor_end(doctor, VERDICT_UNKNOWN, NULL,
			   "the kernel has none, or securityfs is not mounted");
	else if (strstr(modes, "[confidentiality]"))
		doctor_end(doctor, VERDICT_FAILED, "boot with lockdown=integrity",
			   "confidentiality mode forbids reading the kernel's stacks");
	else
		doctor_end(doctor, VERDICT_OK, NULL, "%s", strstr(modes, "[integrity]") ?
			   "integrity mode, which takes only signed modules" : "off");
	free(modes);
}

void doctor_check_kernel(struct doctor *doctor)
{
	check_privileges(doctor);
	check_options(doctor);
	check_lockdown(doctor);
}
