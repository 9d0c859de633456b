// SPDX-License-Identifier: GPL-2.0-only
/* A uprobe's hold on its file, and its registration. */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mman.h>

#include "arch/arch.h"
#include "probe/uprobe.h"
#include "worker.h"

void kstrobe_uprobe_init(struct kstrobe_uprobe *probe, const struct kstrobe_spot *spot,
			 struct list_head *list)
{
	list_add_tail(&probe->link, list);
	probe->path = spot->file->f_path;
	path_get(&probe->path);
	/* On overlayfs, the file that is mapped is the underlying one. */
	probe->inode = d_real_inode(probe->path.dentry);
	probe->offset = spot->offset;
	probe->registered = false;
}

void kstrobe_uprobe_deinit(struct kstrobe_uprobe *probe)
{
	list_del(&probe->link);
	path_put(&probe->path);
}

/*
 * A kernel thread calls these three. With a fatal signal pending, the kernel cannot reach the
 * pages, and would leave the breakpoints in the targets for good.
 */
static int insert(void *argument)
{
	struct kstrobe_uprobe *probe = argument;

	probe->handle = kstrobe_uprobe_insert(probe->inode, probe->offset, &probe->consumer);
	probe->registered = !IS_ERR(probe->handle);
	return PTR_ERR_OR_ZERO(probe->handle);
}

static int insert_briefly(void *argument)
{
	struct kstrobe_uprobe *probe = argument;
	struct uprobe *handle = kstrobe_uprobe_insert(probe->inode, probe->offset, &probe->trial);

	if (!IS_ERR(handle))
		kstrobe_uprobe_remove(handle, probe->inode, probe->offset, &probe->trial);
	return PTR_ERR_OR_ZERO(handle);
}

static int take_out(void *list)
{
	struct kstrobe_uprobe *probe;

	list_for_each_entry(probe, (struct list_head *)list, link) {
		if (probe->registered)
			kstrobe_uprobe_remove(probe->handle, probe->inode, probe->offset,
					      &probe->consumer);
		probe->registered = false;
		cond_resched();
	}
	uprobe_unregister_sync();
	return 0;
}

static int insert_by(int (*function)(void *probe), struct kstrobe_uprobe *probe)
{
	int error;

	if (probe->offset % KSTROBE_INSN_ALIGN)
		return -EILSEQ;
	error = kstrobe_worker_call(function, probe);
	/* That one is not meant for userspace. */
	return error == -ENOTSUPP ? -EOPNOTSUPP : error;
}

int kstrobe_uprobe_register(struct kstrobe_uprobe *probe)
{
	return insert_by(insert, probe);
}

void kstrobe_uprobes_unregister(struct list_head *list)
{
	if (!list_empty(list))
		kstrobe_worker_call(take_out, list);
}

static int ignore_hit(struct uprobe_consumer *consumer, KSTROBE_UPROBE_REGS(regs))
{
	return 0;
}

static bool is_trial_mm(struct uprobe_consumer *consumer, KSTROBE_UPROBE_MM(mm))
{
	return mm == container_of(consumer, struct kstrobe_uprobe, trial)->trial_mm;
}

/*
 * The kernel looks at the instruction only once the file is mapped, and if that is later, it
 * drops its verdict and the probe stays silent. So the caller maps the page for a moment.
 */
int kstrobe_uprobe_try(struct kstrobe_uprobe *probe, const struct kstrobe_spot *spot)
{
	unsigned long page;
	int error;

	page = vm_mmap(spot->file, 0, PAGE_SIZE, PROT_READ, MAP_PRIVATE, spot->offset & PAGE_MASK);
	if (IS_ERR_VALUE(page))
		return page;
	probe->trial = (struct uprobe_consumer) { .handler = ignore_hit, .filter = is_trial_mm };
	probe->trial_mm = current->mm;
	error = insert_by(insert_briefly, probe);
	vm_munmap(page, PAGE_SIZE);
	return error;
}
