// SPDX-License-Identifier: GPL-2.0-only
/*
 * A QEMU plugin that counts the instructions and the distinct cache lines of each sample, and finds the lines that the
 * samples of several CPUs write. The guest's CPUs must take turns on one thread.
 *
 * Its argument is share=DIR. The guest drives it through two files there, as selftests/bench/meter.py does. The file
 * "request" has three addresses: that of a handler, and the start and the end of the function that calls the handler. The
 * plugin then writes what it has counted so far to "report", starts afresh with that handler, and removes the request.
 *
 * A sample lasts from the handler's first instruction to its return. A call that has read no user memory has walked no
 * stack, and so is not counted, except for the lines that it writes.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/pairs.h"
#include "qemu.h"

#define LINE_SIZE	64
#define MAX_CPUS	512
/* The plugin looks for a request after this many blocks of code. */
#define PATIENCE	100000

enum kind {
	CODE,
	KERNEL_DATA,
	USER_DATA,
};

static const char *const kind_names[] = { "code", "kernel", "user" };

/* Instructions that QEMU has translated together */
struct block {
	uint64_t start, end, nr_instructions;
};

struct cpu {
	uint64_t nr_instructions;
	uint64_t call;			/* the number of the handler's call that is under way, or zero */
	uint64_t instructions_before;	/* that call */
	bool has_read_user;
	DECLARE_ARRAY(struct kstrobe_pair, touches);	/* for each of its lines: the first block to touch it, and its kind */
};

static struct {
	uint64_t handler, caller_start, caller_end;
	uint64_t nr_calls, nr_samples, nr_instructions;
	struct cpu cpus[MAX_CPUS];
	struct kstrobe_tally last_calls;	/* the last call to touch a line, by that line and a CPU */
	struct kstrobe_pairs written;		/* a line, and a CPU whose samples have written it */
	struct kstrobe_tally writers;		/* the CPU whose sample wrote a line last */
	struct kstrobe_tally lines;		/* how many were touched first, by block and kind */
	struct kstrobe_tally shared;		/* the stores that take a line back from another CPU's samples, by block */
} counts;

static char *request_path, *report_path;

const int qemu_plugin_version = 1;

static int check(int result)
{
	if (result < 0)
		errx(1, "the meter is out of memory");
	return result;
}

static bool is_in_kernel(uint64_t address)
{
	return address >> 63;
}

static void touch(unsigned int number, const struct block *block, enum kind kind, uint64_t line)
{
	int index = check(kstrobe_tally_add(&counts.last_calls, line, number, 0));
	struct cpu *cpu = &counts.cpus[number];

	if (counts.last_calls.counts.at[index] == cpu->call)
		return;
	counts.last_calls.counts.at[index] = cpu->call;
	check(kstrobe_array_push(&cpu->touches, (struct kstrobe_pair) { .a = block->start, .b = kind }));
}

/* A line that has merely been freed, and allocated for another CPU, does not come back to its first writer. */
static void note_store(unsigned int number, const struct block *block, uint64_t line)
{
	int writer = kstrobe_tally_recall(&counts.writers, line, 0);

	if (writer == (int)number)
		return;
	check(kstrobe_tally_remember(&counts.writers, line, 0, (int)number));
	if (kstrobe_pairs_find(&counts.written, line, number) >= 0)
		check(kstrobe_tally_add(&counts.shared, block->start, 0, 1));
	else
		check(kstrobe_pairs_add(&counts.written, line, number));
}

static void on_access(unsigned int number, uint32_t access, uint64_t address, void *block)
{
	struct cpu *cpu = &counts.cpus[number];
	uint64_t line, last;

	if (!cpu->call)
		return;
	last = address + (1U << qemu_plugin_mem_size_shift(access)) - 1;
	cpu->has_read_user |= !is_in_kernel(address);
	for (line = address / LINE_SIZE; line <= last / LINE_SIZE; line++) {
		touch(number, block, is_in_kernel(address) ? KERNEL_DATA : USER_DATA, line);
		if (qemu_plugin_mem_is_store(access))
			note_store(number, block, line);
	}
}

static void begin_call(struct cpu *cpu)
{
	cpu->call = ++counts.nr_calls;
	cpu->instructions_before = cpu->nr_instructions;
	cpu->has_read_user = false;
	cpu->touches.nr = 0;
}

