// SPDX-License-Identifier: GPL-2.0-only
/* A process under ptrace, and the unwinder bound to its memory. */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kstrobe/kstrobe.h"
#include "lib/scratch.h"
#include "lib/tracee.h"
#include "unwind/runtime/jit/proof.h"
#include "unwind/runtime/python/frames.h"

#define BLOCK 4096

#ifdef __arm__
#define user_regs_struct user_regs
#endif

struct tracee_walk {
	struct kstrobe_walk walk;
	struct tracee *tracee;
	uint64_t block_start;
	uint8_t block[BLOCK];
};

static void read_regs(struct tracee *tracee)
{
	struct kstrobe_regs *regs = &tracee->regs;
	struct user_regs_struct user;

	if (ptrace(PTRACE_GETREGSET, tracee->pid, NT_PRSTATUS,
		   &(struct iovec) { &user, sizeof(user) }))
		err(1, "cannot read registers");
#ifdef __x86_64__
	memcpy(regs->reg, (uint64_t[]) {
		user.rax, user.rdx, user.rcx, user.rbx, user.rsi, user.rdi, user.rbp, user.rsp,
		user.r8, user.r9, user.r10, user.r11, user.r12, user.r13, user.r14, user.r15,
	}, 16 * sizeof(uint64_t));
	regs->pc = user.rip;
	tracee->thread_pointer = user.fs_base;
	regs->address_mask = UINT64_MAX;
#elif defined(__i386__)
	memcpy(regs->reg, (uint64_t[]) {
		(uint32_t)user.eax, (uint32_t)user.ecx, (uint32_t)user.edx, (uint32_t)user.ebx,
		(uint32_t)user.esp, (uint32_t)user.ebp, (uint32_t)user.esi, (uint32_t)user.edi,
	}, 8 * sizeof(uint64_t));
	regs->pc = (uint32_t)user.eip;
	regs->address_mask = UINT32_MAX;
#elif defined(__arm__)
	for (int i = 0; i < 15; i++)
		regs->reg[i] = user.uregs[i];
	regs->pc = user.uregs[15];
	regs->address_mask = UINT32_MAX - 1;
#else
	memcpy(regs->reg, user.regs, sizeof(user.regs));
	regs->reg[31] = user.sp;
	regs->pc = user.pc;
	ptrace(PTRACE_GETREGSET, tracee->pid, NT_ARM_TLS, &(struct iovec) { &tracee->thread_pointer, sizeof(uint64_t) });
	regs->address_mask = (1ULL << 48) - 1;
#endif
	regs->known = kstrobe_all_regs(NATIVE);
	regs->flags = KSTROBE_REGS_INTERRUPTED;
}

struct tracee *tracee_start(char *const *argv)
{
	struct tracee *tracee = calloc(1, sizeof(*tracee));
	int status;

	tracee->pid = fork();
	if (!tracee->pid) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execvpe(argv[0], argv, (char *[]) { "WORK_MS=0", "GODEBUG=asyncpreemptoff=1", "GOMAXPROCS=4", NULL });
		_exit(127);
	}
	if (waitpid(tracee->pid, &status, 0) < 0 || !WIFSTOPPED(status))
		errx(1, "cannot trace %s", argv[0]);
	ptrace(PTRACE_SETOPTIONS, tracee->pid, NULL, PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD);
	read_regs(tracee);
	tracee->regs.entry_sp = tracee->regs.reg[NATIVE->sp];
	tracee->tag = 1;
	return tracee;
}

/*
 * The trap after each step clears ARM's exclusive monitor, so a store-exclusive would fail for
 * ever. The programs run only one thread, so it is carried out here, and succeeds.
 */
