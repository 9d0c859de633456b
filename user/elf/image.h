/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An untrusted ELF file of either class, through libelf. The file is read and never mapped, so a
 * file that shrinks gives an error and not SIGBUS.
 *
 * Different threads may use different images at the same time.
 */
#ifndef KSTROBE_ELF_IMAGE_H
#define KSTROBE_ELF_IMAGE_H

#include "base/bytes.h"
#include "elf/segments.h"
#include "unwind/machine.h"

#define KSTROBE_BUILD_ID_MAX 32
/* A sparse file can claim any size, so no single read is longer than this. */
#define KSTROBE_MAX_READ (1ULL << 30)

#define KSTROBE_ARM_PAGE_SIZE	4096
/* The page of AArch32's kuser helpers lies here in every process. */
#define KSTROBE_VECTORS_ADDRESS	0xffff0000U

struct kstrobe_image {
	Elf *elf;
	int fd;				/* -1 if the file is at @memory, or has been closed */
	void *memory;
	uint64_t size;
	GElf_Ehdr header;
	struct kstrobe_segments segments;
	size_t section_names;		/* the index of .shstrtab; 0 if there are no sections */
	bool bad_sections;		/* the file has section headers, but they are unusable */
	bool lacks_code;		/* see kstrobe_image_assume_code() */
	bool is_download;		/* it is from debuginfod, which may also have what it links to */
	size_t build_id_size;
	uint8_t build_id[KSTROBE_BUILD_ID_MAX];

	/* These say where to look for the files that this one links to. Each may be NULL. */
	char *path;			/* the file's own path, which messages also use */
	char *root;			/* a second root directory, such as a container's */
	char *debug_dir;		/* the debug directory in which the file was found */
};

/*
 * These two functions take over @fd or @memory, even if they fail. -ENOEXEC means that the file is
 * not ELF at all, and -EBADMSG that it is damaged.
 */
int kstrobe_image_open_fd(int fd, struct kstrobe_image **image);
int kstrobe_image_open_memory(void *memory, size_t size, struct kstrobe_image **image);
/* Likewise, for a page of bare AArch32 code that the kernel maps, which is taken to lie at @address. */
int kstrobe_image_open_arm_page(int fd, uint32_t address, struct kstrobe_image **image);
/* Opens a regular file, or a copy of this process's vDSO if @path is KSTROBE_VDSO_PATH. */
int kstrobe_image_open(const char *path, struct kstrobe_image **image);
void kstrobe_image_close(struct kstrobe_image *image);

/* Sets the image's path and root to copies of these. @root may be NULL. */
void kstrobe_image_set_path(struct kstrobe_image *image, const char *path, const char *root);
/* Closes only the image's descriptor. What libelf has read so far stays valid. */
void kstrobe_image_close_fd(struct kstrobe_image *image);

/* Returns the size of a pointer in the file, in bytes. */
static inline unsigned int kstrobe_image_word_size(const struct kstrobe_image *image)
{
	return image->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
}

/* Returns the machine that the file's code is for, or NULL if kstrobe cannot unwind that code. */
static inline const struct kstrobe_machine *kstrobe_image_machine(const struct kstrobe_image *image)
{
	const struct kstrobe_machine *machine = kstrobe_machine_find(image->header.e_machine);

	return machine && machine->word_size == kstrobe_image_word_size(image) ? machine : NULL;
}

/* Returns the first segment of @type, or NULL. */
const GElf_Phdr *
kstrobe_image_segment(const struct kstrobe_image *image, uint32_t type);

/* Copies a part of the file. Fails with -EBADMSG if the file is too short. */
int kstrobe_image_read(const struct kstrobe_image *image, uint64_t offset, void *to, size_t size);

/*
 * These two functions read a table of @type for libelf's gelf_get*() calls. The first takes a file
 * offset. The second takes an address, and stops at the end of its segment. The result stays valid
 * until the image is closed, and is NULL if the table is empty or cannot be read.
 */
Elf_Data *kstrobe_image_data(struct kstrobe_image *image, uint64_t offset, uint64_t size,
			     Elf_Type type);
Elf_Data *kstrobe_image_data_at(struct kstrobe_image *image, uint64_t address, uint64_t size,
				Elf_Type type);

/* Returns a reader of @data. If @data is NULL, the reader is empty and bad. */
struct kstrobe_bytes kstrobe_data_bytes(const Elf_Data *data);

static inline struct kstrobe_bytes kstrobe_image_bytes(struct kstrobe_image *image, uint64_t offset,
						       uint64_t size)
{
	return kstrobe_data_bytes(kstrobe_image_data(image, offset, size, ELF_T_BYTE));
}

static inline struct kstrobe_bytes kstrobe_image_bytes_at(struct kstrobe_image *image,
							  uint64_t address, uint64_t size)
{
	return kstrobe_data_bytes(kstrobe_image_data_at(image, address, size, ELF_T_BYTE));
}

/*
 * Finds the file offsets of @size bytes of code at @address, and cuts them short at the end of
 * their segment. Returns false if there is no code at @address.
 */
bool kstrobe_image_code_extent(const struct kstrobe_image *image, uint64_t address, uint64_t size,
			       struct kstrobe_extent *extent);
/* Lists all the code: the executable sections, or if there are none, the executable segments. */
int kstrobe_image_code(struct kstrobe_image *image, struct kstrobe_extents *code);

/*
 * A debug file has no code, and its segments have no true offsets. This function makes up offsets
 * for such a file, so that its names can be looked up. Returns false for any other file.
 */
bool kstrobe_image_assume_code(struct kstrobe_image *image);

#endif
