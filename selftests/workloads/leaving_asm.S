/* SPDX-License-Identifier: GPL-2.0-only */
/* Hand-written functions for leaving.c, in which a careless breakpoint does harm. */

.macro function name
	.text
	.globl \name
	.type \name, %function
	.balign 16
\name:
	.cfi_startproc
.endm

.macro end name
	.cfi_endproc
	.size \name, . - \name
.endm

/* A label that the tests find with nm. */
.macro place name
	.globl \name
\name:
.endm

.macro critical_section start, commit
	.pushsection __rseq_cs, "aw"
	.balign 32
	.long 0, 0
	.quad \start, \commit - \start, \commit
	.popsection
.endm

#ifdef __x86_64__

/* Its table reads as returns, and so does the constant in its second instruction. */
function with_data
	lea in_data(%rip), %rax
	mov $0xc3c3c3c3, %ecx
	movzbl (%rax,%rdi), %eax
	add %rcx, %rax
	ret
place in_data
	.byte 0xc3, 0xc3, 0x90, 0xc3
end with_data

function loops
	dec %rdi
	jnz loops
	mov $5, %eax
	ret
end loops

function awkward_entry
	lock incq (%rdi)
	mov (%rdi), %rax
	ret
end awkward_entry

function awkward_return
	lea 1(%rdi), %rax
	.byte 0x2e
	ret
end awkward_return

function runs_on
	add $2, %rdi
end runs_on
	.cfi_startproc
	mov %rdi, %rax
	ret
	.cfi_endproc

function raw_getpid
	mov $39, %eax
place in_system_call
	syscall
	ret
end raw_getpid

function restartable
	mov %rdi, %rax
place in_sequence
	add $1, %rax
1:	ret
	critical_section in_sequence, 1b
end restartable

function misread
	mov %rdi, %r8
	xor %eax, %eax
place in_misread
	.byte 0x49, 0x90	/* xchg %rax, %r8 */
	ret
end misread

function trampoline
	mov $15, %rax
	syscall
end trampoline

/* It saves no registers but those that its callers here rely on. */
function switch_stacks
	lea saved(%rip), %rax
	xchg %rbx, (%rax)
	xchg %rbp, 8(%rax)
	xchg %r12, 16(%rax)
	mov %rsp, (%rdi)
	mov %rsi, %rsp
	pop %rax
	jmp *%rax
end switch_stacks

#else

function with_data
	adr x1, in_data
	ldr w0, [x1, x0, lsl #2]
	ret
place in_data
	.word 0xd65f03c0, 0xd65f03c0, 0xd503201f, 0xd65f03c0
end with_data

function loops
	subs x0, x0, #1
	b.ne loops
	mov x0, #5
	ret
end loops

function awkward_entry
1:	ldxr x1, [x0]
place in_exclusive
	add x1, x1, #1
	stxr w2, x1, [x0]
	cbnz w2, 1b
	mov x0, x1
	ret
end awkward_entry

/* Only a CPU that has pointer authentication runs the first return. */
function awkward_return
	add x0, x0, #1
	mrs x1, id_aa64isar1_el1
	tst x1, #0xff0
	b.eq 1f
	.inst 0xd503233f	/* paciasp */
	.inst 0xd65f0bff	/* retaa */
1:	mov x15, x30
	mov x30, xzr
	ret x15
end awkward_return

function runs_on
	add x0, x0, #2
end runs_on
	.cfi_startproc
	ret
	.cfi_endproc

function raw_getpid
	mov x8, #172
place in_system_call
	svc #0
	ret
end raw_getpid

function restartable
	nop
place in_sequence
	add x0, x0, #1
1:	ret
	critical_section in_sequence, 1b
end restartable

function misread
	nop
place in_misread
	ldr s0, 1f
	ret
1:	.word 0
end misread

function trampoline
	mov x8, #139
	svc #0
end trampoline

/* It saves no registers but those that its callers here rely on. */
function switch_stacks
	adrp x2, saved
	add x2, x2, :lo12:saved
	ldp x3, x4, [x2]
	ldp x5, x6, [x2, #16]
	stp x19, x20, [x2]
	stp x21, x22, [x2, #16]
	mov x19, x3
	mov x20, x4
	mov x21, x5
	mov x22, x6
	stp x30, x29, [sp, #-16]!
	mov x2, sp
	str x2, [x0]
	mov sp, x1
	ldp x30, x29, [sp], #16
	br x30
end switch_stacks

#endif

	.bss
	.balign 16
saved:	.zero 32

	.section .note.GNU-stack, "", %progbits
