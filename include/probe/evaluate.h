/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Runs a valid program for one event. A fetch is made once, when its value is first needed, so an event
 * that the filter rejects costs only what the filter has looked at.
 *
 * The file that includes this defines the four functions that are declared below.
 */
#ifndef KSTROBE_PROBE_EVALUATE_H
#define KSTROBE_PROBE_EVALUATE_H

#include "glob.h"
#include "validate.h"

/* A string is read in parts of this size, or less where a page may end. */
#define KSTROBE_STRING_PART	32
#define KSTROBE_STRING_PAGE	4096
/* Most strings are short, and then need no room from outside. */
#define KSTROBE_SPARE_WORDS	16
#define KSTROBE_MAX_ERRNO	4095U

struct kstrobe_evaluation {
	const struct kstrobe_program *program;
	const struct kstrobe_values *kept;	/* what a return probe fetched at the call's entry, or NULL */
	__u8 word_size;				/* of a pointer */
	__u32 fetched;				/* a bit for each fetch that has been made */
	__u8 *room;				/* NULL until the strings have outgrown @value */
	__u16 length[KSTROBE_MAX_FETCHES];	/* of each string that has been fetched */
	struct kstrobe_values head;
	__u64 value[KSTROBE_MAX_FETCHES + KSTROBE_SPARE_WORDS];	/* one for each fetch, and then the strings */
};

/* Gets a base that is a number, with any index added. Returns false if it is not known. */
static bool kstrobe_event_number(struct kstrobe_evaluation *run, const struct kstrobe_fetch *fetch, __u64 *number);
/* Returns the bytes of the thread's name or of the tracepoint's record, and sets @size. */
static const __u8 *kstrobe_event_bytes(struct kstrobe_evaluation *run, enum kstrobe_base base, __u32 *size);
/* Reads up to KSTROBE_STRING_PART bytes from any address. Returns false if they cannot be read. */
static bool kstrobe_event_read(struct kstrobe_evaluation *run, void *to, __u64 address, __u32 size, bool only_user);
/* Returns aligned memory for the program's greatest values and KSTROBE_STRING_PART more bytes, or NULL. */
static __u8 *kstrobe_event_room(struct kstrobe_evaluation *run);

static __always_inline void kstrobe_evaluation_init(struct kstrobe_evaluation *run, const struct kstrobe_program *program,
						    const struct kstrobe_values *kept, __u8 word_size)
{
	run->program = program;
	run->kept = kept;
	run->word_size = word_size;
	run->fetched = 0;
	run->room = NULL;
	run->head = (struct kstrobe_values) { .size = kstrobe_values_head_size(program), .nr = program->nr_values };
}

/* Returns what the offsets of the strings count from. */
static __always_inline __u8 *kstrobe_evaluation_bytes(struct kstrobe_evaluation *run)
{
	return run->room ? run->room : (__u8 *)run + offsetof(struct kstrobe_evaluation, head);
}

static inline const __u64 *kstrobe_values_numbers(const struct kstrobe_values *values)
{
	return (const __u64 *)(values + 1);
}

/* Returns NULL if the record ends before these bytes do. */
static inline const __u8 *kstrobe_record_bytes(struct kstrobe_evaluation *run, __u32 offset, __u32 size)
{
	__u32 record_size;
	const __u8 *record = kstrobe_event_bytes(run, KSTROBE_BASE_FIELD, &record_size);

	return offset + size <= record_size ? record + offset : NULL;
}

static inline bool kstrobe_record_number(struct kstrobe_evaluation *run, __u32 offset, __u32 size, __u64 *number)
{
	const __u8 *bytes = kstrobe_record_bytes(run, offset, size);

	for (*number = 0; bytes && size; size--)
		*number = *number << 8 | bytes[size - 1];
	return bytes;
}

static __always_inline bool kstrobe_fetch_base(struct kstrobe_evaluation *run, const struct kstrobe_fetch *fetch,
					       __u64 *value)
{
	if (fetch->base == KSTROBE_BASE_FIELD)
		return kstrobe_record_number(run, fetch->field_offset, fetch->field_size, value);
	return kstrobe_event_number(run, fetch, value);
}

