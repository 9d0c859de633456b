// SPDX-License-Identifier: GPL-2.0-only
/* An ELF file and what is known of it: its symbols, its unwind table and its source lines. */
#include "base/log.h"
#include "device/device.h"
#include "elf/debugfile.h"
#include "elf/gotable.h"
#include "elf/rseq.h"
#include "elf/section.h"
#include "os/files.h"
#include "symbol/folding.h"
#include "symbol/object.h"
#include "table/cache.h"
#include "table/prepared.h"

struct kstrobe_object *kstrobe_object_create(struct kstrobe_image *image)
{
	struct kstrobe_object *object = calloc(1, sizeof(*object));

	if (!object) {
		kstrobe_image_close(image);
		return NULL;
	}
	object->image = image;
	object->machine = kstrobe_image_machine(image);
	if (image->fd >= 0)
		fstat(image->fd, &object->status);
	object->has_build_id = image->build_id_size;
	kstrobe_build_id_text(image->build_id, image->build_id_size, object->build);
	if (object->has_build_id)
		object->names_crc = kstrobe_image_names_crc(image);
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
	object->has_dwarf = false;
}

void kstrobe_object_destroy(struct kstrobe_object *object)
{
	if (!object)
		return;
	forget_contents(object);
	free(object->segments.at);
	free(object->plt_sections.at);
	free(object->rseq_sections.at);
	free(object);
}

/*
 * A build id alone would confuse a program with its stripped or patched copy. The times are no proof
 * either, since files that are written within one tick, or by a reproducible build, share theirs.
 */
bool kstrobe_object_same(const struct kstrobe_object *a, const struct kstrobe_object *b)
{
	return a->has_build_id && !strcmp(a->build, b->build) && a->names_crc == b->names_crc &&
	       a->status.st_size == b->status.st_size && a->status.st_uid == b->status.st_uid &&
	       a->status.st_mtim.tv_sec == b->status.st_mtim.tv_sec &&
	       a->status.st_mtim.tv_nsec == b->status.st_mtim.tv_nsec;
}

static void open_debug_file(struct kstrobe_object *object, const char *path, const char *root,
			    const int *device)
{
	object->debug = kstrobe_debugfile_find(object->image, "", path);
	if (!object->debug && root)
		object->debug = kstrobe_debugfile_find(object->image, root, path);
	if (!object->debug)
		return;
	/*
	 * The debug file may stay open for the whole recording, and must not keep its mount busy.
	 */
	if (device)
		kstrobe_device_swap_for_proxy(*device, object->debug->fd);
	fstat(object->debug->fd, &object->debug_status);
}

static struct kstrobe_image *dwarf_image(struct kstrobe_object *object)
{
	if (object->debug && kstrobe_lines_present(object->debug))
		return object->debug;
	return kstrobe_lines_present(object->image) ? object->image : NULL;
}

/* A prepared table that is refused is an error, but the other sources still make a table. */
static int compile_table(struct kstrobe_object *object, const struct kstrobe_object_opts *opts)
{
	struct kstrobe_table_input input = {
		.image = object->image,
		.debug = object->debug,
		.origins = KSTROBE_ALL_ORIGINS,
		.max_rows = opts->max_rows,
	};
	char refusal[PATH_MAX];
	int error, refused = 0;

	/* A program for another machine, as under an emulator, is no error. It only gets no table. */
	if (!opts->machine || !object->machine ||
	    (object->machine->isa != opts->machine->isa && object->machine->isa != kstrobe_machine_32(opts->machine)->isa))
		return 0;
	if (opts->tables && *object->build)
		refused = kstrobe_prepared_read(opts->tables, object->image, object->build,
						&input.prepared);
	if (refused)
		snprintf(refusal, sizeof(refusal), "%s", kstrobe_last_error());

	if (opts->table_cache && !input.prepared && *object->build)
		error = kstrobe_table_cache_get(opts->table_cache, &input, object->build, &object->table);
	else
		error = kstrobe_table_compile(&input, &object->table);
	free(input.prepared);
	if (error)
		return error;
	if (refused)
		return kstrobe_fail(refused, "%s", refusal);
	return 0;
}

