// SPDX-License-Identifier: GPL-2.0-only
/* Reads files on a thread of its own, so that the rings keep draining meanwhile. */
#include <inttypes.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/log.h"
#include "device/device.h"
#include "record/loader.h"

#define DELETED " (deleted)"

static void append(struct kstrobe_jobs *jobs, struct kstrobe_job *job)
{
	job->next = NULL;
	*(jobs->first ? &jobs->last->next : &jobs->first) = job;
	jobs->last = job;
}

static struct kstrobe_job *take_first(struct kstrobe_jobs *jobs)
{
	struct kstrobe_job *job = jobs->first;

	if (job)
		jobs->first = job->next;
	return job;
}

static char *find_path(int device, uint32_t id)
{
	char path[PATH_MAX];

	if (kstrobe_device_file_path(device, id, path, sizeof(path)) < 0)
		return NULL;
	if (kstrobe_ends_with(path, DELETED))
		path[strlen(path) - strlen(DELETED)] = '\0';
	return strdup(path);
}

int kstrobe_open_mapped(int device, uint32_t id, struct kstrobe_image **image)
{
	struct kstrobe_ioc_file request = { .flags = KSTROBE_FILE_OPEN_PROXY, .file_id = id };
	int fd;

	if (id == KSTROBE_FILE_VDSO)
		return kstrobe_image_open(KSTROBE_VDSO_PATH, image);
	fd = kstrobe_device_call(device, KSTROBE_IOC_FILE_OPEN, &request);
	if (fd == -ESTALE)
		return kstrobe_fail(fd, "it was rewritten or removed before it could be read");
	if (fd < 0)
		return kstrobe_fail(fd, "cannot open it: %s", strerror(-fd));
	return kstrobe_image_open_fd(fd, image);
}

/* Some file systems make a new inode, and so a new id, each time a program runs. */
static struct kstrobe_object *get_twin(struct kstrobe_loader *loader,
				       const struct kstrobe_object *object)
{
	struct kstrobe_object *twin;

	pthread_mutex_lock(&loader->lock);
	for (twin = loader->objects; twin && !kstrobe_object_same(twin, object); twin = twin->next)
		;
	if (twin)
		twin->users++;
	pthread_mutex_unlock(&loader->lock);
	return twin;
}

static int load(struct kstrobe_loader *loader, struct kstrobe_job *job)
{
	struct kstrobe_object *object;
	struct kstrobe_image *image;
	char root[32];
	int error;

	job->path = find_path(loader->device, job->file_id);
	error = kstrobe_open_mapped(loader->device, job->file_id, &image);
	/* A JIT may keep its code in a file. */
	if (error)
		return error == -ENOEXEC ? 0 : error;
	object = kstrobe_object_create(image);
	if (!object)
		return kstrobe_no_memory();
	job->object = get_twin(loader, object);
	if (job->object) {
		kstrobe_object_destroy(object);
		return 0;
	}

	snprintf(root, sizeof(root), "/proc/%" PRIu32 "/root", job->pid);
	error = kstrobe_object_read(object, &loader->opts, job->path ?: "", job->pid ? root : NULL);
	pthread_mutex_lock(&loader->lock);
	object->users = 1;
	object->next = loader->objects;
	loader->objects = object;
	pthread_mutex_unlock(&loader->lock);
	job->object = object;
	return error;
}

static void *work(void *context)
{
	struct kstrobe_loader *loader = context;

	pthread_mutex_lock(&loader->lock);
	while (!loader->quit) {
		struct kstrobe_job *job = take_first(&loader->waiting);

		if (!job) {
			pthread_cond_wait(&loader->changed, &loader->lock);
			continue;
		}
		pthread_mutex_unlock(&loader->lock);
		if (load(loader, job))
			job->problem = strdup(kstrobe_last_error());

		pthread_mutex_lock(&loader->lock);
		append(&loader->done, job);
		loader->nr_unfinished--;
		eventfd_write(loader->event, 1);
		pthread_cond_broadcast(&loader->changed);
	}
	pthread_mutex_unlock(&loader->lock);
	return NULL;
}

int kstrobe_loader_init(struct kstrobe_loader *loader, int device,
			const struct kstrobe_object_opts *opts)
{
	sigset_t all, old;
	int error;

	*loader = (struct kstrobe_loader) {
		.device = device,
		.opts = *opts,
		.event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	if (loader->event < 0)
		return kstrobe_fail(kstrobe_errno(), "cannot make an eventfd: %s", strerror(errno));

	/* Signals are the caller's business. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	error = pthread_create(&loader->thread, NULL, work, loader);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (error) {
		close(loader->event);
		return kstrobe_fail(-error, "cannot start a thread: %s", strerror(error));
	}
	loader->running = true;
	return 0;
}

void kstrobe_loader_deinit(struct kstrobe_loader *loader)
{
	struct kstrobe_job *job;

	if (!loader->running)
		return;
	pthread_mutex_lock(&loader->lock);
	loader->quit = true;
	pthread_cond_broadcast(&loader->changed);
	pthread_mutex_unlock(&loader->lock);
	pthread_join(loader->thread, NULL);

	while ((job = take_first(&loader->waiting) ?: take_first(&loader->done)))
		kstrobe_job_destroy(loader, job);
	close(loader->event);
}

int kstrobe_loader_submit(struct kstrobe_loader *loader, uint32_t file_id, uint32_t pid)
{
	struct kstrobe_job *job = malloc(sizeof(*job));

	if (!job)
		return kstrobe_no_memory();
	*job = (struct kstrobe_job) { .file_id = file_id, .pid = pid };
	pthread_mutex_lock(&loader->lock);
	append(&loader->waiting, job);
	loader->nr_unfinished++;
	pthread_cond_broadcast(&loader->changed);
	pthread_mutex_unlock(&loader->lock);
	return 0;
}

struct kstrobe_job *kstrobe_loader_take(struct kstrobe_loader *loader, bool wait)
{
	struct kstrobe_job *job;
	eventfd_t count;

	pthread_mutex_lock(&loader->lock);
	while (wait && !loader->done.first && loader->nr_unfinished)
		pthread_cond_wait(&loader->changed, &loader->lock);
	job = take_first(&loader->done);
	if (job && !loader->done.first)
		eventfd_read(loader->event, &count);
	pthread_mutex_unlock(&loader->lock);
	return job;
}

void kstrobe_job_destroy(struct kstrobe_loader *loader, struct kstrobe_job *job)
{
	kstrobe_loader_put(loader, job->object);
	free(job->path);
	free(job->problem);
	free(job);
}

void kstrobe_loader_put(struct kstrobe_loader *loader, struct kstrobe_object *object)
{
	struct kstrobe_object **link = &loader->objects;
	bool last;

	if (!object)
		return;
	pthread_mutex_lock(&loader->lock);
	last = !--object->users;
	if (last) {
		while (*link != object)
			link = &(*link)->next;
		*link = object->next;
	}
	pthread_mutex_unlock(&loader->lock);
	if (last)
		kstrobe_object_destroy(object);
}
