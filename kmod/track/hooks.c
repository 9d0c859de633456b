// SPDX-License-Identifier: GPL-2.0-only
/* The kprobes and tracepoints by which a session learns of mappings, forks and execs. */
#include <linux/binfmts.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include "arch/arch.h"
#include "compat/kprobes.h"
#include "probe/ftrace.h"
#include "probe/handler.h"
#include "probe/kprobe.h"
#include "probe/tracepoint.h"
#include "track/hooks.h"
#include "track/ranges.h"

/* The recorder knows these handlers by their prefix, and leaves them out of profiles. */

/* kprobe handlers run with preemption off, which on x86 can count as an NMI. */

static struct kstrobe_hooks *hooks_of(struct kprobe *probe)
{
	return container_of(probe, struct kstrobe_hook, probe)->hooks;
}

/* perf_event_mmap(vma) is called for mmap, mprotect and exec, before the code can run. */
static int kstrobe_hook_map(struct kprobe *probe, struct pt_regs *regs)
{
	struct vm_area_struct *vma = (void *)regs_get_kernel_argument(regs, 0);

	if (kstrobe_vma_is_code(vma)) {
		kstrobe_handler_enter();
		kstrobe_space_mapped(hooks_of(probe)->spaces, kstrobe_placement_of(vma));
		kstrobe_handler_exit();
		kstrobe_kprobe_mask_debug();
	}
	return 0;
}

/* copy_vma(&vma, addr, len, pgoff, ...) is called when mremap moves a mapping. */
static int kstrobe_hook_move(struct kprobe *probe, struct pt_regs *regs)
{
	struct vm_area_struct **vma = (void *)regs_get_kernel_argument(regs, 0);
	const struct kstrobe_placement moved = {
		.vma = *vma,
		.start = regs_get_kernel_argument(regs, 1),
		.size = regs_get_kernel_argument(regs, 2),
		.pgoff = regs_get_kernel_argument(regs, 3),
	};

	if (kstrobe_vma_is_code(*vma)) {
		kstrobe_handler_enter();
		kstrobe_space_mapped(hooks_of(probe)->spaces, moved);
		kstrobe_handler_exit();
		kstrobe_kprobe_mask_debug();
	}
	return 0;
}

/* mremap(addr, old_len, new_len, ...) calls neither of those when it grows a mapping in place. */
static int kstrobe_hook_resize(struct kprobe *probe, struct pt_regs *regs)
{
	const struct pt_regs *call = task_pt_regs(current);

	if (kstrobe_arch_syscall_argument(call, 2) > kstrobe_arch_syscall_argument(call, 1)) {
		kstrobe_handler_enter();
		kstrobe_space_growing(hooks_of(probe)->spaces,
				      kstrobe_arch_syscall_argument(call, 0));
		kstrobe_handler_exit();
		kstrobe_kprobe_mask_debug();
	}
	return 0;
}

/*
 * kprobes can be switched off with no word to their owners. A probe on this function shows
 * whether they fire. Like the other hooks, that probe is a breakpoint.
 */
static noinline notrace void test_target(void)
{
	barrier();
}

static int on_test(struct kprobe *probe, struct pt_regs *regs)
{
	WRITE_ONCE(hooks_of(probe)->has_test_fired, true);
	return 0;
}

static bool kprobes_fire(struct kstrobe_hooks *hooks)
{
	/* The call goes through a pointer, or the compiler could pick a clone of the function. */
	void (*call)(void) = test_target;

	OPTIMIZER_HIDE_VAR(call);
	WRITE_ONCE(hooks->has_test_fired, false);
	call();
	return READ_ONCE(hooks->has_test_fired);
}

static void list_kprobes(struct kstrobe_hooks *hooks, struct kprobe **probes)
{
	int i;

	for (i = 0; i < KSTROBE_NR_HOOKS; i++)
		probes[i] = &hooks->hook[i].probe;
}

/*
 * x86 would turn the busy hooks into jumps, to code from which its unwinder finds no way out.
 * A post-handler rules that out.
 */
