// SPDX-License-Identifier: GPL-2.0-only
/* Learns a JVM's layout from the tables in which libjvm.so describes itself. */
#include "base/intern.h"
#include "base/log.h"
#include "runtime/hotspot/structs.h"

#define MAX_ENTRIES	8192
#define MAX_NAME	96
/* From this version, which no field tells apart, some conventions differ. */
#define NEW_CONVENTIONS	20

/* Fields as "Type::field", types as "Type", and constants by their own names. */
struct dictionary {
	struct kstrobe_remote *remote;
	const struct kstrobe_libjvm *libjvm;
	uint64_t bias;
	struct kstrobe_strings names;
	DECLARE_ARRAY(uint64_t, values);	/* an offset or an address; a size; the constant */
	const char *missing;			/* the first name that was needed and not found */
	int error;
};

/* Returns the value of an exported variable, or zero. */
static uint64_t exported(struct dictionary *dictionary, enum kstrobe_jvm_export variable)
{
	uint64_t address = dictionary->libjvm->exports[variable];

	return address ? kstrobe_remote_uint(dictionary->remote, dictionary->bias + address, 8) : 0;
}

static void define(struct dictionary *dictionary, const char *name, uint64_t value)
{
	int number = kstrobe_strings_add(&dictionary->names, name);

	if (number == (int)dictionary->values.nr)
		number = kstrobe_array_push(&dictionary->values, value);
	if (number < 0)
		dictionary->error = number;
}

static char *string_at(struct dictionary *dictionary, uint64_t pointer, char to[MAX_NAME])
{
	uint64_t address = kstrobe_remote_uint(dictionary->remote, pointer, 8);

	return kstrobe_remote_string(dictionary->remote, address, to, MAX_NAME);
}

/* Each table ends at an entry with no name. */
static bool has_name(struct dictionary *dictionary, uint64_t pointer, size_t index)
{
	return index < MAX_ENTRIES && !dictionary->error &&
	       kstrobe_remote_uint(dictionary->remote, pointer, 8);
}

static void read_fields(struct dictionary *dictionary)
{
	uint64_t entry = exported(dictionary, KSTROBE_JVM_FIELDS);
	uint64_t stride = exported(dictionary, KSTROBE_JVM_FIELD_STRIDE);
	uint64_t type = exported(dictionary, KSTROBE_JVM_FIELD_TYPE);
	uint64_t field = exported(dictionary, KSTROBE_JVM_FIELD_NAME);
	uint64_t is_static = exported(dictionary, KSTROBE_JVM_FIELD_IS_STATIC);
	uint64_t offset = exported(dictionary, KSTROBE_JVM_FIELD_OFFSET);
	uint64_t address = exported(dictionary, KSTROBE_JVM_FIELD_ADDRESS);
	char type_name[MAX_NAME], field_name[MAX_NAME], name[2 * MAX_NAME + 2];
	struct kstrobe_remote *remote = dictionary->remote;
	size_t i;

	for (i = 0; stride && has_name(dictionary, entry + type, i); i++, entry += stride) {
		uint64_t column = kstrobe_remote_uint(remote, entry + is_static, 4) ? address :
										      offset;

		snprintf(name, sizeof(name), "%s::%s",
			 string_at(dictionary, entry + type, type_name),
			 string_at(dictionary, entry + field, field_name));
		define(dictionary, name, kstrobe_remote_uint(remote, entry + column, 8));
	}
}

/* Reads a table of names and 32-bit numbers. Its stride and its two columns follow @table. */
static void read_numbers(struct dictionary *dictionary, enum kstrobe_jvm_export table)
{
	uint64_t entry = exported(dictionary, table);
	uint64_t stride = exported(dictionary, table + 1);
	uint64_t name = exported(dictionary, table + 2);
	uint64_t value = exported(dictionary, table + 3);
	char text[MAX_NAME];
	size_t i;

	for (i = 0; stride && has_name(dictionary, entry + name, i); i++, entry += stride)
		define(dictionary, string_at(dictionary, entry + name, text),
		       kstrobe_remote_uint(dictionary->remote, entry + value, 4));
}