#ifdef __aarch64__
static bool emulate_step(struct tracee *tracee)
{
	uint32_t opcode = tracee_peek(tracee, tracee->regs.pc);
	unsigned int data = opcode & 31, base = opcode >> 5 & 31, status = opcode >> 16 & 31;
	struct user_regs_struct user;
	struct iovec all = { &user, sizeof(user) };
	uint64_t value, address = tracee->regs.reg[base];

	if ((opcode & 0x3fe07c00) != 0x08007c00)
		return false;
	value = data == 31 ? 0 : tracee->regs.reg[data];
	if (process_vm_writev(tracee->pid, &(struct iovec) { &value, 1U << (opcode >> 30) }, 1,
			      &(struct iovec) { (void *)address, 1U << (opcode >> 30) }, 1,
			      0) < 0 ||
	    ptrace(PTRACE_GETREGSET, tracee->pid, NT_PRSTATUS, &all))
		err(1, "cannot emulate a store-exclusive");
	if (status != 31)
		user.regs[status] = 0;
	user.pc += 4;
	if (ptrace(PTRACE_SETREGSET, tracee->pid, NT_PRSTATUS, &all))
		err(1, "cannot write registers");
	read_regs(tracee);
	return true;
}
#elif defined(__arm__)
static bool emulate_step(struct tracee *tracee)
{
	uint32_t opcode = tracee_peek(tracee, tracee->regs.pc), data, status, address;
	struct user_regs user;

	ptrace(PTRACE_GETREGS, tracee->pid, NULL, &user);
	if (user.uregs[16] & 0x20 && (opcode & 0xfff0) == 0xe840) {
		data = opcode >> 28;
		status = opcode >> 24 & 15;
		address = user.uregs[opcode & 15] + 4 * (opcode >> 16 & 255);
	} else if (!(user.uregs[16] & 0x20) && (opcode & 0x0ff00ef0) == 0x01800e90) {
		/* The kuser helper's is conditional on "equal", and no other is. */
		if (!(opcode >> 28) && !(user.uregs[16] & 1U << 30))
			return false;
		data = opcode & 15;
		status = opcode >> 12 & 15;
		address = user.uregs[opcode >> 16 & 15];
	} else {
		return false;
	}
	if (ptrace(PTRACE_POKEDATA, tracee->pid, address, user.uregs[data]))
		err(1, "cannot emulate a store-exclusive");
	user.uregs[status] = 0;
	user.uregs[15] += 4;
	ptrace(PTRACE_SETREGS, tracee->pid, NULL, &user);
	read_regs(tracee);
	return true;
}
#else
static bool emulate_step(struct tracee *tracee)
{
	return false;
}
#endif

int tracee_step(struct tracee *tracee, int signal)
{
	int status;

	if (!signal && emulate_step(tracee))
		return 0;
	if (ptrace(PTRACE_SINGLESTEP, tracee->pid, NULL, (long)signal) ||
	    waitpid(tracee->pid, &status, 0) < 0)
		err(1, "cannot step");
	if (!WIFSTOPPED(status) && status)
		errx(1, "the traced program failed with status %#x", status);
	if (!WIFSTOPPED(status))
		return -1;
	read_regs(tracee);
	return WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status);
}

void tracee_run(struct tracee *tracee, unsigned int microseconds)
{
	int status;

	if (ptrace(PTRACE_CONT, tracee->pid, NULL, NULL) || usleep(microseconds) ||
	    kill(tracee->pid, SIGSTOP) || waitpid(tracee->pid, &status, 0) < 0)
		err(1, "cannot run the traced program");
	if (!WIFSTOPPED(status))
		errx(1, "the traced program ended too soon");
	read_regs(tracee);
}

/* The tracer is told of SIGSTOP twice: before it is delivered, and when all the threads stop. */
void tracee_run_to_stop(struct tracee *tracee)
{
	int status, signal = 0, nr_stops = 0;

	while (nr_stops < 2) {
		if (ptrace(PTRACE_CONT, tracee->pid, NULL, (long)signal) || waitpid(tracee->pid, &status, 0) < 0)
			err(1, "cannot run the traced program");
		if (!WIFSTOPPED(status))
			errx(1, "the traced program ended too soon");
		signal = WSTOPSIG(status);
		nr_stops += signal == SIGSTOP;
	}
	read_regs(tracee);
}

bool tracee_run_alone_to_stop(struct tracee *tracee)
{
	uint64_t deadline = kstrobe_now() + 5 * NSEC_PER_SEC;

	if (ptrace(PTRACE_CONT, tracee->pid, NULL, NULL))
		err(1, "cannot run the traced program");
	while (waitpid(tracee->pid, NULL, WNOHANG) <= 0) {
		if (kstrobe_now() > deadline) {
			kill(tracee->pid, SIGKILL);
			return false;
		}
		usleep(1000);
	}
	read_regs(tracee);
	return true;
}

bool tracee_run_handler(struct tracee *tracee, int signal)
{
	struct __ptrace_syscall_info call = { 0 };
	int status;

	for (; call.op != PTRACE_SYSCALL_INFO_ENTRY || call.entry.nr != SYS_rt_sigreturn; signal = 0) {
		if (ptrace(PTRACE_SYSCALL, tracee->pid, NULL, (long)signal) || waitpid(tracee->pid, &status, 0) < 0 ||
		    ptrace(PTRACE_GET_SYSCALL_INFO, tracee->pid, sizeof(call), &call) < 0)
			err(1, "cannot run a signal's handler");
		if (!(WSTOPSIG(status) & 0x80))
			return false;
	}
	return true;
}

uint64_t tracee_peek(const struct tracee *tracee, uint64_t address)
{
	return (unsigned long)ptrace(PTRACE_PEEKDATA, tracee->pid, (uintptr_t)address, NULL);
}

