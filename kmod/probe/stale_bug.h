/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel refuses a kprobe on any address in a module's table of BUG()s and WARN()s. That table
 * keeps its entries for the module's init code after the code is freed. So a later module that gets
 * the same memory cannot be probed at those addresses, whatever instructions it has there.
 */
#ifndef KSTROBE_PROBE_STALE_BUG_H
#define KSTROBE_PROBE_STALE_BUG_H

#include <linux/kprobes.h>
#include <linux/module.h>

#if defined(CONFIG_GENERIC_BUG) && defined(CONFIG_SYSFS)
static inline bool kstrobe_module_has_stale_bug(struct module *module, unsigned long address)
{
	unsigned int i;

	if (!module || module->state != MODULE_STATE_LIVE || within_module_core(address, module))
		return false;
	for (i = 0; i < module->num_bugs; i++) {
		const struct bug_entry *bug = &module->bug_table[i];

		if ((unsigned long)&bug->bug_addr_disp + bug->bug_addr_disp == address)
			return true;
	}
	return false;
}

/* find_bug() and the list of modules are not exported, but sysfs has each module in one kset. */
static inline bool kstrobe_is_stale_bug(unsigned long address)
{
	struct kset *modules = THIS_MODULE->mkobj.kobj.kset;
	struct module_kobject *entry;
	bool found = false;

	spin_lock(&modules->list_lock);
	list_for_each_entry(entry, &modules->list, kobj.entry)
		found |= kstrobe_module_has_stale_bug(entry->mod, address);
	spin_unlock(&modules->list_lock);
	return found;
}
#else
static inline bool kstrobe_is_stale_bug(unsigned long address)
{
	return false;
}
#endif

/* Takes what the kernel said to registering @kp. Returns that, or -ESTALE if this was the cause. */
static inline int kstrobe_kprobe_verdict(const struct kprobe *kp, int error)
{
	return error == -EINVAL && kstrobe_is_stale_bug((unsigned long)kp->addr) ? -ESTALE : error;
}

#endif
