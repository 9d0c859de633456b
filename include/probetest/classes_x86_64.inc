/* SPDX-License-Identifier: GPL-2.0-only */
/* The classes of x86_64. They may change the scratch registers and the arithmetic flags. */

/* CF, PF, AF, ZF, SF and OF */
#define ARITHMETIC_FLAGS 0x8d5

/* Old kernels misread endbr64, so one that has no use for it gets a nop of the same size. */
.macro landing_pad
#if defined(__KERNEL__) && !defined(CONFIG_X86_KERNEL_IBT)
	{disp8} nopl 0(%rax)
#else
	endbr64
#endif
.endm

/* A state's four flags are SF, ZF, CF and OF, as arm64's are N, Z, C and V. */
	.text
	.balign 16
	.type kstrobe_class_call, %function
kstrobe_class_call:
	landing_pad
	push	%rbx
	push	%r12
	push	%r13
	mov	%rdi, %r12
	mov	%rsi, %rbx
	pushf
	andq	$~(ARITHMETIC_FLAGS | 0x100), (%rsp)
	.set	bit, 1
	.irp	flag, 0x800, 0x1, 0x40, 0x80
	testb	$bit, 96(%rbx)
	jz	1f
	orq	$\flag, (%rsp)
1:
	.set	bit, bit << 1
	.endr
	.set	at, 0
	.irp	reg, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	mov	at(%rbx), %\reg
	.set	at, at + 8
	.endr
	popf
	MEANT; call	*%r12
	pushf
	.set	at, 0
	.irp	reg, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	mov	%\reg, at(%rbx)
	.set	at, at + 8
	.endr
	pop	%rax
	and	$ARITHMETIC_FLAGS, %eax
	mov	%rax, 96(%rbx)
	pop	%r13
	pop	%r12
	pop	%rbx
	MEANT; ret
	.size kstrobe_class_call, . - kstrobe_class_call

class arithmetic
	adc	%rcx, %rax
	cmova	%rsi, %rdi
	setl	%r8b
	movabs	$0x0123456789abcdef, %r9
	lea	5(%rax, %rdx, 4), %r10
	sbb	%edx, %r11d
	MEANT; ret
end_class arithmetic

/* A step sets the trap flag, which uprobes let pushf see. */
class stack
	push	%rax
	pushq	$-7
	pushf
	andq	$~0x100, (%rsp)
	xorq	$0x41, (%rsp)
	popf
	pop	%r8
	movzwl	2(%rsp), %r9d
	pop	%r10
	MEANT; ret
end_class stack

/* Each branch that is not taken adds a bit of its own. The two forms have other opcodes. */
.macro branches form
	.set	bit, 1
	.irp	condition, o, no, b, ae, e, ne, be, a, s, ns, p, np, l, ge, le, g
	\form j\condition 1f
	lea	bit(%r8), %r8
1:
	.set	bit, bit << 1
	.endr
	MEANT; ret
.endm

class short_branches
	branches {disp8}
end_class short_branches

class near_branches
	branches {disp32}
end_class near_branches

class register_branches
	jrcxz	1f
	lea	1(%r8), %r8
1:	and	$3, %edx
	inc	%edx
2:	add	%rdx, %r9
	dec	%edx
	jnz	2b
	MEANT; ret
end_class register_branches

class jumps
	jmp	2f
1:	lea	1(%r8), %r8
	lea	3f(%rip), %r9
	MEANT; jmp	*%r9
2:	lea	(%rax, %rcx), %r8
	{disp32} jmp 1b
	mov	$0, %r8d
3:	landing_pad
	MEANT; ret
end_class jumps

class calls_and_returns
	call	1f
	mov	%r8, %r9
	lea	1f(%rip), %r10
	MEANT; call	*%r10
	MEANT; ret
1:	landing_pad
	mov	(%rsp), %r8
	MEANT; ret
end_class calls_and_returns

/* A uprobe borrows rsi, rdi or rbx to stand in for rip. */
class pc_relative
1:	lea	1b(%rip), %r8
	lea	2f(%rip), %rsi
	lea	kstrobe_classes(%rip), %rdi
2:	MEANT; ret
end_class pc_relative

class literal_loads
	mov	1f(%rip), %r8
	movslq	1f(%rip), %rsi
	add	2f(%rip), %edi
	cmpl	$0x01234567, 2f(%rip)
	MEANT; ret
end_class literal_loads
	/* objtool takes all of the text for code. */
	.type kstrobe_literals, %function
kstrobe_literals:
	.balign 8
1:	.long	0x89abcdef
2:	.long	0x01234567
	.size kstrobe_literals, . - kstrobe_literals
	exempt kstrobe_literals

class exclusives
	push	%rcx
	lock xadd %rdx, (%rsp)
	lock cmpxchg %rsi, (%rsp)
	xchg	%rdi, (%rsp)
	pop	%r8
	MEANT; ret
end_class exclusives

class system
	nop
	nopl	0(%rax, %rax)
	lfence
	cmc
	MEANT; ret
end_class system

/* These never run. Some kernels decode no further than a breakpoint, so that comes last. */
class refused
	MEANT; ret
	mov	%eax, %ss
	iretq
	ljmp	*(%rax)
	MEANT; jmp	*(%rax)
	ud2
	int3
end_class refused
