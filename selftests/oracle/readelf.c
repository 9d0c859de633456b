// SPDX-License-Identifier: GPL-2.0-only
/*
 * The readers of ELF's tables against readelf, for both classes, with and without section headers.
 */
#include <inttypes.h>

#include "elf/dynamic.h"
#include "elf/identity.h"
#include "elf/relocations.h"
#include "elf/symtab.h"
#include "lib/test.h"

static const char source[] =
	"static int hidden = 1; int *pointer = &hidden;\n"
	"int first(void) { return 1; } int second(void) { return 2; } int older(void) { return 3; }\n"
	"__asm__(\".symver older, second@V1\");\n";
static const char versions[] = "V1 { }; V2 { global: first; second; pointer; local: *; } V1;\n";

static const char *const compilers[] = {
	"x86_64-linux-gnu-gcc -m32 -Wl,--hash-style=gnu",
	"x86_64-linux-gnu-gcc -m32 -Wl,--hash-style=sysv",
	"x86_64-linux-gnu-gcc -Wl,--hash-style=gnu",
	"aarch64-linux-gnu-gcc -Wl,--hash-style=sysv",
};

static const char *output_of(TEST_CONTEXT, const char *command)
{
	EXPECT_EQ(0, shell("set -o pipefail; %s >output", command));
	return read_file("output", NULL);
}

static struct kstrobe_image *build(TEST_CONTEXT, const char *compiler, bool keeps_sections)
{
	struct kstrobe_image *image;
	size_t size;
	char *bytes;

	write_file("made.c", source, strlen(source));
	write_file("versions", versions, strlen(versions));
	ASSERT_EQ(0, shell("%s -O1 -shared -fPIC -nostdlib made.c -o made.so "
			   "-Wl,--build-id,-rpath,/some/where,--enable-new-dtags,--version-script=versions",
			   compiler));
	bytes = read_file("made.so", &size);
	if (!keeps_sections && bytes[EI_CLASS] == ELFCLASS32) {
		Elf32_Ehdr *header = (Elf32_Ehdr *)bytes;

		header->e_shoff = 0;
		header->e_shnum = 0;
	} else if (!keeps_sections) {
		Elf64_Ehdr *header = (Elf64_Ehdr *)bytes;

		header->e_shoff = 0;
		header->e_shnum = 0;
	}
	write_file("tested.so", bytes, size);
	ASSERT_EQ(0, kstrobe_image_open("tested.so", &image));
	EXPECT_EQ(keeps_sections, !!image->section_names);
	return image;
}

/* Each line has a function's address, size and name, and "@" or "@@" for its version. */
static const char *list_functions(struct kstrobe_image *image)
{
	struct kstrobe_symtab symtab;
	const char *text = "";
	size_t i;

	kstrobe_symtab_init(&symtab, image, SHT_DYNSYM);
	for (i = 0; i < symtab.nr; i++) {
		struct kstrobe_elf_symbol symbol = kstrobe_symtab_get(&symtab, i);

		if (kstrobe_symbol_is_function(&symbol))
			text = text_of("%s%0*" PRIx64 " %" PRIu64 " %s%s\n", text,
				       2 * kstrobe_image_word_size(image), symbol.address, symbol.size,
				       symbol.name, symbol.is_old_version ? "@" : "@@");
	}
	return text;
}

/* The file's only relative relocation sets "pointer" to the address of "hidden". */
static void check_pointer(TEST_CONTEXT, struct kstrobe_image *image)
{
	uint64_t pointer = strtoull(output_of(_metadata, "nm made.so | grep ' pointer$'"), NULL, 16);
	uint64_t hidden = strtoull(output_of(_metadata, "nm made.so | grep ' hidden$'"), NULL, 16);
	struct kstrobe_bytes bytes = kstrobe_image_bytes_at(image, pointer, kstrobe_image_word_size(image));
	struct kstrobe_relocations relative;

	ASSERT_EQ(0, kstrobe_relocations_init_relative(&relative, image));
	EXPECT_EQ(kstrobe_image_word_size(image) == 8, relative.nr);
	EXPECT_EQ(hidden, kstrobe_read_pointer(&bytes, pointer, &relative));
	kstrobe_relocations_deinit(&relative);
}

static void check_file(TEST_CONTEXT, const char *compiler, bool keeps_sections)
{
	struct kstrobe_image *image = build(_metadata, compiler, keeps_sections);
	const char *functions = list_functions(image);
	struct kstrobe_dynamic dynamic;
	char build_id[KSTROBE_BUILD_SIZE];

	EXPECT_EQ(3, count_lines(functions)) TH_LOG("by %s", compiler);
	EXPECT_STREQ(output_of(_metadata, "readelf -W --dyn-syms made.so | "
			       "awk '$4 == \"FUNC\" { sub(/V[12]$/, \"\", $8); print $2, $3, $8 }'"),
		     functions);

	kstrobe_image_identify(image, build_id);
	EXPECT_STREQ(output_of(_metadata, "readelf -n made.so | awk '/Build ID/ { printf $3 }'"), build_id);

	kstrobe_dynamic_init(&dynamic, image);
	EXPECT_STREQ("/some/where", kstrobe_dynamic_string(&dynamic, DT_RUNPATH) ?: "none");
	check_pointer(_metadata, image);
	kstrobe_image_close(image);
}

TEST(a_file_with_section_headers)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(compilers); i++)
		check_file(_metadata, compilers[i], true);
}

TEST(a_file_with_no_section_headers)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(compilers); i++)
		check_file(_metadata, compilers[i], false);
}

TEST_MAIN
