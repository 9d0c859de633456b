/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides whether a source's program is safe to run. probe/evaluate.h relies on all that this checks. */
#ifndef KSTROBE_PROBE_VALIDATE_H
#define KSTROBE_PROBE_VALIDATE_H

#include "../uapi/kstrobe_program.h"
#include "../unwind/port.h"

#define KSTROBE_BASE_BIT(name) (1U << KSTROBE_BASE_##name)

#define KSTROBE_BASES_OF_ALL	(KSTROBE_BASE_BIT(NONE) | KSTROBE_BASE_BIT(CONSTANT) | KSTROBE_BASE_BIT(COMM) | \
				 KSTROBE_BASE_BIT(CPU) | KSTROBE_BASE_BIT(TID) | KSTROBE_BASE_BIT(SPACE))
#define KSTROBE_BASES_OF_PROBE	(KSTROBE_BASES_OF_ALL | KSTROBE_BASE_BIT(REGISTER) | KSTROBE_BASE_BIT(SITE))
#define KSTROBE_BASES_OF_RETURN	(KSTROBE_BASES_OF_PROBE | KSTROBE_BASE_BIT(RESULT) | KSTROBE_BASE_BIT(DURATION))
#define KSTROBE_BASES_OF_USER_RETURN (KSTROBE_BASES_OF_RETURN | KSTROBE_BASE_BIT(MAPPING))
#define KSTROBE_BASES_OF_TRACEPOINT \
	(KSTROBE_BASES_OF_ALL | KSTROBE_BASE_BIT(FIELD) | KSTROBE_BASE_BIT(DATA_LOC) | KSTROBE_BASE_BIT(REL_LOC))
#define KSTROBE_BASES_OF_COUNTER (KSTROBE_BASES_OF_ALL | KSTROBE_BASE_BIT(ADDRESS) | KSTROBE_BASE_BIT(HOLE))

/* What a kind of source can give a program. */
struct kstrobe_program_offer {
	__u32 bases;		/* a bit for each enum kstrobe_base */
	__u32 entry_bases;	/* likewise, for the fetches at a call's entry */
	__u8 nr_regs;
};

