// SPDX-License-Identifier: GPL-2.0-only
/* Runs a class of instructions in this process, and asks the CPU how often each one runs. */
#include <elf.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "base/pairs.h"
#include "check/oracle.h"

#ifdef __arm__
#define user_regs_struct user_regs
#endif

#ifdef __aarch64__
#define PC(regs) ((regs).pc)
static const char *const reg_names[KSTROBE_CLASS_REGS] = {
	"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",
};
#elif defined(__x86_64__)
#define PC(regs) ((regs).rip)
static const char *const reg_names[KSTROBE_CLASS_REGS] = {
	"rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11",
};
#else
/* The list of classes is empty for any other machine. */
#define PC(regs) 0U
static const char reg_names[KSTROBE_CLASS_REGS][1];
#endif

/* The first four registers get the values at which tests of bits and widths differ. */
struct class_states class_inputs(void)
{
	static const uint64_t edges[] = {
		0, 1, 2, 1ULL << 31, 1ULL << 32, 1ULL << 63, UINT64_MAX,
	};
	struct class_states inputs;
	size_t i, reg;

	for (i = 0; i < KSTROBE_CLASS_INPUTS; i++) {
		for (reg = 0; reg < KSTROBE_CLASS_REGS; reg++)
			inputs.at[i].reg[reg] = reg < 4 ? edges[i * (reg + 1) % ARRAY_SIZE(edges)] :
							  kstrobe_hash(i + 1, reg);
		inputs.at[i].flags = i;
	}
	return inputs;
}

static void run_on(const struct kstrobe_class *class, struct class_states *states)
{
	size_t i;

	for (i = 0; i < KSTROBE_CLASS_INPUTS; i++)
		kstrobe_class_call(class->start, &states->at[i]);
}

struct class_states class_run_here(const struct kstrobe_class *class)
{
	struct class_states states = class_inputs();

	run_on(class, &states);
	return states;
}

__attribute__((noreturn)) static void be_stepped(const struct kstrobe_class *class)
{
	struct class_states states = class_inputs();

	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL))
		_exit(1);
	raise(SIGSTOP);
	run_on(class, &states);
	__builtin_trap();
}

/* The child's own trap ends it, since binding a call of _exit would take thousands of steps. */
static bool count_steps(struct oracle *oracle, pid_t child)
{
	struct user_regs_struct regs;
	struct iovec buffer = { .iov_base = &regs, .iov_len = sizeof(regs) };
	uint64_t offset, last = 0;
	int status;

	while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
		if (ptrace(PTRACE_GETREGSET, child, NT_PRSTATUS, &buffer))
			break;
		offset = PC(regs) - (uintptr_t)oracle->class->start;
		if (PC(regs) == last)
			return offset >= oracle->size && oracle->runs[0] == KSTROBE_CLASS_INPUTS;
		last = PC(regs);
		if (offset < oracle->size)
			oracle->runs[offset]++;
		if (ptrace(PTRACE_SINGLESTEP, child, NULL, NULL))
			break;
	}
	return false;
}

int oracle_init(struct oracle *oracle, const struct kstrobe_class *class)
{
	bool counted;
	pid_t child;

	*oracle = (struct oracle) { .class = class, .size = MIN(class->size, MAX_CLASS_SIZE) };
	child = fork();
	if (child < 0)
		return kstrobe_fail(kstrobe_errno(), "cannot start a process: %s", strerror(errno));
	if (!child)
		be_stepped(class);
	counted = count_steps(oracle, child);
	if (!waitpid(child, NULL, WNOHANG)) {
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
	}
	if (!counted)
		return kstrobe_fail(-EPERM, "cannot single-step %s under ptrace, %s", class->name,
				    "which the self-test needs for its counts");
	return 0;
}

static void expect_value(struct finding *finding, size_t input, const char *name, uint64_t probed,
			 uint64_t unprobed)
{
	if (probed != unprobed)
		finding_mark_wrong(finding, "on input %zu, %s came out as %#" PRIx64
				   " with probes, and as %#" PRIx64 " without", input, name, probed,
				   unprobed);
}

void expect_states(struct finding *finding, const struct class_states *probed,
		   const struct class_states *unprobed)
{
	size_t i, reg;

	for (i = 0; i < KSTROBE_CLASS_INPUTS; i++) {
		for (reg = 0; reg < KSTROBE_CLASS_REGS; reg++)
			expect_value(finding, i, reg_names[reg], probed->at[i].reg[reg],
				     unprobed->at[i].reg[reg]);
		expect_value(finding, i, "the flags", probed->at[i].flags, unprobed->at[i].flags);
	}
}

void expect_runs(struct finding *finding, const struct oracle *oracle, size_t offset,
		 uint64_t hits)
{
	finding->hits += hits;
	if (offset < oracle->size && hits != oracle->runs[offset])
		finding_mark_wrong(finding, "the probe at +0x%zx had %" PRIu64
				" hits, but the CPU runs that instruction %" PRIu32 " times",
				   offset, hits, oracle->runs[offset]);
}
