/* SPDX-License-Identifier: GPL-2.0-only */
/* A USDT probe with a semaphore, for the seeds of the target "elf". */
	.text
.Lprobe:
	nop

	.data
.Lsemaphore:
	.2byte 0

	.section .stapsdt.base, "a"
.Lbase:
	.byte 0

	.section .note.stapsdt, "", %note
	.balign 4
	.4byte 8, .Lend - .Lstart, 3
	.asciz "stapsdt"
.Lstart:
	.8byte .Lprobe, .Lbase, .Lsemaphore
	.asciz "seed", "hit", "-4@%eax"
.Lend:
	.balign 4

	.section .note.GNU-stack, "", %progbits
