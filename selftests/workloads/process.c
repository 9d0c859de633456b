// SPDX-License-Identifier: GPL-2.0-only
/* Processes that change their code, their name or their threads. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

#define CODE (PROT_READ | PROT_EXEC)

static char **arguments;

LEAF(hot)
LEAF(elsewhere)

#define TURN(name, milliseconds)		\
	KEEP void name(void (*run)(void))	\
	{					\
		REPEAT_FOR(milliseconds)	\
			run();			\
	}

TURN(long_turn, 60)
TURN(short_turn, 20)

/* Loads two libraries in turn. Each has a caller of its own, which shows which one a sample is in. */
KEEP void swapping(void)
{
	void (*run)(void), *last = NULL;

	for (int turn = 0; turn < 20; turn++) {
		void *library = dlopen(arguments[turn % 2], RTLD_NOW);

		run = dlsym(library, "plugin_run");
		if (turn && run != last)
			exit(2);
		last = run;
		(turn % 2 ? short_turn : long_turn)(run);
		dlclose(library);
	}
}

/* Maps the file that holds @function once more, and finds the function in the copy. */
INLINE char *map_copy(const char *path, void *function, size_t size, void (**copy)(void))
{
	char *base = mmap(NULL, size, CODE, MAP_PRIVATE, open(path, O_RDONLY), 0);
	Dl_info place;

	dladdr(function, &place);
	*copy = (void *)(base + ((char *)function - (char *)place.dli_fbase));
	return base;
}

/* Moves a copy of its own code on top of another file's, after working for so long beside both. */
INLINE void move_code(long milliseconds)
{
	const size_t size = 1 << 16;
	void (*unused)(void);
	void (*copy)(void);
	char *other = map_copy(arguments[0], elsewhere, size, &unused);
	char *own = map_copy("/proc/self/exe", hot, size, &copy);

	REPEAT_FOR(milliseconds)
		elsewhere();
	if (mremap(own, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, other) != other)
		exit(2);
	REPEAT_FOR(milliseconds + 300)
		((void (*)(void))((char *)copy - own + other))();
}

KEEP void moving(void)
{
	move_code(0);
}

KEEP void replacing(void)
{
	move_code(300);
}

KEEP void crowded(void)
{
	int other = open(arguments[0], O_RDONLY);

	for (int i = 0; i < 60000; i++) {
		if (mmap(NULL, 1, CODE, MAP_PRIVATE, other, 0) == MAP_FAILED)
			exit(2);
	}
	REPEAT()
		hot();
}

KEEP void *worker(void *leaf)
{
	REPEAT()
		((void (*)(void))leaf)();
	return NULL;
}

KEEP void orphaned(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, worker, hot);
	pthread_exit(NULL);
}

KEEP void *announced_worker(void *unused)
{
	printf("%d %d\n", getpid(), gettid());
	fflush(stdout);
	return worker(hot);
}

/* Prints its process id, and that of the thread that is in hot(). */
KEEP void two_threads(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, announced_worker, NULL);
	worker(elsewhere);
	pthread_join(thread, NULL);
}

/* Returns once its parent has gone, which is after a sampler has had time to see both. */
static void outlive(pid_t parent)
{
	REPEAT()
		elsewhere();
	kill(parent, SIGKILL);
	while (getppid() == parent)
		usleep(1000);
}

/* The work is done by a grandchild whose parent has gone: at once, if there is no argument. */
KEEP void forking(void)
{
	int done[2];
	char byte;

	if (pipe(done))
		exit(2);
	if (!fork()) {
		pid_t parent = getpid();

		if (!fork()) {
			if (arguments[0])
				outlive(parent);
			worker(hot);
		} else if (arguments[0]) {
			pause();
		}
		_exit(0);
	}
	close(done[1]);
	if (read(done[0], &byte, 1))
		exit(2);
}

KEEP void renamed(void)
{
	prctl(PR_SET_NAME, arguments[0]);
	worker(hot);
	STAY();
}

INLINE void pin(pthread_t thread, int cpu)
{
	cpu_set_t cpus = { 0 };

	CPU_SET(cpu, &cpus);
	pthread_setaffinity_np(thread, sizeof(cpus), &cpus);
}

/* Keeps interrupting the CPU of another thread, with TLB flushes. */
KEEP void flushing(void)
{
	pthread_t thread;

	pin(pthread_self(), 1);
	setenv("WORK_MS", "9999999", 1);
	pthread_create(&thread, NULL, worker, hot);
	pin(pthread_self(), 0);
	for (int i = 0; i < 100; i++) {
		char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		*(volatile char *)page = 1;
		usleep(2000);
		munmap(page, 1);
	}
}

LEAF(sixty)
LEAF(thirty)
LEAF(ten)

/* Prints its CPU time. The rounds vary, so that they cannot beat with the sampling. */
KEEP void shares(void)
{
	static void (*const tenths[])(void) = {
		sixty, sixty, sixty, sixty, sixty, sixty, thirty, thirty, thirty, ten,
	};

	/* A debug kernel is slow to tell the time. */
	REPEAT() {
		for (int i = 0; i < 32; i++)
			tenths[rand() % 10]();
	}
	printf("%ld\n", cpu_milliseconds());
}

MAIN(MODE(swapping), MODE(moving), MODE(replacing), MODE(crowded), MODE(orphaned),
	MODE(two_threads), MODE(forking), MODE(renamed), MODE(flushing), MODE(shares))
