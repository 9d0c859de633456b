// SPDX-License-Identifier: GPL-2.0-only
/* Finds the running program's own code in its file, so that the program can probe itself. */
#include <link.h>

#include "elf/segments.h"
#include "elf/self.h"

struct search {
	uintptr_t address;
	uint64_t offset;
};

/* The loader lists the program first, so this stops after one object. */
static int search_program(struct dl_phdr_info *program, size_t size, void *context)
{
	struct search *search = context;
	size_t i;

	for (i = 0; i < program->dlpi_phnum; i++) {
		GElf_Phdr segment = {
			.p_type = program->dlpi_phdr[i].p_type,
			.p_flags = program->dlpi_phdr[i].p_flags,
			.p_offset = program->dlpi_phdr[i].p_offset,
			.p_vaddr = program->dlpi_phdr[i].p_vaddr,
			.p_filesz = program->dlpi_phdr[i].p_filesz,
		};
		const struct kstrobe_segments one = { .at = &segment, .nr = 1 };

		if (kstrobe_segments_to_offset(&one, search->address - program->dlpi_addr, PF_X,
					       &search->offset))
			break;
	}
	return 1;
}

uint64_t kstrobe_own_offset(const void *address)
{
	struct search search = { .address = (uintptr_t)address };

	dl_iterate_phdr(search_program, &search);
	return search.offset;
}
