/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the recorder needs of a language runtime, such as a JIT that writes a perf map.
 *
 * The module reports a process when it first maps anonymous code, and again each time that it maps
 * a file. The recorder then asks each runtime whether it recognizes one of the process's files. What a
 * runtime reads from that file is kept once, for all the processes that map it. The runtime attaches
 * to the process, and claims the kinds of frame word that it can name. Several runtimes may attach to
 * one process; where two claim a kind, the earlier one in kstrobe_runtimes[] gets it.
 *
 * An interpreter is found in another way, since it need not generate code. Its layout follows from its
 * file alone, and is loaded as that is read. The module then describes each function that it samples,
 * and the runtime attaches to a process with the first of those descriptions.
 *
 * Frames are named as soon as they have been sampled, because generated code and its process may not
 * last. One thread at a time serves a process, and the operations may block.
 */
#ifndef KSTROBE_RUNTIME_RUNTIME_H
#define KSTROBE_RUNTIME_RUNTIME_H

#include "elf/image.h"
#include "elf/needed.h"
#include "runtime/code.h"
#include "unwind/runtime/jit/site.h"

#define KSTROBE_NR_RUNTIMES		4
#define KSTROBE_MAX_RUNTIME_FILE	512
#define KSTROBE_FRAME_KIND_BIT(kind)	(1U << (kind))

/* What a runtime has learnt from its file. It holds no pointers, so it is copied freely. */
struct kstrobe_runtime_file {
	uint64_t data[KSTROBE_MAX_RUNTIME_FILE / sizeof(uint64_t)];
};

/* A process, as the module last described it. */
struct kstrobe_mappings {
	uint64_t space;
	const struct kstrobe_machine *machine;
	uint32_t pid, tid;
	uint32_t nr_ranges;
	struct kstrobe_range ranges[];
};

struct kstrobe_code_sites {
	struct kstrobe_code_site *at;
	size_t nr, room;
};

struct kstrobe_attach_request {
	int device;
	const struct kstrobe_mappings *mappings;
	/* For a runtime that has a file. If that could not be read, @file is NULL and the last error says why. */
	uint32_t file_id;
	const struct kstrobe_runtime_file *file;
};

/* A way in which only one runtime's walks end. */
struct kstrobe_runtime_ending {
	enum kstrobe_end end;
	const char *reason;	/* as in "[cut: REASON]" */
	const char *cause;	/* for the summary of a recording */
};

struct kstrobe_runtime {
	/* Optional: the library that starts the runtime, so that its files can be read in advance. */
	const struct kstrobe_launcher *launcher;
	const struct kstrobe_runtime_ending *endings;
	size_t nr_endings;
	/* The flag with which the module marks a sample that has frames of this runtime. */
	uint16_t sample_flag;
	/* The state for one process starts out as this many zero bytes. */
	size_t state_size;

	/*
	 * Whether a mapped file is the runtime's own. A runtime that has neither this nor is_in() has
	 * no file, and is tried on any process whose anonymous code no other has claimed.
	 */
	bool (*recognizes)(const char *path);
	int (*read_file)(struct kstrobe_image *image, struct kstrobe_runtime_file *file);

	/* An interpreter has these. Its attach() gets mappings that have only the space. */
	unsigned int described_kind;	/* of its frames */
	bool generates_code;		/* so a process's JIT code needs no perf map */
	const char *name_part;		/* The names of its files mostly have this in them. */
	bool (*is_in)(struct kstrobe_image *image);
	int (*load_layout)(int device, uint32_t file_id, const struct kstrobe_runtime_file *file);
	/* Returns 0 or -ENOMEM. */
	int (*take_description)(void *state, const struct kstrobe_description *description);
	/*
	 * Puts its frames in place of the native ones that run them. If that changes the @nr @words, it writes them to
	 * @to, which may be the same place, and points @words there. @has_listing says that the process writes names for
	 * its generated code. Returns the new @nr, or -ENOMEM.
	 */
	int (*place_frames)(void *state, const __u64 **words, size_t nr, __u64 *to, bool has_listing);

	/*
	 * This is called again each time that the process maps a file, since a runtime may not be ready
	 * the first time. Returns the kinds of frame that it claims, which may be none, or -ENOMEM.
	 */
	int (*attach)(void *state, const struct kstrobe_attach_request *request);
	void (*detach)(void *state);

	/*
	 * This comes before each run of samples, all of which are newer than what the runtime has read
	 * so far. It returns what keeps the runtime from naming frames, or NULL.
	 */
	const char *(*refresh)(void *state);
	/*
	 * Optional: fills in the empty @sites, by which the walk of a deferred @sample can cross generated
	 * code. It may correct the sample's ranges. Returns 0 or -ENOMEM.
	 */
	int (*find_sites)(void *state, struct kstrobe_sample *sample, struct kstrobe_code_sites *sites);
	/*
	 * Optional, for frames that have no detail word. Returns a number that tells apart the pieces of
	 * code that have had one address, to be used as the detail.
	 */
	uint64_t (*find_version)(void *state, uint64_t word, uint64_t time);
	/* Optional: whether the process has a perf map or the like. */
	bool (*has_listing)(void *state);
	/* The strings need only last until the next call. */
	void (*name_frame)(void *state, uint64_t word, uint64_t detail, struct kstrobe_code_name *name);
	/* Optional: tries again for a frame whose name may come late. Returns true if it has come. */
	bool (*name_late)(void *state, uint64_t word, uint64_t detail, struct kstrobe_code_name *name);
	/* Optional: the process has ended. Returns true if it had frames, and gave no names at all. */
	bool (*finish)(void *state);
};

extern const struct kstrobe_runtime *const kstrobe_runtimes[KSTROBE_NR_RUNTIMES];

/* Returns the flags of all the runtimes. */
uint16_t kstrobe_runtime_sample_flags(void);
/* Each of these returns NULL if no runtime has such a thing. */
const struct kstrobe_launcher *kstrobe_runtime_launcher(const char *path);
const struct kstrobe_runtime_ending *kstrobe_runtime_ending(unsigned int end);

#endif
