// SPDX-License-Identifier: GPL-2.0-only
/* Makes small ELF files in memory. */
#include <err.h>
#include <stdio.h>

#include "kstrobe/kstrobe.h"
#include "lib/maker.h"
#include "lib/scratch.h"
#include "table/table.h"

struct writer {
	FILE *stream;
	char *data;
	size_t size;
};

static void begin(struct writer *writer)
{
	writer->stream = open_memstream(&writer->data, &writer->size);
}

static void put(struct writer *writer, uint64_t value, size_t size)
{
	fwrite(&value, 1, size, writer->stream);
}

static size_t put_blob(struct writer *writer, struct blob blob)
{
	size_t at = ftell(writer->stream);

	if (blob.size)
		fwrite(blob.data, 1, blob.size, writer->stream);
	return at;
}

static size_t put_string(struct writer *writer, const char *text)
{
	return put_blob(writer, (struct blob) { text, strlen(text) + 1 });
}

static void align(struct writer *writer, long boundary)
{
	while (ftell(writer->stream) % boundary)
		put(writer, 0, 1);
}

static struct blob finish(struct writer *writer)
{
	fclose(writer->stream);
	return (struct blob) { writer->data, writer->size };
}

struct layout {
	struct writer file, names;
	Elf64_Shdr sections[MAX_MADE + 4];
	size_t nr;
	bool is_32_bit;
};

/* Writes @nr items of @type in the file's class, and returns them. The caller frees them. */
static struct blob narrow(const struct layout *layout, Elf_Type type, const void *items, size_t nr)
{
	struct writer writer;
	size_t i;

	begin(&writer);
	for (i = 0; i < nr && layout->is_32_bit; i++) {
		if (type == ELF_T_SYM) {
			const Elf64_Sym *at = (const Elf64_Sym *)items + i;

			fwrite(&(Elf32_Sym) { at->st_name, at->st_value, at->st_size, at->st_info, 0, at->st_shndx },
			       sizeof(Elf32_Sym), 1, writer.stream);
		} else if (type == ELF_T_PHDR) {
			const Elf64_Phdr *at = (const Elf64_Phdr *)items + i;

			fwrite(&(Elf32_Phdr) { at->p_type, at->p_offset, at->p_vaddr, 0, at->p_filesz, 0, at->p_flags },
			       sizeof(Elf32_Phdr), 1, writer.stream);
		} else {
			const Elf64_Shdr *at = (const Elf64_Shdr *)items + i;

			fwrite(&(Elf32_Shdr) { at->sh_name, at->sh_type, at->sh_flags, at->sh_addr, at->sh_offset, at->sh_size,
					       at->sh_link }, sizeof(Elf32_Shdr), 1, writer.stream);
		}
	}
	if (!layout->is_32_bit)
		fwrite(items, elf64_fsize(type, nr, EV_CURRENT), 1, writer.stream);
	return finish(&writer);
}

static size_t put_items(struct layout *layout, Elf_Type type, const void *items, size_t nr)
{
	struct blob blob = narrow(layout, type, items, nr);
	size_t at;

	align(&layout->file, 16);
	at = put_blob(&layout->file, blob);
	free((void *)blob.data);
	return at;
}

static void put_header(const struct layout *layout, const Elf64_Ehdr *header)
{
	Elf32_Ehdr small = {
		.e_type = header->e_type, .e_machine = header->e_machine, .e_version = EV_CURRENT, .e_entry = header->e_entry,
		.e_phoff = header->e_phoff, .e_shoff = header->e_shoff, .e_ehsize = sizeof(small),
		.e_phentsize = sizeof(Elf32_Phdr), .e_phnum = header->e_phnum, .e_shentsize = sizeof(Elf32_Shdr),
		.e_shnum = header->e_shnum, .e_shstrndx = header->e_shstrndx,
	};

	memcpy(small.e_ident, header->e_ident, EI_NIDENT);
	small.e_ident[EI_CLASS] = ELFCLASS32;
	if (layout->is_32_bit)
		memcpy(layout->file.data, &small, sizeof(small));
	else
		memcpy(layout->file.data, header, sizeof(*header));
}

static Elf64_Shdr *add_section(struct layout *layout, const char *name, uint32_t type,
			       struct blob contents)
{
	Elf64_Shdr *section = &layout->sections[layout->nr++];

