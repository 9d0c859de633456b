/* SPDX-License-Identifier: GPL-2.0-only */
/* Moves one function far from the rest, into a code segment of its own. */
SECTIONS {
	.far 0x4000000 : { *(.text.b) }
} INSERT AFTER .bss;