/* Takes @value from the base to the address of the last load, by making all the others. */
static __always_inline bool kstrobe_fetch_follow(struct kstrobe_evaluation *run, const struct kstrobe_fetch *fetch,
						 __u64 *value)
{
	unsigned int load;

	*value += fetch->addend + (fetch->nr_loads ? fetch->offsets[0] : 0);
	for (load = 1; unlikely(load < fetch->nr_loads); load++) {
		__u64 pointer = 0;

		if (!kstrobe_event_read(run, &pointer, *value, run->word_size, fetch->user_loads >> (load - 1) & 1))
			return false;
		*value = pointer + fetch->offsets[load];
	}
	return true;
}

static __always_inline bool kstrobe_fetch_read_last(struct kstrobe_evaluation *run, const struct kstrobe_fetch *fetch,
					   void *to, __u64 address, __u32 size)
{
	return kstrobe_event_read(run, to, address, size, fetch->user_loads >> (fetch->nr_loads - 1) & 1);
}

static __always_inline __u64 kstrobe_widen_errno(__u64 number)
{
	return !(number >> 32) && (__u32)number >= -KSTROBE_MAX_ERRNO ? (__u64)(__s32)number : number;
}

/* @value comes in as the base. */
static __always_inline bool kstrobe_fetch_number(struct kstrobe_evaluation *run, const struct kstrobe_fetch *fetch,
						 __u64 *value)
{
	unsigned int spare_bits = 64 - 8 * fetch->size;
	__u64 number = *value;

	if (!kstrobe_fetch_follow(run, fetch, &number) ||
	    (fetch->nr_loads && !kstrobe_fetch_read_last(run, fetch, &number, number, fetch->size)))
		return false;
	number <<= spare_bits;
	*value = fetch->type == KSTROBE_FETCH_SIGNED ? (__u64)((__s64)number >> spare_bits) : number >> spare_bits;
	if (fetch->type == KSTROBE_FETCH_UNTYPED)
		*value = kstrobe_widen_errno(*value);
	return true;
}

/* Strings */

static noinline bool kstrobe_strings_move_out(struct kstrobe_evaluation *run, __u32 used)
{
	const __u8 *old = kstrobe_evaluation_bytes(run);

	run->room = kstrobe_event_room(run);
	if (run->room)
		memcpy(run->room, old, used);
	return run->room;
}

/* Returns where the next part of a string goes that has @length bytes so far, or NULL. */
static __always_inline __u8 *kstrobe_string_next_part(struct kstrobe_evaluation *run, __u32 length)
{
	__u32 used = run->head.size + length;

	if (unlikely(used + KSTROBE_STRING_PART + sizeof(__u64) > sizeof(run->head) + sizeof(run->value)) && !run->room &&
	    !kstrobe_strings_move_out(run, used))
		return NULL;
	return kstrobe_evaluation_bytes(run) + used;
}

/* The next two return a length, which is at least fetch->size if there was no NUL in so many bytes, or -1. */

static __always_inline int kstrobe_string_load(struct kstrobe_evaluation *run, const struct kstrobe_fetch *fetch)
{
	__u32 length = 0, size, found;
	__u64 address;

	if (!kstrobe_fetch_base(run, fetch, &address) || !kstrobe_fetch_follow(run, fetch, &address))
		return -1;
	do {
		__u8 *to = kstrobe_string_next_part(run, length);

		size = KSTROBE_STRING_PAGE - (address + length) % KSTROBE_STRING_PAGE;
		if (likely(size > KSTROBE_STRING_PART))
			size = KSTROBE_STRING_PART;
		if (!to || !kstrobe_fetch_read_last(run, fetch, to, address + length, size))
			return -1;
		found = kstrobe_text_length(to, KSTROBE_STRING_PART);
		length += found < size ? found : size;
	} while (found >= size && length < fetch->size);
	return (int)length;
}

