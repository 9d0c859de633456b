/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads files on a thread of its own, so that the rings keep draining meanwhile. */
#ifndef KSTROBE_RECORD_LOADER_H
#define KSTROBE_RECORD_LOADER_H

#include <pthread.h>

#include "object/object.h"

struct kstrobe_job {
	struct kstrobe_job *next;
	uint32_t file_id;
	uint32_t pid;			/* one that maps the file, or 0 */

	/* The results. Each may be NULL, and the taker owns them. */
	char *path;
	char *problem;
	struct kstrobe_object *object;
};

struct kstrobe_jobs {
	struct kstrobe_job *first, *last;
};

struct kstrobe_loader {
	int device;
	struct kstrobe_object_opts opts;
	int event;			/* readable when a job is done */
	pthread_t thread;
	bool running;

	pthread_mutex_t lock;		/* for the rest, and for the objects' users */
	pthread_cond_t changed;
	struct kstrobe_jobs waiting, done;
	size_t nr_unfinished;
	struct kstrobe_object *objects;
	bool quit;
};

/* Opens a file of the session, by its id. */
int kstrobe_open_mapped(int device, uint32_t id, struct kstrobe_image **image);

int kstrobe_loader_init(struct kstrobe_loader *loader, int device,
			const struct kstrobe_object_opts *opts);
/* Every object has been put. */
void kstrobe_loader_deinit(struct kstrobe_loader *loader);

int kstrobe_loader_submit(struct kstrobe_loader *loader, uint32_t file_id, uint32_t pid);
/* A finished job, for kstrobe_job_destroy(). With @wait, NULL means that none is left. */
struct kstrobe_job *kstrobe_loader_take(struct kstrobe_loader *loader, bool wait);
void kstrobe_job_destroy(struct kstrobe_loader *loader, struct kstrobe_job *job);
void kstrobe_loader_put(struct kstrobe_loader *loader, struct kstrobe_object *object);

#endif
