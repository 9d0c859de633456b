// SPDX-License-Identifier: GPL-2.0-only
/* Splits an x86 instruction into its parts. */
#include "isa/x86_decode.h"

#define MAX_LENGTH 15

/*
 * What follows each opcode, sixteen to a row:
 *	.  nothing		m  ModRM		x  invalid
 *	b  8 bits		M  ModRM, 8 bits	p  it is a prefix
 *	w  16 bits		Z  ModRM, then as z	r  it is REX
 *	e  24 bits		t  ModRM; an immediate if it is a test
 *	d  32 bits		z  16 or 32 bits	v  16, 32 or 64 bits
 *	a  an address		-  it leads to another map
 */
static const char one_byte[16][17] = {
	"mmmmbzxxmmmmbzx-", "mmmmbzxxmmmmbzxx", "mmmmbzpxmmmmbzpx", "mmmmbzpxmmmmbzpx",
	"rrrrrrrrrrrrrrrr", "................", "xx-mppppzZbM....", "bbbbbbbbbbbbbbbb",
	"MZxMmmmmmmmmmmmm", "..........x.....", "aaaa....bz......", "bbbbbbbbvvvvvvvv",
	"MMw.--MZe.w..bx.", "mmmmxxx.mmmmmmmm", "bbbbbbbbddxb....", "p.pp..tt......mm",
};

static const char two_byte[16][17] = {
	"mmmmx.....x.xm.M", "mmmmmmmmmmmmmmmm", "mmmmxxxxmmmmmmmm", "......x.-x-xxxxx",
	"mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "MMMMmmm.mmmmmmmm",
	"dddddddddddddddd", "mmmmmmmmmmmmmmmm", "...mMmxx...mMmmm", "mmmmmmmmmmMmmmmm",
	"mmMmMMMm........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm",
};

#define FORM(map, opcode) ((map)[(opcode) / 16][(opcode) % 16])

/* Returns the form of an opcode in a map, which is numbered as VEX numbers the maps. */
static char form_in_map(unsigned int map, uint8_t opcode)
{
	if (map == 1)
		return FORM(two_byte, opcode);
	if (map == 3)
		return 'M';
	return map == 2 || map == 5 || map == 6 ? 'm' : 'x';
}

/* Follows @first to the opcode proper, and returns its form. */
static char read_escape(struct kstrobe_bytes *code, uint8_t first, struct kstrobe_x86_insn *insn)
{
	uint8_t second = kstrobe_read_u8(code);
	unsigned int map = 1;

	insn->opcode = X86_MAP_OTHER;
	if (first == 0x0f && FORM(two_byte, second) != '-') {
		insn->opcode = X86_MAP_0F | second;
		return FORM(two_byte, second);
	}
	if (first == 0x0f) {
		map = second == 0x38 ? 2 : 3;
	} else if (first != 0xc5) {
		map = second & (first == 0xc4 ? 0x1f : 0x07);
		kstrobe_bytes_take(code, first == 0xc4 ? 1 : 2);
	}
	return form_in_map(map, kstrobe_read_u8(code));
}

static void read_modrm(struct kstrobe_bytes *code, struct kstrobe_x86_insn *insn)
{
	uint8_t modrm = kstrobe_read_u8(code), mod = modrm >> 6, base = modrm & 7;
	bool has_sib = mod != 3 && base == 4;

	insn->reg = (modrm >> 3 & 7) | (insn->rex & 4) << 1;
	insn->direct = mod == 3;
	if (has_sib) {
		uint8_t sib = kstrobe_read_u8(code);

		insn->indexed = (sib >> 3 & 7) != 4 || insn->rex & 2;
		base = sib & 7;
	}
	insn->rm = base | (insn->rex & 1) << 3;

	if (mod == 0 && base == 5) {
		insn->rm = has_sib || insn->word_size == 4 ? X86_NO_BASE : X86_BASE_RIP;
		insn->displacement = kstrobe_read_int(code, 4);
	} else if (mod == 1 || mod == 2) {
		insn->displacement = kstrobe_read_int(code, mod == 1 ? 1 : 4);
	}
}

static size_t immediate_size(char form, const struct kstrobe_x86_insn *insn, bool short_address)
{
	size_t word = insn->narrow && !insn->wide ? 2 : 4;

	switch (form) {
	case 'b':
	case 'M':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'd':
		return 4;
	case 'z':
	case 'Z':
		return word;
	case 'v':
		return insn->wide ? insn->word_size : word;
	case 'a':
		return insn->word_size >> short_address;
	case 't':
		if ((insn->reg & 7) > 1)
			return 0;
		return insn->opcode & 1 ? word : 1;
	default:
		return 0;
	}
}

/* Compilers use only these of the opcodes that i386 has and x86_64 lacks: inc, dec, pusha and popa. */
static int form_on_i386(uint8_t byte, struct kstrobe_bytes rest)
{
	char form = FORM(one_byte, byte);

	if (form == 'r' || byte == 0x60 || byte == 0x61)
		return '.';
	/* With an operand in memory, the vector prefixes are instructions on segments and bounds. */
	return form == '-' && byte != 0x0f && kstrobe_read_u8(&rest) < 0xc0 ? 'x' : form;
}

static __always_inline bool decode(struct kstrobe_bytes code, struct kstrobe_x86_insn *insn, uint8_t word_size)
{
	const uint8_t *start = code.at;
	bool short_address = false;
	uint8_t byte;
	size_t size;
	char form;

	*insn = (struct kstrobe_x86_insn) { .rm = X86_NO_BASE, .word_size = word_size };
	code = kstrobe_bytes(start, MIN(kstrobe_bytes_left(&code), MAX_LENGTH));
	for (;;) {
		byte = kstrobe_read_u8(&code);
		form = (char)(word_size == 4 ? form_on_i386(byte, code) : FORM(one_byte, byte));
		if (form != 'p' && form != 'r')
			break;
		insn->rex = form == 'r' ? byte : 0;
		insn->narrow |= byte == 0x66;
		insn->repeat |= byte == 0xf3;
		short_address |= byte == 0x67;
	}
	insn->wide = word_size == 4 ? !insn->narrow : insn->rex & 8;
	insn->opcode = byte;
	if (form == '-')
		form = read_escape(&code, byte, insn);

	if (form == 'm' || form == 'M' || form == 'Z' || form == 't') {
		read_modrm(&code, insn);
		/* 16-bit addresses have another encoding. */
		code.bad |= word_size == 4 && short_address;
	}
	size = immediate_size(form, insn, short_address);
	if (size)
		insn->immediate = kstrobe_read_int(&code, size);
	insn->length = code.at - start;
	/* With another digit, 8F starts AMD's XOP encoding. */
	return !code.bad && form != 'x' && form != '-' && !(insn->opcode == 0x8f && insn->reg & 7);
}

bool kstrobe_x86_decode(struct kstrobe_bytes code, struct kstrobe_x86_insn *insn)
{
	return decode(code, insn, 8);
}

bool kstrobe_i386_decode(struct kstrobe_bytes code, struct kstrobe_x86_insn *insn)
{
	return decode(code, insn, 4);
}
