// SPDX-License-Identifier: GPL-2.0-only
/* Names a place in a JVM's compiled code, with the methods that are inlined there. */
#include "runtime/hotspot/state.h"

#define MAX_PART	(4 << 20)
/* Past this, all copies are dropped, and made again as they are needed. */
#define MAX_CODE_BYTES	(16 << 20)
#define MAX_STUB_NAME	128

enum { DESCRIPTORS, SCOPES, METADATA, NR_PARTS };

struct span {
	uint64_t start, end;
};

/* A copy of an nmethod's debug data. */
struct kstrobe_jvm_code {
	uint64_t blob, start, complete;
	uint32_t id;
	struct kstrobe_bytes part[NR_PARTS];
	uint64_t own_method;
	/* For its own method, then each entry of the metadata: the method's number, plus one */
	int methods[];
};

static uint64_t find_blob(struct kstrobe_jvm *jvm, uint64_t pc)
{
	if (!kstrobe_jvm_heap(&jvm->view, pc))
		kstrobe_jvm_read_heaps(&jvm->view);
	return kstrobe_jvm_blob(&jvm->view, pc);
}

/* An nmethod lets go of its method, or is freed, before the classes that it uses are. */
static bool is_alive(struct kstrobe_jvm *jvm, const struct kstrobe_jvm_code *code)
{
	struct kstrobe_jvm_view *view = &jvm->view;

	return code->own_method && kstrobe_jvm_blob(view, code->blob) == code->blob &&
	       kstrobe_jvm_is_nmethod(view, code->blob) &&
	       kstrobe_jvm_read(view, code->blob + jvm->layout.nmethod_id, 4) == code->id &&
	       kstrobe_jvm_word(view, code->blob + jvm->names.nmethod_method) == code->own_method;
}

static uint64_t offset_from(struct kstrobe_jvm *jvm, uint64_t base, uint64_t blob, uint16_t field)
{
	return base + kstrobe_jvm_read(&jvm->view, blob + field, 4);
}

/* @scopes is where the nmethod's scopes start. */
static struct span find_metadata(struct kstrobe_jvm *jvm, uint64_t blob, uint64_t scopes)
{
	const struct kstrobe_jvm_names *names = &jvm->names;
	uint64_t base;

	if (!names->has_immutable)
		return (struct span) { offset_from(jvm, blob, blob, names->metadata), scopes };
	if (!names->has_mutable) {
		base = offset_from(jvm, blob, blob, names->blob_data);
		return (struct span) {
			.start = base + kstrobe_jvm_read(&jvm->view, blob + names->metadata, 2),
			.end = offset_from(jvm, blob, blob, names->blob_size),
		};
	}
	base = kstrobe_jvm_word(&jvm->view, blob + names->mutable);
	return (struct span) {
		.start = offset_from(jvm, base, blob, names->relocation_size),
		.end = offset_from(jvm, base, blob, names->mutable_size),
	};
}

static void find_parts(struct kstrobe_jvm *jvm, uint64_t blob, struct span parts[NR_PARTS])
{
	const struct kstrobe_jvm_names *names = &jvm->names;
	uint64_t base = names->has_immutable ? kstrobe_jvm_word(&jvm->view, blob + names->immutable) : blob;
	uint64_t descriptors = offset_from(jvm, base, blob, names->descriptors);
	uint64_t scopes = names->has_scopes_pointer ? kstrobe_jvm_word(&jvm->view, blob + names->scopes) :
						      offset_from(jvm, base, blob, names->scopes);

	if (names->has_immutable) {
		parts[DESCRIPTORS] = (struct span) { descriptors, scopes };
		parts[SCOPES] = (struct span) { scopes, offset_from(jvm, base, blob, names->immutable_size) };
	} else {
		parts[SCOPES] = (struct span) { scopes, descriptors };
		parts[DESCRIPTORS] = (struct span) { descriptors, offset_from(jvm, base, blob, names->dependencies) };
	}
	parts[METADATA] = find_metadata(jvm, blob, scopes);
}

static struct kstrobe_jvm_code *copy_parts(struct kstrobe_jvm *jvm, const struct span *parts)
{
	size_t i, size[NR_PARTS], head, total = 0;
	struct kstrobe_jvm_code *code;
	uint8_t *to;

