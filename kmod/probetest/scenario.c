// SPDX-License-Identifier: GPL-2.0-only
/* Checks of kprobes that need handlers of their own. */
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/kthread.h>
#include <linux/slab.h>

#include "compat/kprobes.h"
#include "probe/stale_bug.h"
#include "scenario.h"

#define CALLS		10
#define DEPTH		20
#define FEW_ACTIVE	4
#define CYCLES		16
#define MAX_RUNNERS	8
#define HIT_TIMEOUT	(20 * HZ)

/*
 * The target is the first class, which is arithmetic. Unlike C, it has no ftrace site to stand in
 * for a trap.
 */
#define TARGET (kstrobe_classes[0].start)
#define OTHER (kstrobe_classes[1].start)

struct counter {
	struct kprobe probe;
	atomic_t pre, post, disorder;
};

static struct kstrobe_probetest_scenario *running;

static __printf(2, 3) bool expect(bool condition, const char *format, ...)
{
	va_list arguments;

	if (condition || running->failure[0])
		return condition;
	va_start(arguments, format);
	vsnprintf(running->failure, sizeof(running->failure), format, arguments);
	va_end(arguments);
	return false;
}

static bool expect_count(const char *what, long count, long wanted)
{
	return expect(count == wanted, "%s: %ld, not %ld", what, count, wanted);
}

static bool expect_armed(int error)
{
	if (error == -ESTALE) {
		running->error = ESTALE;
		return false;
	}
	return expect(!error, "the kernel refused a probe with error %d", error);
}

/* Returns a digest of all that the code leaves in registers. */
static u64 run_class(const char *start)
{
	struct kstrobe_class_state state = { .reg = { 3, 5, 7, 11 }, .flags = 2 };
	u64 digest = 0;
	int i;

	kstrobe_class_call(start, &state);
	for (i = 0; i < KSTROBE_CLASS_REGS; i++)
		digest = digest * 31 + state.reg[i];
	return digest + state.flags;
}

static void call_target(u64 unprobed)
{
	int i;

	for (i = 0; i < CALLS; i++)
		expect(run_class(TARGET) == unprobed, "the probed code gave another result");
}

static int count_pre(struct kprobe *probe, struct pt_regs *regs)
{
	atomic_inc(&container_of(probe, struct counter, probe)->pre);
	return 0;
}

static void count_post(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
	struct counter *counter = container_of(probe, struct counter, probe);

	if (atomic_inc_return(&counter->post) != atomic_read(&counter->pre) ||
	    instruction_pointer(regs) != (unsigned long)probe->addr + 4)
		atomic_inc(&counter->disorder);
}

/* The landing pad takes four bytes, and with IBT the kernel moves a probe past it. */
static int arm(struct counter *counter, const char *start)
{
	counter->probe.addr = (kprobe_opcode_t *)(start + (IS_ENABLED(CONFIG_X86_KERNEL_IBT) * 4));
	counter->probe.pre_handler = counter->probe.pre_handler ?: count_pre;
	return kstrobe_kprobe_verdict(&counter->probe, register_kprobe(&counter->probe));
}

static void disarm(struct counter *counter)
{
	unregister_kprobe(&counter->probe);
	running->hits += atomic_read(&counter->pre);
}

static void post_handler(void)
{
	struct counter counter = { .probe.post_handler = count_post };
	u64 unprobed = run_class(TARGET);

	if (!expect_armed(arm(&counter, TARGET)))
		return;
	call_target(unprobed);
	disarm(&counter);
	expect_count("pre-handler calls", atomic_read(&counter.pre), CALLS);
	expect_count("post-handler calls", atomic_read(&counter.post), CALLS);
	if (!IS_ENABLED(CONFIG_X86_KERNEL_IBT))
		expect(!atomic_read(&counter.disorder),
		       "a post-handler ran out of turn, or not at the next instruction");
}

/* x86 decides with the first probe whether it will trap again, for a post-handler. */
static void two_on_one_address(void)
{
	struct counter first = { .probe.post_handler = count_post }, second = { };
	u64 unprobed = run_class(TARGET);

	if (!expect_armed(arm(&first, TARGET)))
		return;
	if (!expect_armed(arm(&second, TARGET))) {
		disarm(&first);
		return;
	}
	call_target(unprobed);
	disarm(&first);
	call_target(unprobed);
	disarm(&second);
	call_target(unprobed);
	expect_count("hits of the first", atomic_read(&first.pre), CALLS);
	expect_count("hits of the second", atomic_read(&second.pre), 2 * CALLS);
	expect_count("post-handler calls of the first", atomic_read(&first.post), CALLS);
}

static u64 other_unprobed;

static bool left_unmasked;

static int call_other(struct kprobe *probe, struct pt_regs *regs)
{
	if (run_class(OTHER) != other_unprobed)
		atomic_inc(&container_of(probe, struct counter, probe)->disorder);
	left_unmasked |= kstrobe_kprobe_mask_debug();
	return count_pre(probe, regs);
}

static void hit_inside_a_handler(void)
{
	struct counter outer = { .probe.pre_handler = call_other }, inner = { };
	u64 unprobed = run_class(TARGET);

	other_unprobed = run_class(OTHER);
	left_unmasked = false;
	if (!expect_armed(arm(&inner, OTHER)))
		return;
	if (expect_armed(arm(&outer, TARGET))) {
		call_target(unprobed);
		disarm(&outer);
	}
	run_class(OTHER);
	disarm(&inner);
	expect_count("hits of the outer probe", atomic_read(&outer.pre), CALLS);
	expect_count("hits of the inner probe", atomic_read(&inner.pre), 1);
	expect_count("misses of the inner probe", inner.probe.nmissed, CALLS);
	expect(!atomic_read(&outer.disorder), "code that a handler called gave another result");
	expect(!left_unmasked, "the inner hit unmasked debug exceptions, which can hang the kernel");
}

