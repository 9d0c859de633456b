// SPDX-License-Identifier: GPL-2.0-only
/* A uprobe's hold on its file, and its registration. */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mman.h>

#include "arch/arch.h"
#include "probe/uprobe.h"
#include "worker.h"

void kstrobe_uprobe_init(struct kstrobe_uprobe *probe, const struct kstrobe_spot *spot)
{
	probe->path = spot->file->f_path;
	path_get(&probe->path);
	/* On overlayfs, the file that is mapped is the underlying one. */
	probe->inode = d_real_inode(probe->path.dentry);
	probe->offset = spot->offset;
	probe->registered = false;
}

void kstrobe_uprobe_deinit(struct kstrobe_uprobe *probe)
{
	kstrobe_uprobe_unregister(probe);
	path_put(&probe->path);
}

/*
 * A kernel thread calls these two. With a fatal signal pending, the kernel cannot reach the
 * pages, and would leave the breakpoints in the targets for good.
 */
static int insert(void *argument)
{
	struct kstrobe_uprobe *probe = argument;

	probe->handle = kstrobe_uprobe_insert(probe->inode, probe->offset, &probe->consumer);
	return PTR_ERR_OR_ZERO(probe->handle);
}

static int take_out(void *argument)
{
	struct kstrobe_uprobe *probe = argument;

	kstrobe_uprobe_remove(probe->handle, probe->inode, probe->offset, &probe->consumer);
	return 0;
}

int kstrobe_uprobe_register(struct kstrobe_uprobe *probe)
{
	int error;

	if (probe->offset % KSTROBE_INSN_ALIGN)
		return -EILSEQ;
	error = kstrobe_worker_call(insert, probe);
	probe->registered = !error;
	/* That one is not meant for userspace. */
	return error == -ENOTSUPP ? -EOPNOTSUPP : error;
}

void kstrobe_uprobe_unregister(struct kstrobe_uprobe *probe)
{
	if (probe->registered)
		kstrobe_worker_call(take_out, probe);
	probe->registered = false;
}

struct trial {
	struct kstrobe_uprobe probe;
	struct mm_struct *mm;
};

static int ignore_hit(struct uprobe_consumer *consumer, KSTROBE_UPROBE_REGS(regs))
{
	return 0;
}

static bool is_trial_mm(struct uprobe_consumer *consumer, KSTROBE_UPROBE_MM(mm))
{
	return mm == container_of(consumer, struct trial, probe.consumer)->mm;
}

/*
 * The kernel looks at the instruction only once the file is mapped, and if that is later, it
 * drops its verdict and the probe stays silent. So the caller maps the page for a moment.
 */
int kstrobe_uprobe_try(const struct kstrobe_spot *spot)
{
	struct trial trial = {
		.probe.consumer = { .handler = ignore_hit, .filter = is_trial_mm },
		.mm = current->mm,
	};
	unsigned long page;
	int error;

	page = vm_mmap(spot->file, 0, PAGE_SIZE, PROT_READ, MAP_PRIVATE, spot->offset & PAGE_MASK);
	if (IS_ERR_VALUE(page))
		return page;
	kstrobe_uprobe_init(&trial.probe, spot);
	error = kstrobe_uprobe_register(&trial.probe);
	kstrobe_uprobe_deinit(&trial.probe);
	vm_munmap(page, PAGE_SIZE);
	return error;
}
