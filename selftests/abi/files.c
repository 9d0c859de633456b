// SPDX-License-Identifier: GPL-2.0-only
/* File ids, finding a file by its id, and what a session leaves behind. */
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/session.h"
#include "lib/test.h"

static int follow_self(void)
{
	int fd = start_session(NULL);

	CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_PROCESS, .id = getpid()));
	return fd;
}

static void *map_code(int file)
{
	return mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
}

static int new_file(const char *path)
{
	write_file(path, "first", 5);
	return open(path, O_RDWR | O_CLOEXEC);
}

/* Waits, since without the hooks a mapping is found only by a scan. */
static uint32_t id_of_mapped(int fd, const char *path)
{
	int id = kstrobe_device_file_add(fd, path);

	return EVENTUALLY(kstrobe_device_file_path(fd, id, NULL, 0) & KSTROBE_FILE_MAPPED) ? id : 0;
}

TEST(a_file_with_a_watched_name_is_reported_once)
{
	struct kstrobe_ioc_file next = { 0 };
	struct pollfd waiting = { .fd = open_session(), .events = POLLPRI };
	int fd = waiting.fd;
	char path[PATH_MAX];

	EXPECT_EQ(-EINVAL, CALL(fd, FILE_WATCH, ARGUMENT(file_watch, .text = "")));
	ASSERT_EQ(0, CALL(fd, FILE_WATCH, ARGUMENT(file_watch, .text = "wanted")));
	CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_PROCESS, .id = getpid()));
	add_clock(fd, 1000);
	PLAIN(fd, START);
	map_code(new_file("other"));
	ASSERT_NE(0, id_of_mapped(fd, "other"));
	EXPECT_EQ(-ENOENT, CALL(fd, FILE_NEXT, &next));

	map_code(new_file("libwanted.so"));
	ASSERT_TRUE(EVENTUALLY((burn(1), poll(&waiting, 1, 0) == 1)));
	ASSERT_EQ(0, CALL(fd, FILE_NEXT, &next));
	ASSERT_TRUE(EVENTUALLY(kstrobe_device_file_path(fd, next.file_id, path, sizeof(path)) >= 0));
	EXPECT_STREQ("libwanted.so", basename(path));
	EXPECT_EQ(-ENOENT, CALL(fd, FILE_NEXT, &next));
	EXPECT_EQ(0, poll(&waiting, 1, 0));
}

static int open_by_id(int fd, uint32_t id)
{
	return CALL(fd, FILE_OPEN, ARGUMENT(file, .file_id = id));
}

TEST(a_deleted_file_opens_by_its_id)
{
	int fd = follow_self(), file = new_file("gone");
	char path[4096], contents[8] = "";
	uint32_t id;

	map_code(file);
	id = id_of_mapped(fd, "gone");
	EXPECT_EQ(KSTROBE_FILE_MAPPED, kstrobe_device_file_path(fd, id, NULL, 0));
	close(file);
	unlink("gone");

	EXPECT_EQ(5, read(open_by_id(fd, id), contents, sizeof(contents)));
	EXPECT_STREQ("first", contents);
	/* Its change time has moved, so the next scan gives the mapping a new id. */
	EXPECT_EQ(0, kstrobe_device_file_path(fd, id, path, sizeof(path)) & ~KSTROBE_FILE_MAPPED);
	EXPECT_TRUE(matches(path, "/gone \\(deleted\\)$"));
}

TEST(a_rewritten_file_is_a_new_file)
{
	int fd = open_session(), file = new_file("changing");
	int id = kstrobe_device_file_add(fd, "changing");

	EXPECT_EQ(id, kstrobe_device_file_add(fd, "./changing"));
	ASSERT_EQ(7, write(file, "changed", 7));
	EXPECT_EQ(-ESTALE, open_by_id(fd, id));
	EXPECT_EQ(id + 1, kstrobe_device_file_add(fd, "changing"));
	EXPECT_GE(open_by_id(fd, id + 1), 0);
}

TEST(a_rewrite_that_keeps_the_size_and_the_time_is_seen)
{
	int fd = open_session(), id;

	ASSERT_EQ(0, shell("echo one >file; touch -d @1 file"));
	id = kstrobe_device_file_add(fd, "file");
	ASSERT_EQ(0, shell("sleep 0.05; echo two >file; touch -d @1 file"));
	EXPECT_EQ(-ESTALE, open_by_id(fd, id));
}