/* Returns its argument, by as many calls of itself. */
static noinline unsigned long kstrobe_recurse(unsigned long depth)
{
	unsigned long (*again)(unsigned long depth) = kstrobe_recurse, result = 0;

	OPTIMIZER_HIDE_VAR(again);
	if (depth)
		result = again(depth - 1);
	OPTIMIZER_HIDE_VAR(result);
	return result + !!depth;
}

static unsigned long returns, misplaced_returns;

static int note_argument(struct kretprobe_instance *call, struct pt_regs *regs)
{
	*(unsigned long *)call->data = regs_get_kernel_argument(regs, 0);
	return 0;
}

static int check_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	misplaced_returns += regs_return_value(regs) != *(unsigned long *)call->data;
	returns++;
	return 0;
}

static void recurse_with(int maxactive)
{
	unsigned long (*recurse)(unsigned long depth) = kstrobe_recurse;
	struct kretprobe probe = {
		.kp.addr = (kprobe_opcode_t *)kstrobe_recurse,
		.entry_handler = note_argument,
		.handler = check_return,
		.data_size = sizeof(unsigned long),
		.maxactive = maxactive,
	};
	int followed = min(maxactive, DEPTH + 1);

	if (!IS_ENABLED(CONFIG_KRETPROBES)) {
		running->error = EOPNOTSUPP;
		return;
	}
	returns = 0;
	misplaced_returns = 0;
	if (!expect_armed(kstrobe_kprobe_verdict(&probe.kp, register_kretprobe(&probe))))
		return;
	OPTIMIZER_HIDE_VAR(recurse);
	expect_count("the function's result", recurse(DEPTH), DEPTH);
	unregister_kretprobe(&probe);

	running->hits = returns;
	expect_count("returns", returns, followed);
	expect_count("missed calls", probe.nmissed, DEPTH + 1 - followed);
	expect_count("returns with another call's data", misplaced_returns, 0);
}

static void return_under_recursion(void)
{
	recurse_with(2 * DEPTH);
}

static void maxactive_overflow(void)
{
	recurse_with(FEW_ACTIVE);
}

static atomic_t wrong_results;

/* The optimizer waits until every task has slept, and cond_resched() need not count as that. */
static int keep_running(void *unprobed)
{
	unsigned long rested = jiffies;

	while (!kthread_should_stop()) {
		if (run_class(TARGET) != *(u64 *)unprobed)
			atomic_inc(&wrong_results);
		if (time_after(jiffies, rested)) {
			usleep_range(50, 100);
			rested = jiffies;
		}
	}
	return 0;
}

/* Every other probe has a post-handler, which keeps x86 from optimizing it. */
static void arm_once(int cycle)
{
	struct counter counter = { .probe.post_handler = cycle % 2 ? count_post : NULL };
	unsigned long deadline = jiffies + HIT_TIMEOUT;
	int hits;

	if (!expect_armed(arm(&counter, TARGET)))
		return;
	do {
		msleep(40);
	} while (!atomic_read(&counter.pre) && time_before(jiffies, deadline));
	disarm(&counter);
	hits = atomic_read(&counter.pre);
	usleep_range(1000, 2000);
	expect(hits, "an armed probe never fired");
	expect_count("hits after the probe was taken away", atomic_read(&counter.pre) - hits, 0);
}

static void arming_under_load(void)
{
	int i, count = 0, wanted = min_t(int, num_online_cpus(), MAX_RUNNERS);
	struct task_struct *runners[MAX_RUNNERS];
	u64 unprobed = run_class(TARGET);

	atomic_set(&wrong_results, 0);
	for (; count < wanted; count++) {
		runners[count] = kthread_run(keep_running, &unprobed, "kstrobe-probed/%d", count);
		if (!expect(!IS_ERR(runners[count]), "a thread could not be started"))
			break;
	}
	for (i = 0; i < CYCLES && !running->failure[0]; i++)
		arm_once(i);
	while (count--)
		kthread_stop(runners[count]);
	expect_count("wrong results", atomic_read(&wrong_results), 0);
}

/* The probe is never enabled, in case the kernel takes it. */
static void misaligned_address(void)
{
	struct kprobe probe = {
		.addr = (kprobe_opcode_t *)((unsigned long)TARGET + 2),
		.flags = KPROBE_FLAG_DISABLED,
	};

	if (!expect(register_kprobe(&probe), "the kernel took a probe inside an instruction"))
		unregister_kprobe(&probe);
}

#define SCENARIO(function) { .name = #function, .run = function }

int kstrobe_scenario_run(struct kstrobe_probetest_scenario *scenario)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
		SCENARIO(post_handler),
		SCENARIO(two_on_one_address),
		SCENARIO(hit_inside_a_handler),
		SCENARIO(return_under_recursion),
		SCENARIO(maxactive_overflow),
		SCENARIO(arming_under_load),
		SCENARIO(misaligned_address),
	};

	if (scenario->index >= ARRAY_SIZE(scenarios))
		return -ENOENT;
	*scenario = (struct kstrobe_probetest_scenario) {
		.index = scenario->index, .run = scenario->run,
	};
	strscpy(scenario->name, scenarios[scenario->index].name, sizeof(scenario->name));
	running = scenario;
	if (scenario->run)
		scenarios[scenario->index].run();
	return 0;
}
