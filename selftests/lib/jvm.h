/* SPDX-License-Identifier: GPL-2.0-only */
/* A made-up HotSpot JVM, in one block of the test's own memory. */
#ifndef KSTROBE_TEST_JVM_H
#define KSTROBE_TEST_JVM_H

#include "runtime/hotspot/structs.h"
#include "unwind/machine.h"

#define FAKE_FRAME_SIZE	48
#define FAKE_COMPILE_ID	77
/* These are the indexes in the stack of the call stub's record, and of outer()'s. */
#define FAKE_STUB_RECORD	100
#define FAKE_OUTER_RECORD	80
/* These are offsets in a blob's code. */
#define FAKE_STUBS	112
#define FAKE_DEOPT	120

enum { FAKE_INTERPRETER, FAKE_CALL_STUB, FAKE_NMETHOD, FAKE_STUB, FAKE_NR_BLOBS };

struct fake_blob {
	uint64_t used;
	struct fake_header {
		uint64_t code, deopt, method, name, scopes_begin;
		uint32_t size, frame_words, complete, id, stubs, original_pc;
		uint32_t metadata, descriptors, dependencies;
	} header;
	uint8_t code[128] __attribute__((aligned(16)));
	uint64_t metadata[2];
	uint8_t scopes[16];
	int32_t descriptors[3][2];
} __attribute__((aligned(128)));

struct fake_method {
	uint64_t constant;
	struct fake_constant {
		uint64_t pool;
		uint32_t words;
		uint16_t flags, name, code_size;
	} header;
	uint8_t code[16], lines[16];
};

struct fake_symbol {
	uint16_t hash, length;
	char body[44];
};

struct fake_chunk {
	uint64_t owner, parent;
	uint32_t sp, end;
	uint64_t frames[21];
	uint64_t pc;
};

/* Its class is "a/Fake" from Fake.java, whose "outer" has "inner" inlined in the nmethod. */
struct fake_jvm {
	struct fake_blob blob[FAKE_NR_BLOBS];
	uint8_t map[FAKE_NR_BLOBS * sizeof(struct fake_blob) / 128];
	uint64_t heaps, interpreter, call_stub;
	uint64_t array[2], heap_pointer, heap[4], queue[2];
	struct fake_method outer, inner;
	uint64_t pool[6], holder[2];
	struct fake_symbol symbol[4];
	struct kstrobe_jvm_continuations variables;	/* their values */
	uint64_t continuation;
	struct fake_chunk chunk[2];
	uint64_t stack[128] __attribute__((aligned(16)));
};

#define ADDRESS(thing) ((uint64_t)(uintptr_t)&(thing))

/* @excluded is as in struct kstrobe_jvm_names. */
void fake_jvm_init(struct fake_jvm *jvm, uint8_t excluded, struct kstrobe_jvm_layout *layout,
		   struct kstrobe_jvm_names *names);
/*
 * Lays out the frames by which @native_caller has entered outer(), which is interpreted at bytecode
 * 5.
 */
void fake_jvm_call(struct fake_jvm *jvm, const struct kstrobe_machine *machine,
		   uint64_t native_caller);
/*
 * Then makes outer() the only thawed frame of a virtual thread. Its first chunk has inner(), which is
 * interpreted at bytecode 2, and the nmethod. Its second has the nmethod, which also holds the entry.
 */
void fake_jvm_resume(struct fake_jvm *jvm, const struct kstrobe_machine *machine);
/* Overwrites a few words, mostly with small numbers and with pointers into the JVM. */
void fake_jvm_scribble(struct fake_jvm *jvm, uint64_t *random);

#endif
