// SPDX-License-Identifier: GPL-2.0-only
/* Knows the places in a program at which a uprobe would change what the program does. */
#include <errno.h>

#include "event/disassembly.h"
#include "event/hazard.h"
#include "table/sigreturn.h"

#define MAX_TRAMPOLINE 9

static void read_code(const struct kstrobe_object *object, uint32_t offset,
		      uint8_t code[KSTROBE_STEP_BYTES])
{
	const struct kstrobe_image *image = object->image;

	memset(code, 0, KSTROBE_STEP_BYTES);
	if (offset < image->size)
		kstrobe_image_read(image, offset, code,
				   MIN(KSTROBE_STEP_BYTES, image->size - offset));
}

/* Unwinders and debuggers know the trampoline by its bytes, and miss it if one is changed. */
bool kstrobe_hazard_is_sigreturn(const struct kstrobe_object *object, uint32_t offset)
{
	uint32_t before = MIN(offset, MAX_TRAMPOLINE - 1);
	uint8_t code[KSTROBE_STEP_BYTES];
	struct kstrobe_extent found;

	read_code(object, offset - before, code);
	return kstrobe_sigreturn_find(object->machine, code, sizeof(code), &found) &&
	       before >= found.start && before < found.end;
}

static const char *step_hazard(const struct kstrobe_object *object, uint32_t offset,
			       bool is_entry)
{
	uint8_t code[KSTROBE_STEP_BYTES];

	read_code(object, offset, code);
	switch (kstrobe_isa_find(object->machine)->uprobe_step(code)) {
	case KSTROBE_STEP_BECOMES_CALL:
		/* At a function's entry, nothing is kept below the stack pointer yet. */
		return is_entry ? NULL : "newer kernels turn a probed nop of that size into a call";
	case KSTROBE_STEP_SYSTEM_CALL:
		return "it is a system call, which would not block or fork properly under a probe";
	case KSTROBE_STEP_MISREAD:
		return "the kernel would take that instruction for another";
	case KSTROBE_STEP_SEES_TRAP:
		return "that instruction does not do the same when it is stepped";
	case KSTROBE_STEP_LITERAL:
		return "it is a literal load, on which older kernels can crash";
	case KSTROBE_STEP_AUTHENTICATES:
		return "the kernel cannot step a branch that authenticates its target";
	default:
		return NULL;
	}
}

/* Only a jump through a table, or an exception, can lead to code that is not proven. */
static bool may_be_reached(const struct kstrobe_disassembly *disassembly)
{
	size_t i;

	for (i = 0; i < disassembly->instructions.nr; i++) {
		const struct kstrobe_instruction *instruction = &disassembly->instructions.at[i];

		if (instruction->proven && (instruction->flow == KSTROBE_FLOW_SWITCH ||
					    instruction->flow == KSTROBE_FLOW_CALL))
			return true;
	}
	return false;
}

static const char *offset_hazard(const struct kstrobe_disassembly *disassembly, uint32_t offset,
				 bool is_code)
{
	const struct kstrobe_instruction *instruction = kstrobe_disassembly_find(disassembly,
										 offset);

	if (!instruction || kstrobe_disassembly_overlaps(disassembly, offset))
		return "no instruction starts at that offset";
	if (kstrobe_disassembly_is_exclusive(disassembly, offset))
		return "it lies between a load-exclusive and its store, which would never succeed";
	if (is_code || (instruction->proven && !disassembly->is_inconsistent))
		return NULL;
	if (disassembly->is_inconsistent || disassembly->has_data || !may_be_reached(disassembly))
		return "the bytes at that offset may be data";
	return NULL;
}

static int check_offset(struct kstrobe_object *object, uint32_t start, uint32_t offset,
			bool is_code, const char **objection)
{
	struct kstrobe_disassembly disassembly;
	int error = kstrobe_load_cfi(object);

	if (error)
		return error;
	error = kstrobe_disassembly_init(&disassembly, object, start);
	if (error)
		*objection = "no instruction is known to start at that offset";
	else
		*objection = offset_hazard(&disassembly, offset, is_code);
	kstrobe_disassembly_deinit(&disassembly);
	return error == -ENOMEM ? error : 0;
}

const char *kstrobe_hazard_of_file(const struct kstrobe_object *object)
{
	if (!object->machine)
		return "its code is for a machine that kstrobe cannot decode";
	if (object->machine->isa == KSTROBE_ISA_AARCH32)
		return "it is 32-bit ARM code, in which an arm64 kernel allows no uprobe";
	return NULL;
}

int kstrobe_hazard_find(struct kstrobe_object *object, uint32_t start, uint32_t offset,
			bool is_code, const char **objection)
{
	*objection = kstrobe_hazard_of_file(object);
	if (!*objection && offset != start && check_offset(object, start, offset, is_code, objection))
		return -ENOMEM;
	if (*objection)
		return 0;

	if (kstrobe_hazard_is_sigreturn(object, offset))
		*objection = "it is the trampoline that ends a signal handler";
	else if (kstrobe_is_in_rseq(object, offset))
		*objection = "it lies in a restartable sequence, which would no longer be atomic";
	else
		*objection = step_hazard(object, offset, offset == start);
	return 0;
}