static const uint64_t *find(const struct dictionary *dictionary, const char *name)
{
	int number = kstrobe_strings_find(&dictionary->names, name);

	return number < 0 ? NULL : &dictionary->values.at[number];
}

/* Returns the value that has @name, or else that of its @other name, which may be NULL. */
static uint64_t either(struct dictionary *dictionary, const char *name, const char *other)
{
	const uint64_t *value = find(dictionary, name);

	if (!value && other)
		value = find(dictionary, other);
	if (!value && !dictionary->missing)
		dictionary->missing = name;
	return value ? *value : 0;
}

static uint64_t need(struct dictionary *dictionary, const char *name)
{
	return either(dictionary, name, NULL);
}

static void find_heaps(struct dictionary *d, struct kstrobe_jvm_layout *layout)
{
	if (layout->flags & KSTROBE_JVM_JDK_8) {
		layout->heaps = need(d, "CodeCache::_heap");
	} else {
		layout->heaps = need(d, "CodeCache::_heaps");
		layout->array_length = either(d, "GrowableArrayBase::_len", "GenericGrowableArray::_len");
		layout->array_data = need(d, "GrowableArray<int>::_data");
	}
	layout->heap_start = need(d, "CodeHeap::_memory") + need(d, "VirtualSpace::_low");
	layout->heap_end = need(d, "CodeHeap::_memory") + need(d, "VirtualSpace::_high");
	layout->heap_map = need(d, "CodeHeap::_segmap") + need(d, "VirtualSpace::_low");
	layout->heap_shift = need(d, "CodeHeap::_log2_segment_size");
	layout->block_size = need(d, "HeapBlock");
	layout->block_used = need(d, "HeapBlock::_header") + need(d, "HeapBlock::Header::_used");
	layout->interpreter = need(d, "AbstractInterpreter::_code");
	layout->queue_start = need(d, "StubQueue::_stub_buffer");
	layout->queue_size = need(d, "StubQueue::_buffer_limit");
	layout->call_stub = need(d, "StubRoutines::_call_stub_return_address");
}

static void find_blobs(struct dictionary *d, struct kstrobe_jvm_layout *layout)
{
	layout->nmethod_size = need(d, "nmethod");
	layout->blob_header_size = need(d, "CodeBlob::_header_size");
	layout->blob_frame_size = need(d, "CodeBlob::_frame_size");
	layout->blob_frame_complete = need(d, "CodeBlob::_frame_complete_offset");
	layout->nmethod_id = need(d, "nmethod::_compile_id");
	layout->nmethod_stubs = need(d, "nmethod::_stub_offset");
	layout->nmethod_original_pc = need(d, "nmethod::_orig_pc_offset");
	if (find(d, "CodeBlob::_code_begin")) {
		layout->blob_code = need(d, "CodeBlob::_code_begin");
		layout->nmethod_deopt = need(d, "CompiledMethod::_deopt_handler_begin");
		layout->nmethod_deopt_handle = need(d, "CompiledMethod::_deopt_mh_handler_begin");
	} else {
		layout->flags |= KSTROBE_JVM_OFFSETS;
		layout->blob_code = need(d, "CodeBlob::_code_offset");
		layout->nmethod_deopt = either(d, "nmethod::_deopt_handler_offset", "nmethod::_deoptimize_offset");
		layout->nmethod_deopt_handle =
			either(d, "nmethod::_deopt_mh_handler_offset", "nmethod::_deoptimize_mh_offset");
	}
}

static void find_methods(struct dictionary *d, struct kstrobe_jvm_layout *layout,
			 struct kstrobe_jvm_names *names)
{
	layout->method_const = need(d, "Method::_constMethod");
	layout->const_size = need(d, "ConstMethod");
	layout->const_pool = need(d, "ConstMethod::_constants");
	layout->const_name = need(d, "ConstMethod::_name_index");
	layout->const_code_size = need(d, "ConstMethod::_code_size");
	layout->pool_size = need(d, "ConstantPool");
	layout->pool_class = need(d, "ConstantPool::_pool_holder");
	layout->class_name = need(d, "Klass::_name");
	layout->class_pool = need(d, "InstanceKlass::_constants");
	if (find(d, "Symbol::_identity_hash"))
		layout->symbol_hash = need(d, "Symbol::_identity_hash");
	else
		layout->symbol_hash = need(d, "Symbol::_hash_and_refcount") + 2;

