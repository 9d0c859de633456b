/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What "kstrobe probe-check --self-test" shares with its companion module. The two are built
 * together, so none of this is an ABI.
 */
#ifndef KSTROBE_PROBETEST_H
#define KSTROBE_PROBETEST_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define KSTROBE_PROBETEST_MODULE	"kstrobe_probetest"

/* A class is called on one input for each combination of four flags. */
#define KSTROBE_CLASS_INPUTS		16
#define KSTROBE_CLASS_REGS		12

/* x0 to x11 and NZCV; or rax, rcx, rdx, rsi, rdi, r8 to r11 and the arithmetic flags. */
struct kstrobe_class_state {
	__u64 reg[KSTROBE_CLASS_REGS];
	__u64 flags;
};

/* A function in classes.inc, which is assembled into both the module and the command. */
struct kstrobe_class {
	const char *start;
	unsigned long size;
	const char *name;
};

/* The list ends with an empty class. */
extern const struct kstrobe_class kstrobe_classes[];
void kstrobe_class_call(const char *start, struct kstrobe_class_state *state);

/* Has a faulty probe change a register and a flag during the calls. */
#define KSTROBE_PROBETEST_FAULT		(1U << 0)

/* Calls a class on each state. */
struct kstrobe_probetest_call {
	__u32 index;
	__u32 flags;
	__u64 address;		/* out */
	__u64 size;		/* out */
	struct kstrobe_class_state state[KSTROBE_CLASS_INPUTS];
};

struct kstrobe_probetest_scenario {
	__u32 index;		/* ENOENT past the last */
	__u32 run;		/* 0 to learn only its name */
	__u32 error;		/* out: EOPNOTSUPP or ESTALE, if it cannot be run */
	__u32 hits;		/* out */
	char name[48];		/* out */
	char failure[160];	/* out: empty if it passed */
};

/* These are the raw event of the test PMU, and the quirks that may be added to it. */
#define KSTROBE_TEST_PMU_EVENT		0x6b7300ULL
#define KSTROBE_TEST_PMU_FIRST_CPU	0x1ULL	/* no other CPU has it, as on a hybrid CPU */
#define KSTROBE_TEST_PMU_NO_INTERRUPT	0x2ULL	/* its PMU says that it cannot sample */
#define KSTROBE_TEST_PMU_SILENT		0x4ULL	/* its PMU says that it can, and never does */
#define KSTROBE_TEST_PMU_HOST_ONLY	0x8ULL	/* it needs exclude_guest, as on Apple's PMU */
#define KSTROBE_TEST_PMU_IN_TIMER	0x10ULL	/* some of its NMIs are sure to land in a timer's interrupt */
#define KSTROBE_TEST_PMU_QUIRKS		0x1fULL

#define KSTROBE_PROBETEST_CALL		_IOWR(0xd3, 0x80, struct kstrobe_probetest_call)
#define KSTROBE_PROBETEST_SCENARIO	_IOWR(0xd3, 0x81, struct kstrobe_probetest_scenario)

#endif
