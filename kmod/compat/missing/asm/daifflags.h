/* SPDX-License-Identifier: GPL-2.0-only */
/* Until Linux 4.15, this was a part of the next. */
#include <asm/irqflags.h>