	names->symbol_length = need(d, "Symbol::_length");
	names->symbol_body = need(d, "Symbol::_body");
	names->const_flags = either(d, "ConstMethod::_flags._flags", "ConstMethod::_flags");
	names->const_words = need(d, "ConstMethod::_constMethod_size");
	names->has_lines = either(d, "ConstMethodFlags::_misc_has_linenumber_table",
				  "ConstMethod::_has_linenumber_table");
	names->source_in_class = !find(d, "ConstantPool::_source_file_name_index");
	names->source_name = either(d, "ConstantPool::_source_file_name_index",
				    "InstanceKlass::_source_file_name_index");
}

static void find_scopes(struct dictionary *d, struct kstrobe_jvm_names *names)
{
	names->blob_name = need(d, "CodeBlob::_name");
	names->nmethod_method = either(d, "nmethod::_method", "CompiledMethod::_method");
	names->descriptor_size = need(d, "PcDesc");
	names->descriptor_pc = need(d, "PcDesc::_pc_offset");
	names->descriptor_scope = need(d, "PcDesc::_scope_decode_offset");
	names->descriptors = need(d, "nmethod::_scopes_pcs_offset");
	names->has_scopes_pointer = find(d, "CompiledMethod::_scopes_data_begin");
	names->scopes = either(d, "nmethod::_scopes_data_offset", "CompiledMethod::_scopes_data_begin");

	names->has_immutable = find(d, "nmethod::_immutable_data");
	if (names->has_immutable) {
		names->immutable = need(d, "nmethod::_immutable_data");
		names->immutable_size = need(d, "nmethod::_immutable_data_size");
	} else {
		names->dependencies = need(d, "nmethod::_dependencies_offset");
	}

	names->has_mutable = find(d, "CodeBlob::_mutable_data");
	if (names->has_mutable) {
		names->mutable = need(d, "CodeBlob::_mutable_data");
		names->mutable_size = need(d, "CodeBlob::_mutable_data_size");
		names->relocation_size = need(d, "CodeBlob::_relocation_size");
	} else {
		names->metadata = need(d, "nmethod::_metadata_offset");
		names->blob_data = need(d, "CodeBlob::_data_offset");
		names->blob_size = need(d, "CodeBlob::_size");
	}
}

/* Returns the address of one of the JVM's options, or zero. JDK 8 has another name for their type. */
static uint64_t find_option(struct dictionary *d, const char *wanted)
{
	const uint64_t *size = find(d, "JVMFlag") ? find(d, "JVMFlag") : find(d, "Flag");
	uint64_t entry = either(d, "JVMFlag::flags", "Flag::flags");
	uint64_t count = either(d, "JVMFlag::numFlags", "Flag::numFlags");
	uint64_t name = either(d, "JVMFlag::_name", "Flag::_name");
	uint64_t address = either(d, "JVMFlag::_addr", "Flag::_addr");
	char text[MAX_NAME];

	entry = kstrobe_remote_uint(d->remote, entry, 8);
	count = MIN(kstrobe_remote_uint(d->remote, count, 8), MAX_ENTRIES);
	for (; size && count--; entry += *size) {
		if (!strcmp(string_at(d, entry + name, text), wanted))
			return kstrobe_remote_uint(d->remote, entry + address, 8);
	}
	return 0;
}

static uint64_t variable(const struct dictionary *d, enum kstrobe_jvm_variable which)
{
	return d->libjvm->variables[which] ? d->bias + d->libjvm->variables[which] : 0;
}

