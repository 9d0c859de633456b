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

#define CHUNK "_ZN26jdk_internal_vm_StackChunk"

static const char *const variable_names[KSTROBE_JVM_NR_VARIABLES] = {
	[KSTROBE_JVM_BARRIER] = "_ZN12StubRoutines19_cont_returnBarrierE",
	[KSTROBE_JVM_ENTRY_PC] = "_ZN17ContinuationEntry10_return_pcE",
	[KSTROBE_JVM_YIELD] = "_ZN13SharedRuntime18_cont_doYield_stubE",
	[KSTROBE_JVM_TAIL] = "_ZN28jdk_internal_vm_Continuation12_tail_offsetE",
	[KSTROBE_JVM_CHUNK_FRAMES] = "_ZN23InstanceStackChunkKlass16_offset_of_stackE",
	[KSTROBE_JVM_CHUNK_OWNER] = CHUNK "12_cont_offsetE",
	[KSTROBE_JVM_CHUNK_PARENT] = CHUNK "14_parent_offsetE",
	[KSTROBE_JVM_CHUNK_SP] = CHUNK "10_sp_offsetE",
	[KSTROBE_JVM_CHUNK_PC] = CHUNK "10_pc_offsetE",
	[KSTROBE_JVM_CHUNK_SIZE] = CHUNK "12_size_offsetE",
	[KSTROBE_JVM_CHUNK_BOTTOM] = CHUNK "14_bottom_offsetE",
	[KSTROBE_JVM_CHUNK_ARGUMENTS] = CHUNK "15_argsize_offsetE",
};

static void find_variables(struct kstrobe_libjvm *libjvm, struct kstrobe_image *image)
{
	struct kstrobe_symtab symtab;
	size_t i, variable;

	kstrobe_symtab_init(&symtab, image, SHT_SYMTAB);
	for (i = 0; i < symtab.nr; i++) {
		struct kstrobe_elf_symbol symbol = kstrobe_symtab_get(&symtab, i);

		if (symbol.type != STT_OBJECT || !kstrobe_starts_with(symbol.name, "_ZN"))
			continue;
		for (variable = 0; variable < ARRAY_SIZE(variable_names); variable++) {
			if (!strcmp(symbol.name, variable_names[variable]))
				libjvm->variables[variable] = symbol.address;
		}
	}
}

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
	find_variables(libjvm, image);
	error = kstrobe_image_code(image, &code);
	if (!error && code.nr && kstrobe_segments_to_address(&image->segments, code.at[0].start, PF_X, &libjvm->code_address))
		libjvm->code_offset = code.at[0].start;
	free(code.at);
	return error;
}
