/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a compile unit that -gsplit-dwarf has left in a .dwo file. */
#ifndef KSTROBE_SYMBOL_DWARF_SPLIT_H
#define KSTROBE_SYMBOL_DWARF_SPLIT_H

#include "symbol/dwarf_file.h"

struct kstrobe_split_unit {
	struct kstrobe_dwarf file;
	Dwarf_Die die;
	/* Each of these starts at the unit's own part of its section. */
	struct kstrobe_bytes addresses, ranges;
	uint64_t base;		/* the skeleton's first address */
	uint16_t version;
	uint8_t address_size, offset_size;
};

struct kstrobe_address_range {
	uint64_t start, end;
};

struct kstrobe_address_ranges {
	struct kstrobe_address_range *at;
	size_t nr, room;
};

/* Returns NULL, with an error that names the .dwo file, if that cannot be used. */
struct kstrobe_split_unit *kstrobe_split_unit_create(const struct kstrobe_dwarf *program,
						     Dwarf_Die *skeleton);
void kstrobe_split_unit_destroy(struct kstrobe_split_unit *unit);

/* Adds the addresses of one of the unit's DIEs to @ranges. Returns 0 or -ENOMEM. */
int kstrobe_split_unit_ranges(const struct kstrobe_split_unit *unit, Dwarf_Die *die,
			      struct kstrobe_address_ranges *ranges);

#endif
