// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a file in such a way that the target's calls wait for the read, and do not fail.
 *
 * An open file holds its mount, so umount would fail while we read. Where it can, this code does
 * as writeback does: it holds only the inode, and the superblock's s_umount. umount then waits for
 * one read to end, and has shut the file system down by the time that it returns.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/pagemap.h>
#include <linux/shmem_fs.h>

#include "file/file.h"
#include "file/read.h"

struct portion {
	void *to;
	loff_t from;
	size_t size;
};

struct file *kstrobe_open_path(const struct path *path)
{
	/* O_NONBLOCK: do not wait for the holder of a lease. */
	struct file *file = dentry_open(path, O_RDONLY | O_LARGEFILE | O_NOATIME | O_NONBLOCK,
					current_cred());

	/* On 9p, O_NONBLOCK would also cut each read short. */
	if (!IS_ERR(file))
		file->f_flags &= ~O_NONBLOCK;
	return file;
}

/* Each but the first can fill a page for which it is given no open file. */
static const char *const local_types[] = {
	"tmpfs", "btrfs", "exfat", "ext2", "ext3", "ext4", "f2fs", "iso9660", "msdos", "squashfs", "vfat", "xfs",
};

static int find_local_type(const struct super_block *sb)
{
	return match_string(local_types, ARRAY_SIZE(local_types), sb->s_type->name);
}

const char *kstrobe_local_type(const struct super_block *sb)
{
	int index = find_local_type(sb);

	return index < 0 ? NULL : local_types[index];
}

/* Having cached pages shows that the inode has been opened, and so has any keys that it needs. */
static bool fills_pages_unopened(struct inode *inode)
{
	return READ_ONCE(inode->i_mapping->nrpages) && find_local_type(inode->i_sb) > 0;
}

/* A page of tmpfs that is neither cached nor in swap reads as zeros. Filling it would use space. */
static bool is_hole(struct inode *inode, pgoff_t index)
{
	struct page *page;

	if (inode->i_sb->s_magic != TMPFS_MAGIC || READ_ONCE(SHMEM_I(inode)->swapped))
		return false;
	/*
	 * Pairs with shmem's swap-in, which puts a page in the cache before it lowers that count.
	 */
	smp_rmb();
	page = find_get_page(inode->i_mapping, index);
	if (page)
		put_page(page);
	return !page;
}

static bool is_cached(struct inode *inode, loff_t from, size_t size)
{
	pgoff_t index, last = (from + size - 1) >> PAGE_SHIFT;
	bool cached = true;

	for (index = from >> PAGE_SHIFT; cached && index <= last; index++) {
		struct page *page = find_get_page(inode->i_mapping, index);

		cached = page ? PageUptodate(page) : is_hole(inode, index);
		if (page)
			put_page(page);
	}
	return cached;
}

/*
 * On a frozen file system, dropping a deleted inode would wait for the thaw, which would wait for
 * the superblock's lock.
 */
static bool hold_inode(struct kstrobe_hold *hold, struct inode *inode)
{
	if (IS_DAX(inode) || !down_read_trylock(&inode->i_sb->s_umount))
		return false;
	if (inode->i_sb->s_writers.frozen != SB_UNFROZEN) {
		up_read(&inode->i_sb->s_umount);
		return false;
	}
	ihold(inode);
	hold->inode = inode;
	return true;
}

bool kstrobe_hold_inode_range(struct kstrobe_hold *hold, struct inode *inode, loff_t from, size_t size)
{
	*hold = (struct kstrobe_hold) { .may_fill = fills_pages_unopened(inode) };
	return (hold->may_fill || is_cached(inode, from, size)) && hold_inode(hold, inode);
}

void kstrobe_hold_range(struct kstrobe_hold *hold, const struct path *path, loff_t from,
			size_t size)
{
	if (kstrobe_hold_inode_range(hold, d_real_inode(path->dentry), from, size))
		return;
	hold->path = *path;
	path_get(&hold->path);
}

bool kstrobe_hold_if_cached(struct kstrobe_hold *hold, const struct path *path)
{
	struct inode *inode = d_real_inode(path->dentry);
	/* A linker leaves holes between segments. They are not cached, and take no I/O to read. */
	u64 stored = min_t(u64, i_size_read(inode), (u64)inode->i_blocks << 9);

	*hold = (struct kstrobe_hold) { .may_fill = fills_pages_unopened(inode) };
	return READ_ONCE(inode->i_mapping->nrpages) >= DIV_ROUND_UP(stored, PAGE_SIZE) &&
	       hold_inode(hold, inode);
}

