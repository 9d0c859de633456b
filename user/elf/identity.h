/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells one build of a program from another, stripped or not. */
#ifndef KSTROBE_ELF_IDENTITY_H
#define KSTROBE_ELF_IDENTITY_H

#include "elf/image.h"

#define KSTROBE_BUILD_SIZE	(2 * KSTROBE_BUILD_ID_MAX + 1)
#define KSTROBE_BUILD_BY_CODE	"code-"

void kstrobe_build_id_text(const uint8_t *id, size_t size, char text[KSTROBE_BUILD_SIZE]);

/*
 * The build id, in hex. Many boards' toolchains add none; then it is KSTROBE_BUILD_BY_CODE and a
 * checksum of the code. It is empty if that cannot be read.
 */
void kstrobe_image_identify(const struct kstrobe_image *image, char text[KSTROBE_BUILD_SIZE]);

/* Carries @crc on over a part of the file. False if that cannot be read. */
bool kstrobe_image_crc(const struct kstrobe_image *image, uint64_t offset, uint64_t size,
		       uint32_t *crc);

#endif
