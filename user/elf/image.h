/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An untrusted ELF file, through libelf. It is read and never mapped, so that a
 * file that shrinks gives an error and not SIGBUS.
 */
#ifndef KSTROBE_ELF_IMAGE_H
#define KSTROBE_ELF_IMAGE_H

#include <gelf.h>

#include "base/array.h"
#include "base/bytes.h"

#define KSTROBE_BUILD_ID_MAX 32

struct kstrobe_image {
	Elf *elf;
	int fd;			/* or -1, with the file at @memory */
	void *memory;
	uint64_t size;
	GElf_Ehdr header;
	DECLARE_ARRAY(GElf_Phdr, segments);
	size_t names;		/* the section with the sections' names; 0 if there are none */
	bool bad_sections;	/* it claims to have section headers, but they are unusable */
	bool lacks_code;	/* see kstrobe_image_assume_code() */
	size_t build_id_size;
	uint8_t build_id[KSTROBE_BUILD_ID_MAX];
	char *debug_dir;	/* that a debug file was found by, or NULL */
	char *path;		/* for messages, and for the files that it links to; may be NULL */
	char *root;		/* another root to look for those in, or NULL */
};

/*
 * These own @fd or @memory from the call on, even if they fail. -ENOEXEC means that
 * the file is not ELF at all, and -EBADMSG that it is damaged.
 */
int kstrobe_image_open_fd(int fd, struct kstrobe_image **image);
int kstrobe_image_open_memory(void *memory, size_t size, struct kstrobe_image **image);
/* Opens only a regular file, or for KSTROBE_VDSO_PATH a copy of our vDSO. */
int kstrobe_image_open(const char *path, struct kstrobe_image **image);
/* Says where the file is known to lie. @root may be NULL. */
void kstrobe_image_set_place(struct kstrobe_image *image, const char *path, const char *root);
/* Closes the file of an image that has one. What libelf has read from it stays valid. */
void kstrobe_image_let_go(struct kstrobe_image *image);
void kstrobe_image_close(struct kstrobe_image *image);

int kstrobe_image_read(const struct kstrobe_image *image, uint64_t offset, void *to, size_t size);
/* These stay valid until the image is closed. They are empty and bad on failure. */
struct kstrobe_bytes kstrobe_image_bytes(struct kstrobe_image *image, uint64_t offset,
					 uint64_t size);
/* Up to @size bytes from an address, as far as its segment goes. */
struct kstrobe_bytes kstrobe_image_bytes_at(struct kstrobe_image *image, uint64_t address,
					    uint64_t size);

const GElf_Phdr *kstrobe_image_segment(const struct kstrobe_image *image, uint32_t type);
/* The loaded segment with all of @flags whose part in the file holds @address. */
const GElf_Phdr *kstrobe_image_segment_at(const struct kstrobe_image *image, uint64_t address,
					  uint32_t flags);
/* Where code lies in the file, cut to its segment. False if it is not code. */
bool kstrobe_image_code_extent(const struct kstrobe_image *image, uint64_t address, uint64_t size,
			       struct kstrobe_extent *extent);
/* The inverse. */
bool kstrobe_image_code_address(const struct kstrobe_image *image, uint32_t offset,
				uint64_t *address);
/* All the code: the executable sections, or without any the executable segments. */
int kstrobe_image_code(struct kstrobe_image *image, struct kstrobe_extents *code);

/*
 * A debug file has no code, and its segments no true offsets. This gives such a file offsets of
 * its own, so that its names can be looked up by address. Returns false for any other file.
 */
bool kstrobe_image_assume_code(struct kstrobe_image *image);

struct kstrobe_section {
	Elf_Scn *handle;
	GElf_Shdr header;
	const char *name;
};

/* Steps through the sections that have contents. @section starts out zeroed. */
bool kstrobe_image_next_section(struct kstrobe_image *image, struct kstrobe_section *section);
/* A name that starts with .debug_ also finds the older, compressed .zdebug_. */
bool kstrobe_image_find_section(struct kstrobe_image *image, const char *name,
				struct kstrobe_section *section);
/* Decompressed, if need be. */
struct kstrobe_bytes kstrobe_section_bytes(const struct kstrobe_section *section);
/* Fails, with the reason, if the section is compressed and cannot be decompressed. */
int kstrobe_section_check(const struct kstrobe_section *section);

#endif
