/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names a JIT's code from its jitdump file, or else from its perf map.
 *
 * A JIT reuses addresses, so a name goes by an address and a version. A version stands for an entry
 * of either file. If no entry can be trusted yet, it holds a time at which the code ran.
 */
#ifndef KSTROBE_RUNTIME_JIT_NAMES_H
#define KSTROBE_RUNTIME_JIT_NAMES_H

#include "runtime/jit/dump.h"
#include "runtime/jit/perfmap.h"
#include "runtime/runtime.h"

struct kstrobe_jit_names {
	struct kstrobe_perfmap map;
	struct kstrobe_jitdump dump;
	uint32_t newest_file_id;	/* No file up to this one is the dump. */
	bool is_current;		/* The files have been read since the samples at hand were taken. */
	bool has_been_read;
};

#define KSTROBE_NO_JIT_NAMES \
	((struct kstrobe_jit_names) { .map = KSTROBE_NO_PERFMAP, .dump = KSTROBE_NO_JITDUMP })

void kstrobe_jit_names_deinit(struct kstrobe_jit_names *names);
/* Finds where the map of a thread's process will be. If the thread has gone, what was found before stands. */
void kstrobe_jit_names_locate_map(struct kstrobe_jit_names *names, uint32_t tid);
/* Opens the jitdump file, if the process has mapped one. */
void kstrobe_jit_names_locate_dump(struct kstrobe_jit_names *names, int device,
				   const struct kstrobe_mappings *mappings);
/* Returns true if either file has been opened. */
bool kstrobe_jit_names_exist(const struct kstrobe_jit_names *names);
/* For a process that has ended. It warns of a file that was refused, and returns true if there was none at all. */
bool kstrobe_jit_names_finish(struct kstrobe_jit_names *names);

/* Returns the version of what was at @address at @time, as far as the files go, or zero. */
uint64_t kstrobe_jit_find_version(struct kstrobe_jit_names *names, uint64_t address, uint64_t time);
/*
 * A JIT buffers its dump, so the code of @version may have been replaced with no word of that yet.
 * Returns the time up to which the file rules that out.
 */
uint64_t kstrobe_jit_version_holds_until(const struct kstrobe_jit_names *names, uint64_t version);
/* Returns the version of code that has no name yet, and that ran at @time. */
uint64_t kstrobe_jit_late_version(uint64_t time);

bool kstrobe_jit_version_is_dumped(uint64_t version);
/* Returns NULL if the version stands for no entry. */
const struct kstrobe_jit_entry *kstrobe_jit_entry_of(const struct kstrobe_jit_names *names, uint64_t version);
/* These return no bytes if the JIT gave none. The bytes hold until the next call. */
struct kstrobe_bytes kstrobe_jit_code_of(struct kstrobe_jit_names *names, uint64_t version);
struct kstrobe_bytes kstrobe_jit_eh_frame_of(struct kstrobe_jit_names *names, uint64_t version);

/* These are as name_frame() and name_late() of a runtime. */
void kstrobe_jit_name(struct kstrobe_jit_names *names, uint64_t address, uint64_t version,
		      struct kstrobe_code_name *name);
bool kstrobe_jit_name_late(struct kstrobe_jit_names *names, uint64_t address, uint64_t version,
			   struct kstrobe_code_name *name);

#endif
