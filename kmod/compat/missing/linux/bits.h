/* SPDX-License-Identifier: GPL-2.0-only */
/* Until Linux 4.19, this was a part of the next. */
#include <linux/bitops.h>
