// SPDX-License-Identifier: GPL-2.0-only
/* Reads .ARM.exidx and .ARM.extab, as the Exception Handling ABI for the Arm Architecture describes them. */
#include "isa/arm.h"
#include "table/arm/exidx.h"

#define ENTRY_SIZE	8
#define IS_COMPACT	0x80000000U
#define CANNOT_UNWIND	1
/* No function needs more words of opcodes. */
#define MAX_WORDS	8
#define MAX_FRAME	(1 << 29)

struct opcodes {
	uint8_t bytes[4 * MAX_WORDS];
	size_t nr;
};

/* The opcodes move a virtual sp up to the CFA. Offsets count from where @base points. */
struct unwinding {
	unsigned int base;
	int64_t sp;
	uint32_t popped;
	int64_t slot[KSTROBE_ARM_NR_REGS];
};

void kstrobe_exidx_init(struct kstrobe_exidx *exidx, struct kstrobe_image *image)
{
	const GElf_Phdr *segment = kstrobe_image_segment(image, PT_ARM_EXIDX);

	*exidx = (struct kstrobe_exidx) { .image = image, .entries = kstrobe_bytes(NULL, 0) };
	if (!segment)
		return;
	exidx->address = segment->p_vaddr;
	exidx->entries = kstrobe_image_bytes(image, segment->p_offset, segment->p_filesz);
}

/* Opcodes */

static void pop(struct unwinding *unwinding, uint32_t regs)
{
	unwinding->popped |= regs;
	for (; regs; regs &= regs - 1) {
		unwinding->slot[__builtin_ctz(regs)] = unwinding->sp;
		unwinding->sp += sizeof(uint32_t);
	}
}

/* Returns false for an opcode that no rule can express. */
static bool run_opcode(struct unwinding *unwinding, uint8_t op, struct kstrobe_bytes *rest)
{
	uint32_t regs;

	switch (op) {
	case 0x00 ... 0x7f:
		unwinding->sp += (op & 0x40 ? -4 : 4) * (1 + (op & 0x3f));
		return true;
	case 0x80 ... 0x8f:
		regs = (op & 15U) << 12 | kstrobe_read_u8(rest) << 4;
		pop(unwinding, regs);
		return regs;
	case 0x90 ... 0x9c:
		unwinding->base = op & 15;
		unwinding->sp = 0;
		return !unwinding->popped;
	case 0xa0 ... 0xaf:
		pop(unwinding, ((2U << (op & 7)) - 1) << 4 | (op & 8 ? 1U << KSTROBE_ARM_LR : 0));
		return true;
	case 0xb1:
		regs = kstrobe_read_u8(rest);
		pop(unwinding, regs);
		return regs && regs <= 15;
	case 0xb2:
		unwinding->sp += 0x204 + 4 * (int64_t)MIN(kstrobe_read_uleb(rest), MAX_FRAME);
		return true;
	/* These pop floating-point registers. The oldest instruction for that stored one word more. */
	case 0xb3: case 0xc8: case 0xc9:
		unwinding->sp += 8 * (1 + (kstrobe_read_u8(rest) & 15)) + (op == 0xb3 ? 4 : 0);
		return true;
	case 0xb8 ... 0xbf:
	case 0xd0 ... 0xd7:
		unwinding->sp += 8 * (1 + (op & 7)) + (op < 0xd0 ? 4 : 0);
		return true;
	default:
		return false;
	}
}

static struct kstrobe_rule run_opcodes(const struct opcodes *opcodes)
{
	const uint8_t saved[KSTROBE_NR_SAVED] = { kstrobe_aarch32.link, kstrobe_aarch32.fp, kstrobe_aarch32.bx };
	const uint32_t telling = 1U << KSTROBE_ARM_SP | 1U << KSTROBE_ARM_LR | 1U << KSTROBE_ARM_PC;
	struct kstrobe_rule rule = { .kind = KSTROBE_RULE_OFFSET, .flags = KSTROBE_RULE_SAVES_OTHERS };
	struct kstrobe_bytes bytes = kstrobe_bytes(opcodes->bytes, opcodes->nr);
	struct unwinding unwinding = { .base = KSTROBE_ARM_SP };
	int which;

