/* SPDX-License-Identifier: GPL-2.0-only */
/* A directory to work in, shell commands to run there, and small helpers. Failure is fatal. */
#ifndef KSTROBE_TEST_SCRATCH_H
#define KSTROBE_TEST_SCRATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifndef __printf
#define __printf(string, first) __attribute__((format(printf, string, first)))
#endif

/*
 * Moves to a new directory, which goes when the program exits. It sets $W to the
 * installed workloads, and $TESTS to the directory above them.
 */
void scratch_create(void);

/* The results last as long as the test does, and the leak checker knows that. */
char *text_of(const char *format, ...) __printf(1, 2);
char *read_file(const char *path, size_t *size);
void write_file(const char *path, const void *data, size_t size);

/* Runs a command line in bash, and returns its status as a shell gives it. */
int shell(const char *format, ...) __printf(1, 2);
/* Starts a workload in the background, with @argument unless that is null. */
pid_t start_workload(const char *name, const char *argument);
bool has_workload(const char *name);
bool kernel_has_symbol(const char *pattern);

/* @pattern is an extended regular expression. */
bool matches(const char *text, const char *pattern);
size_t count_lines(const char *text);

/* Pins the calling thread, and so any child that it starts later. */
void pin_to_cpu(int cpu);

/* A given seed yields the same sequence on every machine. */
uint64_t next_random(uint64_t *state);

#endif
