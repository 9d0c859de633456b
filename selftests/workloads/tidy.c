// SPDX-License-Identifier: GPL-2.0-only
/*
 * Uses a file as code, and then does something that works only if nothing holds the file any more.
 * It prints how many rounds failed.
 *
 * usage: tidy MODE ROUNDS PROGRAM
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define COPY "disk/copy"

static const char *program;

/* Returns the new file, open for writing, or -1 if there was no room for @size bytes. */
static int copy_program(off_t size)
{
	int to = open(COPY, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0755);
	int from = open(program, O_RDONLY | O_CLOEXEC);
	static const char padding[65536];
	ssize_t done;

	if (from < 0 || to < 0)
		err(1, "cannot copy %s", program);
	while ((done = sendfile(to, from, NULL, 1 << 20)) > 0)
		;
	while (done >= 0 && lseek(to, 0, SEEK_CUR) < size)
		done = write(to, padding, sizeof(padding));
	close(from);
	if (done >= 0)
		return to;
	close(to);
	return -1;
}

static void map_briefly(int file)
{
	void *code = mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);

	if (code == MAP_FAILED)
		err(1, "mmap");
	munmap(code, 4096);
	close(file);
}

static bool runs(void)
{
	static char *const arguments[] = { COPY, NULL };
	int status;
	pid_t child;

	return !posix_spawn(&child, COPY, NULL, NULL, arguments, environ) &&
	       waitpid(child, &status, 0) == child && !status;
}

static bool can_lock(void)
{
	int file = copy_program(0);
	bool locked;

	flock(file, LOCK_EX);
	map_briefly(file);
	file = open(COPY, O_RDONLY);
	locked = !flock(file, LOCK_EX | LOCK_NB);
	close(file);
	return locked;
}

static bool can_run(void)
{
	map_briefly(copy_program(0));
	return runs();
}

/* The disk has room for only one such copy. */
static bool has_room(void)
{
	int file = copy_program(3 << 20);

	return file >= 0 && !close(file) && runs();
}

static void close_and_run(int file)
{
	close(file);
	runs();
}

/*
 * Moving code makes the module scan the child's mappings, and they are many, so that takes long.
 * Each child exits a little later than the last, so some exit in the middle of the scan.
 */
static void exit_during_a_scan(int file)
{
	const size_t page = getpagesize();
	static useconds_t delay;
	char *code;

	delay += 250;
	if (fork()) {
		close(file);
		wait(NULL);
		return;
	}
	for (int i = 0; i < 3000; i++)
		mmap(NULL, page, PROT_READ, MAP_PRIVATE, file, 0);
	code = mmap(NULL, page, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
	if (mremap(code, page, page, MREMAP_MAYMOVE | MREMAP_FIXED, code + page) == MAP_FAILED)
		err(1, "mremap");
	usleep(delay);
	_exit(0);
}

static bool can_unmount_after(void (*use)(int file))
{
	if (mount("none", "disk", "tmpfs", 0, NULL))
		err(1, "mount");
	use(copy_program(0));
	if (!umount("disk"))
		return true;
	umount2("disk", MNT_DETACH);
	return false;
}

static bool can_unmount_mapped(void)
{
	return can_unmount_after(map_briefly);
}

static bool can_unmount_run(void)
{
	return can_unmount_after(close_and_run);
}

static bool can_unmount_scanned(void)
{
	return can_unmount_after(exit_during_a_scan);
}

/* A block device opens exclusively only once its file system has been shut down. */
static bool can_pull_disk(void)
{
	const char *device = getenv("DEVICE");
	bool pulled;
	int fd;

	if (mount(device, "disk", "ext4", MS_RDONLY, NULL) || !runs())
		err(1, "cannot run the program from %s", device);
	pulled = !umount("disk");
	if (!pulled)
		warn("umount");
	umount2("disk", MNT_DETACH);
	fd = open(device, O_RDONLY | O_EXCL);
	if (fd < 0)
		warn("%s", device);
	close(fd);
	return pulled && fd >= 0;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		bool (*round)(void);
	} modes[] = {
		{ "lock", can_lock }, { "run", can_run }, { "room", has_room },
		{ "unmount-mapped", can_unmount_mapped }, { "unmount-run", can_unmount_run },
		{ "unmount-scanned", can_unmount_scanned }, { "pull", can_pull_disk }, { NULL },
	};
	int mode = 0, failed = 0, rounds;

	while (argc == 4 && modes[mode].name && strcmp(modes[mode].name, argv[1]) != 0)
		mode++;
	if (argc != 4 || !modes[mode].name)
		errx(2, "usage: tidy MODE ROUNDS PROGRAM");
	program = argv[3];
	for (rounds = atoi(argv[2]); rounds > 0; rounds--) {
		failed += !modes[mode].round();
		unlink(COPY);
	}
	printf("%d failed\n", failed);
	return 0;
}
