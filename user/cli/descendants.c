// SPDX-License-Identifier: GPL-2.0-only
/* Finds the processes that a target had started before the recording, which -p does not follow. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/descendants.h"
#include "os/files.h"

/* The message spells out a list of up to this many ids. */
#define MAX_LISTED 32

struct process {
	uint32_t pid, parent;
	bool is_target, is_ours;
};

struct processes {
	struct process *at;
	size_t nr, room;
};

/* Returns false for a process that has exited. */
static bool read_parent(struct process *process)
{
	int fd = kstrobe_open_proc(process->pid, "status", O_RDONLY);
	char text[512] = "";
	const char *field;
	bool is_read;

	if (fd < 0)
		return false;
	is_read = read(fd, text, sizeof(text) - 1) > 0;
	close(fd);
	field = strstr(text, "\nPPid:");
	if (!is_read || !field || strstr(text, "\nState:\tZ"))
		return false;
	process->parent = strtoul(field + strlen("\nPPid:"), NULL, 10);
	return true;
}

static int list_processes(struct processes *processes)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;
	int error = 0;

	if (!proc)
		return 0;
	while (!error && (entry = readdir(proc))) {
		struct process process = { .pid = strtoul(entry->d_name, NULL, 10) };

		if (process.pid && read_parent(&process))
			error = kstrobe_array_push(processes, process);
	}
	closedir(proc);
	return error;
}

static int by_pid(const void *a, const void *b)
{
	const struct process *left = a, *right = b;

	return COMPARE(left->pid, right->pid);
}

static struct process *find_process(const struct processes *processes, uint32_t pid)
{
	const struct process key = { .pid = pid };

	return processes->nr ? bsearch(&key, processes->at, processes->nr, sizeof(key), by_pid) : NULL;
}

/* The list is not a snapshot, so an id that was reused meanwhile could close a loop in it. */
static bool descends_from_target(const struct processes *processes, const struct process *process)
{
	size_t steps;

	for (steps = 0; process && steps < processes->nr; steps++) {
		if (process->is_target)
			return true;
		process = find_process(processes, process->parent);
	}
	return false;
}

int descendants_find(const struct id_list *targets, struct id_list *found)
{
	struct processes processes = { 0 };
	int error = list_processes(&processes);
	struct process *process;
	size_t i;

	kstrobe_array_sort(&processes, by_pid);
	for (i = 0; i < targets->nr; i++) {
		process = find_process(&processes, targets->at[i]);
		if (process)
			process->is_target = true;
	}
	for (process = find_process(&processes, getpid()); process && !process->is_ours;
	     process = find_process(&processes, process->parent))
		process->is_ours = true;

	for (i = 0; i < processes.nr && !error; i++) {
		process = &processes.at[i];
		if (!process->is_target && !process->is_ours && descends_from_target(&processes, process))
			error = kstrobe_array_push(found, process->pid);
	}
	free(processes.at);
	return error;
}

static char *append_ids(char *end, const struct id_list *ids)
{
	size_t i;

	for (i = 0; i < ids->nr; i++)
		end += sprintf(end, ",%" PRIu32, ids->at[i]);
	return end;
}

void descendants_mention(const struct id_list *targets, const struct id_list *descendants)
{
	char ids[MAX_LISTED * sizeof(",4294967295")], cure[sizeof(ids) + 8] = "--unit or --cgroup";

	if (!descendants->nr)
		return;
	if (targets->nr + descendants->nr <= MAX_LISTED) {
		append_ids(append_ids(ids, targets), descendants);
		snprintf(cure, sizeof(cure), "-p %s", ids + 1);
	}
	say("the target has %zu %s from before the start, which -p does not follow; to record %s too, give %s",
	    descendants->nr, descendants->nr == 1 ? "child process" : "child processes",
	    descendants->nr == 1 ? "it" : "them", cure);
}
