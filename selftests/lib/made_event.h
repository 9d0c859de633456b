/* SPDX-License-Identifier: GPL-2.0-only */
/* A made-up event, at which a program runs as it does in the module. Any breach of the evaluator's promises aborts. */
#ifndef KSTROBE_TEST_MADE_EVENT_H
#define KSTROBE_TEST_MADE_EVENT_H

#include <assert.h>
#include <stdlib.h>

#include "event/program.h"
#include "probe/evaluate.h"

/* The memory is seen at this address too, except by a load that is only for user memory. */
#define MADE_KERNEL	0xffff800000000000ULL

/* The format of a tracepoint that has a field of each sort. */
#define MADE_FORMAT \
	"name: made\nID: 1\nformat:\n" \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n" \
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n" \
	"\tfield:int prio;\toffset:8;\tsize:4;\tsigned:1;\n" \
	"\tfield:__data_loc char[] path;\toffset:12;\tsize:4;\tsigned:0;\n" \
	"\tfield:const char * buf;\toffset:16;\tsize:8;\tsigned:0;\n" \
	"\tfield:char tag[4];\toffset:24;\tsize:4;\tsigned:0;\n" \
	"\tfield:u16 ports[2];\toffset:28;\tsize:4;\tsigned:0;\n" \
	"\tfield:__rel_loc char[] near;\toffset:32;\tsize:4;\tsigned:0;\n\n" \
	"print fmt: \"prio=%d\", REC->prio\n"

struct made_event {
	uint64_t regs[32], site, result, duration;
	const char *comm;
	const void *record, *memory;	/* The memory lies at @memory_start. */
	size_t record_size, memory_size;
	uint64_t memory_start;
	bool has_no_room;
	uint8_t garbage;		/* This fills whatever the evaluator has not written. */
	unsigned int nr_reads;
};

/* What a program has made of an event. */
struct outcome {
	bool is_accepted;
	uint64_t weight;
	struct kstrobe_values head;
	uint64_t value[(KSTROBE_MAX_VALUES - sizeof(struct kstrobe_values)) / sizeof(uint64_t)];
};

struct made_run {
	struct kstrobe_evaluation run;
	struct made_event *event;
};

static inline struct made_event *made_event_of(struct kstrobe_evaluation *run)
{
	return ((struct made_run *)run)->event;
}

static bool kstrobe_event_number(struct kstrobe_evaluation *run, const struct kstrobe_fetch *fetch, __u64 *number)
{
	const struct made_event *event = made_event_of(run);

	switch (fetch->base) {
	case KSTROBE_BASE_REGISTER:
		*number = event->regs[fetch->reg];
		if (fetch->flags & KSTROBE_FETCH_INDEXED)
			*number += event->regs[fetch->index] << fetch->shift;
		return true;
	case KSTROBE_BASE_SITE:
		*number = event->site;
		return true;
	case KSTROBE_BASE_RESULT:
		*number = event->result;
		return true;
	case KSTROBE_BASE_DURATION:
		*number = event->duration;
		return true;
	case KSTROBE_BASE_CONSTANT:
	case KSTROBE_BASE_CPU:
	case KSTROBE_BASE_TID:
	case KSTROBE_BASE_SPACE:
	case KSTROBE_BASE_ADDRESS:
	case KSTROBE_BASE_MAPPING:
	case KSTROBE_BASE_HOLE:
		*number = 0;
		return true;
	default:
		assert(fetch->base == KSTROBE_BASE_NONE);
		return false;
	}
}

static const __u8 *kstrobe_event_bytes(struct kstrobe_evaluation *run, enum kstrobe_base base, __u32 *size)
{
	const struct made_event *event = made_event_of(run);

	assert(base == KSTROBE_BASE_COMM || base == KSTROBE_BASE_FIELD);
	*size = base == KSTROBE_BASE_COMM ? strlen(event->comm) + 1 : event->record_size;
	return base == KSTROBE_BASE_COMM ? event->comm : event->record;
}

/* As in the kernel, a read that fails may still have written. A part of a string may reach past the memory, as it does in a page. */
static bool kstrobe_event_read(struct kstrobe_evaluation *run, void *to, __u64 address, __u32 size, bool only_user)
{
	struct made_event *event = made_event_of(run);
	uint64_t offset = (address >= MADE_KERNEL && !only_user ? address - MADE_KERNEL : address) - event->memory_start;

	assert(size && size <= KSTROBE_STRING_PART);
	assert(size <= sizeof(uint64_t) || address % KSTROBE_STRING_PAGE + size <= KSTROBE_STRING_PAGE);
	event->nr_reads++;
	memset(to, event->garbage, size);
	if (offset >= event->memory_size || (size <= sizeof(uint64_t) && size > event->memory_size - offset))
		return false;
	memset(to, '#', size);
	memcpy(to, (const uint8_t *)event->memory + offset, MIN(size, event->memory_size - offset));
	return true;
}

