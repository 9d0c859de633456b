// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a compile unit that -gsplit-dwarf has left in a .dwo file.
 *
 * Its addresses are indexes into a table of the program's. libdw resolves those only in a .dwo file
 * that it has opened and mapped by itself, which would keep the mount busy, and would kill us if a
 * build truncated the file. So the file is read here, and so are the addresses.
 */
#include <dwarf.h>
#include <stdio.h>

#include "base/log.h"
#include "symbol/dwarf_split.h"

static const char *text_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

static uint64_t number_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? 0 : value;
}

static int find_unit(struct kstrobe_split_unit *unit, uint64_t wanted_id)
{
	Dwarf_CU *next = NULL;
	uint8_t type;
	uint64_t id;

	while (!dwarf_get_units(unit->file.dwarf, next, &next, NULL, &type, &unit->die, NULL)) {
		if (type == DW_UT_split_compile &&
		    !dwarf_cu_info(next, &unit->version, NULL, NULL, NULL, &id,
				   &unit->address_size, &unit->offset_size) && id == wanted_id &&
		    unit->address_size <= sizeof(uint64_t))
			return 0;
	}
	return kstrobe_fail(-ESTALE, "it is from another build");
}

static void close_file(struct kstrobe_split_unit *unit)
{
	kstrobe_dwarf_deinit(&unit->file);
	kstrobe_image_close(unit->file.image);
	unit->file = (struct kstrobe_dwarf) { 0 };
}

/* Tries the file @name in the first @length bytes of @directory, below @root. */
static int try_file(struct kstrobe_split_unit *unit, uint64_t id, const char *root,
		    const char *directory, int length, const char *name)
{
	struct kstrobe_image *image;
	char path[PATH_MAX];
	int error;

	if (snprintf(path, sizeof(path), "%s%.*s/%s", root, length, directory, name) >= PATH_MAX)
		return kstrobe_fail(-ENAMETOOLONG, "its path is too long");
	error = kstrobe_image_open(path, &image);
	if (error)
		return error;
	error = kstrobe_dwarf_init(&unit->file, image);
	if (!error)
		error = find_unit(unit, id);
	if (error)
		close_file(unit);
	return error;
}

static const char *dwo_name(Dwarf_Die *skeleton)
{
	const char *name = text_attribute(skeleton, DW_AT_dwo_name);

	if (!name)
		name = text_attribute(skeleton, DW_AT_GNU_dwo_name);
	return name ?: "";
}

/* Returns the directory from which the .dwo file's name counts. */
static const char *build_directory(Dwarf_Die *skeleton)
{
	if (*dwo_name(skeleton) == '/')
		return "";
	return text_attribute(skeleton, DW_AT_comp_dir) ?: ".";
}

/* The path that the unit names is tried last, so that an error's message is about that path. */
static int open_file(struct kstrobe_split_unit *unit, const struct kstrobe_image *program,
		     Dwarf_Die *skeleton)
{
	const char *name = dwo_name(skeleton), *built_in = build_directory(skeleton);
	const char *beside = program->path && strchr(program->path, '/') ? program->path : "./";
	int length = (int)(kstrobe_basename(beside) - beside), error;
	uint64_t id = 0;

	dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
	if (!try_file(unit, id, "", beside, length, name) ||
	    !try_file(unit, id, "", beside, length, kstrobe_basename(name)) ||
	    (program->root && !try_file(unit, id, program->root, built_in, INT_MAX, name)))
		return 0;
	error = try_file(unit, id, "", built_in, INT_MAX, name);
	if (error)
		return kstrobe_fail(error, "%s%s%s: %s", built_in, *built_in ? "/" : "", name,
				    kstrobe_last_error());
	return 0;
}

/* Returns a section of the program from the offset that an attribute of @skeleton gives. */
static struct kstrobe_bytes part_of_section(const struct kstrobe_dwarf *program, const char *name,
					    Dwarf_Die *skeleton, unsigned int attribute)
{
	return kstrobe_bytes_from(kstrobe_dwarf_section(program, name),
				  number_attribute(skeleton, attribute));
}

static void find_tables(struct kstrobe_split_unit *unit, const struct kstrobe_dwarf *program,
			Dwarf_Die *skeleton)
{
	if (unit->version >= 5) {
		unit->addresses = part_of_section(program, ".debug_addr", skeleton, DW_AT_addr_base);
		unit->ranges = kstrobe_dwarf_section(&unit->file, ".debug_rnglists.dwo");
		return;
	}
	unit->addresses = part_of_section(program, ".debug_addr", skeleton, DW_AT_GNU_addr_base);
	unit->ranges = part_of_section(program, ".debug_ranges", skeleton, DW_AT_GNU_ranges_base);
}

