// SPDX-License-Identifier: GPL-2.0-only
/* Registers kprobes and kretprobes alike, and takes many away in one go. */
#include "arch/arch.h"
#include "compat/kprobes.h"
#include "probe/ftrace.h"
#include "probe/handler.h"
#include "probe/hazard.h"
#include "probe/kprobe.h"
#include "probe/stale_bug.h"

/* Each call that unregisters probes waits for a grace period. */
#define BATCH 64

DEFINE_PER_CPU(unsigned int, kstrobe_handler_depth);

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
	return kstrobe_kprobe_verdict(kp, error);
}

/*
 * Registers @trial without arming it, and removes it. Even a probe that is refused learns its
 * address. It must have no post-handler, since adding one to a site that ftrace has armed leaves
 * the kernel unable to disarm that site.
 */
static int register_trial(struct kprobe *trial, bool *is_taken)
{
	int error;

	trial->flags = KPROBE_FLAG_DISABLED;
	error = register_kprobe(trial);
	if (error)
		return error;
	if (is_taken)
		*is_taken = !list_empty(&trial->list);
	unregister_kprobe(trial);
	return 0;
}

void *kstrobe_kprobe_ftrace_site(const struct kprobe *wanted, bool *is_taken)
{
	struct kprobe trial = {
		.symbol_name = wanted->symbol_name, .offset = wanted->offset, .addr = wanted->addr,
	};

	if (!IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) || register_trial(&trial, is_taken))
		return NULL;
	return trial.flags & KPROBE_FLAG_FTRACE ? trial.addr : NULL;
}

/* Gives our own verdict on a probe that the kernel has accepted. */
static int admit(struct kstrobe_kprobe *probe)
{
	struct kprobe *kp = &probe->rp.kp;
	int error = kstrobe_hazard_check(kp, probe->is_return);

	if (error)
		return error;
	if (kstrobe_kprobe_is_misread(kp))
		return -EOPNOTSUPP;
	if (kp->flags & KPROBE_FLAG_FTRACE) {
		error = kstrobe_ftrace_get();
		probe->holds_ftrace = !error;
	}
	return error;
}

int kstrobe_kprobe_register(struct kstrobe_kprobe *probe, const struct kstrobe_probe_spec *spec,
			    struct list_head *list)
{
	struct kprobe *kp = &probe->rp.kp;
	bool is_taken;
	int error;

	/* arm64's own answer is EINVAL, as for nearly all else. */
	if (spec->offset % KSTROBE_INSN_ALIGN)
		return -EILSEQ;
	probe->is_return = spec->is_return;
	probe->rp.maxactive = spec->max_active;
	kp->symbol_name = spec->symbol;
	if (spec->symbol)
		kp->offset = spec->offset;
	else
		kp->addr = (kprobe_opcode_t *)spec->offset;

	if (kp->post_handler && kstrobe_kprobe_ftrace_site(kp, &is_taken) && is_taken)
		return -EBUSY;
	error = register_disabled(probe, list);
	if (error)
		return error;
	error = admit(probe);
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

/* Moves up to BATCH probes of one kind from @list to @gone. Returns whether there may be more. */
static bool unregister_batch(struct list_head *list, bool is_return, struct list_head *gone)
{
	struct kstrobe_kprobe *probe, *next;
	union {
		struct kretprobe *rp[BATCH];
		struct kprobe *kp[BATCH];
	} batch;
	int count = 0;

	list_for_each_entry_safe(probe, next, list, link) {
		if (probe->is_return != is_return)
			continue;
		if (is_return)
			batch.rp[count] = &probe->rp;
		else
			batch.kp[count] = &probe->rp.kp;
		list_move(&probe->link, gone);
		if (++count == BATCH)
			break;
	}
	if (is_return)
		unregister_kretprobes(batch.rp, count);
	else
		unregister_kprobes(batch.kp, count);
	return count == BATCH;
}

void kstrobe_kprobes_unregister(struct list_head *list)
{
	struct kstrobe_kprobe *probe, *next;
	LIST_HEAD(gone);

	while (unregister_batch(list, false, &gone))
		;
	while (unregister_batch(list, true, &gone))
		;
	list_for_each_entry_safe(probe, next, &gone, link) {
		list_del_init(&probe->link);
		if (probe->holds_ftrace)
			kstrobe_ftrace_put();
		probe->holds_ftrace = false;
	}
}

/*
 * No kernel since 5.7 exports kallsyms_lookup_name(). Asking kprobes also gives the very address
 * that a probe on the name would get, where several functions share it. The trial is never armed.
 */
int kstrobe_kprobe_look_up(const char *symbol, u64 *address)
{
	struct kprobe trial = { .symbol_name = symbol };
	int error = register_trial(&trial, NULL);

	*address = (unsigned long)trial.addr;
	return *address ? 0 : error;
}
