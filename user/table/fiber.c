// SPDX-License-Identifier: GPL-2.0-only
/* Recognizes the code to which a fiber's first function returns. */
#include "table/fiber.h"

/* A function may start with a landing pad for indirect branches, or a nop in its place. */
#define PAD_SIZE 4

struct pattern {
	enum kstrobe_isa_id isa;
	uint8_t size;
	uint8_t root_start, root_end;	/* the part that is a root, which may reach past @size */
	uint8_t code[16];
};

/* These end Boost.Context's make_fcontext(). */
static const struct pattern exits[] = {
	/* push %rbp; jmp *%rbx; xor %rdi, %rdi; call */
	{ KSTROBE_ISA_X86_64, .size = 7, .root_end = 11, .code = "\x55\xff\xe3\x48\x31\xff\xe8" },
	/* The same, with endbr64 after the jump. */
	{ KSTROBE_ISA_X86_64, .size = 11, .root_end = 15,
	  .code = "\x55\xff\xe3\xf3\x0f\x1e\xfa\x48\x31\xff\xe8" },
	/* str x1, [x0, #152]; ret; mov x0, #0. Then comes a call. */
	{ KSTROBE_ISA_A64, .size = 12, .root_start = 7, .root_end = 16,
	  .code = "\x01\x4c\x00\xf9\xc0\x03\x5f\xd6\x00\x00\x80\xd2" },
};

bool kstrobe_fiber_find_exit(const struct kstrobe_machine *machine, const uint8_t *code, size_t size,
			     struct kstrobe_extent *found)
{
	const struct pattern *pattern;
	const uint8_t *first = NULL;

	for (pattern = exits; pattern < exits + ARRAY_SIZE(exits); pattern++) {
		const uint8_t *at = NULL;

		if (pattern->isa == machine->isa)
			at = memmem(code, size, pattern->code, pattern->size);
		if (!at || (first && at > first))
			continue;
		first = at;
		found->start = at - code + pattern->root_start;
		found->end = MIN((size_t)(at - code) + pattern->root_end, size);
	}
	return first;
}

/* glibc's routine for makecontext() starts by using a register that no caller could have set. */
static bool starts_like_glibc(const struct kstrobe_machine *machine, struct kstrobe_bytes code)
{
	uint64_t first = kstrobe_read_uint(&code, 8);

	switch (machine->isa) {
	case KSTROBE_ISA_X86_64:
		/* mov %rbx, %rsp; mov (%rsp), %rdi */
		return (first & 0x00ffffffffffffff) == 0x243c8b48dc8948;
	case KSTROBE_ISA_A64:
		/* mov x0, x19; cbnz x0 */
		return (first & 0xff00001fffffffff) == 0xb5000000aa1303e0;
	default:
		return false;
	}
}

bool kstrobe_fiber_is_exit_function(const struct kstrobe_machine *machine, const uint8_t *code,
				    size_t size)
{
	struct kstrobe_bytes bytes = kstrobe_bytes(code, size);

	return starts_like_glibc(machine, bytes) ||
	       starts_like_glibc(machine, kstrobe_bytes_from(bytes, PAD_SIZE));
}
