// SPDX-License-Identifier: GPL-2.0-only
/*
 * The module's validator, and the whole walk with its runtimes.
 *
 * The input is a table, then the registers and the stack. Each input is walked twice over: in a
 * plain process, and in one that stands in a JVM whose memory the input has changed. A walk must be
 * the same with a cold cache, with a warm one, and step by step. A whole native one must survive
 * being deferred.
 */
#include "fuzz/fuzz.h"
#include "lib/model.h"
#include "unwind/lookup.h"

#define NR_LISTED	3
#define NR_JVM_CHANGES	8

static struct model model;
static struct kstrobe_hijack hijacks[NR_LISTED];
static struct kstrobe_anchored_frame anchored[NR_LISTED];

/*
 * Most random words would end the walk at once, so two bytes make an address. Their lowest bit
 * chooses between code and data, and their top two choose the range.
 */
static uint64_t next_word(struct kstrobe_bytes *bytes)
{
	uint64_t value = kstrobe_read_uint(bytes,
					   2), range = value >> 14, offset = value % (1 << 14);

	if (value == UINT16_MAX)
		return kstrobe_read_uint(bytes, 8);
	if (range == 3)
		return ADDRESS(model.jvm) + offset / 2 % sizeof(model.jvm);
	return value & 1 ? MODEL_CODE + range * MODEL_CODE_SIZE + offset / 2 : MODEL_STACK + offset;
}

struct result {
	int end;
	size_t nr;
	__u64 frames[ARRAY_SIZE(model.frames)];
};

static struct result run(const struct kstrobe_walk *start, int (*walk)(struct model *))
{
	struct result result;
	size_t i, depth = 0;

	model.walk = *start;
	result.end = walk(&model);
	result.nr = model.walk.next - model.frames;
	assert(result.end > 0 && result.nr <= ARRAY_SIZE(model.frames));
	for (i = 0; i < result.nr; i++)
		depth += KSTROBE_FRAME_KIND(model.frames[i]) != KSTROBE_FRAME_DETAIL;
	assert(depth <= MODEL_FRAMES);
	memcpy(result.frames, model.frames, sizeof(result.frames));
	return result;
}

static bool are_same(struct result a, struct result b)
{
	return a.end == b.end && a.nr == b.nr &&
	       !memcmp(a.frames, b.frames, a.nr * sizeof(*a.frames));
}

static void walk_every_way(void)
{
	const struct kstrobe_walk start = model.walk;
	struct result cold = run(&start, model_walk), deferred, linked;
	/* A copy has only one stack, and none of the memory that a runtime reads. */
	bool fits_a_copy = cold.end == KSTROBE_END_ROOT && !model.walk.sample_flags &&
			   !model.layouts.of[KSTROBE_UNWIND_HOTSPOT];

	assert(are_same(cold, run(&start, model_walk)));
	assert(are_same(cold, run(&start, model_walk_by_steps)));
	deferred = run(&start, model_walk_deferred);
	assert(!fits_a_copy || deferred.end != KSTROBE_END_ROOT || are_same(cold, deferred));
	linked = run(&start, model_walk_frame_pointers);
	assert(are_same(linked, run(&start, model_walk_frame_pointers)));
	linked = run(&start, model_walk_with_proof);
	assert(are_same(linked, run(&start, model_walk_with_proof)));
	model.walk = start;
}

/* The stack's words that rise become the sites, and have the table's own rules. */
static void add_sites(const struct kstrobe_table_header *table)
{
	static struct kstrobe_code_site sites[MODEL_WORDS / 8];
	size_t i, nr = 0;

	for (i = 0; i < ARRAY_SIZE(sites); i++) {
		uint64_t word = model.stack[i];
		const struct kstrobe_rule *rule = kstrobe_table_lookup(table, word % MODEL_CODE_SIZE);

		if (word - MODEL_CODE >= 3 * MODEL_CODE_SIZE || (nr && word <= sites[nr - 1].address))
			continue;
		sites[nr++] = (struct kstrobe_code_site) {
			.address = word, .version = i % 3, .rules = { *rule }, .nr_rules = kstrobe_rule_has_cfa(rule),
			.has_record = i % 2, .follows_call = i % 5,
		};
	}
	model.sites = sites;
	model.nr_sites = nr;
}

