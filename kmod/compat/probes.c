// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each section compiles only against a kernel that has the feature. Nothing links this.
 * A plain name needs no section: see compat-names in Kbuild.include.
 */
#include <linux/cgroup.h>
#include <linux/device.h>
#include <linux/fs.h>
#include <linux/kprobes.h>
#include <linux/kthread.h>
#include <linux/mm.h>
#include <linux/poll.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/security.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>
#include <linux/uprobes.h>
#include <trace/events/sched.h>
#ifdef CONFIG_X86
#include <asm/unwind.h>
#endif

int probe(struct mm_struct *mm, u64 __user *pointer);

int probe(struct mm_struct *mm, u64 __user *pointer)
{
#ifdef PROBE_ACCESS_OK_TYPE
	return access_ok(VERIFY_READ, pointer, 1);
#endif
#ifdef PROBE_USER_ACCESS_RANGE
	return user_access_begin(pointer, 1);
#endif
#ifdef PROBE_RAW_GET_USER
	int error = 0;
	u64 value;

	__raw_get_user(value, pointer, error);
	return error + value;
#endif
#ifdef PROBE_KRETPROBE_POINTER
	return sizeof(((struct kretprobe_instance *)NULL)->rp);
#endif
#ifdef PROBE_KPROBE_FAULT_HANDLER
	return sizeof(((struct kprobe *)NULL)->fault_handler);
#endif
#ifdef PROBE_KPROBE_API_SLOT
	return sizeof(((struct kprobe *)NULL)->ainsn.api.insn[0]);
#endif
#ifdef PROBE_KPROBE_SLOT_POINTER
	return sizeof(((struct kprobe *)NULL)->ainsn.xol_insn[0]);
#endif
#ifdef PROBE_KPROBE_OWN_SLOT
	return sizeof(((struct kprobe *)NULL)->ainsn.restore) +
	       sizeof(((struct kprobe *)NULL)->ainsn.insn[0]);
#endif
#ifdef PROBE_UPROBE_COOKIE
	return ((struct uprobe_consumer *)mm)->handler(NULL, NULL, NULL);
#endif
#ifdef PROBE_UPROBE_FILTER_CONTEXT
	return UPROBE_FILTER_MMAP;
#endif
#ifdef PROBE_TASK_IS_RUNNING
	return task_is_running(current);
#endif
#ifdef PROBE_THREAD_WHITELIST
	return sizeof(current->thread.uw);
#endif
#ifdef PROBE_SCHED_SWITCH_STATE
	trace_sched_switch(false, current, current, 0);
#endif
#ifdef PROBE_UNWIND_REGS
	return sizeof(((struct unwind_state *)NULL)->regs);
#endif
#ifdef PROBE_KERNFS_ID_UNION
	return sizeof(((struct kernfs_node *)NULL)->id.id);
#endif
#ifdef PROBE_CSS_SET_REFCOUNT
	return refcount_read(&((struct css_set *)mm)->refcount);
#endif
	return 0;
}
