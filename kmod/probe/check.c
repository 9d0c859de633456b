// SPDX-License-Identifier: GPL-2.0-only
/* Arms probes that only count their hits, by which a user checks the kernel. */
#include <linux/percpu.h>
#include <linux/sched/mm.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "compat/kprobes.h"
#include "lib/alloc.h"
#include "probe/check.h"
#include "probe/kprobe.h"
#include "probe/uprobe.h"

#define MAX_CHECKS 4096

struct counts {
	u64 hits, post_hits;
};

/* A hit claims a slot by its bit, and the slot never changes once it is filled. */
struct observations {
	unsigned long claimed, filled;
	struct kstrobe_observation slot[KSTROBE_MAX_OBSERVATIONS];
};

struct check {
	struct list_head link;
	u32 id;
	struct counts __percpu *counts;
	struct observations *observations;
	struct mm_struct *mm;		/* set for a uprobe, and held by mmgrab() */
	struct kstrobe_kprobe kprobe;
	struct kstrobe_uprobe uprobe;
};

/* No other kprobe's handler runs on a CPU between a pre-handler and its post-handler. */
static DEFINE_PER_CPU(struct kstrobe_snapshot, before);

static int on_kprobe(struct kprobe *kp, struct pt_regs *regs)
{
	struct check *check = container_of(kp, struct check, kprobe.rp.kp);

	this_cpu_inc(check->counts->hits);
	if (check->observations) {
		kstrobe_arch_snapshot(regs, this_cpu_ptr(&before));
		this_cpu_write(before.pc, (unsigned long)kp->addr);
	}
	return 0;
}

static void after_kprobe(struct kprobe *kp, struct pt_regs *regs, unsigned long unused)
{
	struct check *check = container_of(kp, struct check, kprobe.rp.kp);
	unsigned long advance = instruction_pointer(regs) - (unsigned long)kp->addr;
	struct observations *observations = check->observations;
	bool jumped = !advance || advance > KSTROBE_INSN_MAX;

	this_cpu_inc(check->counts->post_hits);
	if (test_bit(jumped, &observations->claimed) ||
	    test_and_set_bit(jumped, &observations->claimed))
		return;
	observations->slot[jumped].before = *this_cpu_ptr(&before);
	kstrobe_arch_snapshot(regs, &observations->slot[jumped].after);
	/*
	 * Pairs with the acquire in copy_observations(): the slot is filled before its bit is set.
	 */
	smp_mb__before_atomic();
	set_bit(jumped, &observations->filled);
}

static int on_kretprobe(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kretprobe *rp = get_kretprobe(call);

	if (rp)
		this_cpu_inc(container_of(rp, struct check, kprobe.rp)->counts->hits);
	return 0;
}

static struct check *check_of(struct uprobe_consumer *consumer)
{
	return container_of(consumer, struct check, uprobe.consumer);
}

static int count_user_hit(struct uprobe_consumer *consumer)
{
	if (current->mm == check_of(consumer)->mm)
		this_cpu_inc(check_of(consumer)->counts->hits);
	return 0;
}

static int on_uprobe(struct uprobe_consumer *consumer, KSTROBE_UPROBE_REGS(regs))
{
	return count_user_hit(consumer);
}

static int on_uretprobe(struct uprobe_consumer *consumer, unsigned long function,
			KSTROBE_UPROBE_REGS(regs))
{
	return count_user_hit(consumer);
}

static bool is_callers_mm(struct uprobe_consumer *consumer, KSTROBE_UPROBE_MM(mm))
{
	return mm == check_of(consumer)->mm;
}

static void destroy(struct check *check)
{
	if (check->mm) {
		kstrobe_uprobe_deinit(&check->uprobe);
		mmdrop(check->mm);
	}
	free_percpu(check->counts);
	kstrobe_free(check->observations);
	kstrobe_free(check);
}

static struct check *create(bool observes)
{
	struct check *check = kstrobe_alloc(sizeof(*check));

	if (!check)
		return NULL;
	check->counts = alloc_percpu(struct counts);
	if (observes)
		check->observations = kstrobe_alloc(sizeof(*check->observations));
	if (check->counts && (check->observations || !observes))
		return check;
	destroy(check);
	return NULL;
}

void kstrobe_checks_init(struct kstrobe_checks *checks)
{
	mutex_init(&checks->lock);
	INIT_LIST_HEAD(&checks->list);
	INIT_LIST_HEAD(&checks->kprobes);
	INIT_LIST_HEAD(&checks->uprobes);
}

void kstrobe_checks_deinit(struct kstrobe_checks *checks)
{
	struct check *check, *next;

	kstrobe_kprobes_unregister(&checks->kprobes);
	kstrobe_uprobes_unregister(&checks->uprobes);
	list_for_each_entry_safe(check, next, &checks->list, link)
		destroy(check);
	mutex_destroy(&checks->lock);
}

static int arm_kprobe(struct check *check, const struct kstrobe_probe_spec *spec,
		      struct list_head *list)
{
	struct kretprobe *rp = &check->kprobe.rp;
	int error;

	if (spec->is_return)
		rp->handler = on_kretprobe;
	else
		rp->kp.pre_handler = on_kprobe;
	if (check->observations)
		rp->kp.post_handler = after_kprobe;
	error = kstrobe_kprobe_register(&check->kprobe, spec, list);
	if (error)
		return error;

