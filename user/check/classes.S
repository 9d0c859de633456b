/* SPDX-License-Identifier: GPL-2.0-only */
#include "probetest/classes.inc"

	.section .note.GNU-stack, "", %progbits
