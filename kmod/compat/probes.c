// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each probe compiles only against a kernel that has the feature, and its #line says whose
 * an error is. Nothing links this. A plain name needs none: see compat-names in Kbuild.include.
 */
#include <linux/cgroup.h>
#include <linux/device.h>
#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/namei.h>
#include <linux/perf_event.h>
#include <linux/poll.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/security.h>
#include <linux/shmem_fs.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>
#include <linux/uprobes.h>
#include <linux/vmalloc.h>
#include <trace/events/sched.h>
#ifdef CONFIG_X86
#include <asm/unwind.h>
#else
#include <asm/exception.h>
#endif

#define PROBE(name) static inline long probe_##name(struct mm_struct *mm, u64 __user *pointer)

#ifdef PROBES
#line 1 "KSTROBE_HAS_USER_ACCESS_RANGE"
PROBE(user_access_range)
{
	return user_access_begin(pointer, 1);
}

#line 1 "KSTROBE_HAS_USER_ACCESS_TYPE"
PROBE(user_access_type)
{
	return user_access_begin(VERIFY_READ, pointer, 1);
}

#line 1 "KSTROBE_HAS_RAW_GET_USER"
PROBE(raw_get_user)
{
	int error = 0;
	u64 value;

	__raw_get_user(value, pointer, error);
	return error + value;
}

#line 1 "KSTROBE_HAS_TOTALRAM_FUNCTION"
PROBE(totalram_function)
{
	return totalram_pages();
}

#line 1 "KSTROBE_HAS_VMALLOC_WITHOUT_PROT"
PROBE(vmalloc_without_prot)
{
	return (long)__vmalloc(1, GFP_KERNEL);
}

#line 1 "KSTROBE_HAS_SHMEM_FLAGS_STRUCT"
PROBE(shmem_flags_struct)
{
	return (long)shmem_file_setup("", 0, *(vma_flags_t *)mm);
}

#line 1 "KSTROBE_HAS_KERNEL_READ_POSITION"
PROBE(kernel_read_position)
{
	return kernel_read(NULL, (void *)mm, 1, (loff_t *)mm);
}

#line 1 "KSTROBE_HAS_KRETPROBE_POINTER"
PROBE(kretprobe_pointer)
{
	return sizeof(((struct kretprobe_instance *)NULL)->rp);
}

#line 1 "KSTROBE_HAS_KRETPROBE_LIST"
PROBE(kretprobe_list)
{
	return sizeof(current->kretprobe_instances);
}

#line 1 "KSTROBE_HAS_KPROBE_FAULT_HANDLER"
PROBE(kprobe_fault_handler)
{
	return sizeof(((struct kprobe *)NULL)->fault_handler);
}

#line 1 "KSTROBE_HAS_KPROBE_API_SLOT"
PROBE(kprobe_api_slot)
{
	return sizeof(((struct kprobe *)NULL)->ainsn.api.insn[0]);
}

#line 1 "KSTROBE_HAS_KPROBE_SLOT_POINTER"
PROBE(kprobe_slot_pointer)
{
	return sizeof(((struct kprobe *)NULL)->ainsn.xol_insn[0]);
}

#line 1 "KSTROBE_HAS_KPROBE_OWN_SLOT"
PROBE(kprobe_own_slot)
{
	return sizeof(((struct kprobe *)NULL)->ainsn.restore) +
	       sizeof(((struct kprobe *)NULL)->ainsn.insn[0]);
}

#line 1 "KSTROBE_HAS_UPROBE_COOKIE"
PROBE(uprobe_cookie)
{
	return ((struct uprobe_consumer *)mm)->handler(NULL, NULL, NULL);
}

#line 1 "KSTROBE_HAS_TASK_IS_RUNNING"
PROBE(task_is_running)
{
	return task_is_running(current);
}

#line 1 "KSTROBE_HAS_THREAD_WHITELIST"
PROBE(thread_whitelist)
{
	return sizeof(current->thread.uw);
}

#line 1 "KSTROBE_HAS_STACKFRAME"
PROBE(stackframe)
{
	return offsetof(struct pt_regs, stackframe);
}

#line 1 "KSTROBE_HAS_SCHED_SWITCH_STATE"
PROBE(sched_switch_state)
{
	trace_sched_switch(false, current, current, 0);
	return 0;
}

#line 1 "KSTROBE_HAS_EXIT_GROUP_DEAD"
PROBE(exit_group_dead)
{
	trace_sched_process_exit(current, false);
	return 0;
}

#line 1 "KSTROBE_HAS_UNWIND_REGS"
PROBE(unwind_regs)
{
	return sizeof(((struct unwind_state *)NULL)->regs);
}

#line 1 "KSTROBE_HAS_KERNFS_ID_UNION"
PROBE(kernfs_id_union)
{
	return sizeof(((struct kernfs_node *)NULL)->id.id);
}

#line 1 "KSTROBE_HAS_SAMPLE_FLAGS"
PROBE(sample_flags)
{
	return sizeof(((struct perf_sample_data *)NULL)->sample_flags);
}

#line 1 "KSTROBE_HAS_CSS_SET_REFCOUNT"
PROBE(css_set_refcount)
{
	return refcount_read(&((struct css_set *)mm)->refcount);
}
#endif
