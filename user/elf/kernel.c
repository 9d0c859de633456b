// SPDX-License-Identifier: GPL-2.0-only
/* Reads the running kernel's build id. */
#include "elf/kernel.h"
#include "os/files.h"

#define NOTE_ALIGNMENT 4

static struct kstrobe_bytes take_padded(struct kstrobe_bytes *notes, uint32_t size)
{
	struct kstrobe_bytes field = kstrobe_bytes_take(notes, size);

	kstrobe_bytes_take(notes, MIN(-size % NOTE_ALIGNMENT, kstrobe_bytes_left(notes)));
	return field;
}

/* The file has bare notes, and libelf reads only those of an ELF file. */
void kstrobe_kernel_identify(char text[KSTROBE_BUILD_SIZE])
{
	char *contents = NULL;
	ssize_t size = kstrobe_read_whole("/sys/kernel/notes", &contents);
	struct kstrobe_bytes notes = kstrobe_bytes(contents, MAX(size, 0));

	*text = '\0';
	while (kstrobe_bytes_left(&notes) && !notes.bad && !*text) {
		uint32_t name_size = kstrobe_read_u32(&notes);
		uint32_t id_size = kstrobe_read_u32(&notes);
		uint32_t type = kstrobe_read_u32(&notes);
		struct kstrobe_bytes name = take_padded(&notes, name_size);
		struct kstrobe_bytes id = take_padded(&notes, id_size);

		if (!notes.bad && type == NT_GNU_BUILD_ID && name_size == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(name.at, ELF_NOTE_GNU, name_size))
			kstrobe_build_id_text(id.at, id_size, text);
	}
	free(contents);
}