static __u8 *kstrobe_event_room(struct kstrobe_evaluation *run)
{
	const struct made_event *event = made_event_of(run);
	size_t size = kstrobe_values_max_size(run->program, 0) + KSTROBE_STRING_PART;

	return event->has_no_room ? NULL : memset(malloc(size), event->garbage, size);
}

static inline void check_values(const struct kstrobe_program *program, const struct kstrobe_values *values, bool at_entry)
{
	uint32_t i, head_size = kstrobe_values_head_size(program);

	assert(values->nr == program->nr_values && values->size >= head_size && values->size % sizeof(uint64_t) == 0);
	assert(values->size <= kstrobe_values_max_size(program, at_entry ? KSTROBE_FETCH_AT_ENTRY : 0));
	assert(!(values->unreadable & values->truncated));
	assert(!((uint64_t)(values->unreadable | values->truncated) >> program->nr_fetches));
	for (i = 0; i < program->nr_fetches; i++) {
		const struct kstrobe_fetch *fetch = &program->fetches[i];
		bool is_wanted = at_entry ? fetch->flags & KSTROBE_FETCH_AT_ENTRY : i < program->nr_values;
		uint64_t value = kstrobe_values_numbers(values)[i];

		if (!is_wanted || values->unreadable >> i & 1) {
			assert(!value);
		} else if (fetch->type == KSTROBE_FETCH_STRING) {
			assert(value >= head_size && value < values->size);
			assert(memchr((const char *)values + value, 0, MIN(values->size - value, fetch->size)));
		} else {
			assert(!(values->truncated >> i & 1));
		}
	}
}

static inline void made_run_init(struct made_run *made, const struct kstrobe_program *program, struct made_event *event,
				 const struct kstrobe_values *kept, uint8_t word_size)
{
	memset(made, event->garbage, sizeof(*made));
	made->event = event;
	event->nr_reads = 0;
	kstrobe_evaluation_init(&made->run, program, kept, word_size);
}

/* Returns what a call keeps until its return, in memory of just that size. */
static inline struct kstrobe_values *keep_values(const struct kstrobe_program *program, struct made_event *entry,
						 uint8_t word_size)
{
	const struct kstrobe_values *values;
	struct kstrobe_values *kept;
	struct made_run made;

	made_run_init(&made, program, entry, NULL, word_size);
	values = kstrobe_evaluate_values(&made.run, true);
	check_values(program, values, true);
	kept = memcpy(malloc(values->size), values, values->size);
	free(made.run.room);
	return kept;
}

/* For a return probe, @entry is the call's entry. Otherwise it is NULL. A rejected event has no values. */
static inline void run_program(const struct kstrobe_program *program, struct made_event *entry, struct made_event *event,
			       uint8_t word_size, struct outcome *outcome)
{
	struct kstrobe_values *kept = entry ? keep_values(program, entry, word_size) : NULL;
	const struct kstrobe_values *values;
	struct made_run made;

	memset(outcome, 0, sizeof(*outcome));
	made_run_init(&made, program, event, kept, word_size);
	outcome->is_accepted = kstrobe_evaluate_filter(&made.run);
	if (outcome->is_accepted) {
		outcome->weight = kstrobe_evaluate_weight(&made.run);
		values = kstrobe_evaluate_values(&made.run, false);
		check_values(program, values, false);
		memcpy((char *)outcome + offsetof(struct outcome, head), values, values->size);
	}
	assert(event->nr_reads <= program->nr_fetches * (KSTROBE_MAX_LOADS + KSTROBE_MAX_STRING / KSTROBE_STRING_PART + 1));
	free(made.run.room);
	free(kept);
}

/* Returns what the module offers to a program at @site. */
static inline struct kstrobe_program_offer offer_at(const struct kstrobe_probe_site *site)
{
	struct kstrobe_program_offer offer = {
		.bases = site->kind == KSTROBE_SOURCE_PERF ? KSTROBE_BASES_OF_TRACEPOINT : KSTROBE_BASES_OF_PROBE,
		.nr_regs = site->machine->isa == KSTROBE_ISA_A64 ? 32 : 16,
	};

	if (kstrobe_kind_is_return(site->kind)) {
		offer.entry_bases = KSTROBE_BASES_OF_PROBE;
		offer.bases = KSTROBE_BASES_OF_RETURN;
	}
	return offer;
}

#endif
