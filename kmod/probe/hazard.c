// SPDX-License-Identifier: GPL-2.0-only
/*
 * Knows the sites at which the kernel accepts a kprobe that it cannot bear.
 *
 * Each list has the names of functions. A name that ends in a star is a prefix. "make sweep" probes
 * all the rest of a kernel, and so shows what a list lacks.
 */
#include <linux/module.h>

#include "compat/kprobes.h"
#include "lib/alloc.h"
#include "probe/ftrace.h"
#include "probe/hazard.h"
#include "probe/symbol.h"

/* The kernel checks this code before it patches it, and a breakpoint in it is a BUG(). */
static const char *const patched[] = {
	"__SCT__*", "__static_call_text_*", "bpf_dispatcher_*",
	NULL
};

/* This code is copied elsewhere to be run, and a copy of a breakpoint belongs to no probe. */
static const char *const copied[] = {
	"ftrace_caller*", "ftrace_regs_call*", "ftrace_call", "ftrace_epilogue",
	"ftrace_graph_call*", "ftrace_stub*", "optprobe_template_*", "relocate_kernel*",
	"identity_mapped", "virtual_mapped", "swap_pages", "arm64_relocate_new_kernel*",
	"swsusp_arch_suspend_exit", "__bp_harden_*", "__smccc_workaround_*",
	NULL
};

/* This code runs on a CPU that is starting or stopping, and cannot take a breakpoint. */
static const char *const cpu_in_transition[] = {
#ifdef CONFIG_X86_64
	"_text", "_stext", "startup_64*", "secondary_startup_64*", "common_startup_64",
	"start_cpu0", "verify_cpu", "sev_verify_cbit", "early_setup_idt", "__startup_*",
	"start_secondary", "cr4_init", "cpu_init*", "wakeup_long64", "do_suspend_lowlevel",
	"restore_processor_state",
#else
	"secondary_entry", "secondary_holding_pen", "secondary_startup", "__secondary_*",
	"el2_setup", "init_kernel_el", "finalise_el2", "switch_to_vhe", "set_cpu_boot_mode_flag",
	"cpu_resume", "_cpu_resume", "cpu_do_resume",
#endif
	NULL
};

/* Handling a probe goes through this code, so a hit would lead to another without end. */
static const char *const handles_probes[] = {
	"kprobe_busy_*", "arch_kretprobe_fixup_return", "__kretprobe_*", "kretprobe_hash_*",
	"kretprobe_table_*", "recycle_rp_inst",
#ifdef CONFIG_X86_64
	"__fentry__", "return_to_handler", "__x86_indirect_*", "__x86_return_thunk", "srso_*",
	"retbleed_*", "its_return_thunk", "zen_untrain_ret", "entry_untrain_ret",
	"call_depth_return_thunk",
#endif
	NULL
};

/*
 * x86 steps a breakpoint that is hit inside another probe's handler, and if an NMI hits a third
 * during that step, it is a BUG(). The kernel's NMI code is beyond our control, so the step must
 * not happen: no breakpoint may go into what our handlers call.
 */
