// SPDX-License-Identifier: GPL-2.0-only
/* Takes in unwind tables, within the session's budget. */
#include <linux/uaccess.h>

#include "alloc.h"
#include "arch/arch.h"
#include "session.h"
#include "table.h"
#include "unwind/validate.h"

static u64 size_of(const struct kstrobe_table *table)
{
	return table ? kstrobe_table_size(&table->header) : 0;
}

static struct kstrobe_table *table_of(struct kstrobe_session *session, struct kstrobe_file *file)
{
	return rcu_dereference_protected(file->table, lockdep_is_held(&session->lock));
}

static void set_table(struct kstrobe_session *session, struct kstrobe_file *file,
		      struct kstrobe_table *table)
{
	struct kstrobe_table *old = table_of(session, file);

	session->table_bytes += size_of(table) - size_of(old);
	rcu_assign_pointer(file->table, table);
	if (old)
		kstrobe_free_rcu(&old->rcu);
}

void kstrobe_table_free(struct kstrobe_session *session, struct kstrobe_file *file)
{
	set_table(session, file, NULL);
}

static int replace(struct kstrobe_session *session, u32 file_id, struct kstrobe_table *table)
{
	int error = kstrobe_session_lock(session, KSTROBE_ANY_STATE);
	struct kstrobe_file *file;
	u64 old_size;

	if (error)
		return error;
	file = kstrobe_file_find(session, file_id);
	old_size = file ? size_of(table_of(session, file)) : 0;

	if (!file) {
		error = -ENOENT;
	} else if (!table && !old_size) {
		error = -ENODATA;
	} else if (table && session->table_bytes - old_size + size_of(table) >
			    session->config.table_bytes) {
		error = -ENOSPC;
	} else {
		set_table(session, file, table);
		WRITE_ONCE(file->missed, false);
		/* Pairs with cache_tag() in walk.c. A miss is never cached. */
		smp_store_release(&session->table_epoch, session->table_epoch + !!old_size);
	}
	mutex_unlock(&session->lock);
	return error;
}

/* The header is checked first, so that nonsense does not get to size an allocation. */
static struct kstrobe_table *copy_table(struct kstrobe_session *session,
					struct kstrobe_ioc_table *request)
{
	const u8 __user *data = u64_to_user_ptr(request->data);
	struct kstrobe_table_header header;
	size_t size = request->data_size;
	struct kstrobe_table *table;

	if (size >= sizeof(header) && copy_from_user(&header, data, sizeof(header)))
		return ERR_PTR(-EFAULT);
	request->fault = kstrobe_table_validate_header(&header, size, KSTROBE_MACHINE);
	if (request->fault)
		return ERR_PTR(-ENOEXEC);
	if (header.nr_rows > READ_ONCE(session->config.max_rows))
		return ERR_PTR(-EFBIG);
	if (size > READ_ONCE(session->config.table_bytes))
		return ERR_PTR(-ENOSPC);

	table = kstrobe_alloc(offsetof(struct kstrobe_table, header) + size);
	if (!table)
		return ERR_PTR(-ENOMEM);
	table->header = header;
	if (!copy_from_user(table->body, data + sizeof(header), size - sizeof(header)))
		return table;
	kstrobe_free(table);
	return ERR_PTR(-EFAULT);
}

int kstrobe_table_load(struct kstrobe_session *session, struct kstrobe_ioc_table *request)
{
	struct kstrobe_table *table;
	int error;

	request->fault_index = 0;
	table = copy_table(session, request);
	if (IS_ERR(table))
		return PTR_ERR(table);

	request->fault = kstrobe_table_validate(&table->header, request->data_size, KSTROBE_MACHINE,
						&request->fault_index);
	error = request->fault ? -ENOEXEC : replace(session, request->file_id, table);
	if (error)
		kstrobe_free(table);
	return error;
}

int kstrobe_table_drop(struct kstrobe_session *session, u32 file_id)
{
	return replace(session, file_id, NULL);
}
