// SPDX-License-Identifier: GPL-2.0-only
/* Answers the reader's requests for a file's path and contents. */
#include <linux/file.h>
#include <linux/uaccess.h>

#include "access/locate.h"
#include "access/proxy.h"
#include "access/request.h"
#include "file/copy.h"
#include "file/name.h"
#include "file/read.h"
#include "file/special.h"
#include "lib/alloc.h"

/* @data points to a buffer of PATH_MAX bytes, and is left pointing to the name or an error. */
static void print_path(const struct path *path, void *data)
{
	char **name = data;

	*name = d_path(path, *name, PATH_MAX);
}

/* Returns the file's name, which may lie in the PATH_MAX bytes of @buffer, or an error. */
static const char *best_name(struct kstrobe_access *access, struct kstrobe_file *file,
			     char *buffer)
{
	char *name = buffer;

	if (kstrobe_is_special(file->id))
		return kstrobe_special_name(file);
	if (!kstrobe_locate_mapped(access, file, print_path, &name))
		return name;
	return kstrobe_name_get(file) ?: ERR_PTR(-ESTALE);
}

static int copy_name(struct kstrobe_access *access, struct kstrobe_file *file, char __user *to,
		     size_t size)
{
	char *buffer = kstrobe_alloc(PATH_MAX);
	const char *name;
	int error = 0;

	if (!buffer)
		return -ENOMEM;
	name = best_name(access, file, buffer);
	if (IS_ERR(name))
		error = PTR_ERR(name);
	else if (strlen(name) >= size)
		error = -ENAMETOOLONG;
	else if (copy_to_user(to, name, strlen(name) + 1))
		error = -EFAULT;
	kstrobe_free(buffer);
	return error;
}

static bool is_mapped(const struct kstrobe_files *files, const struct kstrobe_file *file)
{
	if (kstrobe_is_special(file->id))
		return file->id == files->own_vdso || kstrobe_special_code(file);
	return atomic_read(&file->users) > 0;
}

int kstrobe_file_info(struct kstrobe_access *access, struct kstrobe_ioc_file_info *request)
{
	struct kstrobe_file *file = kstrobe_file_look_up(access->files, request->file_id);
	int error = 0;

	if (IS_ERR(file))
		return PTR_ERR(file);
	request->state = (is_mapped(access->files, file) ? KSTROBE_FILE_MAPPED : 0) |
			 (rcu_access_pointer(file->table) ? KSTROBE_FILE_HAS_TABLE : 0);
	if (request->path_size)
		error = copy_name(access, file, u64_to_user_ptr(request->path),
				  request->path_size);
	kstrobe_file_unref(file);
	return error;
}

static void get_path(const struct path *path, void *to)
{
	*(struct path *)to = *path;
	path_get(path);
}

static struct file *open_proxy(struct kstrobe_access *access, struct kstrobe_file *file)
{
	int error = kstrobe_copy_exists(file) ? 0 : kstrobe_locate_and_read(access, file, NULL, 0, 0);

	if (error)
		return ERR_PTR(error == -ENOENT ? -ESTALE : error);
	return kstrobe_proxy_open(access, file);
}

/* Opens the file itself. If it has gone, this opens a proxy, since only that can show the copy. */
static struct file *open_real(struct kstrobe_access *access, struct kstrobe_file *file)
{
	struct file *opened;
	struct path path;
	int error = kstrobe_locate(access, file, get_path, &path);

	if (error == -ENOENT && kstrobe_copy_exists(file))
		return kstrobe_proxy_open(access, file);
	if (error)
		return ERR_PTR(error == -ENOENT ? -ESTALE : error);
	opened = kstrobe_open_path(&path);
	path_put(&path);
	return opened;
}

int kstrobe_file_open(struct kstrobe_access *access, const struct kstrobe_ioc_file *request)
{
	struct kstrobe_file *file = kstrobe_file_look_up(access->files, request->file_id);
	struct file *opened;
	int fd;

	if (IS_ERR(file))
		return PTR_ERR(file);
	if (file->id == access->files->own_vdso)
		opened = ERR_PTR(-ENXIO);
	else if (kstrobe_is_special(file->id))
		opened = kstrobe_special_await(file) ? kstrobe_proxy_open(access, file) : ERR_PTR(-ESTALE);
	else if (request->flags & KSTROBE_FILE_OPEN_PROXY)
		opened = open_proxy(access, file);
	else
		opened = open_real(access, file);
	kstrobe_file_unref(file);
	if (IS_ERR(opened))
		return PTR_ERR(opened);

	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		fput(opened);
	else
		fd_install(fd, opened);
	return fd;
}