struct kstrobe_split_unit *kstrobe_split_unit_create(const struct kstrobe_dwarf *program,
						     Dwarf_Die *skeleton)
{
	struct kstrobe_split_unit *unit = calloc(1, sizeof(*unit));
	Dwarf_Addr base;

	if (!unit) {
		kstrobe_no_memory();
		return NULL;
	}
	if (open_file(unit, program->image, skeleton)) {
		free(unit);
		return NULL;
	}
	unit->base = dwarf_lowpc(skeleton, &base) ? 0 : base;
	find_tables(unit, program, skeleton);
	kstrobe_image_close_fd(unit->file.image);
	return unit;
}

void kstrobe_split_unit_destroy(struct kstrobe_split_unit *unit)
{
	if (unit)
		close_file(unit);
	free(unit);
}

/* A bad index gives zero, which stands for discarded code. */
static uint64_t address_at(const struct kstrobe_split_unit *unit, uint64_t index)
{
	struct kstrobe_bytes entry =
		kstrobe_bytes_from(unit->addresses, MIN(index, UINT32_MAX) * unit->address_size);

	return kstrobe_read_uint(&entry, unit->address_size);
}

static int add_range(struct kstrobe_address_ranges *ranges, uint64_t start, uint64_t end)
{
	return kstrobe_array_push(ranges,
				  (struct kstrobe_address_range) { .start = start, .end = end });
}

/* DWARF 4 has pairs of offsets, or all ones and then a new base. */
static int add_old_list(const struct kstrobe_split_unit *unit, struct kstrobe_bytes list,
			struct kstrobe_address_ranges *ranges)
{
	uint64_t all_ones = unit->address_size == 4 ? UINT32_MAX : UINT64_MAX;
	uint64_t base = unit->base;
	int error = 0;

	while (!error) {
		uint64_t start = kstrobe_read_uint(&list, unit->address_size);
		uint64_t end = kstrobe_read_uint(&list, unit->address_size);

		if (!start && !end)
			break;
		if (start == all_ones)
			base = end;
		else
			error = add_range(ranges, base + start, base + end);
	}
	return error;
}

/* A .dwo file has no relocations, so its lists have no plain addresses. */
static int add_list(const struct kstrobe_split_unit *unit, struct kstrobe_bytes list,
		    struct kstrobe_address_ranges *ranges)
{
	uint64_t base = unit->base;
	int error = 0;

	while (!error) {
		uint8_t kind = kstrobe_read_u8(&list);
		uint64_t first = kstrobe_read_uleb(&list);
		uint64_t second = kind == DW_RLE_base_addressx ? 0 : kstrobe_read_uleb(&list);

		if (kind == DW_RLE_base_addressx)
			base = address_at(unit, first);
		else if (kind == DW_RLE_startx_endx)
			error = add_range(ranges, address_at(unit, first),
					  address_at(unit, second));
		else if (kind == DW_RLE_startx_length)
			error = add_range(ranges, address_at(unit, first),
					  address_at(unit, first) + second);
		else if (kind == DW_RLE_offset_pair)
			error = base ? add_range(ranges, base + first, base + second) : 0;
		else
			break;
	}
	return error;
}

/* An index goes through the offsets that follow the section's header. */
static struct kstrobe_bytes find_list(const struct kstrobe_split_unit *unit,
				      const Dwarf_Attribute *attribute)
{
	struct kstrobe_bytes value = kstrobe_dwarf_raw(&unit->file, attribute), offsets, entry;

	if (attribute->form != DW_FORM_rnglistx)
		return kstrobe_bytes_from(unit->ranges,
					  kstrobe_read_uint(&value, unit->offset_size));
	offsets = kstrobe_bytes_from(unit->ranges, unit->offset_size == 8 ? 20 : 12);
	entry = kstrobe_bytes_from(offsets, kstrobe_read_uleb(&value) * unit->offset_size);
	return kstrobe_bytes_from(offsets, kstrobe_read_uint(&entry, unit->offset_size));
}

int kstrobe_split_unit_ranges(const struct kstrobe_split_unit *unit, Dwarf_Die *die,
			      struct kstrobe_address_ranges *ranges)
{
	Dwarf_Attribute attribute;
	Dwarf_Word index;
	uint64_t start;

	if (dwarf_attr(die, DW_AT_ranges, &attribute))
		return unit->version < 5 ? add_old_list(unit, find_list(unit, &attribute), ranges) :
					   add_list(unit, find_list(unit, &attribute), ranges);
	if (dwarf_formudata(dwarf_attr(die, DW_AT_low_pc, &attribute), &index))
		return 0;
	start = address_at(unit, index);
	return add_range(ranges, start, start + number_attribute(die, DW_AT_high_pc));
}
