/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out what an A64 instruction that depends on its address does. */
#ifndef KSTROBE_ISA_A64_SIMULATE_H
#define KSTROBE_ISA_A64_SIMULATE_H

#include <stdbool.h>
#include <stdint.h>

struct kstrobe_a64_state {
	uint64_t x[31];
	uint64_t pc;
	uint32_t nzcv;		/* N in bit 3, V in bit 0 */
};

/* The memory that a literal load reads. */
struct kstrobe_a64_load {
	uint64_t address;
	uint8_t size;		/* 0 if it reads none */
};

struct kstrobe_a64_load kstrobe_a64_load_of(uint32_t opcode, uint64_t pc);

/*
 * Moves @state past the instruction at its pc. @literal is what kstrobe_a64_load_of() points
 * at. Returns false, with nothing changed, for an instruction that is not simulated.
 */
bool kstrobe_a64_simulate(uint32_t opcode, uint64_t literal, struct kstrobe_a64_state *state);

#endif
