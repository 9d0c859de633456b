// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works out the layout of a build of CPython from its file alone.
 *
 * Up to 3.12, the offsets follow from the version. From 3.13 on, _PyRuntime starts with a table of
 * them, but each version orders that table in its own way.
 */
#include "base/log.h"
#include "elf/symtab.h"
#include "runtime/python/build.h"
#include "runtime/python/loop.h"
#include "unwind/runtime/python/fixed.h"

#define FIRST_WITH_TABLE 13
#define TABLE_COOKIE	"xdebugpy"
#define TABLE_WORDS	128
/* co_version lies this far after co_firstlineno. */
#define VERSION_AFTER_LINE 24

/* Each of the last five is the mark of a version: no older one has it. */
enum export { LOOP, RUNTIME, CODE_TYPE, OLD_LOOP, VERSION, SINCE_3_10, SINCE_3_9, SINCE_3_8, SINCE_3_0, NR_EXPORTS };

static const char *const export_names[NR_EXPORTS] = {
	[LOOP] = "_PyEval_EvalFrameDefault", [RUNTIME] = "_PyRuntime", [CODE_TYPE] = "PyCode_Type",
	[OLD_LOOP] = "PyEval_EvalFrameEx", [VERSION] = "Py_Version", [SINCE_3_10] = "Py_NewRef",
	[SINCE_3_9] = "PyCMethod_New", [SINCE_3_8] = "PyCode_NewWithPosOnlyArgs", [SINCE_3_0] = "PyBytes_Type",
};

/* Where the table has some of its entries, in words. The others that are needed follow those. */
struct table_order {
	uint8_t thread_next, thread_id, frame_previous, code_source, string_length;
	bool has_copies;	/* of bytecode, if the build is free-threaded */
};

static const struct table_order table_orders[] = {
	{ .thread_next = 21, .thread_id = 24, .frame_previous = 29, .code_source = 35, .string_length = 69 },
	{ .thread_next = 24, .thread_id = 27, .frame_previous = 32, .code_source = 40, .string_length = 79,
	  .has_copies = true },
	{ .thread_next = 24, .thread_id = 30, .frame_previous = 40, .code_source = 48, .string_length = 91,
	  .has_copies = true },
};

enum { TABLE_IS_FREE_THREADED = 2, TABLE_INTERPRETERS = 5, TABLE_INTERPRETER_NEXT = 8 };

/* A static program may have only the full table of symbols. */
static uint32_t type_of_exports(struct kstrobe_image *image)
{
	struct kstrobe_symtab symtab;

	kstrobe_symtab_init(&symtab, image, SHT_DYNSYM);
	return symtab.nr > 1 ? SHT_DYNSYM : SHT_SYMTAB;
}

/* Returns false if the file has no interpreter. */
static bool find_exports(struct kstrobe_image *image, struct kstrobe_elf_symbol exports[NR_EXPORTS])
{
	struct kstrobe_symtab symtab;
	size_t i, which;

	kstrobe_symtab_init(&symtab, image, type_of_exports(image));
	memset(exports, 0, NR_EXPORTS * sizeof(*exports));
	for (i = 0; i < symtab.nr; i++) {
		struct kstrobe_elf_symbol symbol = kstrobe_symtab_get(&symtab, i);

		for (which = 0; symbol.defined && which < NR_EXPORTS; which++) {
			if (!strcmp(symbol.name, export_names[which]))
				exports[which] = symbol;
		}
	}
	return exports[CODE_TYPE].defined && (exports[LOOP].defined || exports[OLD_LOOP].defined);
}

bool kstrobe_python_is_in(struct kstrobe_image *image)
{
	struct kstrobe_elf_symbol exports[NR_EXPORTS];

	return kstrobe_symtab_mentions(image, type_of_exports(image), "PyEval_EvalFrame") && find_exports(image, exports);
}

static uint64_t read_word(struct kstrobe_image *image, uint64_t address)
{
	struct kstrobe_bytes bytes = kstrobe_image_bytes_at(image, address, sizeof(uint64_t));

	return kstrobe_read_uint(&bytes, sizeof(uint64_t));
}

static int refuse(const char *version)
{
	return kstrobe_fail(-ENOTSUP, "kstrobe does not know the layout of this build of Python %s, %s", version,
			    "so only its native frames are kept");
}

static bool read_table(struct kstrobe_image *image, uint64_t address, const struct table_order *order,
		       struct kstrobe_python_layout *layout)
{
	struct kstrobe_bytes bytes = kstrobe_image_bytes_at(image, address, TABLE_WORDS * sizeof(uint64_t));
	uint64_t table[TABLE_WORDS];
	const uint64_t *frame = table + order->frame_previous, *code = table + order->code_source;
	bool has_copies;

