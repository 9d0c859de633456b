// SPDX-License-Identifier: GPL-2.0-only
/* Replaces all of its own code by an anonymous copy, as a server does to have huge pages. */
#include <err.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

LEAF(hot)
CALLER(b, hot)
CALLER(a, b)

static int remap_code(struct dl_phdr_info *program, size_t unused, void *context)
{
	const Elf64_Phdr *segment = program->dlpi_phdr;
	uintptr_t start, size;
	void *copy;

	while (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
		segment++;
	start = (program->dlpi_addr + segment->p_vaddr) & -getpagesize();
	size = program->dlpi_addr + segment->p_vaddr + segment->p_filesz - start;
	copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(copy, (void *)start, size);
	__builtin___clear_cache(copy, copy + size);
	if (mprotect(copy, size, PROT_READ | PROT_EXEC) ||
	    mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) == MAP_FAILED)
		err(2, "cannot remap the code");
	return 1;
}

int main(void)
{
	dl_iterate_phdr(remap_code, NULL);
	fork();
	REPEAT()
		a();
	wait(NULL);
	return 0;
}
