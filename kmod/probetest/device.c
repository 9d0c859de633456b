// SPDX-License-Identifier: GPL-2.0-only
/* The companion of "kstrobe probe-check --self-test": code to probe, and a way to run it. */
#include <linux/capability.h>
#include <linux/kprobes.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "pmu.h"
#include "scenario.h"

/* The scenarios share their probes and counts. */
static DEFINE_MUTEX(lock);

/* This handler stands for a kernel that does not restore what it saved. */
static int corrupt(struct kprobe *probe, struct pt_regs *regs)
{
#ifdef CONFIG_ARM64
	regs->regs[11] ^= 1;
	regs->pstate ^= PSR_C_BIT;
#else
	regs->r11 ^= 1;
	regs->flags ^= X86_EFLAGS_CF;
#endif
	return 0;
}

static const struct kstrobe_class *find_class(u32 index)
{
	const struct kstrobe_class *class = kstrobe_classes;

	while (class->start && index--)
		class++;
	return class->start ? class : NULL;
}

static int call(struct kstrobe_probetest_call *request)
{
	const struct kstrobe_class *class = find_class(request->index);
	struct kprobe fault = { .pre_handler = corrupt };
	int i, error;

	if (!class)
		return -ENOENT;
	if (request->flags & ~KSTROBE_PROBETEST_FAULT)
		return -EINVAL;
	request->address = (unsigned long)class->start;
	request->size = class->size;

	fault.addr = (kprobe_opcode_t *)class->start;
	error = request->flags ? register_kprobe(&fault) : 0;
	if (error)
		return error;
	for (i = 0; i < KSTROBE_CLASS_INPUTS; i++)
		kstrobe_class_call(class->start, &request->state[i]);
	if (request->flags)
		unregister_kprobe(&fault);
	return 0;
}

static long probetest_ioctl(struct file *file, unsigned int number, unsigned long address)
{
	void __user *user = (void __user *)address;
	void *argument;
	int error;

	if (number != KSTROBE_PROBETEST_CALL && number != KSTROBE_PROBETEST_SCENARIO)
		return -ENOTTY;
	argument = memdup_user(user, _IOC_SIZE(number));
	if (IS_ERR(argument))
		return PTR_ERR(argument);

	error = mutex_lock_killable(&lock);
	if (!error) {
		error = number == KSTROBE_PROBETEST_CALL ? call(argument) :
							   kstrobe_scenario_run(argument);
		mutex_unlock(&lock);
	}
	if (!error && copy_to_user(user, argument, _IOC_SIZE(number)))
		error = -EFAULT;
	kfree(argument);
	return error;
}

/* The device shows kernel addresses. */
static int probetest_open(struct inode *inode, struct file *file)
{
	return capable(CAP_SYS_ADMIN) ? 0 : -EPERM;
}

static const struct file_operations probetest_fops = {
	.owner = THIS_MODULE,
	.open = probetest_open,
	.unlocked_ioctl = probetest_ioctl,
};

static struct miscdevice probetest_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KSTROBE_PROBETEST_MODULE,
	.fops = &probetest_fops,
	.mode = 0600,
};

static bool pmu;
module_param(pmu, bool, 0444);
MODULE_PARM_DESC(pmu, "On x86_64, add a test PMU whose overflows are NMIs");

static int __init probetest_init(void)
{
	int error = pmu ? kstrobe_test_pmu_register() : 0;

	if (error)
		return error;
	error = misc_register(&probetest_device);
	if (error && pmu)
		kstrobe_test_pmu_unregister();
	return error;
}
module_init(probetest_init);

static void __exit probetest_exit(void)
{
	misc_deregister(&probetest_device);
	if (pmu)
		kstrobe_test_pmu_unregister();
}
module_exit(probetest_exit);

MODULE_DESCRIPTION("Code and scenarios for kstrobe's check of kprobes");
MODULE_LICENSE("GPL");
MODULE_VERSION(KSTROBE_VERSION);