	if (kstrobe_bytes_left(&bytes) < sizeof(table) || memcmp(bytes.at, TABLE_COOKIE, strlen(TABLE_COOKIE)) != 0)
		return false;
	memcpy(table, bytes.at, sizeof(table));
	has_copies = order->has_copies && table[TABLE_IS_FREE_THREADED];
	*layout = (struct kstrobe_python_layout) {
		.interpreters = table[TABLE_INTERPRETERS],
		.interpreter_next = table[TABLE_INTERPRETER_NEXT],
		.interpreter_threads = table[TABLE_INTERPRETER_NEXT + 1],
		.thread_next = table[order->thread_next],
		.thread_frame = table[order->thread_next + 2],
		.thread_id = table[order->thread_id],
		.frame_previous = frame[0], .frame_code = frame[1], .frame_instruction = frame[2], .frame_owner = frame[4],
		.frame_copy = has_copies ? frame[6] : 0,
		.code_source = code[0], .code_name = code[2], .code_lines = code[3], .code_first_line = code[4],
		.code_version = code[4] + VERSION_AFTER_LINE, .code_bytecode = code[8],
		.code_copies = has_copies ? code[9] : 0,
		.object_size = table[order->string_length],
		.ascii_size = table[order->string_length + 1],
		.compact_size = table[order->string_length + 1] + 2 * sizeof(uint64_t),
		/* The builds that copy their bytecode also give the field before the kind a byte of its own. */
		.kind_shift = has_copies ? 8 : 2,
	};
	return true;
}

/* A build for debugging may have larger objects. The type of code objects gives their size after its name. */
static bool fits_code_type(struct kstrobe_image *image, uint64_t type, const struct kstrobe_python_layout *layout)
{
	static const uint64_t size_up_to_3_10 = 176;

	return read_word(image, type + layout->object_size + 2 * sizeof(uint64_t)) ==
	       (layout->code_bytecode ?: size_up_to_3_10);
}

static int find_layout(struct kstrobe_image *image, const struct kstrobe_elf_symbol exports[NR_EXPORTS],
		       struct kstrobe_python_layout *layout)
{
	unsigned int major = 3, minor = KSTROBE_PYTHON_OLDEST + exports[SINCE_3_9].defined + exports[SINCE_3_10].defined;
	bool is_known = true;
	char version[32];

	if (!exports[SINCE_3_8].defined && !exports[VERSION].defined)
		return refuse(!exports[SINCE_3_0].defined ? "2" : exports[RUNTIME].defined ? "3.7" : "3.6 or older");
	if (exports[VERSION].defined) {
		uint64_t number = read_word(image, exports[VERSION].address);

		major = (uint8_t)(number >> 24);
		minor = (uint8_t)(number >> 16);
	}

	if (major != 3 || minor < KSTROBE_PYTHON_OLDEST || minor >= FIRST_WITH_TABLE + ARRAY_SIZE(table_orders))
		is_known = false;
	else if (minor < FIRST_WITH_TABLE)
		*layout = kstrobe_python_fixed_layouts[minor - KSTROBE_PYTHON_OLDEST];
	else
		is_known = read_table(image, exports[RUNTIME].address, &table_orders[minor - FIRST_WITH_TABLE], layout);
	layout->minor = minor;
	if (is_known && exports[RUNTIME].defined && fits_code_type(image, exports[CODE_TYPE].address, layout))
		return 0;
	snprintf(version, sizeof(version), "%u.%u", major, minor);
	return refuse(version);
}

int kstrobe_python_read_build(struct kstrobe_image *image, struct kstrobe_python_build *build)
{
	struct kstrobe_elf_symbol exports[NR_EXPORTS];
	int error;

	*build = (struct kstrobe_python_build) { 0 };
	if (!find_exports(image, exports))
		return kstrobe_fail(-ENOEXEC, "it holds no Python interpreter");
	error = find_layout(image, exports, &build->layout);
	if (error)
		return error;
	if (!kstrobe_image_code_extent(image, exports[LOOP].address, exports[LOOP].size, &build->loop[0]))
		return kstrobe_fail(-EBADMSG, "its %s lies outside its code", export_names[LOOP]);
	build->layout.loop = build->loop[0].start;
	build->layout.interpreters += exports[RUNTIME].address - exports[LOOP].address;
	if (build->layout.minor < 11)
		build->loop[1] = kstrobe_python_find_cold_part(image, exports[LOOP].address, exports[LOOP].size);
	return 0;
}
