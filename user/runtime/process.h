/* SPDX-License-Identifier: GPL-2.0-only */
/* A process that has generated code, and the runtimes that are attached to it. */
#ifndef KSTROBE_RUNTIME_PROCESS_H
#define KSTROBE_RUNTIME_PROCESS_H

#include "runtime/files.h"
#include "runtime/last_stack.h"

#define KSTROBE_NR_FRAME_KINDS 16

struct kstrobe_attachment {
	const struct kstrobe_runtime *runtime;
	void *state;		/* NULL if the runtime is not attached */
	unsigned int kinds;	/* of frame, that it claims */
};

/* A frame whose name may come late. */
struct kstrobe_nameless_frame {
	uint64_t word, detail;	/* as the walk gave them */
	uint64_t named;		/* the word that has replaced it */
};

/* One thread at a time uses it. */
struct kstrobe_process {
	uint64_t space;
	struct kstrobe_attachment attachments[KSTROBE_NR_RUNTIMES];
	struct kstrobe_attachment *namers[KSTROBE_NR_FRAME_KINDS];
	bool has_runtime_file;

	struct kstrobe_code_table *code;
	struct kstrobe_pairs frames;		/* a word and its detail */
	DECLARE_ARRAY(uint64_t, named);		/* for each of those, the word that replaces it */
	DECLARE_ARRAY(struct kstrobe_nameless_frame, nameless);
	struct kstrobe_last_stack last;
};

/* Takes a frame's old word and its new one. Returns 0 or -ENOMEM. */
typedef int (*kstrobe_rename_fn)(void *context, uint64_t old_word, uint64_t new_word);

/* Returns NULL without memory. */
struct kstrobe_process *kstrobe_process_create(uint64_t space);
void kstrobe_process_destroy(struct kstrobe_process *process);

/* Attaches the runtimes that the process's mappings call for. Returns 0 or -ENOMEM. */
int kstrobe_process_update(struct kstrobe_process *process, struct kstrobe_runtime_files *files,
			   const struct kstrobe_mappings *mappings);

/* Hands a description to the interpreter that it is about, and attaches that if need be. Returns 0 or -ENOMEM. */
int kstrobe_process_take_description(struct kstrobe_process *process, struct kstrobe_runtime_files *files,
				     const struct kstrobe_description *description);

/* Call this before each run of samples. Returns what keeps a runtime from naming them, or NULL. */
const char *kstrobe_process_refresh(struct kstrobe_process *process);
/* This is as find_sites() of a runtime. If none of the process's has that, there are no sites. */
int kstrobe_process_find_sites(struct kstrobe_process *process, struct kstrobe_sample *sample,
			       struct kstrobe_code_sites *sites);
/*
 * Copies @sample up to the end of its frames, with each generated one replaced by a word of
 * KSTROBE_FRAME_NAMED. The @copy is no larger. Returns 0 or -ENOMEM.
 */
int kstrobe_process_name_frames(struct kstrobe_process *process, const struct kstrobe_sample *sample,
				struct kstrobe_sample *copy);
/* Names the frames whose names have come since they were sampled. Returns 0 or -ENOMEM. */
int kstrobe_process_name_late(struct kstrobe_process *process, kstrobe_rename_fn rename, void *context);
/* Starts a new table of names if the old one is large. Returns 0 or -ENOMEM. */
int kstrobe_process_trim(struct kstrobe_process *process);
/* For a process that has ended. Returns true if it had generated frames, and gave no names at all. */
bool kstrobe_process_finish(struct kstrobe_process *process);

/* In place of kstrobe_process_name_frames(), for a process that cannot be read: its frames stay unknown. */
void kstrobe_leave_frames_unnamed(struct kstrobe_sample *sample);

#endif
