// SPDX-License-Identifier: GPL-2.0-only
/* Samples the hits of kprobes and kretprobes. */
#include <linux/timekeeping.h>

#include "arch/arch.h"
#include "compat/kprobes.h"
#include "probe/ftrace.h"
#include "probe/kprobe.h"
#include "probe/symbol.h"
#include "sample/sample.h"
#include "source/program.h"

struct kprobe_source {
	struct kstrobe_source source;
	struct kstrobe_kprobe probe;
	bool at_entry;
	/* The kernel has counted this many faults of our walks as missed hits. */
	atomic_long_t not_missed;
};

/* What a kretprobe's instance holds. */
struct call {
	u64 start;
	struct kstrobe_values kept[];
};

static struct kprobe_source *kprobe_of(const struct kstrobe_source *source)
{
	return container_of(source, struct kprobe_source, source);
}

/* The handlers run with preemption off, in a debug exception or as an NMI on some paths. */

static __always_inline unsigned long count_missed(struct kprobe_source *own)
{
	return KSTROBE_FAULT_IS_A_MISS ? READ_ONCE(own->probe.rp.kp.nmissed) : 0;
}

/* Older kernels count each fault in a handler as a miss, and walks and fetches take some on purpose. */
static __always_inline void forgive_faults(struct kprobe_source *own, unsigned long before)
{
	if (count_missed(own) != before)
		atomic_long_add(count_missed(own) - before, &own->not_missed);
}

static __always_inline void take_hit(struct kprobe_source *own, struct kstrobe_hit *hit)
{
	unsigned long before = count_missed(own);

	kstrobe_source_hit(&own->source, hit);
	forgive_faults(own, before);
}

static int kstrobe_hook_kprobe(struct kprobe *kp, struct pt_regs *regs)
{
	struct kprobe_source *own = container_of(kp, struct kprobe_source, probe.rp.kp);
	struct kstrobe_arguments arguments __uninitialized;
	struct kstrobe_hit hit = {
		.regs = regs,
		.at_entry = own->at_entry,
		.at_fentry = own->at_entry && kprobe_ftrace(kp),
		.flags = KSTROBE_SAMPLE_ARGUMENTS,
		.detail_size = sizeof(arguments),
		.detail = &arguments,
		.kernel_pc = (unsigned long)kp->addr,
	};

	if (!own->source.program)
		kstrobe_arch_arguments(regs, &arguments);
	take_hit(own, &hit);
	kstrobe_kprobe_mask_debug();
	return 0;
}

/* Returns NULL if the probe is being unregistered. */
static struct kprobe_source *source_of(struct kretprobe_instance *call)
{
	struct kretprobe *rp = get_kretprobe(call);

	return rp ? container_of(rp, struct kprobe_source, probe.rp) : NULL;
}

static void begin_call(struct kprobe_source *own, struct call *call, struct pt_regs *regs)
{
	unsigned long before = count_missed(own), flags;

	if (own->source.kept_size) {
		flags = kstrobe_source_enter();
		kstrobe_program_keep(&own->source, regs, (unsigned long)own->probe.rp.kp.addr, call->kept);
		kstrobe_source_exit(flags);
		forgive_faults(own, before);
	}
	call->start = ktime_get_mono_fast_ns();
}

/* Another task's call is left alone, and holds no instance. */
static int kstrobe_hook_call(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kprobe_source *own = source_of(call);
	bool wanted;

	kstrobe_handler_enter();
	wanted = own && kstrobe_sample_wanted(own->source.sampler, current);
	if (wanted)
		begin_call(own, (void *)call->data, regs);
	kstrobe_handler_exit();
	kstrobe_kprobe_mask_debug();
	return !wanted;
}

static int kstrobe_hook_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct kprobe_source *own = source_of(call);
	const struct call *begun = (void *)call->data;
	struct kstrobe_return result = { .value = regs_return_value(regs) };
	struct kstrobe_hit hit = {
		.regs = regs,
		.flags = KSTROBE_SAMPLE_RETURN,
		.detail_size = sizeof(result),
		.detail = &result,
		.kernel_pc = kstrobe_kretprobe_caller(call, regs),
	};

	if (!own)
		return 0;
	kstrobe_handler_enter();
	result.duration = max_t(s64, ktime_get_mono_fast_ns() - begun->start, 0);
	hit.kept = own->source.kept_size ? begun->kept : NULL;
	hit.function = (unsigned long)own->probe.rp.kp.addr;
	take_hit(own, &hit);
	kstrobe_handler_exit();
	return 0;
}

