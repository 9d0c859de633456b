// SPDX-License-Identifier: GPL-2.0-only
/* Compiles an ELF file's unwind table, from the best source that each function has. */
#include "base/log.h"
#include "elf/debugfile.h"
#include "elf/section.h"
#include "table/builder.h"
#include "table/arm/rules.h"
#include "table/cfi.h"
#include "table/cfi_fixup.h"
#include "table/clone.h"
#include "table/golang.h"
#include "table/infer/gaps.h"
#include "table/prepared.h"
#include "unwind/lookup.h"

/* With the rules and the index, this keeps a table's size within 32 bits. */
#define MAX_ROWS (1U << 28)
/* The C runtime's stubs have no CFI in any program, and they are smaller than this. */
#define STUB_BYTES 384

/* Corrects what the other sources have given, and fills their gaps. */
static int add_from_code(struct kstrobe_builder *builder, struct kstrobe_image *debug,
			 struct kstrobe_table *table)
{
	int error;

	if (builder->machine->isa == KSTROBE_ISA_AARCH32)
		return kstrobe_arm_add_rules(builder, debug, &table->bytes_unknown);
	error = kstrobe_cfi_fix_up(builder);
	if (!error)
		error = kstrobe_gaps_fill(builder, debug, &table->bytes_unknown);
	if (!error)
		error = kstrobe_builder_sort(builder);
	if (error)
		return error;
	return kstrobe_clone_flag_rules(builder);
}

static int add_origin(struct kstrobe_builder *builder, const struct kstrobe_table_input *input,
		      enum kstrobe_rule_origin origin, struct kstrobe_table *table)
{
	int error;

	switch (origin) {
	case KSTROBE_FROM_EH_FRAME:
		return kstrobe_cfi_add_eh_frame(builder);
	case KSTROBE_FROM_GO:
		return kstrobe_go_add_rules(builder);
	case KSTROBE_FROM_DEBUG_FRAME:
		error = kstrobe_cfi_add_debug_frame(builder, input->image);
		if (error)
			return error;
		return kstrobe_cfi_add_debug_frame(builder, input->debug);
	case KSTROBE_FROM_PREPARED:
		return kstrobe_prepared_add(builder, input->prepared);
	default:
		return add_from_code(builder, input->debug, table);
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

static int fill_table(struct kstrobe_builder *builder, const struct kstrobe_table_input *input,
		      struct kstrobe_table *table)
{
	int origin, error;

	for (origin = 0; origin < KSTROBE_NR_ORIGINS; origin++) {
		/* Each source skips the code that the sorted functions of better sources cover. */
		if (kstrobe_builder_sort(builder))
			return -ENOMEM;
		if (!(input->origins & 1U << origin))
			continue;
		error = add_origin(builder, input, origin, table);
		if (error)
			return error;
	}
	error = kstrobe_builder_finish(builder, table);
	if (error)
		return error;
	table->lacks_cfi = input->image && lacks_cfi(table, input->image);
	return 0;
}

static int build(const struct kstrobe_machine *machine, const struct kstrobe_table_input *input,
		 struct kstrobe_table **result)
{
	struct kstrobe_table *table = calloc(1, sizeof(*table));
	size_t max_rows = input->max_rows ? MIN(input->max_rows, MAX_ROWS) : MAX_ROWS;
	struct kstrobe_builder builder;
	int error;

	if (!table)
		return kstrobe_no_memory();
	kstrobe_builder_init(&builder, input->image, machine, max_rows);
	error = fill_table(&builder, input, table);
	kstrobe_builder_deinit(&builder);
	if (error) {
		kstrobe_table_destroy(table);
		return error;
	}
	*result = table;
	return 0;
}

int kstrobe_table_compile(const struct kstrobe_table_input *input, struct kstrobe_table **table)
{
	const struct kstrobe_machine *machine = kstrobe_image_machine(input->image);
	uint16_t type = input->image->header.e_type;

	if (!machine)
		return kstrobe_fail(-ENOTSUP, "it is not for x86_64, arm64, i386 or 32-bit ARM");
	if (type != ET_EXEC && type != ET_DYN)
		return kstrobe_fail(-ENOTSUP, "it is neither a program nor a shared library");
	return build(machine, input, table);
}

int kstrobe_table_create_empty(const struct kstrobe_machine *machine, struct kstrobe_table **table)
{
	const struct kstrobe_table_input nothing = { 0 };

	return build(machine, &nothing, table);
}

static int compile_file(const char *path, struct kstrobe_table **table)
{
	struct kstrobe_table_input input = { .origins = KSTROBE_ALL_ORIGINS };
	int error = kstrobe_image_open(path, &input.image);
	char *real_path;

	if (error)
		return error;
	real_path = realpath(path, NULL);
	input.debug = kstrobe_debugfile_find(input.image, "", real_path ?: path);
	free(real_path);

	error = kstrobe_table_compile(&input, table);
	kstrobe_image_close(input.debug);
	kstrobe_image_close(input.image);
	return error;
}

int kstrobe_table_create(const char *elf_path, struct kstrobe_table **table)
{
	int error = compile_file(elf_path, table);

	if (error)
		return kstrobe_fail(error, "%s: %s", elf_path, kstrobe_last_error());
	return 0;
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
