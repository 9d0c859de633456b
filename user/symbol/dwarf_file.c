// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens a file's DWARF, with the part that dwz has moved to a shared file.
 *
 * Left to itself, libdw would open and map any path that the file names. So it is only ever given
 * files that have been checked and read here.
 */
#include <dwarf.h>

#include "base/log.h"
#include "elf/debugfile.h"
#include "elf/section.h"
#include "symbol/dwarf_file.h"

#define MAX_ORIGINS 16

struct kstrobe_bytes kstrobe_dwarf_section(const struct kstrobe_dwarf *dwarf, const char *name)
{
	struct kstrobe_section section;

	if (!kstrobe_image_find_section(dwarf->image, name, &section))
		return kstrobe_bytes(NULL, 0);
	return kstrobe_section_bytes(&section);
}

/* libdw takes a section that it cannot decompress for a missing one. */
static int begin(struct kstrobe_image *image, Dwarf **dwarf)
{
	static const char *const needed[] = {
		".debug_abbrev", ".debug_addr", ".debug_info", ".debug_line", ".debug_ranges",
		".debug_rnglists", ".debug_str",
	};
	struct kstrobe_section section = { 0 };
	size_t i;

	*dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
	while (kstrobe_image_next_section(image, &section)) {
		for (i = 0; i < ARRAY_SIZE(needed); i++) {
			if (kstrobe_starts_with(section.name, needed[i]) &&
			    kstrobe_section_decompress(&section))
				return -ENOTSUP;
		}
	}
	if (!*dwarf)
		return kstrobe_fail(-EBADMSG, "libdw cannot read its DWARF: %s", dwarf_errmsg(-1));
	return 0;
}

int kstrobe_dwarf_init(struct kstrobe_dwarf *dwarf, struct kstrobe_image *image)
{
	int error;

	*dwarf = (struct kstrobe_dwarf) { .image = image };
	error = begin(image, &dwarf->dwarf);
	if (error)
		return error;
	error = kstrobe_debugfile_shared(image, &dwarf->shared_image);
	if (error)
		return error;
	dwarf->info = kstrobe_dwarf_section(dwarf, ".debug_info");
	if (!kstrobe_bytes_left(&dwarf->info))
		dwarf->info = kstrobe_dwarf_section(dwarf, ".debug_info.dwo");
	if (!dwarf->shared_image)
		return 0;

	error = begin(dwarf->shared_image, &dwarf->shared);
	kstrobe_image_close_fd(dwarf->shared_image);
	if (error)
		return kstrobe_fail(error, "it needs %s, and %s", dwarf->shared_image->path,
				    kstrobe_last_error());
	dwarf_setalt(dwarf->dwarf, dwarf->shared);
	return 0;
}

void kstrobe_dwarf_deinit(struct kstrobe_dwarf *dwarf)
{
	dwarf_end(dwarf->dwarf);
	dwarf_end(dwarf->shared);
	kstrobe_image_close(dwarf->shared_image);
}

struct kstrobe_bytes kstrobe_dwarf_raw(const struct kstrobe_dwarf *dwarf,
				       const Dwarf_Attribute *attribute)
{
	return kstrobe_bytes_from(dwarf->info,
				  (uintptr_t)attribute->valp - (uintptr_t)dwarf->info.at);
}

/* Some releases of libdw look for the target of a DWARF 5 reference in the wrong file. */
static bool follow(const struct kstrobe_dwarf *dwarf, Dwarf_Attribute *reference, Dwarf_Die *die)
{
	struct kstrobe_bytes value;
	uint64_t offset;

	if (reference->form != DW_FORM_ref_sup4 && reference->form != DW_FORM_ref_sup8)
		return dwarf_formref_die(reference, die);
	value = kstrobe_dwarf_raw(dwarf, reference);
	offset = kstrobe_read_uint(&value, reference->form == DW_FORM_ref_sup4 ? 4 : 8);
	return !value.bad && dwarf->shared && dwarf_offdie(dwarf->shared, offset, die);
}

Dwarf_Attribute *kstrobe_dwarf_inherited(const struct kstrobe_dwarf *dwarf, Dwarf_Die die,
					 unsigned int name, Dwarf_Attribute *attribute)
{
	int depth;

	for (depth = 0; depth < MAX_ORIGINS; depth++) {
		if (dwarf_attr(&die, name, attribute))
			return attribute;
		if (!dwarf_attr(&die, DW_AT_abstract_origin, attribute) &&
		    !dwarf_attr(&die, DW_AT_specification, attribute))
			break;
		if (!follow(dwarf, attribute, &die))
			break;
	}
	return NULL;
}

const char *kstrobe_dwarf_function_name(const struct kstrobe_dwarf *dwarf, const Dwarf_Die *die)
{
	static const unsigned int names[] = {
		DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name,
	};
	Dwarf_Attribute attribute;
	const char *name = NULL;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names) && !name; i++)
		name = dwarf_formstring(kstrobe_dwarf_inherited(dwarf, *die, names[i], &attribute));
	return name;
}
