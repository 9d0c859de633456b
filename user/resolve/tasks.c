// SPDX-License-Identifier: GPL-2.0-only
/* Finds the labels of each sample. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "os/files.h"
#include "resolve/tasks.h"

#define NAME_SIZE 17

void kstrobe_tasks_init(struct kstrobe_tasks *tasks, struct kstrobe_profile *profile)
{
	*tasks = (struct kstrobe_tasks) { .profile = profile };
}

void kstrobe_tasks_deinit(struct kstrobe_tasks *tasks)
{
	kstrobe_pairs_deinit(&tasks->comms);
	kstrobe_cgroups_deinit(&tasks->cgroups);
	kstrobe_tally_deinit(&tasks->known);
	kstrobe_tally_deinit(&tasks->paths);
	kstrobe_tally_deinit(&tasks->processes);
}

/* A process has the name of its first thread. If it has gone unseen, the sampled thread's @own name has to do. */
static int name_process(struct kstrobe_tasks *tasks, const struct kstrobe_sample *sample, int own)
{
	int fd, name = kstrobe_tally_recall(&tasks->processes, sample->pid, sample->space);
	char text[NAME_SIZE];
	ssize_t size = 0;

	if (sample->pid == sample->tid)
		return kstrobe_tally_remember(&tasks->processes, sample->pid, sample->space, own);
	if (name >= 0)
		return name;
	fd = kstrobe_open_proc(sample->pid, "comm", O_RDONLY);
	if (fd >= 0) {
		size = read(fd, text, sizeof(text));
		close(fd);
	}
	name = size > 0 ? kstrobe_strings_intern(&tasks->profile->strings, text, size - 1) : own;
	return kstrobe_tally_remember(&tasks->processes, sample->pid, sample->space, name);
}

static int name_cgroup(struct kstrobe_tasks *tasks, const struct kstrobe_sample *sample)
{
	int string = kstrobe_tally_recall(&tasks->paths, sample->cgroup, 0);
	char path[PATH_MAX];

	if (string < 0) {
		bool found = kstrobe_cgroup_by_id(&tasks->cgroups, sample->cgroup, path);

		string = kstrobe_profile_string(tasks->profile, found ? path : NULL);
		string = kstrobe_tally_remember(&tasks->paths, sample->cgroup, 0, string);
	}
	if (string)
		return string;
	kstrobe_cgroup_by_thread(sample->tid, path);
	return kstrobe_profile_string(tasks->profile, path);
}

static int describe(struct kstrobe_tasks *tasks, const struct kstrobe_sample *sample)
{
	int name, process, cgroup;

	name = kstrobe_strings_intern(&tasks->profile->strings, sample->comm,
				      strnlen(sample->comm, sizeof(sample->comm)));
	process = name < 0 ? name : name_process(tasks, sample, name);
	cgroup = name_cgroup(tasks, sample);
	if (process < 0 || cgroup < 0)
		return -ENOMEM;
	return kstrobe_profile_task(tasks->profile, &(struct kstrobe_task) {
		.pid = sample->pid, .tid = sample->tid, .name = name, .process = process, .cgroup = cgroup });
}

int kstrobe_tasks_switch_to(struct kstrobe_tasks *tasks, const struct kstrobe_sample *sample)
{
	uint64_t comm[2], ids = (uint64_t)sample->pid << 32 | sample->tid;
	int task, number;

	memcpy(comm, sample->comm, sizeof(comm));
	number = kstrobe_pairs_intern(&tasks->comms, comm[0], comm[1]);
	if (number < 0)
		return number;
	task = kstrobe_tally_recall(&tasks->known, ids, sample->cgroup << 32 | number);
	if (task < 0)
		task = kstrobe_tally_remember(&tasks->known, ids, sample->cgroup << 32 | number, describe(tasks, sample));
	if (task < 0)
		return task;

	tasks->has_last = true;
	tasks->last_key = (struct kstrobe_task_key) { .pid = sample->pid, .tid = sample->tid, .cgroup = sample->cgroup };
	memcpy(tasks->last_key.comm, comm, sizeof(comm));
	tasks->last_task = task;
	tasks->last_name = kstrobe_profile_get_task(tasks->profile, task)->name;
	return 0;
}
