// SPDX-License-Identifier: GPL-2.0-only
/* Reads a code object's table of lines, in any of CPython's three formats. */
#include "runtime/python/lines.h"
#include "uapi/kstrobe_python.h"

#define UNIT		2	/* the bytes in an instruction */
#define NO_LINE_3_10	(-128)

/* From 3.11 on, an entry's first byte has its top bit set, then four bits of kind and three of length. */
#define STARTS_ENTRY	0x80
enum { SAME_LINE_UP_TO = 9, NEXT_LINES_UP_TO = 12, NO_LINE = 15 };

/* Up to 3.9, a pair of steps leads to where the next line starts. */
static uint32_t find_up_to_3_9(struct kstrobe_bytes table, bool is_cut, uint32_t line, uint32_t index)
{
	uint32_t at = 0;

	while (kstrobe_bytes_left(&table) >= 2) {
		at += kstrobe_read_u8(&table);
		if (at > UNIT * index)
			return line;
		line += (int8_t)kstrobe_read_u8(&table);
	}
	return is_cut ? 0 : line;
}

/* In 3.10, a pair has the length of some code, and the step to that code's line. */
static uint32_t find_in_3_10(struct kstrobe_bytes table, uint32_t line, uint32_t index)
{
	uint32_t end = 0;

	while (kstrobe_bytes_left(&table) >= 2) {
		int8_t step;

		end += kstrobe_read_u8(&table);
		step = (int8_t)kstrobe_read_u8(&table);
		if (step != NO_LINE_3_10)
			line += step;
		if (end > UNIT * index)
			return step == NO_LINE_3_10 ? 0 : line;
	}
	return 0;
}

/* A number has six bits in each byte, and the next bit says that it goes on. Its lowest bit is its sign. */
static uint32_t read_step(struct kstrobe_bytes *table)
{
	uint32_t byte, number = 0, shift = 0;

	do {
		byte = kstrobe_read_u8(table);
		number |= (byte & 0x3f) << shift;
		shift += 6;
	} while (byte & 0x40 && shift < 32);
	return number & 1 ? -(number >> 1) : number >> 1;
}

static uint32_t find_since_3_11(struct kstrobe_bytes table, uint32_t line, uint32_t index)
{
	uint32_t end = 0;

	while (kstrobe_bytes_left(&table)) {
		uint8_t first = kstrobe_read_u8(&table), kind = first >> 3 & 0xf;

		/* The other bytes have columns. */
		if (!(first & STARTS_ENTRY))
			continue;
		if (kind > SAME_LINE_UP_TO && kind <= NEXT_LINES_UP_TO)
			line += kind - SAME_LINE_UP_TO - 1;
		else if (kind > NEXT_LINES_UP_TO && kind != NO_LINE)
			line += read_step(&table);
		end += (first & 7) + 1;
		if (end > index)
			return kind == NO_LINE || table.bad ? 0 : line;
	}
	return 0;
}

uint32_t kstrobe_python_find_line(unsigned int minor, struct kstrobe_bytes table, bool is_cut,
				  uint32_t first_line, uint32_t position)
{
	if (position == KSTROBE_PYTHON_NO_POSITION)
		return 0;
	if (!position)
		return first_line;
	if (minor < 10)
		return find_up_to_3_9(table, is_cut, first_line, position - 1);
	if (minor == 10)
		return find_in_3_10(table, first_line, position - 1);
	return find_since_3_11(table, first_line, position - 1);
}
