// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells whether a file still has the contents that it had when it was mapped.
 *
 * A write always moves the change time, but that is not the whole story. chmod and rename move it
 * too, and a second write within one tick of the file system's clock does not. In those cases the
 * file's first page decides, if it has a build id.
 */
#include <linux/elf.h>
#include <linux/jhash.h>
#include <linux/pagemap.h>
#include <linux/timekeeping.h>

#include "file/version.h"

/* These are the type and the name of the ELF note NT_GNU_BUILD_ID, as two aligned words. */
#define BUILD_ID_TYPE	3
#define BUILD_ID_NAME	0x00554e47

#define FRESH_SECONDS	300

static bool has_build_id(const u32 *words, size_t count)
{
	size_t i;

	for (i = 1; i < count; i++) {
		if (words[i - 1] == BUILD_ID_TYPE && words[i] == BUILD_ID_NAME)
			return !memcmp(words, ELFMAG, SELFMAG);
	}
	return false;
}

/* Returns false if the first page is not cached. @digest is zero if it has no build id. */
static bool digest_head(struct inode *inode, u32 *digest)
{
	size_t count = min_t(loff_t, i_size_read(inode), SZ_4K) / sizeof(u32);
	struct page *page = find_get_page(inode->i_mapping, 0);
	bool is_cached = page && PageUptodate(page);

	*digest = 0;
	if (is_cached && has_build_id(page_address(page), count))
		*digest = jhash2(page_address(page), count, 0) | 1;
	if (page)
		put_page(page);
	return is_cached;
}

static bool same_size_and_time(const struct kstrobe_version *a, const struct kstrobe_version *b)
{
	return kstrobe_same_inode(a, b) && a->size == b->size && a->modified == b->modified;
}

u64 kstrobe_inode_unsettled_for(struct inode *inode)
{
	s64 age = ktime_get_real_fast_ns() - KSTROBE_NANOSECONDS(inode_get_ctime(inode));
	s64 tick = inode->i_sb->s_time_gran + 2 * TICK_NSEC;

	/* A time in the future comes from another machine's clock, and says nothing. */
	return age >= -(s64)TICK_NSEC && age < tick ? tick - age : 0;
}

bool kstrobe_version_is_fresh(const struct kstrobe_version *version)
{
	s64 age = ktime_get_real_fast_ns() - version->changed;

	return abs(age) <= FRESH_SECONDS * NSEC_PER_SEC;
}

bool kstrobe_version_is_current(const struct kstrobe_version *version, struct inode *inode,
				bool may_sleep)
{
	struct kstrobe_version now = kstrobe_version_of(inode);
	u32 digest;

	if (!same_size_and_time(version, &now) || version->changed != now.changed)
		return false;
	if (!version->is_unsettled)
		return true;
	return may_sleep && digest_head(inode, &digest) && digest &&
	       digest == READ_ONCE(version->head_digest);
}

void kstrobe_version_note_head(struct kstrobe_version *version, struct inode *inode)
{
	struct kstrobe_version now;
	u32 digest;

	digest_head(inode, &digest);
	now = kstrobe_version_of(inode);
	if (same_size_and_time(version, &now) && version->changed == now.changed)
		cmpxchg(&version->head_digest, 0, digest);
}

bool kstrobe_inode_matches(struct inode *inode, const struct kstrobe_version *version)
{
	struct kstrobe_version now = kstrobe_version_of(inode);
	u32 then = READ_ONCE(version->head_digest), digest;

	if (!same_size_and_time(version, &now))
		return false;
	if (version->changed == now.changed && !version->is_unsettled)
		return true;
	if (then && digest_head(inode, &digest))
		return digest == then;
	/* With no build id, a new change time needs a cause other than a write. */
	return version->changed == now.changed || version->links != now.links ||
	       version->mode != now.mode || !uid_eq(version->owner, now.owner) ||
	       !gid_eq(version->group, now.group);
}