TEST(an_id_holds_no_lock_and_no_write_access)
{
	int fd = follow_self(), file;
	void *code;

	ASSERT_EQ(0, shell("cp /bin/true program"));
	file = open("program", O_RDWR | O_CLOEXEC);
	ASSERT_EQ(0, flock(file, LOCK_EX));
	code = map_code(file);
	ASSERT_NE(0, id_of_mapped(fd, "program"));
	munmap(code, 4096);
	close(file);

	EXPECT_EQ(0, shell("flock -w 10 program true"));
	EXPECT_EQ(0, shell("./program"));
}

static int open_proxy(int fd, uint32_t id)
{
	return CALL(fd, FILE_OPEN, ARGUMENT(file, .flags = KSTROBE_FILE_OPEN_PROXY, .file_id = id));
}

/* It is larger than a copy may be at the moment that it gets its id, and has a hole. */
#define MAKE_LARGE "mkdir -p disk; mount -t tmpfs none disk; seq 300000 >disk/large;" \
		   "truncate -s 9M disk/large; echo end >>disk/large"

TEST(a_proxy_reads_like_its_file_and_holds_nothing)
{
	int fd = open_session(), proxy;
	struct stat real, seen;
	char *wanted, *got;
	size_t size;

	ASSERT_EQ(0, shell(MAKE_LARGE));
	wanted = read_file("disk/large", &size);
	got = malloc(size + 10);
	stat("disk/large", &real);
	proxy = open_proxy(fd, kstrobe_device_file_add(fd, "disk/large"));
	close(fd);

	ASSERT_EQ(0, fstat(proxy, &seen));
	EXPECT_TRUE(S_ISREG(seen.st_mode));
	EXPECT_EQ(real.st_size, seen.st_size);
	EXPECT_EQ(0, memcmp(&real.st_mtim, &seen.st_mtim, sizeof(seen.st_mtim)));
	ASSERT_EQ(size, read(proxy, got, size + 10));
	EXPECT_EQ(0, memcmp(wanted, got, size));
	EXPECT_EQ(0, read(proxy, got, 1));
	ASSERT_EQ(5000, pread(proxy, got, 5000, 4001));
	EXPECT_EQ(0, memcmp(wanted + 4001, got, 5000));
	EXPECT_EQ(-1, write(proxy, "x", 1));

	EXPECT_EQ(0, shell("umount disk"));
	EXPECT_EQ(-1, pread(proxy, got, 1, 0));
	EXPECT_EQ(ESTALE, errno);
	fstat(proxy, &seen);
	EXPECT_EQ(0, seen.st_size);
}

#define SPIN "-c 'i=0; while [ $i -lt 5000 ]; do i=$((i+1)); done'"

TEST(a_sampled_program_that_has_gone_outlasts_newer_copies)
{
	int fd = open_session(), id, i;

	NEEDS_FEATURE(MAP_HOOKS, "no-kprobes");
	CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_PROCESS, .id = getpid()));
	/* Together these are more than all copies may be. They are made first, since a copy is kept for only 30 seconds. */
	for (i = 0; i < 9; i++)
		ASSERT_EQ(0, shell("f=new%d; cat /bin/dash /dev/zero | head -c 8M >$f; chmod +x $f", i));
	ASSERT_EQ(0, shell("cp /bin/dash gone"));
	id = kstrobe_device_file_add(fd, "gone");
	ASSERT_EQ(0, add_clock(fd, 999));
	ASSERT_EQ(0, PLAIN(fd, START));
	ASSERT_EQ(0, shell("./gone " SPIN "; rm gone"));
	ASSERT_TRUE(EVENTUALLY(!(kstrobe_device_file_path(fd, id, NULL, 0) & KSTROBE_FILE_MAPPED)));

	for (i = 0; i < 9; i++)
		ASSERT_EQ(0, shell("./new%d " SPIN, i));
	EXPECT_GE(open_by_id(fd, id), 0);
}