static void stay_a_breakpoint(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

/*
 * ftrace can be switched off at any time, and takes the probes that it carries with it. So where
 * it would carry a hook, the hook goes on the next instruction.
 */
static int register_hook(struct kprobe *probe, int index)
{
	/* Finding a site takes a grace period, and the answer never changes. */
	static void *ftrace_sites[KSTROBE_NR_HOOKS];
	void *site = READ_ONCE(ftrace_sites[index]);

	if (!site && probe->symbol_name)
		site = kstrobe_kprobe_ftrace_site(probe, NULL);
	if (site) {
		WRITE_ONCE(ftrace_sites[index], site);
		probe->symbol_name = NULL;
		probe->addr = site + KSTROBE_FTRACE_SITE_SIZE;
	}
	return register_kprobe(probe);
}

static bool arm_kprobes(struct kstrobe_hooks *hooks)
{
	struct kprobe *probes[KSTROBE_NR_HOOKS];
	int i;

	list_kprobes(hooks, probes);
	probes[KSTROBE_HOOK_MAP]->symbol_name = "perf_event_mmap";
	probes[KSTROBE_HOOK_MAP]->pre_handler = kstrobe_hook_map;
	probes[KSTROBE_HOOK_MOVE]->symbol_name = "copy_vma";
	probes[KSTROBE_HOOK_MOVE]->pre_handler = kstrobe_hook_move;
	probes[KSTROBE_HOOK_RESIZE]->symbol_name = KSTROBE_SYSCALL_SYMBOL("mremap");
	probes[KSTROBE_HOOK_RESIZE]->pre_handler = kstrobe_hook_resize;
	probes[KSTROBE_HOOK_TEST]->addr = (kprobe_opcode_t *)test_target;
	probes[KSTROBE_HOOK_TEST]->pre_handler = on_test;
	if (IS_ENABLED(CONFIG_OPTPROBES)) {
		probes[KSTROBE_HOOK_MAP]->post_handler = stay_a_breakpoint;
		probes[KSTROBE_HOOK_RESIZE]->post_handler = stay_a_breakpoint;
	}

	for (i = 0; i < KSTROBE_NR_HOOKS; i++) {
		if (register_hook(probes[i], i)) {
			unregister_kprobes(probes, i);
			return false;
		}
	}
	return true;
}

/* A tracepoint's handler may be preemptible. */

static void kstrobe_hook_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	struct kstrobe_hooks *hooks = data;

	rcu_read_lock_sched();
	if (kstrobe_target_followed(hooks->targets))
		kstrobe_target_fork(hooks->targets, child);
	kstrobe_space_fork(hooks->spaces, child);
	rcu_read_unlock_sched();
}

static void kstrobe_hook_exec(void *data, struct task_struct *task, pid_t old_pid,
			      struct linux_binprm *binprm)
{
	struct kstrobe_hooks *hooks = data;

	rcu_read_lock_sched();
	kstrobe_space_exec(hooks->spaces);
	rcu_read_unlock_sched();
}

static const struct kstrobe_tracepoint tracepoints[] = {
	{ .name = "sched_process_exec", .handler = kstrobe_hook_exec },
	{ .name = "sched_process_fork", .handler = kstrobe_hook_fork },
	{ }
};

void kstrobe_hooks_init(struct kstrobe_hooks *hooks, struct kstrobe_spaces *spaces,
			struct kstrobe_targets *targets)
{
	int i;

	hooks->spaces = spaces;
	hooks->targets = targets;
	for (i = 0; i < KSTROBE_NR_HOOKS; i++)
		hooks->hook[i].hooks = hooks;
}

void kstrobe_hooks_arm(struct kstrobe_hooks *hooks)
{
	lockdep_assert_held(hooks->spaces->lock);
	hooks->is_armed = true;
	hooks->has_tracepoints = !kstrobe_tracepoints_attach(tracepoints, hooks);
	if (hooks->has_tracepoints)
		kstrobe_spaces_expect_exec_hook(hooks->spaces);
	else
		kstrobe_targets_miss_forks(hooks->targets);
	hooks->has_kprobes = arm_kprobes(hooks);
	kstrobe_hooks_check(hooks);
}

void kstrobe_hooks_disarm(struct kstrobe_hooks *hooks)
{
	struct kprobe *probes[KSTROBE_NR_HOOKS];

	lockdep_assert_held(hooks->spaces->lock);
	if (hooks->has_kprobes) {
		list_kprobes(hooks, probes);
		unregister_kprobes(probes, KSTROBE_NR_HOOKS);
	}
	if (hooks->has_tracepoints)
		kstrobe_tracepoints_detach(tracepoints, hooks);
}

void kstrobe_hooks_check(struct kstrobe_hooks *hooks)
{
	unsigned long missed = READ_ONCE(hooks->hook[KSTROBE_HOOK_MAP].probe.nmissed) +
			       READ_ONCE(hooks->hook[KSTROBE_HOOK_MOVE].probe.nmissed) +
			       READ_ONCE(hooks->hook[KSTROBE_HOOK_RESIZE].probe.nmissed);

	kstrobe_spaces_set_map_hooks(hooks->spaces, hooks->has_kprobes && kprobes_fire(hooks),
				     missed != hooks->missed);
	hooks->missed = missed;
}
