// SPDX-License-Identifier: GPL-2.0-only
/* Finds the variables with which libjvm.so points at its descriptions of itself. */
#include "elf/symtab.h"
#include "runtime/hotspot/libjvm.h"

#define PREFIX "gHotSpotVM"

static const char *const export_names[KSTROBE_JVM_NR_EXPORTS] = {
	[KSTROBE_JVM_FIELDS] = "Structs",
	[KSTROBE_JVM_FIELD_STRIDE] = "StructEntryArrayStride",
	[KSTROBE_JVM_FIELD_TYPE] = "StructEntryTypeNameOffset",
	[KSTROBE_JVM_FIELD_NAME] = "StructEntryFieldNameOffset",
	[KSTROBE_JVM_FIELD_IS_STATIC] = "StructEntryIsStaticOffset",
	[KSTROBE_JVM_FIELD_OFFSET] = "StructEntryOffsetOffset",
	[KSTROBE_JVM_FIELD_ADDRESS] = "StructEntryAddressOffset",
	[KSTROBE_JVM_TYPES] = "Types",
	[KSTROBE_JVM_TYPE_STRIDE] = "TypeEntryArrayStride",
	[KSTROBE_JVM_TYPE_NAME] = "TypeEntryTypeNameOffset",
	[KSTROBE_JVM_TYPE_SIZE] = "TypeEntrySizeOffset",
	[KSTROBE_JVM_CONSTANTS] = "IntConstants",
	[KSTROBE_JVM_CONSTANT_STRIDE] = "IntConstantEntryArrayStride",
	[KSTROBE_JVM_CONSTANT_NAME] = "IntConstantEntryNameOffset",
	[KSTROBE_JVM_CONSTANT_VALUE] = "IntConstantEntryValueOffset",
};

static void note_export(struct kstrobe_libjvm *libjvm, const struct kstrobe_elf_symbol *symbol)
{
	size_t i;

	if (!symbol->defined || !kstrobe_starts_with(symbol->name, PREFIX))
		return;
	for (i = 0; i < ARRAY_SIZE(export_names); i++) {
		if (!strcmp(symbol->name + strlen(PREFIX), export_names[i]))
			libjvm->exports[i] = symbol->address;
	}
}

int kstrobe_libjvm_read(struct kstrobe_libjvm *libjvm, struct kstrobe_image *image)
{
	struct kstrobe_extents code = { 0 };
	struct kstrobe_symtab symtab;
	int error;
	size_t i;

	*libjvm = (struct kstrobe_libjvm) { 0 };
	kstrobe_symtab_init(&symtab, image, SHT_DYNSYM);
	for (i = 0; i < symtab.nr; i++) {
		struct kstrobe_elf_symbol symbol = kstrobe_symtab_get(&symtab, i);

		note_export(libjvm, &symbol);
	}
	error = kstrobe_image_code(image, &code);
	if (!error && code.nr && kstrobe_segments_to_address(&image->segments, code.at[0].start, PF_X, &libjvm->code_address))
		libjvm->code_offset = code.at[0].start;
	free(code.at);
	return error;
}
