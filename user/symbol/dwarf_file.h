/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens a file's DWARF, with the part that dwz has moved to a shared file. */
#ifndef KSTROBE_SYMBOL_DWARF_FILE_H
#define KSTROBE_SYMBOL_DWARF_FILE_H

#include <elfutils/libdw.h>

#include "elf/image.h"

struct kstrobe_dwarf {
	struct kstrobe_image *image;
	Dwarf *dwarf;
	struct kstrobe_bytes info;	/* the section that has the DIEs */
	Dwarf *shared;			/* what dwz has moved to a shared file, or NULL */
	struct kstrobe_image *shared_image;
};

/*
 * @image must outlive @dwarf. An error's message says why the DWARF cannot be read, but does not
 * name the file. The caller calls kstrobe_dwarf_deinit() even after an error.
 */
int kstrobe_dwarf_init(struct kstrobe_dwarf *dwarf, struct kstrobe_image *image);
void kstrobe_dwarf_deinit(struct kstrobe_dwarf *dwarf);

/* Returns the contents of a section, which are empty if the file lacks it. */
struct kstrobe_bytes kstrobe_dwarf_section(const struct kstrobe_dwarf *dwarf, const char *name);
/* Returns the bytes from an attribute's value on, for a form that libdw cannot resolve. */
struct kstrobe_bytes kstrobe_dwarf_raw(const struct kstrobe_dwarf *dwarf,
				       const Dwarf_Attribute *attribute);
/* Finds an attribute in @die, or in the DIEs that it is an instance or a definition of. */
Dwarf_Attribute *kstrobe_dwarf_inherited(const struct kstrobe_dwarf *dwarf, Dwarf_Die die,
					 unsigned int name, Dwarf_Attribute *attribute);
/* Returns the name that the linker knows a function by, or NULL. */
const char *kstrobe_dwarf_function_name(const struct kstrobe_dwarf *dwarf, const Dwarf_Die *die);

#endif
