// SPDX-License-Identifier: GPL-2.0-only
/* All that is needed of one mapped file, read in one go before it can change. */
#include <inttypes.h>

#include "base/files.h"
#include "base/log.h"
#include "device/device.h"
#include "elf/debugfile.h"
#include "object/object.h"
#include "table/prepared.h"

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
	object->has_build_id = image->build_id_size;
	kstrobe_build_id_text(image->build_id, image->build_id_size, object->build);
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
	if (!object)
		return;
	forget_contents(object);
	free(object->code.at);
	free(object);
}

/* A build id alone would confuse a program with its stripped or patched copy. */
bool kstrobe_object_same(const struct kstrobe_object *a, const struct kstrobe_object *b)
{
	return a->has_build_id && !strcmp(a->build, b->build) &&
	       a->status.st_size == b->status.st_size && a->status.st_uid == b->status.st_uid &&
	       a->status.st_mtim.tv_sec == b->status.st_mtim.tv_sec &&
	       a->status.st_mtim.tv_nsec == b->status.st_mtim.tv_nsec;
}

static void find_debug_file(struct kstrobe_object *object, const struct kstrobe_object_opts *opts,
			    const char *path, const char *root)
{
	object->debug = kstrobe_debugfile_find(object->image, "", path);
	if (!object->debug && root)
		object->debug = kstrobe_debugfile_find(object->image, root, path);
	if (!object->debug)
		return;
	/* It may stay open for the whole recording, and must not keep its mount busy. */
	if (opts->device)
		kstrobe_device_swap_for_proxy(*opts->device, object->debug->fd);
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
	struct kstrobe_table_input input = {
		object->image, object->debug, KSTROBE_ALL_ORIGINS, opts->max_rows,
	};
	const GElf_Ehdr *header = &object->image->header;
	char refusal[PATH_MAX];
	int error, refused = 0;

	/* A 32-bit program is no fault: it only gets no table. */
	if (!opts->machine || header->e_machine != opts->machine->elf_machine ||
	    header->e_ident[EI_CLASS] != ELFCLASS64)
		return 0;
	if (opts->tables && *object->build)
		refused = kstrobe_prepared_read(opts->tables, object->image, object->build,
						&input.prepared);
	snprintf(refusal, sizeof(refusal), "%s", kstrobe_last_error());
	error = kstrobe_table_compile(&input, &object->table);
	free(input.prepared);
	return error || !refused ? error : kstrobe_fail(refused, "%s", refusal);
}

static int keep_code(struct kstrobe_object *object)
{
	size_t i;

	for (i = 0; i < object->image->segments.nr; i++) {
		const GElf_Phdr *segment = &object->image->segments.at[i];

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
		    kstrobe_array_push(&object->code, *segment))
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_object_read(struct kstrobe_object *object, const struct kstrobe_object_opts *opts,
			const char *path, const char *root)
{
	static const struct kstrobe_extents no_functions;
	struct kstrobe_image *image = object->image;
	char table_error[256];
	int error, names_error;

	kstrobe_image_identify(image, object->build);
	if (!image->path)
		kstrobe_image_set_place(image, path, root);
	find_debug_file(object, opts, path, root);
	error = keep_code(object) ?: compile(object, opts);
	if (!error && image->bad_sections)
		error = kstrobe_fail(-EBADMSG, "its section headers are damaged");
	snprintf(table_error, sizeof(table_error), "%s", kstrobe_last_error());
	names_error = kstrobe_symbols_load(&object->symbols, image, object->debug,
					   object->table ? &object->table->functions :
					   &no_functions);

	if (image->fd >= 0 && !kstrobe_file_unchanged(image->fd, &object->status)) {
		forget_contents(object);
		object->build[0] = '\0';
		return kstrobe_fail(-ESTALE, "it was rewritten or removed while it was being read");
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

bool kstrobe_object_has_lines(struct kstrobe_object *object)
{
	return lines_of(object);
}

bool kstrobe_object_offset(const struct kstrobe_object *object, uint64_t address, uint32_t *offset)
{
	size_t i;

	for (i = 0; i < object->code.nr; i++) {
		const GElf_Phdr *segment = &object->code.at[i];

		if (address - segment->p_vaddr < segment->p_filesz) {
			*offset = address - segment->p_vaddr + segment->p_offset;
			return true;
		}
	}
	return false;
}
