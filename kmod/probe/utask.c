// SPDX-License-Identifier: GPL-2.0-only
/* Reads what uprobes, ours or anyone's, have done to a task. */
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <linux/uprobes.h>

#include "arch/arch.h"
#include "probe/utask.h"

/*
 * A sample can land inside the upkeep of this state, when any pointer in it may dangle. So it
 * is all copied as memory that may be gone, and the walk believes an entry only if its sp fits.
 */
u32 kstrobe_utask_read(const struct task_struct *task, const struct kstrobe_machine *machine, u64 *pc,
		       struct kstrobe_hijack hijacks[KSTROBE_MAX_HIJACKS])
{
	struct uprobe_task *source = READ_ONCE(task->utask), utask;
	struct return_instance *next, instance;
	u32 count = 0;

	if (!source || copy_from_kernel_nofault(&utask, source, sizeof(utask)))
		return 0;
	if (utask.xol_vaddr && *pc - utask.xol_vaddr <= KSTROBE_INSN_MAX)
		*pc += utask.vaddr - utask.xol_vaddr;

	for (next = utask.return_instances; next && count < KSTROBE_MAX_HIJACKS;
	     next = instance.next) {
		if (!virt_addr_valid(next) ||
		    copy_from_kernel_nofault(&instance, next, sizeof(instance)))
			break;
		hijacks[count].sp = instance.stack + machine->call_pushes;
		hijacks[count++].address = instance.orig_ret_vaddr;
	}
	return count;
}
