// SPDX-License-Identifier: GPL-2.0-only
/* The self-test of 32-bit userspace. It makes up a small program, since a machine need not have one. */
#include <elf.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "check/selftest.h"
#include "profile/profile.h"

#define LOAD_ADDRESS	0x10000
#define NR_CALLS	20
#define CANNOT_RUN	127

struct program {
	Elf32_Ehdr header;
	Elf32_Phdr segment;
	uint8_t function[16], start[32];
	Elf32_Sym symbols[2];
	char names[8];
	Elf32_Shdr sections[4];
};

#define PART(field) .sh_offset = offsetof(struct program, field), .sh_size = sizeof(program.field)

/* The program calls a function that adds one to a register, and exits with the sum. */
#if defined(__x86_64__) || defined(__i386__)
#define MACHINE		EM_386
#define MACHINE_FLAGS	0
/* inc %ebx; ret */
#define FUNCTION	{ 0x43, 0xc3 }
/* xor %ebx, %ebx; 1: call function; cmp $NR_CALLS, %ebx; jne 1b; mov $__NR_exit, %eax; int $0x80; hlt */
#define START		{ 0x31, 0xdb, 0xe8, 0xe9, 0xff, 0xff, 0xff, 0x83, 0xfb, NR_CALLS, 0x75, 0xf6, \
			0xb8, 1, 0, 0, 0, 0xcd, 0x80, 0xf4 }
#else
#define MACHINE		EM_ARM
#define MACHINE_FLAGS	EF_ARM_EABI_VER5
/* add r0, r0, #1; bx lr */
#define FUNCTION	{ 1, 0, 0x80, 0xe2, 0x1e, 0xff, 0x2f, 0xe1 }
/* mov r0, #0; 1: bl function; cmp r0, #NR_CALLS; bne 1b; mov r7, #__NR_exit; svc 0 */
#define START		{ 0, 0, 0xa0, 0xe3, 0xf9, 0xff, 0xff, 0xeb, NR_CALLS, 0, 0x50, 0xe3, 0xfc, 0xff, 0xff, 0x1a, \
			1, 0x70, 0xa0, 0xe3, 0, 0, 0, 0xef }
#endif

static const struct program program = {
	.header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_EXEC, .e_machine = MACHINE, .e_version = EV_CURRENT, .e_flags = MACHINE_FLAGS,
		.e_entry = LOAD_ADDRESS + offsetof(struct program, start), .e_ehsize = sizeof(Elf32_Ehdr),
		.e_phoff = offsetof(struct program, segment), .e_phentsize = sizeof(Elf32_Phdr), .e_phnum = 1,
		.e_shoff = offsetof(struct program, sections), .e_shentsize = sizeof(Elf32_Shdr), .e_shnum = 4, .e_shstrndx = 3,
	},
	.segment = {
		.p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_vaddr = LOAD_ADDRESS, .p_align = LOAD_ADDRESS,
		.p_filesz = sizeof(program), .p_memsz = sizeof(program),
	},
	.function = FUNCTION,
	.start = START,
	.symbols[1] = {
		.st_name = 1, .st_info = ELF32_ST_INFO(STB_GLOBAL, STT_FUNC), .st_shndx = 1,
		.st_value = LOAD_ADDRESS + offsetof(struct program, function), .st_size = sizeof((uint8_t[]) FUNCTION),
	},
	.names = "\0count",
	.sections = {
		[1] = { .sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC | SHF_EXECINSTR, PART(function),
			.sh_addr = LOAD_ADDRESS + offsetof(struct program, function) },
		[2] = { .sh_type = SHT_SYMTAB, PART(symbols), .sh_link = 3, .sh_info = 1, .sh_entsize = sizeof(Elf32_Sym) },
		[3] = { .sh_type = SHT_STRTAB, PART(names) },
	},
};

