// SPDX-License-Identifier: GPL-2.0-only
/* Programs whose code or threads change in ways that leave little trace. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "work.h"

#define CODE	(PROT_READ | PROT_EXEC)
#define PART	(1 << 16)

static char **arguments;

__attribute__((aligned(PART))) LEAF(far_hot)

/* Grows a copy of its own code in place, over a library that it has just unmapped. */
KEEP void growing(void)
{
	int own = open("/proc/self/exe", O_RDONLY), other = open(arguments[0], O_RDONLY);
	size_t offset;
	Dl_info place;

	dladdr(far_hot, &place);
	offset = (char *)far_hot - (char *)place.dli_fbase;
	for (int round = 0; round < 10; round++) {
		char *copy = mmap(NULL, offset + PART, CODE, MAP_PRIVATE, own, 0);

		mmap(copy + offset, PART, CODE, MAP_PRIVATE | MAP_FIXED, other, 0);
		munmap(copy + offset, PART);
		if (mremap(copy, offset, offset + PART, 0) != copy)
			exit(2);
		REPEAT_FOR(60)
			((void (*)(void))(copy + offset))();
		munmap(copy, offset + PART);
	}
}

INLINE void *load_copy(const char *from, const char *to)
{
	int source = open(from, O_RDONLY), copy = open(to, O_WRONLY | O_CREAT, 0700);

	if (sendfile(copy, source, NULL, 1 << 20) <= 0 || close(copy))
		exit(2);
	return dlopen(to, RTLD_NOW);
}

/* At the start of a second, writes one library and then another to one file, and runs the second. */
KEEP void rewriting(void)
{
	void (*run)(void);

	for (time_t second = time(NULL); time(NULL) == second;)
		usleep(1000);
	dlclose(load_copy(arguments[0], arguments[2]));
	run = dlsym(load_copy(arguments[1], arguments[2]), "plugin_run");
	REPEAT()
		run();
}

static void *replace_process(void *unused)
{
	printf("%d\n", gettid());
	fflush(stdout);
	close(open("gate", O_RDONLY));
	execv(arguments[0], arguments);
	exit(2);
}

/* A second thread prints its id, waits for the FIFO "gate", and then runs a program. */
KEEP void exec_from_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, replace_process, NULL);
	pause();
}

MAIN(MODE(growing), MODE(rewriting), MODE(exec_from_thread))
