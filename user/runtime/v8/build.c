// SPDX-License-Identifier: GPL-2.0-only
/* Works out the layout of a build of V8 from the constants that it exports for debuggers. */
#include "base/log.h"
#include "base/text.h"
#include "elf/starts.h"
#include "elf/symtab.h"
#include "runtime/v8/build.h"
#include "unwind/runtime/v8/constants.h"

/* These are the versions in Node.js 18 to 26. No constant describes all of a ScopeInfo. */
#define OLDEST		10
#define NEWEST		14
#define MIN_BUILTINS	(512U << 10)
#define VERSION_PREFIX	"_ZN2v88internal7Version6m"

enum constant {
	MAJOR, MINOR, FUNCTION_SHARED, SHARED_NAME, SHARED_SCRIPT, SCRIPT_NAME, SCOPE_COUNT, SCOPE_LOCALS, SHARED_TYPE,
	SCRIPT_TYPE, SCOPE_TYPE, FIRST_FIXED,
};

/* A name ends in the field's type, which changes often, so only its start is given. */
static const struct {
	const char *start;
	int32_t expected;	/* from FIRST_FIXED on, the value that the walk relies on */
} constants[] = {
	[MAJOR] = { VERSION_PREFIX "ajor_E" },
	[MINOR] = { VERSION_PREFIX "inor_E" },
	[FUNCTION_SHARED] = { "v8dbg_class_JSFunction__shared__" },
	[SHARED_NAME] = { "v8dbg_class_SharedFunctionInfo__name_or_scope_info__" },
	[SHARED_SCRIPT] = { "v8dbg_class_SharedFunctionInfo__script_" },
	[SCRIPT_NAME] = { "v8dbg_class_Script__name__" },
	[SCOPE_COUNT] = { "v8dbg_scopeinfo_idx_ncontextlocals" },
	[SCOPE_LOCALS] = { "v8dbg_scopeinfo_idx_first_vars" },
	[SHARED_TYPE] = { "v8dbg_type_SharedFunctionInfo__" },
	[SCRIPT_TYPE] = { "v8dbg_type_Script__" },
	[SCOPE_TYPE] = { "v8dbg_type_ScopeInfo__" },
	{ "v8dbg_SmiShiftSize", 31 },
	{ "v8dbg_off_fp_function", -KSTROBE_V8_FUNCTION },
	{ "v8dbg_class_Map__instance_type__", KSTROBE_V8_MAP_TYPE },
	{ "v8dbg_FirstNonstringType", KSTROBE_V8_FIRST_NONSTRING },
	{ "v8dbg_OneByteStringTag", KSTROBE_V8_ONE_BYTE },
	{ "v8dbg_ThinStringTag", KSTROBE_V8_THIN },
	{ "v8dbg_class_String__length__", KSTROBE_V8_STRING_LENGTH },
	{ "v8dbg_class_ConsString__first__", KSTROBE_V8_STRING_FIRST },
};

/* Stores each constant that the file has in @values, and returns a bit for each of those. */
static uint32_t read_constants(struct kstrobe_image *image, int32_t values[ARRAY_SIZE(constants)])
{
	struct kstrobe_symtab symtab;
	uint32_t found = 0;
	size_t i, which;

	kstrobe_symtab_init(&symtab, image, SHT_DYNSYM);
	for (i = 0; i < symtab.nr; i++) {
		struct kstrobe_elf_symbol symbol = kstrobe_symtab_get(&symtab, i);

		for (which = 0; symbol.defined && symbol.type == STT_OBJECT && which < ARRAY_SIZE(constants); which++) {
			struct kstrobe_bytes bytes;

			if (!kstrobe_starts_with(symbol.name, constants[which].start))
				continue;
			bytes = kstrobe_image_bytes_at(image, symbol.address, sizeof(*values));
			values[which] = (int32_t)kstrobe_read_u32(&bytes);
			found |= 1U << which;
		}
	}
	return found;
}

bool kstrobe_v8_is_in(struct kstrobe_image *image)
{
	return kstrobe_symtab_mentions(image, SHT_DYNSYM, constants[FUNCTION_SHARED].start);
}

/*
 * A stripped file has no symbol for the builtins, but they are its longest stretch without CFI. That takes
 * in the function before them, which does no harm.
 */
static bool find_builtins(struct kstrobe_image *image, struct kstrobe_extent *builtins)
{
	struct kstrobe_starts starts = kstrobe_starts_read(image);
	uint64_t longest = MIN_BUILTINS;
	bool is_found = false;
	size_t i;

	for (i = 1; i < starts.nr; i++) {
		uint64_t start = kstrobe_starts_get(&starts, i - 1), size = kstrobe_starts_get(&starts, i) - start;

		if (size > longest && kstrobe_image_code_extent(image, start, size, builtins)) {
			longest = size;
			is_found = true;
		}
	}
	return is_found;
}

int kstrobe_v8_read_layout(struct kstrobe_image *image, struct kstrobe_v8_layout *layout)
{
	int32_t values[ARRAY_SIZE(constants)] = { 0 };
	uint32_t found = read_constants(image, values);
	/* Some builds hide the version, and their constants then have to do. */
	bool is_known = (found | 1U << MAJOR | 1U << MINOR) == (1U << ARRAY_SIZE(constants)) - 1 &&
			(!values[MAJOR] || (values[MAJOR] >= OLDEST && values[MAJOR] <= NEWEST));
	struct kstrobe_extent builtins;
	size_t i;

	for (i = FIRST_FIXED; i < ARRAY_SIZE(constants); i++)
		is_known &= values[i] == constants[i].expected;
	if (!is_known || !find_builtins(image, &builtins))
		return kstrobe_fail(-ENOTSUP, "kstrobe does not know the layout of this build of V8 %d.%d, %s",
				    values[MAJOR], values[MINOR], "so only its native frames are kept");
	*layout = (struct kstrobe_v8_layout) {
		.builtins = builtins.start, .builtins_size = builtins.end - builtins.start,
		.function_shared = values[FUNCTION_SHARED],
		.shared_name = values[SHARED_NAME], .shared_script = values[SHARED_SCRIPT],
		.script_name = values[SCRIPT_NAME],
		/* These two count the words after the map. */
		.scope_count = sizeof(uint64_t) * (values[SCOPE_COUNT] + 1UL),
		.scope_locals = sizeof(uint64_t) * (values[SCOPE_LOCALS] + 1UL),
		.shared_type = values[SHARED_TYPE], .script_type = values[SCRIPT_TYPE], .scope_type = values[SCOPE_TYPE],
	};
	return 0;
}
