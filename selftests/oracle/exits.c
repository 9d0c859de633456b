// SPDX-License-Identifier: GPL-2.0-only
/* The points of return probes against GNU objdump, for every function of some real libraries. */
#include <inttypes.h>

#include "event/exits.h"
#include "event/scope.h"
#include "lib/corpus.h"
#include "lib/test.h"

#define LIBRARIES "/(ld-linux[^/]*|libc|libm|libstdc\\+\\+|libgcc_s|libcrypto|libsqlite3)\\.so[.0-9]*$"

/* What objdump shows at a file offset */
enum shown { NOTHING, OTHER, RETURN, DIRECT_JUMP, INDIRECT_JUMP };

static size_t nr_files, nr_wrong;

static enum shown classify(const char *text)
{
	static const char *const prefixes[] = { "repz ", "bnd ", "notrack " };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (kstrobe_starts_with(text, prefixes[i]))
			text += strlen(prefixes[i]);
	}
	if (kstrobe_starts_with(text, "ret"))
		return RETURN;
	if (kstrobe_starts_with(text, "br\t") || (text[0] == 'j' && strchr(text, '*')))
		return INDIRECT_JUMP;
	if (text[0] == 'j' || kstrobe_starts_with(text, "loop") || kstrobe_starts_with(text, "b\t") ||
	    kstrobe_starts_with(text, "b.") || kstrobe_starts_with(text, "cb") ||
	    kstrobe_starts_with(text, "tbz") || kstrobe_starts_with(text, "tbnz"))
		return DIRECT_JUMP;
	return OTHER;
}

static uint8_t *disassemble(const char *path, struct kstrobe_image *image)
{
	const char *cpu = image->header.e_machine == EM_AARCH64 ? "aarch64" : "x86_64";
	FILE *listing = popen(text_of("%s-linux-gnu-objdump -dz --no-show-raw-insn %s", cpu, path), "r");
	uint8_t *shown = calloc(1, image->size);
	struct kstrobe_extent extent;
	char line[512], *rest;

	while (fgets(line, sizeof(line), listing)) {
		uint64_t address = strtoull(line, &rest, 16);

		if (kstrobe_starts_with(rest, ":\t") &&
		    kstrobe_image_code_extent(image, address, 1, &extent))
			shown[extent.start] = classify(rest + 2);
	}
	pclose(listing);
	return shown;
}

static bool fits(const struct kstrobe_point *point, enum shown shown)
{
	if (point->kind == KSTROBE_POINT_RETURN)
		return shown == RETURN;
	if (point->kind == KSTROBE_POINT_TAIL_CALL || point->kind == KSTROBE_POINT_LOOP)
		return shown == DIRECT_JUMP;
	return shown != NOTHING;
}

static bool has_point(const struct kstrobe_points *points, uint64_t offset, unsigned int kind)
{
	size_t i;

	for (i = 0; i < points->nr; i++) {
		if (points->at[i].offset == offset && points->at[i].kind == kind)
			return true;
	}
	return false;
}

static bool is_always_watched(const struct kstrobe_points *points)
{
	return has_point(points, points->at[0].offset, KSTROBE_POINT_WATCH) ||
	       has_point(points, points->at[0].offset, KSTROBE_POINT_INDIRECT);
}

/* Each point is the instruction that it claims to be, and no return goes unnoticed. */
static const char *find_fault(const struct kstrobe_symbol *symbol,
			      const struct kstrobe_points *points, const uint8_t *shown)
{
	uint32_t at;
	size_t i;

	for (i = 0; i < points->nr; i++) {
		if (!fits(&points->at[i], shown[points->at[i].offset]))
			return text_of("the point at %#" PRIx64 " is wrong", (uint64_t)points->at[i].offset);
	}
	for (at = symbol->start; at < symbol->end && !is_always_watched(points); at++) {
		if (shown[at] == RETURN && !has_point(points, at, KSTROBE_POINT_RETURN))
			return text_of("the return at %#" PRIx32 " is missed", at);
	}
	return NULL;
}

static void check_functions(const char *path, const struct kstrobe_object *object,
			    const uint8_t *shown)
{
	size_t i, functions = 0, refused = 0, watched = 0, nr_points = 0;
	struct kstrobe_points points = { 0 };
	struct kstrobe_exits exits;

	kstrobe_exits_init(&exits, object);
	for (i = 0; i < object->symbols.nr; i++) {
		const struct kstrobe_symbol *symbol = &object->symbols.at[i];
		const char *name = kstrobe_symbol_name(&object->symbols, symbol), *fault;

		if ((i && symbol->start == symbol[-1].start) || kstrobe_is_fragment(name))
			continue;
		functions++;
		points.nr = 0;
		kstrobe_exits_find(&exits, symbol->start, &points, &fault);
		if (fault) {
			refused++;
			continue;
		}
		nr_points += points.nr;
		watched += is_always_watched(&points);
		fault = find_fault(symbol, &points, shown);
		if (fault && nr_wrong++ < 20)
			fprintf(stderr, "# %s in %s: %s\n", name, path, fault);
	}
	fprintf(stderr, "# %s: %zu functions, %zu points, %zu always watched, %zu refused\n",
		strstr(path, "/lib/") ?: path, functions, nr_points, watched, refused);
	/* The loader has seven trampolines that no call enters. */
	nr_wrong += refused > 8 + functions / 100;
	free(points.at);
	kstrobe_exits_deinit(&exits);
}

static void check_file(const char *path, struct kstrobe_image *image)
{
	const struct kstrobe_mapped_file file = { .path = path, .open_as = path };
	struct kstrobe_object *object = NULL;
	uint8_t *shown;

	if (!matches(path, getenv("KSTROBE_LIBRARIES") ?: LIBRARIES))
		return;
	nr_files++;
	shown = disassemble(path, image);
	if (kstrobe_mapped_file_open(&file, &object) || kstrobe_load_cfi(object))
		nr_wrong++;
	else
		check_functions(path, object, shown);
	kstrobe_object_destroy(object);
	free(shown);
}

TEST(every_point_is_objdumps_and_no_return_is_missed)
{
	corpus_visit(check_file);
	EXPECT_GT(nr_files, 0);
	EXPECT_EQ(0, nr_wrong);
}

TEST_MAIN
