// SPDX-License-Identifier: GPL-2.0-only
/*
 * A PMU for x86 guests that have none, whose overflows are real NMIs.
 *
 * It has one counter on each CPU, which counts nanoseconds. A timer on each CPU sends an NMI to the
 * next, so that the NMI can land anywhere. It takes only the raw events of probetest.h, and their
 * low bits give it the quirks of real PMUs.
 */
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include "pmu.h"
#include "probetest/probetest.h"

/* The interval is no multiple of the scheduler's tick. */
#define NMI_INTERVAL (1009 * NSEC_PER_USEC)

struct test_cpu {
	struct hrtimer timer;
	struct perf_event *event;
	u64 last_overflow;
	int is_nmi_due;
};

static DEFINE_PER_CPU(struct test_cpu, test_cpus);

static void read_event(struct perf_event *event)
{
	u64 now = ktime_get_mono_fast_ns();

	local64_add(now - local64_xchg(&event->hw.prev_count, now), &event->count);
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct test_cpu *cpu = this_cpu_ptr(&test_cpus);
	struct perf_event *event = READ_ONCE(cpu->event);
	struct perf_sample_data data;
	u64 now;

	if (!xchg(&cpu->is_nmi_due, false))
		return NMI_DONE;
	if (!event || event->attr.config & KSTROBE_TEST_PMU_SILENT)
		return NMI_HANDLED;
	now = ktime_get_mono_fast_ns();
	perf_sample_data_init(&data, 0, now - cpu->last_overflow);
	cpu->last_overflow = now;
	read_event(event);
	/* perf_event_overflow() is not exported. */
	event->overflow_handler(event, &data, regs);
	return NMI_HANDLED;
}

static void send_nmi(unsigned int to)
{
	struct test_cpu *cpu = per_cpu_ptr(&test_cpus, to);

	if (READ_ONCE(cpu->event) && !xchg(&cpu->is_nmi_due, true))
		apic->send_IPI_mask(cpumask_of(to), NMI_VECTOR);
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	const struct perf_event *own = this_cpu_read(test_cpus.event);
	unsigned int next = cpumask_next(smp_processor_id(), cpu_online_mask);

	send_nmi(next < nr_cpu_ids ? next : cpumask_first(cpu_online_mask));
	/* An emulator that runs its CPUs in turn may never stop one inside an interrupt. */
	if (own && own->attr.config & KSTROBE_TEST_PMU_IN_TIMER)
		send_nmi(smp_processor_id());
	hrtimer_forward_now(timer, ns_to_ktime(NMI_INTERVAL));
	return HRTIMER_RESTART;
}

static int init_event(struct perf_event *event)
{
	bool lacks_interrupt = event->pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT;
	u64 config = event->attr.config;

	if (event->attr.type != PERF_TYPE_RAW || event->cpu < 0 ||
	    (config & ~KSTROBE_TEST_PMU_QUIRKS) != KSTROBE_TEST_PMU_EVENT ||
	    lacks_interrupt != !!(config & KSTROBE_TEST_PMU_NO_INTERRUPT))
		return -ENOENT;
	if (config & KSTROBE_TEST_PMU_FIRST_CPU && event->cpu)
		return -ENOENT;
	if (config & KSTROBE_TEST_PMU_HOST_ONLY && !event->attr.exclude_guest)
		return -EINVAL;
	return 0;
}

static int add_event(struct perf_event *event, int flags)
{
	struct test_cpu *cpu = this_cpu_ptr(&test_cpus);
	u64 now = ktime_get_mono_fast_ns();

	if (cpu->event)
		return -EAGAIN;
	cpu->last_overflow = now - event->hw.config;
	local64_set(&event->hw.prev_count, now);
	WRITE_ONCE(cpu->event, event);
	return 0;
}

/* hw.config keeps the part of a period that has been counted, until the event has its next turn. */
static void delete_event(struct perf_event *event, int flags)
{
	this_cpu_write(test_cpus.event, NULL);
	event->hw.config = ktime_get_mono_fast_ns() - this_cpu_read(test_cpus.last_overflow);
	read_event(event);
}

/* perf stops and starts an event only to change its period, which this PMU ignores. */
static void keep_counting(struct perf_event *event, int flags)
{
}

#define TEST_PMU(its_capabilities) {						\
	.module = THIS_MODULE, .task_ctx_nr = perf_invalid_context,		\
	.capabilities = (its_capabilities), .event_init = init_event,		\
	.add = add_event, .del = delete_event, .start = keep_counting,		\
	.stop = keep_counting, .read = read_event,				\
}

static struct pmu with_interrupt = TEST_PMU(0);
static struct pmu without_interrupt = TEST_PMU(PERF_PMU_CAP_NO_INTERRUPT);

static void start_timer(void *unused)
{
	hrtimer_start(this_cpu_ptr(&test_cpus.timer), ns_to_ktime(NMI_INTERVAL),
		      HRTIMER_MODE_REL_PINNED);
}

int kstrobe_test_pmu_register(void)
{
	int cpu, error = register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);

	if (error)
		return error;
	error = perf_pmu_register(&with_interrupt, "kstrobe_test", -1);
	if (error)
		goto remove_handler;
	error = perf_pmu_register(&without_interrupt, "kstrobe_test_no_interrupt", -1);
	if (error)
		goto remove_pmu;

	for_each_possible_cpu(cpu)
		hrtimer_setup(per_cpu_ptr(&test_cpus.timer, cpu), on_timer, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED);
	on_each_cpu(start_timer, NULL, true);
	return 0;

remove_pmu:
	perf_pmu_unregister(&with_interrupt);
remove_handler:
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	return error;
}

/* Each event holds the module, so there are none. */
void kstrobe_test_pmu_unregister(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_cancel(per_cpu_ptr(&test_cpus.timer, cpu));
	/* An NMI that no handler claims is reported as a hardware fault. */
	for_each_online_cpu(cpu) {
		while (READ_ONCE(per_cpu(test_cpus, cpu).is_nmi_due))
			msleep(20);
	}
	perf_pmu_unregister(&without_interrupt);
	perf_pmu_unregister(&with_interrupt);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}