	while (kstrobe_bytes_left(&bytes) && *bytes.at != 0xb0 && !bytes.bad)
		bytes.bad |= !run_opcode(&unwinding, kstrobe_read_u8(&bytes), &bytes);
	/* A function that does not save lr makes no call, and one that pops sp or pc is a signal's trampoline. */
	if (bytes.bad || (unwinding.popped & telling) != 1U << KSTROBE_ARM_LR || unwinding.sp > MAX_FRAME)
		return (struct kstrobe_rule) { .kind = KSTROBE_RULE_NONE };
	rule.cfa_reg = unwinding.base;
	rule.cfa_offset = (int32_t)unwinding.sp;
	for (which = 0; which < KSTROBE_NR_SAVED; which++) {
		if (unwinding.popped >> saved[which] & 1) {
			rule.where[which] = KSTROBE_WHERE_CFA;
			rule.offset[which] = (int32_t)(unwinding.slot[saved[which]] - unwinding.sp);
		}
	}
	return rule;
}

/* Entries */

/* Adds the lowest @nr bytes of @word, from the highest of them down. */
static void add_opcodes(struct opcodes *opcodes, uint32_t word, unsigned int nr)
{
	while (nr--)
		opcodes->bytes[opcodes->nr++] = word >> 8 * nr;
}

static bool read_word(const struct kstrobe_exidx *exidx, uint32_t address, uint32_t *word)
{
	uint64_t offset;

	return kstrobe_segments_to_offset(&exidx->image->segments, address, 0, &offset) &&
	       !kstrobe_image_read(exidx->image, offset, word, sizeof(*word));
}

/* After the address of a personality routine, GCC's and clang's have a count of words and three opcodes. */
static bool read_extab(const struct kstrobe_exidx *exidx, uint32_t address, struct opcodes *opcodes)
{
	uint32_t word, nr_words;

	if (!read_word(exidx, address, &word))
		return false;
	if (!(word & IS_COMPACT)) {
		address += sizeof(word);
		if (!read_word(exidx, address, &word))
			return false;
		nr_words = word >> 24;
		add_opcodes(opcodes, word, 3);
	} else if (word >> 24 == 0x81 || word >> 24 == 0x82) {
		nr_words = word >> 16 & 0xff;
		add_opcodes(opcodes, word, 2);
	} else {
		nr_words = word >> 24 == 0x80 ? 0 : MAX_WORDS;
		add_opcodes(opcodes, word, 3);
	}
	if (nr_words >= MAX_WORDS)
		return false;
	while (nr_words-- && read_word(exidx, address += sizeof(word), &word))
		add_opcodes(opcodes, word, 4);
	return nr_words == UINT32_MAX;
}

static uint32_t word_at(const struct kstrobe_exidx *exidx, size_t offset)
{
	struct kstrobe_bytes bytes = kstrobe_bytes_from(exidx->entries, offset);

	return kstrobe_read_u32(&bytes);
}

/* A word has a signed distance of 31 bits from itself. */
static uint32_t address_at(const struct kstrobe_exidx *exidx, size_t offset)
{
	return exidx->address + offset + kstrobe_sign_extend(word_at(exidx, offset), 31);
}

static struct kstrobe_rule read_rule(const struct kstrobe_exidx *exidx, size_t offset)
{
	uint32_t word = word_at(exidx, offset);
	struct opcodes opcodes = { 0 };

	if (word >> 24 == IS_COMPACT >> 24)
		add_opcodes(&opcodes, word, 3);
	else if (word == CANNOT_UNWIND || word & IS_COMPACT || !read_extab(exidx, address_at(exidx, offset), &opcodes))
		opcodes.nr = 0;
	return run_opcodes(&opcodes);
}

struct kstrobe_exidx_entry kstrobe_exidx_find(const struct kstrobe_exidx *exidx, uint32_t address)
{
	size_t nr = kstrobe_bytes_left(&exidx->entries) / ENTRY_SIZE, low = 0, high = nr;
	struct kstrobe_exidx_entry entry = { .end = UINT32_MAX };

	while (low < high) {
		size_t middle = (low + high) / 2;

		if ((address_at(exidx, middle * ENTRY_SIZE) & ~1U) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < nr)
		entry.end = address_at(exidx, low * ENTRY_SIZE) & ~1U;
	if (low) {
		entry.start = address_at(exidx, (low - 1) * ENTRY_SIZE) & ~1U;
		entry.rule = read_rule(exidx, (low - 1) * ENTRY_SIZE + sizeof(uint32_t));
	}
	return entry;
}
