// SPDX-License-Identifier: GPL-2.0-only
/* Registers kprobes and kretprobes alike, and takes many away in one go. */
#include <linux/kallsyms.h>
#include <linux/module.h>

#include "arch/arch.h"
#include "compat/kprobes.h"
#include "probe/kprobe.h"

/* Each call that unregisters probes waits for a grace period. */
#define BATCH 64

static int register_disabled(struct kstrobe_kprobe *probe, struct list_head *list)
{
	struct kprobe *kp = &probe->rp.kp;
	int error;

	kp->flags = KPROBE_FLAG_DISABLED;
	error = probe->is_return ? register_kretprobe(&probe->rp) : register_kprobe(kp);
	/* The name does not outlive the request, and the address is known now. */
	kp->symbol_name = NULL;
	kp->offset = 0;
	INIT_LIST_HEAD(&probe->link);
	if (!error)
		list_add_tail(&probe->link, list);
	return error;
}

static bool would_deadlock(const struct kstrobe_kprobe *probe)
{
	unsigned long address = (unsigned long)probe->rp.kp.addr;
	char name[KSYM_SYMBOL_LEN];

	if (within_module(address, THIS_MODULE))
		return true;
	if (!KSTROBE_RETURN_TAKES_LOCKS && !KSTROBE_NESTED_HIT_UNMASKS)
		return false;

	sprint_symbol_no_offset(name, address);
	if (KSTROBE_RETURN_TAKES_LOCKS && probe->is_return && strstarts(name, "_raw_spin_"))
		return true;
	/* A kretprobe's own pre-handler calls it after ours has run, too late for us to mask. */
	return KSTROBE_NESTED_HIT_UNMASKS && !strcmp(name, "_raw_spin_lock_irqsave");
}

int kstrobe_kprobe_register(struct kstrobe_kprobe *probe, const struct kstrobe_spot *spot,
			    struct list_head *list)
{
	struct kprobe *kp = &probe->rp.kp;
	int error;

	/* arm64's own answer is EINVAL, as for nearly all else. */
	if (spot->offset % KSTROBE_INSN_ALIGN)
		return -EILSEQ;
	probe->is_return = spot->is_return;
	probe->rp.maxactive = spot->max_active;
	kp->symbol_name = spot->symbol;
	if (spot->symbol)
		kp->offset = spot->offset;
	else
		kp->addr = (kprobe_opcode_t *)spot->offset;

	error = register_disabled(probe, list);
	if (error)
		return error;
	if (would_deadlock(probe))
		error = -EDEADLK;
	else if (kstrobe_kprobe_is_misread(kp))
		error = -EOPNOTSUPP;
	if (error)
		kstrobe_kprobe_unregister(probe);
	return error;
}

void kstrobe_kprobe_unregister(struct kstrobe_kprobe *probe)
{
	LIST_HEAD(alone);

	list_move(&probe->link, &alone);
	kstrobe_kprobes_unregister(&alone);
}

static void unregister_kind(struct list_head *list, bool is_return)
{
	struct kstrobe_kprobe *probe, *next;
	union {
		struct kretprobe *rp[BATCH];
		struct kprobe *kp[BATCH];
	} batch;
	int count;

	do {
		count = 0;
		list_for_each_entry_safe(probe, next, list, link) {
			if (probe->is_return != is_return)
				continue;
			if (is_return)
				batch.rp[count] = &probe->rp;
			else
				batch.kp[count] = &probe->rp.kp;
			list_del_init(&probe->link);
			if (++count == BATCH)
				break;
		}
		if (is_return)
			unregister_kretprobes(batch.rp, count);
		else
			unregister_kprobes(batch.kp, count);
	} while (count == BATCH);
}

void kstrobe_kprobes_unregister(struct list_head *list)
{
	unregister_kind(list, false);
	unregister_kind(list, true);
}
