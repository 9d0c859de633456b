// SPDX-License-Identifier: GPL-2.0-only
/* Compiles an ELF file's unwind table, from the best source that each function has. */
#include "base/log.h"
#include "elf/debugfile.h"
#include "table/builder.h"
#include "table/cfi.h"
#include "table/gaps.h"
#include "table/golang.h"
#include "table/mend.h"
#include "table/prepared.h"
#include "unwind/lookup.h"

/* With the rules and the index, this keeps a table's size within 32 bits. */
#define MAX_ROWS (1U << 28)
/* More than the C runtime's stubs, which have no CFI in any program */
#define STUB_BYTES 384

static int add_origin(struct kstrobe_builder *builder, const struct kstrobe_table_input *input,
		      enum kstrobe_rule_origin origin, struct kstrobe_table *table)
{
	switch (origin) {
	case KSTROBE_FROM_EH_FRAME:
		return kstrobe_cfi_add_eh_frame(builder);
	case KSTROBE_FROM_GO:
		return kstrobe_go_add_rules(builder);
	case KSTROBE_FROM_DEBUG_FRAME:
		return kstrobe_cfi_add_debug_frame(builder, input->image) ?:
		       kstrobe_cfi_add_debug_frame(builder, input->debug);
	case KSTROBE_FROM_PREPARED:
		return kstrobe_prepared_add(builder, input->prepared);
	default:
		kstrobe_cfi_mend(builder);
		return kstrobe_gaps_fill(builder, input->debug, &table->bytes_unknown);
	}
}

static bool lacks_cfi(const struct kstrobe_table *table, struct kstrobe_image *image)
{
	uint64_t bare = table->bytes_from[KSTROBE_FROM_CODE] + table->bytes_unknown;
	struct kstrobe_section section = { 0 };

	while (kstrobe_image_next_section(image, &section)) {
		if (section.header.sh_flags & SHF_EXECINSTR && strstr(section.name, "plt"))
			bare -= MIN(bare, section.header.sh_size);
	}
	return bare > STUB_BYTES && bare > kstrobe_table_cfi_bytes(table) / 4;
}

static int build(struct kstrobe_builder *builder, const struct kstrobe_table_input *input,
		 struct kstrobe_table **result)
{
	struct kstrobe_table *table = calloc(1, sizeof(*table));
	int origin, error = 0;

	if (!table)
		return kstrobe_no_memory();
	for (origin = 0; origin < KSTROBE_NR_ORIGINS && !error; origin++) {
		error = kstrobe_builder_settle(builder);
		if (!error && input->origins & 1U << origin)
			error = add_origin(builder, input, origin, table);
	}
	error = error ?: kstrobe_builder_finish(builder, table);
	table->lacks_cfi = !error && input->image && lacks_cfi(table, input->image);
	kstrobe_builder_deinit(builder);

	if (error)
		kstrobe_table_destroy(table);
	else
		*result = table;
	return error;
}

int kstrobe_table_compile(const struct kstrobe_table_input *input, struct kstrobe_table **table)
{
	const GElf_Ehdr *header = &input->image->header;
	struct kstrobe_builder builder = {
		.image = input->image,
		.machine = kstrobe_machine_find(header->e_machine),
		.max_rows = MIN(input->max_rows ?: MAX_ROWS, MAX_ROWS),
	};

	if (!builder.machine || header->e_ident[EI_CLASS] != ELFCLASS64)
		return kstrobe_fail(-ENOTSUP, "it is for neither x86_64 nor arm64");
	if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
		return kstrobe_fail(-ENOTSUP, "it is neither a program nor a shared library");
	return build(&builder, input, table);
}

int kstrobe_table_create_empty(const struct kstrobe_machine *machine, struct kstrobe_table **table)
{
	struct kstrobe_builder builder = { .machine = machine };

	return build(&builder, &(struct kstrobe_table_input) { 0 }, table);
}

int kstrobe_table_create(const char *elf_path, struct kstrobe_table **table)
{
	struct kstrobe_table_input input = { .origins = KSTROBE_ALL_ORIGINS };
	int error = kstrobe_image_open(elf_path, &input.image);

	if (!error) {
		char *path = realpath(elf_path, NULL);

		input.debug = kstrobe_debugfile_find(input.image, "", path ?: elf_path);
		error = kstrobe_table_compile(&input, table);
		kstrobe_image_close(input.debug);
		kstrobe_image_close(input.image);
		free(path);
	}
	return error ? kstrobe_fail(error, "%s: %s", elf_path, kstrobe_last_error()) : 0;
}

void kstrobe_table_destroy(struct kstrobe_table *table)
{
	if (!table)
		return;
	free(table->data);
	free(table->functions.at);
	free(table);
}

const void *kstrobe_table_data(const struct kstrobe_table *table, size_t *size)
{
	*size = kstrobe_table_size(table->data);
	return table->data;
}
