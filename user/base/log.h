/* SPDX-License-Identifier: GPL-2.0-only */
/* How the library reports failures and warnings. */
#ifndef KSTROBE_BASE_LOG_H
#define KSTROBE_BASE_LOG_H

#include <errno.h>

#include "base/util.h"
#include "kstrobe/kstrobe.h"

void kstrobe_set_error(const char *format, ...) __printf(1, 2);

/* Sets kstrobe_last_error(), which may be among the arguments, and yields @error. */
#define kstrobe_fail(error, ...) ({		\
	int failure = (error);			\
						\
	kstrobe_set_error(__VA_ARGS__);		\
	failure;				\
})

/* The negated errno of a call that has just failed; never zero. */
static inline int kstrobe_errno(void)
{
	int error = -errno;

	return error < 0 ? error : -EIO;
}

static inline int kstrobe_no_memory(void)
{
	return kstrobe_fail(-ENOMEM, "out of memory");
}

/* "EINVAL" and so on, for those that the kernel gives for probes. */
const char *kstrobe_errno_name(int number);

void kstrobe_warn(const char *format, ...) __printf(1, 2);
void kstrobe_notice(const char *format, ...) __printf(1, 2);
/*
 * The program's handlers run only on its own threads. Each of the library's threads calls this first,
 * and its messages then wait for kstrobe_deliver_messages(), while its progress is not reported.
 */
void kstrobe_log_from_background(void);
void kstrobe_deliver_messages(void);
void kstrobe_progress(const char *work, uint64_t done, uint64_t total);

#endif