static __always_inline int kstrobe_string_copy(struct kstrobe_evaluation *run, const struct kstrobe_fetch *fetch,
					       const __u8 *from, __u32 size)
{
	__u32 length, found;

	if (size > fetch->size)
		size = fetch->size;
	for (length = 0; length < size; length += found) {
		__u8 *to = kstrobe_string_next_part(run, length);

		if (!to)
			return -1;
		if (likely(size - length >= sizeof(__u64))) {
			__builtin_memcpy(to, from + length, sizeof(__u64));
			found = kstrobe_text_length(to, sizeof(__u64));
			if (found < sizeof(__u64))
				return (int)(length + found);
		} else {
			*to = from[length];
			found = !!*to;
			if (!found)
				break;
		}
	}
	return kstrobe_string_next_part(run, length) ? (int)length : -1;
}

/* A __data_loc or a __rel_loc has the string's size in its upper half, and its offset in the lower. */
static inline const __u8 *kstrobe_string_locate(struct kstrobe_evaluation *run, const struct kstrobe_fetch *fetch,
						__u32 *size)
{
	__u32 offset = fetch->field_offset;
	__u64 location;

	*size = fetch->field_size;
	if (fetch->base == KSTROBE_BASE_COMM)
		return kstrobe_event_bytes(run, KSTROBE_BASE_COMM, size);
	if (fetch->base == KSTROBE_BASE_FIELD)
		return kstrobe_record_bytes(run, offset, *size);
	if (fetch->base == KSTROBE_BASE_NONE || !kstrobe_record_number(run, offset, sizeof(__u32), &location))
		return NULL;
	*size = location >> 16;
	return kstrobe_record_bytes(run, (__u16)location + (fetch->base == KSTROBE_BASE_REL_LOC ? offset + 4 : 0), *size);
}

static __always_inline bool kstrobe_fetch_is_kept(const struct kstrobe_evaluation *run, const struct kstrobe_fetch *fetch)
{
	return run->kept && fetch->flags & KSTROBE_FETCH_AT_ENTRY;
}

static __always_inline bool kstrobe_fetch_string(struct kstrobe_evaluation *run, const struct kstrobe_fetch *fetch,
						 unsigned int index)
{
	bool is_kept = kstrobe_fetch_is_kept(run, fetch);
	const __u8 *from;
	__u32 size, start;
	int length;

	if (fetch->nr_loads && !is_kept) {
		length = kstrobe_string_load(run, fetch);
	} else {
		if (is_kept) {
			from = (const __u8 *)run->kept + kstrobe_values_numbers(run->kept)[index];
			size = run->kept->size - kstrobe_values_numbers(run->kept)[index];
		} else {
			from = kstrobe_string_locate(run, fetch, &size);
		}
		length = from ? kstrobe_string_copy(run, fetch, from, size) : -1;
	}
	if (length < 0)
		return false;
	if (unlikely(length >= fetch->size || (is_kept && run->kept->truncated >> index & 1))) {
		run->head.truncated |= 1U << index;
		length = length < fetch->size ? length : fetch->size - 1;
	}
	start = run->head.size;
	kstrobe_evaluation_bytes(run)[start + length] = '\0';
	run->value[index] = start;
	run->length[index] = length;
	run->head.size = start + length + 1;
	return true;
}

static __always_inline bool kstrobe_fetch_make(struct kstrobe_evaluation *run, const struct kstrobe_fetch *fetch,
					       unsigned int index)
{
	bool is_kept = kstrobe_fetch_is_kept(run, fetch);
	__u64 *value = &run->value[index];

	if (is_kept && run->kept->unreadable >> index & 1)
		return false;
	if (fetch->type == KSTROBE_FETCH_STRING)
		return kstrobe_fetch_string(run, fetch, index);
	if (is_kept)
		*value = kstrobe_values_numbers(run->kept)[index];
	else if (!kstrobe_fetch_base(run, fetch, value))
		return false;
	/* The loads are made once: at the entry, or if they are late, at the return. */
	return is_kept != !!(fetch->flags & KSTROBE_FETCH_LATE_LOADS) || kstrobe_fetch_number(run, fetch, value);
}

/* Makes a fetch, unless it has been made. Returns whether its value could be read. */
static __always_inline bool kstrobe_evaluate_fetch(struct kstrobe_evaluation *run, const struct kstrobe_fetch *fetch,
						   unsigned int index)
{
	__u32 bit = 1U << index;

	if (run->fetched & bit)
		return !(run->head.unreadable & bit);
	run->fetched |= bit;
	if (likely(kstrobe_fetch_make(run, fetch, index)))
		return true;
	run->head.unreadable |= bit;
	run->value[index] = 0;
	return false;
}

