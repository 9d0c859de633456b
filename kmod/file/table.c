// SPDX-License-Identifier: GPL-2.0-only
/* Takes in unwind tables, within the session's budget, and the layouts of interpreters. */
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "file/table.h"
#include "lib/alloc.h"
#include "unwind/validate.h"

static u64 size_of(const struct kstrobe_table *table)
{
	return table ? kstrobe_table_size(&table->header) : 0;
}

static struct kstrobe_table *table_of(struct kstrobe_files *files, struct kstrobe_file *file)
{
	return rcu_dereference_protected(file->table, lockdep_is_held(files->lock));
}

u64 kstrobe_table_bytes(struct kstrobe_files *files, struct kstrobe_file *file)
{
	return size_of(table_of(files, file));
}

static void set_table(struct kstrobe_files *files, struct kstrobe_file *file,
		      struct kstrobe_table *table)
{
	struct kstrobe_table *old = table_of(files, file);

	files->table_bytes += size_of(table) - size_of(old);
	rcu_assign_pointer(file->table, table);
	if (old)
		kstrobe_free_rcu(&old->rcu);
}

void kstrobe_table_free(struct kstrobe_files *files, struct kstrobe_file *file)
{
	set_table(files, file, NULL);
	if (file->interpreter)
		kstrobe_free_rcu(&file->interpreter->rcu);
}

static void start_epoch(struct kstrobe_files *files)
{
	/* Pairs with the acquire in kstrobe_table_epoch(). */
	smp_store_release(&files->table_epoch, files->table_epoch + 1);
}

/* Gives the file with @file_id a table, or takes its table away if @table is NULL. */
static int replace_locked(struct kstrobe_files *files, u32 file_id, struct kstrobe_table *table)
{
	struct kstrobe_file *file = kstrobe_file_find(files, file_id);
	u64 old_size;

	if (!file)
		return -ENOENT;
	old_size = size_of(table_of(files, file));
	if (!table && !old_size)
		return -ENODATA;
	if (table && files->table_bytes - old_size + size_of(table) > files->config->table_bytes)
		return -ENOSPC;

	set_table(files, file, table);
	WRITE_ONCE(file->was_table_missed, false);
	/* The lack of a table is never cached, so a file's first table needs no new epoch. */
	if (old_size)
		start_epoch(files);
	return 0;
}

static int replace(struct kstrobe_files *files, u32 file_id, struct kstrobe_table *table)
{
	int error;

	if (mutex_lock_killable(files->lock))
		return -EINTR;
	error = replace_locked(files, file_id, table);
	mutex_unlock(files->lock);
	return error;
}

static const struct kstrobe_machine *machine_for(const struct kstrobe_table_header *header)
{
	return header->machine == KSTROBE_MACHINE_32->elf_machine ? KSTROBE_MACHINE_32 : KSTROBE_MACHINE;
}

/* The header is checked first, so that nonsense does not get to size an allocation. */
static struct kstrobe_table *copy_table(struct kstrobe_files *files,
					struct kstrobe_ioc_table *request)
{
	const u8 __user *data = u64_to_user_ptr(request->data);
	struct kstrobe_table_header header = { };
	size_t size = request->data_size;
	struct kstrobe_table *table;

	if (size >= sizeof(header) && copy_from_user(&header, data, sizeof(header)))
		return ERR_PTR(-EFAULT);
	request->fault = kstrobe_table_validate_header(&header, size, machine_for(&header));
	if (request->fault)
		return ERR_PTR(-ENOEXEC);
	if (header.nr_rows > READ_ONCE(files->config->max_rows))
		return ERR_PTR(-EFBIG);
	if (size > READ_ONCE(files->config->table_bytes))
		return ERR_PTR(-ENOSPC);

	table = kstrobe_alloc_exact(offsetof(struct kstrobe_table, header) + size);
	if (!table)
		return ERR_PTR(-ENOMEM);
	table->header = header;
	if (!copy_from_user(table->body, data + sizeof(header), size - sizeof(header)))
		return table;
	kstrobe_free(table);
	return ERR_PTR(-EFAULT);
}

int kstrobe_table_load(struct kstrobe_files *files, struct kstrobe_ioc_table *request)
{
	struct kstrobe_table *table;
	int error;

	request->fault_index = 0;
	table = copy_table(files, request);
	if (IS_ERR(table))
		return PTR_ERR(table);

	request->fault = kstrobe_table_validate(&table->header, request->data_size, machine_for(&table->header),
						&request->fault_index);
	error = request->fault ? -ENOEXEC : replace(files, request->file_id, table);
	if (error)
		kstrobe_free(table);
	return error;
}

int kstrobe_table_drop(struct kstrobe_files *files, u32 file_id)
{
	return replace(files, file_id, NULL);
}

/* No offset in the layout needs a check, since each only ever goes into a user address. */
int kstrobe_table_load_interpreter(struct kstrobe_files *files, u32 file_id,
				   const struct kstrobe_interpreter *given)
{
	struct kstrobe_file *file = kstrobe_file_find(files, file_id);
	struct kstrobe_interpreter *interpreter;

	if (!file)
		return -ENOENT;
	if (file->interpreter)
		return -EEXIST;
	interpreter = kstrobe_alloc(sizeof(*interpreter));
	if (!interpreter)
		return -ENOMEM;
	*interpreter = *given;
	/* Pairs with the dependent load in kstrobe_file_interpreter(), which must see the whole layout. */
	smp_store_release(&file->interpreter, interpreter);
	/* The CPUs remember by a walk's tag that a process has no interpreter. */
	start_epoch(files);
	return 0;
}
