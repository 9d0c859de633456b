/* SPDX-License-Identifier: GPL-2.0-only */
/* Until Linux 4.11, this was a part of the next. */
#include <linux/sched.h>
