/* SPDX-License-Identifier: GPL-2.0-only */
/* Embeds a file that the assembler can find, when the library is built. */
#ifndef KSTROBE_OUTPUT_EMBED_H
#define KSTROBE_OUTPUT_EMBED_H

#include <stdint.h>

/* The bytes follow their number. */
struct kstrobe_embedded {
	uint32_t size;
	uint8_t bytes[];
};

#define EMBED(name, file)								\
	__asm__(".pushsection .rodata\n.balign 4\n" #name ": .long 2f - 1f\n"		\
		"1: .incbin \"" file "\"\n2:\n.popsection");				\
	extern const struct kstrobe_embedded (name) __attribute__((visibility("hidden")))

#endif
