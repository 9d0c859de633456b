/* SPDX-License-Identifier: GPL-2.0-only */
/* The classes of A64. They may change x0 to x11 and the flags. */

.macro landing_pad
	hint	#34			/* bti c */
.endm

	.text
	.balign 16
	.type kstrobe_class_call, %function
kstrobe_class_call:
	landing_pad
	stp	x29, x30, [sp, #-32]!
	mov	x29, sp
	str	x1, [sp, #16]
	mov	x16, x0
	mov	x17, x1
	ldr	x0, [x17, #96]
	lsl	x0, x0, #28
	msr	nzcv, x0
	ldp	x0, x1, [x17]
	ldp	x2, x3, [x17, #16]
	ldp	x4, x5, [x17, #32]
	ldp	x6, x7, [x17, #48]
	ldp	x8, x9, [x17, #64]
	ldp	x10, x11, [x17, #80]
	blr	x16
	ldr	x17, [sp, #16]
	stp	x0, x1, [x17]
	stp	x2, x3, [x17, #16]
	stp	x4, x5, [x17, #32]
	stp	x6, x7, [x17, #48]
	stp	x8, x9, [x17, #64]
	stp	x10, x11, [x17, #80]
	mrs	x0, nzcv
	lsr	x0, x0, #28
	str	x0, [x17, #96]
	ldp	x29, x30, [sp], #32
	ret
	.size kstrobe_class_call, . - kstrobe_class_call

class arithmetic
	adcs	x4, x0, x1
	csel	x5, x2, x3, hi
	ccmp	w0, w1, #5, ne
	madd	x6, x0, x1, x2
	eor	w7, w2, w3, ror #7
	sbcs	w8, w3, w0
	ret
end_class arithmetic

class memory
	stp	x0, x1, [sp, #-32]!
	str	w2, [sp, #16]
	ldrsh	x4, [sp, #6]
	ldrb	w5, [sp, #17]
	ldp	x7, x6, [sp], #32
	ret
end_class memory

/* Each branch that is not taken flips a bit of its own. */
class flag_branches
	.set	bit, 1
	.irp	condition, eq, ne, cs, cc, mi, pl, vs, vc, hi, ls, ge, lt, gt, le, al, nv
	b.\condition	1f
	eor	x4, x4, #bit
1:
	.set	bit, bit << 1
	.endr
	ret
end_class flag_branches

class register_branches
	.set	bit, 1
	.irp	test, "cbz x0", "cbz w0", "cbnz x1", "cbnz w1", "cbz xzr", "tbz w2, #0", \
		"tbnz w2, #31", "tbz x3, #32", "tbnz x3, #63"
	\test, 1f
	eor	x4, x4, #bit
1:
	.set	bit, bit << 1
	.endr
	and	x5, x2, #3
	add	x5, x5, #1
2:	add	x6, x6, x5
	sub	x5, x5, #1
	cbnz	x5, 2b
	ret
end_class register_branches

class jumps
	b	2f
1:	add	x4, x4, #1
	adr	x5, 3f
	br	x5
2:	add	x4, x0, x1
	b	1b
	mov	x4, #0
3:	hint	#36			/* bti j */
	ret
end_class jumps

class calls_and_returns
	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	bl	1f
	mov	x5, x30
	adr	x6, 1f
	blr	x6
	mov	x7, x30
	bl	2f
	ldp	x29, x30, [sp], #16
	ret
1:	landing_pad
	add	x4, x4, x0
	ret
2:	mov	x8, x30
	mov	x30, #0
	ret	x8
end_class calls_and_returns

class pc_relative
1:	adr	x4, 1b
	adr	x5, 2f + 3
	adr	xzr, 2f
	adrp	x6, kstrobe_classes
	adrp	x7, kstrobe_class_pc_relative
2:	ret
end_class pc_relative

class literal_loads
	ldr	x4, 1f
	ldr	w5, 1f
	ldrsw	x6, 1f
	ldrsw	x7, 2f
	ldr	w8, kstrobe_class_pc_relative + 4
	ldr	xzr, 1f
	prfm	pldl1keep, 1f
	ret
end_class literal_loads
	.balign 8
1:	.long	0x89abcdef
2:	.long	0x01234567

/* With no loop, the outcome of the store does not matter, so a tracer can step through. */
class exclusives
	stp	x0, x1, [sp, #-16]!
	ldxr	x4, [sp]
	add	x4, x4, x2
	stxr	w5, x4, [sp]
	add	x6, sp, #8
	stlr	x3, [x6]
	mov	x5, #0
	ldar	x6, [x6]
	add	sp, sp, #16
	ret
end_class exclusives

class system
	hint	#25			/* paciasp */
	mrs	x4, nzcv
	eor	x5, x4, #0x60000000
	msr	nzcv, x5
	dmb	ish
	isb
	nop
	yield
	hint	#29			/* autiasp */
	ret
end_class system

/* These never run. */
class refused
	b	1f
	svc	#0
	hvc	#0
	brk	#0x123
	eret
	wfi
	wfe
	sev
	msr	daifset, #2
	mrs	x4, daif
	.inst	0xd65f0bff		/* retaa */
1:	ret
end_class refused
