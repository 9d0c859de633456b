/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads numbers, sizes, durations and lists as people type them. */
#ifndef KSTROBE_CLI_PARSE_H
#define KSTROBE_CLI_PARSE_H

#include <sched.h>

#include "base/array.h"

#define MAX_CPUS 8192

struct id_list {
	uint32_t *at;
	size_t nr, room;
};

/* Each returns false for anything but a value above zero, in full. */
bool parse_count(const char *text, uint64_t *count);
/* 4096, 32K, 4M, 1GiB */
bool parse_size(const char *text, uint64_t *bytes);
/* 10, 0.5, 500ms, 1m30s */
bool parse_duration(const char *text, uint64_t *nanoseconds);
/* 2-5, 1m30s- or -500ms; an end that is left out is zero. */
bool parse_range(const char *text, uint64_t *from, uint64_t *until);
/* As perf takes them, 4021.5,4022; or as script prints them, 4021.500000-4022.000000. */
bool parse_timestamps(const char *text, uint64_t *from, uint64_t *until);
/* 12,34 */
bool parse_ids(const char *text, struct id_list *ids);
/* 0-3,6; @cpus has room for MAX_CPUS. */
bool parse_cpus(const char *text, cpu_set_t *cpus);

/* Cuts what follows "--" off the arguments, and returns it; NULL if there is nothing. */
char **split_command(int *argc, char **argv);

#endif
