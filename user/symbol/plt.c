// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a file's PLT stubs, and what each leads to. Linkers order and size them in
 * many ways, so each is decoded for its GOT slot, whose relocation has the name.
 */
#include <errno.h>

#include "elf/symtab.h"
#include "isa/x86_decode.h"
#include "symbol/plt.h"

#define A64_BTI_C 0xd503245f

struct slot {
	uint64_t address;
	uint64_t addend;
	uint32_t symbol;
};

struct finder {
	struct kstrobe_image *image;
	struct kstrobe_stubs *stubs;
	struct kstrobe_symtab symtab;
	DECLARE_ARRAY(struct slot, slots);
};

static bool fills_a_slot(uint16_t machine, uint32_t type)
{
	if (machine == EM_X86_64)
		return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT ||
		       type == R_X86_64_IRELATIVE;
	return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT ||
	       type == R_AARCH64_IRELATIVE;
}

static int add_slots(struct finder *finder, struct kstrobe_bytes relocations)
{
	while (kstrobe_bytes_left(&relocations) >= sizeof(Elf64_Rela)) {
		struct slot slot = { .address = kstrobe_read_uint(&relocations, 8) };
		uint32_t type = kstrobe_read_u32(&relocations);

		slot.symbol = kstrobe_read_u32(&relocations);
		slot.addend = kstrobe_read_uint(&relocations, 8);
		if (fills_a_slot(finder->image->header.e_machine, type) &&
		    kstrobe_array_push(&finder->slots, slot))
			return -ENOMEM;
	}
	return 0;
}

static int compare_slots(const void *a, const void *b)
{
	const struct slot *left = a, *right = b;

	return COMPARE(left->address, right->address);
}

static int add_stub(struct finder *finder, uint64_t start, uint64_t end, uint64_t slot_address)
{
	size_t rank = kstrobe_array_rank(&finder->slots, address, slot_address);
	struct kstrobe_stub stub = { 0 };
	struct kstrobe_extent resolver;
	const struct slot *slot;

	if (!rank || finder->slots.at[rank - 1].address != slot_address ||
	    !kstrobe_image_code_extent(finder->image, start, end - start, &stub.extent))
		return 0;
	slot = &finder->slots.at[rank - 1];
	if (slot->symbol)
		stub.name = kstrobe_symtab_get(&finder->symtab, slot->symbol).name;
	else if (kstrobe_image_code_extent(finder->image, slot->addend, 1, &resolver))
		stub.resolver = resolver.start;
	else
		return 0;
	return kstrobe_array_push(finder->stubs, stub);
}

/* A stub is 8 or 16 bytes with one "jmp *slot(%rip)". */
static int find_x86_64(struct finder *finder, struct kstrobe_bytes code, uint64_t address)
{
	uint64_t start = 0, end = 0, slot = 0;
	struct kstrobe_x86_insn insn;
	int error = 0;

	for (; !error && kstrobe_bytes_left(&code); address += insn.length) {
		if (!kstrobe_x86_decode(code, &insn))
			insn = (struct kstrobe_x86_insn) { .length = 1 };
		kstrobe_bytes_take(&code, insn.length);
		if (insn.opcode != 0xff || (insn.reg & 7) != 4 || insn.rm != X86_BASE_RIP)
			continue;

		/* The jump comes first in a short stub, and a long one is aligned. */
		end = address % 8 ? address & ~15ULL : address;
		if (slot)
			error = add_stub(finder, start, MIN(end, start + 16), slot);
		start = end;
		slot = address + insn.length + insn.displacement;
	}
	return error || !slot ? error : add_stub(finder, start, MIN(address, start + 16), slot);
}

/* A stub is "adrp x16, page; ldr x17, [x16, offset]", then on to a "br x17". */
static int find_arm64(struct finder *finder, struct kstrobe_bytes code, uint64_t address)
{
	uint64_t start = 0, slot = 0;
	uint32_t before = 0;
	int error = 0;

	for (; !error && kstrobe_bytes_left(&code) >= 4; address += 4) {
		uint32_t word = kstrobe_read_u32(&code);

		if ((word & 0x9f00001f) == 0x90000010) {
			uint64_t pages = (word >> 5 & 0x7ffff) << 2 | (word >> 29 & 3);

			start = before == A64_BTI_C ? address - 4 : address;
			slot = (address & ~0xfffULL) + kstrobe_sign_extend(pages, 21) * 4096;
		} else if ((word & 0xffc003ff) == 0xf9400211) {
			slot += 8ULL * (word >> 10 & 0xfff);
		} else if (word == 0xd61f0220 && start) {
			error = add_stub(finder, start, address + 4, slot);
			start = 0;
		}
		before = word;
	}
	return error;
}

int kstrobe_plt_find(struct kstrobe_image *image, struct kstrobe_stubs *stubs)
{
	uint16_t machine = image->header.e_machine;
	struct finder finder = { image, stubs };
	struct kstrobe_section section = { 0 };
	int error = 0;

	if ((machine != EM_X86_64 && machine != EM_AARCH64) ||
	    image->header.e_ident[EI_CLASS] != ELFCLASS64)
		return 0;
	kstrobe_symtab_init(&finder.symtab, image, SHT_DYNSYM);
	while (!error && kstrobe_image_next_section(image, &section)) {
		if (section.header.sh_type == SHT_RELA && section.header.sh_flags & SHF_ALLOC)
			error = add_slots(&finder, kstrobe_section_bytes(&section));
	}
	kstrobe_array_sort(&finder.slots, compare_slots);

	section = (struct kstrobe_section) { 0 };
	while (!error && kstrobe_image_next_section(image, &section)) {
		if (kstrobe_starts_with(section.name, ".plt") || !strcmp(section.name, ".iplt"))
			error = (machine == EM_X86_64 ? find_x86_64 : find_arm64)(
				&finder, kstrobe_section_bytes(&section), section.header.sh_addr);
	}
	free(finder.slots.at);
	return error;
}
