// SPDX-License-Identifier: GPL-2.0-only
/* Reads a session's files. */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "device/mapped.h"
#include "drain/loader.h"

int kstrobe_loader_create(int device, const struct kstrobe_object_opts *opts, struct kstrobe_loader **result)
{
	size_t tables_size = opts->tables ? strlen(opts->tables) + 1 : 0;
	struct kstrobe_loader *loader = malloc(sizeof(*loader) + tables_size);

	if (!loader)
		return kstrobe_no_memory();
	*loader = (struct kstrobe_loader) {
		.references = 1, .device = fcntl(device, F_DUPFD_CLOEXEC, 0), .opts = *opts,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	if (loader->device < 0) {
		int error = kstrobe_fail(kstrobe_errno(), "cannot copy a descriptor: %s", strerror(errno));

		free(loader);
		return error;
	}
	loader->opts.device = &loader->device;
	if (opts->tables)
		loader->opts.tables = memcpy(loader + 1, opts->tables, tables_size);
	kstrobe_runtime_files_init(&loader->runtime_files, loader->device);
	*result = loader;
	return 0;
}

struct kstrobe_loader *kstrobe_loader_get(struct kstrobe_loader *loader)
{
	loader->references++;
	return loader;
}

void kstrobe_loader_put(struct kstrobe_loader *loader)
{
	if (!loader || --loader->references)
		return;
	kstrobe_runtime_files_deinit(&loader->runtime_files);
	close(loader->device);
	pthread_mutex_destroy(&loader->lock);
	free(loader);
}

static struct kstrobe_contents *find_twin(struct kstrobe_loader *loader, const struct kstrobe_object *object)
{
	struct kstrobe_contents *twin;

	pthread_mutex_lock(&loader->lock);
	for (twin = loader->all; twin; twin = twin->next) {
		if (kstrobe_object_same(twin->object, object)) {
			twin->references++;
			break;
		}
	}
	pthread_mutex_unlock(&loader->lock);
	return twin;
}

/* Takes over @object. Returns NULL without memory. */
static struct kstrobe_contents *share(struct kstrobe_loader *loader, struct kstrobe_object *object)
{
	struct kstrobe_contents *contents = malloc(sizeof(*contents));

	if (!contents) {
		kstrobe_object_destroy(object);
		return NULL;
	}
	*contents = (struct kstrobe_contents) {
		.object = object, .dwarf_lock = PTHREAD_MUTEX_INITIALIZER, .loader = kstrobe_loader_get(loader), .references = 1,
	};
	pthread_mutex_lock(&loader->lock);
	contents->next = loader->all;
	loader->all = contents;
	pthread_mutex_unlock(&loader->lock);
	return contents;
}

int kstrobe_loader_read(struct kstrobe_loader *loader, uint32_t id, uint32_t pid, const char *path,
			struct kstrobe_contents **contents, char **warning)
{
	struct kstrobe_object_opts opts = loader->opts;
	struct kstrobe_object *object;
	struct kstrobe_image *image;
	char root[32];
	int error;

	*contents = NULL;
	error = kstrobe_mapped_open(loader->device, id, &image);
	if (error)
		return error == -ENOEXEC ? 0 : error;
	object = kstrobe_object_create(image);
	if (!object)
		return kstrobe_no_memory();
	/* This comes before the table, since a walk that is deferred cannot add a script's frames later. */
	if (loader->wants_scripts) {
		int found = kstrobe_runtime_load_layout(&loader->runtime_files, id, image);

		object->is_interpreter = found > 0;
		*warning = found < 0 ? strdup(kstrobe_last_error()) : NULL;
	}
	*contents = find_twin(loader, object);
	if (*contents) {
		kstrobe_object_destroy(object);
		return 0;
	}

	snprintf(root, sizeof(root), "/proc/%" PRIu32 "/root", pid);
	opts.no_dwarf |= id == loader->id_without_dwarf;
	error = kstrobe_object_read(object, &opts, path ? path : "", pid ? root : NULL);
	*contents = share(loader, object);
	return *contents ? error : kstrobe_no_memory();
}

/* Returns true if that was the last reference, and the list no longer has it. */
static bool drop_reference(struct kstrobe_contents *contents)
{
	struct kstrobe_loader *loader = contents->loader;
	struct kstrobe_contents **link = &loader->all;
	bool is_last;

	pthread_mutex_lock(&loader->lock);
	is_last = !--contents->references;
	if (is_last) {
		while (*link != contents)
			link = &(*link)->next;
		*link = contents->next;
	}
	pthread_mutex_unlock(&loader->lock);
	return is_last;
}

void kstrobe_contents_put(struct kstrobe_contents *contents)
{
	if (!contents || !drop_reference(contents))
		return;
	kstrobe_object_destroy(contents->object);
	kstrobe_loader_put(contents->loader);
	pthread_mutex_destroy(&contents->dwarf_lock);
	free(contents);
}
