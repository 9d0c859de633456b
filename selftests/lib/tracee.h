/* SPDX-License-Identifier: GPL-2.0-only */
/* A process under ptrace, and the unwinder bound to its memory. Failure is fatal. */
#ifndef KSTROBE_TEST_TRACEE_H
#define KSTROBE_TEST_TRACEE_H

#include <sys/types.h>

#include "lib/native.h"
#include "runtime/jit/sites.h"
#include "symbol/object.h"
#include "unwind/runtime/python/interpreter.h"
#include "unwind/state.h"

#define TRACEE_MAX_FRAMES 512

struct tracee_file {
	char *path;
	struct kstrobe_object *object;
};

struct tracee_map {
	uint64_t start, end, offset;
	uint32_t file;
	bool is_anonymous;
};

struct tracee {
	pid_t pid;
	struct kstrobe_regs regs;
	DECLARE_ARRAY(struct tracee_file, files);
	DECLARE_ARRAY(struct tracee_map, maps);
	struct kstrobe_rule_cache cache;
	uint64_t tag, thread_pointer;
	unsigned int origins;	/* if set, all files but the loader get rules only from these sources */
	/* These are set up once it has anonymous code. */
	bool has_jit;
	struct kstrobe_jit_names names;
	struct kstrobe_site_finder finder;
	struct kstrobe_code_sites sites;
};

/* It stands at its first instruction, with its output thrown away. */
struct tracee *tracee_start(char *const *argv);
/* Delivers @signal unless it is 0. Returns 0, a signal that is now pending, or -1 on exit. */
int tracee_step(struct tracee *tracee, int signal);
/* Lets it run for about that long, and stops it again. */
void tracee_run(struct tracee *tracee, unsigned int microseconds);
/* Lets it run until it sends itself SIGSTOP. Its other threads then stay stopped. */
void tracee_run_to_stop(struct tracee *tracee);
/* Lets that thread alone run on to its next SIGSTOP. Returns false, and kills it, if it blocks for long. */
bool tracee_run_alone_to_stop(struct tracee *tracee);
/*
 * Delivers @signal in place of the one that has stopped it, and lets it run to the end of the handler.
 * Returns false if the handler crashes.
 */
bool tracee_run_handler(struct tracee *tracee, int signal);
uint64_t tracee_peek(const struct tracee *tracee, uint64_t address);

/* Stores the words of a walk, in which a file's id is the number of its map. Returns an enum kstrobe_end. */
int tracee_walk(struct tracee *tracee, struct kstrobe_python *python, __u64 words[2 * TRACEE_MAX_FRAMES], size_t *nr);
/* Stores addresses from the leaf on, as the walk looked them up. Returns an enum kstrobe_end. */
int tracee_unwind(struct tracee *tracee, uint64_t frames[TRACEE_MAX_FRAMES], size_t *nr);
/* NULL if no file is mapped there. */
const struct tracee_file *tracee_locate(struct tracee *tracee, uint64_t address, uint32_t *offset);

static inline const struct tracee_map *tracee_find_map(const struct tracee *tracee, uint64_t address)
{
	size_t rank = kstrobe_array_rank(&tracee->maps, start, address);

	return rank && address < tracee->maps.at[rank - 1].end ? &tracee->maps.at[rank - 1] : NULL;
}

#endif
