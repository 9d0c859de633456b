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
#include "unwind/opcodes.h"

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

/* The code */

struct source {
	struct kstrobe_remote *remote;
	const struct kstrobe_explored_function *function;	/* may be NULL */
};

static size_t read_code(const struct source *source, uint64_t address, uint8_t *to, size_t size)
{
	const struct kstrobe_explored_function *function = source->function;

	if (!function || address - function->start >= function->size)
		return kstrobe_remote_read_some(source->remote, address, to, size);
	size = MIN(size, function->start + function->size - address);
	memcpy(to, function->code + (address - function->start), size);
	return size;
}

static size_t fetch(void *source, uint64_t address, uint8_t *to)
{
	return read_code(source, address, to, KSTROBE_FETCH_SIZE);
}

/* A mapping may start just before the address. Returns false if not even the last byte can be read. */
static bool read_word_before(const struct source *source, uint64_t address, uint64_t *word)
{
	size_t size;

	*word = 0;
	for (size = 1; size <= sizeof(*word); size++) {
		if (!read_code(source, address - size, (uint8_t *)(word + 1) - size, 1))
			break;
	}
	return size > 1;
}

/* From the function's start */

/*
 * With on-stack replacement, a function takes over the frame of another, and so frees more than it has
 * pushed. Returns 1 for such a function, or else 0 or -ENOMEM.
 */
static int inherits_frame(const struct kstrobe_jit_rules *rules, const struct kstrobe_explored_function *function)
{
	struct source source = { .remote = rules->remote, .function = function };
	const struct kstrobe_live_code code = {
		.isa = rules->isa, .fetch = fetch, .context = &source, .end = function->start + function->size,
	};
	struct kstrobe_way_out way;

	if (kstrobe_read_onward(&code, function->start, &way))
		return -ENOMEM;
	return way.rule.kind == KSTROBE_RULE_OFFSET && way.rule.where[KSTROBE_SAVED_FP] != KSTROBE_WHERE_SAME &&
	       (way.rule.cfa_reg != rules->isa->machine->sp || way.rule.cfa_offset > rules->isa->entry_frame.sp);
}

/* A function that cannot be read, that contradicts itself or that inherits a frame gets a region with no frames. */
static int explore(struct kstrobe_jit_rules *rules, struct kstrobe_explored_function *function,
		   const struct kstrobe_site_request *request)
{
	const struct kstrobe_jit_entry *entry = kstrobe_jit_entry_of(rules->names, request->version);
	struct kstrobe_bytes dumped = kstrobe_jit_code_of(rules->names, request->version);
	int result;

	forget(function);
	function->code = malloc(entry->size);
	if (!function->code)
		return kstrobe_no_memory();
	function->version = request->version;
	function->generation = request->generation;
	function->start = entry->start;
	function->size = entry->size;
	if (kstrobe_bytes_left(&dumped))
		memcpy(function->code, dumped.at, entry->size);
	else if (!kstrobe_remote_read(rules->remote, entry->start, function->code, entry->size))
		function->size = 0;

	result = kstrobe_region_init(&function->region, rules->isa, function->code, entry->size);
	if (!result && function->size)
		result = inherits_frame(rules, function);
	if (!result && function->size)
		result = kstrobe_explore(&function->region, 0, &rules->isa->entry_frame, KSTROBE_TRUST_START);
	if (result < 0)
		forget(function);
	return MIN(result, 0);
}

/* Returns NULL without memory. */
static struct kstrobe_explored_function *find_function(struct kstrobe_jit_rules *rules,
						       const struct kstrobe_site_request *request)
{
	struct kstrobe_explored_function *function = rules->functions;

	for (; function < rules->functions + KSTROBE_KEPT_FUNCTIONS; function++) {
		if (function->version == request->version && function->generation == request->generation)
			return function;
	}
	function = &rules->functions[rules->nr_explored++ % KSTROBE_KEPT_FUNCTIONS];
	return explore(rules, function, request) ? NULL : function;
}

/* @at lies in the instruction that is wanted, which for a return address is its call. */
static void add_from_start(const struct kstrobe_region *region, struct kstrobe_code_site *site, uint32_t at)
{
	const struct kstrobe_cell *cell = kstrobe_region_cell(region, at);
	const struct kstrobe_frame *frame;

	while (site->follows_call && !cell->frame && cell->flags & KSTROBE_CELL_INSIDE)
		cell--;
	if (!cell->frame)
		return;
	frame = kstrobe_region_frame(region, cell);
	add_rule(site, kstrobe_frame_rule(region->isa->machine, frame));
	if (kstrobe_frame_has_record(frame) && frame->sp != KSTROBE_UNKNOWN)
		site->depth = frame->sp;
	site->is_off_stack |= frame->saved[KSTROBE_SAVED_RA] == KSTROBE_UNKNOWN;
}

/* From its return */

/* @end is the function's, or zero. */
static int add_from_return(const struct kstrobe_isa *isa, struct source *source, struct kstrobe_code_site *site,
			   uint64_t end)
{
	const struct kstrobe_live_code code = {
		.isa = isa, .fetch = fetch, .context = source, .end = end, .follows_call = site->follows_call,
	};
	struct kstrobe_way_out way;

	if (site->address == end)
		return 0;
	if (kstrobe_read_onward(&code, site->address, &way))
		return -ENOMEM;
	add_rule(site, way.rule);
	site->has_record = way.has_record;
	site->may_be_stub = way.may_be_stub && !site->follows_call;
	site->is_off_stack |= way.is_off_stack;
	site->has_stale_link = !site->follows_call && kstrobe_link_is_stale(&code, site->address);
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

int kstrobe_jit_rules_find(struct kstrobe_jit_rules *rules, const struct kstrobe_site_request *request,
			   struct kstrobe_code_site *site)
{
	const struct kstrobe_jit_entry *entry = kstrobe_jit_entry_of(rules->names, request->version);
	uint64_t before, at = entry ? request->address - !request->is_pc - entry->start : 0;
	struct source source = { .remote = rules->remote };
	bool is_readable;

	*site = (struct kstrobe_code_site) { .address = request->address, .version = request->version };
	if (entry && entry->size <= MAX_FUNCTION_SIZE) {
		source.function = find_function(rules, request);
		if (!source.function)
			return -ENOMEM;
	}
	is_readable = read_word_before(&source, request->address + request->is_pc, &before);
	site->follows_call = !request->is_pc && (!is_readable || kstrobe_ends_in_call(rules->isa->machine, before));
	/* Any other word that points into a file is a mere pointer to a function, or else has a rule there. */
	if (request->is_in_file && !site->follows_call && !request->is_pc)
		return 0;

	if (!site->follows_call && !request->is_pc)
		at++;
	if (source.function && at < entry->size)
		add_from_start(&source.function->region, site, at);
	if ((entry && add_from_cfi(rules, site, at)) ||
	    add_from_return(rules->isa, &source, site, entry ? entry->start + entry->size : 0))
		return -ENOMEM;
	site->is_read = is_readable;
	return is_readable ? 0 : -EFAULT;
}