static void compile_again(struct kstrobe_object *object, const char *path, unsigned int origins)
{
	struct kstrobe_table_input input = { .origins = origins };

	kstrobe_table_destroy(object->table);
	if (kstrobe_image_open(path, &input.image) || kstrobe_table_compile(&input, &object->table))
		errx(1, "%s: %s", path, kstrobe_last_error());
	kstrobe_image_close(input.image);
}

/* The kernel's two pages of code for 32-bit ARM have no file. */
static int open_page(struct tracee *tracee, const char *name, uint64_t start, struct kstrobe_image **image)
{
	int copy = memfd_create(name, 0), memory = open(text_of("/proc/%d/mem", tracee->pid), O_RDONLY);
	bool is_vectors = start == KSTROBE_VECTORS_ADDRESS;
	char page[KSTROBE_ARM_PAGE_SIZE];

	if (pread(memory, page, sizeof(page), start) != sizeof(page) || write(copy, page, sizeof(page)) != sizeof(page))
		err(1, "cannot copy %s", name);
	close(memory);
	return kstrobe_image_open_arm_page(copy, is_vectors ? start : sizeof(page), image);
}

static uint32_t add_file(struct tracee *tracee, const char *path, uint64_t start)
{
	struct kstrobe_image *image;
	const struct kstrobe_object_opts opts = { NATIVE, .no_dwarf = true };
	struct tracee_file file = { text_of("%s", path) };
	size_t i;

	for (i = 0; i < tracee->files.nr; i++) {
		if (!strcmp(tracee->files.at[i].path, path))
			return i;
	}
	if (*path == '[' && strcmp(path, KSTROBE_VDSO_PATH) != 0 ? open_page(tracee, path, start, &image) :
	    kstrobe_image_open(path, &image))
		errx(1, "%s: %s", path, kstrobe_last_error());
	file.object = kstrobe_object_create(image);
	if (!file.object || kstrobe_object_read(file.object, &opts, path, NULL) ||
	    kstrobe_array_push(&tracee->files, file))
		errx(1, "%s: %s", path, kstrobe_last_error());
	if (tracee->origins && !strstr(path, "/ld-linux"))
		compile_again(file.object, path, tracee->origins);
	return i;
}

static void read_maps(struct tracee *tracee)
{
	char *text = read_file(text_of("/proc/%d/maps", tracee->pid), NULL), *line;

	tracee->maps.nr = 0;
	tracee->tag++;
	while ((line = strsep(&text, "\n")) && *line) {
		const char *path = strchr(line, '/') ?: strstr(line, KSTROBE_VDSO_PATH) ?:
				   strstr(line, "[sigpage]") ?: strstr(line, "[vectors]");
		struct tracee_map map;
		char mode[5];

		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64, &map.start, &map.end, mode,
			   &map.offset) != 4 || mode[2] != 'x' || strstr(line, "[vsyscall]"))
			continue;
		map.is_anonymous = !path;
		map.file = path ? add_file(tracee, path, map.start) : 0;
		kstrobe_array_push(&tracee->maps, map);
		if (map.is_anonymous && !tracee->has_jit) {
			tracee->has_jit = true;
			tracee->names = KSTROBE_NO_JIT_NAMES;
			kstrobe_jit_names_locate_map(&tracee->names, tracee->pid);
			kstrobe_site_finder_init(&tracee->finder, NATIVE, &tracee->names, -1, 0, tracee->pid);
		}
	}
}

/* Makes the deferred sample that the module would, and has the recorder's code find its sites. */
static void find_sites(struct tracee *tracee)
{
	static struct made {
		struct kstrobe_sample sample;
		struct kstrobe_deferred deferred;
		struct kstrobe_range ranges[32];
		uint64_t stack[2048];
	} made;
	uint64_t sp = tracee->regs.reg[NATIVE->sp];
	struct iovec to = { made.stack, MIN(tracee->regs.entry_sp - sp, sizeof(made.stack)) };
	size_t i;

	/* The code does not change while the process is stopped, so the sample is dated after its reading. */
	made.sample = (struct kstrobe_sample) {
		.header.time = INT64_MAX,
		.deferred_offset = offsetof(struct made, deferred),
	};
	made.deferred = (struct kstrobe_deferred) {
		.regs = tracee->regs,
		.stack_offset = offsetof(struct made, stack),
		.stack_size = to.iov_len,
		.ranges_offset = offsetof(struct made, ranges),
		.nr_ranges = MIN(tracee->maps.nr, ARRAY_SIZE(made.ranges)),
	};
	for (i = 0; i < made.deferred.nr_ranges; i++) {
		const struct tracee_map *map = &tracee->maps.at[i];

		made.ranges[i] = (struct kstrobe_range) { map->start, map->end, map->is_anonymous ? 0 : 1 + i };
	}
	tracee->sites.nr = 0;
	if (process_vm_readv(tracee->pid, &to, 1, &(struct iovec) { (void *)(uintptr_t)sp, to.iov_len }, 1, 0) < 0 ||
	    kstrobe_site_finder_find(&tracee->finder, &made.sample, &tracee->sites))
		err(1, "cannot find the sites");
}

