// SPDX-License-Identifier: GPL-2.0-only
/* Keeps what the runtimes have learnt from a session's files. */
#include "device/mapped.h"
#include "runtime/files.h"

/* A long recording sees ever more ids, so all are forgotten once there are this many. */
#define MAX_FILES 16384

void kstrobe_runtime_files_init(struct kstrobe_runtime_files *files, int device)
{
	*files = (struct kstrobe_runtime_files) { .device = device, .lock = PTHREAD_MUTEX_INITIALIZER };
}

static void forget_all(struct kstrobe_runtime_files *files)
{
	while (files->files.nr)
		free(files->files.at[--files->files.nr].contents);
	kstrobe_pairs_deinit(&files->ids);
	files->ids = (struct kstrobe_pairs) { 0 };
}

void kstrobe_runtime_files_deinit(struct kstrobe_runtime_files *files)
{
	forget_all(files);
	free(files->files.at);
	pthread_mutex_destroy(&files->lock);
}

static struct kstrobe_known_file *find(struct kstrobe_runtime_files *files, uint32_t id)
{
	int index = kstrobe_pairs_find(&files->ids, id, 0);

	return index < 0 ? NULL : &files->files.at[index];
}

/* Without memory, the file is only looked at again. */
static void remember(struct kstrobe_runtime_files *files, uint32_t id, const struct kstrobe_runtime *runtime)
{
	pthread_mutex_lock(&files->lock);
	if (files->files.nr >= MAX_FILES)
		forget_all(files);
	if (!find(files, id) && !kstrobe_array_reserve(&files->files, files->files.nr + 1) &&
	    kstrobe_pairs_add(&files->ids, id, 0) >= 0)
		files->files.at[files->files.nr++] = (struct kstrobe_known_file) { .runtime = runtime };
	pthread_mutex_unlock(&files->lock);
}

static const struct kstrobe_runtime *recognize(const char *path)
{
	size_t i;

	for (i = 0; i < KSTROBE_NR_RUNTIMES; i++) {
		if (kstrobe_runtimes[i]->recognizes && kstrobe_runtimes[i]->recognizes(path))
			return kstrobe_runtimes[i];
	}
	return NULL;
}

const struct kstrobe_runtime *kstrobe_runtime_of_file(struct kstrobe_runtime_files *files, uint32_t id)
{
	const struct kstrobe_runtime *runtime = NULL;
	const struct kstrobe_known_file *known;
	char *path;

	pthread_mutex_lock(&files->lock);
	known = find(files, id);
	if (known)
		runtime = known->runtime;
	pthread_mutex_unlock(&files->lock);
	if (known)
		return runtime;

	path = kstrobe_mapped_path(files->device, id);
	if (path)
		runtime = recognize(path);
	free(path);
	remember(files, id, runtime);
	return runtime;
}

static bool recall_contents(struct kstrobe_runtime_files *files, uint32_t id,
			    struct kstrobe_runtime_file *contents)
{
	const struct kstrobe_known_file *known;
	bool is_known;

	pthread_mutex_lock(&files->lock);
	known = find(files, id);
	is_known = known && known->contents;
	if (is_known)
		*contents = *known->contents;
	pthread_mutex_unlock(&files->lock);
	return is_known;
}

static void remember_contents(struct kstrobe_runtime_files *files, const struct kstrobe_runtime *runtime,
			      uint32_t id, const struct kstrobe_runtime_file *contents)
{
	struct kstrobe_known_file *known;

	remember(files, id, runtime);
	pthread_mutex_lock(&files->lock);
	known = find(files, id);
	if (known && !known->contents) {
		known->contents = malloc(sizeof(*contents));
		if (known->contents)
			*known->contents = *contents;
	}
	pthread_mutex_unlock(&files->lock);
}

int kstrobe_runtime_read_file(struct kstrobe_runtime_files *files, const struct kstrobe_runtime *runtime,
			      uint32_t id, struct kstrobe_runtime_file *contents)
{
	struct kstrobe_image *image;
	int error;

	if (recall_contents(files, id, contents))
		return 0;
	error = kstrobe_mapped_open(files->device, id, &image);
	if (error)
		return error;
	*contents = (struct kstrobe_runtime_file) { 0 };
	error = runtime->read_file(image, contents);
	kstrobe_image_close(image);
	if (!error)
		remember_contents(files, runtime, id, contents);
	return error;
}

int kstrobe_runtime_load_layout(struct kstrobe_runtime_files *files, uint32_t id, struct kstrobe_image *image)
{
	const struct kstrobe_runtime *const *runtime = kstrobe_runtimes;
	struct kstrobe_runtime_file contents = { 0 };
	int error;

	while (!(*runtime)->is_in || !(*runtime)->is_in(image)) {
		if (++runtime == kstrobe_runtimes + KSTROBE_NR_RUNTIMES)
			return 0;
	}
	if (kstrobe_image_word_size(image) != sizeof(uint64_t))
		return kstrobe_fail(-ENOTSUP, "it is a 32-bit interpreter, so only its native frames are kept");
	error = (*runtime)->read_file(image, &contents);
	if (error)
		return error;
	remember_contents(files, *runtime, id, &contents);
	error = (*runtime)->load_layout(files->device, id, &contents);
	if (error && error != -ENOENT && error != -EEXIST)
		return kstrobe_fail(error, "the module refused its layout: %s", strerror(-error));
	return 1;
}
