// SPDX-License-Identifier: GPL-2.0-only
/* Each section compiles only against a kernel that has the feature. Nothing links this. */
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <trace/events/sched.h>

int probe(struct mm_struct *mm, u64 __user *pointer);

int probe(struct mm_struct *mm, u64 __user *pointer)
{
#ifdef PROBE_VMA_ITERATOR
	VMA_ITERATOR(iterator, mm, 0);

	return !vma_next(&iterator);
#endif
#ifdef PROBE_SET_FS
	set_fs(USER_DS);
#endif
#ifdef PROBE_RAW_GET_USER
	int error = 0;
	u64 value;

	__raw_get_user(value, pointer, error);
	return error + value;
#endif
#ifdef PROBE_KRETPROBE_POINTER
	return sizeof_field(struct kretprobe_instance, rp);
#endif
#ifdef PROBE_KPROBE_FAULT_HANDLER
	return sizeof_field(struct kprobe, fault_handler);
#endif
#ifdef PROBE_KPROBE_API_SLOT
	return sizeof_field(struct kprobe, ainsn.api.insn[0]);
#endif
#ifdef PROBE_TASK_IS_RUNNING
	return task_is_running(current);
#endif
#ifdef PROBE_SCHED_SWITCH_STATE
	trace_sched_switch(false, current, current, 0);
#endif
	return 0;
}
