/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Three million rows with 20,000 distinct rules, ahead of one real function. The CFI
 * is written as bytes, which the assembler takes far faster than directives.
 */
#define RULES	20000
#define ROUNDS	150

#ifdef __x86_64__
#define UNIT 1
#define CIE .byte 1, 0x78, 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1
#else
#define UNIT 4
#define CIE .byte 4, 0x78, 30, 1, 0x1b, 0x0c, 31, 0
#endif

	.text
	.balign	16
filler:	.skip	RULES * ROUNDS * UNIT
	.globl	very_many_rows
	.type	very_many_rows, %function
very_many_rows:
#ifdef __x86_64__
	push	%rax
	call	*%rdi
	pop	%rax
	ret
#define REAL .byte 0x0e, 8, 0x41, 0x0e, 16, 0x43, 0x0e, 8
#else
	str	x30, [sp, #-16]!
	blr	x0
	ldr	x30, [sp], #16
	ret
#define REAL .byte 0x0e, 0, 0x41, 0x0e, 16, 0x9e, 2, 0x42, 0x0e, 0, 0xde
#endif
end:	.size	very_many_rows, . - very_many_rows

	.section .eh_frame, "a", %progbits
cie:	.long	2f - 1f
1:	.long	0
	.byte	1
	.asciz	"zR"
	CIE
	.balign	4, 0
2:	.long	4f - 3f
3:	.long	3b - cie, filler - ., end - filler
	.byte	0
	.rept	ROUNDS
	.incbin	ROUND_FILE
	.endr
	REAL
	.balign	4, 0
4:
	.section .note.GNU-stack, "", %progbits