	for (i = 0; i < NR_PARTS; i++) {
		if (parts[i].end - parts[i].start > MAX_PART)
			return NULL;
		size[i] = parts[i].end - parts[i].start;
		total += size[i];
	}
	head = sizeof(*code) + (size[METADATA] / 8 + 1) * sizeof(*code->methods);
	code = calloc(1, head + total);
	if (!code)
		return NULL;

	to = (uint8_t *)code + head;
	for (i = 0; i < NR_PARTS; to += size[i++]) {
		code->part[i] = kstrobe_bytes(to, size[i]);
		if (size[i] && !kstrobe_remote_read(&jvm->remote, parts[i].start, to, size[i])) {
			free(code);
			return NULL;
		}
	}
	jvm->code_bytes += head + total;
	return code;
}

static struct kstrobe_jvm_code *read_code(struct kstrobe_jvm *jvm, uint64_t pc, uint32_t id)
{
	const struct kstrobe_jvm_layout *layout = &jvm->layout;
	struct kstrobe_jvm_view *view = &jvm->view;
	uint64_t blob = find_blob(jvm, pc);
	struct kstrobe_jvm_code *code;
	struct span parts[NR_PARTS];

	if (!blob || !kstrobe_jvm_is_nmethod(view, blob) ||
	    kstrobe_jvm_read(view, blob + layout->nmethod_id, 4) != id)
		return NULL;
	find_parts(jvm, blob, parts);
	code = copy_parts(jvm, parts);
	if (!code)
		return NULL;
	code->blob = blob;
	code->id = id;
	code->start = kstrobe_jvm_code_start(view, blob);
	code->complete = code->start +
			 (int16_t)kstrobe_jvm_read(view, blob + layout->blob_frame_complete, 2);
	code->own_method = kstrobe_jvm_word(view, blob + jvm->names.nmethod_method);
	return code;
}

void kstrobe_jvm_drop_codes(struct kstrobe_jvm *jvm)
{
	while (jvm->codes.nr)
		free(jvm->codes.at[--jvm->codes.nr]);
	kstrobe_pairs_deinit(&jvm->code_keys);
	jvm->code_keys = (struct kstrobe_pairs) { 0 };
	jvm->code_bytes = 0;
}

static struct kstrobe_jvm_code *find_code(struct kstrobe_jvm *jvm, uint64_t pc, uint32_t id)
{
	int number = kstrobe_pairs_find(&jvm->code_keys, id, 0);
	struct kstrobe_jvm_code *code;

	if (number >= 0)
		return jvm->codes.at[number];
	if (jvm->code_bytes > MAX_CODE_BYTES)
		kstrobe_jvm_drop_codes(jvm);
	code = read_code(jvm, pc, id);
	if (!code || kstrobe_array_reserve(&jvm->codes, jvm->codes.nr + 1) ||
	    kstrobe_pairs_add(&jvm->code_keys, id, 0) < 0) {
		free(code);
		return NULL;
	}
	jvm->codes.at[jvm->codes.nr++] = code;
	return code;
}

/* Entries of the metadata count from one. Returns the method's number, or -1. */
static int find_method(struct kstrobe_jvm *jvm, struct kstrobe_jvm_code *code, uint32_t index)
{
	struct kstrobe_bytes entry = kstrobe_bytes_from(code->part[METADATA], 8 * (index - 1ULL));
	uint64_t address = index ? kstrobe_read_uint(&entry, 8) : code->own_method;
	struct kstrobe_jvm_method method;
	int number;

	if (index && entry.bad)
		return -1;
	if (code->methods[index])
		return code->methods[index] - 1;
	if (!kstrobe_jvm_method(&jvm->view, address, &method))
		return -1;
	number = kstrobe_jvm_find_method(jvm, &method);
	kstrobe_jvm_refresh(jvm);
	if (!is_alive(jvm, code))
		return -1;
	code->methods[index] = number + 1;
	return number;
}

static int32_t descriptor_field(const struct kstrobe_jvm *jvm, const struct kstrobe_jvm_code *code,
				size_t index, size_t field)
{
	struct kstrobe_bytes bytes = kstrobe_bytes_from(code->part[DESCRIPTORS],
							index * jvm->names.descriptor_size + field);

	return (int32_t)kstrobe_read_u32(&bytes);
}

