// SPDX-License-Identifier: GPL-2.0-only
/* Finds the program, library or vmlinux that holds a frame's code. */
#include <inttypes.h>

#include "annotate/code_file.h"
#include "elf/symtab.h"
#include "symbol/copy_search.h"

#define MAX_FUNCTION_SIZE (16U << 20)

/* Finding the file */

/* Distributions and "make modules_install" leave a vmlinux in these places, or in /usr/lib/debug above them. */
static void search_for_kernel(struct kstrobe_copy_search *search, const char *release,
			      const struct kstrobe_annotate_opts *opts)
{
	static const struct {
		const char *before, *after;
	} places[] = {
		{ .before = "/boot/vmlinux-", .after = "" },
		{ .before = "/lib/modules/", .after = "/vmlinux" },
		{ .before = "/lib/modules/", .after = "/build/vmlinux" },
	};
	char path[PATH_MAX];
	size_t i;

	if (opts->vmlinux) {
		kstrobe_copy_search_file(search, opts->vmlinux);
		return;
	}
	for (i = 0; i < ARRAY_SIZE(places); i++) {
		snprintf(path, sizeof(path), "%s%s%s", places[i].before, release, places[i].after);
		kstrobe_copy_search_directories(search, opts->symfs, opts->debug_dirs, path);
		kstrobe_copy_search_root(search, "", path);
	}
	kstrobe_copy_search_file(search, "vmlinux");
	kstrobe_copy_search_debuginfod(search);
}

static void search_for_program(struct kstrobe_copy_search *search, const struct kstrobe_annotate_opts *opts)
{
	kstrobe_copy_search_directories(search, opts->symfs, opts->debug_dirs, search->path);
	kstrobe_copy_search_file(search, search->path);
	kstrobe_copy_search_root(search, "", search->path);
	kstrobe_copy_search_debuginfod(search);
}

static void explain_absence(const struct kstrobe_code_file *file, const struct kstrobe_copy_search *search,
			    const struct kstrobe_annotate_opts *opts)
{
	const char *cure = file->is_kernel ? "give the kernel's with --vmlinux, or install its debug package" :
					     "give a copy with --symfs or --debug-dir";

	if (search->refusal)
		kstrobe_set_error("%s; %s", search->refusal, cure);
	else if (file->is_kernel && opts->vmlinux)
		kstrobe_set_error("%s is not an ELF file with the kernel's code; a compressed vmlinuz will not do", opts->vmlinux);
	else if (file->is_kernel)
		kstrobe_set_error("there is no vmlinux with the build id %s; %s", file->build, cure);
	else
		kstrobe_set_error("no file has the code of %s, whose build id is %s; %s", file->path, file->build, cure);
}

static void find_code(struct kstrobe_code_file *file, const char *release, const struct kstrobe_annotate_opts *opts)
{
	struct kstrobe_copy_search search;

	if (file->is_kernel) {
		kstrobe_copy_search_init(&search, "the kernel", file->build, KSTROBE_COPY_WITH_CODE | KSTROBE_COPY_NO_TABLE);
		search_for_kernel(&search, release, opts);
	} else {
		kstrobe_copy_search_init(&search, file->path, file->build, KSTROBE_COPY_WITH_CODE);
		search_for_program(&search, opts);
	}
	if (!search.code)
		explain_absence(file, &search, opts);
	file->objects[0] = search.best;
	file->image = search.code;
	search.best = NULL;
	search.code = NULL;
	kstrobe_copy_search_deinit(&search);
}

static void find_names(struct kstrobe_code_file *file, const struct kstrobe_annotate_opts *opts)
{
	struct kstrobe_copy_search search;

	kstrobe_copy_search_init(&search, file->path, file->build, KSTROBE_COPY_NO_TABLE);
	search_for_program(&search, opts);
	file->objects[1] = search.best;
	search.best = NULL;
	kstrobe_copy_search_deinit(&search);
}

struct kstrobe_code_file *kstrobe_code_file_create(const struct kstrobe_profile *profile,
						   const struct kstrobe_named_frame *frame,
						   const struct kstrobe_annotate_opts *opts)
{
	const struct kstrobe_language_traits *language = &kstrobe_languages[frame->language];
	struct kstrobe_code_file *file = calloc(1, sizeof(*file));

	if (!file)
		return NULL;
	file->path = kstrobe_profile_text(profile, frame->file);
	file->build = kstrobe_profile_text(profile, frame->build);
	file->is_kernel = frame->language == KSTROBE_LANGUAGE_KERNEL;

	if (language->is_generated)
		kstrobe_set_error("it is %s code, which no file holds", language->name);
	else if (file->is_kernel && *file->path && strcmp(file->path, language->file) != 0)
		kstrobe_set_error("it is in the module %s, and only the functions of vmlinux can be annotated", file->path);
	else if (!*file->build)
		kstrobe_set_error("the profile lacks the build id of %s, so no file is known to have the same code",
				  file->is_kernel ? "the kernel" : "its file");
	else
		find_code(file, profile->origin.kernel, opts);

	if (!file->image) {
		file->absence = strdup(kstrobe_last_error());
		if (!file->absence) {
			kstrobe_code_file_destroy(file);
			return NULL;
		}
	}
	if (*file->build && !file->is_kernel && !kstrobe_code_file_lines(file))
		find_names(file, opts);
	return file;
}

