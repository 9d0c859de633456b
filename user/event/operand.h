/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads registers, variables and the operands of USDT probes, as assemblers write them. */
#ifndef KSTROBE_EVENT_OPERAND_H
#define KSTROBE_EVENT_OPERAND_H

#include "event/fields.h"

/* The module numbers an i386 program's registers as those of x86_64. */
static inline uint8_t kstrobe_stack_register(const struct kstrobe_machine *machine)
{
	return machine->isa == KSTROBE_ISA_I386 ? kstrobe_x86_64.sp : machine->sp;
}

/* Takes a general register's name, with no % before it. Sets its number for the module, and its size in bytes. */
bool kstrobe_register_take(struct kstrobe_cursor *cursor, const struct kstrobe_machine *machine, uint8_t *number,
			   uint16_t *size);
/* Makes @field the address of the symbol that the first @length bytes of @name give, in the site's file. */
bool kstrobe_field_of_symbol(struct kstrobe_probe_field *field, const struct kstrobe_probe_site *site, const char *name,
			     size_t length);
/*
 * Makes a USDT probe's argument @number, which counts from 1. Returns false if it has no such argument. One whose
 * operand is not understood, such as a floating-point register, is always unreadable.
 */
bool kstrobe_operand_parse(struct kstrobe_probe_field *field, const struct kstrobe_probe_site *site, unsigned int number);

#endif
