/* SPDX-License-Identifier: GPL-2.0-only */
/* Lockdown came with 5.4. Some distributions had their own before. */
#ifndef KSTROBE_COMPAT_SECURITY_H
#define KSTROBE_COMPAT_SECURITY_H

#include <linux/security.h>

#if !defined(KSTROBE_HAS_security_locked_down) && defined(kernel_is_locked_down)
#define security_locked_down(reason) (kernel_is_locked_down("kstrobe") ? -EPERM : 0)
#elif !defined(KSTROBE_HAS_security_locked_down)
#define security_locked_down(reason) 0
#endif

#endif
