/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes in unwind tables, within the session's budget. */
#ifndef KSTROBE_TABLE_H
#define KSTROBE_TABLE_H

#include <linux/types.h>

#include "uapi/kstrobe.h"

struct kstrobe_file;
struct kstrobe_session;

struct kstrobe_table {
	struct rcu_head rcu;
	struct kstrobe_table_header header;
	u8 body[];
};

/* These take the session's lock. */
int kstrobe_table_load(struct kstrobe_session *session, struct kstrobe_ioc_table *request);
int kstrobe_table_drop(struct kstrobe_session *session, u32 file_id);

/* This needs it. For a file that nothing maps any more. */
void kstrobe_table_free(struct kstrobe_session *session, struct kstrobe_file *file);

#endif