void kstrobe_hold_drop(struct kstrobe_hold *hold)
{
	struct super_block *sb;

	if (!hold->inode) {
		path_put(&hold->path);
		return;
	}
	sb = hold->inode->i_sb;
	iput(hold->inode);
	/* A waiting umount may get the lock before up_read() has returned. It frees by RCU. */
	rcu_read_lock();
	up_read(&sb->s_umount);
	rcu_read_unlock();
}

/* Returns NULL for a hole. */
static struct page *get_file_page(struct inode *inode, const struct portion *portion, bool may_fill)
{
	struct address_space *mapping = inode->i_mapping;
	pgoff_t index = portion->from >> PAGE_SHIFT;
	struct page *page = find_get_page(mapping, index);
	struct file_ra_state readahead = { };

	if (page && PageUptodate(page))
		return page;
	if (page)
		put_page(page);
	if (!may_fill)
		return is_hole(inode, index) ? NULL : ERR_PTR(-ENODATA);
	if (!page) {
		file_ra_state_init(&readahead, mapping);
		page_cache_sync_readahead(mapping, &readahead, NULL, index,
					  DIV_ROUND_UP(portion->size, PAGE_SIZE));
	}
	return read_mapping_page(mapping, index, NULL);
}

static int read_pages(struct kstrobe_hold *hold, const struct kstrobe_version *version,
		      struct portion portion)
{
	while (portion.size) {
		size_t offset = offset_in_page(portion.from);
		size_t length = min_t(size_t, portion.size, PAGE_SIZE - offset);
		struct page *page = get_file_page(hold->inode, &portion, hold->may_fill);

		if (IS_ERR(page))
			return PTR_ERR(page);
		if (page) {
			memcpy(portion.to, page_address(page) + offset, length);
			put_page(page);
		} else {
			memset(portion.to, 0, length);
		}
		portion.to += length;
		portion.from += length;
		portion.size -= length;
		cond_resched();
	}
	return kstrobe_inode_matches(hold->inode, version) ? 0 : -ESTALE;
}

static int read_opened(const struct path *path, const struct kstrobe_version *version,
		       struct portion portion)
{
	struct file *file = kstrobe_open_path(path);
	ssize_t got = 0;

	if (IS_ERR(file))
		return PTR_ERR(file);
	while (portion.size) {
		got = kernel_read(file, portion.to, portion.size, &portion.from);
		if (got <= 0)
			break;
		portion.to += got;
		portion.size -= got;
	}
	if (!got || !kstrobe_inode_matches(d_real_inode(path->dentry), version))
		got = -ESTALE;
	fput(file);
	return got < 0 ? got : 0;
}

int kstrobe_hold_read(struct kstrobe_hold *hold, const struct kstrobe_file *file, void *to,
		      loff_t from, size_t size)
{
	struct portion portion = { .to = to, .from = from, .size = size };
	int error = hold->inode ? read_pages(hold, &file->version, portion) :
				  read_opened(&hold->path, &file->version, portion);

	if (error == -EACCES && !hold->inode) {
		const struct cred *ours = override_creds(file->cred);

		error = read_opened(&hold->path, &file->version, portion);
		revert_creds(ours);
	}
	kstrobe_hold_drop(hold);
	return error;
}

int kstrobe_hold_pin(struct kstrobe_hold *hold, const struct kstrobe_file *file, struct kstrobe_pin *pins)
{
	struct portion portion = { .size = PAGE_SIZE };
	int error = 0;
	size_t nr = 0;

	for (; portion.from < file->version.size && !error; portion.from += PAGE_SIZE) {
		struct page *page = get_file_page(hold->inode, &portion, hold->may_fill);

		error = PTR_ERR_OR_ZERO(page);
		if (!error)
			kstrobe_pin_init(&pins[nr++], page);
		cond_resched();
	}
	if (!error && !kstrobe_inode_matches(hold->inode, &file->version))
		error = -ESTALE;
	if (error)
		kstrobe_pins_release(pins, nr);
	kstrobe_hold_drop(hold);
	return error;
}
