// SPDX-License-Identifier: GPL-2.0-only
/* Prints the mean nanoseconds of each thing that a session hooks. It is static, so exec waits for no file. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 200

static int own_file;

static void fork_alone(void)
{
	if (!fork())
		_exit(0);
	wait(NULL);
}

static void fork_and_exec(void)
{
	if (!fork())
		_exit(execl("/proc/self/exe", "chores", "none", NULL));
	wait(NULL);
}

static void map(int protection)
{
	void *memory = mmap(NULL, 1, protection, MAP_PRIVATE, own_file, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	munmap(memory, 1);
}

static void map_data(void)
{
	map(PROT_READ);
}

static void map_code(void)
{
	map(PROT_READ | PROT_EXEC);
}

static void measure(const char *name, void (*chore)(void))
{
	struct timespec start, end;

	chore();
	clock_gettime(CLOCK_MONOTONIC, &start);
	for (int i = 0; i < ROUNDS; i++)
		chore();
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%s %ld\n", name,
	       ((end.tv_sec - start.tv_sec) * 1000000000L + end.tv_nsec - start.tv_nsec) / ROUNDS);
}

int main(int argc, char **argv)
{
	if (argc > 1)
		return 0;
	own_file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	measure("fork", fork_alone);
	measure("exec", fork_and_exec);
	measure("data", map_data);
	measure("code", map_code);
	return 0;
}