/* The object needs its own copy of the segments, since it may close the image. */
static int copy_segments(struct kstrobe_object *object)
{
	const struct kstrobe_segments *segments = &object->image->segments;

	return kstrobe_array_append(&object->segments, segments->at, segments->nr);
}

/* A file whose table fails still gets its symbols. The table's error is then the one returned. */
static int read_table_and_symbols(struct kstrobe_object *object,
				  const struct kstrobe_object_opts *opts)
{
	static const struct kstrobe_extents no_functions;
	int error, table_error = compile_table(object, opts);
	char message[PATH_MAX];

	if (!table_error && object->image->bad_sections)
		table_error = kstrobe_fail(-EBADMSG, "its section headers are damaged");
	if (table_error)
		snprintf(message, sizeof(message), "%s", kstrobe_last_error());

	error = kstrobe_symbols_load(&object->symbols, object->image, object->debug,
				     object->table ? &object->table->functions : &no_functions);
	if (table_error)
		return kstrobe_fail(table_error, "%s", message);
	return error;
}

int kstrobe_object_read(struct kstrobe_object *object, const struct kstrobe_object_opts *opts,
			const char *path, const char *root)
{
	struct kstrobe_image *image = object->image;
	int error;

	kstrobe_image_identify(image, object->build);
	if (!image->path)
		kstrobe_image_set_path(image, path, root);
	open_debug_file(object, path, root, opts->device);
	object->linker_can_fold = kstrobe_linker_can_fold(image) ||
				  (object->debug && kstrobe_linker_can_fold(object->debug));
	error = copy_segments(object);
	if (!error)
		error = read_table_and_symbols(object, opts);

	if (image->fd >= 0 && !kstrobe_file_unchanged(image->fd, &object->status)) {
		forget_contents(object);
		object->build[0] = '\0';
		return kstrobe_fail(-ESTALE, "it was rewritten or removed while it was being read");
	}
	object->has_dwarf = !opts->no_dwarf && dwarf_image(object);
	if (!object->has_dwarf)
		close_images(object);
	return error;
}

static int list_plt_sections(struct kstrobe_image *image, struct kstrobe_extents *extents)
{
	struct kstrobe_section section = { 0 };
	struct kstrobe_extent extent;

	while (kstrobe_image_next_section(image, &section)) {
		if (section.name[0] != '.' || !strstr(section.name, "plt"))
			continue;
		if (kstrobe_image_code_extent(image, section.header.sh_addr, section.header.sh_size,
					      &extent) && kstrobe_array_push(extents, extent))
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_object_read_for_probes(struct kstrobe_object *object, const char *path,
				   const char *root)
{
	struct kstrobe_image *image = object->image;

	kstrobe_image_set_path(image, path, root);
	open_debug_file(object, path, root, NULL);
	object->has_dwarf = dwarf_image(object);
	object->is_go = kstrobe_image_is_go(image);
	if (copy_segments(object) || list_plt_sections(image, &object->plt_sections) ||
	    kstrobe_rseq_list(image, &object->rseq_sections))
		return -ENOMEM;
	return kstrobe_symbols_load_aliases(&object->symbols, image, object->debug);
}

/* libdw reads all that it needs at once. What it has read counts if the file is still the same. */
struct kstrobe_lines *kstrobe_object_lines(struct kstrobe_object *object)
{
	const struct stat *status;
	struct kstrobe_image *image;

	if (object->tried_lines || !object->has_dwarf)
		return object->lines;
	object->tried_lines = true;
	image = dwarf_image(object);
	if (!image)
		return NULL;
	status = image == object->debug ? &object->debug_status : &object->status;

	object->lines = kstrobe_lines_create(image);
	if (!kstrobe_file_unchanged(image->fd, status)) {
		kstrobe_lines_destroy(object->lines);
		object->lines = NULL;
	}
	return object->lines;
}
