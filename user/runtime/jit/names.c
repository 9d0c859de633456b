// SPDX-License-Identifier: GPL-2.0-only
/* Names a JIT's code from its jitdump file, or else from its perf map. */
#include "device/mapped.h"
#include "os/files.h"
#include "runtime/jit/names.h"

/* A version has one of these above an entry's number or a time. It must fit a frame's detail. */
enum source { NONE, MAP, DUMP, LATE };

#define SOURCE_SHIFT 58
/* This version is of code that has one of two names, and so gets neither. */
#define AMBIGUOUS 1

static uint64_t make_version(enum source source, uint64_t value)
{
	return (uint64_t)source << SOURCE_SHIFT | value;
}

static enum source source_of(uint64_t version)
{
	return KSTROBE_FRAME_VALUE(version) >> SOURCE_SHIFT;
}

static uint64_t value_of(uint64_t version)
{
	return version % (1ULL << SOURCE_SHIFT);
}

/* The files */

void kstrobe_jit_names_deinit(struct kstrobe_jit_names *names)
{
	kstrobe_perfmap_deinit(&names->map);
	kstrobe_jitdump_deinit(&names->dump);
}

void kstrobe_jit_names_locate_map(struct kstrobe_jit_names *names, uint32_t tid)
{
	struct kstrobe_perfmap found;

	kstrobe_perfmap_init(&found, tid);
	if (found.directory < 0) {
		names->map.pid = names->map.pid ? names->map.pid : found.pid;
		return;
	}
	kstrobe_perfmap_deinit(&names->map);
	names->map = found;
}

/* A JIT maps its dump as code, so that profilers notice. A child inherits that, but the name has the parent's id. */
void kstrobe_jit_names_locate_dump(struct kstrobe_jit_names *names, int device,
				   const struct kstrobe_mappings *mappings)
{
	uint32_t i, seen = names->newest_file_id;
	char wanted[32];

	snprintf(wanted, sizeof(wanted), "/jit-%ld.dump", names->map.pid);
	for (i = 0; i < mappings->nr_ranges && names->dump.fd < 0; i++) {
		const struct kstrobe_range *range = &mappings->ranges[i];
		char *path = range->file_id > seen ? kstrobe_mapped_path(device, range->file_id) : NULL;

		if (path && kstrobe_ends_with(path, wanted))
			names->dump.fd = kstrobe_open_mapping(mappings->tid, range->start, range->end);
		names->newest_file_id = MAX(names->newest_file_id, range->file_id);
		free(path);
	}
}

static void catch_up(struct kstrobe_jit_names *names)
{
	if (names->is_current)
		return;
	if (kstrobe_perfmap_read(&names->map))
		names->map.refusal = "does not fit in memory";
	if (kstrobe_jitdump_read(&names->dump))
		names->dump.refusal = "does not fit in memory";
	names->is_current = true;
	names->has_been_read = true;
}

bool kstrobe_jit_names_exist(const struct kstrobe_jit_names *names)
{
	return names->map.fd >= 0 || names->dump.fd >= 0;
}

bool kstrobe_jit_names_finish(struct kstrobe_jit_names *names)
{
	if (!names->has_been_read)
		return false;
	names->map.is_finished = true;
	names->is_current = false;
	catch_up(names);
	if (names->map.refusal)
		kstrobe_warn("/tmp/%s %s, so its names are not used", names->map.name, names->map.refusal);
	if (!names->dump.refusal && names->dump.ends_in_record)
		names->dump.refusal = "ends in the middle of a record";
	if (names->dump.refusal)
		kstrobe_warn("jit-%ld.dump %s, so only its first %zu functions have names", names->map.pid,
			     names->dump.refusal, names->dump.functions.nr);
	return !names->map.refusal && !names->dump.refusal && !names->map.listing.entries.nr &&
	       !names->dump.functions.nr;
}

/* Versions */

