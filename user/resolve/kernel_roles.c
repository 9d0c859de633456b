// SPDX-License-Identifier: GPL-2.0-only
/* Tells by its name what part a kernel function plays in a stack. */
#include "resolve/kernel_roles.h"

bool kstrobe_is_trampoline(const char *name)
{
	return kstrobe_ends_with(name, "kretprobe_trampoline") || !strcmp(name, "arch_rethook_trampoline");
}

static enum kstrobe_kernel_work work_of(const char *name)
{
	static const struct {
		const char *prefix;
		enum kstrobe_kernel_work work;
	} functions[] = {
		{ "asm_sysvec_", KSTROBE_WORK_INTERRUPT }, { "asm_common_interrupt", KSTROBE_WORK_INTERRUPT },
		{ "apic_timer_interrupt", KSTROBE_WORK_INTERRUPT }, { "do_IRQ", KSTROBE_WORK_INTERRUPT },
		{ "el1h_64_irq", KSTROBE_WORK_INTERRUPT }, { "el0t_64_irq", KSTROBE_WORK_INTERRUPT },
		{ "el0t_32_irq", KSTROBE_WORK_INTERRUPT }, { "el1_irq", KSTROBE_WORK_INTERRUPT }, { "el0_irq", KSTROBE_WORK_INTERRUPT },
		{ "__do_softirq", KSTROBE_WORK_SOFTIRQ }, { "handle_softirqs", KSTROBE_WORK_SOFTIRQ },
		{ "__softirqentry_text_start", KSTROBE_WORK_SOFTIRQ },
		{ "hrtimer_wakeup", KSTROBE_WORK_TIMER }, { "__hrtimer_run_queues", KSTROBE_WORK_TIMER },
		{ "call_timer_fn", KSTROBE_WORK_TIMER }, { "run_timer_softirq", KSTROBE_WORK_TIMER },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(functions); i++) {
		if (kstrobe_starts_with(name, functions[i].prefix))
			return functions[i].work;
	}
	return KSTROBE_WORK_OTHER;
}

/* The target did not call our hooks, or the code that calls them. Their time goes to the target's own code. */
static bool is_hook(const char *name)
{
	return kstrobe_starts_with(name, "kstrobe_hook_") || kstrobe_starts_with(name, "__traceiter_") ||
	       (kstrobe_starts_with(name, "perf_trace_") && !strstr(name, "_event_") &&
		!strstr(name, "_init") && !strstr(name, "_destroy"));
}

static bool enters_exception(const char *name)
{
	static const char *const older[] = {
		"el1_irq", "el1_sync", "el1_da", "apic_timer_interrupt", "call_function_interrupt", "call_function_single_interrupt",
		"irq_work_interrupt", "reschedule_interrupt", "ret_from_intr", "retint_kernel", "page_fault", "async_page_fault",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(older); i++) {
		if (!strcmp(name, older[i]))
			return true;
	}
	return kstrobe_starts_with(name, "asm_") || kstrobe_starts_with(name, "el1h_64_");
}

void kstrobe_location_set_roles(struct kstrobe_location *location, const char *name)
{
	location->is_hook = is_hook(name);
	location->is_trampoline = kstrobe_is_trampoline(name);
	location->enters_exception = enters_exception(name);
	location->work = work_of(name);
}
