/* SPDX-License-Identifier: GPL-2.0-only */
/* Assembly with no CFI, or with CFI that says nothing, as codecs and fiber libraries have it. */

#define BEGIN(name)	.globl name; .type name, %function; .p2align 4; name:
#define END(name)	.size name, . - name

	.text
#ifdef __x86_64__
#define SPIN	mov $100000, %ecx; 1: dec %ecx; jnz 1b

BEGIN(old_sp_in_register)
	push	%rbx
	mov	%rsp, %rbx
	sub	$0x7080, %rsp
	and	$-4096, %rsp
	SPIN
	call	*%rdi
	mov	%rbx, %rsp
	pop	%rbx
	ret
END(old_sp_in_register)

BEGIN(old_sp_on_stack)
	mov	%rsp, %rax
	and	$-64, %rsp
	sub	$128, %rsp
	mov	%rax, 64(%rsp)
	xor	%eax, %eax
	SPIN
	call	*%rdi
	mov	64(%rsp), %rsp
	ret
END(old_sp_on_stack)

BEGIN(empty_cfi)
	.cfi_startproc
	push	%rdi
	SPIN
	call	*%rdi
	pop	%rdi
	ret
	.cfi_endproc
END(empty_cfi)

BEGIN(switch_stacks)
	.irp	reg, rbp, rbx, r12, r13, r14, r15, rax
	push	%\reg
	.endr
	mov	%rsp, (%rdi)
	test	%rdx, %rdx
	jnz	1f
	mov	(%rsi), %rsp
	xor	%edi, %edi
	.irp	reg, rax, r15, r14, r13, r12, rbx, rbp
	pop	%\reg
	.endr
	ret
1:	call	*%rdx
	ud2
END(switch_stacks)
#else
#define SPIN	mov x1, #65535; 1: subs x1, x1, #1; b.ne 1b

/* It keeps its return address in a register too. */
BEGIN(old_sp_in_register)
	mov	x15, x30
	stp	x19, xzr, [sp, #-16]!
	mov	x19, sp
	and	sp, x19, #-256
	SPIN
	blr	x0
	mov	sp, x19
	ldr	x19, [sp], #16
	ret	x15
END(old_sp_in_register)

BEGIN(old_sp_on_stack)
	str	x30, [sp, #-16]!
	mov	x9, sp
	sub	x10, sp, #64
	and	sp, x10, #-256
	str	x9, [sp, #16]
	mov	x9, #0
	SPIN
	blr	x0
	ldr	x9, [sp, #16]
	mov	sp, x9
	ldr	x30, [sp], #16
	ret
END(old_sp_on_stack)

BEGIN(empty_cfi)
	.cfi_startproc
	sub	sp, sp, #48
	str	x30, [sp, #32]
	st1	{v8.8b - v11.8b}, [sp]
	SPIN
	blr	x0
	ld1	{v8.8b - v11.8b}, [sp], #32
	ldr	x30, [sp], #16
	ret
	.cfi_endproc
END(empty_cfi)

BEGIN(switch_stacks)
	stp	x29, x30, [sp, #-96]!
	stp	x19, x20, [sp, #16]
	stp	x21, x22, [sp, #32]
	stp	x23, x24, [sp, #48]
	stp	x25, x26, [sp, #64]
	stp	x27, x28, [sp, #80]
	mov	x3, sp
	str	x3, [x0]
	cbnz	x2, 1f
	ldr	x3, [x1]
	mov	sp, x3
	mov	x0, #0
	ldp	x19, x20, [sp, #16]
	ldp	x21, x22, [sp, #32]
	ldp	x23, x24, [sp, #48]
	ldp	x25, x26, [sp, #64]
	ldp	x27, x28, [sp, #80]
	ldp	x29, x30, [sp], #96
	ret
1:	blr	x2
	brk	#0
END(switch_stacks)
#endif
	.section .note.GNU-stack, "", %progbits
