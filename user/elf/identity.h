/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells one build of a program from another, stripped or not. */
#ifndef KSTROBE_ELF_IDENTITY_H
#define KSTROBE_ELF_IDENTITY_H

#include "elf/image.h"

#define KSTROBE_BUILD_SIZE	(2 * KSTROBE_BUILD_ID_MAX + 1)
#define KSTROBE_BUILD_BY_CODE	"code-"

/* Writes a build id in hexadecimal. */
void kstrobe_build_id_text(const uint8_t *id, size_t size, char text[KSTROBE_BUILD_SIZE]);

/*
 * Writes the name of the file's build, which is its build id in hexadecimal. Many toolchains for
 * boards add no build id. The name is then KSTROBE_BUILD_BY_CODE and a checksum of the code, or
 * empty if the code cannot be read.
 */
void kstrobe_image_identify(const struct kstrobe_image *image, char text[KSTROBE_BUILD_SIZE]);

/*
 * Returns a checksum of the sections that give the file's functions their names. A build id does
 * not cover those: GNU ld gives one id to two files that differ only in their symbols.
 */
uint32_t kstrobe_image_names_crc(struct kstrobe_image *image);

/* Updates @crc with a part of the file. Returns false if that part cannot be read. */
bool kstrobe_image_crc(const struct kstrobe_image *image, uint64_t offset, uint64_t size,
		       uint32_t *crc);

#endif
