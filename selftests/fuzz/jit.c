// SPDX-License-Identifier: GPL-2.0-only
/* A jitdump file. Its bytes are also the process's memory, from address zero on, and are read as code. */
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "runtime/jit/rules.h"
#include "unwind/lookup.h"

#define MAX_TRIED 8

static void try_address(struct kstrobe_jit_rules *rules, uint64_t address, bool follows_call)
{
	static struct kstrobe_code_name name;
	const struct kstrobe_site_request request = {
		.address = address + follows_call,
		.version = kstrobe_jit_find_version(rules->names, address, UINT64_MAX),
		.is_pc = !follows_call,
	};
	struct kstrobe_code_site site;

	assert(kstrobe_jit_rules_find(rules, &request, &site) != -ENOMEM && site.nr_rules <= KSTROBE_SITE_RULES);
	while (site.nr_rules--)
		assert(kstrobe_rule_has_cfa(&site.rules[site.nr_rules]) &&
		       site.rules[site.nr_rules].cfa_reg < rules->isa->machine->nr_regs);
	kstrobe_jit_name(rules->names, address, site.version, &name);
	assert(name.nr_scopes == !!site.version);
	assert(!name.scopes[0].source || strlen(name.scopes[0].source));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static uint8_t blocks[KSTROBE_REMOTE_BLOCKS][KSTROBE_REMOTE_BLOCK];
	struct kstrobe_remote memory = { .fd = memfd_create("dump", 0), .blocks = blocks };
	struct kstrobe_jit_names names = KSTROBE_NO_JIT_NAMES;
	struct kstrobe_jit_rules rules = {
		.isa = size % 2 ? &kstrobe_isa_a64 : &kstrobe_isa_x86_64, .remote = &memory, .names = &names,
	};
	size_t i;

	/* The file is read while it is half written, and then padded for the reader of memory. */
	names.dump.fd = memory.fd;
	assert(write(memory.fd, data, size / 2) >= 0 && !kstrobe_jitdump_read(&names.dump));
	assert(write(memory.fd, data + size / 2, size - size / 2) >= 0 && !kstrobe_jitdump_read(&names.dump));
	assert(!ftruncate(memory.fd, size + KSTROBE_REMOTE_BLOCK));
	names.is_current = true;

	try_address(&rules, size / 2 / 4 * 4, false);
	for (i = 0; i < MIN(names.dump.functions.nr, MAX_TRIED); i++) {
		const struct kstrobe_jit_entry *entry = &names.dump.listing.entries.at[i];

		try_address(&rules, entry->start + entry->size / 2, false);
		try_address(&rules, entry->start + entry->size - 1, true);
	}
	kstrobe_jit_rules_deinit(&rules);
	kstrobe_jit_names_deinit(&names);
	return 0;
}
