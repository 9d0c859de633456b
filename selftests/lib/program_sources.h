/* SPDX-License-Identifier: GPL-2.0-only */
/* A source of each kind that one call of futex() hits, and the means to give it a program. One file of a test includes this. */
#ifndef KSTROBE_TEST_PROGRAM_SOURCES_H
#define KSTROBE_TEST_PROGRAM_SOURCES_H

#include <fcntl.h>
#include <link.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "lib/session.h"
#include "lib/test.h"

#define EVENTS		"/sys/kernel/tracing/events/"
#define SYSCALL_EVENT	"raw_syscalls/sys_enter"
#define BAD_POINTER	8

#define TYPE(name, bytes) .type = KSTROBE_FETCH_##name, .size = (bytes)
/* The offsets of loads from user memory. */
#define LOADS(...) \
	.offsets = { __VA_ARGS__ }, .nr_loads = ARRAY_SIZE(((int[]) { __VA_ARGS__ })), .user_loads = 0xff
#define OF_BASE(name, ...) ((struct kstrobe_fetch) { .base = KSTROBE_BASE_##name, __VA_ARGS__ })

__attribute__((noipa, used)) static long call_futex(const void *word, long operation, long number, const void *timeout,
						    const void *other, long change)
{
	long result = syscall(SYS_futex, word, operation, number, timeout, other, change);

	return result < 0 ? -errno : result;
}

/* This jumps to call_futex(), and so has only one exit for a return source to watch. */
__typeof__(call_futex) futex;
extern char futex_exit[];

#ifdef __x86_64__
asm(".text\n"
	".globl futex, futex_exit\n"
	"futex: lea call_futex(%rip), %r11\n"
	"futex_exit: jmp *%r11\n");
#else
asm(".text\n"
	".globl futex, futex_exit\n"
	".balign 4\n"
	"futex: adr x16, call_futex\n"
	"futex_exit: br x16\n");
#endif

static inline int find_offset(struct dl_phdr_info *program, size_t size, void *context)
{
	const Elf64_Phdr *segment = program->dlpi_phdr;
	uint64_t *place = context;

	while (segment->p_type != PT_LOAD || *place - program->dlpi_addr - segment->p_vaddr >= segment->p_filesz)
		segment++;
	*place += segment->p_offset - program->dlpi_addr - segment->p_vaddr;
	return 1;
}

/* Returns the offset in this program's file of its code or its data. */
static inline uint64_t own_offset(uintptr_t address)
{
	uint64_t place = address;

	dl_iterate_phdr(find_offset, &place);
	return place;
}

static inline struct kstrobe_ioc_source tracepoint(const char *event)
{
	return (struct kstrobe_ioc_source) {
		.kind = KSTROBE_SOURCE_PERF, .type = PERF_TYPE_TRACEPOINT, .period = 1,
		.config = atoi(read_file(text_of(EVENTS "%s/id", event), NULL)),
	};
}

/* Returns a source of this kind that futex() hits. KSTROBE_SOURCE_PERF stands for the tracepoint. */
static inline struct kstrobe_ioc_source source_of(enum kstrobe_source_kind kind)
{
	struct kstrobe_ioc_source source = { .kind = kind, .period = 1 };
	static struct kstrobe_point points[2];

	if (kind == KSTROBE_SOURCE_PERF)
		return tracepoint(SYSCALL_EVENT);
	if (kind == KSTROBE_SOURCE_KPROBE || kind == KSTROBE_SOURCE_KRETPROBE) {
		source.site.symbol = (uintptr_t)"do_futex";
		return source;
	}
	source.site.fd = open("/proc/self/exe", O_RDONLY);
	source.site.offset = own_offset((uintptr_t)futex);
	if (kind == KSTROBE_SOURCE_USER_RETURN) {
		points[0] = (struct kstrobe_point) { .offset = source.site.offset, .kind = KSTROBE_POINT_ENTRY };
		points[1] = (struct kstrobe_point) { .offset = own_offset((uintptr_t)futex_exit), .kind = KSTROBE_POINT_INDIRECT };
		source.site.points = (uintptr_t)points;
		source.site.nr_points = ARRAY_SIZE(points);
	}
	return source;
}

static const struct kstrobe_ioc_source page_faults = {
	.kind = KSTROBE_SOURCE_PERF, .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS, .period = 1,
};

/* Adds a value to what the samples carry, and returns its index. */
static inline unsigned int carry(struct kstrobe_program *program, struct kstrobe_fetch fetch)
{
	program->fetches[program->nr_fetches++] = fetch;
	return program->nr_values++;
}

#define ADD_TEST(program, name, index, value, yes, no) ((program)->tests[(program)->nr_tests++] = (struct kstrobe_test) { \
	.comparison = KSTROBE_TEST_##name, .fetch = (index), .operand = (value), .if_true = (yes), .if_false = (no) })

static inline int add(int fd, struct kstrobe_ioc_source source, const struct kstrobe_program *program)
{
	source.program = (uintptr_t)program;
	source.program_size = program ? sizeof(*program) : 0;
	return CALL(fd, SOURCE, &source);
}

#endif
