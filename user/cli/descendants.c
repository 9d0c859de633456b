// SPDX-License-Identifier: GPL-2.0-only
/* Finds processes in /proc: those of a name, and those that a target had started before the recording. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/descendants.h"
#include "os/files.h"

#define COMM_LENGTH 15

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

static int by_pid(const void *a, const void *b)
{
	const struct process *left = a, *right = b;

	return COMPARE(left->pid, right->pid);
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
	kstrobe_array_sort(processes, by_pid);
	return error;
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
		if (!process->is_target && !process->is_ours && process->parent != (uint32_t)getpid() &&
		    descends_from_target(&processes, process))
			error = kstrobe_array_push(found, process->pid);
	}
	free(processes.at);
	return error;
}

/* Reads the first word of /proc/PID/@name, which ends at a NUL or at the end of a line. */
static const char *read_word(uint32_t pid, const char *name, char text[PATH_MAX])
{
	int fd = kstrobe_open_proc(pid, name, O_RDONLY);
	ssize_t size = fd >= 0 ? read(fd, text, PATH_MAX - 1) : 0;

	if (fd >= 0)
		close(fd);
	text[MAX(size, 0)] = '\0';
	*strchrnul(text, '\n') = '\0';
	return text;
}

/* The kernel cuts a name to 15 bytes. The command line is not read, since that waits for a process that hangs. */
static bool is_named(uint32_t pid, const char *name)
{
	char path[32], text[PATH_MAX];
	const char *comm = read_word(pid, "comm", text);
	char file[PATH_MAX];
	ssize_t size;

	if (!fnmatch(name, comm, 0))
		return true;
	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/exe", pid);
	size = readlink(path, file, sizeof(file) - 1);
	file[MAX(size, 0)] = '\0';
	/* The kernel cuts a long name short. If it is a script's, then the program's file cannot supply the rest. */
	if (strlen(comm) == COMM_LENGTH && !kstrobe_starts_with(kstrobe_basename(file), comm) && kstrobe_starts_with(name, comm))
		return true;
	return size > 0 && !fnmatch(name, strchr(name, '/') ? file : kstrobe_basename(file), 0);
}

int processes_find_named(const char *name, struct id_list *found)
{
	struct processes processes = { 0 };
	int error = list_processes(&processes);
	uint32_t self = getpid();
	size_t i;

	for (i = 0; i < processes.nr && !error; i++) {
		const struct process *process = &processes.at[i];

		if (process->pid != self && process->parent != self && is_named(process->pid, name))
			error = kstrobe_array_push(found, process->pid);
	}
	free(processes.at);
	return error;
}

void descendants_mention(const struct id_list *descendants)
{
	if (descendants->nr)
		say("the target has %zu %s from before the start; to include %s, give --children", descendants->nr,
		    descendants->nr == 1 ? "child process" : "child processes", descendants->nr == 1 ? "it" : "them");
}