const struct tracee_file *tracee_locate(struct tracee *tracee, uint64_t address, uint32_t *offset)
{
	const struct tracee_map *map = tracee_find_map(tracee, address);

	if (!map || map->is_anonymous)
		return NULL;
	*offset = address - map->start + map->offset;
	return &tracee->files.at[map->file];
}

static __always_inline bool kstrobe_stack_open(struct kstrobe_walk *walk)
{
	return true;
}

static __always_inline void kstrobe_stack_close(struct kstrobe_walk *walk)
{
}

static inline int kstrobe_stack_retry(struct kstrobe_walk *walk, __u64 address, __u32 size,
				      __u64 *value)
{
	return KSTROBE_END_UNREADABLE;
}

static __always_inline bool kstrobe_stack_read(struct kstrobe_walk *walk, __u64 address, __u32 size,
					       __u64 *value)
{
	struct tracee_walk *own = container_of(walk, struct tracee_walk, walk);
	struct iovec from = { (void *)(uintptr_t)(address / BLOCK * BLOCK), BLOCK },
		to = { own->block, BLOCK };

	*value = 0;
	if (address % BLOCK + size > BLOCK) {
		from = (struct iovec) { (void *)(uintptr_t)address, size };
		to = (struct iovec) { value, size };
		return process_vm_readv(own->tracee->pid, &to, 1, &from, 1, 0) == size;
	}
	if (!from.iov_base)
		return false;
	if (own->block_start != (uintptr_t)from.iov_base) {
		own->block_start = 0;
		if (process_vm_readv(own->tracee->pid, &to, 1, &from, 1, 0) != BLOCK)
			return false;
		own->block_start = (uintptr_t)from.iov_base;
	}
	memcpy(value, own->block + address % BLOCK, size);
	return true;
}

/* A frame's file id is the number of its map. */
static int kstrobe_code_locate(struct kstrobe_walk *walk, __u64 pc, struct kstrobe_code_info *info)
{
	struct tracee *tracee = container_of(walk, struct tracee_walk, walk)->tracee;
	const struct tracee_map *map = tracee_find_map(tracee, pc);

	if (!map)
		return KSTROBE_END_BAD_FRAME;
	info->frame = pc;
	if (map->is_anonymous)
		return KSTROBE_END_ANONYMOUS;
	info->frame = KSTROBE_FRAME_IN_FILE(map - tracee->maps.at, pc - map->start + map->offset);
	info->table = tracee->files.at[map->file].object->table->data;
	return KSTROBE_WALK_ON;
}

int tracee_walk(struct tracee *tracee, struct kstrobe_python *python, __u64 words[2 * TRACEE_MAX_FRAMES], size_t *nr)
{
	static struct kstrobe_anchored_frame script[TRACEE_MAX_FRAMES + 1];
	struct tracee_walk own;
	int end;

	/*
	 * The programs here unload nothing, so the maps change only when the pc is in none of them.
	 */
	if (!tracee_find_map(tracee, tracee->regs.pc))
		read_maps(tracee);
	own.walk = (struct kstrobe_walk) {
		.regs = tracee->regs, .next = words, .limit = words + TRACEE_MAX_FRAMES,
		.cache = &tracee->cache, .tag = tracee->tag, .thread_pointer = tracee->thread_pointer,
	};
	own.tracee = tracee;
	own.block_start = 0;
	if (python)
		kstrobe_python_list_frames(python, &own.walk, NATIVE, script);
	kstrobe_walk_set_runtimes(&own.walk, NULL, tracee->has_jit);
	if (tracee->has_jit)
		find_sites(tracee);
	end = kstrobe_walk_with_proof(&own.walk, NATIVE, tracee->sites.at, tracee->sites.nr);
	*nr = own.walk.next - words;
	return end;
}

int tracee_unwind(struct tracee *tracee, uint64_t frames[TRACEE_MAX_FRAMES], size_t *nr)
{
	__u64 words[2 * TRACEE_MAX_FRAMES];
	size_t i, nr_words;
	int end = tracee_walk(tracee, NULL, words, &nr_words);

	*nr = 0;
	for (i = 0; i < nr_words; i++) {
		const struct tracee_map *map = &tracee->maps.at[KSTROBE_FRAME_FILE_ID(words[i])];

		if (KSTROBE_FRAME_KIND(words[i]) == KSTROBE_FRAME_FILE)
			frames[(*nr)++] = map->start - map->offset + KSTROBE_FRAME_OFFSET(words[i]);
		else if (KSTROBE_FRAME_KIND(words[i]) != KSTROBE_FRAME_DETAIL)
			frames[(*nr)++] = words[i];
	}
	return end;
}