TEST(a_proxy_never_gives_other_contents)
{
	int fd = open_session(), proxy, id;
	char byte;

	ASSERT_EQ(0, shell(MAKE_LARGE));
	id = kstrobe_device_file_add(fd, "disk/large");
	proxy = open_proxy(fd, id);
	ASSERT_EQ(1, read(proxy, &byte, 1));
	ASSERT_EQ(0, shell("cp -p disk/large disk/twin; mv disk/twin disk/large"));
	EXPECT_EQ(-1, read(proxy, &byte, 1));
	EXPECT_EQ(ESTALE, errno);
	EXPECT_EQ(-ESTALE, open_proxy(fd, id));
	EXPECT_EQ(0, shell("umount disk"));
}

static bool is_in_state(pid_t pid, const char *states)
{
	return matches(read_file(text_of("/proc/%d/stat", pid), NULL), text_of("\\) [%s] ", states));
}

TEST(a_read_that_hangs_holds_up_nothing_else_and_can_be_killed)
{
	int fd = follow_self(), hung_id, hung, other, status;
	pid_t daemon, reader;
	char byte, path[4096];

	if (shell("modprobe -q fuse"))
		SKIP(return, "no-fuse");
	ASSERT_EQ(0, shell(MAKE_LARGE " && mkdir -p own && $W/fuse own disk/large 0"));
	shell("grep -lsx fuse /proc/[0-9]*/comm | cut -d/ -f3 | sort -n | tail -n 1 >pid");
	daemon = atoi(read_file("pid", NULL));
	ASSERT_GT(daemon, 1);
	hung_id = kstrobe_device_file_add(fd, "own/large");
	hung = open_proxy(fd, hung_id);
	ASSERT_EQ(1, pread(hung, &byte, 1, 0));

	kill(daemon, SIGSTOP);
	ASSERT_TRUE(EVENTUALLY(is_in_state(daemon, "T")));
	reader = fork();
	if (!reader) {
		close(fd);
		_exit(pread(hung, &byte, 1, 8 << 20) != 1);
	}
	ASSERT_TRUE(EVENTUALLY(is_in_state(reader, "SD")));

	other = open_proxy(fd, kstrobe_device_file_add(fd, "disk/large"));
	EXPECT_EQ(1, pread(other, &byte, 1, 8 << 20));
	EXPECT_GE(kstrobe_device_file_path(fd, hung_id, path, sizeof(path)), 0);
	EXPECT_GT(load_table(fd, "/proc/self/exe"), 0);
	EXPECT_EQ(0, PLAIN(fd, SAMPLE_NOW));
	EXPECT_EQ(0, PLAIN(fd, STOP));
	EXPECT_EQ(0, close(fd));

	EXPECT_TRUE(is_in_state(reader, "SD"));
	kill(reader, SIGKILL);
	EXPECT_TRUE(EVENTUALLY(waitpid(reader, &status, WNOHANG) == reader));
	kill(daemon, SIGCONT);
	EXPECT_EQ(1, pread(hung, &byte, 1, 8 << 20));
	EXPECT_EQ(0, shell("umount own && umount -l disk"));
}

#define HAS_MAP_HOOK "grep -q perf_event_mmap /sys/kernel/debug/kprobes/list"

TEST(closing_a_session_removes_its_hooks_while_a_proxy_is_open)
{
	int fd, proxy;
	char byte;

	NEEDS_FEATURE(MAP_HOOKS, "no-kprobes");
	fd = follow_self();
	proxy = open_proxy(fd, kstrobe_device_file_add(fd, "/bin/sh"));
	EXPECT_EQ(0, shell(HAS_MAP_HOOK));
	close(fd);
	EXPECT_EQ(1, shell(HAS_MAP_HOOK));
	EXPECT_EQ(1, read(proxy, &byte, 1));
}

#define UNBOUND_CPUS "/sys/devices/virtual/workqueue/cpumask"

/* Leaves the unbound workqueues one CPU, and takes it away from them. Returns the taker. */
static pid_t starve_workers(void)
{
	/* On PREEMPT_RT, RCU's own threads have this priority, and must still get their turn. */
	struct sched_param priority = { .sched_priority = 1 };
	int ready[2];
	pid_t hog;
	char byte;

	if (shell("echo 2 >" UNBOUND_CPUS) || pipe(ready))
		return -1;
	hog = fork();
	if (!hog) {
		pin_to_cpu(1);
		sched_setscheduler(0, SCHED_RR, &priority);
		close(ready[1]);
		/* Linux throttles it like this only since 5.10. Without the rest, no grace period may end. */
		for (;;) {
			burn(950);
			usleep(50000);
		}
	}
	close(ready[1]);
	return read(ready[0], &byte, 1) ? -1 : hog;
}

