// SPDX-License-Identifier: GPL-2.0-only
/* A made-up HotSpot JVM, in one block of the test's own memory. */
#include "lib/jvm.h"
#include "lib/scratch.h"

#define IN_HEADER(field)	offsetof(struct fake_header, field)
#define IN_CONSTANT(field)	offsetof(struct fake_constant, field)
#define VARIABLE(name)		.name = ADDRESS(jvm->variables.name)
#define IN_BLOB(field) \
	(offsetof(struct fake_blob, field) - offsetof(struct fake_blob, header))

static void describe(const struct fake_jvm *jvm, uint8_t excluded,
		     struct kstrobe_jvm_layout *layout, struct kstrobe_jvm_names *names)
{
	*layout = (struct kstrobe_jvm_layout) {
		.heaps = ADDRESS(jvm->heaps), .interpreter = ADDRESS(jvm->interpreter),
		.call_stub = ADDRESS(jvm->call_stub),
		.block_size = 8, .nmethod_size = sizeof(struct fake_header),
		.const_size = sizeof(struct fake_constant), .pool_size = 16, .array_data = 8,
		.heap_end = 8, .heap_map = 16, .heap_shift = 24, .queue_size = 8,
		.blob_header_size = IN_HEADER(size), .blob_frame_size = IN_HEADER(frame_words),
		.blob_frame_complete = IN_HEADER(complete), .nmethod_id = IN_HEADER(id),
		.nmethod_stubs = IN_HEADER(stubs), .nmethod_deopt = IN_HEADER(deopt),
		.nmethod_deopt_handle = IN_HEADER(deopt),
		.nmethod_original_pc = IN_HEADER(original_pc), .const_name = IN_CONSTANT(name),
		.const_code_size = IN_CONSTANT(code_size), .class_pool = 8,
		.continuations = {
			VARIABLE(barrier), VARIABLE(entry_pc), VARIABLE(yield), VARIABLE(is_narrow),
			VARIABLE(narrow_base), VARIABLE(narrow_shift), VARIABLE(tail), VARIABLE(chunk_frames),
			VARIABLE(chunk_owner), VARIABLE(chunk_parent), VARIABLE(chunk_sp), VARIABLE(chunk_end),
			VARIABLE(chunk_pc),
		},
	};
	*names = (struct kstrobe_jvm_names) {
		.symbol_length = 2, .symbol_body = 4, .const_flags = IN_CONSTANT(flags),
		.const_words = IN_CONSTANT(words), .has_lines = 1, .source_name = 8,
		.excluded = excluded, .blob_name = IN_HEADER(name),
		.nmethod_method = IN_HEADER(method),
		.descriptor_size = 8, .descriptor_scope = 4, .descriptors = IN_HEADER(descriptors),
		.has_scopes_pointer = true, .scopes = IN_HEADER(scopes_begin),
		.metadata = IN_HEADER(metadata),
		.dependencies = IN_HEADER(dependencies),
	};
}

/* Line 300 from bytecode 0, 302 from 4, and 299 from 9. */
static void make_method(struct fake_jvm *jvm, struct fake_method *method, uint16_t name, uint8_t x)
{
	*method = (struct fake_method) {
		ADDRESS(method->header), { ADDRESS(jvm->pool), 7, 1, name, sizeof(method->code) },
		.lines = { 0xff, x, 216 + x, 6 + x, 4 << 3 | 2, 0xff, 10 + x, 5 + x },
	};
}

static void make_class(struct fake_jvm *jvm, uint8_t excluded)
{
	static const char *const texts[] = { "a/Fake+0x00007f00", "outer", "inner", "Fake.java" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(texts); i++) {
		jvm->symbol[i] = (struct fake_symbol) { 100 + i, strlen(texts[i]) };
		memcpy(jvm->symbol[i].body, texts[i], strlen(texts[i]));
		jvm->pool[2 + i] = ADDRESS(jvm->symbol[i]) | 1;
	}
	jvm->pool[0] = ADDRESS(jvm->holder);
	jvm->pool[1] = 3;
	jvm->holder[0] = ADDRESS(jvm->symbol[0]);
	jvm->holder[1] = ADDRESS(jvm->pool);
	make_method(jvm, &jvm->outer, 1, excluded);
	make_method(jvm, &jvm->inner, 2, excluded);
}

/* Its call at offset 60 is bytecode 9 of inner, which is inlined at bytecode 4 of outer. */
static void make_nmethod(struct fake_jvm *jvm, struct fake_blob *blob, uint8_t x)
{
	*blob = (struct fake_blob) {
		.header = {
			ADDRESS(blob->code), ADDRESS(blob->code[FAKE_DEOPT]), ADDRESS(jvm->outer),
			.scopes_begin = ADDRESS(blob->scopes), .size = sizeof(blob->header),
			.frame_words = FAKE_FRAME_SIZE / 8, .id = FAKE_COMPILE_ID,
			.stubs = IN_BLOB(code) + FAKE_STUBS, .original_pc = 8,
			.metadata = IN_BLOB(metadata), .descriptors = IN_BLOB(descriptors),
			.dependencies = IN_BLOB(descriptors) + sizeof(blob->descriptors),
		},
		.metadata = { ADDRESS(jvm->outer), ADDRESS(jvm->inner) },
		.scopes = { 0xff, x, 1 + x, 5 + x, 1 + x, 2 + x, 10 + x },
		.descriptors = { { -1, 0 }, { 60, 4 }, { INT32_MAX, 0 } },
	};
}

