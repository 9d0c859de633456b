/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds cgroups in the mounted hierarchies. Each returns a descriptor, or says why not. */
#ifndef KSTROBE_CLI_CGROUP_H
#define KSTROBE_CLI_CGROUP_H

/* @path is a directory, or a path within a hierarchy as in /proc/PID/cgroup. */
int cgroup_open(const char *path);
/* A name with no type is a service's. */
int cgroup_open_unit(const char *unit);

#endif
