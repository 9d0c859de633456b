// SPDX-License-Identifier: GPL-2.0-only
/* Reads the notes in which a file lists its USDT probes. */
#include "elf/section.h"
#include "event/usdt.h"

#define NOTE_OWNER	"stapsdt"
#define NOTE_TYPE	3

/* A note has the address that .stapsdt.base had when it was linked, in case prelink has moved the file since. */
static bool read_note(struct kstrobe_image *image, struct kstrobe_bytes note, uint64_t base, struct kstrobe_usdt *probe)
{
	unsigned int word = kstrobe_image_word_size(image);
	uint64_t address = kstrobe_read_uint(&note, word), linked_base = kstrobe_read_uint(&note, word);
	uint64_t semaphore = kstrobe_read_uint(&note, word), moved = base && linked_base ? base - linked_base : 0;

	probe->provider = kstrobe_read_string(&note);
	probe->name = kstrobe_read_string(&note);
	probe->arguments = kstrobe_read_string(&note);
	probe->semaphore = 0;
	return !note.bad && kstrobe_segments_to_offset(&image->segments, address + moved, PF_X, &probe->offset) &&
	       (!semaphore || kstrobe_segments_to_offset(&image->segments, semaphore + moved, PF_W, &probe->semaphore));
}

int kstrobe_usdt_visit(struct kstrobe_image *image, kstrobe_usdt_fn visit, void *context)
{
	size_t next = 0, owner, description;
	struct kstrobe_section section;
	struct kstrobe_usdt probe;
	uint64_t base = 0;
	Elf_Data *notes;
	GElf_Nhdr note;
	int error = 0;

	if (kstrobe_image_find_section(image, ".stapsdt.base", &section))
		base = section.header.sh_addr;
	notes = kstrobe_image_find_section(image, ".note.stapsdt", &section) ? kstrobe_section_data(&section) : NULL;
	while (notes && !error && (next = gelf_getnote(notes, next, &note, &owner, &description))) {
		const char *bytes = notes->d_buf;

		if (note.n_type == NOTE_TYPE && note.n_namesz == sizeof(NOTE_OWNER) &&
		    !memcmp(bytes + owner, NOTE_OWNER, sizeof(NOTE_OWNER)) &&
		    read_note(image, kstrobe_bytes(bytes + description, note.n_descsz), base, &probe))
			error = visit(context, &probe);
	}
	return error;
}