	align(&layout->file, 16);
	section->sh_name = put_string(&layout->names, name);
	section->sh_type = type;
	section->sh_offset = put_blob(&layout->file, contents);
	section->sh_addr = section->sh_offset;
	section->sh_size = contents.size;
	return section;
}

/* The sections and the symbols share one table of strings, which comes next. */
static void add_symbols(struct layout *layout, const struct made_symbol *symbols)
{
	Elf64_Sym table[MAX_MADE + 1] = { 0 };
	Elf64_Shdr *section;
	struct blob contents;
	size_t i;

	for (i = 0; i < MAX_MADE && symbols[i].name; i++)
		table[i + 1] = (Elf64_Sym) {
			.st_name = put_string(&layout->names, symbols[i].name),
			.st_info = ELF64_ST_INFO(symbols[i].binding, symbols[i].type),
			.st_shndx = 1,
			.st_value = MADE_TEXT + symbols[i].offset,
			.st_size = symbols[i].size,
		};
	contents = narrow(layout, ELF_T_SYM, table, i + 1);
	section = add_section(layout, ".symtab", SHT_SYMTAB, contents);
	section->sh_link = layout->nr;
	free((void *)contents.data);
}

struct kstrobe_image *make_image(const struct made_elf *elf)
{
	Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_DYN,
		.e_machine = elf->machine,
		.e_version = EV_CURRENT,
		.e_entry = elf->entry,
		.e_ehsize = sizeof(header),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = 1,
		.e_shentsize = sizeof(Elf64_Shdr),
	};
	Elf64_Phdr segments[3] = {
		{ .p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_offset = MADE_TEXT, .p_vaddr = MADE_TEXT, .p_filesz = elf->text.size },
	};
	struct layout layout = { .nr = 1, .is_32_bit = elf->machine == EM_386 || elf->machine == EM_ARM };
	struct kstrobe_image *image;
	size_t i;

	begin(&layout.file);
	begin(&layout.names);
	put(&layout.file, 0, 1);
	put(&layout.names, 0, 1);
	align(&layout.file, MADE_TEXT);
	add_section(&layout, ".text", SHT_PROGBITS, elf->text)->sh_flags = SHF_ALLOC |
		SHF_EXECINSTR;
	for (i = 0; i < MAX_MADE && elf->sections[i].name; i++) {
		const Elf64_Shdr *section = add_section(&layout, elf->sections[i].name, SHT_PROGBITS, elf->sections[i].contents);

		if (strcmp(elf->sections[i].name, ".ARM.exidx") != 0)
			continue;
		segments[1] = (Elf64_Phdr) { PT_LOAD, PF_R, section->sh_offset, section->sh_addr, .p_filesz = section->sh_size };
		segments[2] = segments[1];
		segments[2].p_type = PT_ARM_EXIDX;
		header.e_phnum = 3;
	}
	add_symbols(&layout, elf->symbols);

	header.e_shstrndx = layout.nr++;
	finish(&layout.names);
	layout.sections[header.e_shstrndx] = (Elf64_Shdr) {
		.sh_type = SHT_STRTAB, .sh_size = layout.names.size,
		.sh_offset =
		put_blob(&layout.file, (struct blob) { layout.names.data, layout.names.size }),
	};
	free(layout.names.data);
	header.e_shnum = layout.nr;
	header.e_shoff = put_items(&layout, ELF_T_SHDR, layout.sections, layout.nr);
	header.e_phoff = put_items(&layout, ELF_T_PHDR, segments, header.e_phnum);
	finish(&layout.file);
	put_header(&layout, &header);

	if (kstrobe_image_open_memory(layout.file.data, layout.file.size, &image))
		errx(1, "made a bad ELF file: %s", kstrobe_last_error());
	return image;
}

static struct blob make_cfi(uint16_t machine, struct blob program, uint32_t size, bool debug)
{
	/* Version 1, no augmentation, the two factors, the return column, then the program */
	struct blob cie = machine == EM_X86_64 ? BLOB("\x01\0\x01\x78\x10\x0c\x07\x08\x90\x01") :
						 BLOB("\x01\0\x04\x78\x1e\x0c\x1f\x00");
	size_t word = machine == EM_386 || machine == EM_ARM ? 4 : 8;
	struct writer writer;

