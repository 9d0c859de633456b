/* SPDX-License-Identifier: GPL-2.0-only */
/* Frames as hand-written crypto code builds them, and one that no rule can express. */

#define BEGIN(name)	.globl name; .type name, %function; name: .cfi_startproc
#define END(name)	.cfi_endproc; .size name, . - name

	.text
#ifdef __x86_64__
BEGIN(bare_leaf)
	mov	$100000, %ecx
1:	dec	%ecx
	jnz	1b
	ret
END(bare_leaf)

BEGIN(cfa_in_scratch)
	mov	%rsp, %r11
	.cfi_def_cfa_register %r11
	and	$-256, %rsp
	call	*%rdi
	mov	%r11, %rsp
	.cfi_def_cfa_register %rsp
	ret
END(cfa_in_scratch)

BEGIN(cfa_in_memory)
	mov	%rsp, %rax
	.cfi_def_cfa_register %rax
	sub	$64, %rsp
	and	$-256, %rsp
	mov	%rax, 16(%rsp)
	.cfi_escape 0x0f, 5, 0x77, 16, 0x06, 0x23, 8	/* [rsp + 16] + 8 */
	call	*%rdi
	mov	16(%rsp), %rsp
	.cfi_def_cfa %rsp, 8
	ret
END(cfa_in_memory)

BEGIN(cfa_too_clever)
	push	%rax
	.cfi_escape 0x0f, 4, 0x77, 16, 0x1f, 0x1f	/* - - (rsp + 16) */
	call	*%rdi
	pop	%rax
	.cfi_def_cfa %rsp, 8
	ret
END(cfa_too_clever)

/* Its rule takes a pointer to code for the return address, and the rule there finds the real one. */
BEGIN(cfi_lacks_a_push)
	lea	1f(%rip), %rax
	push	%rax
	.cfi_offset %rbx, -8
	call	*%rdi
	pop	%rax
	.cfi_restore %rbx
	ret
END(cfi_lacks_a_push)
1:
#else
BEGIN(bare_leaf)
	mov	x1, #65535
1:	subs	x1, x1, #1
	b.ne	1b
	ret
END(bare_leaf)

BEGIN(cfa_in_scratch)
	mov	x12, sp
	.cfi_def_cfa_register x12
	mov	x15, x30
	.cfi_register x30, x15
	and	sp, x12, #-256
	blr	x0
	mov	sp, x12
	ret	x15
END(cfa_in_scratch)

BEGIN(cfa_in_memory)
	str	x30, [sp, #-16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x30, -16
	mov	x9, sp
	.cfi_def_cfa_register x9
	sub	x10, sp, #64
	and	sp, x10, #-256
	str	x9, [sp, #16]
	.cfi_escape 0x0f, 5, 0x8f, 16, 0x06, 0x23, 16	/* [sp + 16] + 16 */
	blr	x0
	ldr	x9, [sp, #16]
	mov	sp, x9
	.cfi_def_cfa sp, 16
	ldr	x30, [sp], #16
	.cfi_restore x30
	.cfi_def_cfa_offset 0
	ret
END(cfa_in_memory)

BEGIN(cfa_too_clever)
	str	x30, [sp, #-16]!
	.cfi_escape 0x0f, 4, 0x8f, 16, 0x1f, 0x1f	/* - - (sp + 16) */
	.cfi_offset x30, -16
	blr	x0
	ldr	x30, [sp], #16
	.cfi_restore x30
	.cfi_def_cfa sp, 0
	ret
END(cfa_too_clever)

BEGIN(cfi_lacks_a_push)
	str	x30, [sp, #-16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x30, -16
	adr	x9, 1f
	str	x9, [sp, #-16]!
	blr	x0
	add	sp, sp, #16
1:	ldr	x30, [sp], #16
	.cfi_restore x30
	.cfi_def_cfa_offset 0
	ret
END(cfi_lacks_a_push)
#endif
	.section .note.GNU-stack, "", %progbits
