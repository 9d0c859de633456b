/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the variables with which libjvm.so points at its descriptions of itself. */
#ifndef KSTROBE_RUNTIME_HOTSPOT_LIBJVM_H
#define KSTROBE_RUNTIME_HOTSPOT_LIBJVM_H

#include "elf/image.h"

/* Each of three tables has its start, the size of an entry, and the offsets of an entry's columns. */
enum kstrobe_jvm_export {
	KSTROBE_JVM_FIELDS,
	KSTROBE_JVM_FIELD_STRIDE,
	KSTROBE_JVM_FIELD_TYPE,
	KSTROBE_JVM_FIELD_NAME,
	KSTROBE_JVM_FIELD_IS_STATIC,
	KSTROBE_JVM_FIELD_OFFSET,
	KSTROBE_JVM_FIELD_ADDRESS,

	KSTROBE_JVM_TYPES,
	KSTROBE_JVM_TYPE_STRIDE,
	KSTROBE_JVM_TYPE_NAME,
	KSTROBE_JVM_TYPE_SIZE,

	KSTROBE_JVM_CONSTANTS,
	KSTROBE_JVM_CONSTANT_STRIDE,
	KSTROBE_JVM_CONSTANT_NAME,
	KSTROBE_JVM_CONSTANT_VALUE,

	KSTROBE_JVM_NR_EXPORTS
};

/* The tables leave out these variables, so they come from .symtab. kstrobe_jvm.h describes them. */
enum kstrobe_jvm_variable {
	KSTROBE_JVM_BARRIER,
	KSTROBE_JVM_ENTRY_PC,
	KSTROBE_JVM_YIELD,
	KSTROBE_JVM_TAIL,
	KSTROBE_JVM_CHUNK_FRAMES,
	KSTROBE_JVM_CHUNK_OWNER,
	KSTROBE_JVM_CHUNK_PARENT,
	KSTROBE_JVM_CHUNK_SP,
	KSTROBE_JVM_CHUNK_PC,
	KSTROBE_JVM_CHUNK_SIZE,
	/* A JVM has one of these two. */
	KSTROBE_JVM_CHUNK_BOTTOM,
	KSTROBE_JVM_CHUNK_ARGUMENTS,

	KSTROBE_JVM_NR_VARIABLES
};

/* The addresses are as the file was linked. */
struct kstrobe_libjvm {
	uint64_t exports[KSTROBE_JVM_NR_EXPORTS];	/* zero for one that the file lacks */
	uint64_t variables[KSTROBE_JVM_NR_VARIABLES];	/* likewise */
	/* Where its code begins. A process's mapping of that tells where the rest has been loaded. */
	uint64_t code_address;
	uint32_t code_offset;
};

int kstrobe_libjvm_read(struct kstrobe_libjvm *libjvm, struct kstrobe_image *image);

#endif
