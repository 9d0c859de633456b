// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names kernel addresses for the reader. /proc/kallsyms costs more to read than a
 * short recording does, may hide its addresses, and is out of date once a module
 * loads.
 */
#include <linux/capability.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/security.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "lib/alloc.h"
#include "probe/kprobe.h"
#include "probe/symbol.h"

/* With IBT, the kernel moves a probe past the endbr64 at an entry. */
#define ENDBR_SIZE 4

/* The kernel prints "function+0x1c/0x80 [module]". */
char *kstrobe_symbol_describe(unsigned long address, u32 *offset, u32 *size)
{
	char *plus, *text = kstrobe_alloc(KSYM_SYMBOL_LEN);
	const char *module;

	if (!text)
		return ERR_PTR(-ENOMEM);
	sprint_symbol(text, address);
	plus = strrchr(text, '+');
	if (!plus || sscanf(plus, "+%x/%x", offset, size) != 2) {
		kstrobe_free(text);
		return ERR_PTR(-ENOENT);
	}
	module = strchrnul(plus, ' ');
	memmove(plus, module, strlen(module) + 1);
	return text;
}

static int find_extent(unsigned long address, u32 *offset, u32 *size)
{
	char *text = kstrobe_symbol_describe(address, offset, size);

	if (IS_ERR(text))
		return PTR_ERR(text);
	kstrobe_free(text);
	return 0;
}

bool kstrobe_symbol_is_entry(unsigned long address)
{
	u32 offset, size;
	char *text = kstrobe_symbol_describe(address, &offset, &size);
	bool is_entry;

	if (IS_ERR(text))
		return false;
	is_entry = offset <= (IS_ENABLED(CONFIG_X86_KERNEL_IBT) ? ENDBR_SIZE : 0) && !strstr(text, ".cold");
	kstrobe_free(text);
	return is_entry;
}

int kstrobe_symbol_name(struct kstrobe_ioc_symbol *request)
{
	int error = 0;
	char *text;

	text = kstrobe_symbol_describe(request->address, &request->offset, &request->function_size);
	if (IS_ERR(text))
		return PTR_ERR(text);
	if (strlen(text) >= request->name_size)
		error = -ENAMETOOLONG;
	else if (copy_to_user(u64_to_user_ptr(request->name), text, strlen(text) + 1))
		error = -EFAULT;
	kstrobe_free(text);
	return error;
}

static int look_up(u64 symbol, u64 *address)
{
	struct kstrobe_probe_spec spec;
	int error;

	error = kstrobe_probe_spec_init(&spec, KSTROBE_SOURCE_KPROBE,
					&(struct kstrobe_site) { .symbol = symbol });
	if (error)
		return error;
	error = kstrobe_kprobe_look_up(spec.symbol, address);
	kstrobe_probe_spec_deinit(&spec);
	return error;
}

static int copy_code(void __user *to, const void *from, size_t size)
{
	char part[256];

	while (size) {
		size_t length = min(size, sizeof(part));

		if (copy_from_kernel_nofault(part, from, length))
			return -EIO;
		if (copy_to_user(to, part, length))
			return -EFAULT;
		to += length;
		from += length;
		size -= length;
		cond_resched();
	}
	return 0;
}

int kstrobe_symbol_function(struct kstrobe_ioc_function *request)
{
	u32 offset;
	int error;

	/* A module cannot tell code from data, so this asks for what /proc/kcore does. */
	if (!capable(CAP_SYS_RAWIO))
		return -EPERM;
	if (!request->symbol == !request->address)
		return -EINVAL;
	if (request->symbol) {
		error = look_up(request->symbol, &request->address);
		if (error)
			return error;
	}
	error = security_locked_down(LOCKDOWN_KCORE);
	if (error)
		return error;
	error = find_extent(request->address, &offset, &request->function_size);
	if (error)
		return error;
	request->address -= offset;
	return copy_code(u64_to_user_ptr(request->code), (void *)request->address,
			 min(request->code_size, request->function_size));
}