uint64_t kstrobe_jit_find_version(struct kstrobe_jit_names *names, uint64_t address, uint64_t time)
{
	int entry;

	catch_up(names);
	entry = kstrobe_jit_listing_find(&names->dump.listing, address, time);
	if (entry >= 0)
		return make_version(DUMP, entry);
	entry = kstrobe_jit_listing_find(&names->map.listing, address, time);
	if (entry < 0)
		return 0;
	if (time < names->map.listing.entries.at[entry].sure_since &&
	    kstrobe_jit_listing_find_oldest(&names->map.listing, address) != entry)
		return AMBIGUOUS;
	return make_version(MAP, entry);
}

uint64_t kstrobe_jit_version_holds_until(const struct kstrobe_jit_names *names, uint64_t version)
{
	return source_of(version) == DUMP ? names->dump.latest : UINT64_MAX;
}

uint64_t kstrobe_jit_late_version(uint64_t time)
{
	return make_version(LATE, value_of(time));
}

bool kstrobe_jit_version_is_dumped(uint64_t version)
{
	return source_of(version) == DUMP;
}

const struct kstrobe_jit_entry *kstrobe_jit_entry_of(const struct kstrobe_jit_names *names, uint64_t version)
{
	const struct kstrobe_jit_listing *listing = source_of(version) == MAP ? &names->map.listing :
										&names->dump.listing;

	if ((source_of(version) != MAP && source_of(version) != DUMP) || value_of(version) >= listing->entries.nr)
		return NULL;
	return &listing->entries.at[value_of(version)];
}

struct kstrobe_bytes kstrobe_jit_code_of(struct kstrobe_jit_names *names, uint64_t version)
{
	if (source_of(version) != DUMP)
		return kstrobe_bytes(NULL, 0);
	return kstrobe_jitdump_code(&names->dump, value_of(version));
}

struct kstrobe_bytes kstrobe_jit_eh_frame_of(struct kstrobe_jit_names *names, uint64_t version)
{
	if (source_of(version) != DUMP)
		return kstrobe_bytes(NULL, 0);
	return kstrobe_jitdump_eh_frame(&names->dump, value_of(version));
}

/* Names */

void kstrobe_jit_name(struct kstrobe_jit_names *names, uint64_t address, uint64_t version,
		      struct kstrobe_code_name *name)
{
	const struct kstrobe_jit_entry *entry = kstrobe_jit_entry_of(names, version);

	name->language = entry ? KSTROBE_LANGUAGE_JIT : KSTROBE_LANGUAGE_NATIVE;
	name->nr_scopes = entry != NULL;
	name->may_come_late = !entry && KSTROBE_FRAME_VALUE(version) != AMBIGUOUS;
	name->scopes[0] = (struct kstrobe_scope) { .function = entry ? entry->name : NULL };
	if (entry && source_of(version) == DUMP)
		kstrobe_jitdump_find_line(&names->dump, value_of(version), address, name->scopes);
}

/* Where no time tells, the first entry for an address is that of the code that was there while it had none. */
static uint64_t find_late(const struct kstrobe_jit_names *names, uint64_t address, uint64_t time)
{
	const struct kstrobe_jitdump *dump = &names->dump;
	int entry = kstrobe_jit_listing_find(&dump->listing, address, time);

	if (entry < 0)
		entry = kstrobe_jit_listing_find_oldest(&dump->listing, address);
	if (entry >= 0)
		return dump->latest > time || names->map.is_finished ? make_version(DUMP, entry) : 0;
	entry = kstrobe_jit_listing_find_oldest(&names->map.listing, address);
	return entry < 0 ? 0 : make_version(MAP, entry);
}

bool kstrobe_jit_name_late(struct kstrobe_jit_names *names, uint64_t address, uint64_t version,
			   struct kstrobe_code_name *name)
{
	catch_up(names);
	version = find_late(names, address, value_of(version));
	if (version)
		kstrobe_jit_name(names, address, version, name);
	return version;
}