static inline bool kstrobe_is_number_size(unsigned int size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* Returns whether the fetch gives a string that lies in its base, and not at an address. */
static inline bool kstrobe_fetch_is_inline_string(const struct kstrobe_fetch *fetch)
{
	return fetch->type == KSTROBE_FETCH_STRING && !fetch->nr_loads;
}

static inline bool kstrobe_fetch_base_is_valid(const struct kstrobe_fetch *fetch, __u8 nr_regs)
{
	bool is_inline = kstrobe_fetch_is_inline_string(fetch);

	switch (fetch->base) {
	case KSTROBE_BASE_NONE:
		return true;
	case KSTROBE_BASE_COMM:
	case KSTROBE_BASE_DATA_LOC:
	case KSTROBE_BASE_REL_LOC:
		return is_inline;
	case KSTROBE_BASE_FIELD:
		return is_inline || kstrobe_is_number_size(fetch->field_size);
	case KSTROBE_BASE_REGISTER:
		return !is_inline && fetch->reg < nr_regs && fetch->index < nr_regs && fetch->shift <= 3;
	default:
		return !is_inline;
	}
}

static inline bool kstrobe_fetch_is_valid(const struct kstrobe_fetch *fetch, const struct kstrobe_program_offer *offer)
{
	__u32 bases = fetch->flags & KSTROBE_FETCH_AT_ENTRY ? offer->entry_bases : offer->bases;
	__u8 flags = KSTROBE_FETCH_AT_ENTRY | (fetch->base == KSTROBE_BASE_REGISTER ? KSTROBE_FETCH_INDEXED : 0);

	if (fetch->flags & KSTROBE_FETCH_AT_ENTRY && fetch->type != KSTROBE_FETCH_STRING)
		flags |= KSTROBE_FETCH_LATE_LOADS;
	if (fetch->base >= 32 || !(bases >> fetch->base & 1) || fetch->flags & ~flags || fetch->reserved ||
	    fetch->nr_loads > KSTROBE_MAX_LOADS || !kstrobe_fetch_base_is_valid(fetch, offer->nr_regs))
		return false;
	if (fetch->type == KSTROBE_FETCH_STRING)
		return fetch->size && fetch->size <= KSTROBE_MAX_STRING;
	return fetch->type >= KSTROBE_FETCH_UNSIGNED && fetch->type <= KSTROBE_FETCH_UNTYPED &&
	       kstrobe_is_number_size(fetch->size);
}

static inline bool kstrobe_jump_is_valid(const struct kstrobe_program *program, unsigned int from, unsigned int to)
{
	return to == KSTROBE_ACCEPT || to == KSTROBE_REJECT || (to > from && to < program->nr_tests);
}

/* Matching takes time in proportion to a pattern's length, so that is added to @pattern_bytes. */
static inline bool kstrobe_test_is_valid(const struct kstrobe_program *program, unsigned int index,
					 size_t *pattern_bytes)
{
	const struct kstrobe_test *test = &program->tests[index];

	if (test->reserved || test->fetch >= program->nr_fetches || !kstrobe_jump_is_valid(program, index, test->if_true) ||
	    !kstrobe_jump_is_valid(program, index, test->if_false))
		return false;
	if (program->fetches[test->fetch].type != KSTROBE_FETCH_STRING)
		return test->comparison >= KSTROBE_TEST_EQ && test->comparison <= KSTROBE_TEST_AND;
	if (test->operand >= KSTROBE_MAX_PATTERNS)
		return false;
	*pattern_bytes += strlen(program->patterns + test->operand) + 1;
	return test->comparison == KSTROBE_TEST_EQ || test->comparison == KSTROBE_TEST_NE ||
	       test->comparison == KSTROBE_TEST_GLOB;
}

/* Returns where the strings of a struct kstrobe_values start. */
static inline __u32 kstrobe_values_head_size(const struct kstrobe_program *program)
{
	return sizeof(struct kstrobe_values) + program->nr_fetches * sizeof(__u64);
}

/* Returns the greatest size of the values, if only the fetches that have all of @flags are made. */
static inline __u32 kstrobe_values_max_size(const struct kstrobe_program *program, unsigned int flags)
{
	__u32 i, size = kstrobe_values_head_size(program);

	for (i = 0; i < program->nr_fetches; i++) {
		if (program->fetches[i].type == KSTROBE_FETCH_STRING && (program->fetches[i].flags & flags) == flags)
			size += program->fetches[i].size;
	}
	return (size + 7) & ~7U;
}

static inline bool kstrobe_program_is_valid(const struct kstrobe_program *program,
					    const struct kstrobe_program_offer *offer)
{
	size_t pattern_bytes = 0;
	unsigned int i;

	if (program->nr_fetches > KSTROBE_MAX_FETCHES || program->nr_values > program->nr_fetches ||
	    program->nr_tests > KSTROBE_MAX_TESTS || program->nr_factors > KSTROBE_MAX_FACTORS ||
	    program->reserved || program->patterns[KSTROBE_MAX_PATTERNS - 1])
		return false;
	for (i = 0; i < program->nr_fetches; i++) {
		if (!kstrobe_fetch_is_valid(&program->fetches[i], offer))
			return false;
	}
	for (i = 0; i < program->nr_tests; i++) {
		if (!kstrobe_test_is_valid(program, i, &pattern_bytes))
			return false;
	}
	for (i = 0; i < program->nr_factors; i++) {
		if (program->factors[i] >= program->nr_fetches ||
		    program->fetches[program->factors[i]].type != KSTROBE_FETCH_UNSIGNED)
			return false;
	}
	return pattern_bytes <= KSTROBE_MAX_PATTERNS && kstrobe_values_max_size(program, 0) <= KSTROBE_MAX_VALUES;
}

#endif