/*
 * The newest probe on an address runs first. A plain one has to, since a kretprobe replaces
 * the return address that it needs. So those that are there already are registered again.
 */
static int put_plain_first(struct kstrobe_kprobe *newest, struct list_head *list)
{
	struct kstrobe_probe_spec spec = { .offset = (unsigned long)newest->rp.kp.addr };
	struct kstrobe_kprobe *probe, *next;
	int error, last_error = 0;

	list_for_each_entry_safe(probe, next, list, link) {
		if (probe == newest)
			break;
		if (probe->is_return || probe->rp.kp.addr != newest->rp.kp.addr)
			continue;
		kstrobe_kprobe_unregister(probe);
		error = kstrobe_kprobe_register(probe, &spec, list);
		if (error)
			last_error = error;
	}
	return last_error;
}

static int register_return(struct kprobe_source *own, const struct kstrobe_probe_spec *spec,
			   struct list_head *list)
{
	int error = kstrobe_kprobe_register(&own->probe, spec, list);

	if (error)
		return error;
	error = put_plain_first(&own->probe, list);
	if (error)
		kstrobe_kprobe_unregister(&own->probe);
	return error;
}

static int register_plain(struct kprobe_source *own, const struct kstrobe_probe_spec *spec,
			  struct list_head *list)
{
	int error = kstrobe_kprobe_register(&own->probe, spec, list);
	unsigned long address = (unsigned long)own->probe.rp.kp.addr;
	/* With ftrace switched off, a breakpoint on the next instruction sees the same state. */
	struct kstrobe_probe_spec next = { .offset = address + KSTROBE_FTRACE_SITE_SIZE };

	if (error == -ESHUTDOWN)
		error = kstrobe_kprobe_register(&own->probe, &next, list);
	own->at_entry = !error && kstrobe_symbol_is_entry(address);
	return error;
}

static int kprobe_create(struct kstrobe_source *source, struct kstrobe_ioc_source *request,
			 const struct kstrobe_probe_spec *spec)
{
	struct list_head *list = &source->sources->kprobes;
	struct kprobe_source *own = kprobe_of(source);
	struct kretprobe *rp = &own->probe.rp;
	int error;

	if (spec->is_return) {
		rp->entry_handler = kstrobe_hook_call;
		rp->handler = kstrobe_hook_return;
		rp->data_size = sizeof(struct call) + source->kept_size;
	} else {
		rp->kp.pre_handler = kstrobe_hook_kprobe;
	}
	error = kstrobe_source_init_probe(source, request);
	if (error)
		return error;
	return spec->is_return ? register_return(own, spec, list) : register_plain(own, spec, list);
}

static int kprobe_start(struct kstrobe_source *source)
{
	struct kstrobe_kprobe *probe = &kprobe_of(source)->probe;

	return list_empty(&probe->link) ? -ENOENT : enable_kprobe(&probe->rp.kp);
}

/* Disarming is the slow part of a removal, so each probe's is counted as progress. */
static void kprobe_stop(struct kstrobe_source *source)
{
	struct kstrobe_kprobe *probe = &kprobe_of(source)->probe;

	if (!list_empty(&probe->link))
		disable_kprobe(&probe->rp.kp);
}

static void kprobe_count(const struct kstrobe_source *source,
			 struct kstrobe_ioc_source_stats *stats)
{
	struct kprobe_source *own = kprobe_of(source);
	long not_missed = atomic_long_read(&own->not_missed);

	stats->missed = max_t(long, READ_ONCE(own->probe.rp.kp.nmissed) - not_missed, 0);
	stats->unfollowed = (unsigned int)READ_ONCE(own->probe.rp.nmissed);
}

const struct kstrobe_source_ops kstrobe_kprobe_ops = {
	.size = sizeof(struct kprobe_source),
	.create = kprobe_create,
	.start = kprobe_start,
	.stop = kprobe_stop,
	.count = kprobe_count,
};