static void end_call(struct cpu *cpu)
{
	size_t i;

	cpu->call = 0;
	if (!cpu->has_read_user)
		return;
	counts.nr_samples++;
	counts.nr_instructions += cpu->nr_instructions - cpu->instructions_before;
	for (i = 0; i < cpu->touches.nr; i++)
		check(kstrobe_tally_add(&counts.lines, cpu->touches.at[i].a, cpu->touches.at[i].b, 1));
}

static void write_report(void)
{
	FILE *file = fopen(report_path, "w");
	size_t i;

	if (!file)
		err(1, "%s", report_path);
	fprintf(file, "samples %" PRIu64 " %" PRIu64 "\n", counts.nr_samples, counts.nr_instructions);
	for (i = 0; i < MAX_CPUS && counts.cpus[i].nr_instructions; i++)
		fprintf(file, "cpu %zu %" PRIu64 "\n", i, counts.cpus[i].nr_instructions);
	for (i = 0; i < counts.lines.keys.nr; i++)
		fprintf(file, "%s %" PRIu64 " %" PRIu64 "\n", kind_names[counts.lines.keys.at[i].b],
			counts.lines.keys.at[i].a, counts.lines.counts.at[i]);
	for (i = 0; i < counts.shared.keys.nr; i++)
		fprintf(file, "shared %" PRIu64 " %" PRIu64 "\n", counts.shared.keys.at[i].a, counts.shared.counts.at[i]);
	if (fclose(file))
		err(1, "%s", report_path);
}

static void clear_counts(void)
{
	size_t i;

	for (i = 0; i < MAX_CPUS; i++)
		free(counts.cpus[i].touches.at);
	kstrobe_tally_deinit(&counts.last_calls);
	kstrobe_pairs_deinit(&counts.written);
	kstrobe_tally_deinit(&counts.writers);
	kstrobe_tally_deinit(&counts.lines);
	kstrobe_tally_deinit(&counts.shared);
	memset(&counts, 0, sizeof(counts));
}

static void serve_request(void)
{
	FILE *file = fopen(request_path, "r");

	if (!file)
		return;
	write_report();
	clear_counts();
	if (fscanf(file, "%" SCNu64 "%" SCNu64 "%" SCNu64, &counts.handler, &counts.caller_start, &counts.caller_end) != 3)
		errx(1, "%s does not have three addresses", request_path);
	fclose(file);
	unlink(request_path);
}

static void on_execute(unsigned int number, void *context)
{
	const struct block *block = context;
	struct cpu *cpu = &counts.cpus[number];
	static unsigned int nr_blocks;
	uint64_t line;

	if (++nr_blocks == PATIENCE) {
		nr_blocks = 0;
		serve_request();
	}
	if (!cpu->call && block->start == counts.handler)
		begin_call(cpu);
	else if (cpu->call && block->start >= counts.caller_start && block->start < counts.caller_end)
		end_call(cpu);
	cpu->nr_instructions += block->nr_instructions;
	for (line = block->start / LINE_SIZE; cpu->call && line * LINE_SIZE < block->end; line++)
		touch(number, block, CODE, line);
}

static void on_translate(uint64_t plugin, struct qemu_block *translated)
{
	size_t i, nr = qemu_plugin_tb_n_insns(translated);
	const struct qemu_instruction *last = qemu_plugin_tb_get_insn(translated, nr - 1);
	struct block *block = malloc(sizeof(*block));

	if (!block)
		err(1, "the meter");
	*block = (struct block) {
		.start = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(translated, 0)),
		.end = qemu_plugin_insn_vaddr(last) + qemu_plugin_insn_size(last),
		.nr_instructions = nr,
	};
	qemu_plugin_register_vcpu_tb_exec_cb(translated, on_execute, QEMU_NO_REGISTERS, block);
	for (i = 0; i < nr && is_in_kernel(block->start); i++)
		qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(translated, i), on_access, QEMU_NO_REGISTERS,
						 QEMU_LOADS_AND_STORES, block);
}

int qemu_plugin_install(uint64_t plugin, const void *info, int argc, char **argv)
{
	if (argc != 1 || !kstrobe_starts_with(argv[0], "share="))
		errx(1, "the meter takes one argument, share=DIR");
	if (asprintf(&request_path, "%s/request", argv[0] + strlen("share=")) < 0 ||
	    asprintf(&report_path, "%s/report", argv[0] + strlen("share=")) < 0)
		err(1, "the meter");
	qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translate);
	return 0;
}