/* A filter may reject millions of hits a second, so only that has a copy of its own. */
static noinline void kstrobe_evaluate_for_sample(struct kstrobe_evaluation *run, unsigned int index)
{
	kstrobe_evaluate_fetch(run, &run->program->fetches[index], index);
}

/* The filter */

static __always_inline bool kstrobe_string_passes(struct kstrobe_evaluation *run, const struct kstrobe_test *test,
						  unsigned int index)
{
	const __u8 *pattern = (const __u8 *)run->program->patterns + test->operand;
	const __u8 *text = kstrobe_evaluation_bytes(run) + run->value[index];

	if (test->comparison == KSTROBE_TEST_GLOB)
		return kstrobe_glob_matches(pattern, text, run->length[index]);
	return (!(run->head.truncated >> index & 1) && kstrobe_text_equals(text, pattern)) ==
	       (test->comparison == KSTROBE_TEST_EQ);
}

static __always_inline bool kstrobe_test_holds(struct kstrobe_evaluation *run, const struct kstrobe_test *test)
{
	unsigned int index = test->fetch;
	const struct kstrobe_fetch *fetch = &run->program->fetches[index];
	__u64 value;
	bool is_less;

	/* The compiler would otherwise work this address out anew at each use. */
	__asm__("" : "+r" (fetch));
	if (!kstrobe_evaluate_fetch(run, fetch, index))
		return false;
	if (fetch->type == KSTROBE_FETCH_STRING)
		return kstrobe_string_passes(run, test, index);

	value = run->value[index];
	is_less = fetch->type == KSTROBE_FETCH_UNSIGNED ? value < test->operand : (__s64)value < (__s64)test->operand;
	switch (test->comparison) {
	case KSTROBE_TEST_EQ:
		return value == test->operand;
	case KSTROBE_TEST_NE:
		return value != test->operand;
	case KSTROBE_TEST_LT:
		return is_less;
	case KSTROBE_TEST_LE:
		return is_less || value == test->operand;
	case KSTROBE_TEST_GT:
		return !is_less && value != test->operand;
	case KSTROBE_TEST_GE:
		return !is_less;
	default:
		return value & test->operand;
	}
}

static __always_inline bool kstrobe_evaluate_filter(struct kstrobe_evaluation *run)
{
	unsigned int next = 0;

	while (next < run->program->nr_tests) {
		const struct kstrobe_test *test = &run->program->tests[next];

		next = kstrobe_test_holds(run, test) ? test->if_true : test->if_false;
	}
	return next != KSTROBE_REJECT;
}

/* Returns the product of the factors, in which one that cannot be read is zero. */
static inline __u64 kstrobe_evaluate_weight(struct kstrobe_evaluation *run)
{
	__u64 weight = 1;
	unsigned int i;

	for (i = 0; i < run->program->nr_factors; i++) {
		kstrobe_evaluate_for_sample(run, run->program->factors[i]);
		weight *= run->value[run->program->factors[i]];
	}
	return weight;
}

/*
 * Makes the fetches that a sample carries, or with @at_entry, those that a call keeps until its return.
 * The result lies in @run or in its room, and every byte of it has been written.
 */
static inline const struct kstrobe_values *kstrobe_evaluate_values(struct kstrobe_evaluation *run, bool at_entry)
{
	const struct kstrobe_program *program = run->program;
	const void *head = (const __u8 *)run + offsetof(struct kstrobe_evaluation, head);
	unsigned int i;

	for (i = 0; i < program->nr_fetches; i++) {
		if (at_entry ? program->fetches[i].flags & KSTROBE_FETCH_AT_ENTRY : i < program->nr_values)
			kstrobe_evaluate_for_sample(run, i);
		else
			run->value[i] = 0;
	}
	while (run->head.size % sizeof(__u64))
		kstrobe_evaluation_bytes(run)[run->head.size++] = 0;
	return run->room ? memcpy(run->room, head, kstrobe_values_head_size(program)) : head;
}

#endif
