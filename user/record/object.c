// SPDX-License-Identifier: GPL-2.0-only
/* All that is needed of one mapped file, read in one go before it can change. */
#include <inttypes.h>

#include "base/debugfile.h"
#include "base/files.h"
#include "base/log.h"
#include "record/object.h"
#include "symbol/demangle.h"

struct kstrobe_object *kstrobe_object_create(struct kstrobe_image *image)
{
	struct kstrobe_object *object = calloc(1, sizeof(*object));

	if (!object) {
		kstrobe_image_close(image);
		return NULL;
	}
	object->image = image;
	if (image->fd >= 0)
		fstat(image->fd, &object->status);
	object->build_id_size = image->build_id_size;
	memcpy(object->build_id, image->build_id, sizeof(object->build_id));
	return object;
}

static void close_images(struct kstrobe_object *object)
{
	kstrobe_lines_destroy(object->lines);
	kstrobe_image_close(object->debug);
	kstrobe_image_close(object->image);
	object->lines = NULL;
	object->debug = NULL;
	object->image = NULL;
}

static void forget_contents(struct kstrobe_object *object)
{
	close_images(object);
	kstrobe_table_destroy(object->table);
	kstrobe_symbols_deinit(&object->symbols);
	object->table = NULL;
	object->symbols = (struct kstrobe_symbols) { 0 };
}

void kstrobe_object_destroy(struct kstrobe_object *object)
{
	if (object)
		forget_contents(object);
	free(object);
}

/* A build id alone would confuse a program with its stripped or patched copy. */
bool kstrobe_object_same(const struct kstrobe_object *a, const struct kstrobe_object *b)
{
	return a->build_id_size && a->build_id_size == b->build_id_size &&
	       !memcmp(a->build_id, b->build_id, a->build_id_size) &&
	       a->status.st_size == b->status.st_size && a->status.st_uid == b->status.st_uid &&
	       a->status.st_mtim.tv_sec == b->status.st_mtim.tv_sec &&
	       a->status.st_mtim.tv_nsec == b->status.st_mtim.tv_nsec;
}

static void find_debug_file(struct kstrobe_object *object, const char *path, uint32_t pid)
{
	char root[32];

	object->debug = kstrobe_debugfile_find(object->image, "", path);
	if (!object->debug && pid) {
		snprintf(root, sizeof(root), "/proc/%" PRIu32 "/root", pid);
		object->debug = kstrobe_debugfile_find(object->image, root, path);
	}
	if (object->debug)
		fstat(object->debug->fd, &object->debug_status);
}

static struct kstrobe_image *dwarf_image(struct kstrobe_object *object)
{
	if (object->debug && kstrobe_lines_present(object->debug))
		return object->debug;
	return kstrobe_lines_present(object->image) ? object->image : NULL;
}

static int compile(struct kstrobe_object *object, const struct kstrobe_object_opts *opts)
{
	const struct kstrobe_table_input input = {
		object->image, object->debug, KSTROBE_ALL_ORIGINS, opts->max_rows,
	};
	const GElf_Ehdr *header = &object->image->header;

	/* A 32-bit program is no fault: it only gets no table. */
	if (header->e_machine != opts->machine->elf_machine ||
	    header->e_ident[EI_CLASS] != ELFCLASS64)
		return 0;
	return kstrobe_table_compile(&input, &object->table);
}

int kstrobe_object_read(struct kstrobe_object *object, const struct kstrobe_object_opts *opts,
			const char *path, uint32_t pid)
{
	static const struct kstrobe_extents no_functions;
	struct kstrobe_image *image = object->image;
	char table_error[256];
	int error, names_error;

	find_debug_file(object, path, pid);
	error = compile(object, opts);
	if (!error && image->bad_sections)
		error = kstrobe_fail(-EBADMSG, "its section headers are damaged");
	snprintf(table_error, sizeof(table_error), "%s", kstrobe_last_error());
	names_error = kstrobe_symbols_load(&object->symbols, image, object->debug,
					   object->table ? &object->table->functions :
					   &no_functions);

	if (image->fd >= 0 && !kstrobe_file_unchanged(image->fd, &object->status)) {
		forget_contents(object);
		return kstrobe_fail(-ESTALE, "it was rewritten while it was being read");
	}
	if (opts->no_dwarf || !dwarf_image(object))
		close_images(object);
	return error ? kstrobe_fail(error, "%s", table_error) : names_error;
}

/* libdw reads all that it needs at once. What it read counts if the file is still the same. */
static struct kstrobe_lines *lines_of(struct kstrobe_object *object)
{
	struct kstrobe_image *image;

	if (object->lines_tried || !object->image)
		return object->lines;
	object->lines_tried = true;
	image = dwarf_image(object);
	object->lines = kstrobe_lines_create(image);
	if (!kstrobe_file_unchanged(image->fd, image == object->debug ? &object->debug_status :
								      &object->status))
		close_images(object);
	return object->lines;
}

/* With no symbol, a function goes by where it starts, so that it is still one frame. */
static const char *place_name(const struct kstrobe_object *object, const char *path,
			      uint32_t offset,
			      char buffer[KSTROBE_NAME_SIZE])
{
	const struct kstrobe_extent *function = NULL;

	if (object && object->table)
		function = kstrobe_extent_find(&object->table->functions, offset);
	snprintf(buffer, KSTROBE_NAME_SIZE, "%s+%#" PRIx32, kstrobe_basename(path),
		 function ? function->start : offset);
	return buffer;
}

/* @object may be NULL. */
int kstrobe_object_name(struct kstrobe_object *object, const char *path, uint32_t offset,
			struct kstrobe_profile *profile, uint32_t frames[KSTROBE_MAX_SCOPES])
{
	struct kstrobe_scope scopes[KSTROBE_MAX_SCOPES];
	char buffer[KSTROBE_NAME_SIZE];
	size_t i, count = 0;
	uint64_t address;

	if (object && lines_of(object) &&
	    kstrobe_image_code_address(object->image, offset, &address))
		count = kstrobe_lines_find(object->lines, address, scopes);
	if (!count)
		scopes[count++] = (struct kstrobe_scope) { 0 };
	if (object)
		scopes[0].function = kstrobe_symbols_find(&object->symbols, offset) ?:
			scopes[0].function;

	for (i = 0; i < count; i++) {
		const struct kstrobe_scope *scope = &scopes[i];
		const char *name = scope->function ? kstrobe_demangle(scope->function, buffer) :
						     place_name(object, path, offset, buffer);
		int frame = kstrobe_profile_frame(profile,
						  i ? KSTROBE_CODE_INLINED : KSTROBE_CODE_NATIVE,
						  name, path, scope->source, scope->line);

		if (frame < 0)
			return frame;
		frames[i] = frame;
	}
	return (int)count;
}