void fake_jvm_init(struct fake_jvm *jvm, uint8_t excluded, struct kstrobe_jvm_layout *layout,
		   struct kstrobe_jvm_names *names)
{
	size_t i;

	*jvm = (struct fake_jvm) {
		.heaps = ADDRESS(jvm->array), .array = { 1, ADDRESS(jvm->heap_pointer) },
		.heap_pointer = ADDRESS(jvm->heap),
		.heap = { ADDRESS(jvm->blob), ADDRESS(jvm->map), ADDRESS(jvm->map), 7 },
		.interpreter = ADDRESS(jvm->queue),
		.queue = { ADDRESS(jvm->blob[FAKE_INTERPRETER].code), sizeof(jvm->blob->code) },
		.call_stub = ADDRESS(jvm->blob[FAKE_CALL_STUB].code[32]),
	};
	make_class(jvm, excluded);
	make_nmethod(jvm, &jvm->blob[FAKE_NMETHOD], excluded);
	for (i = 0; i < FAKE_NR_BLOBS; i++)
		jvm->blob[i].used = 1;
	for (i = 0; i < sizeof(jvm->map); i++)
		jvm->map[i] = i % (sizeof(*jvm->blob) / 128);
	describe(jvm, excluded, layout, names);
}

static size_t bytecode_slot(const struct kstrobe_machine *machine)
{
	return machine->isa == KSTROBE_ISA_X86_64 ? 8 : 9;
}

void fake_jvm_call(struct fake_jvm *jvm, const struct kstrobe_machine *machine,
		   uint64_t native_caller)
{
	jvm->stack[FAKE_STUB_RECORD + 1] = native_caller;
	jvm->stack[FAKE_OUTER_RECORD + 1] = jvm->call_stub;
	jvm->stack[FAKE_OUTER_RECORD] = ADDRESS(jvm->stack[FAKE_STUB_RECORD]);
	jvm->stack[FAKE_OUTER_RECORD - 3] = ADDRESS(jvm->outer);
	jvm->stack[FAKE_OUTER_RECORD - bytecode_slot(machine)] = ADDRESS(jvm->outer.code[5]);
}

void fake_jvm_resume(struct fake_jvm *jvm, const struct kstrobe_machine *machine)
{
	uint64_t *entry = &jvm->stack[FAKE_OUTER_RECORD + 4], *record = &jvm->chunk[0].frames[12];
	uint64_t compiled = ADDRESS(jvm->blob[FAKE_NMETHOD].code[60]);

	jvm->variables = (struct kstrobe_jvm_continuations) {
		.barrier = ADDRESS(jvm->blob[FAKE_STUB].code[64]), .entry_pc = compiled,
		.chunk_frames = offsetof(struct fake_chunk, frames), .chunk_parent = offsetof(struct fake_chunk, parent),
		.chunk_sp = offsetof(struct fake_chunk, sp), .chunk_end = offsetof(struct fake_chunk, end),
		.chunk_pc = offsetof(struct fake_chunk, pc),
	};
	jvm->continuation = ADDRESS(jvm->chunk[0]);
	jvm->chunk[0] = (struct fake_chunk) {
		ADDRESS(jvm->continuation), ADDRESS(jvm->chunk[1]), 2, 21, { 12, ADDRESS(jvm->blob[FAKE_INTERPRETER].code[9]) },
	};
	jvm->chunk[1] = (struct fake_chunk) { ADDRESS(jvm->continuation), 0, 2, 8, { 0, compiled } };
	record[1] = compiled;
	record[-1] = 3;
	record[-3] = ADDRESS(jvm->inner);
	*(record - bytecode_slot(machine) + 1) = 2;
	*(record - bytecode_slot(machine)) = ADDRESS(jvm->inner.code[2]);

	entry[-5] = ADDRESS(entry[-2]);
	entry[-3] = jvm->variables.barrier;
	/* This is padding, with a stale value. */
	entry[-1] = ADDRESS(jvm->continuation);
	entry[2] = ADDRESS(jvm->continuation);
	entry[4] = ADDRESS(jvm->stack[FAKE_STUB_RECORD]);
	entry[5] = jvm->call_stub;
}

void fake_jvm_scribble(struct fake_jvm *jvm, uint64_t *random)
{
	size_t count = 1 + next_random(random) % 8;

	while (count--) {
		uint64_t value = next_random(random), at = next_random(random) % (sizeof(*jvm) / 8);
		uint64_t choices[] = {
			value, value >> 56, ADDRESS(*jvm) + (value >> 8) % sizeof(*jvm),
			ADDRESS(*jvm) + (value >> 8) % (sizeof(*jvm) / 8) * 8,
		};

		memcpy((char *)jvm + 8 * at, &choices[value % ARRAY_SIZE(choices)], 8);
	}
}
