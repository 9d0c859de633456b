/* SPDX-License-Identifier: GPL-2.0-only */
/* The languages that frames can be in, and how the outputs treat each. */
#ifndef KSTROBE_PROFILE_LANGUAGE_H
#define KSTROBE_PROFILE_LANGUAGE_H

#include "base/util.h"
#include "kstrobe/kstrobe.h"

#define KSTROBE_NR_LANGUAGES (KSTROBE_LANGUAGE_MARK + 1)

/* The mark at which a sleep's stack goes on with its waker's starts with this. */
#define KSTROBE_WAKER_MARK "[woken by "

/* The classes of frames that folded stacks tell apart, as other tools' do. */
enum kstrobe_code_kind {
	KSTROBE_CODE_NATIVE,
	KSTROBE_CODE_INLINED,
	KSTROBE_CODE_KERNEL,
	KSTROBE_CODE_JIT,
	KSTROBE_NR_CODE_KINDS
};

struct kstrobe_language_traits {
	const char *name;
	/* The outputs show this in place of a file. It is NULL where frames have real files. */
	const char *file;
	/* The frame's type in OpenTelemetry's conventions */
	const char *otlp_type;
	/* The kind of its frames that are not inlined. */
	enum kstrobe_code_kind kind;
	/* Its code is made as the program runs, so perf would name it from a perf map. */
	bool is_generated;
	/* A function's source file belongs in its label, since many functions share a name. */
	bool is_script;
};

extern const struct kstrobe_language_traits kstrobe_languages[KSTROBE_NR_LANGUAGES];

/* How the files and the functions of the languages' own libraries begin. Each list ends in NULL. */
extern const char *const kstrobe_runtime_files[], *const kstrobe_runtime_names[];

/* Returns the language of a frame of which only the kind is known. */
enum kstrobe_language kstrobe_language_of_kind(enum kstrobe_code_kind kind);

/* Returns what follows a name in folded stacks, such as "_[k]", or "". */
const char *kstrobe_code_suffix(unsigned int kind);

#endif
