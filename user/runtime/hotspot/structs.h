/* SPDX-License-Identifier: GPL-2.0-only */
/* Learns a JVM's layout from the tables in which libjvm.so describes itself. */
#ifndef KSTROBE_RUNTIME_HOTSPOT_STRUCTS_H
#define KSTROBE_RUNTIME_HOTSPOT_STRUCTS_H

#include "runtime/hotspot/libjvm.h"
#include "runtime/remote.h"
#include "uapi/kstrobe_jvm.h"

/* What naming needs beside the module's layout: offsets, unless a comment says otherwise. */
struct kstrobe_jvm_names {
	uint16_t symbol_length, symbol_body;
	uint16_t const_flags, const_words;
	uint16_t has_lines;		/* a bit in those flags */
	uint16_t source_name;
	bool source_in_class;		/* and not in its constant pool */
	uint8_t excluded;		/* how many byte values compressed numbers never use */

	uint16_t blob_name, nmethod_method;
	uint16_t descriptor_size;	/* a PcDesc's */
	uint16_t descriptor_pc, descriptor_scope;
	uint16_t descriptors, scopes;

	/*
	 * Up to JDK 22, all of an nmethod's debug data lies within it. From 23, its descriptors and scopes
	 * are in an immutable block. From 25, its metadata is in a mutable one.
	 */
	bool has_immutable, has_mutable;
	bool has_scopes_pointer;	/* and not an offset */
	uint16_t metadata, dependencies, blob_data, blob_size;
	uint16_t immutable, immutable_size, mutable, mutable_size, relocation_size;

	/* The address of -XX:+DebugNonSafepoints, or zero. */
	uint64_t describes_all_code;
};

/* As for kstrobe_jvm_create(). The message has the JVM's version. */
int kstrobe_jvm_read_structs(struct kstrobe_remote *remote, const struct kstrobe_libjvm *libjvm,
			     uint64_t bias, struct kstrobe_jvm_layout *layout,
			     struct kstrobe_jvm_names *names);

#endif
