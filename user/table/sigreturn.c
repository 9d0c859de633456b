// SPDX-License-Identifier: GPL-2.0-only
/* Recognizes signal trampolines by their code, since many have no CFI. */
#include <errno.h>

#include "table/sigreturn.h"

/* This is the size of the one trampoline for a handler that takes no siginfo. */
#define I386_PLAIN_SIZE 8

static const struct {
	enum kstrobe_isa_id isa;
	uint8_t size;
	uint8_t code[9];
} trampolines[] = {
	/* mov $15, %rax; syscall */
	{ .isa = KSTROBE_ISA_X86_64, .size = 9,
	  .code = { 0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05 } },
	/* mov $15, %eax; syscall */
	{ .isa = KSTROBE_ISA_X86_64, .size = 7,
	  .code = { 0xb8, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05 } },
	/* mov $173, %eax; int $0x80 */
	{ .isa = KSTROBE_ISA_I386, .size = 7, .code = { 0xb8, 0xad, 0x00, 0x00, 0x00, 0xcd, 0x80 } },
	/* pop %eax; mov $119, %eax; int $0x80 */
	{ .isa = KSTROBE_ISA_I386, .size = I386_PLAIN_SIZE, .code = { 0x58, 0xb8, 0x77, 0x00, 0x00, 0x00, 0xcd, 0x80 } },
	/* mov x8, #139; svc #0 */
	{ .isa = KSTROBE_ISA_A64, .size = 8,
	  .code = { 0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4 } },
};

bool kstrobe_sigreturn_find(const struct kstrobe_machine *machine, const uint8_t *code, size_t size,
			    struct kstrobe_extent *found)
{
	bool any = false;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(trampolines); i++) {
		const uint8_t *at = NULL;

		if (trampolines[i].isa == machine->isa)
			at = memmem(code, size, trampolines[i].code, trampolines[i].size);
		if (!at)
			continue;
		found->start = at - code;
		found->end = found->start + trampolines[i].size;
		size = found->start;
		any = true;
	}
	return any;
}

/*
 * The rule reaches one byte further each way: a handler's return address is looked
 * up less one, and during the system call the pc is past the end.
 */
int kstrobe_sigreturn_add(struct kstrobe_builder *builder, struct kstrobe_extent trampoline,
			  enum kstrobe_rule_origin origin)
{
	const struct kstrobe_machine *machine = builder->machine;
	bool pops = machine->isa == KSTROBE_ISA_I386 && trampoline.end - trampoline.start == I386_PLAIN_SIZE;
	struct kstrobe_rule signal = {
		.kind = KSTROBE_RULE_SIGNAL,
		.cfa_offset = pops ? machine->plain_signal.at_trampoline : 0,
	};
	int error = kstrobe_builder_row(builder, trampoline.start - !!trampoline.start, &signal);

	signal.cfa_offset = machine->plain_signal.at_sigreturn;
	if (!error && pops)
		error = kstrobe_builder_row(builder, trampoline.start + 1, &signal);
	if (error)
		return error;
	return kstrobe_builder_close(builder, trampoline.end + (trampoline.end < UINT32_MAX), origin);
}

int kstrobe_sigreturn_add_function(struct kstrobe_builder *builder, struct kstrobe_extent function,
				   enum kstrobe_rule_origin origin)
{
	struct kstrobe_extent found;
	uint8_t code[16];
	size_t size = MIN(sizeof(code), function.end - function.start);

	if (kstrobe_image_read(builder->image, function.start, code, size) ||
	    !kstrobe_sigreturn_find(builder->machine, code, size, &found))
		return -ENOENT;
	found.start += function.start;
	found.end += function.start;
	return kstrobe_sigreturn_add(builder, found, origin);
}
