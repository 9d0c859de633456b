/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes small ELF files in memory, for any machine, with no toolchain. */
#ifndef KSTROBE_TEST_MAKER_H
#define KSTROBE_TEST_MAKER_H

#include "elf/image.h"

/* This is both the address and the file offset of the first section. */
#define MADE_TEXT	0x1000
#define MAX_MADE	8

struct blob {
	const void *data;
	size_t size;
};

/* Makes a blob of a string literal, without its NUL. */
#define BLOB(text) ((struct blob) { text, sizeof(text) - 1 })

/* Makes a blob of 32-bit words, such as A64 instructions. */
#define WORDS(...) ((struct blob) { (const uint32_t[]) { __VA_ARGS__ }, sizeof((uint32_t[]) { __VA_ARGS__ }) })

struct made_symbol {
	const char *name;
	uint32_t offset, size;		/* from the start of .text */
	uint8_t type, binding;
};

struct made_elf {
	uint16_t machine;
	uint64_t entry;
	struct blob text;
	struct {
		const char *name;
		struct blob contents;
	} sections[MAX_MADE];
	struct made_symbol symbols[MAX_MADE];
};

struct kstrobe_image *make_image(const struct made_elf *elf);

/* A section with the machine's usual CIE, and one FDE from MADE_TEXT. The caller frees it. */
struct blob make_eh_frame(uint16_t machine, struct blob program, uint32_t size);
struct blob make_debug_frame(uint16_t machine, struct blob program, uint32_t size);
/* Go's table for "runtime.goexit" and "main.work", of 16 bytes each. The caller frees it. */
struct blob make_go_table(uint16_t machine);

/* An x86_64 file with one function, whose CFI has a row for each of its bytes, and 20,000 rules. */
struct kstrobe_image *make_many_rows(uint32_t nr_rows);

/* Returns the rows as "kstrobe table" prints them but counted from MADE_TEXT, or the error. */
const char *rows_of(const struct made_elf *elf, unsigned int origins);

#endif
