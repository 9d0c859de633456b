// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names kernel addresses for the reader. /proc/kallsyms costs more to read than a
 * short recording does, may hide its addresses, and is out of date once a module
 * loads.
 */
#include <linux/kallsyms.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "alloc.h"
#include "symbol.h"

/* Takes the numbers out of "function+0x1c/0x80 [module]". */
static int cut_offset(char *text, u32 *offset)
{
	char *plus = strrchr(text, '+');
	const char *module;
	u32 size;

	if (!plus || sscanf(plus, "+%x/%x", offset, &size) != 2)
		return -ENOENT;
	module = strchrnul(plus, ' ');
	memmove(plus, module, strlen(module) + 1);
	return 0;
}

int kstrobe_symbol_name(struct kstrobe_ioc_symbol *request)
{
	char *text = kstrobe_alloc(KSYM_SYMBOL_LEN);
	int error;

	if (!text)
		return -ENOMEM;
	sprint_symbol(text, request->address);
	error = cut_offset(text, &request->offset);
	if (!error && strlen(text) >= request->name_size)
		error = -ENAMETOOLONG;
	if (!error && copy_to_user(u64_to_user_ptr(request->name), text, strlen(text) + 1))
		error = -EFAULT;
	kstrobe_free(text);
	return error;
}
