// SPDX-License-Identifier: GPL-2.0-only
/* Checks a struct kstrobe_site, and copies in what it points to, before any lock is taken. */
#include <linux/elf.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/security.h>
#include <linux/uaccess.h>

#include "lib/alloc.h"
#include "probe/spec.h"

#define DEFAULT_MAX_ACTIVE 256
#define LAST_REGISTER 30
#define MAX_PROGRAM_SIZE 65536

static int copy_symbol(struct kstrobe_probe_spec *spec, u64 from)
{
	long length;

	spec->symbol = kstrobe_alloc(KSTROBE_SYMBOL_MAX);
	if (!spec->symbol)
		return -ENOMEM;
	length = strncpy_from_user(spec->symbol, u64_to_user_ptr(from), KSTROBE_SYMBOL_MAX);
	if (length == KSTROBE_SYMBOL_MAX)
		return -ENAMETOOLONG;
	if (length < 0)
		return length;
	return length ? 0 : -EINVAL;
}

static int init_in_kernel(struct kstrobe_probe_spec *spec, const struct kstrobe_site *site)
{
	int error;

	if (!(spec->is_return ? IS_ENABLED(CONFIG_KRETPROBES) : IS_ENABLED(CONFIG_KPROBES)))
		return -EOPNOTSUPP;
	if (site->fd || (site->max_active && !spec->is_return) ||
	    (site->symbol ? site->offset > U32_MAX : !site->offset))
		return -EINVAL;
	if (site->max_active > KSTROBE_MAX_ACTIVE_MAX)
		return -ERANGE;
	/* The kernel applies lockdown to tracefs, but not to its own interface. */
	error = security_locked_down(LOCKDOWN_KPROBES);
	if (error)
		return error;

	spec->max_active = site->max_active ?: DEFAULT_MAX_ACTIVE;
	return site->symbol ? copy_symbol(spec, site->symbol) : 0;
}

static bool is_in_file(const struct kstrobe_probe_spec *spec, u64 offset)
{
	return offset < i_size_read(d_real_inode(spec->file->f_path.dentry));
}

static bool is_elf_32(struct file *file)
{
	u8 ident[EI_NIDENT];
	loff_t start = 0;

	return kernel_read(file, ident, sizeof(ident), &start) == sizeof(ident) && !memcmp(ident, ELFMAG, SELFMAG) &&
	       ident[EI_CLASS] == ELFCLASS32;
}

static int init_in_file(struct kstrobe_probe_spec *spec, const struct kstrobe_site *site)
{
	if (!IS_ENABLED(CONFIG_UPROBES))
		return -EOPNOTSUPP;
	if (site->symbol)
		return -EINVAL;
	spec->file = fget(site->fd);
	if (!spec->file || !(spec->file->f_mode & FMODE_READ))
		return -EBADF;
	if (!S_ISREG(file_inode(spec->file)->i_mode))
		return -EINVAL;
	/* arm64's kernel refuses these only if it first meets them in a 32-bit process. */
	spec->is_32_bit = is_elf_32(spec->file);
	if (spec->is_32_bit && IS_ENABLED(CONFIG_ARM64))
		return -EOPNOTSUPP;
	return is_in_file(spec, site->offset) ? 0 : -ERANGE;
}

static int check_point(const struct kstrobe_probe_spec *spec, const struct kstrobe_point *point)
{
	bool has_reg = IS_ENABLED(CONFIG_ARM64) && point->kind == KSTROBE_POINT_RETURN;

	if (point->kind < KSTROBE_POINT_ENTRY || point->kind > KSTROBE_POINT_INDIRECT ||
	    point->flags & ~KSTROBE_POINT_FOREIGN || point->reg > (has_reg ? LAST_REGISTER : 0) ||
	    (point->target && point->kind != KSTROBE_POINT_TAIL_CALL) ||
	    (point->flags && point->kind == KSTROBE_POINT_ENTRY))
		return -EINVAL;
	return is_in_file(spec, point->offset) ? 0 : -ERANGE;
}