	/* If this hangs the machine, a console may be all that gets the word out. */
	pr_info("arming %pS%s\n", rp->kp.addr, spec->is_return ? " (return)" : "");
	error = enable_kprobe(&rp->kp);
	if (error)
		kstrobe_kprobe_unregister(&check->kprobe);
	return error;
}

static int arm_uprobe(struct check *check, const struct kstrobe_probe_spec *spec,
		      struct list_head *list)
{
	if (spec->is_return)
		check->uprobe.consumer.ret_handler = on_uretprobe;
	else
		check->uprobe.consumer.handler = on_uprobe;
	check->uprobe.consumer.filter = is_callers_mm;
	check->mm = current->mm;
	mmgrab(check->mm);
	kstrobe_uprobe_init(&check->uprobe, spec, list);
	return kstrobe_uprobe_register(&check->uprobe);
}

static int add(struct kstrobe_checks *checks, struct kstrobe_ioc_check_arm *request,
	       const struct kstrobe_probe_spec *spec)
{
	struct check *check;

	if (checks->count == MAX_CHECKS)
		return -ENOSPC;
	check = create(request->flags & KSTROBE_CHECK_OBSERVE);
	if (!check)
		return -ENOMEM;

	request->id = 0;
	request->verdict = spec->file ? -arm_uprobe(check, spec, &checks->uprobes) :
					-arm_kprobe(check, spec, &checks->kprobes);
	if (request->verdict) {
		destroy(check);
		return 0;
	}
	check->id = ++checks->count;
	request->id = check->id;
	list_add(&check->link, &checks->list);
	return 0;
}

int kstrobe_check_arm(struct kstrobe_checks *checks, struct kstrobe_ioc_check_arm *request)
{
	struct kstrobe_probe_spec spec;
	int error;

	if (request->reserved || request->kind < KSTROBE_SOURCE_KPROBE ||
	    request->kind > KSTROBE_SOURCE_URETPROBE ||
	    (request->flags && request->kind != KSTROBE_SOURCE_KPROBE))
		return -EINVAL;
	error = kstrobe_probe_spec_init(&spec, request->kind, &request->site);
	if (error)
		return error;

	error = mutex_lock_killable(&checks->lock);
	if (!error) {
		error = add(checks, request, &spec);
		mutex_unlock(&checks->lock);
	}
	kstrobe_probe_spec_deinit(&spec);
	return error;
}

/* An optimized probe hangs on a list under one of the kernel's own, which has the flag. */
static u32 mechanism_of(struct kprobe *kp)
{
	u32 flags = READ_ONCE(kp->flags);
	struct kprobe *other;

	rcu_read_lock();
	list_for_each_entry_rcu(other, &kp->list, list)
		flags |= READ_ONCE(other->flags);
	rcu_read_unlock();
	if (flags & KPROBE_FLAG_FTRACE)
		return KSTROBE_MECHANISM_FTRACE;
	return flags & KPROBE_FLAG_OPTIMIZED ? KSTROBE_MECHANISM_OPTIMIZED :
					       KSTROBE_MECHANISM_BREAKPOINT;
}

static int copy_observations(struct observations *observations,
			     struct kstrobe_ioc_check_read *request)
{
	struct kstrobe_observation __user *to = u64_to_user_ptr(request->observations);
	/* Pairs with the barrier in after_kprobe(). */
	unsigned long slot, filled = smp_load_acquire(&observations->filled);

	for_each_set_bit(slot, &filled, KSTROBE_MAX_OBSERVATIONS) {
		if (copy_to_user(to + request->nr_observations++, &observations->slot[slot],
				 sizeof(*to)))
			return -EFAULT;
	}
	return 0;
}

static struct check *find(struct kstrobe_checks *checks, u32 id)
{
	struct check *check;

	list_for_each_entry(check, &checks->list, link) {
		if (check->id == id)
			return check;
	}
	return NULL;
}

int kstrobe_check_read(struct kstrobe_checks *checks, struct kstrobe_ioc_check_read *request)
{
	struct check *check;
	int cpu;

	if (mutex_lock_killable(&checks->lock))
		return -EINTR;
	check = find(checks, request->id);
	mutex_unlock(&checks->lock);
	if (!check)
		return -ENOENT;

	*request = (struct kstrobe_ioc_check_read) {
		.size = request->size,
		.id = request->id,
		.observations = request->observations,
		.mechanism = KSTROBE_MECHANISM_BREAKPOINT,
	};
	for_each_possible_cpu(cpu) {
		request->hits += READ_ONCE(per_cpu_ptr(check->counts, cpu)->hits);
		request->post_hits += READ_ONCE(per_cpu_ptr(check->counts, cpu)->post_hits);
	}
	if (!check->mm) {
		request->missed = READ_ONCE(check->kprobe.rp.kp.nmissed) +
				  (unsigned int)READ_ONCE(check->kprobe.rp.nmissed);
		request->mechanism = mechanism_of(&check->kprobe.rp.kp);
		request->handling = kstrobe_kprobe_handling(&check->kprobe.rp.kp);
	}
	if (!check->observations || !request->observations)
		return 0;
	return copy_observations(check->observations, request);
}
