// SPDX-License-Identifier: GPL-2.0-only
/* How the library reports failures and warnings. */
#include <stdarg.h>

#include "base/log.h"
#include "base/text.h"

#define MESSAGE_SIZE 1024

static __thread char last_error[MESSAGE_SIZE];
static kstrobe_warning_fn warning_handler;
static void *warning_context;
static kstrobe_progress_fn progress_handler;
static void *progress_context;

const char *kstrobe_version(void)
{
	return KSTROBE_VERSION;
}

const char *kstrobe_last_error(void)
{
	return last_error;
}

void kstrobe_set_warning_handler(kstrobe_warning_fn handler, void *context)
{
	warning_handler = handler;
	warning_context = context;
}

void kstrobe_set_progress_handler(kstrobe_progress_fn handler, void *context)
{
	progress_handler = handler;
	progress_context = context;
}

void kstrobe_progress(const char *work, uint64_t done, uint64_t total)
{
	if (progress_handler && total)
		progress_handler(work, MIN(done, total), total, progress_context);
}

void kstrobe_set_error(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	kstrobe_text_format(last_error, sizeof(last_error), format, arguments);
	va_end(arguments);
}

void kstrobe_warn(const char *format, ...)
{
	char message[MESSAGE_SIZE];
	va_list arguments;

	if (!warning_handler)
		return;
	va_start(arguments, format);
	kstrobe_text_format(message, sizeof(message), format, arguments);
	va_end(arguments);
	warning_handler(message, warning_context);
}

#define NAMED(name) { name, #name }

const char *kstrobe_errno_name(int number)
{
	static const struct {
		int number;
		const char *name;
	} names[] = {
		NAMED(EPERM), NAMED(ENOENT), NAMED(EIO), NAMED(E2BIG), NAMED(EBADF), NAMED(ENOMEM),
		NAMED(EACCES), NAMED(EFAULT), NAMED(EBUSY), NAMED(EEXIST), NAMED(ENODEV),
		NAMED(EINVAL), NAMED(ENOSPC), NAMED(ERANGE), NAMED(EDEADLK), NAMED(ENAMETOOLONG),
		NAMED(EILSEQ), NAMED(EOPNOTSUPP), NAMED(EADDRNOTAVAIL), NAMED(ESHUTDOWN),
	};
	size_t i = 0;

	while (i < ARRAY_SIZE(names) && names[i].number != number)
		i++;
	return i < ARRAY_SIZE(names) ? names[i].name : "EUNKNOWN";
}