static int init_with_points(struct kstrobe_probe_spec *spec, const struct kstrobe_site *site)
{
	size_t size = (size_t)site->nr_points * sizeof(*spec->points);
	unsigned int i, entries = 0;
	int error;

	if (site->flags & ~KSTROBE_SITE_GO || !site->nr_points)
		return -EINVAL;
	if (site->nr_points > KSTROBE_MAX_POINTS || site->max_active > KSTROBE_MAX_ACTIVE_MAX)
		return -ERANGE;
	error = init_in_file(spec, site);
	if (error)
		return error;

	spec->is_go = site->flags & KSTROBE_SITE_GO;
	spec->max_active = site->max_active ?: KSTROBE_MAX_ACTIVE_MAX;
	spec->nr_points = site->nr_points;
	spec->points = kstrobe_alloc(size);
	if (!spec->points)
		return -ENOMEM;
	if (copy_from_user(spec->points, u64_to_user_ptr(site->points), size))
		return -EFAULT;

	for (i = 0; i < spec->nr_points; i++) {
		error = check_point(spec, &spec->points[i]);
		if (error)
			return error;
		entries += spec->points[i].kind == KSTROBE_POINT_ENTRY;
	}
	return entries == 1 ? 0 : -EINVAL;
}

int kstrobe_probe_spec_init(struct kstrobe_probe_spec *spec, u32 kind,
			    const struct kstrobe_site *site)
{
	int error;

	*spec = (struct kstrobe_probe_spec) {
		.is_return = kind == KSTROBE_SOURCE_KRETPROBE || kind == KSTROBE_SOURCE_URETPROBE,
		.offset = site->offset,
	};
	if (kind == KSTROBE_SOURCE_USER_RETURN)
		error = init_with_points(spec, site);
	else if (memchr_inv(site->reserved, 0, sizeof(site->reserved)))
		error = -EINVAL;
	else if (kind == KSTROBE_SOURCE_KPROBE || kind == KSTROBE_SOURCE_KRETPROBE)
		error = init_in_kernel(spec, site);
	else if (kind == KSTROBE_SOURCE_UPROBE || kind == KSTROBE_SOURCE_URETPROBE)
		error = site->max_active ? -EINVAL : init_in_file(spec, site);
	else
		error = memchr_inv(site, 0, sizeof(*site)) ? -EINVAL : 0;
	if (error)
		kstrobe_probe_spec_deinit(spec);
	return error;
}

static int copy_program(struct kstrobe_probe_spec *spec, const struct kstrobe_ioc_source *request)
{
	if (!request->program && !request->program_size)
		return 0;
	if (request->program_size < sizeof(*spec->program))
		return -EINVAL;
	if (request->program_size > MAX_PROGRAM_SIZE)
		return -E2BIG;
	spec->program = kstrobe_alloc(sizeof(*spec->program));
	if (!spec->program)
		return -ENOMEM;
	return copy_struct_from_user(spec->program, sizeof(*spec->program), u64_to_user_ptr(request->program),
				     request->program_size);
}

static int set_semaphore(struct kstrobe_probe_spec *spec, const struct kstrobe_ioc_source *request)
{
	spec->semaphore = request->semaphore;
	if (!spec->semaphore)
		return 0;
	if (request->kind != KSTROBE_SOURCE_UPROBE || spec->semaphore % sizeof(u16))
		return -EINVAL;
	if (!KSTROBE_UPROBES_HAVE_SEMAPHORES)
		return -EOPNOTSUPP;
	return is_in_file(spec, spec->semaphore) ? 0 : -ERANGE;
}

int kstrobe_probe_spec_init_source(struct kstrobe_probe_spec *spec, const struct kstrobe_ioc_source *request)
{
	int error = request->reserved ? -EINVAL : kstrobe_probe_spec_init(spec, request->kind, &request->site);

	if (error)
		return error;
	error = set_semaphore(spec, request) ?: copy_program(spec, request);
	if (error)
		kstrobe_probe_spec_deinit(spec);
	return error;
}

void kstrobe_probe_spec_deinit(struct kstrobe_probe_spec *spec)
{
	kstrobe_free(spec->symbol);
	kstrobe_free(spec->points);
	kstrobe_free(spec->program);
	if (spec->file)
		fput(spec->file);
}