/* The task that closes the session has already lost its root and its namespaces. */
TEST(a_reader_may_exit_while_the_worker_is_starved)
{
	int go[2], ready[2], status;
	pid_t reader, hog;
	char *mask, byte;

	if (access(UNBOUND_CPUS, W_OK) || sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "one-cpu");
	mask = read_file(UNBOUND_CPUS, NULL);
	ASSERT_EQ(0, shell("mkdir -p disk; mount -t tmpfs none disk; cp /bin/true disk/new"));
	ASSERT_EQ(0, pipe(go) | pipe(ready));
	pin_to_cpu(0);
	reader = fork();
	if (!reader) {
		follow_self();
		_exit(write(ready[1], "", 1) != 1 || read(go[0], &byte, 1) != 1 ||
		      map_code(open("disk/new", O_RDONLY)) == MAP_FAILED);
	}
	ASSERT_EQ(1, read(ready[0], &byte, 1));
	hog = starve_workers();
	ASSERT_GT(hog, 0);
	EXPECT_EQ(1, write(go[1], "", 1));
	waitpid(reader, &status, 0);
	kill(hog, SIGKILL);
	write_file(UNBOUND_CPUS, mask, strlen(mask));
	EXPECT_EQ(0, status);
	EXPECT_EQ(0, shell("umount disk"));
}

static bool prunes(int fd, uint32_t id, uint64_t before)
{
	uint32_t ids[64];
	struct kstrobe_ioc_file_prune request = {
		.before = before, .ids = (uintptr_t)ids, .max_ids = ARRAY_SIZE(ids),
	};

	CALL(fd, FILE_PRUNE, &request);
	while (request.nr_ids--) {
		if (ids[request.nr_ids] == id)
			return true;
	}
	return false;
}

TEST(a_file_is_pruned_only_once_unmapped)
{
	int fd = follow_self();
	uint64_t while_mapped;
	uint32_t id;
	void *code;

	ASSERT_EQ(0, shell("cp /bin/true library"));
	code = map_code(open("library", O_RDONLY));
	id = id_of_mapped(fd, "library");
	load_table(fd, "library");
	EXPECT_FALSE(prunes(fd, id, UINT64_MAX));

	while_mapped = kstrobe_now();
	munmap(code, 4096);
	ASSERT_TRUE(EVENTUALLY(kstrobe_device_file_path(fd, id, NULL, 0) ==
			       KSTROBE_FILE_HAS_TABLE));
	EXPECT_FALSE(prunes(fd, id, while_mapped));
	EXPECT_TRUE(prunes(fd, id, kstrobe_now()));
	EXPECT_EQ(-ENOENT, open_by_id(fd, id));
	EXPECT_EQ(0, stats_of(fd).table_bytes);
	EXPECT_GT(kstrobe_device_file_add(fd, "library"), id);
}

TEST(dead_processes_are_let_go)
{
	int fd = follow_self();

	ASSERT_EQ(0, shell("for i in {1..20}; do /bin/true; done"));
	EXPECT_TRUE(EVENTUALLY(stats_of(fd).nr_spaces == 1));
}

static long allocations(void)
{
	return atol(read_file("/sys/class/misc/kstrobe/allocations", NULL));
}

TEST(a_session_keeps_the_module_and_frees_all_on_close)
{
	int fd = open_session();

	load_own_tables(fd);
	ASSERT_EQ(0, CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_ALL)));
	ASSERT_EQ(0, add_clock(fd, 999));
	ASSERT_EQ(0, PLAIN(fd, START));
	shell("/bin/true");
	EXPECT_GT(allocations(), 0);
	EXPECT_EQ(-1, syscall(SYS_delete_module, "kstrobe", O_NONBLOCK));
	EXPECT_EQ(EWOULDBLOCK, errno);

	close(fd);
	EXPECT_TRUE(EVENTUALLY(allocations() == 0));
}

TEST_MAIN