/* Leaves @at zeroed unless the JVM has all of them. */
static void find_continuations(struct dictionary *d, struct kstrobe_jvm_continuations *at)
{
	uint64_t bottom = variable(d, KSTROBE_JVM_CHUNK_BOTTOM);
	struct kstrobe_jvm_continuations found = {
		.barrier = variable(d, KSTROBE_JVM_BARRIER),
		.entry_pc = variable(d, KSTROBE_JVM_ENTRY_PC),
		.yield = variable(d, KSTROBE_JVM_YIELD),
		.is_narrow = find_option(d, "UseCompressedOops"),
		.narrow_base = either(d, "CompressedOops::_base", "CompressedOops::_narrow_oop._base"),
		.narrow_shift = either(d, "CompressedOops::_shift", "CompressedOops::_narrow_oop._shift"),
		.tail = variable(d, KSTROBE_JVM_TAIL),
		.chunk_frames = variable(d, KSTROBE_JVM_CHUNK_FRAMES),
		.chunk_owner = variable(d, KSTROBE_JVM_CHUNK_OWNER),
		.chunk_parent = variable(d, KSTROBE_JVM_CHUNK_PARENT),
		.chunk_sp = variable(d, KSTROBE_JVM_CHUNK_SP),
		.chunk_pc = variable(d, KSTROBE_JVM_CHUNK_PC),
		.chunk_end = bottom ?: variable(d, KSTROBE_JVM_CHUNK_SIZE),
		.chunk_arguments = variable(d, KSTROBE_JVM_CHUNK_ARGUMENTS),
	};
	bool has_all = !d->missing && found.is_narrow && !bottom != !found.chunk_arguments;
	int which;

	for (which = 0; which < KSTROBE_JVM_CHUNK_BOTTOM; which++)
		has_all &= !!variable(d, which);
	if (has_all)
		*at = found;
}

static int interpret(struct dictionary *dictionary, struct kstrobe_jvm_layout *layout,
		     struct kstrobe_jvm_names *names)
{
	const uint64_t *release = find(dictionary, "Abstract_VM_Version::_s_vm_release");
	uint64_t version = need(dictionary, "Abstract_VM_Version::_vm_major_version");
	char text[MAX_NAME] = "";

	/* JDK 8 calls its JVM version 25. */
	if (find(dictionary, "CodeCache::_heap")) {
		layout->flags |= KSTROBE_JVM_JDK_8;
	} else if (kstrobe_remote_uint(dictionary->remote, version, 4) >= NEW_CONVENTIONS) {
		layout->flags |= KSTROBE_JVM_SENDER_X19 | KSTROBE_JVM_VIRTUAL_THREADS;
		names->excluded = 1;
	}
	find_heaps(dictionary, layout);
	find_blobs(dictionary, layout);
	find_methods(dictionary, layout, names);
	find_scopes(dictionary, names);
	if (!dictionary->missing) {
		names->describes_all_code = find_option(dictionary, "DebugNonSafepoints");
		if (layout->flags & KSTROBE_JVM_VIRTUAL_THREADS)
			find_continuations(dictionary, &layout->continuations);
		return 0;
	}

	if (release)
		string_at(dictionary, *release, text);
	return kstrobe_fail(-EPROTO, "JVM %s has an unknown layout, with no %s",
			    *text ? text : "of unknown version",
			    dictionary->values.nr ? dictionary->missing : "structure tables");
}

int kstrobe_jvm_read_structs(struct kstrobe_remote *remote, const struct kstrobe_libjvm *libjvm,
			     uint64_t bias, struct kstrobe_jvm_layout *layout,
			     struct kstrobe_jvm_names *names)
{
	struct dictionary dictionary = { .remote = remote, .libjvm = libjvm, .bias = bias };
	int error;

	*layout = (struct kstrobe_jvm_layout) { 0 };
	*names = (struct kstrobe_jvm_names) { 0 };
	read_fields(&dictionary);
	read_numbers(&dictionary, KSTROBE_JVM_TYPES);
	read_numbers(&dictionary, KSTROBE_JVM_CONSTANTS);
	error = dictionary.error;
	if (!error)
		error = interpret(&dictionary, layout, names);

	kstrobe_strings_deinit(&dictionary.names);
	free(dictionary.values.at);
	return error;
}
