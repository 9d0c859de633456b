/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes a string of a file under user/, when the library is built. */
#ifndef KSTROBE_OUTPUT_EMBED_H
#define KSTROBE_OUTPUT_EMBED_H

#define EMBED(name, path) \
	__asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
	extern const char (name)[] __attribute__((visibility("hidden")))

#endif
