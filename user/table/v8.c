// SPDX-License-Identifier: GPL-2.0-only
/* Finds where V8's builtins start. */
#include "base/text.h"
#include "table/v8.h"

/* The builtins lie together, and take more room than any other code that has no CFI. */
#define MIN_SIZE	(512U << 10)
/* Each is aligned to a multiple of this. */
#define ALIGNMENT	32

bool kstrobe_v8_owns_symbol(const char *name)
{
	return kstrobe_starts_with(name, "v8dbg_");
}

int kstrobe_v8_add_builtins(struct kstrobe_region *region, uint32_t base)
{
	/* V8 pads with this byte on every machine. On x86_64, a shorter run may be a trap inside a builtin. */
	static const uint8_t padding[] = { 0xcc, 0xcc, 0xcc, 0xcc };
	uint32_t at;

	region->moves_arguments = true;
	if (region->size < MIN_SIZE)
		return 0;
	for (at = roundup(base + sizeof(padding), ALIGNMENT) - base; at < region->size; at += ALIGNMENT) {
		if (!memcmp(region->code + at - sizeof(padding), padding, sizeof(padding)) &&
		    region->code[at] != padding[0] && kstrobe_region_add_function(region, at, 0))
			return -ENOMEM;
	}
	return 0;
}