/* Returns the index of the first descriptor that lies after @pc. */
static size_t find_descriptor(const struct kstrobe_jvm *jvm, const struct kstrobe_jvm_code *code,
			      uint64_t pc)
{
	const struct kstrobe_jvm_names *names = &jvm->names;
	size_t low = 0, high = kstrobe_bytes_left(&code->part[DESCRIPTORS]) /
			       MAX(names->descriptor_size, 1);

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (descriptor_field(jvm, code, middle, names->descriptor_pc) <=
		    (int64_t)(pc - code->start))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* A descriptor's methods, outermost first. One that describes nothing has none. */
struct chain {
	struct step {
		uint32_t method;	/* its index in the metadata */
		uint32_t bytecode;
	} *first, steps[KSTROBE_JVM_MAX_SCOPES];
	size_t nr;
};

static bool read_chain(const struct kstrobe_jvm *jvm, const struct kstrobe_jvm_code *code,
		       size_t descriptor, struct chain *chain)
{
	uint32_t offset = descriptor_field(jvm, code, descriptor, jvm->names.descriptor_scope);

	chain->first = chain->steps + ARRAY_SIZE(chain->steps);
	for (chain->nr = 0; offset; chain->nr++) {
		struct kstrobe_bytes record = kstrobe_bytes_from(code->part[SCOPES], offset);

		if (chain->first-- == chain->steps)
			return false;
		offset = kstrobe_jvm_number(jvm, &record);
		chain->first->method = kstrobe_jvm_number(jvm, &record);
		/* It is stored plus one, so that zero stands for the method's entry. */
		chain->first->bytecode = kstrobe_jvm_number(jvm, &record);
		chain->first->bytecode -= !!chain->first->bytecode;
		if (record.bad)
			return false;
	}
	return true;
}

/*
 * Finds the methods that the JVM's records vouch for at @pc. Sets @has_line unless the last one's is in doubt.
 * By default the JVM describes only its calls and safepoints. Any other code may be of any method that is
 * inlined nearby, even one that never runs, and so it gets none of them.
 */
static bool find_chain(struct kstrobe_jvm *jvm, const struct kstrobe_jvm_code *code, uint64_t pc,
		       struct chain *chain, bool *has_line)
{
	size_t next = find_descriptor(jvm, code, pc);

	if (!read_chain(jvm, code, next, chain))
		return false;
	*has_line = chain->nr;
	if (chain->nr > 1 &&
	    descriptor_field(jvm, code, next, jvm->names.descriptor_pc) != (int64_t)(pc + 1 - code->start) &&
	    !kstrobe_jvm_read(&jvm->view, jvm->names.describes_all_code, 1)) {
		chain->nr = 1;
		*has_line = false;
	}
	return true;
}

size_t kstrobe_jvm_name_compiled(struct kstrobe_jvm *jvm, uint64_t pc, uint32_t id,
				 struct kstrobe_scope scopes[KSTROBE_JVM_MAX_SCOPES])
{
	struct kstrobe_jvm_code *code = find_code(jvm, pc, id);
	struct step own = { 0 };
	struct chain chain;
	bool has_line = true;
	size_t i;

	chain.nr = 0;
	if (!code || (pc >= code->complete && !find_chain(jvm, code, pc, &chain, &has_line)))
		return 0;
	if (!chain.nr) {
		chain.first = &own;
		chain.nr = 1;
	}
	for (i = 0; i < chain.nr; i++) {
		int method = find_method(jvm, code, chain.first[i].method);

		if (method < 0)
			return 0;
		scopes[i] = kstrobe_jvm_scope(jvm, method, chain.first[i].bytecode);
	}
	if (!has_line)
		scopes[chain.nr - 1].line = 0;
	return chain.nr;
}

size_t kstrobe_jvm_name_stub(struct kstrobe_jvm *jvm, uint64_t pc, struct kstrobe_scope *scope)
{
	struct kstrobe_jvm_view *view = &jvm->view;
	uint64_t blob = find_blob(jvm, pc);
	char name[MAX_STUB_NAME] = "call_stub";

	if (!blob || kstrobe_jvm_is_nmethod(view, blob))
		return 0;
	if (pc + 1 != kstrobe_jvm_word(view, jvm->layout.call_stub))
		kstrobe_remote_string(&jvm->remote,
				      kstrobe_jvm_word(view, blob + jvm->names.blob_name), name,
				      sizeof(name));
	*scope = (struct kstrobe_scope) { *name ? kstrobe_jvm_keep(jvm, name) : NULL };
	return !!scope->function;
}