/* Returns the id of a process that stands at the program's first instruction, or 0 if the machine will not run it. */
static pid_t start_program(void)
{
	pid_t child = fork();
	int status;

	if (child < 0)
		return kstrobe_fail(kstrobe_errno(), "cannot start a process: %s", strerror(errno));
	if (!child) {
		int fd = memfd_create("kstrobe-32-bit", 0);

		if (write(fd, &program, sizeof(program)) == sizeof(program) && !ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			fexecve(fd, (char *[]) { "kstrobe-32-bit", NULL }, (char *[]) { NULL });
		_exit(CANNOT_RUN);
	}
	return waitpid(child, &status, 0) == child && WIFSTOPPED(status) ? child : 0;
}

static void finish_program(struct finding *finding, pid_t child)
{
	int status = 0;

	ptrace(PTRACE_DETACH, child, NULL, NULL);
	waitpid(child, &status, 0);
	if (WIFSIGNALED(status))
		finding_mark_wrong(finding, "the program was killed by signal %d", WTERMSIG(status));
	else if (WEXITSTATUS(status) != NR_CALLS)
		finding_mark_wrong(finding, "%d calls gave a sum of %d", NR_CALLS, WEXITSTATUS(status));
}

static int start_probing(struct kstrobe_recorder *recorder, const char *kind, pid_t child)
{
	int error = kstrobe_recorder_add_target(recorder, KSTROBE_TARGET_PROCESS, child, 0);
	char event[64];

	snprintf(event, sizeof(event), "%s:/proc/%d/exe:count", kind, child);
	if (!error)
		error = kstrobe_recorder_add_event(recorder, event, NULL);
	return error ? error : kstrobe_recorder_start(recorder);
}

static int check_probe(struct finding *finding, const char *kind, pid_t child)
{
	struct kstrobe_recorder_opts opts = { .size = sizeof(opts), .naming = KSTROBE_NAMING_NO_DWARF };
	struct kstrobe_recorder *recorder = NULL;
	struct kstrobe_profile *profile = NULL;
	int error = kstrobe_recorder_create(&opts, &recorder);

	if (!error)
		error = start_probing(recorder, kind, child);
	finish_program(finding, child);
	if (!error)
		error = kstrobe_recorder_stop(recorder, &profile);
	if (!error)
		finding->hits = kstrobe_profile_samples(profile);
	if (!error && finding->hits != NR_CALLS)
		finding_mark_wrong(finding, "%d calls gave %" PRIu64 " hits", NR_CALLS, finding->hits);
	kstrobe_profile_destroy(profile);
	kstrobe_recorder_destroy(recorder);
	return error;
}

static void skip(struct finding *finding, const char *reason)
{
	finding->outcome = OUTCOME_SKIPPED;
	finding_set_reason(finding, "%s", reason);
}

/* @kind is that of the probe, or NULL to run the program with none. */
static int run_test(struct selftest *test, struct finding *finding, const char *kind)
{
	pid_t child;

	if (kind && MACHINE == EM_ARM) {
		skip(finding, "an arm64 kernel allows no uprobe in 32-bit code");
		return 0;
	}
	if (kind && !selftest_has(finding, test->device, KSTROBE_SOURCE_UPROBE))
		return 0;
	child = start_program();
	if (!child)
		skip(finding, "this kernel or this CPU does not run 32-bit programs");
	else if (child > 0 && kind)
		return check_probe(finding, kind, child);
	else if (child > 0)
		finish_program(finding, child);
	return MIN(child, 0);
}

int selftest_32_bit(struct selftest *test)
{
	static const char *const kinds[] = { NULL, "uprobe", "uretprobe" };
	int error = 0;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(kinds) && !error; i++) {
		struct finding finding = selftest_begin(test, "32-bit", kinds[i] ?: "program");

		error = run_test(test, &finding, kinds[i]);
		if (!error)
			error = kstrobe_array_push(&test->findings, finding);
	}
	return error;
}