void kstrobe_code_file_destroy(struct kstrobe_code_file *file)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(file->objects); i++)
		kstrobe_object_destroy(file->objects[i]);
	kstrobe_image_close(file->image);
	free(file->absence);
	free(file);
}

/* Looking things up in it */

struct kstrobe_lines *kstrobe_code_file_lines(const struct kstrobe_code_file *file)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(file->objects); i++) {
		if (file->objects[i] && kstrobe_object_has_lines(file->objects[i]))
			return kstrobe_object_lines(file->objects[i]);
	}
	return NULL;
}

static bool offset_of(const struct kstrobe_object *object, uint64_t address, uint64_t *offset)
{
	return object && kstrobe_segments_to_offset(&object->segments, address, PF_X, offset) && *offset <= UINT32_MAX;
}

static const char *find_symbol(const struct kstrobe_code_file *file, uint64_t address, uint64_t *start, uint64_t *end)
{
	uint64_t offset;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(file->objects); i++) {
		const struct kstrobe_object *object = file->objects[i];
		const struct kstrobe_symbol *symbol;

		symbol = offset_of(object, address, &offset) ? kstrobe_symbols_at(&object->symbols, offset) : NULL;
		if (symbol) {
			*start = address - (offset - symbol->start);
			*end = address + (symbol->end - offset);
			return kstrobe_symbol_name(&object->symbols, symbol);
		}
	}
	return NULL;
}

const char *kstrobe_code_file_symbol(const struct kstrobe_code_file *file, uint64_t address, uint64_t *start)
{
	uint64_t end;

	return find_symbol(file, address, start, &end);
}

/* The file may know the function better than the recorder did, and so may also move the start back. */
static void find_bounds(const struct kstrobe_code_file *file, struct kstrobe_code_range *range)
{
	const struct kstrobe_object *object = file->objects[0];
	const struct kstrobe_extent *function = NULL;
	uint64_t offset;

	if (!find_symbol(file, range->start, &range->start, &range->end) && object->table &&
	    offset_of(object, range->start, &offset))
		function = kstrobe_extent_find(&object->table->functions, offset);
	if (function)
		range->end = range->start + (function->end - offset);
	if (range->end <= range->last_sampled || range->end - range->start > MAX_FUNCTION_SIZE)
		range->end = 0;
}

struct namesakes {
	const struct kstrobe_image *image;
	const char *name;
	uint64_t address;
	unsigned int nr;
};

static int count_namesake(void *context, const struct kstrobe_elf_symbol *symbol)
{
	struct namesakes *namesakes = context;
	uint64_t offset;

	if (!symbol->defined || strcmp(symbol->name, namesakes->name) != 0 ||
	    !kstrobe_segments_to_offset(&namesakes->image->segments, symbol->address, PF_X, &offset))
		return 0;
	if (!namesakes->nr || symbol->address != namesakes->address)
		namesakes->nr++;
	namesakes->address = symbol->address;
	return 0;
}

/* A kernel frame has only a name and an offset, so that a capture does not give away where the kernel lies. */
static int find_kernel_function(const struct kstrobe_code_file *file, const char *name, uint64_t *start)
{
	struct namesakes namesakes = { .image = file->image, .name = name };

	kstrobe_symtab_visit(file->image, NULL, count_namesake, &namesakes);
	if (!namesakes.nr)
		return kstrobe_fail(-ENOENT, "%s has no symbol for it", file->image->path);
	if (namesakes.nr > 1)
		return kstrobe_fail(-ENOTUNIQ, "%s has %u functions of that name, and a capture does not tell them apart",
				    file->image->path, namesakes.nr);
	*start = namesakes.address;
	return 0;
}

int kstrobe_code_file_locate(const struct kstrobe_code_file *file, const struct kstrobe_profile *profile,
			     const struct kstrobe_named_frame *frame, uint64_t max_offset,
			     struct kstrobe_code_range *range)
{
	uint64_t offset;

	*range = (struct kstrobe_code_range) { .base = frame->address ? frame->address - frame->offset : 0 };
	if (!file->image)
		return kstrobe_fail(-ENOENT, "%s", file->absence);
	if (file->is_kernel) {
		int error = find_kernel_function(file, kstrobe_profile_text(profile, frame->name), &range->base);

		if (error)
			return error;
	}
	range->start = range->base;
	range->last_sampled = range->base + max_offset;
	if (max_offset > MAX_FUNCTION_SIZE || range->last_sampled < range->start ||
	    !offset_of(file->objects[0], range->start, &offset) || !offset_of(file->objects[0], range->last_sampled, &offset))
		return kstrobe_fail(-ERANGE, "its samples at %#" PRIx64 " lie in no function of %s", range->last_sampled,
				    file->path);
	find_bounds(file, range);
	return 0;
}