/*
 * The build id means nothing to the walk, so its bytes give the hijacks and an interpreter's
 * frames.
 */
static void add_lists(const struct kstrobe_table_header *table)
{
	struct kstrobe_bytes bytes = kstrobe_bytes(table->build_id, sizeof(table->build_id));
	uint64_t choices = kstrobe_read_uint(&bytes, 1);
	size_t i;

	for (i = 0; i < NR_LISTED; i++) {
		hijacks[i].sp = MODEL_STACK + 8 * kstrobe_read_uint(&bytes, 1);
		hijacks[i].address = next_word(&bytes);
		anchored[i].anchor = next_word(&bytes);
		anchored[i].frame = (uint64_t)KSTROBE_FRAME_INTERPRETED << 60 | i;
	}
	model.walk.hijacks = hijacks;
	model.walk.nr_hijacks = choices % (NR_LISTED + 1);
	model.walk.anchored = anchored;
	model.walk.nr_anchored = choices / 4 % (NR_LISTED + 1);
	model.has_jit = choices & 16;
	model.walk.runs_script = model.walk.nr_anchored;
}

/*
 * The JVM starts out sound, with the walk at its interpreted frame, so that changes reach deep
 * states.
 */
static void walk_in_jvm(struct kstrobe_bytes rest)
{
	struct kstrobe_regs *regs = &model.walk.regs;
	uint64_t *words = (uint64_t *)&model.jvm;
	size_t i;

	model_add_jvm(&model, next_word(&rest));
	if (kstrobe_read_u8(&rest) & 1)
		fake_jvm_resume(&model.jvm, model.machine);
	regs->pc = ADDRESS(model.jvm.blob) + kstrobe_read_uint(&rest, 2) % sizeof(model.jvm.blob);
	regs->flags = kstrobe_read_uint(&rest, 1) & KSTROBE_REGS_INTERRUPTED;
	regs->reg[model.machine->sp] =
		ADDRESS(model.jvm.stack[kstrobe_read_uint(&rest, 1) % FAKE_OUTER_RECORD]);
	regs->reg[model.machine->fp] = ADDRESS(model.jvm.stack[FAKE_OUTER_RECORD]);
	for (i = 0; i < NR_JVM_CHANGES; i++) {
		size_t at = kstrobe_read_uint(&rest, 2) % (sizeof(model.jvm) / sizeof(*words));

		words[at] = next_word(&rest);
	}
	walk_every_way();
}

static void walk_with(const struct kstrobe_table_header *table, const struct kstrobe_bytes input)
{
	struct kstrobe_bytes rest = input;
	size_t i;

	model.table = table;
	model.late_table = table;
	model.layouts = (struct kstrobe_runtime_layouts) { 0 };
	memset(&model.jvm, 0, sizeof(model.jvm));
	model.walk.tag++;
	model_interrupt(&model, next_word(&rest));
	for (i = 0; i < model.machine->nr_regs; i++)
		model.walk.regs.reg[i] = next_word(&rest);
	for (i = 0; i < MODEL_WORDS / 8; i++)
		model.stack[i] = next_word(&rest);
	memcpy(model.generated, table->build_id, sizeof(table->build_id));
	add_lists(table);
	add_sites(table);

	walk_every_way();
	walk_in_jvm(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kstrobe_table_header header, *table;
	size_t table_size;
	uint32_t at;

	if (size < sizeof(header))
		return 0;
	memcpy(&header, data, sizeof(header));
	model.machine = kstrobe_machine_find(header.machine) ?: &kstrobe_x86_64;
	table_size = MIN(kstrobe_table_size(&header), size);
	table = memcpy(malloc(table_size), data, table_size);
	if (!kstrobe_table_validate(table, table_size, model.machine, &at))
		walk_with(table, kstrobe_bytes(data + table_size, size - table_size));
	free(table);
	return 0;
}
