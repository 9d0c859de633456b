/* SPDX-License-Identifier: GPL-2.0-only */
/* What the fuzz targets "program" and "event" share with the writer of their seeds. */
#ifndef KSTROBE_FUZZ_PROGRAM_H
#define KSTROBE_FUZZ_PROGRAM_H

#include "lib/made_event.h"

/* The bits of the first byte of an input to "program" */
#define FUZZ_32_BIT		1
#define FUZZ_NO_ROOM		2
#define FUZZ_NO_ROOM_AT_ENTRY	4
#define FUZZ_NO_ENTRY		8

/* The first byte of an input to "event" chooses one of these, and one of three machines. */
enum { FUZZ_PROBE, FUZZ_RETURN, FUZZ_USDT, FUZZ_TRACEPOINT, FUZZ_NR_SITES };

/*
 * Runs a valid program at an event whose memory, record and registers are all @bytes. It runs twice, with
 * different garbage, so a byte of the result that was never written makes a difference.
 */
static inline void fuzz_program(const struct kstrobe_program *program, unsigned int flags, const uint8_t *bytes, size_t size)
{
	struct made_event entry, event = {
		.comm = "fifteen letters", .record = bytes, .record_size = size, .memory = bytes, .memory_size = size,
	};
	static struct outcome outcomes[2];
	size_t i;

	for (i = 0; i < MIN(size, ARRAY_SIZE(event.regs)); i++)
		event.regs[i] = bytes[i] & 0x80 ? (uint64_t)(int8_t)bytes[i] : bytes[i];
	event.result = event.regs[0];
	event.duration = event.regs[1];
	for (i = 0; i < ARRAY_SIZE(outcomes); i++) {
		event.garbage = i ? 0xff : 0;
		event.has_no_room = flags & FUZZ_NO_ROOM;
		entry = event;
		entry.has_no_room = flags & FUZZ_NO_ROOM_AT_ENTRY;
		run_program(program, flags & FUZZ_NO_ENTRY ? NULL : &entry, &event, flags & FUZZ_32_BIT ? 4 : 8, &outcomes[i]);
	}
	assert(outcomes[0].is_accepted == outcomes[1].is_accepted && outcomes[0].weight == outcomes[1].weight);
	assert(!memcmp(&outcomes[0].head, &outcomes[1].head, sizeof(outcomes[0].head)));
	assert(!memcmp(outcomes[0].value, outcomes[1].value, sizeof(outcomes[0].value)));
}

#endif
