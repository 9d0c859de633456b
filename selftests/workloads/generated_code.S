/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Code for generated.c to copy, with the kinds of frame that JITs make. Each function has a slot of 128
 * bytes, and all get a count of rounds and a native function to call.
 *
 * outer() keeps a frame record, with a stale return address below it. middle() keeps none, and inner()
 * also uses the frame pointer for data. opaque() is like middle(), but moves sp in a way that cannot be read.
 * aside() keeps its return address in a register. other_inner() can take the place of inner().
 */
#define FUNCTION(name) .balign 128; name

	.section .rodata
	.balign 128
	.globl generated_code, generated_code_end
generated_code:
#ifdef __x86_64__
FUNCTION(outer):
	push %rbp
	mov %rsp, %rbp
	call leaf
	sub $16, %rsp
	call middle
	call opaque
	call aside
	leave
	ret
FUNCTION(middle):
	push %rax
	call inner
	pop %rax
	ret
FUNCTION(inner):
	push %rbp
	push %rdi
	push %rsi
	mov %rdi, %rbp
	call leaf
	call *%rsi
	pop %rsi
	pop %rdi
	pop %rbp
	ret
FUNCTION(leaf):
	sub $24, %rsp
	mov %rdi, %rax
1:	dec %rax
	jnz 1b
	add $24, %rsp
	ret
FUNCTION(opaque):
	movq %rsp, %xmm0
	mov $-8, %r8
	lea (%rsp, %r8), %rsp
	call leaf
	movq %xmm0, %rsp
	ret
FUNCTION(aside):
	movq %r12, %xmm1
	pop %r12
	call leaf
	push %r12
	movq %xmm1, %r12
	ret
FUNCTION(other_inner):
	push %rbp
	mov %rsp, %rbp
	nop
	nop
	call other_inner + (leaf - inner)
	pop %rbp
	ret
#else
FUNCTION(outer):
	stp x29, x30, [sp, #-16]!
	mov x29, sp
	bl leaf
	stp x30, x30, [sp, #-16]!
	bl middle
	bl opaque
	bl aside
	mov sp, x29
	ldp x29, x30, [sp], #16
	ret
FUNCTION(middle):
	str x30, [sp, #-16]!
	bl inner
	ldr x30, [sp], #16
	ret
FUNCTION(inner):
	stp x0, x1, [sp, #-32]!
	stp x30, x29, [sp, #16]
	mov x29, x0
	bl leaf
	blr x1
	ldp x30, x29, [sp, #16]
	ldp x0, x1, [sp], #32
	ret
FUNCTION(leaf):
	sub sp, sp, #32
	mov x2, x0
1:	subs x2, x2, #1
	b.ne 1b
	add sp, sp, #32
	ret
FUNCTION(opaque):
	fmov d0, x30
	nop
	nop
	str d0, [sp, #-16]!
	bl leaf
	ldr d0, [sp], #16
	fmov x30, d0
	ret
FUNCTION(aside):
	str x19, [sp, #-16]!
	mov x19, x30
	bl leaf
	mov x30, x19
	ldr x19, [sp], #16
	ret
FUNCTION(other_inner):
	stp x29, x30, [sp, #-16]!
	mov x29, sp
	nop
	bl other_inner + (leaf - inner)
	ldp x29, x30, [sp], #16
	ret
#endif
	.balign 128
generated_code_end:

	.section .note.GNU-stack, "", %progbits
