/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the JVM reader share. Nothing that they read is trusted. */
#ifndef KSTROBE_RUNTIME_HOTSPOT_STATE_H
#define KSTROBE_RUNTIME_HOTSPOT_STATE_H

#include "base/intern.h"
#include "runtime/hotspot/jvm.h"
#include "runtime/hotspot/structs.h"
#include "unwind/runtime/hotspot/memory.h"

struct kstrobe_jvm_line {
	uint32_t bytecode, line;
};

struct kstrobe_jvm_named {
	const char *name, *source;
	uint32_t first_line, nr_lines;
};

struct kstrobe_jvm {
	struct kstrobe_jvm_view view;
	struct kstrobe_memory memory;
	struct kstrobe_remote remote;
	struct kstrobe_jvm_layout layout;
	struct kstrobe_jvm_names names;
	struct kstrobe_strings strings;

	struct kstrobe_pairs method_keys;	/* an address and a stamp */
	DECLARE_ARRAY(struct kstrobe_jvm_named, methods);
	DECLARE_ARRAY(struct kstrobe_jvm_line, lines);

	struct kstrobe_pairs code_keys;		/* a compile id */
	DECLARE_ARRAY(struct kstrobe_jvm_code *, codes);
	size_t code_bytes;
};

static inline bool kstrobe_memory_fetch(struct kstrobe_memory *memory, __u64 address, __u64 *word)
{
	return kstrobe_remote_read(&container_of(memory, struct kstrobe_jvm, memory)->remote, address,
				   word, sizeof(*word));
}

static __always_inline bool kstrobe_memory_open(struct kstrobe_memory *memory)
{
	return false;
}

static __always_inline bool kstrobe_memory_peek(struct kstrobe_memory *memory, __u64 address, __u32 size, __u64 *value)
{
	return false;
}

static __always_inline void kstrobe_memory_close(struct kstrobe_memory *memory)
{
}

/* Returns a copy of @text that lives as long as @jvm, or NULL without memory. */
const char *kstrobe_jvm_keep(struct kstrobe_jvm *jvm, const char *text);
/* Reads one of HotSpot's compressed numbers, of one to five bytes. */
uint32_t kstrobe_jvm_number(const struct kstrobe_jvm *jvm, struct kstrobe_bytes *bytes);

/* Returns the number of the method, which is read if it is new, or -1. */
int kstrobe_jvm_find_method(struct kstrobe_jvm *jvm, const struct kstrobe_jvm_method *method);
struct kstrobe_scope kstrobe_jvm_scope(const struct kstrobe_jvm *jvm, int method,
				       uint32_t bytecode);

void kstrobe_jvm_drop_codes(struct kstrobe_jvm *jvm);

#endif