	if (word == 4)
		cie = machine == EM_386 ? BLOB("\x01\0\x01\x7c\x08\x0c\x04\x04\x88\x01") : BLOB("\x01\0\x02\x7c\x0e\x0c\x0d\x00");
	begin(&writer);
	put(&writer, 4 + cie.size, 4);
	put(&writer, debug ? UINT32_MAX : 0, 4);
	put_blob(&writer, cie);
	put(&writer, 4 + 2 * word + program.size, 4);
	put(&writer, debug ? 0 : 12 + cie.size, 4);
	put(&writer, MADE_TEXT, word);
	put(&writer, size, word);
	put_blob(&writer, program);
	return finish(&writer);
}

struct blob make_eh_frame(uint16_t machine, struct blob program, uint32_t size)
{
	return make_cfi(machine, program, size, false);
}

struct blob make_debug_frame(uint16_t machine, struct blob program, uint32_t size)
{
	return make_cfi(machine, program, size, true);
}

struct kstrobe_image *make_many_rows(uint32_t nr_rows)
{
	struct made_elf elf = {
		.machine = EM_X86_64,
		.text = { .data = calloc(1, nr_rows), .size = nr_rows },
	};
	struct kstrobe_image *image;
	struct writer program;
	uint32_t row;

	begin(&program);
	for (row = 0; row < nr_rows; row++) {
		uint32_t cfa = 16 * (1 + row % 20000);

		/* This is DW_CFA_def_cfa_offset, with three bytes of LEB128, and an advance by one. */
		put(&program, 0x0e, 1);
		put(&program, cfa % 128 + 128, 1);
		put(&program, cfa / 128 % 128 + 128, 1);
		put(&program, cfa / 128 / 128, 1);
		put(&program, 0x41, 1);
	}
	elf.sections[0].name = ".eh_frame";
	elf.sections[0].contents = make_eh_frame(EM_X86_64, finish(&program), nr_rows);
	image = make_image(&elf);

	free(program.data);
	free((void *)elf.sections[0].contents.data);
	free((void *)elf.text.data);
	return image;
}

static void put_go_function(struct writer *writer, uint32_t start, uint32_t name, uint8_t flags)
{
	const uint32_t entry[11] = { start, name, 0, 0, 1, [10] = flags << 8 };

	put_blob(writer, (struct blob) { entry, sizeof(entry) });
}

struct blob make_go_table(uint16_t machine)
{
	uint8_t quantum = machine == EM_X86_64 ? 1 : 4;
	/* A frame of 0 bytes for 4 bytes of code, of 32 for 8, and of 0 for 4 */
	const uint8_t sizes[16] = { 0, 2, 4 / quantum, 64, 8 / quantum, 63, 4 / quantum };
	const uint64_t header[] = {
		0x08000000fffffff1 | (uint64_t)quantum << 48, 2, 0, MADE_TEXT, 72, 0, 0, 104, 120,
	};
	static const char names[32] = "runtime.goexit\0main.work";
	const uint32_t index[] = { 0, 20, 16, 64, 32 };
	struct writer writer;

	begin(&writer);
	put_blob(&writer, (struct blob) { header, sizeof(header) });
	put_blob(&writer, (struct blob) { names, sizeof(names) });
	put_blob(&writer, (struct blob) { sizes, sizeof(sizes) });
	put_blob(&writer, (struct blob) { index, sizeof(index) });
	put_go_function(&writer, 0, 0, 1);
	put_go_function(&writer, 16, strlen(names) + 1, 0);
	return finish(&writer);
}

const char *rows_of(const struct made_elf *elf, unsigned int origins)
{
	struct kstrobe_table_input input = { .image = make_image(elf), .origins = origins };
	struct kstrobe_table *table;
	const char *rows = "";
	struct writer writer;
	char *rest, *line;
	int error = kstrobe_table_compile(&input, &table);

	kstrobe_image_close(input.image);
	if (error)
		return text_of("%s", kstrobe_last_error());
	begin(&writer);
	kstrobe_table_print_rows(table, writer.stream);
	finish(&writer);
	kstrobe_table_destroy(table);

	for (rest = writer.data; (line = strsep(&rest, "\n")) && *line;) {
		long offset = strtol(line, &line, 16) - MADE_TEXT;

		rows = text_of("%s%s%ld%s", rows, *rows ? "; " : "", offset, line);
	}
	free(writer.data);
	return rows;
}
