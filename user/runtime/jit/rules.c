// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works out the rules at an address in a process's code.
 *
 * No one source is enough. A listed start may be the middle of a frame, as with on-stack replacement.
 * A loop may never return. Most JITs give no unwind data. So the walk gets all three to choose from.
 */
#include "runtime/jit/rules.h"
#include "table/cfi.h"
#include "table/infer/explore.h"
#include "table/infer/onward.h"
#include "unwind/lookup.h"

#define MAX_FUNCTION_SIZE	(64U << 10)
#define MAX_CFI_ROWS		65536

static void forget(struct kstrobe_explored_function *function)
{
	if (function->version)
		kstrobe_region_deinit(&function->region);
	free(function->code);
	*function = (struct kstrobe_explored_function) { 0 };
}

void kstrobe_jit_rules_deinit(struct kstrobe_jit_rules *rules)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(rules->functions); i++)
		forget(&rules->functions[i]);
}

static void add_rule(struct kstrobe_code_site *site, struct kstrobe_rule rule)
{
	if (kstrobe_rule_has_cfa(&rule))
		site->rules[site->nr_rules++] = rule;
}

/* From the function's start */

/* A function that cannot be read, or that contradicts itself, gets a region with no frames. */
static int explore(struct kstrobe_jit_rules *rules, struct kstrobe_explored_function *function, uint64_t version)
{
	const struct kstrobe_jit_entry *entry = kstrobe_jit_entry_of(rules->names, version);
	int error;

	forget(function);
	function->code = malloc(entry->size);
	if (!function->code)
		return kstrobe_no_memory();
	function->version = version;
	error = kstrobe_region_init(&function->region, rules->isa, function->code, entry->size);
	if (!error && kstrobe_remote_read(rules->remote, entry->start, function->code, entry->size))
		error = MIN(kstrobe_explore(&function->region, 0, &rules->isa->entry_frame, KSTROBE_TRUST_START), 0);
	if (error)
		forget(function);
	return error;
}

/* @at lies in the instruction that is wanted, which for a return address is its call. */
static int add_from_start(struct kstrobe_jit_rules *rules, struct kstrobe_code_site *site, uint32_t at)
{
	struct kstrobe_explored_function *function = rules->functions;
	const struct kstrobe_cell *cell;

	while (function < rules->functions + KSTROBE_KEPT_FUNCTIONS && function->version != site->version)
		function++;
	if (function == rules->functions + KSTROBE_KEPT_FUNCTIONS) {
		function = &rules->functions[rules->nr_explored++ % KSTROBE_KEPT_FUNCTIONS];
		if (explore(rules, function, site->version))
			return -ENOMEM;
	}
	cell = kstrobe_region_cell(&function->region, at);
	while (site->follows_call && !cell->frame && cell->flags & KSTROBE_CELL_INSIDE)
		cell--;
	if (cell->frame)
		add_rule(site, kstrobe_frame_rule(rules->isa->machine, kstrobe_region_frame(&function->region, cell)));
	return 0;
}

/* From its return */

static size_t fetch(void *remote, uint64_t address, uint8_t *to)
{
	return kstrobe_remote_read_some(remote, address, to, KSTROBE_FETCH_SIZE);
}

/* @end is the function's, or zero. */
static int add_from_return(struct kstrobe_jit_rules *rules, struct kstrobe_code_site *site, uint64_t end)
{
	const struct kstrobe_live_code code = { .isa = rules->isa, .fetch = fetch, .context = rules->remote, .end = end };
	struct kstrobe_way_out way;

	if (site->address == end)
		return 0;
	if (kstrobe_read_onward(&code, site->address, &way))
		return -ENOMEM;
	add_rule(site, way.rule);
	site->has_record = way.has_record;
	return 0;
}

/* From the JIT's unwind data */

static int add_from_cfi(struct kstrobe_jit_rules *rules, struct kstrobe_code_site *site, uint32_t at)
{
	struct kstrobe_bytes eh_frame = kstrobe_jit_eh_frame_of(rules->names, site->version);
	struct kstrobe_builder *builder;
	int error;

	if (!kstrobe_bytes_left(&eh_frame))
		return 0;
	builder = malloc(sizeof(*builder));
	if (!builder)
		return kstrobe_no_memory();
	kstrobe_builder_init(builder, NULL, rules->isa->machine, MAX_CFI_ROWS);
	error = kstrobe_cfi_add_function(builder, eh_frame);
	if (builder->spans.nr && at < builder->spans.at[0].end)
		add_rule(site, *kstrobe_builder_rule_at(builder, builder->spans.at, at));
	kstrobe_builder_deinit(builder);
	free(builder);
	return error == -ENOMEM ? error : 0;
}

int kstrobe_jit_rules_find(struct kstrobe_jit_rules *rules, struct kstrobe_code_site *site)
{
	const struct kstrobe_jit_entry *entry = kstrobe_jit_entry_of(rules->names, site->version);
	uint32_t at;

	if (!entry)
		return add_from_return(rules, site, 0);
	at = site->address - site->follows_call - entry->start;
	if ((entry->size <= MAX_FUNCTION_SIZE && add_from_start(rules, site, at)) || add_from_cfi(rules, site, at))
		return -ENOMEM;
	return add_from_return(rules, site, entry->start + entry->size);
}