static const char *const called_by_handlers[] = {
	/* Reading the clock */
	"ktime_get_mono_fast_ns", "read_tsc", "read_hpet", "acpi_pm_read*", "jiffies_read",
	"kvm_clock_*", "pvclock_*", "read_hv_clock_*", "xen_clocksource_*",
	/* Unwinding the kernel's stack */
	"__unwind_start", "unwind_*", "orc_*", "__orc_find", "deref_stack_*", "stack_access_ok",
	"get_reg", "update_stack_state", "get_stack_info*", "in_task_stack", "in_entry_stack",
	"get_cpu_entry_area", "__kernel_text_address", "kernel_text_address", "core_kernel_text",
	"init_kernel_text", "is_module_text_address", "__module_text_address", "__module_address",
	"mod_find", "is_ftrace_trampoline", "ftrace_ops_trampoline", "ftrace_graph_ret_addr",
	"__is_insn_slot_addr", "in_gate_area_no_mm", "__rcu_read_lock", "__rcu_read_unlock",
	"is_bpf_text_address", "bpf_ksym_find", "rethook_*", "is_rethook_trampoline",
	"kretprobe_*",
	/* Surviving a bad read */
	"copy_from_kernel_nofault*", "__probe_kernel_read", "probe_kernel_read",
	"__virt_addr_valid", "fixup_exception", "ex_handler_*", "ex_get_fixup_type",
	"search_exception_tables", "search_extable", "search_module_extables",
	"search_kernel_exception_table", "search_bpf_extables", "bsearch", "cmp_ex_search",
	"kernelmode_fixup_or_oops", "no_context", "bad_area_nosemaphore", "__bad_area_nosemaphore",
	"fault_in_kernel_space", "is_prefetch",
	/* Waking the reader */
	"irq_work_queue", "irq_work_claim", "__irq_work_queue_local", "arch_irq_work_raise",
	"llist_add_batch", "tick_nohz_tick_stopped", "default_send_IPI_self",
	"__default_send_IPI_shortcut", "apic_send_IPI_self", "x2apic_send_IPI_self",
	"native_apic_*", "native_x2apic_*", "apic_mem_*",
	/* Helpers, and the checks of a debug kernel */
	"memcpy*", "__memcpy", "memset*", "__memset", "memcmp", "memmove", "__memmove", "strcmp",
	"pid_nr_ns", "mntget", "_raw_spin_trylock", "_raw_spin_unlock", "special_mapping_name",
	"rcu_is_watching", "preempt_count_*", "__asan_*", "kasan_*",
	NULL
};

static bool matches(const char *pattern, const char *name)
{
	size_t length = strcspn(pattern, "*");

	if (strncmp(pattern, name, length))
		return false;
	/* The compiler's suffix, as in "function.isra.0", and the module are no part of a name. */
	return pattern[length] == '*' || length == strcspn(name, ". ");
}

static bool is_listed(const char *const *list, const char *name)
{
	while (*list && !matches(*list, name))
		list++;
	return *list;
}

static bool deadlocks_old_kernel(const char *name, bool is_return)
{
	if (KSTROBE_RETURN_TAKES_LOCKS && is_return && matches("_raw_spin_*", name))
		return true;
	/* A kretprobe's own pre-handler calls it after ours has run, too late for us to mask. */
	return KSTROBE_NESTED_HIT_UNMASKS && matches("_raw_spin_lock_irqsave", name);
}

/*
 * The kernel keeps ftrace out of the code that NMIs, tracers and starting CPUs depend on, which
 * makes a better list than any of ours. tracefs goes by it too. The cold part of a function has
 * no entry to tell by, and a loadable module has none of that code.
 */
static bool is_untraceable(const char *name, unsigned long start)
{
	return !strstr(name, ".cold") && !strchr(name, '[') && kstrobe_ftrace_excludes(start);
}

static bool is_hazard(const struct kprobe *kp, bool is_return, const char *name,
		      unsigned long start)
{
	if (is_listed(patched, name) || is_listed(copied, name) ||
	    is_listed(cpu_in_transition, name) || is_listed(handles_probes, name) ||
	    deadlocks_old_kernel(name, is_return))
		return true;
	/* A probe that ftrace carries is never stepped. */
	if (!IS_ENABLED(CONFIG_X86_64) || kp->flags & KPROBE_FLAG_FTRACE)
		return false;
	return is_listed(called_by_handlers, name) || is_untraceable(name, start);
}

int kstrobe_hazard_check(const struct kprobe *kp, bool is_return)
{
	unsigned long address = (unsigned long)kp->addr;
	u32 offset, size;
	bool refused;
	char *name;

	if (within_module(address, THIS_MODULE))
		return -EDEADLK;
	name = kstrobe_symbol_describe(address, &offset, &size);
	if (IS_ERR(name))
		return name == ERR_PTR(-ENOMEM) ? -ENOMEM : -EDEADLK;
	refused = is_hazard(kp, is_return, name, address - offset);
	kstrobe_free(name);
	return refused ? -EDEADLK : 0;
}
